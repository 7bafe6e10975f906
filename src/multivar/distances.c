#include "multivar/distances.h"

#include "frame/factor.h"
#include "numeric/grouped.h"
#include "result/deferred.h"

const ResultKind distances_kind = {"distance matrix", "make one with `d = dist COLUMNS`"};

Distances *distances_new(Context *ctx, Arena *arena, const Table *source, const Rows *rows) {
    Distances *distances = arena_make(arena, Distances, 1);
    distances->source = table_keep(arena, table_ref(source));
    distances->rows = arena_own(arena, rows_ref(rows), rows_unref);
    bool ok = triangle_new(ctx, arena, rows->count, &distances->triangle) &&
              (distances->names = column_keep(arena, row_names(ctx, source, rows)));
    return ok ? distances : NULL;
}

static Grouping all_pairs(const Distances *distances) {
    return one_group(triangle_cells(distances->triangle.size));
}

static bool refuse_undefined(Context *ctx, const Distances *distances) {
    size_t i = 1, j = 0;
    while (isfinite(triangle_at(distances->triangle, i, j)))
        if (++j == i)
            i++, j = 0;
    g_autoptr(Arena) arena = arena_new();
    const char *first = row_called(arena, distances->names, j);
    const char *second = row_called(arena, distances->names, i);
    if (isnan(triangle_at(distances->triangle, i, j)) && !distances->euclidean)
        return refuse(ctx,
                      "%s and %s have no column in which both have a value; leave one out with `if`, or add "
                      "columns",
                      first, second);
    return refuse(ctx, "%s and %s are too far apart for a number to hold; divide the columns by a constant",
                  first, second);
}

bool distances_summarise(Context *ctx, Distances *distances) {
    Grouping pairs = all_pairs(distances);
    const double *cells = distances->triangle.cells;
    double defined = 0;
    if (!grouped_means(ctx, pairs, cells, &distances->mean, &defined) ||
        !grouped_extremes(ctx, pairs, cells, &distances->min, &distances->max))
        return false;
    return (defined == (double)pairs.rows && isfinite(distances->max)) || refuse_undefined(ctx, distances);
}

const Distances *distances_take(Context *ctx, Arena *arena, const Distances *distances, const Rows *picked) {
    size_t in_place = 0;
    while (in_place < picked->count && picked->at[in_place] == in_place)
        in_place++;
    if (in_place == distances->triangle.size)
        return distances;
    Distances *taken = arena_make(arena, Distances, 1);
    *taken = *distances;
    bool ok = (taken->rows = arena_own(arena, rows_within(ctx, distances->rows, picked), rows_unref)) &&
              (taken->names = column_keep(arena, column_take(ctx, distances->names, picked))) &&
              triangle_take(ctx, arena, distances->triangle, picked->at, picked->count, &taken->triangle) &&
              distances_summarise(ctx, taken);
    return ok ? taken : NULL;
}

/* For each of the names, its position among the others, or NO_ROW. Names that repeat pair off in order. */
static Rows *match_names(Context *ctx, const Column *names, const Column *others) {
    g_autoptr(Levels) distinct = levels_new();
    mem_auto Row *first = mem_new(ctx, Row, others->length), *next = mem_new(ctx, Row, others->length);
    if (!first || !next)
        return NULL;
    memset(first, 0xFF, others->length * sizeof *first);
    for (size_t row = others->length; row-- > 0;) {
        int32_t code = levels_add(ctx, distinct, value_label(column_value(others, row), &(NumberText){0}));
        if (code == NO_LEVEL)
            return NULL;
        next[row] = first[code];
        first[code] = (Row)row;
    }
    Rows *matched = rows_new(ctx, names->length);
    for (size_t row = 0; matched && row < names->length; row++) {
        int32_t code = levels_find(distinct, value_label(column_value(names, row), &(NumberText){0}));
        matched->at[row] = code == NO_LEVEL ? NO_ROW : first[code];
        if (matched->at[row] != NO_ROW)
            first[code] = next[first[code]];
    }
    return matched;
}

/* Rows of one table are known by their ids, however it was sorted or filtered; other rows by their names. */
static Rows *match_rows(Context *ctx, const Distances *distances, const Distances *other) {
    if (distances->source->origin != other->source->origin)
        return match_names(ctx, distances->names, other->names);
    g_autoptr(Table) own = table_on_rows(ctx, other->source, other->rows);
    return own ? table_match_rows(ctx, distances->source, distances->rows, own) : NULL;
}

const Distances *distances_align(Context *ctx, Arena *arena, const Distances *distances, const char *name,
                                 const Distances *other, const char *other_name) {
    bool smaller = distances->triangle.size < other->triangle.size;
    const Distances *larger = smaller ? other : distances;
    g_autoptr(Rows) matched = match_rows(ctx, larger, smaller ? distances : other);
    for (size_t row = 0; matched && row < matched->count; row++)
        if (matched->at[row] == NO_ROW)
            return refuse_null(
                ctx,
                "`%s` and `%s` are on different rows: %s of `%s` is not in `%s`; make both from "
                "the same rows%s",
                name, other_name, row_called(arena, larger->names, row), smaller ? other_name : name,
                smaller ? name : other_name,
                distances->source->origin == other->source->origin ? "" : ", with the same labels");
    return matched ? distances_take(ctx, arena, other, matched) : NULL;
}

bool distances_require_spread(Context *ctx, const Distances *distances) {
    return distances->max > 0 ||
           refuse(ctx,
                  "every dissimilarity is 0, as the rows are all alike; use columns in which they differ");
}

bool distances_sd(Context *ctx, const Distances *distances, double *sd) {
    *sd = 0;
    return distances->max - distances->min <= 1e-14 * distances->max ||
           grouped_sds(ctx, all_pairs(distances), distances->triangle.cells, &distances->mean, sd);
}

bool distances_total_squares(Context *ctx, const Distances *distances, double *total) {
    double sd, pairs = (double)all_pairs(distances).rows, scale = distances_scale(distances);
    if (!distances_sd(ctx, distances, &sd))
        return false;
    *total = ((pairs - 1) * pow(sd * scale, 2) + pairs * pow(distances->mean * scale, 2)) /
             (double)distances->triangle.size;
    return true;
}

Table *distances_row_table(Context *ctx, const Distances *distances) {
    g_autoptr(Table) table = table_new(distances->triangle.size);
    return table_set(ctx, table, "row", column_ref(distances->names)) ? g_steal_pointer(&table) : NULL;
}

static double matrix_cell(const void *source, size_t row, size_t column) {
    return triangle_at(((const Distances *)source)->triangle, row, column);
}

/* As a road atlas has it: the lower triangle. */
static Table *printed_corner(Context *ctx, const DeferredTable *matrix, size_t size) {
    g_autoptr(Rows) rows = rows_new(ctx, size - 1);
    for (size_t i = 0; rows && i < rows->count; i++)
        rows->at[i] = (Row)i + 1;
    g_autoptr(Column) names = rows ? column_take(ctx, matrix->outline->columns[0], rows) : NULL;
    g_autoptr(Table) corner = table_new(size - 1);
    if (!names || !table_set(ctx, corner, "row", factor_of(ctx, names)))
        return NULL;
    for (size_t j = 0; j < size - 1; j++) {
        double *cells = table_add_numbers(ctx, corner, table_name(matrix->outline, j + 1));
        if (!cells)
            return NULL;
        for (size_t i = j + 1; i < size; i++)
            cells[i - 1] = matrix_cell(matrix->source, i, j);
    }
    return g_steal_pointer(&corner);
}

bool distances_report(Context *ctx, const Distances *distances, Result *result) {
    enum { MOST_PRINTED_WHOLE = 11, CORNER = 6 };
    size_t size = distances->triangle.size, shown = size <= MOST_PRINTED_WHOLE ? size : CORNER;
    result->kind = &distances_kind;
    result->object = distances;
    result_number(result, "n", (double)size);
    result_number(result, "min", distances->min);
    result_number(result, "mean", distances->mean);
    result_number(result, "max", distances->max);
    result_show_values(result, "{n} rows; from {min} to {max}, with a mean of {mean}");
    Table *outline = deferred_outline(ctx, "row", distances->names, distances->names);
    DeferredTable matrix = {"matrix", table_keep(result->arena, outline), matrix_cell, distances};
    if (!outline)
        return false;
    result_defer_table(result, matrix);
    TableStyle style = {.headings = "row=from", .spanner = "to"};
    if (shown < size)
        style.caption = "Among the first rows (the table `matrix` has all)";
    return result_show_table(result, NULL, printed_corner(ctx, &matrix, shown), style);
}
