#include "multivar/impute.h"
#include "command/columns.h"
#include "frame/builder.h"
#include "multivar/chained.h"
#include "numeric/grouped.h"
#include "stats/association.h"

/* Unless it is asked for, a factor that mostly names the rows is no predictor. */
static void drop_identifiers(const Table *table, Choice *choice) {
    size_t kept = 0;
    for (size_t i = 0; i < choice->count; i++) {
        const Levels *levels = table->columns[choice->at[i]]->levels;
        if (!levels || (size_t)levels->count <= MIN(MOST_IMPUTED_LEVELS, table->rows / 2))
            choice->at[kept++] = choice->at[i];
    }
    choice->count = kept;
}

typedef struct {
    const Table *data;
    size_t *gaps;
    atomic_bool infinite;
} Survey;

static bool survey_column(Context *ctx, void *data, size_t j) {
    Survey *survey = data;
    const Column *column = survey->data->columns[j];
    ArrayExtremes extremes =
        column->numbers ? array_extremes(column->numbers, column->length) : (ArrayExtremes){0};
    if (extremes.low == -INFINITY || extremes.high == INFINITY)
        survey->infinite = true;
    if (column->mixed)
        return refuse(
            ctx,
            "`%s` is mostly numbers, but has stray text; make that missing with number(), or leave it out",
            table_name(survey->data, j));
    survey->gaps[j] = column_count_missing(column);
    return survey->gaps[j] < column->length ||
           refuse(ctx, "`%s` has no values, so there is nothing to fill it from; leave it out",
                  table_name(survey->data, j));
}

static bool read_columns(Call *call, ImputeMethod method, Survey *survey) {
    Choice choice;
    if (!choice_resolve(&call->scope, call->arguments, call->argument_count,
                        method == IMPUTE_MULTIPLE ? ANY_TYPE : NUMBERS_ONLY, "impute", &choice))
        return false;
    if (call->argument_count == 0)
        drop_identifiers(call->scope.table, &choice);
    if (choice.count == 0 || scope_rows(&call->scope) == 0)
        return refuse(call->ctx, "there are no %s to fill; check the table, and any `if`",
                      choice.count ? "rows" : "number columns");
    survey->data = table_keep(
        call->arena, table_select(call->ctx, call->scope.table, choice.at, choice.count, call->scope.rows));
    survey->gaps = arena_make(call->arena, size_t, choice.count);
    return survey->data &&
           parallel_for(call->ctx, choice.count, (double)(choice.count * survey->data->rows), survey_column,
                        survey) &&
           (!survey->infinite || require_finite(call, survey->data));
}

static bool report_gaps(Call *call, const Survey *survey) {
    g_autoptr(Builder) rows = builder_new(call->ctx, "column:text filled percent");
    size_t total = 0;
    for (size_t j = 0; j < survey->data->count; j++) {
        builder_text(rows, table_name(survey->data, j));
        builder_numbers(rows, (double)survey->gaps[j],
                        100.0 * (double)survey->gaps[j] / (double)survey->data->rows);
        total += survey->gaps[j];
    }
    result_number(call->result, "filled", (double)total);
    if (total == 0)
        result_note(call->result, "Nothing was missing.");
    return result_show_table(call->result, "gaps", builder_finish(rows), (TableStyle){0});
}

static bool report_normal(Call *call, const Table *data, NormalFit fit) {
    Association covariance = {
        data,
        .matrix = column_keep(call->arena, column_new(call->ctx, TYPE_NUMBER, data->count * data->count))};
    if (!covariance.matrix)
        return false;
    g_autoptr(Builder) means = builder_new(call->ctx, "column:text mean sd");
    for (size_t j = 0, at = 0; j < data->count; j++) {
        builder_text(means, table_name(data, j));
        builder_numbers(means, fit.means[j], fit.sds[j]);
        for (size_t i = 0; i < data->count; i++, at++)
            covariance.matrix->numbers[at] = fit.correlation[at] * fit.sds[i] * fit.sds[j];
    }
    result_number(call->result, "iterations", fit.iterations);
    if (!fit.converged)
        result_warn(call->result, "not_converged",
                    "EM had not settled when it stopped, as so much is missing. Try fewer columns.");
    return result_show_table(call->result, "means", builder_finish(means),
                             (TableStyle){"Maximum-likelihood estimates", .own_units = true}) &&
           result_table(call->result, "covariance", association_matrix(call->ctx, &covariance));
}

static bool fill_once(Call *call, ImputeMethod method, const Survey *survey) {
    static const char *const sources[] = {"each column's mean", "regression on the complete rows",
                                          "the nearest complete row", "EM"};
    Context *ctx = call->ctx;
    Imputation imputation = {survey->data};
    g_autoptr(Table) table =
        impute_once(ctx, call->arena, method, &imputation) ? table_take(ctx, call->scope.table, NULL) : NULL;
    for (size_t j = 0; table && j < survey->data->count; j++)
        if (!put_chosen_rows(&call->scope, table, table_name(survey->data, j), imputation.filled[j]))
            return false;
    result_heading(call->result, "Missing values filled by %s", sources[method]);
    if (!table || !report_gaps(call, survey) ||
        (method == IMPUTE_EM && !report_normal(call, survey->data, imputation.normal)))
        return false;
    result_say(call->result,
               "Later tests will treat these guesses as data; method=multiple allows for them.");
    call->result->data = table_keep(call->result->arena, g_steal_pointer(&table));
    return true;
}

static bool fill_many_times(Call *call, const Survey *survey) {
    Result *result = call->result;
    if (!call->statement->name)
        return refuse(
            call->ctx,
            "multiple imputations need a name; write `imp = impute ...`, and then fit a model with data=imp");
    ChainRequest request = {call->scope.table,
                            call->scope.rows,
                            survey->data,
                            (size_t)option_number(call, "m"),
                            (size_t)option_number(call, "sweeps"),
                            random_bits(call->scope.random)};
    result->kind = &imputations_kind;
    result_number(result, "m", (double)request.count);
    result_heading(result, "Multiple imputation by chained equations");
    if (!(result->object = imputations_draw(call->ctx, result->arena, request)) ||
        !result_table(result, "first", imputations_table(call->ctx, result->object, 0)) ||
        !report_gaps(call, survey))
        return false;
    result_say(result, "%zu imputations. A model fitted with data=%s is pooled over them.", request.count,
               call->statement->name->name);
    return true;
}

static bool run(Call *call) {
    if (!option_given(call, "method"))
        return refuse(call->ctx,
                      "`impute` needs a `method`; choose mean, regression, hotdeck, em, or multiple, "
                      "which alone gives honest standard errors");
    ImputeMethod method = (ImputeMethod)option_choice(call, "method");
    const char *stray = option_given(call, "m") ? "m" : option_given(call, "sweeps") ? "sweeps" : NULL;
    if (stray && method != IMPUTE_MULTIPLE)
        return refuse_at(call->ctx, option_span(call, stray), "`%s` is for method=multiple; remove it",
                         stray);
    Survey survey = {0};
    return read_columns(call, method, &survey) &&
           (method == IMPUTE_MULTIPLE ? fill_many_times(call, &survey) : fill_once(call, method, &survey));
}

static const Option options[] = {
    {"method", OPTION_WORD, "where the values come from", .words = "mean|regression|hotdeck|em|multiple"},
    {"m", OPTION_WHOLE, "how many imputations", .fallback = 20, .low = 2, .high = 10000},
    {"sweeps", OPTION_WHOLE, "how often each imputation goes through the columns", .fallback = 10, .low = 2,
     .high = 1000},
    {0},
};

const Command impute_command = {
    .name = "impute",
    .usage = "[COLUMNS]",
    .summary = "fill in missing values, once or many times",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
