#include "numeric/tiles.h"

#include "base/simd.h"
#include "numeric/wide.h"

#include <cblas.h>
#include <glib.h>
#include <string.h>

/* On tall, narrow blocks a register tile with its vectors down the rows is several times as fast as dsyrk,
 * which spends its time packing. On wide ones it still gains, given wide vectors, if a band of columns stays
 * in the cache while the rest pass by. */
enum { BLAS_FROM_COLUMNS = 256, TILE_WIDTH = 4, BAND = 48 };

#define UNROLLED _Pragma("GCC unroll 8")

#define DEFINE_ADD(name, attributes, lanes, height, multiply_add)                                            \
    attributes static void name(Packed block, size_t first, double *sums) {                                  \
        typedef double Vector __attribute__((vector_size(8 * (lanes)), aligned(8), may_alias));              \
        size_t count = block.columns, end = MIN(first + BAND, count), fetched = first;                       \
        for (size_t j = first; j < count; j += TILE_WIDTH)                                                   \
            for (size_t i = first; i < MIN(j + TILE_WIDTH, end); i += (height)) {                            \
                const double *left[height], *right[TILE_WIDTH];                                              \
                Vector tile[height][TILE_WIDTH] = {0};                                                       \
                UNROLLED for (size_t a = 0; a < (height); a++) left[a] =                                     \
                    block.values + MIN(i + a, count - 1) * block.stride;                                     \
                UNROLLED for (size_t b = 0; b < TILE_WIDTH; b++) right[b] =                                  \
                    block.values + MIN(j + b, count - 1) * block.stride;                                     \
                const double *next = block.next && fetched < end ? block.next[fetched++] : left[0];          \
                for (size_t row = 0; row < block.rows; row += (lanes)) {                                     \
                    __builtin_prefetch(next + row, 0, 2);                                                    \
                    UNROLLED for (size_t b = 0; b < TILE_WIDTH; b++) {                                       \
                        UNROLLED for (size_t a = 0; a < (height); a++) tile[a][b] =                          \
                            multiply_add(*(const Vector *)(left[a] + row),                                   \
                                         *(const Vector *)(right[b] + row), tile[a][b]);                     \
                    }                                                                                        \
                }                                                                                            \
                UNROLLED for (size_t b = 0; b < TILE_WIDTH; b++) {                                           \
                    UNROLLED for (size_t a = 0; a < (height); a++) if (j + b < count && i + a <= j + b)      \
                        sums[(j + b) * count + i + a] += name##_total(tile[a][b]);                           \
                }                                                                                            \
            }                                                                                                \
    }

/* The rows of X after these are likely to be next. Asking for a few with each tile hides their wait behind
 * the arithmetic. */
INLINED void fetch_next_block(Multiplication product, size_t first, size_t row, size_t rows) {
    for (size_t j = first; j < MIN(first + TILE_WIDTH, product.inner); j++)
        for (size_t i = 0; i < rows; i += LANES)
            __builtin_prefetch(product.x[j] + product.rows + row + i, 0, 2);
}

/* A tile of `height` vectors of rows by TILE_WIDTH columns of the product. Returns how many rows it did. */
#define DEFINE_MULTIPLY(name, attributes, lanes, height, multiply_add, stream)                               \
    attributes static size_t name(Multiplication p, size_t first, size_t inner) {                            \
        typedef double Vector __attribute__((vector_size(8 * (lanes)), aligned(8), may_alias));              \
        const double *b[TILE_WIDTH];                                                                         \
        UNROLLED for (size_t k = 0; k < TILE_WIDTH; k++) b[k] =                                              \
            p.b + MIN(first + k, p.count - 1) * p.b_stride;                                                  \
        size_t row = 0;                                                                                      \
        for (; row + (height) * (lanes) <= p.rows; row += (height) * (lanes)) {                              \
            Vector tile[TILE_WIDTH][height] = {0};                                                           \
            fetch_next_block(p, first, row, (height) * (lanes));                                             \
            for (size_t j = 0; j < inner; j++) {                                                             \
                const Vector *x = (const Vector *)(p.x[j] + row);                                            \
                UNROLLED for (size_t k = 0; k < TILE_WIDTH; k++) {                                           \
                    Vector times = b[k][j] - (Vector){0};                                                    \
                    UNROLLED for (size_t a = 0; a < (height); a++) tile[k][a] =                              \
                        multiply_add(x[a], times, tile[k][a]);                                               \
                }                                                                                            \
            }                                                                                                \
            UNROLLED for (size_t k = 0; k < TILE_WIDTH; k++) {                                               \
                UNROLLED for (size_t a = 0; a < (height); a++) {                                             \
                    double *out = p.out + (first + k) * p.stride + row + a * (lanes);                        \
                    if (first + k < p.count && p.streaming)                                                  \
                        stream(out, tile[k][a]);                                                             \
                    else if (first + k < p.count)                                                            \
                        *(Vector *)out = tile[k][a];                                                         \
                }                                                                                            \
            }                                                                                                \
        }                                                                                                    \
        return row;                                                                                          \
    }

#define PLAIN_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define add_baseline_total(vector) ((vector)[0] + (vector)[1])
DEFINE_ADD(add_baseline, , 2, 3, PLAIN_MULTIPLY_ADD)
#define PLAIN_STORE(out, vector) (*(Vector *)(out) = (vector))
DEFINE_MULTIPLY(multiply_baseline, , 2, 2, PLAIN_MULTIPLY_ADD, PLAIN_STORE)

#ifdef __x86_64__
#include <immintrin.h>
#define add_avx2_total(vector) (((vector)[0] + (vector)[2]) + ((vector)[1] + (vector)[3]))
#define add_avx512_total _mm512_reduce_add_pd
DEFINE_ADD(add_avx2, __attribute__((target("avx2,fma"))), 4, 3, _mm256_fmadd_pd)
DEFINE_ADD(add_avx512, __attribute__((target("avx512f"))), 8, 4, _mm512_fmadd_pd)
DEFINE_MULTIPLY(multiply_avx2, __attribute__((target("avx2,fma"))), 4, 2, _mm256_fmadd_pd, _mm256_stream_pd)
DEFINE_MULTIPLY(multiply_avx512, __attribute__((target("avx512f"))), 8, 4, _mm512_fmadd_pd, _mm512_stream_pd)
#define FINISH_STREAMING() _mm_sfence()
#define BEST(name)                                                                                           \
    (HAS_WIDE_VECTORS                                                  ? name##_avx512                       \
     : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? name##_avx2                         \
                                                                       : name##_baseline)
#else
#define BEST(name) name##_baseline
#define FINISH_STREAMING() ((void)0)
#endif

void tiles_add(Packed block, double *sums) {
    void (*add)(Packed block, size_t first, double *sums) = BEST(add);
    blasint columns = (blasint)block.columns;
    if (add == add_baseline && columns >= BLAS_FROM_COLUMNS)
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, columns, (blasint)block.rows, 1, block.values,
                    (blasint)block.stride, 1, sums, columns);
    else
        for (size_t first = 0; first < block.columns; first += BAND)
            add(block, first, sums);
}

/* How many rows of B matter to a tile's columns: half of them, on average, for a triangle. */
static size_t rows_in_use(Multiplication product, size_t first) {
    size_t inner = 0;
    for (size_t k = first; k < MIN(first + TILE_WIDTH, product.count); k++)
        for (size_t j = product.inner; j > inner; j--)
            if (product.b[k * product.b_stride + j - 1] != 0)
                inner = j;
    return inner;
}

void tiles_multiply(Multiplication product) {
    product.streaming &= (size_t)product.out % (LANES * sizeof(double)) == 0 && product.stride % LANES == 0;
    for (size_t first = 0; first < product.count; first += TILE_WIDTH) {
        size_t inner = rows_in_use(product, first);
        size_t done = BEST(multiply)(product, first, inner);
        for (size_t k = first; k < MIN(first + TILE_WIDTH, product.count); k++)
            for (size_t row = done; row < product.rows; row++) {
                double sum = 0;
                for (size_t j = 0; j < inner; j++)
                    sum += product.x[j][row] * product.b[k * product.b_stride + j];
                product.out[k * product.stride + row] = sum;
            }
    }
    if (product.streaming)
        FINISH_STREAMING();
}

/* Dot2 of Ogita, Rump and Oishi (2005), in lanes. */
VECTORISED static Wide exact_dot(const double *x, const double *y, size_t rows) {
    double high[LANES] = {0}, low[LANES] = {0};
    for (size_t row = 0; row < rows; row += LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            Wide product = wide_product(x[row + lane], y[row + lane]);
            Wide sum = wide_sum(high[lane], product.high);
            high[lane] = sum.high;
            low[lane] += sum.low + product.low;
        }
    }
    Wide total = {0, 0};
    for (size_t lane = 0; lane < LANES; lane++) {
        wide_accumulate(&total, high[lane]);
        total.low += low[lane];
    }
    return total;
}

/* What the low parts add to a dot product. Their own products are too small to matter. */
VECTORISED static double dot_of_lows(Packed block, size_t i, size_t j) {
    const double *x = block.values + i * block.stride, *x_low = block.lows + i * block.stride;
    const double *y = block.values + j * block.stride, *y_low = block.lows + j * block.stride;
    double sums[LANES] = {0}, total = 0;
    for (size_t row = 0; row < block.rows; row += LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += x[row + lane] * y_low[row + lane] + x_low[row + lane] * y[row + lane];
    }
    for (size_t lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

void tiles_add_wide(Packed block, double *high, double *low) {
    for (size_t j = 0; j < block.columns; j++)
        for (size_t i = 0; i <= j; i++) {
            size_t at = j * block.columns + i;
            Wide dot =
                exact_dot(block.values + i * block.stride, block.values + j * block.stride, block.rows);
            if (block.lows)
                dot.low += dot_of_lows(block, i, j);
            Wide sum = wide_add((Wide){high[at], low[at]}, dot);
            high[at] = sum.high;
            low[at] = sum.low;
        }
}
