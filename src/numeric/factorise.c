#include "numeric/factorise.h"

#include "base/simd.h"
#include "numeric/linalg.h"
#include "numeric/wide.h"

#include <string.h>

/* The shift of column j, in units of column j for each unit of the intercept. */
static double scaled_shift(const CrossProducts *products, size_t j) {
    return products->shifts[j] * products->units[j] / products->units[0];
}

static void take_norms(const CrossProducts *products, double *norms) {
    const double *sums = products->high;
    for (size_t j = 0; j < products->size; j++) {
        double shift = scaled_shift(products, j);
        norms[j] = sqrt(sums[j * (products->size + 1)] +
                        (shift == 0 ? 0 : shift * (2 * sums[j * products->size] + shift * sums[0])));
    }
}

/* Σ |c_i| norm_i: how large the terms of a combination are, whose rounding it cannot tell from signal. */
static double combination_size(const double *combination, const double *norms, size_t count) {
    double size = 0;
    for (size_t i = 0; i < count; i++)
        size += fabs(combination[i]) * norms[i];
    return size;
}

static bool is_well_conditioned(const CrossProducts *products, const Factors *out, double most_growth) {
    size_t p = products->size - 1;
    double *inflation = out->coefficients_low; /* not otherwise used on this road */
    memset(inflation, 0, p * sizeof *inflation);
    bool well = true;
    for (size_t j = 0; j < p; j++) {
        const double *column = out->inverse + j * p;
        well &= combination_size(column, out->norms, j + 1) * ALIASED_WITHIN < 1e-3;
        for (size_t i = 0; i <= j; i++)
            inflation[i] += column[i] * column[i];
    }
    for (size_t j = 0; j < p; j++) {
        double squares = products->high[j * (p + 2)];
        well &=
            out->aliased[j] || (inflation[j] * squares <= most_growth && squares > 1e-200 && squares < 1e200);
        inflation[j] = 0;
    }
    return well;
}

static void copy_for_cholesky(const CrossProducts *products, Factors *out) {
    size_t p = products->size - 1;
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i < p; i++)
            out->inverse[j * p + i] = i > j                                ? 0
                                      : out->aliased[i] || out->aliased[j] ? i == j
                                                                           : products->high[j * (p + 1) + i];
}

bool factorise_fast(const CrossProducts *products, double most_growth, bool judge_response, Factors *out) {
    size_t p = products->size - 1;
    take_norms(products, out->norms);
    copy_for_cholesky(products, out);
    if (!linalg_cholesky(out->inverse, p))
        return false;
    linalg_invert_upper(out->inverse, p);
    for (size_t j = 0; j < p; j++)
        if (out->aliased[j])
            out->inverse[j * (p + 1)] = 0;
    if (!is_well_conditioned(products, out, most_growth))
        return false;

    const double *with_response = products->high + p * (p + 1);
    double unexplained = with_response[p];
    memset(out->coefficients, 0, p * sizeof(double));
    for (size_t j = 0; j < p; j++) {
        const double *column = out->inverse + j * p;
        double effect = 0, intercept = column[0];
        for (size_t i = 0; i <= j; i++) {
            effect += out->aliased[i] ? 0 : column[i] * with_response[i];
            intercept -= products->shifts[i] * column[i];
        }
        for (size_t i = 0; i <= j; i++)
            out->coefficients[i] += column[i] * effect;
        out->effects[j] = effect;
        out->intercept_row[j] = intercept;
        unexplained -= effect * effect;
    }
    out->intercept_row[p] = NAN; /* it waits for any refinement */
    return judge_response ? unexplained * most_growth * 100 > with_response[p] && unexplained > 1e-200 &&
                                with_response[p] < 1e200
                          : !isnan(unexplained) || isinf(with_response[p]);
}

typedef struct {
    double *high, *low;
} WideArray;

static Wide get(WideArray array, size_t at) {
    return (Wide){array.high[at], array.low[at]};
}

static void put(WideArray array, size_t at, Wide value) {
    array.high[at] = value.high;
    array.low[at] = value.low;
}

static WideArray from(WideArray array, size_t at) {
    return (WideArray){array.high + at, array.low + at};
}

VECTORISED static void add_multiple(WideArray to, WideArray x, Wide times, size_t count) {
    if (times.high == 0)
        return;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        Wide sum = wide_add((Wide){to.high[i], to.low[i]}, wide_multiply((Wide){x.high[i], x.low[i]}, times));
        to.high[i] = sum.high;
        to.low[i] = sum.low;
    }
}

/* R holds only the columns that are kept, so the aliased ones cost later columns nothing. */
typedef struct {
    const CrossProducts *products;
    WideArray rows;    /* of R, each `size` long */
    WideArray inverse; /* by columns, each size - 1 long */
    WideArray column;  /* of R, being worked out */
    WideArray on_earlier;
    size_t *kept, rank;
} SafeRoad;

/* Regresses column j on the earlier ones that are kept, and returns its residual sum of squares. It stays
 * next after them in R, until another takes that place. */
static Wide regress_on_earlier(const SafeRoad *road, size_t j) {
    size_t size = road->products->size, rank = road->rank;
    WideArray products = from((WideArray){road->products->high, road->products->low}, j * size);
    road->kept[rank] = j;
    for (size_t k = 0; k <= rank; k++)
        put(road->column, k, get(products, road->kept[k]));
    memset(road->on_earlier.high, 0, size * sizeof(double));
    memset(road->on_earlier.low, 0, size * sizeof(double));
    for (size_t k = 0; k < rank; k++) {
        size_t earlier = road->kept[k];
        Wide entry = wide_multiply(get(road->column, k), get(road->inverse, earlier * size));
        put(road->rows, k * size + rank, entry);
        add_multiple(from(road->column, k + 1), from(road->rows, k * size + k + 1), wide_negate(entry),
                     rank - k);
        add_multiple(road->on_earlier, from(road->inverse, earlier * (size - 1)), entry, earlier + 1);
    }
    return get(road->column, rank);
}

/* Σ over the columns, of a combination of shifted columns: its weight on the intercept once the shifts are
 * put back. */
static double unshifted_intercept(const CrossProducts *products, WideArray combination, size_t count,
                                  double constant) {
    Wide total = wide_add(get(combination, 0), wide_of(constant));
    for (size_t i = 1; i < count; i++)
        total = wide_add(total, wide_multiply(get(combination, i), wide_of(-scaled_shift(products, i))));
    return total.high;
}

/* Cholesky in double-double, a column at a time. Its error is about 1e-32 times the square of the condition
 * number, which is below that of Householder QR in doubles wherever a column is not aliased. */
bool factorise_safe(Context *ctx, const CrossProducts *products, Factors *out) {
    size_t size = products->size, p = size - 1;
    mem_auto double *space = mem_new0(ctx, double, 3 * size * size + 4 * size);
    mem_auto size_t *kept = space ? mem_new(ctx, size_t, size) : NULL;
    if (!kept)
        return false;
    double *vectors = space + 3 * size * size;
    SafeRoad road = {products,
                     {space, space + size * size},
                     {out->inverse, space + 2 * size * size},
                     {vectors, vectors + size},
                     {vectors + 2 * size, vectors + 3 * size},
                     kept};
    take_norms(products, out->norms);
    memset(out->inverse, 0, p * p * sizeof(double));
    for (size_t j = 0; j < p; j++) {
        out->intercept_row[j] = 0;
        if (!context_progress(ctx, j, p))
            return false;
        if (out->aliased[j])
            continue;
        Wide squares = regress_on_earlier(&road, j);
        double noise =
            ALIASED_WITHIN * (out->norms[j] + combination_size(road.on_earlier.high, out->norms, j));
        if ((out->aliased[j] = !(squares.high > noise * noise)))
            continue;
        road.rank++;
        Wide reciprocal = wide_divide(wide_of(1), wide_sqrt(squares));
        WideArray column = from(road.inverse, j * p);
        add_multiple(column, road.on_earlier, wide_negate(reciprocal), j);
        put(column, j, reciprocal);
        out->intercept_row[j] = unshifted_intercept(products, column, j + 1, 0);
    }
    regress_on_earlier(&road, p);
    for (size_t j = 0, k = 0; j < p; j++) {
        out->effects[j] = out->aliased[j] ? 0 : road.rows.high[k++ * size + road.rank];
        out->coefficients[j] = road.on_earlier.high[j];
        out->coefficients_low[j] = road.on_earlier.low[j];
    }
    out->intercept_row[p] = unshifted_intercept(products, road.on_earlier, p, scaled_shift(products, p));
    return true;
}
