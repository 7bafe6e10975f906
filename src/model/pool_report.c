#include "model/pool_report.h"

#include "frame/builder.h"
#include "model/combination.h"
#include "model/pool.h"
#include "model/report.h"

static Table *coefficient_table(Context *ctx, const Model *model) {
    g_autoptr(Builder) rows = builder_new(ctx, "term:text estimate se statistic df p lower upper fmi");
    for (size_t j = 0; j < model_reported(model); j++) {
        Estimate each = coefficient_estimate(model, j, model->settings.level);
        double share = pool_share_missing(model, j);
        builder_text(rows, model->names[j]);
        builder_numbers(rows, each.value, each.se, each.statistic, each.df, each.p, each.lower, each.upper,
                        share + (1 - share) * 2 / (each.df + 3));
    }
    return builder_finish(rows);
}

static Table *smooth_table(Context *ctx, const Model *model) {
    const Formula *formula = &model->frame->formula;
    g_autoptr(Builder) rows = builder_new(ctx, "term:text edf df df2 statistic p");
    for (size_t t = formula_ordinary_count(formula); t < formula->term_count; t++) {
        const SmoothFit *fit = model_smooth(model, t);
        builder_text(rows, formula->terms[t].smooth->name);
        builder_numbers(rows, fit->edf, fit->df, fit->df2, fit->statistic, fit->p);
    }
    return builder_finish(rows);
}

Table *pool_parameters(Context *ctx, Result *const *fits, size_t count, const char *name) {
    const Table *first = result_find_table(fits[0], name);
    g_autoptr(Builder) rows = builder_new(ctx, "term:text estimate se");
    double m = (double)count;
    for (size_t row = 0; row < first->rows; row++) {
        double mean = 0, variance = 0;
        for (size_t k = 0; k < count; k++)
            mean += table_column(result_find_table(fits[k], name), "estimate")->numbers[row] / m;
        for (size_t k = 0; k < count; k++) {
            const Table *table = result_find_table(fits[k], name);
            variance += pow(table_column(table, "se")->numbers[row], 2) / m +
                        pow(table_column(table, "estimate")->numbers[row] - mean, 2) * (1 + 1 / m) / (m - 1);
        }
        builder_value(rows, column_value(first->columns[0], row));
        builder_numbers(rows, mean, sqrt(variance));
    }
    return builder_finish(rows);
}

/* All that the first fit says before its first table is about the model, and not about its estimates. */
static void introduce(Result *const *fits, size_t count, Result *result) {
    result_take_remarks(result, fits[0]);
    for (size_t k = 1; k < count; k++)
        for (const Warning *warning = fits[k]->warnings; warning < fits[k]->warnings + fits[k]->warning_count;
             warning++)
            if (!result_warns(result, warning->code))
                result_warn(result, arena_text(result->arena, warning->code), "In imputation %zu: %s", k + 1,
                            warning->message);
    for (size_t i = 0; i < fits[0]->block_count && fits[0]->blocks[i].kind <= BLOCK_TEXT; i++)
        result_add_block(result, fits[0]->blocks[i]);
    result_say(result, "Pooled over %zu imputations by Rubin's rules.", count);
}

/* R² is averaged as Fisher's z of its root (Harel 2009). */
static void report_values(const Model *model, Result *const *fits, size_t count, Result *result) {
    result_number(result, "n", (double)model->n);
    result_number(result, "dropped", (double)model->frame->dropped);
    result_number(result, "df_residual", model->df_residual);
    result_number(result, "imputations", (double)count);
    bool has_sigma = result_find_value(fits[0], "sigma"), has_r2 = result_find_value(fits[0], "r2");
    double z = 0;
    for (size_t k = 0; has_r2 && k < count; k++)
        z += atanh(sqrt(result_find_value(fits[k], "r2")->number)) / (double)count;
    if (has_sigma)
        result_number(result, "sigma", model->scale);
    if (has_r2)
        result_number(result, "r2", pow(tanh(z), 2));
    result_show_values(result, has_sigma && has_r2 ? "n = {n}; residual SD {sigma}; R² {r2}"
                               : has_sigma         ? "n = {n}; residual SD {sigma}"
                                                   : "n = {n}");
    result_say(result, "fmi is the fraction of the information that is missing.");
}

bool pool_report(Context *ctx, Result *const *fits, size_t count, Result *result) {
    const Model *model = pool_models(ctx, result->arena, fits, count);
    if (!model)
        return false;
    result->kind = &model_result_kind;
    result->object = model;
    introduce(fits, count, result);
    TableStyle style = {.headings = interval_headings(result->arena, model->settings.level),
                        .hidden = "statistic",
                        .own_units = true,
                        .show_missing = true};
    if (!result_show_table(result, "coefficients", coefficient_table(ctx, model), style))
        return false;
    if (model->kind->pool_own && !model->kind->pool_own(ctx, fits, count, result))
        return false;
    if (model->smooths &&
        !result_show_table(result, "smooths", smooth_table(ctx, model),
                           (TableStyle){"Smooths, each tested against no effect", "statistic=F"}))
        return false;
    report_values(model, fits, count, result);
    return true;
}
