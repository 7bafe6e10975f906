#include "multivar/impute.h"

#include "base/text.h"
#include "frame/variables.h"
#include "multivar/whitening.h"
#include "numeric/conditional.h"
#include "numeric/grouped.h"
#include "numeric/linalg.h"
#include "numeric/nearest.h"

typedef struct {
    Imputation *imputation;
    Variables x;
    const char *const *names;
    double **cells;
} Filling;

static bool copy_column(Context *ctx, void *data, size_t j) {
    const Filling *filling = data;
    const Column *old = filling->imputation->data->columns[j];
    Column *copy = filling->imputation->filled[j] = all_finite(old->numbers, old->length)
                                                        ? column_ref(old)
                                                        : column_of_numbers(ctx, old->numbers, old->length);
    filling->cells[j] = copy ? copy->numbers : NULL;
    return copy;
}

static bool fill_by_mean(Context *ctx, void *data, size_t j) {
    const Filling *filling = data;
    double mean, *cells = filling->cells[j];
    if (!grouped_means(ctx, one_group(filling->x.rows), cells, &mean, NULL))
        return false;
    for (size_t row = 0; row < filling->x.rows; row++)
        if (isnan(cells[row]))
            cells[row] = mean;
    return true;
}

static bool require_complete_rows(Context *ctx, const Filling *filling, Patterns patterns, size_t fewest) {
    size_t count = filling->imputation->complete_rows = patterns_complete_rows(patterns);
    return count >= fewest || refuse(ctx,
                                     "this method needs %zu row%s with every value, and there %s %zu; choose "
                                     "fewer columns, or use method=em",
                                     fewest, text_plural(fewest), count == 1 ? "is" : "are", count);
}

/* The regressions on any of the columns all follow from the complete rows' means and covariance (Buck 1960).
 */
static bool fill_by_regression(Context *ctx, Arena *arena, const Filling *filling) {
    Variables x = filling->x;
    Conditional normal;
    if (!conditional_start(ctx, arena, x, NULL, &normal))
        return false;
    if (normal.patterns.most_gaps == 0)
        return true;
    if (!require_complete_rows(ctx, filling, normal.patterns, x.count + 1))
        return false;
    Pattern complete = normal.patterns.each[0];
    double **columns = arrays_new(ctx, arena, x.count, complete.count);
    for (size_t j = 0; columns && j < x.count; j++)
        for (size_t i = 0; i < complete.count; i++)
            columns[j][i] = x.columns[j][complete.rows[i]];
    Scaled scaled;
    if (!columns ||
        !scaled_new(ctx, arena, (Variables){(const double *const *)columns, x.count, complete.count},
                    filling->names, &scaled))
        return false;
    const double *root = whitening_of(ctx, arena, &scaled, " in the complete rows");
    double *precision = root ? arena_array(ctx, arena, double, (x.count + 1) * x.count) : NULL;
    if (!precision)
        return false;
    linalg_multiply(root, PLAIN, root, TRANSPOSED, x.count, x.count, x.count, precision);
    normal.placings = scaled.placings;
    conditional_set(&normal, precision + x.count * x.count, precision);
    return conditional_fill(ctx, &normal, filling->cells);
}

static bool fill_by_hot_deck(Context *ctx, Arena *arena, const Filling *filling) {
    Variables x = filling->x;
    Patterns patterns;
    if (!patterns_find(ctx, arena, x, &patterns) || !require_complete_rows(ctx, filling, patterns, 1))
        return false;
    double *scales = arena_make(arena, double, x.count);
    for (size_t j = 0; j < x.count; j++) {
        ArraySummary summary = array_summary(x.columns[j], x.rows);
        scales[j] = summary.low < summary.high ? 1 / fmax(summary.sd, 1e-307) : 0;
    }
    uint32_t *donors = arena_array(ctx, arena, uint32_t, x.rows);
    if (!donors || !nearest_complete(ctx, x, scales, patterns.each[0], donors))
        return false;
    for (size_t j = 0; j < x.count; j++)
        for (size_t row = 0; row < x.rows; row++)
            if (isnan(x.columns[j][row]))
                filling->cells[j][row] = x.columns[j][donors[row]];
    return true;
}

bool impute_once(Context *ctx, Arena *arena, ImputeMethod method, Imputation *imputation) {
    g_autoptr(Arena) scratch = arena_new();
    Variables x = table_variables(scratch, imputation->data);
    Filling filling = {imputation, x, table_names(scratch, imputation->data),
                       arena_make(scratch, double *, x.count)};
    imputation->filled = arena_make(arena, Column *, x.count);
    double work = 2.0 * (double)(x.count * x.rows);
    bool copied = parallel_for(ctx, x.count, work, copy_column, &filling);
    for (size_t j = 0; j < x.count; j++)
        column_keep(arena, imputation->filled[j]);
    if (!copied)
        return false;
    switch (method) {
    case IMPUTE_REGRESSION:
        return fill_by_regression(ctx, scratch, &filling);
    case IMPUTE_HOTDECK:
        return fill_by_hot_deck(ctx, scratch, &filling);
    case IMPUTE_EM:
        return em_normal(ctx, arena, x, filling.names, &imputation->normal, filling.cells);
    default:
        return parallel_for(ctx, x.count, work, fill_by_mean, &filling);
    }
}
