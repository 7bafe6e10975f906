#include "multivar/ordination.h"

#include "multivar/row_names.h"
#include "numeric/decompose.h"

enum { PRINTED_DIMS = 5, PRINTED_COMPONENTS = 10, PRINTED_SCORES = 10 };

const ResultKind ordination_kind = {"result with axes", "make one with `pca`, `ca`, `mds`, `rda` or `cca`"};

Ordination *ordination_new(Context *ctx, Result *result, const char *title, const Table *source,
                           const Rows *rows) {
    Arena *arena = result->arena;
    Ordination *ordination = arena_make(arena, Ordination, 1);
    *ordination = (Ordination){arena_text(arena, title), .scores = {"row", "scores"},
                               .loadings = {"column", "loadings"}, .predictors = {"term", "predictors"}};
    if (!source)
        return ordination;
    ordination->source = table_keep(arena, table_ref(source));
    ordination->rows = arena_own(arena, rows_ref(rows), rows_unref);
    ordination->scores.names = column_keep(arena, row_names(ctx, source, rows));
    return ordination->scores.names ? ordination : NULL;
}

double **ordination_add_axes(Context *ctx, Arena *arena, Coordinates *points, size_t dims) {
    points->dims = dims;
    points->columns = arena_make(arena, Column *, dims);
    points->axes = arena_make(arena, double *, dims);
    for (size_t k = 0; k < dims; k++) {
        if (!(points->columns[k] = column_keep(arena, column_new(ctx, TYPE_NUMBER, points->names->length))))
            return NULL;
        points->axes[k] = points->columns[k]->numbers;
    }
    return points->axes;
}

bool ordination_name_loadings(Context *ctx, Arena *arena, Ordination *ordination, const Table *data) {
    return (ordination->loadings.names = column_keep(arena, level_names(ctx, data->names)));
}

static void reverse(const Coordinates *points, size_t dim) {
    for (size_t i = 0; dim < points->dims && i < points->names->length; i++)
        points->axes[dim][i] = 0 - points->axes[dim][i]; /* which, unlike -x, leaves 0 as it is */
}

void ordination_orient(Ordination *ordination, bool by_loadings) {
    const Coordinates *deciding = by_loadings ? &ordination->loadings : &ordination->scores;
    for (size_t k = 0; k < deciding->dims; k++)
        if (axis_sign(deciding->axes[k], deciding->names->length) < 0) {
            reverse(&ordination->scores, k);
            reverse(&ordination->loadings, k);
            reverse(&ordination->predictors, k);
        }
}

const char *ordination_axis_title(Arena *arena, const Ordination *ordination, size_t dim) {
    return dim < ordination->component_count
               ? arena_printf(arena, "dim%zu (%.1f%%)", dim + 1,
                              ordination->eigenvalues[dim] / ordination->total * 100)
               : arena_printf(arena, "dim%zu", dim + 1);
}

static Table *components_table(Context *ctx, const Ordination *ordination) {
    g_autoptr(Table) table = table_new(ordination->component_count);
    double *number = table_add_numbers(ctx, table, "component");
    double *value = table_add_numbers(ctx, table, "eigenvalue");
    double *percent = table_add_numbers(ctx, table, "percent");
    double *cumulative = table_add_numbers(ctx, table, "cumulative");
    if (!number || !value || !percent || !cumulative)
        return NULL;
    for (size_t k = 0; k < table->rows; k++) {
        number[k] = (double)k + 1;
        value[k] = ordination->eigenvalues[k];
        percent[k] = value[k] / ordination->total * 100;
        cumulative[k] = percent[k] + (k ? cumulative[k - 1] : 0);
    }
    return g_steal_pointer(&table);
}

static bool add_axes(Context *ctx, Table *table, const Coordinates *points) {
    for (size_t k = 0; k < points->dims; k++) {
        char name[32];
        g_snprintf(name, sizeof name, "dim%zu", k + 1);
        if (!table_set(ctx, table, name, column_ref(points->columns[k])))
            return false;
    }
    return true;
}

/* With no caption in the style, they are not printed. */
static bool report_points(Context *ctx, const Coordinates *points, TableStyle style, Result *result) {
    if (points->dims == 0)
        return true;
    g_autoptr(Table) table = table_new(points->names->length);
    if (!table_set(ctx, table, points->key, column_ref(points->names)) || !add_axes(ctx, table, points))
        return false;
    if (!style.caption)
        return result_table(result, points->table, table_ref(table));
    g_autoptr(GString) hidden = g_string_new(NULL);
    for (size_t k = PRINTED_DIMS; k < points->dims; k++)
        g_string_append_printf(hidden, ",dim%zu", k + 1);
    if (hidden->len) {
        style.hidden = arena_text(result->arena, hidden->str + 1);
        style.caption = arena_printf(result->arena, "%s, on the first %d axes", style.caption, PRINTED_DIMS);
    }
    return result_show_table(result, points->table, table_ref(table), style);
}

static bool align_scores(Context *ctx, const Ordination *ordination, Result *result) {
    result->aligned = table_keep(result->arena, table_on_rows(ctx, ordination->source, ordination->rows));
    return result->aligned && add_axes(ctx, result->aligned, &ordination->scores);
}

bool ordination_report(Context *ctx, const Ordination *ordination, Result *result) {
    result->kind = &ordination_kind;
    result->object = ordination;
    bool both_points = ordination->loadings_are_points && !ordination->predictors.dims;
    TableStyle components = {.headings = "cumulative=cumulative %", .most_rows = PRINTED_COMPONENTS};
    TableStyle scores = {both_points                 ? "Rows"
                         : ordination->loadings.dims ? NULL
                                                     : "Scores",
                         .most_rows = PRINTED_SCORES};
    TableStyle loadings = {both_points ? "Columns" : "Loadings"};
    TableStyle predictors = {"Correlations of the terms with the fitted axes"};
    if (ordination->predictors.dims)
        loadings.caption = NULL;
    return (!ordination->eigenvalues ||
            result_show_table(result, "components", components_table(ctx, ordination), components)) &&
           report_points(ctx, &ordination->scores, scores, result) &&
           report_points(ctx, &ordination->loadings, loadings, result) &&
           report_points(ctx, &ordination->predictors, predictors, result) &&
           (!ordination->source || align_scores(ctx, ordination, result));
}
