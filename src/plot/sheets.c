#include "plot/sheets.h"

#include "base/text.h"
#include "frame/empty.h"
#include "multivar/row_names.h"
#include "numeric/comoments.h"

static const struct {
    const char *name;
    size_t fewest_columns, most_columns, most_rows;
} limits[] = {
    [SHEET_PAIRS] = {"pairs", 2, 12, SIZE_MAX},
    [SHEET_HEATMAP] = {"heatmap", 1, SIZE_MAX, SIZE_MAX},
    [SHEET_STARS] = {"stars", 3, 48, 100},
    [SHEET_FACES] = {"faces", 1, FACE_FEATURES, 100},
};

/* A star or a face needs every value, and any row needs its group. */
static Rows *complete_cases(Plot *plot, const Sheet *sheet, const Table *data, const Cases *cases) {
    double *usable = arena_array(plot->ctx, plot->scratch, double, cases->count);
    if (!usable)
        return NULL;
    for (size_t i = 0; i < cases->count; i++)
        usable[i] = !cases->group.column || !column_missing(cases->group.column, i);
    for (size_t j = 0; sheet->kind >= SHEET_STARS && j < sheet->count; j++) {
        if (!column_require_values(plot->ctx, data->columns[j], table_name(data, j)))
            return NULL;
        for (size_t i = 0; i < cases->count; i++)
            usable[i] *= !column_missing(data->columns[j], i);
    }
    Rows *kept = arena_own(plot->scratch, rows_where(plot->ctx, usable, cases->count), rows_unref);
    if (kept && kept->count == 0)
        return refuse_null(plot->ctx, "there are no complete rows to plot; check the columns, and any `if`");
    if (!kept)
        return NULL;
    const char **lacking = NULL;
    size_t count = 0;
    for (size_t j = 0; sheet->kind >= SHEET_STARS && j < sheet->count; j++)
        if (column_count_missing(data->columns[j]))
            *arena_push(plot->scratch, lacking, count) = table_name(data, j);
    if (cases->group.column && column_count_missing(cases->group.column))
        *arena_push(plot->scratch, lacking, count) = cases->group.name;
    result_number(plot->result, "n", (double)kept->count);
    result_dropped(plot->result, cases->count - kept->count, lacking, count);
    return kept;
}

/* The rows of a group come together, except in a scatter plot, where order does not show. */
static const Rows *choose_rows(Plot *plot, const Sheet *sheet, const Table *data, const Cases *cases) {
    const Rows *kept = complete_cases(plot, sheet, data, cases);
    if (!kept || !cases->group.column || sheet->kind == SHEET_PAIRS)
        return kept;
    g_autoptr(Column) groups = column_take(plot->ctx, cases->group.column, kept);
    Split split;
    return groups && split_by(plot, groups, kept->count, &split)
               ? arena_own(plot->scratch, rows_within(plot->ctx, kept, split.order), rows_unref)
               : NULL;
}

static bool take_columns(Plot *plot, const Table *data, const Rows *rows, Sheet *sheet) {
    const char **names = arena_make(plot->arena, const char *, sheet->count);
    const double **columns = arena_make(plot->arena, const double *, sheet->count);
    Extent *ranges = arena_make(plot->arena, Extent, sheet->count);
    for (size_t j = 0; j < sheet->count; j++) {
        const Column *column = column_keep(plot->arena, column_take(plot->ctx, data->columns[j], rows));
        if (!column)
            return false;
        names[j] = arena_text(plot->arena, table_name(data, j));
        columns[j] = column->numbers;
        ranges[j] = extent_of(column->numbers, column->length);
    }
    sheet->names = names;
    sheet->columns = columns;
    sheet->ranges = ranges;
    return true;
}

static bool name_rows(Plot *plot, const Cases *cases, const Rows *rows, Sheet *sheet) {
    Context *ctx = plot->ctx;
    g_autoptr(Column) names =
        plot->label_all ? column_ref(cases->labels) : row_names(ctx, plot->figure->table, cases->rows);
    if (!names || !(sheet->labels = column_keep(plot->arena, column_take(ctx, names, rows))))
        return false;
    if (!cases->group.column)
        return true;
    Variate group = {cases->group.name,
                     column_keep(plot->arena, column_take(ctx, cases->group.column, rows))};
    if (!group.column || !plot_as_factor(plot, &group))
        return false;
    sheet->groups = group.column->codes;
    plot->figure->groups = group.column->levels;
    plot->figure->legend = group.name;
    return true;
}

static void write_key(Arena *arena, Sheet *sheet) {
    static const char *const features[FACE_FEATURES] = {
        "width", "smile", "eyes", "brows", "height", "hair", "nose", "mouth", "eye gap", "ears", "nostrils"};
    const char **key = NULL;
    size_t count = 0;
    if (sheet->kind == SHEET_STARS)
        *arena_push(arena, key, count) = "Clockwise from the top:";
    for (size_t j = 0; sheet->kind >= SHEET_STARS && j < sheet->count; j++)
        *arena_push(arena, key, count) = sheet->kind == SHEET_STARS
                                             ? sheet->names[j]
                                             : arena_printf(arena, "%s: %s", features[j], sheet->names[j]);
    sheet->key = key;
    sheet->key_count = count;
}

static bool correlate(Plot *plot, Sheet *sheet) {
    size_t cells = sheet->count * sheet->count;
    double *correlations = arena_make(plot->arena, double, 2 * cells);
    sheet->correlations = correlations;
    return comoments_pairwise(plot->ctx, (Variables){sheet->columns, sheet->count, sheet->rows},
                              COMOMENT_CORRELATION, correlations, correlations + cells);
}

bool plot_sheet(Plot *plot, SheetKind kind, const Table *data, Cases cases) {
    if (data->count < limits[kind].fewest_columns)
        return refuse(plot->ctx, "`plot %s` needs at least %zu number column%s; `describe` lists the columns",
                      limits[kind].name, limits[kind].fewest_columns,
                      text_plural(limits[kind].fewest_columns));
    Sheet *sheet = arena_make(plot->arena, Sheet, 1);
    *sheet = (Sheet){kind, .count = MIN(data->count, limits[kind].most_columns)};
    if (sheet->count < data->count)
        result_note(plot->result, "Only the first %zu of the %zu columns are shown.", sheet->count,
                    data->count);
    const Rows *rows = choose_rows(plot, sheet, data, &cases);
    if (!rows)
        return false;
    sheet->rows = MIN(rows->count, limits[kind].most_rows);
    if (sheet->rows < rows->count)
        result_note(plot->result, "Only the first %zu of the %zu rows are shown; choose others with `if`.",
                    sheet->rows, rows->count);
    if (rows->count == cases.count && !cases.group.column)
        rows = NULL;
    if (!take_columns(plot, data, rows, sheet) || !name_rows(plot, &cases, rows, sheet))
        return false;
    write_key(plot->arena, sheet);
    sheet->part = sheet_whole(sheet);
    figure_set_panels(plot->arena, plot->figure, 1, 1)->sheet = sheet;
    return kind != SHEET_PAIRS || correlate(plot, sheet);
}
