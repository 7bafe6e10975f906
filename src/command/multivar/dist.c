#include "command/columns.h"
#include "multivar/distances.h"

static bool check_options(const Call *call, const Measure *measure) {
    if (option_flag(call, "given") && option_given(call, "method"))
        return refuse_at(call->ctx, option_span(call, "method"),
                         "with `given`, the columns already are dissimilarities; leave out `method`");
    return measure_has_power(measure) || !option_given(call, "power") ||
           refuse_at(call->ctx, option_span(call, "power"),
                     "only Minkowski's distance has a power; add method=minkowski");
}

static const Table *read_columns(Call *call, const Measure *measure, bool given) {
    const Table *data = call_columns(call, measure_takes_anything(measure) ? ANY_TYPE : NUMBERS_ONLY);
    if (data && data->count == 0)
        return refuse_null(call->ctx, "there is no column of numbers; for factors, use method=gower");
    if (data && given && data->count != data->rows)
        return refuse_null(call->ctx,
                           "a given matrix is square, but this has %zu row%s and %zu column%s; choose one "
                           "column for each row",
                           data->rows, text_plural(data->rows), data->count, text_plural(data->count));
    for (size_t i = 0; data && i < data->count; i++)
        if (data->columns[i]->mixed)
            return refuse_null(call->ctx,
                               "`%s` is mostly numbers, but has stray text; write number(%s) to make that "
                               "missing, or factor(%s) to compare its levels",
                               table_name(data, i), table_name(data, i), table_name(data, i));
    if (data && !given && !measure_takes_anything(measure))
        data = complete_rows(call, data);
    if (data && data->rows < 2)
        return refuse_null(
            call->ctx, "dissimilarities need two rows or more, and %s; check any `if`, and missing values",
            data->rows ? "there is one" : "there are none");
    return data && require_finite(call, data) ? data : NULL;
}

static bool run(Call *call) {
    Context *ctx = call->ctx;
    Result *result = call->result;
    const Measure *measure =
        measure_named(option_given(call, "method") ? option_text(call, "method") : "euclidean");
    bool given = option_flag(call, "given");
    const Table *data = check_options(call, measure) ? read_columns(call, measure, given) : NULL;
    g_autoptr(Rows) rows = data ? table_match_rows(ctx, data, NULL, call->scope.table) : NULL;
    Distances *distances = rows ? distances_new(ctx, result->arena, call->scope.table, rows) : NULL;
    if (!distances)
        return false;
    double power = option_number(call, "power");
    distances->title = given ? "Given dissimilarities" : measure_title(measure);
    distances->euclidean = !given && measure_is_euclidean(measure);
    if (measure_has_power(measure))
        distances->title = arena_printf(result->arena, "%s (power %s)", distances->title, NUMBER(power));
    if (given)
        result_heading(result, "%s", distances->title);
    else
        result_heading(result, "%s on %zu column%s", distances->title, data->count, text_plural(data->count));
    bool filled =
        given ? dissimilarities_read(ctx, data, distances->names, distances->triangle)
              : dissimilarities_compute(ctx, data, distances->names, measure, power, distances->triangle);
    size_t empty = filled ? measure_empty_row(measure, data) : NO_ROW;
    if (empty != NO_ROW)
        result_note(result,
                    "With only zeros, %s is at 1 from every other row, which can distort a map or a test; "
                    "leave it out with `if rowsum(COLUMNS) > 0`.",
                    row_called(call->arena, distances->names, empty));
    return filled && distances_summarise(ctx, distances) && distances_report(ctx, distances, result);
}

static const Option options[] = {
    {"method", OPTION_WORD, "the measure of dissimilarity", .names = measure_name_at},
    {"power", OPTION_NUMBER, "of Minkowski's distance", .fallback = 2, .low = 0, .high = INFINITY},
    {"given", OPTION_FLAG, "the columns already are a square matrix of dissimilarities"},
    {0},
};

const Command dist_command = {
    .name = "dist",
    .usage = "[COLUMNS]",
    .summary = "find the dissimilarity between each two rows",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
