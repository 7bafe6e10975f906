#include "multivar/lda.h"

#include "base/text.h"
#include "frame/builder.h"
#include "frame/factor.h"
#include "multivar/discriminant.h"
#include "multivar/ordination.h"
#include "multivar/responses.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"
#include "result/map.h"

enum { MOST_GROUPS = 1000, PRINTED_GROUPS = 12 };

static bool predict_levels(Context *ctx, const Model *model, const ModelFrame *frame, bool own_logits,
                           double *logits, double *errors) {
    const Discriminant *fit = model->state;
    (void)own_logits;
    for (size_t at = 0; at < frame->count * fit->groups; at++)
        errors[at] = NAN;
    return discriminant_logits(ctx, fit, frame, logits);
}

static const ModelKind classifier_kind = {
    .predict_levels = predict_levels,
    .lacks = {[NEED_LINEAR_PREDICTOR] =
                  "`lda` gives only each level's chance; remove the option, or fit `multinom`"}};
static const Family classifier_family = {.name = "discriminant", .support = SUPPORT_PROPORTION};

static const Column *read_groups(Context *ctx, Arena *arena, const Variable *response) {
    if (response->width != 1)
        return refuse_null_at(ctx, response->span,
                              "`lda` needs one column of groups before the `~`; write lda g ~ x + y");
    const Column *groups = column_keep(arena, factor_of(ctx, response->columns[0]));
    if (groups && groups->levels->count < 2)
        return refuse_null_at(ctx, response->span,
                              "`%s` has only one level, `%s`, in the rows of the fit, so there is nothing to "
                              "tell apart; check any `if`",
                              response->name, levels_text(groups->levels, 0));
    if (groups && groups->levels->count > MOST_GROUPS)
        return refuse_null_at(
            ctx, response->span,
            "`%s` has %d different values, and %d groups is the most; group them with cut()", response->name,
            groups->levels->count, MOST_GROUPS);
    return groups;
}

static bool read_priors(Context *ctx, Arena *arena, const Column *groups, const Column *given, Span span,
                        Discriminant *fit) {
    size_t g = fit->groups;
    if (given && given->length != g)
        return refuse_at(ctx, span,
                         "`prior` has %zu number%s, and there are %zu groups; give one for each, in the "
                         "order of the levels",
                         given->length, text_plural(given->length), g);
    double *counts = arena_make(arena, double, 2 * g), *priors = counts + g, total = 0;
    for (size_t row = 0; row < groups->length; row++)
        counts[groups->codes[row]]++;
    for (size_t k = 0; k < g; k++) {
        total += priors[k] = given ? given->numbers[k] : counts[k] / (double)groups->length;
        if (!(priors[k] > 0))
            return refuse_at(ctx, span, "the `prior` for `%s` must be above 0; leave a group out with `if`",
                             levels_text(groups->levels, (int32_t)k));
    }
    if (fabs(total - 1) > 0.0101)
        return refuse_at(ctx, span, "the numbers in `prior` add up to %s; make them add up to 1",
                         NUMBER(total));
    for (size_t k = 0; k < g; k++)
        priors[k] /= total;
    fit->counts = counts;
    fit->priors = priors;
    return true;
}

/* The axes are the principal ones of the whitened means, weighted by the priors. */
static bool find_axes(Context *ctx, Arena *arena, const Discriminant *fit, const Scaled *within,
                      Ordination *ordination) {
    size_t p = fit->size, g = fit->groups, least = MIN(p, g), dims = MIN(p, g - 1), n = within->rows;
    double *values = arena_make(arena, double, least);
    mem_auto double *weighted = mem_new(ctx, double, p *g + 2 * (p + g) * least);
    if (!weighted)
        return false;
    double *axes = weighted + p * g, *right = axes + p * least, *loadings = right + g * least,
           *centroids = loadings + p * least;
    for (size_t at = 0; at < p * g; at++)
        weighted[at] = fit->means[at] * sqrt(fit->priors[at / p] * (double)n / (double)(n - g));
    if (!decompose_singular(ctx, weighted, p, g, values, axes, right))
        return false;
    if (!(values[0] > 1e-12))
        return refuse(ctx, "the groups have the same means, so no axis tells them apart; try other terms");
    while (values[dims - 1] < 1e-10 * values[0])
        dims--;
    linalg_multiply(fit->whitening, PLAIN, axes, PLAIN, p, p, dims, loadings);
    linalg_multiply(fit->means, TRANSPOSED, axes, PLAIN, g, p, dims, centroids);
    double **scores = ordination_add_axes(ctx, arena, &ordination->scores, dims);
    if (!scores || !(ordination->loadings.names = column_keep(arena, column_of_texts(ctx, fit->names, p))) ||
        !ordination_add_axes(ctx, arena, &ordination->loadings, dims) ||
        !tall_apply_all(ctx, scaled_matrix(arena, within), loadings, dims, scores))
        return false;
    for (size_t k = 0; k < dims; k++) {
        ordination->total += values[k] *= values[k];
        for (size_t j = 0; j < p; j++)
            ordination->loadings.axes[k][j] = loadings[k * p + j] / fit->placings[j].unit;
        for (size_t row = 0; row < n; row++)
            scores[k][row] += centroids[k * g + (size_t)fit->codes[row]];
    }
    ordination->eigenvalues = values;
    ordination->component_count = dims;
    ordination_orient(ordination, true);
    return true;
}

static Table *cross_table(Context *ctx, const Levels *levels, const double *cells, const Discriminant *fit) {
    g_autoptr(Builder) rows = builder_new(ctx, "actual:text");
    for (int32_t k = 0; k < levels->count; k++)
        builder_column(rows, levels_text(levels, k), TYPE_NUMBER);
    for (size_t k = 0; k < fit->groups; k++) {
        builder_text(rows, levels_text(levels, (int32_t)k));
        builder_array(rows, cells + k * fit->groups, fit->groups);
    }
    return builder_finish(rows);
}

/* Gives a table of the actual groups by the predicted ones, and the share on its diagonal. */
static bool report_confusion(Context *ctx, const Discriminant *fit, const Column *predicted, bool left_out,
                             Result *result) {
    size_t g = fit->groups, right = 0;
    g_autoptr(Table) table = table_new(g * g);
    double *cells = NULL;
    if (!table_set(ctx, table, "actual", column_new_like(ctx, predicted, g * g)) ||
        !table_set(ctx, table, "predicted", column_new_like(ctx, predicted, g * g)) ||
        !(cells = table_add_numbers(ctx, table, "n")))
        return false;
    for (size_t at = 0; at < g * g; at++) {
        table->columns[0]->codes[at] = (int32_t)(at / g);
        table->columns[1]->codes[at] = (int32_t)(at % g);
        cells[at] = 0;
    }
    for (size_t row = 0; row < predicted->length; row++) {
        right += predicted->codes[row] == fit->codes[row];
        if (predicted->codes[row] != NO_LEVEL)
            cells[(size_t)fit->codes[row] * g + (size_t)predicted->codes[row]]++;
    }
    result_number(result, left_out ? "cv_accuracy" : "accuracy", (double)right / (double)predicted->length);
    TableStyle style = {"Each row classified by a fit without it", .spanner = "predicted"};
    return result_table(result, left_out ? "cv_confusion" : "confusion", g_steal_pointer(&table)) &&
           (!left_out || g > PRINTED_GROUPS ||
            result_show_table(result, NULL, cross_table(ctx, predicted->levels, cells, fit), style));
}

static bool report_classes(Context *ctx, const Discriminant *fit, const Scaled *within, const Column *groups,
                           Result *result) {
    g_autoptr(Column) fitted = column_new_like(ctx, groups, groups->length);
    g_autoptr(Column) left_out = fitted ? column_new_like(ctx, groups, groups->length) : NULL;
    if (!left_out || !discriminant_classify(ctx, fit, within, fitted->codes, left_out->codes) ||
        !report_confusion(ctx, fit, fitted, false, result) ||
        !report_confusion(ctx, fit, left_out, true, result))
        return false;
    result_show_values(result,
                       "n = {n}; accuracy {cv_accuracy} with each row left out, {accuracy} with it in");
    size_t unclassified = column_count_missing(left_out);
    if (unclassified)
        result_note(
            result,
            "For %zu row%s, the covariance of the others is singular. Left out, such a row counts as wrong.",
            unclassified, text_plural(unclassified));
    return table_set(ctx, result->aligned, "predicted", column_ref(fitted));
}

bool lda_report(Context *ctx, const ModelFrame *frame, const Column *priors, Span priors_span,
                Result *result) {
    Arena *arena = result->arena;
    g_autoptr(Arena) scratch = arena_new();
    const Column *groups = read_groups(ctx, arena, &frame->response);
    if (!groups || !frame_require_plain_terms(ctx, frame, true, "lda"))
        return false;
    Discriminant *fit = arena_make(arena, Discriminant, 1);
    *fit = (Discriminant){.groups = (size_t)groups->levels->count, .codes = groups->codes};
    const char *title = arena_printf(arena, "Linear discriminants: %s", frame->text);
    Ordination *ordination = ordination_new(ctx, result, title, frame->source, frame->rows);
    Scaled within;
    if (!ordination || !read_priors(ctx, arena, groups, priors, priors_span, fit) ||
        !discriminant_fit(ctx, arena, scratch, frame, fit, &within) ||
        !find_axes(ctx, arena, fit, &within, ordination))
        return false;
    Model *classifier = arena_make(arena, Model, 1);
    *classifier = (Model){&classifier_kind,
                          arena,
                          {&classifier_family, link_named("logit")},
                          frame,
                          .levels = groups->levels,
                          .df_residual = (double)(frame->count - fit->groups),
                          .df_tests = INFINITY,
                          .converged = true,
                          .state = fit};
    ordination->classifier = classifier;
    frame_report_rows(frame, result);
    result_heading(result, "%s", title);
    result_say(result, "%zu groups, with %s as priors", fit->groups,
               priors ? "the chances given" : "their shares of the rows");
    if (!ordination_report(ctx, ordination, result))
        return false;
    result->maps->groups = groups;
    result->maps->groups_name = frame->response.name;
    result->maps->usual = VIEW_SCALING;
    result->maps->captions[VIEW_BIPLOT] = "The arrows are the loadings, in each column's own units.";
    return report_classes(ctx, fit, &within, groups, result);
}
