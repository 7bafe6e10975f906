#include "multivar/outliers.h"

#include "base/text.h"
#include "frame/variables.h"
#include "multivar/row_names.h"
#include "multivar/whitening.h"
#include "numeric/distributions.h"
#include "stats/largest.h"

enum { PRINTED_ROWS = 10 };
static const double UNUSUAL_BELOW = 0.001;

typedef struct {
    const TallMatrix *matrix;
    const double *whitening; /* expanded */
    double *d2, *p;
} Distances;

static void measure_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Distances *distances = data;
    const TallMatrix *matrix = distances->matrix;
    tall_row_squares(matrix, block, distances->whitening, matrix->columns, block->scratch);
    for (size_t i = 0, row = block->start; i < block->count; i++, row++) {
        distances->d2[row] = block->scratch[i] * (double)(matrix->rows - 1);
        distances->p[row] = chisq_upper(distances->d2[row], (double)matrix->columns);
    }
}

static bool measure(Context *ctx, const Table *data, Distances *distances) {
    g_autoptr(Arena) arena = arena_new();
    Scaled scaled;
    if (!scaled_new(ctx, arena, table_variables(arena, data), table_names(arena, data), &scaled))
        return false;
    const double *whitening = whitening_of(ctx, arena, &scaled, "");
    distances->matrix = scaled_matrix(arena, &scaled);
    distances->whitening =
        whitening
            ? arena_own(arena, tall_expand_all(ctx, distances->matrix, whitening, data->count), mem_free)
            : NULL;
    double work = 100 + (double)(data->count * data->count) / 16;
    return distances->whitening &&
           tall_pass(ctx, distances->matrix,
                     (TallPass){stripes_for_writing(data->rows, work), 1, work, measure_block, distances});
}

static Table *farthest(Context *ctx, const Table *cases, const double *d2) {
    g_autoptr(Rows) rows = largest_rows(ctx, d2, cases->rows, PRINTED_ROWS);
    return rows ? table_take(ctx, cases, rows) : NULL;
}

bool outliers_report(Context *ctx, const Table *data, const Table *source, const Rows *rows, Result *result) {
    if (data->rows <= data->count)
        return refuse(ctx,
                      "the covariance of %zu column%s needs more than %zu complete row%s, and there %s %zu; "
                      "choose fewer columns",
                      data->count, text_plural(data->count), data->count, text_plural(data->count),
                      data->rows == 1 ? "is" : "are", data->rows);
    g_autoptr(Table) cases = table_new(data->rows);
    if (!table_set(ctx, cases, "row", row_names(ctx, source, rows)))
        return false;
    Distances distances = {.d2 = table_add_numbers(ctx, cases, "d2")};
    distances.p = table_add_numbers(ctx, cases, "p");
    if (!distances.d2 || !distances.p || !measure(ctx, data, &distances))
        return false;
    size_t unusual = 0;
    for (size_t row = 0; row < data->rows; row++)
        unusual += distances.p[row] < UNUSUAL_BELOW;
    result_number(result, "n", (double)data->rows);
    result_number(result, "df", (double)data->count);
    result_number(result, "unusual", (double)unusual);
    TableStyle style = {"The farthest rows", .headings = "d2=D²"};
    if (!result_show_table(result, "farthest", farthest(ctx, cases, distances.d2), style))
        return false;
    result_show_values(result, "Rows with p below 0.001, by χ² on {df} df: {unusual} of {n}");
    result->aligned = table_keep(result->arena, table_on_rows(ctx, source, rows));
    return result->aligned && table_set(ctx, result->aligned, "d2", column_ref(cases->columns[1])) &&
           result_table(result, "cases", g_steal_pointer(&cases));
}
