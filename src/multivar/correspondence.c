#include "multivar/correspondence.h"

#include "base/parallel.h"
#include "base/text.h"
#include "multivar/row_names.h"
#include "numeric/grouped.h"
#include "numeric/tall.h"

bool require_counts(Context *ctx, const Table *data, const Column *row_names) {
    for (size_t j = 0; j < data->count; j++) {
        const double *x = data->columns[j]->numbers;
        if (!(array_extremes(x, data->rows).low < 0))
            continue;
        size_t row = 0;
        while (!(x[row] < 0))
            row++;
        g_autoptr(Arena) arena = arena_new();
        return refuse(ctx,
                      "`%s` is %s in %s, but a count or an abundance cannot be negative; correct it, or "
                      "leave that column out",
                      table_name(data, j), NUMBER(x[row]), row_called(arena, row_names, row));
    }
    return true;
}

typedef struct {
    const Table *counts; /* without the empty columns */
    double *row_totals, *column_totals, total;
    double *row_roots, *column_roots;
    double **z, *inertias; /* for each column */
} Margins;

static bool find_margins(Context *ctx, Arena *arena, const Table *counts, Result *result, Margins *margins) {
    double **rows = arena_columns(ctx, arena, 2, counts->rows);
    double **columns = rows ? arena_columns(ctx, arena, 3, counts->count) : NULL;
    if (!columns)
        return false;
    *margins = (Margins){NULL, rows[0], columns[0], 0, rows[1], columns[1], NULL, columns[2]};
    size_t *kept = arena_make(arena, size_t, counts->count), count = 0, empty_count = 0;
    const char **empty = NULL;
    for (size_t j = 0; j < counts->count; j++) {
        const double *x = counts->columns[j]->numbers;
        double *total = &margins->column_totals[count];
        if (!grouped_sums(ctx, one_group(counts->rows), x, total, NULL))
            return false;
        for (size_t i = 0; i < counts->rows; i++)
            margins->row_totals[i] += x[i];
        margins->total += *total;
        if (*total == 0)
            *arena_push(arena, empty, empty_count) = table_name(counts, j);
        else
            kept[count++] = j;
    }
    g_autofree char *list = text_list(empty, empty_count, "`", "and");
    if (empty_count)
        result_note(result, "%s %s only zeros, and took no part.", list, empty_count == 1 ? "has" : "have");
    return (margins->counts = table_keep(arena, table_select(ctx, counts, kept, count, NULL)));
}

static bool fill_column(Context *ctx, void *data, size_t j) {
    (void)ctx;
    const Margins *margins = data;
    const double *x = margins->counts->columns[j]->numbers;
    size_t rows = margins->counts->rows;
    double mass = margins->column_totals[j] / margins->total, *z = margins->z[j];
    margins->column_roots[j] = sqrt(mass);
    double scale = 1 / sqrt(mass);
    for (size_t i = 0; i < rows; i++)
        z[i] = (x[i] / margins->row_totals[i] - mass) * margins->row_roots[i] * scale;
    margins->inertias[j] = shifted_dot(z, 0, z, rows);
    return true;
}

bool chi_square_departures(Context *ctx, Arena *arena, const Table *counts, Ordination *ordination,
                           Result *result, Departures *departures) {
    const double ROUNDING = 1e-26;
    const Column *names = ordination->scores.names;
    size_t rows = counts->rows;
    double *weights = arena_array(ctx, result->arena, double, rows);
    Margins margins;
    if (!weights || !require_counts(ctx, counts, names) ||
        !find_margins(ctx, arena, counts, result, &margins))
        return false;
    if (!isfinite(margins.total))
        return refuse(ctx, "the counts are too large to add up; rescale them");
    for (size_t i = 0; i < rows; i++) {
        if (margins.row_totals[i] == 0)
            return refuse(
                ctx, "%s has only zeros, so it has no profile; leave such rows out with `if rowsum(...) > 0`",
                row_called(arena, names, i));
        weights[i] = margins.row_totals[i] / margins.total;
        margins.row_roots[i] = sqrt(weights[i]);
    }
    size_t count = margins.counts->count;
    if (count < 2)
        return refuse(
            ctx, "a row's profile needs two columns or more that are not all zeros; choose more columns");
    if (!(margins.z = arena_columns(ctx, arena, count, rows)) ||
        !parallel_for(ctx, count, (double)(rows * count), fill_column, &margins))
        return false;
    *departures = (Departures){
        {(const double *const *)margins.z, count, rows}, 0, margins.row_roots, margins.column_roots};
    for (size_t j = 0; j < count; j++)
        departures->inertia += margins.inertias[j];
    if (departures->inertia < ROUNDING)
        return refuse(ctx,
                      "every row has the same proportions, so there are no axes; check the columns chosen");
    ordination->weights = weights;
    ordination->loadings_are_points = true;
    return ordination_name_loadings(ctx, result->arena, ordination, margins.counts);
}

bool correspondence(Context *ctx, const Table *counts, size_t dims, Ordination *ordination, Result *result) {
    g_autoptr(Arena) scratch = arena_new();
    Departures departures;
    if (!chi_square_departures(ctx, scratch, counts, ordination, result, &departures))
        return false;
    Variables z = departures.z;
    double *values = ordination_decompose(ctx, result->arena, (ScaledMatrix){z}, MIN(z.rows, z.count) - 1,
                                          dims, ordination);
    if (!values)
        return false;
    for (size_t k = 0; k < ordination->loadings.dims; k++)
        for (size_t j = 0; j < z.count; j++)
            ordination->loadings.axes[k][j] =
                values[k] > 0 ? ordination->loadings.axes[k][j] * sqrt(values[k]) : 0;
    coordinates_divide(&ordination->scores, departures.row_roots);
    coordinates_divide(&ordination->loadings, departures.column_roots);
    ordination->total = departures.inertia;
    ordination->scores.table = "rows";
    ordination->loadings.table = "columns";
    ordination_orient(ordination, false);
    result_number(result, "inertia", departures.inertia);
    result_show_values(result, "Total inertia {inertia}");
    return true;
}
