#include "model/report.h"

#include "frame/builder.h"
#include "model/pool.h"
#include "model/sandwich.h"
#include "numeric/distributions.h"

#include <string.h>

Criteria information_criteria(double loglik, double parameters, double n) {
    double aic = 2 * (parameters - loglik);
    double aicc = n > parameters + 1 ? aic + 2 * parameters * (parameters + 1) / (n - parameters - 1) : NAN;
    return (Criteria){aic, aicc, parameters * log(n) - 2 * loglik};
}

const char *coefficient_list(Arena *arena, const Model *model, const bool *marked, size_t *count) {
    const char **names = NULL;
    *count = 0;
    for (size_t j = 0; j < model->count; j++)
        if (marked[j] &&
            (*count == 0 || names[*count - 1] != model->names[j])) /* a distance term's share one */
            *arena_push(arena, names, *count) = model->names[j];
    return arena_own(arena, text_list(names, *count, "`", "and"), g_free);
}

void report_levels(const Model *model, Result *result) {
    const ModelFrame *frame = model->frame;
    const char **references = NULL, **summed = NULL;
    size_t reference_count = 0, summed_count = 0;
    for (size_t v = 0; model->design && v < frame->formula.variable_count; v++) {
        const Variable *variable = &frame->variables[v];
        if (!model->design->contrasted[v])
            continue;
        if (model->settings.sum_to_zero || variable->columns[0]->coding == CODING_SUM)
            *arena_push(result->arena, summed, summed_count) = variable->name;
        else
            *arena_push(result->arena, references, reference_count) = arena_printf(
                result->arena, "%s = %s", variable->name, levels_text(variable->columns[0]->levels, 0));
    }
    if (model->response.success)
        result_say(result, "The success is %s = %s, against %s.", frame->response.name,
                   model->response.success, model->response.failure);
    else if (model->response.binary)
        result_say(result,
                   strpbrk(frame->response.name, "<>=&|") ? "The success is (%s) = 1."
                                                          : "The success is %s = 1.",
                   frame->response.name);
    else if (model->response.trials)
        result_say(result, "The successes are %s.", frame->response.labels[0]);
    g_autofree char *reference_list = text_list(references, reference_count, "", "and");
    g_autofree char *summed_list = text_list(summed, summed_count, "", "and");
    if (reference_count)
        result_say(result, "The reference%s %s.", reference_count == 1 ? " is" : "s are", reference_list);
    if (summed_count)
        result_say(result, "The effects of %s sum to zero.", summed_list);
}

static Table *coefficient_table(Context *ctx, const Model *model) {
    g_autoptr(Builder) rows =
        builder_new(ctx, model->satterthwaite ? "term:text estimate se df statistic p lower upper"
                                              : "term:text estimate se statistic p lower upper");
    double df = model->df_tests, reach = t_critical(model->settings.level, df);
    for (size_t j = 0; j < model_reported(model); j++) {
        double estimate = model_estimate(model, j), se = model_se(model, j);
        builder_text(rows, model->names[j]);
        builder_numbers(rows, estimate, se);
        if (model->satterthwaite) {
            df = model->aliased[j] ? NAN : model_coefficient_df(model, j);
            reach = t_critical(model->settings.level, df);
            builder_numbers(rows, df);
        }
        builder_numbers(rows, estimate / se, t_two_sided(estimate / se, df), estimate - reach * se,
                        estimate + reach * se);
    }
    return builder_finish(rows);
}

/* One empty margin leaves most of a table's sum-to-zero coefficients undetermined, a screenful of NA. */
static bool show_determined(Context *ctx, Table *coefficients, TableStyle style, Result *result) {
    if (!result_table(result, "coefficients", coefficients))
        return false;
    g_autoptr(Rows) rows = rows_where(ctx, table_column(coefficients, "se")->numbers, coefficients->rows);
    const Table *shown = rows ? table_keep(result->arena, table_take(ctx, coefficients, rows)) : NULL;
    if (shown)
        result_add_block(result, (Block){BLOCK_TABLE, "coefficients", shown, style});
    return shown;
}

bool report_coefficients(Context *ctx, const Model *model, const char *title, Result *result) {
    const ModelFrame *frame = model->frame;
    if (frame->weights.width)
        result_heading(result, "%s: %s, weighted by %s", title, frame->text, frame->weights.name);
    else
        result_heading(result, "%s: %s", title, frame->text);
    report_levels(model, result);
    const char *errors = sandwich_description(result->arena, model);
    if (errors)
        result_say(result, "%s", errors);
    const char *headings = arena_printf(result->arena, "statistic=%s,%s", isinf(model->df_tests) ? "z" : "t",
                                        interval_headings(result->arena, model->settings.level));
    TableStyle style = {.headings = headings, .own_units = true, .show_missing = true};
    if (!model->converged)
        style.caption = "The fit did not converge: these are only its last values.";
    Table *table = coefficient_table(ctx, model);
    if (table && model->blind)
        return show_determined(ctx, table, style, result);
    return result_show_table(result, "coefficients", table, style);
}

/* Why standard errors or tests are missing, or mean nothing. */
static void doubt_error(const Model *model, Result *result) {
    if (model->df_residual == 0 && !model->settings.family->fixed_scale)
        result_note(result, "The model has as many coefficients as rows, so nothing is left to estimate its "
                            "error or to test its fit.");
    else if (model->perfect)
        result_warn(result, "perfect_fit",
                    "The residuals are only rounding error, so the standard errors and tests mean nothing. "
                    "Is the response computed from the predictors?");
    else if (model->errors_singular && !model->separated && model->df_residual > 0)
        result_warn(
            result, "singular_fit",
            "The terms fit %s exactly, as when a level has only one. Robust errors cannot see how that "
            "varies, so they are too small for the coefficients that rest on it. Do not test those, or "
            "merge rare levels.",
            model->clusters ? "the mean of some cluster" : "some row");
    if (model->clusters && model->rank - model->gradient->intercept >= model->clusters)
        result_note(result, "With %zu clusters, no more than %zu coefficient%s can be tested at once.",
                    model->clusters, model->clusters - 1, text_plural(model->clusters - 1));
}

void report_doubts(const Model *model, Result *result) {
    size_t count;
    doubt_error(model, result);
    if (model->separated) {
        const char *names = coefficient_list(result->arena, model, model->diverging, &count);
        result_warn(result, "separation",
                    "Some rows are predicted perfectly, so the estimate%s of %s grow%s without bound, and %s "
                    "standard error%s and p mean nothing. %s",
                    text_plural(count), names, count == 1 ? "s" : "", count == 1 ? "its" : "their",
                    text_plural(count),
                    model->trouble
                        ? model->trouble
                        : "Merge rare levels, drop a term, or refit `glm` with the option `firth`.");
        if (!model->converged)
            result_warn(result, "not_converged",
                        "The fit also did not converge, so none of its numbers can be trusted.");
    } else if (!model->converged) {
        result_warn(result, "not_converged",
                    "The fit did not converge, so none of its numbers can be trusted. %s",
                    model->trouble ? model->trouble
                                   : "The maximum may lie where a mean is at the edge of what the family "
                                     "allows: try the family's usual link, or fewer terms.");
    }
}

static void remark_on_rows_and_columns(const Model *model, Result *result) {
    const ModelFrame *frame = model->frame;
    size_t idle = frame->unweighted + (model->response.trials ? frame->count - model->n : 0);
    if (idle)
        result_note(result, "%zu row%s no %s.", idle, idle == 1 ? " has" : "s have",
                    frame->unweighted ? "weight" : "trials");
    if (model->df_residual == 0 && model->settings.family->fixed_scale && !model->settings.cells)
        result_note(result,
                    "The model has as many coefficients as rows, so nothing is left to test its fit.");
    if (model->rank == model->count && !model->distances)
        return;
    size_t count;
    bool *aliased = arena_make(result->arena, bool, model->count);
    for (size_t j = 0; j < model_reported(model); j++)
        aliased[j] = model->aliased[j];
    const char *names = coefficient_list(result->arena, model, aliased, &count);
    if (count > 0)
        result_warn(result, "aliased",
                    "%s cannot be estimated: %s a combination of earlier terms, or an empty cell. The rest "
                    "is the fit without %s.",
                    names, count == 1 ? "it is" : "each is", count == 1 ? "it" : "them");
}

static bool align_columns(Context *ctx, const Model *model, Result *result) {
    const ModelFrame *frame = model->frame;
    Rows *ids =
        frame->rows ? rows_within(ctx, frame->source->ids, frame->rows) : rows_ref(frame->source->ids);
    if (frame->rows && !ids)
        return false;
    result->aligned = table_keep(result->arena, table_new(frame->count));
    table_set_origin(result->aligned, frame->source, ids);
    return table_set(ctx, result->aligned, "fitted", column_ref(model->fitted)) &&
           table_set(ctx, result->aligned, "residuals", column_ref(model->residuals));
}

static bool complete(Context *ctx, Result *result) {
    result->brief = false;
    result->unfinished = NULL;
    result->note_count = result->warning_count = 0;
    return model_report(ctx, result->object, result);
}

static bool peek(const Result *result, const char *table, const char *row, const char *column, double *cell) {
    const Model *model = result->object;
    bool estimate = text_equal(column, "estimate");
    if (!text_equal(table, "coefficients") || !(estimate || text_equal(column, "se")))
        return false;
    for (size_t j = 0; j < model->count; j++)
        if (text_equal(model->names[j], row)) {
            *cell = estimate ? model_estimate(model, j) : model_se(model, j);
            return true;
        }
    return false;
}

/* The p-values, intervals and sentences cost more than a small fit itself, and a simulation seldom reads
 * them. */
static bool report_briefly(const Model *model, Result *result) {
    static const Unfinished unfinished = {complete, peek};
    result->unfinished = &unfinished;
    model->kind->warn(model, result);
    return true;
}

bool model_report(Context *ctx, const Model *model, Result *result) {
    result->kind = &model_result_kind;
    result->object = model;
    remark_on_rows_and_columns(model, result);
    report_doubts(model, result);
    if (result->brief && model->kind->warn)
        return report_briefly(model, result);
    result_number(result, "n", (double)model->n);
    result_dropped(result, model->frame->dropped, model->frame->incomplete, model->frame->incomplete_count);
    result_number(result, "df_residual", model->df_residual);
    Criteria criteria = information_criteria(model_loglik(model), model->parameters, (double)model->n);
    result_number(result, "loglik", model_loglik(model));
    result_number(result, "aic", criteria.aic);
    result_number(result, "aicc", criteria.aicc);
    result_number(result, "bic", criteria.bic);
    return model->kind->describe(ctx, model, result) && (!model->fitted || align_columns(ctx, model, result));
}
