/* A mixed model as a result: its variances, correlations and blups on the columns as they were written. */
#include "frame/builder.h"
#include "model/mixed/mixed.h"
#include "model/report.h"
#include "model/suits.h"
#include "numeric/distributions.h"

void mixed_spread(const Model *model, const EffectTerm *term, double *sds, double *correlations) {
    const Mixed *mixed = model->state;
    size_t width = term->width;
    double root[MOST_EFFECTS * MOST_EFFECTS];
    linalg_multiply(mixed->lambda + term->square_start, TRANSPOSED, term->whitening, TRANSPOSED, width, width,
                    width, root);
    for (size_t j = 0; j < width; j++) {
        double length = linalg_norm(root + j * width, width, 1);
        sds[j] = length * model->scale;
        for (size_t i = 0; i < width; i++)
            root[j * width + i] /= length;
    }
    linalg_multiply(root, TRANSPOSED, root, PLAIN, width, width, width, correlations);
    for (size_t at = 0; at < width * width; at++)
        correlations[at] = CLAMP(correlations[at], -1, 1);
}

static bool show_variances(Context *ctx, const Model *model, Result *result) {
    g_autoptr(Builder) variances = builder_new(ctx, "group:text term:text variance sd");
    g_autoptr(Builder) pairs = builder_new(ctx, "group:text a:text b:text r");
    bool correlated = false;
    EACH_TERM (term, mixed_effects(model)) {
        double sds[MOST_EFFECTS], correlations[MOST_EFFECTS * MOST_EFFECTS];
        mixed_spread(model, term, sds, correlations);
        correlated |= term->width > 1;
        for (size_t j = 0; j < term->width; j++) {
            builder_text(variances, term->written->group);
            builder_text(variances, term->names[j]);
            builder_numbers(variances, sds[j] * sds[j], sds[j]);
            for (size_t i = j + 1; i < term->width; i++) {
                builder_text(pairs, term->written->group);
                builder_text(pairs, term->names[j]);
                builder_text(pairs, term->names[i]);
                builder_numbers(pairs, correlations[j * term->width + i]);
            }
        }
    }
    if (!model->settings.family->fixed_scale) {
        builder_text(variances, "Residual");
        builder_text(variances, NULL);
        builder_numbers(variances, model->scale * model->scale, model->scale);
    }
    return result_show_table(
               result, "variances", builder_finish(variances),
               (TableStyle){"Random effects", "sd=SD", .keys = 2, .own_units = true, .of_estimates = true}) &&
           (correlated
                ? result_show_table(result, "correlations", builder_finish(pairs),
                                    (TableStyle){"Their correlations", .keys = 3, .of_estimates = true})
                : result_table(result, "correlations", builder_finish(pairs)));
}

static Table *mean_variances(Context *ctx, Result *const *fits, size_t count) {
    const Table *first = result_find_table(fits[0], "variances");
    g_autoptr(Builder) rows = builder_new(ctx, "group:text term:text variance sd");
    for (size_t row = 0; row < first->rows; row++) {
        double mean = 0;
        for (size_t k = 0; k < count; k++) {
            const Table *table = result_find_table(fits[k], "variances");
            if (table->rows != first->rows || !text_equal(column_value(table->columns[0], row).text,
                                                          column_value(first->columns[0], row).text))
                return refuse_null(ctx, "the random terms differ between the imputations, so the fits cannot "
                                        "be pooled; do not impute the groups");
            mean += table_column(table, "variance")->numbers[row] / (double)count;
        }
        builder_value(rows, column_value(first->columns[0], row));
        builder_value(rows, column_value(first->columns[1], row));
        builder_numbers(rows, mean, sqrt(mean));
    }
    return builder_finish(rows);
}

bool mixed_pool_variances(Context *ctx, Result *const *fits, size_t count, Result *result) {
    return result_show_table(result, "variances", mean_variances(ctx, fits, count),
                             (TableStyle){"Random effects, averaged", "sd=SD", .keys = 2, .own_units = true,
                                          .of_estimates = true});
}

static void add_blups(Builder *rows, const Model *model, const EffectTerm *term, const double *covariances) {
    const Mixed *mixed = model->state;
    size_t width = term->width;
    bool varies = linalg_norm(mixed->lambda + term->square_start, width * width, 1) > 0;
    g_autoptr(GString) level = g_string_new(NULL);
    for (size_t j = 0; j < width; j++) {
        double weights[MOST_EFFECTS], unit = linalg_norm(term->whitening + j, width, width);
        for (size_t i = 0; i < width; i++)
            weights[i] = term->whitening[i * width + j] / unit;
        for (size_t group = 0; group < term->groups->by.count; group++) {
            double variance = 0;
            for (size_t i = 0; varies && i < width; i++)
                variance +=
                    weights[i] * shifted_dot(covariances + (group * width + i) * width, 0, weights, width);
            builder_text(rows, term->written->group);
            builder_text(rows, effects_label(term->groups, group, ':', level));
            builder_text(rows, term->names[j]);
            builder_numbers(rows,
                            unit * shifted_dot(mixed->blups + term->start + group * width, 0, weights, width),
                            unit * model->scale * sqrt(fmax(variance, 0)));
        }
    }
}

Table *mixed_blups(Context *ctx, const Model *model) {
    g_autoptr(Builder) rows = builder_new(ctx, "group:text level:text term:text estimate se");
    const double *covariances = ((const Mixed *)model->state)->blup_covariances;
    EACH_TERM (term, mixed_effects(model)) {
        add_blups(rows, model, term, covariances);
        covariances += term->groups->by.count * term->width * term->width;
    }
    return builder_finish(rows);
}

static void check_dispersion(const Model *model, Result *result) {
    double ratio = model->pearson_squares / model->df_residual;
    if (model->settings.family->fixed_scale && !model->response.binary && ratio > 1.5 &&
        chisq_upper(model->pearson_squares, model->df_residual) < 0.01)
        result_warn(
            result, "overdispersion",
            "Within their groups, the rows vary %s times as much as the family allows (Pearson X² over its "
            "df), so some standard errors and p are too small. Give each row an effect of its own: `let id = "
            "row()`, and add (1 | id).",
            ROUNDED(ratio, 3));
}

/* Scaled up together, the coefficients and the SDs then fit the rows ever better. What stops them is mostly
 * the error of Laplace's approximation. */
static void check_separation_within_groups(const Model *model, Result *result) {
    size_t right = 0;
    while (model->response.binary && right < model->frame->count &&
           fabs(model->residuals->numbers[right]) < 0.5)
        right++;
    if (right == model->frame->count)
        result_warn(
            result, "separation",
            "With its group's effect, every row's outcome is predicted rightly, so the data hardly bound "
            "the estimates, and the tests cannot be trusted. Drop a term, or analyse one row for each "
            "group.");
}

void mixed_warn(const Model *model, Result *result) {
    const Mixed *mixed = model->state;
    bool any = false;
    if (!model->converged || model->separated)
        return;
    for (size_t t = 0; t < mixed->effects->count; t++) {
        const EffectTerm *term = &mixed->effects->terms[t];
        any |= mixed->singular[t];
        if (mixed->singular[t] && term->width == 1)
            result_warn(
                result, "singular_fit",
                "The variance of `%s` is estimated at zero: its groups differ no more than chance would make "
                "them. The estimates are those of the model without it.",
                term->written->text);
        else if (mixed->singular[t])
            result_warn(
                result, "singular_fit",
                "In `%s` a variance is estimated at zero, or the effects are perfectly correlated: the data "
                "cannot show so many. Let fewer vary, or leave them uncorrelated with `||`.",
                term->written->text);
    }
    if (mixed->undetermined && !any)
        result_warn(
            result, "singular_fit",
            "The data cannot tell all the variances apart: other values fit as well as those shown. A random "
            "slope needs a predictor that varies within the groups.");
    check_separation_within_groups(model, result);
    check_dispersion(model, result);
}

const char *mixed_groups_text(Arena *arena, const Model *model) {
    const char **each = NULL;
    size_t count = 0;
    EACH_TERM (term, mixed_effects(model)) {
        const char *text =
            arena_printf(arena, "%zu groups of %s", term->groups->by.count, term->written->group);
        bool repeated = false;
        for (size_t i = 0; i < count; i++)
            repeated |= text_equal(each[i], text);
        if (!repeated)
            *arena_push(arena, each, count) = text;
    }
    return arena_own(arena, text_list(each, count, "", "and"), g_free);
}

static const char *title_of(Arena *arena, const Model *model) {
    return model->settings.family->fixed_scale ? model_title(arena, model, "mixed model")
           : mixed_is_restricted(model)        ? "Linear mixed model, by REML"
                                               : "Linear mixed model, by ML";
}

bool mixed_describe(Context *ctx, const Model *model, Result *result) {
    bool fixed = model->settings.family->fixed_scale;
    result_number(result, "deviance", model->deviance);
    if (!fixed)
        result_number(result, "sigma", model->scale);
    mixed_warn(model, result);
    if (!report_coefficients(ctx, model, title_of(result->arena, model), result) ||
        !show_variances(ctx, model, result) || !result_table(result, "blups", mixed_blups(ctx, model)))
        return false;
    result_show_values(result, fixed ? "n = {n}; log-likelihood {loglik} (Laplace); AIC {aic}"
                               : mixed_is_restricted(model)
                                   ? "n = {n}; restricted log-likelihood {loglik}; AIC {aic}"
                                   : "n = {n}; log-likelihood {loglik}; AIC {aic}");
    result_say(result, "There are %s.%s", mixed_groups_text(result->arena, model),
               fixed ? "" : " The df are Satterthwaite's.");
    return true;
}
