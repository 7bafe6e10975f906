#include "numeric/crossprod.h"

#include "base/simd.h"
#include "numeric/grouped.h"
#include "numeric/linalg.h"
#include "numeric/tiles.h"
#include "numeric/wide.h"

#include <string.h>

/* A block's response, and the roots of its weights (NULL for ones). */
typedef struct {
    const double *response, *roots;
    double objective;
    double *spare; /* the scratch space beyond these */
} Weighed;

enum { WEIGHING_ARRAYS = 2 };

VECTORISED static void take_roots(const double *weights, size_t count, double *roots) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        roots[i] = sqrt(weights[i]);
}

static Weighed weigh(const Responses *responses, const TallBlock *block) {
    double *roots = block->scratch + responses->scratch_arrays * block->stride;
    double *response = roots + block->stride;
    Weighed weighed = {response, NULL, 0, response + block->stride};
    const double *weights = responses->weights ? responses->weights + block->start : NULL;
    if (responses->compute) {
        weighed.objective = responses->compute(responses->data, block, roots, response);
        weights = roots;
    } else if (responses->response) {
        weighed.response = responses->response + block->start;
    } else {
        memset(response, 0, block->count * sizeof *response);
    }
    if (weights) {
        take_roots(weights, block->count, roots);
        weighed.roots = roots;
    }
    return weighed;
}

/* The dense columns, and the response after them. */
static size_t column_of(const TallMatrix *matrix, size_t index) {
    return index < matrix->dense_count ? tall_dense_column(matrix, index) : matrix->columns;
}

static const double *values_of(const TallMatrix *matrix, const TallBlock *block, Weighed weighed,
                               size_t index) {
    return index < matrix->dense_count ? block->dense[index] : weighed.response;
}

static double slot_unit(const Slot *slot, const CrossProducts *products) {
    return slot->starts[slot->cells] ? products->units[slot->entries[0].column] : 1;
}

/* (x - shift) × root × unit, padded with zeros. Either array may be NULL for ones. */
VECTORISED static void pack(const double *x, double shift, const double *roots, double unit, size_t count,
                            double *restrict out) {
    memset(out + (count - 1) / LANES * LANES, 0, LANES * sizeof *out);
    if (x && roots)
        for (size_t i = 0; i < count; i++)
            out[i] = (x[i] - shift) * unit * roots[i];
    else if (x || roots)
        for (size_t i = 0; i < count; i++)
            out[i] = ((x ? x : roots)[i] - shift) * unit;
    else
        for (size_t i = 0; i < count; i++)
            out[i] = unit;
}

/* What rounding took from each value in `pack`. A rounded root only changes a weight by as much, which is
 * harmless, but a rounded product would change the column. */
VECTORISED static void pack_lows(const double *x, double shift, const double *roots, double unit,
                                 size_t count, double *restrict out) {
    memset(out, 0, (count + LANES - 1) / LANES * LANES * sizeof *out);
    for (size_t i = 0; x && i < count; i++)
        out[i] = wide_product((x[i] - shift) * unit, roots[i]).low;
}

/* One stripe's sums are laid out as: dense by dense; then for each slot, its cells by (the dense columns and
 * itself), and its cells by those of each earlier slot. */
typedef struct {
    const TallMatrix *matrix;
    const Responses *responses;
    const CrossProducts *products;
    size_t size; /* of one stripe's sums */
    double *high, *low;
    Wide *objectives; /* for each stripe */
} Sums;

static size_t sums_size(const TallMatrix *matrix) {
    size_t dense = matrix->dense_count + 1;
    size_t size = dense * dense;
    for (size_t s = 0, earlier = 0; s < matrix->slot_count; earlier += matrix->slots[s++].cells)
        size += matrix->slots[s].cells * (dense + 1 + earlier);
    return (size + LANES - 1) / LANES * LANES;
}

static inline void add_wide(double *high, double *low, size_t at, Wide value) {
    Wide sum = low ? wide_add((Wide){high[at], low[at]}, value) : wide_of(high[at] + value.high);
    high[at] = sum.high;
    if (low)
        low[at] = sum.low;
}

/* sums[outer[i] × width + inner[i]] += a[i] b[i]; with no `inner`, that is 0. */
VECTORISED static void scatter(double *high, double *low, const int32_t *outer, size_t width,
                               const int32_t *inner, const double *a, const double *b, size_t count) {
    if (low)
        for (size_t i = 0; i < count; i++)
            add_wide(high, low, (size_t)outer[i] * width + (inner ? (size_t)inner[i] : 0),
                     wide_product(a[i], b[i]));
    else
        for (size_t i = 0; i < count; i++)
            high[(size_t)outer[i] * width + (inner ? (size_t)inner[i] : 0)] += a[i] * b[i];
}

/* The same for two of a block's packed columns, into the sums from `at` on. */
static void scatter_pair(const Sums *sums, size_t at, const int32_t *outer, size_t width,
                         const int32_t *inner, Packed packed, size_t a, size_t b, size_t count) {
    const double *values = packed.values, *lows = packed.lows;
    double *low = sums->low ? sums->low + at : NULL;
    a *= packed.stride;
    b *= packed.stride;
    if (lows) {
        scatter(low, NULL, outer, width, inner, values + a, lows + b, count);
        scatter(low, NULL, outer, width, inner, lows + a, values + b, count);
    }
    scatter(sums->high + at, low, outer, width, inner, values + a, values + b, count);
}

static bool keeps_lows(const Responses *responses, const CrossProducts *products) {
    return products->low && (responses->weights || responses->compute);
}

/* The dense columns, the response, and after them each slot's scales. */
static Packed pack_block(const Sums *sums, const TallBlock *block, Weighed weighed) {
    const TallMatrix *matrix = sums->matrix;
    const CrossProducts *products = sums->products;
    size_t dense = matrix->dense_count + 1, all = dense + matrix->slot_count, stride = block->stride;
    double *lows = keeps_lows(sums->responses, products) ? weighed.spare + all * stride : NULL;
    for (size_t j = 0; j < all; j++) {
        const double *x = j < dense ? values_of(matrix, block, weighed, j) : block->scales[j - dense];
        double shift = j < dense ? products->shifts[column_of(matrix, j)] : 0;
        double unit = j < dense ? products->units[column_of(matrix, j)]
                                : slot_unit(&matrix->slots[j - dense], products);
        pack(x, shift, weighed.roots, unit, block->count, weighed.spare + j * stride);
        if (lows)
            pack_lows(x, shift, weighed.roots, unit, block->count, lows + j * stride);
    }
    return (Packed){weighed.spare, (block->count + LANES - 1) / LANES * LANES, dense, stride, lows};
}

enum { MOST_FETCHED = 128 }; /* columns; the products of more take far longer than their loading */

/* A stored column goes on after the block. For any other this is a wrong guess, which costs nothing. */
static const double *const *next_rows(const TallMatrix *matrix, const TallBlock *block, Weighed weighed,
                                      const double **next) {
    if (matrix->dense_count >= MOST_FETCHED || block->count < TALL_BLOCK)
        return NULL;
    for (size_t j = 0; j <= matrix->dense_count; j++)
        next[j] = values_of(matrix, block, weighed, j) + TALL_BLOCK;
    return next;
}

static void add_block(void *data, size_t stripe, const TallBlock *block) {
    Sums *sums = data;
    const TallMatrix *matrix = sums->matrix;
    Weighed weighed = weigh(sums->responses, block);
    Packed packed = pack_block(sums, block, weighed);
    size_t dense = packed.columns, at = stripe * sums->size;
    const double *next[MOST_FETCHED];
    packed.next = next_rows(matrix, block, weighed, next);
    if (sums->low)
        tiles_add_wide(packed, sums->high + at, sums->low + at);
    else
        tiles_add(packed, sums->high + at);
    wide_accumulate(&sums->objectives[stripe], weighed.objective);

    at += dense * dense;
    for (size_t s = 0; s < matrix->slot_count; s++) {
        for (size_t j = 0; j <= dense; j++)
            scatter_pair(sums, at + j, block->cells[s], dense + 1, NULL, packed, dense + s,
                         j < dense ? j : dense + s, block->count);
        at += matrix->slots[s].cells * (dense + 1);
        for (size_t t = 0; t < s; at += matrix->slots[s].cells * matrix->slots[t++].cells)
            scatter_pair(sums, at, block->cells[s], matrix->slots[t].cells, block->cells[t], packed,
                         dense + s, dense + t, block->count);
    }
}

static Wide sum_at(const Sums *sums, size_t at) {
    return (Wide){sums->high[at], sums->low ? sums->low[at] : 0};
}

static inline void add_product(CrossProducts *out, size_t i, size_t j, Wide value, double weight) {
    add_wide(out->high, out->low, MAX(i, j) * out->size + MIN(i, j),
             (Wide){value.high * weight, value.low * weight});
}

/* A sum over the rows in two cells goes to every pair of their columns. Two slots share no column. */
static void add_cell_pair(CrossProducts *out, const Slot *a, size_t a_cell, const Slot *b, size_t b_cell,
                          Wide value) {
    for (size_t i = a->starts[a_cell]; value.high != 0 && i < a->starts[a_cell + 1]; i++)
        for (size_t j = b->starts[b_cell]; j < (a == b ? i + 1 : b->starts[b_cell + 1]); j++)
            add_product(out, a->entries[i].column, b->entries[j].column, value,
                        a->entries[i].weight * b->entries[j].weight);
}

static void collapse(const Sums *sums, CrossProducts *out) {
    const TallMatrix *matrix = sums->matrix;
    size_t dense = matrix->dense_count + 1;
    for (size_t j = 0; j < dense; j++)
        for (size_t i = 0; i <= j; i++)
            add_product(out, column_of(matrix, i), column_of(matrix, j), sum_at(sums, j * dense + i), 1);
    size_t at = dense * dense;
    for (size_t s = 0; s < matrix->slot_count; s++) {
        const Slot *slot = &matrix->slots[s];
        for (size_t cell = 0; cell < slot->cells; cell++, at += dense + 1) {
            for (size_t e = slot->starts[cell]; e < slot->starts[cell + 1]; e++)
                for (size_t j = 0; j < dense; j++)
                    add_product(out, slot->entries[e].column, column_of(matrix, j), sum_at(sums, at + j),
                                slot->entries[e].weight);
            add_cell_pair(out, slot, cell, slot, cell, sum_at(sums, at + dense));
        }
        for (size_t t = 0; t < s; t++)
            for (size_t cell = 0; cell < slot->cells; cell++)
                for (size_t other = 0; other < matrix->slots[t].cells; other++)
                    add_cell_pair(out, slot, cell, &matrix->slots[t], other, sum_at(sums, at++));
    }
}

bool crossprod_compute(Context *ctx, const TallMatrix *matrix, const Responses *responses,
                       CrossProducts *out) {
    Wide objectives[MOST_STRIPES];
    Sums sums = {matrix, responses, out, sums_size(matrix), .objectives = objectives};
    Stripes stripes = tall_stripes(matrix, sums.size);
    mem_auto double *space = mem_new0(ctx, double, sums.size *stripes.count *(out->low ? 2 : 1));
    if (!space)
        return false;
    memset(objectives, 0, stripes.count * sizeof *objectives);
    sums.high = space;
    sums.low = out->low ? space + sums.size * stripes.count : NULL;
    double dense = (double)matrix->dense_count + 1, slots = (double)matrix->slot_count;
    double row_work =
        responses->row_work + (out->low ? 8 : 1) * (dense * dense / 50 + slots * (dense + slots) / 2);
    size_t arrays = responses->scratch_arrays + WEIGHING_ARRAYS +
                    (keeps_lows(responses, out) ? 2 : 1) * (matrix->dense_count + 1 + matrix->slot_count);
    if (!tall_pass(ctx, matrix, (TallPass){stripes, arrays, row_work, add_block, &sums}))
        return false;
    Wide objective = {0, 0};
    for (size_t stripe = 0; stripe < stripes.count; stripe++) {
        wide_accumulate(&objective, wide_value(sums.objectives[stripe]));
        for (size_t at = 0; stripe > 0 && at < sums.size; at++)
            add_wide(sums.high, sums.low, at, sum_at(&sums, stripe * sums.size + at));
    }
    out->objective = wide_value(objective);
    memset(out->high, 0, out->size * out->size * sizeof(double));
    if (out->low)
        memset(out->low, 0, out->size * out->size * sizeof(double));
    collapse(&sums, out);
    return true;
}

typedef struct {
    const TallMatrix *matrix;
    const Responses *responses;
    double *found;
} Survey;

static void take_means(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Survey *survey = data;
    const TallMatrix *matrix = survey->matrix;
    for (size_t j = 1; j < matrix->dense_count + (survey->responses->response != NULL); j++) {
        const double *x = j < matrix->dense_count ? block->dense[j] : survey->responses->response;
        survey->found[column_of(matrix, j)] =
            x[0] + shifted_dot(x, x[0], block->dense[0], block->count) / (double)block->count;
    }
}

/* Any shift near the mean serves, as the intercept takes up the rest: the first block's mean costs no pass.
 */
bool crossprod_centre(Context *ctx, const TallMatrix *matrix, const Responses *responses, bool shifted,
                      CrossProducts *out) {
    for (size_t j = 0; j < out->size; j++) {
        out->shifts[j] = 0;
        out->units[j] = 1;
    }
    TallPass pass = {stripes_of(MIN(matrix->rows, TALL_BLOCK), 1), .visit = take_means,
                     .data = &(Survey){matrix, responses, out->shifts}};
    return !shifted || tall_pass(ctx, matrix, pass);
}

static void widen(const double *x, size_t count, double *ends) {
    ArrayExtremes own = array_extremes(x, count);
    ends[0] = MIN(ends[0], own.low);
    ends[1] = MAX(ends[1], own.high);
}

/* The ranges are those of the dense columns, the response, the slots' scales, and the weights' roots. */
static size_t range_count(const TallMatrix *matrix) {
    return matrix->dense_count + matrix->slot_count + 2;
}

static void take_ranges(void *data, size_t stripe, const TallBlock *block) {
    const Survey *survey = data;
    const TallMatrix *matrix = survey->matrix;
    Weighed weighed = weigh(survey->responses, block);
    size_t dense = matrix->dense_count + 1, count = range_count(matrix);
    for (size_t j = 0; j < count; j++) {
        const double *x = j < dense       ? values_of(matrix, block, weighed, j)
                          : j + 1 < count ? block->scales[j - dense]
                                          : weighed.roots;
        widen(x ? x : &(double){1}, x ? block->count : 1, survey->found + 2 * (stripe * count + j));
    }
}

static double unit_for(double largest, double largest_root) {
    int exponent = (largest > 0 && isfinite(largest) ? ilogb(largest) : 0) +
                   (largest_root > 0 && isfinite(largest_root) ? ilogb(largest_root) : 0);
    return ldexp(1, CLAMP(-exponent, -1000, 1000));
}

bool crossprod_calibrate(Context *ctx, const TallMatrix *matrix, const Responses *responses, bool shifted,
                         CrossProducts *out) {
    size_t dense = matrix->dense_count + 1, count = range_count(matrix);
    Stripes stripes = tall_stripes(matrix, 2 * count);
    mem_auto double *ends = mem_new(ctx, double, 2 * count * stripes.count);
    for (size_t i = 0; ends && i < 2 * count * stripes.count; i++)
        ends[i] = i % 2 ? -INFINITY : INFINITY;
    TallPass pass = {stripes, responses->scratch_arrays + WEIGHING_ARRAYS, responses->row_work, take_ranges,
                     &(Survey){matrix, responses, ends}};
    if (!ends || !tall_pass(ctx, matrix, pass) || !crossprod_centre(ctx, matrix, responses, false, out))
        return false;
    for (size_t i = count; i < count * stripes.count; i++)
        widen(ends + 2 * i, 2, ends + 2 * (i % count));
    double root = ends[2 * count - 1];
    for (size_t j = 0; j + 1 < count; j++) {
        double low = ends[2 * j], high = ends[2 * j + 1];
        /* Within a factor of two, a difference is exact (Sterbenz). */
        bool exact = shifted && j > 0 && j < dense && (low > 0 ? high <= 2 * low : low >= 2 * high);
        double shift = exact ? low + (high - low) / 2 : 0;
        double unit = unit_for(MAX(fabs(low - shift), fabs(high - shift)), root);
        if (j < dense) {
            out->shifts[column_of(matrix, j)] = shift;
            out->units[column_of(matrix, j)] = unit;
        }
        for (size_t e = 0; j >= dense && e < matrix->slots[j - dense].starts[matrix->slots[j - dense].cells];
             e++)
            out->units[matrix->slots[j - dense].entries[e].column] = unit;
    }
    return true;
}

bool crossprod_of_columns(Context *ctx, const double *const *columns, size_t count, size_t rows,
                          const double *centres, double *out) {
    if (count == 0)
        return true;
    g_autoptr(Arena) arena = arena_new();
    const TallMatrix *matrix = tall_of_columns(arena, columns, count - 1, rows);
    Responses last = {.response = columns[count - 1]};
    CrossProducts products = {
        count, out, NULL, arena_make(arena, double, count), arena_make(arena, double, count), 0};
    if (!crossprod_centre(ctx, matrix, &last, false, &products))
        return false;
    memcpy(products.shifts, centres, count * sizeof *centres);
    if (!crossprod_compute(ctx, matrix, &last, &products))
        return false;
    linalg_mirror(out, count);
    return true;
}
