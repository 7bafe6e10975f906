#include "numeric/lsq.h"

#include "base/simd.h"
#include "numeric/linalg.h"
#include "numeric/wide.h"

#include <string.h>

static double *carve(double **space, size_t count) {
    *space += count;
    return *space - count;
}

/* The arrays of cross-products and their factors. */
static bool allocate(Context *ctx, Arena *arena, size_t p, CrossProducts *products, Factors *factors) {
    size_t size = p + 1;
    double *space = arena_array(ctx, arena, double, size *size + p * p + 8 * size);
    if (!space)
        return false;
    *products = (CrossProducts){.size = size, .high = carve(&space, size * size)};
    products->shifts = carve(&space, size);
    products->units = carve(&space, size);
    factors->inverse = carve(&space, p * p);
    factors->effects = carve(&space, size);
    factors->coefficients = carve(&space, size);
    factors->coefficients_low = carve(&space, size);
    factors->intercept_row = carve(&space, size);
    factors->norms = carve(&space, size);
    factors->aliased = (bool *)space;
    return true;
}

LeastSquares *lsq_new(Context *ctx, Arena *arena, const TallMatrix *matrix) {
    size_t p = matrix->columns;
    LeastSquares *lsq = arena_make(arena, LeastSquares, 1);
    double *space = arena_array(ctx, arena, double, p *(p + 2));
    if (!space || !allocate(ctx, arena, p, &lsq->products, &lsq->factors))
        return NULL;
    lsq->arena = arena;
    lsq->matrix = matrix;
    lsq->aliased = lsq->factors.aliased;
    lsq->coefficients = carve(&space, p);
    lsq->effects = carve(&space, p);
    lsq->root = space;
    return lsq;
}

static bool is_shifted(const LeastSquares *lsq) {
    return lsq->matrix->intercept && !(lsq->left_out && lsq->left_out[0]);
}

bool lsq_accumulate(Context *ctx, LeastSquares *lsq) {
    CrossProducts *products = &lsq->products;
    if (lsq->safe_road && !lsq->low_space &&
        !(lsq->low_space = arena_array(ctx, lsq->arena, double, products->size * products->size)))
        return false;
    products->low = lsq->safe_road ? lsq->low_space : NULL;
    return (lsq->safe_road ? crossprod_calibrate : crossprod_centre)(ctx, lsq->matrix, &lsq->responses,
                                                                     is_shifted(lsq), products) &&
           crossprod_compute(ctx, lsq->matrix, &lsq->responses, products);
}

/* The fast road keeps 13 digits or more where the safe one is cheap, and otherwise 9. */
static double most_growth(const TallMatrix *matrix) {
    double entries = (double)(matrix->dense_count + 4 * matrix->slot_count + 1);
    double columns = (double)matrix->columns;
    return (double)matrix->rows * entries * entries + 10 * columns * columns * columns < 1e7 ? 1e3 : 1e7;
}

/* From the shifted and scaled columns back to the caller's. */
static void publish_coefficients(LeastSquares *lsq) {
    const CrossProducts *products = &lsq->products;
    const Factors *factors = &lsq->factors;
    size_t p = lsq->matrix->columns;
    double response_unit = products->units[p];
    Wide intercept = wide_sum(factors->coefficients[0], products->shifts[p]);
    for (size_t j = 0; j < p; j++) {
        lsq->coefficients[j] = factors->coefficients[j] * products->units[j] / response_unit;
        lsq->effects[j] = factors->effects[j] / response_unit;
        wide_accumulate(&intercept, -products->shifts[j] * factors->coefficients[j]);
    }
    if (is_shifted(lsq))
        lsq->coefficients[0] = lsq->safe_road ? factors->intercept_row[p] * products->units[0] / response_unit
                                              : wide_value(intercept);
}

static void publish(LeastSquares *lsq) {
    size_t p = lsq->matrix->columns;
    lsq->rank = 0;
    for (size_t j = 0; j < p; j++) {
        lsq->rank += !lsq->aliased[j];
        for (size_t i = 0; i <= j; i++)
            lsq->root[j * p + i] =
                (i == 0 ? lsq->factors.intercept_row[j] : lsq->factors.inverse[j * p + i]) *
                lsq->products.units[i];
    }
    publish_coefficients(lsq);
}

/* The cross-products with the ridge, as if each penalised column had one more row. */
static bool add_ridge(Context *ctx, LeastSquares *lsq, CrossProducts *out) {
    size_t size = lsq->products.size, p = size - 1;
    *out = lsq->products;
    if (!lsq->ridge)
        return true;
    if (!lsq->ridged_space && !(lsq->ridged_space = arena_array(ctx, lsq->arena, double, size *size)))
        return false;
    out->high = memcpy(lsq->ridged_space, lsq->products.high, size * size * sizeof(double));
    for (size_t j = 0; j < p; j++) {
        if (lsq->ridge[j] == 0)
            continue;
        double x = sqrt(lsq->ridge[j]) * out->units[j];
        double y = -sqrt(lsq->ridge[j]) * lsq->ridge_from[j] * out->units[p];
        out->high[j * size + j] += x * x;
        out->high[p * size + j] += x * y;
        out->high[p * size + p] += y * y;
    }
    return true;
}

bool lsq_factorise(Context *ctx, LeastSquares *lsq) {
    CrossProducts products;
    for (size_t j = 0; j < lsq->matrix->columns; j++)
        lsq->aliased[j] = lsq->left_out && lsq->left_out[j];
    if (!add_ridge(ctx, lsq, &products))
        return false;
    if (!lsq->safe_road &&
        !factorise_fast(&products, most_growth(lsq->matrix), !lsq->rough_residuals, &lsq->factors)) {
        lsq->safe_road = true;
        if (!lsq_accumulate(ctx, lsq) || !add_ridge(ctx, lsq, &products))
            return false;
    }
    if (lsq->safe_road && !factorise_safe(ctx, &products, &lsq->factors))
        return false;
    lsq->response_squares = products.high[products.size * products.size - 1];
    publish(lsq);
    return context_continue(ctx);
}

bool lsq_solve(Context *ctx, LeastSquares *lsq) {
    return lsq_accumulate(ctx, lsq) && lsq_factorise(ctx, lsq);
}

double lsq_slope(const LeastSquares *lsq, const double *v) {
    const CrossProducts *products = &lsq->products;
    size_t p = lsq->matrix->columns;
    const double *with_response = products->high + p * products->size;
    double slope = 0;
    for (size_t j = 0; j < p; j++)
        slope += v[j] * (with_response[j] / products->units[j] +
                         products->shifts[j] * with_response[0] / products->units[0]);
    slope /= products->units[p];
    for (size_t j = 0; lsq->ridge && j < p; j++)
        slope -= v[j] * lsq->ridge[j] * lsq->ridge_from[j];
    return slope;
}

double lsq_product(const LeastSquares *lsq, size_t a, size_t b) {
    const CrossProducts *products = &lsq->products;
    const double *sums = products->high, *units = products->units, *shifts = products->shifts;
    size_t size = products->size;
    return sums[MAX(a, b) * size + MIN(a, b)] / units[a] / units[b] +
           (shifts[a] * sums[b * size] / units[b] + shifts[b] * sums[a * size] / units[a] +
            shifts[a] * shifts[b] * sums[0] / units[0]) /
               units[0];
}

double lsq_ridge_cost(const LeastSquares *lsq) {
    double cost = 0;
    for (size_t j = 0; lsq->ridge && j < lsq->matrix->columns; j++)
        cost += lsq->ridge[j] * lsq->ridge_from[j] * lsq->ridge_from[j];
    return cost;
}

double lsq_least_squares(const LeastSquares *lsq) {
    size_t p = lsq->matrix->columns;
    double unit = lsq->products.units[p];
    return lsq->response_squares / unit / unit - shifted_dot(lsq->effects, 0, lsq->effects, p);
}

double lsq_column_norm(const LeastSquares *lsq, size_t column) {
    return lsq->factors.norms[column] / lsq->products.units[column];
}

typedef struct {
    const LeastSquares *lsq;
    const double *high, *low; /* the expanded coefficients of the shifted columns */
    double *fitted, *residuals;
    size_t size; /* of one stripe's sums: the expanded XᵀW r, then the two parts of rᵀW r */
    double *sums;
} ResidualPass;

VECTORISED static void add_exact_multiple(const double *x, double shift, Wide times, size_t count,
                                          double *high, double *low) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        Wide sum = wide_add((Wide){high[i], low[i]}, wide_multiply(wide_of(x[i] - shift), times));
        high[i] = sum.high;
        low[i] = sum.low;
    }
}

/* X b on a block, as high + low. */
static void multiply(const ResidualPass *pass, const TallBlock *block, double *high, double *low) {
    const TallMatrix *matrix = pass->lsq->matrix;
    const double *shifts = pass->lsq->products.shifts;
    memset(low, 0, block->count * sizeof *low);
    if (!pass->lsq->safe_road) {
        tall_multiply(matrix, block, pass->high, shifts, high);
        return;
    }
    memset(high, 0, block->count * sizeof *high);
    tall_add_slots(matrix, block, pass->high, high);
    tall_add_slots(matrix, block, pass->low, low);
    for (size_t j = 0; j < matrix->dense_count; j++)
        add_exact_multiple(block->dense[j], shifts[tall_dense_column(matrix, j)],
                           (Wide){pass->high[j], pass->low[j]}, block->count, high, low);
}

VECTORISED static void take_residuals(void *data, size_t stripe, const TallBlock *block) {
    const ResidualPass *pass = data;
    const LeastSquares *lsq = pass->lsq;
    size_t count = block->count;
    double *high = block->scratch, *low = high + block->stride;
    multiply(pass, block, high, low);
    const double *y = lsq->responses.response + block->start;
    const double *weights = lsq->responses.weights ? lsq->responses.weights + block->start : NULL;
    double *fitted = pass->fitted + block->start, *residuals = pass->residuals + block->start;
    double shift = lsq->products.shifts[lsq->matrix->columns],
           unit = lsq->products.units[lsq->matrix->columns];
    double *scaled = low, *weighted = high;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        fitted[i] = shift + high[i];
        residuals[i] = ((y[i] - shift) - high[i]) - low[i];
        weighted[i] = scaled[i] = residuals[i] * unit;
    }
    for (size_t i = 0; weights && i < count; i++)
        weighted[i] *= weights[i];
    double *sums = pass->sums + stripe * pass->size;
    Wide squares = wide_add((Wide){sums[pass->size - 2], sums[pass->size - 1]},
                            wide_of(shifted_dot(scaled, 0, weighted, count)));
    sums[pass->size - 2] = squares.high;
    sums[pass->size - 1] = squares.low;
    if (!lsq->safe_road)
        tall_add_transposed(lsq->matrix, block, weighted, lsq->products.shifts, sums);
}

static void refine(LeastSquares *lsq, const double *gradient) {
    size_t p = lsq->matrix->columns;
    Factors *factors = &lsq->factors;
    for (size_t j = 0; j < p; j++) {
        const double *column = factors->inverse + j * p;
        double correction = 0;
        for (size_t i = 0; i <= j; i++)
            correction += column[i] * gradient[i];
        factors->effects[j] += correction;
        for (size_t i = 0; i <= j; i++)
            factors->coefficients[i] += column[i] * correction;
    }
    publish_coefficients(lsq);
}

static bool is_rounding_error(const LeastSquares *lsq) {
    double size = lsq_column_norm(lsq, lsq->matrix->columns);
    for (size_t j = lsq->matrix->intercept; j < lsq->matrix->columns; j++)
        size += fabs(lsq->coefficients[j]) * lsq_column_norm(lsq, j);
    return lsq->residual_norm <= 1e-14 * size;
}

bool lsq_residuals(Context *ctx, LeastSquares *lsq, double *fitted, double *residuals) {
    const TallMatrix *matrix = lsq->matrix;
    size_t p = matrix->columns, expanded = tall_expanded_size(matrix);
    ResidualPass pass = {.lsq = lsq, .fitted = fitted, .residuals = residuals, .size = expanded + LANES + 2};
    Stripes stripes = tall_stripes(matrix, pass.size);
    mem_auto double *space = mem_new0(ctx, double, p + 2 * expanded + pass.size * stripes.count);
    if (!space)
        return false;
    double *by_column = space, *parts = space + p;
    for (int part = 0; part < 1 + lsq->safe_road; part++) {
        for (size_t j = 0; j < p; j++)
            by_column[j] = (part ? lsq->factors.coefficients_low : lsq->factors.coefficients)[j] *
                           lsq->products.units[j] / lsq->products.units[p];
        tall_expand(matrix, by_column, parts + part * expanded);
    }
    pass.high = parts;
    pass.low = parts + expanded;
    pass.sums = parts + 2 * expanded;
    if (!tall_pass(ctx, matrix, (TallPass){stripes, 2, 2, take_residuals, &pass}))
        return false;
    Wide squares = {0, 0};
    for (size_t stripe = 0; stripe < stripes.count; stripe++) {
        const double *sums = pass.sums + stripe * pass.size;
        squares = wide_add(squares, (Wide){sums[pass.size - 2], sums[pass.size - 1]});
        for (size_t at = 0; stripe > 0 && at < expanded; at++)
            pass.sums[at] += sums[at];
    }
    lsq->residual_norm = sqrt(squares.high) / lsq->products.units[p];
    if (!lsq->safe_road) {
        tall_collapse(matrix, pass.sums, by_column);
        refine(lsq, by_column);
    }
    lsq->perfect_fit = is_rounding_error(lsq);
    return true;
}

/* Factorises again with the dropped columns last, where their effects are the rise. */
static bool rise_by_reordering(Context *ctx, const LeastSquares *lsq, const size_t *order, size_t kept,
                               double *rise, size_t *rank) {
    const CrossProducts *from = &lsq->products;
    size_t size = from->size, p = size - 1;
    g_autoptr(Arena) arena = arena_new();
    CrossProducts products;
    Factors factors;
    if (!allocate(ctx, arena, p, &products, &factors) ||
        !(products.low = arena_array(ctx, arena, double, size *size)))
        return false;
    for (size_t j = 0; j < size; j++) {
        products.shifts[j] = from->shifts[order[j]];
        products.units[j] = from->units[order[j]];
        factors.aliased[j] = j < p && lsq->left_out && lsq->left_out[order[j]];
        for (size_t i = 0; i <= j; i++) {
            size_t at = MAX(order[i], order[j]) * size + MIN(order[i], order[j]);
            products.high[j * size + i] = from->high[at];
            products.low[j * size + i] = from->low ? from->low[at] : 0;
        }
    }
    if ((lsq->safe_road || !factorise_fast(&products, INFINITY, false, &factors)) &&
        !factorise_safe(ctx, &products, &factors))
        return false;
    *rank = 0;
    for (size_t j = 0; j < kept; j++)
        *rank += !factors.aliased[j];
    double norm = linalg_norm(factors.effects + kept, p - kept, 1) / from->units[p];
    *rise = norm * norm;
    return true;
}

bool lsq_without(Context *ctx, const LeastSquares *lsq, const bool *dropped, double *rise, size_t *rank) {
    size_t p = lsq->matrix->columns, kept = 0;
    mem_auto size_t *order = mem_new(ctx, size_t, p + 1);
    if (!order)
        return false;
    *rank = 0;
    for (size_t j = 0; j < p; j++)
        if (!dropped[j]) {
            order[kept++] = j;
            *rank += !lsq->aliased[j];
        }
    for (size_t j = 0, next = kept; j <= p; j++)
        if (j == p || dropped[j])
            order[next++] = j;
    if (kept == 0 || order[kept - 1] == kept - 1) {
        double norm = linalg_norm(lsq->effects + kept, p - kept, 1);
        *rise = norm * norm;
        return true;
    }
    /* With nothing aliased the rise is bᵀ V⁻¹ b, which is cheap for a few coefficients. */
    if (!lsq->safe_road && lsq->rank == p && p - kept <= kept)
        return linalg_root_form(ctx, lsq->root, p, lsq->coefficients, order + kept, p - kept, rise);
    return rise_by_reordering(ctx, lsq, order, kept, rise, rank);
}
