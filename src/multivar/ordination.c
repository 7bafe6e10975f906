#include "multivar/ordination.h"

#include "multivar/explain_maps.h"
#include "multivar/row_names.h"
#include "numeric/decompose.h"

enum { PRINTED_DIMS = 5, PRINTED_COMPONENTS = 10, PRINTED_SCORES = 10 };

const ResultKind ordination_kind = {"result with axes", "make one with `pca`, `ca`, `mds`, `rda` or `cca`",
                                    explain_ordination};

Ordination *ordination_new(Context *ctx, Result *result, const char *title, const Table *source,
                           const Rows *rows) {
    Arena *arena = result->arena;
    Ordination *ordination = arena_make(arena, Ordination, 1);
    *ordination = (Ordination){arena_text(arena, title), .scores = {"row", "scores", "rows"},
                               .loadings = {"column", "loadings", "columns"},
                               .predictors = {"term", "predictors", "variables"},
                               .centroids = {"level", "centroids", "centroids"}};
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

double *ordination_decompose(Context *ctx, Arena *arena, ScaledMatrix z, size_t count, size_t dims,
                             Ordination *ordination) {
    dims = MIN(dims, count);
    if (!principal_axes_allowed(ctx, z.x))
        return NULL;
    PrincipalAxes axes = {count, arena_make(arena, double, count), dims,
                          ordination_add_axes(ctx, arena, &ordination->loadings, dims),
                          ordination_add_axes(ctx, arena, &ordination->scores, dims)};
    if (!axes.vectors || !axes.scores || !principal_axes(ctx, z, &axes))
        return NULL;
    ordination->scores.dims = ordination->loadings.dims = axes.dims;
    ordination->eigenvalues = axes.values;
    ordination->component_count = count;
    return axes.values;
}

void coordinates_divide(const Coordinates *points, const double *divisors) {
    for (size_t k = 0; k < points->dims; k++)
        for (size_t i = 0; i < points->names->length; i++)
            points->axes[k][i] /= divisors[i];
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
            reverse(&ordination->centroids, k);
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

bool coordinates_report(Context *ctx, const Coordinates *points, TableStyle style, Result *result) {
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
    ordination_offer_map(ordination, result);
    bool both_points = ordination->loadings_are_points && !ordination->constrained;
    TableStyle components = {.headings = "cumulative=cumulative %", .most_rows = PRINTED_COMPONENTS};
    TableStyle scores = {both_points                 ? "Rows"
                         : ordination->loadings.dims ? NULL
                                                     : "Scores",
                         .most_rows = PRINTED_SCORES};
    TableStyle loadings = {both_points ? "Columns" : "Loadings"};
    TableStyle predictors = {"Correlations with the fitted axes"};
    if (ordination->constrained) {
        components.caption = "Constrained axes";
        loadings.caption = NULL;
    }
    return (!ordination->eigenvalues ||
            result_show_table(result, "components", components_table(ctx, ordination), components)) &&
           coordinates_report(ctx, &ordination->scores, scores, result) &&
           coordinates_report(ctx, &ordination->loadings, loadings, result) &&
           coordinates_report(ctx, &ordination->predictors, predictors, result) &&
           coordinates_report(ctx, &ordination->centroids, (TableStyle){"Centroids of the levels"}, result) &&
           (!ordination->source || align_scores(ctx, ordination, result));
}
