#include "model/diagnose.h"

#include "frame/builder.h"
#include "model/influence.h"
#include "model/report.h"
#include "stats/largest.h"

static Table *quartiles(Context *ctx, const double *values, size_t count) {
    static const double probabilities[] = {0, 0.25, 0.5, 0.75, 1};
    double q[5];
    if (!grouped_quantiles(ctx, one_group(count), values, probabilities, 5,
                           (double *[]){q, q + 1, q + 2, q + 3, q + 4}))
        return NULL;
    g_autoptr(Builder) table = builder_new(ctx, "min q1 median q3 max");
    builder_array(table, q, 5);
    return builder_finish(table);
}

static Table *residual_quartiles(Context *ctx, const Model *model, const Table *cases) {
    size_t rows = model->frame->count;
    const Column *residuals = model->kind->least_squares ? model->residuals : table_column(cases, "deviance");
    mem_auto double *weighted = NULL;
    if (model->kind->least_squares && model->response.weights) {
        if (!(weighted = mem_new(ctx, double, rows)))
            return NULL;
        for (size_t row = 0; row < rows; row++)
            weighted[row] = model_case(model, row).deviance;
    }
    return quartiles(ctx, weighted ? weighted : residuals->numbers, rows);
}

enum { SHOWN = 10 };

static bool show_worst(Context *ctx, const Table *cases, const double *badness, TableStyle style,
                       Result *result) {
    g_autoptr(Rows) worst = largest_rows(ctx, badness, cases->rows, SHOWN);
    g_autoptr(Table) rows = worst ? table_take(ctx, cases, worst) : NULL;
    if (!rows || (rows->labels && !table_set(ctx, rows, "row", column_ref(rows->labels))))
        return false;
    return result_show_table(result, NULL, g_steal_pointer(&rows), style);
}

static bool show_most_influential(Context *ctx, const Table *cases, Result *result) {
    TableStyle style = {.caption = cases->rows > SHOWN ? "The most influential rows, by Cook's distance"
                                                       : "The rows, by Cook's distance",
                        .hidden = "pearson,deviance,delta_chisq,delta_deviance,delta_beta",
                        .keys = 1};
    return show_worst(ctx, cases, table_column(cases, "cook")->numbers, style, result);
}

static bool report_residuals_alone(Context *ctx, const Model *model, Result *result) {
    Table *cases = residual_cases(ctx, model);
    mem_auto double *sizes = result_table(result, "cases", cases) ? mem_new(ctx, double, cases->rows) : NULL;
    if (!sizes)
        return false;
    const double *scaled = table_column(cases, "scaled")->numbers;
    for (size_t row = 0; row < cases->rows; row++)
        sizes[row] = fabs(scaled[row]);
    result_heading(result, "Residuals: %s", model->frame->text);
    report_doubts(model, result);
    result_note(result, "There is no leverage or influence, as %s.", model_lacks(model, NEED_LEVERAGE));
    return result_show_table(result, "residuals", quartiles(ctx, scaled, cases->rows),
                             (TableStyle){.caption = "Scaled Pearson residuals"}) &&
           show_worst(ctx, cases, sizes, (TableStyle){.caption = "The rows furthest from the fit", .keys = 1},
                      result);
}

bool diagnose_report(Context *ctx, const Model *model, Result *result) {
    if (model_lacks(model, NEED_LEVERAGE))
        return report_residuals_alone(ctx, model, result);
    Table *dfbetas = NULL;
    Table *cases = influence_cases(ctx, model, &dfbetas);
    if (!result_table(result, "cases", cases) || !result_table(result, "dfbetas", dfbetas))
        return false;
    result_heading(result, "Residuals and influence: %s", model->frame->text);
    report_doubts(model, result);
    size_t idle = model->response.trials ? model->frame->count - model->n : 0;
    size_t exact = column_count_missing(table_column(cases, "standardized")) - idle;
    if (exact)
        result_note(result, "%zu row%s fitted exactly, so %s influence cannot be measured.", exact,
                    exact == 1 ? " is" : "s are", exact == 1 ? "its" : "their");
    size_t unscaled = column_count_missing(table_column(cases, "dffits")) - idle - exact;
    if (unscaled)
        result_note(result, "%zu row%s no dffits or dfbetas, as the scale cannot be estimated without %s.",
                    unscaled, unscaled == 1 ? " has" : "s have", unscaled == 1 ? "it" : "any one of them");
    if (model_df_used(model) == 0)
        result_note(result, "The model has no coefficients, so there is no Cook's distance.");
    const char *caption = !model->kind->least_squares ? "Deviance residuals"
                          : model->response.weights   ? "Weighted residuals"
                                                      : "Residuals";
    return result_show_table(result, "residuals", residual_quartiles(ctx, model, cases),
                             (TableStyle){.caption = caption}) &&
           show_most_influential(ctx, cases, result);
}
