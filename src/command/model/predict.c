#include "model/predict.h"
#include "command/columns.h"
#include "command/model/models.h"
#include "model/report.h"
#include "model/transform.h"
#include "multivar/ordination.h"

/* The grid of `at=`; `*given` is how many of its columns were asked for. */
static const Table *read_grid(const Call *call, const Model *model, size_t *given) {
    if (call_chooses_rows(call) || option_given(call, "into"))
        return refuse_null_at(
            call->ctx, option_span(call, "at"),
            "`at` makes rows of its own, so it does not go with `data`, `into` or `if`; remove one");
    const GridAxis *axes = call_grid_axes(call, model, given);
    return axes ? table_keep(call->arena, model_grid(call->ctx, model, axes, *given, call->result)) : NULL;
}

/* A response of levels gets a column for each. */
static bool keep_as_columns(Call *call, const Predictions *predictions) {
    const char *stem = option_text(call, "into");
    const char **names = arena_make(call->arena, const char *, predictions->per_row);
    g_autoptr(Table) table = table_take(call->ctx, call->scope.table, NULL);
    if (!table)
        return false;
    for (size_t k = 0; k < predictions->per_row; k++) {
        names[k] =
            predictions->levels ? arena_printf(call->arena, "%s_%s", stem, predictions->levels[k]) : stem;
        g_autoptr(Column) fit = column_new(call->ctx, TYPE_NUMBER, scope_rows(&call->scope));
        for (size_t row = 0; fit && row < fit->length; row++)
            fit->numbers[row] = predictions->fit->numbers[row * predictions->per_row + k];
        if (!fit || !put_chosen_rows(&call->scope, table, names[k], fit))
            return false;
    }
    call_set_table(call, table, NULL);
    g_autofree char *list = text_list(names, predictions->per_row, "`", "and");
    result_note(call->result, "The fit is now the column%s %s.", text_plural(predictions->per_row), list);
    return true;
}

static Table *with_given_columns(Context *ctx, const Table *source, const Rows *rows, size_t given) {
    g_autoptr(Table) table = table_on_rows(ctx, source, rows);
    for (size_t i = 0; table && i < given; i++)
        if (!table_add(ctx, table, table_name(source, i), column_take(ctx, source->columns[i], rows)))
            return NULL;
    return g_steal_pointer(&table);
}

/* Each row once for each level. Without `at`, its number says which row it is. */
static Table *rows_by_level(Context *ctx, const Scope *scope, size_t given, const Predictions *predictions) {
    size_t count = predictions->fit->length, per_row = predictions->per_row;
    g_autoptr(Rows) rows = rows_new(ctx, count);
    g_autoptr(Column) names = rows ? column_of_texts(ctx, predictions->levels, per_row) : NULL;
    g_autoptr(Column) levels = names ? column_new_like(ctx, names, count) : NULL;
    for (size_t row = 0, at = 0; levels && at < count; row++)
        for (size_t k = 0; k < per_row; k++, at++) {
            rows->at[at] = rows_at(scope->rows, row);
            levels->codes[at] = names->codes[k];
        }
    g_autoptr(Table) table = levels ? with_given_columns(ctx, scope->table, rows, given) : NULL;
    if (!table)
        return NULL;
    table_renumber(table);
    double *numbers = given ? NULL : table_add_numbers(ctx, table, "row");
    for (size_t at = 0; numbers && at < count; at++)
        numbers[at] = rows->at[at] + 1.0;
    return (given || numbers) && table_add(ctx, table, "level", column_ref(levels)) ? g_steal_pointer(&table)
                                                                                    : NULL;
}

static bool show(Call *call, const Model *model, const Scope *scope, size_t given, PredictOptions options,
                 const Predictions *predictions) {
    g_autoptr(Table) table = predictions->levels
                                 ? rows_by_level(call->ctx, scope, given, predictions)
                                 : with_given_columns(call->ctx, scope->table, scope->rows, given);
    size_t keys = table ? table->count : 0;
    if (!table || !table_add(call->ctx, table, "fit", column_ref(predictions->fit)))
        return false;
    if (model->root && (!table_add(call->ctx, table, "se", column_ref(predictions->se)) ||
                        !table_add(call->ctx, table, "lower", column_ref(predictions->lower)) ||
                        !table_add(call->ctx, table, "upper", column_ref(predictions->upper))))
        return false;
    Result *result = call->result;
    const char *response = model->frame->response.name;
    if (model->response.success)
        response = arena_printf(call->arena, "the chance that %s = %s", response, model->response.success);
    if (model->levels && !options.on_link_scale)
        response = arena_printf(call->arena, "the chance of each level of %s", response);
    if (options.on_link_scale && model->settings.link != link_named("identity"))
        result_heading(result, "Predictions of %s, on the %s scale", response, model->settings.link->name);
    else
        result_heading(result, "Predictions of %s", response);
    if (model->root)
        result_say(result, "The interval is for %s.",
                   options.for_new_row ? "one new observation" : "the mean");
    TableStyle style = {.headings = interval_headings(call->arena, options.level),
                        .keys = keys,
                        .show_missing = true,
                        .most_rows = given ? 0 : 20};
    return result_show_table(result, "predictions", g_steal_pointer(&table), style);
}

/* Predictions of log(y), say, as values of y. */
static bool show_original(Call *call, const Model *model, const Table *grid, size_t given,
                          const Predictions *predictions) {
    Transform transform;
    if (!model->root || model->levels || model->settings.family->support != SUPPORT_REAL)
        return true;
    if (!transform_of_response(call->ctx, call->arena, model, &transform))
        return context_recover(call->ctx);
    if (transform.count == 0)
        return true;
    g_autoptr(Table) table = with_given_columns(call->ctx, grid, NULL, given);
    double *fit = table ? table_add_numbers(call->ctx, table, "fit") : NULL;
    double *lower = fit ? table_add_numbers(call->ctx, table, "lower") : NULL;
    double *upper = lower ? table_add_numbers(call->ctx, table, "upper") : NULL;
    if (!upper)
        return false;
    for (size_t row = 0; row < table->rows; row++) {
        Bracketed back = transform_invert_interval(&transform, (Bracketed){predictions->fit->numbers[row],
                                                                           predictions->lower->numbers[row],
                                                                           predictions->upper->numbers[row]});
        fit[row] = back.value;
        lower[row] = back.lower;
        upper[row] = back.upper;
    }
    TableStyle style = {
        arena_printf(call->arena, "Turned back to %s, of which the fit is a median", transform.name),
        interval_headings(call->arena, option_number(call, "level")), .keys = given, .show_missing = true};
    return result_show_table(call->result, "original", g_steal_pointer(&table), style);
}

static void say_whose_effects(const Predictions *predictions, Result *result) {
    size_t known = predictions->in_known_groups,
           rows = predictions->fit->length - column_count_missing(predictions->fit);
    if (known == 0)
        result_note(result,
                    "No group of the fit is named, so this is for a typical one, with no random effects.");
    else if (known >= rows)
        result_note(result, "The blups of the known groups are added.");
    else
        result_note(result,
                    "The blups of the known groups are added. %zu row%s in none, and so for a typical group.",
                    rows - known, rows - known == 1 ? " is" : "s are");
}

static const Model *predicting_model(const Result *result) {
    const Ordination *ordination = ordination_of(result);
    return result->kind == &model_result_kind ? result->object : ordination ? ordination->classifier : NULL;
}

static bool can_predict(const Result *result) {
    return predicting_model(result);
}

static bool run(Call *call) {
    const Result *fit = call_result_that(call, 0, can_predict, &model_result_kind, NULL);
    if (!fit)
        return false;
    const Model *model = predicting_model(fit);
    if ((option_given(call, "interval") || option_choice(call, "scale") == 1) &&
        !model_require(call->ctx, model, NEED_LINEAR_PREDICTOR, "predict"))
        return false;
    Scope scope = call->scope;
    size_t given = 0;
    if (option_given(call, "at") ? !(scope.table = read_grid(call, model, &given))
                                 : !scope_require_table(&scope, NO_SPAN))
        return false;
    PredictOptions options = {option_choice(call, "interval") == 1, option_choice(call, "scale") == 1,
                              option_number(call, "level")};
    Predictions predictions;
    if (!model_predict(&scope, model, options, &predictions))
        return false;
    report_doubts(model, call->result);
    if (predictions.unestimable)
        result_warn(call->result, "aliased",
                    "%zu prediction%s missing: the data say nothing about that combination of values, which "
                    "needs an aliased coefficient.",
                    predictions.unestimable, predictions.unestimable == 1 ? " is" : "s are");
    if (model->frame->random_count)
        say_whose_effects(&predictions, call->result);
    if (options.for_new_row && model->response.weights)
        result_note(call->result, "The new observation is taken to have a weight of 1.");
    return show(call, model, &scope, given, options, &predictions) &&
           (!given || options.on_link_scale ||
            show_original(call, model, scope.table, given, &predictions)) &&
           (!option_given(call, "into") || keep_as_columns(call, &predictions));
}

static const Option options[] = {
    {"at", OPTION_EXPRESSION, .summary = "values to predict at, as [x=[1, 2], g=\"a\"]"},
    {"interval", OPTION_WORD, "for the mean, or for one new observation", .words = "confidence|prediction"},
    {"scale", OPTION_WORD, "that of the response, or of the linear predictor", .words = "response|link"},
    {"into", OPTION_NAME, .summary = "keep the fit as this column"},
    {0},
};

const Command predict_command = {
    .name = "predict",
    .usage = "[MODEL]",
    .summary = "predict from a model, with intervals",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL | INTERVALS | ON_POOLED,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
