#include "numeric/triangle.h"

#include <math.h>

#include "base/simd.h"

bool triangle_new(Context *ctx, Arena *arena, size_t size, Triangle *triangle) {
    double bytes = (double)triangle_cells(size) * sizeof(double), limit = (double)ctx->budget->limit;
    if (bytes > limit) {
        g_autofree char *needed = memory_size_text(bytes), *all = memory_size_text(limit);
        return refuse(
            ctx,
            "the dissimilarities among %zu rows need %s, and %s of memory hold those of about %.0f rows; "
            "use fewer, with `if` or `sample`",
            size, needed, all, floor(sqrt(2 * limit / sizeof(double))));
    }
    *triangle = (Triangle){size, arena_own(arena, mem_new(ctx, double, triangle_cells(size)), mem_free)};
    return triangle->cells;
}

size_t triangle_band_count(size_t size) {
    enum { FEWEST_CELLS = 1 << 15, MOST_BANDS = 32 };
    return CLAMP(triangle_cells(size) / FEWEST_CELLS, 1, MOST_BANDS);
}

static Range triangle_band(size_t size, size_t band) {
    double count = (double)triangle_band_count(size);
    return (Range){(size_t)((double)size * sqrt((double)band / count)),
                   (size_t)((double)size * sqrt(((double)band + 1) / count))};
}

typedef struct {
    size_t size;
    BandTask task;
    void *data;
} BandLoop;

static bool run_band(Context *ctx, void *data, size_t band) {
    const BandLoop *loop = data;
    return loop->task(ctx, loop->data, band, triangle_band(loop->size, band));
}

bool triangle_each_band(Context *ctx, size_t size, double cell_work, BandTask task, void *data) {
    return parallel_for(ctx, triangle_band_count(size), cell_work * (double)triangle_cells(size), run_band,
                        &(BandLoop){size, task, data});
}

typedef struct {
    Triangle from, to;
    const uint32_t *rows;
} Taking;

static bool take_band(Context *ctx, void *data, size_t band, Range rows) {
    (void)ctx, (void)band;
    const Taking *taking = data;
    for (size_t i = rows.start; i < rows.end; i++)
        for (size_t j = 0; j < i; j++)
            triangle_row(taking->to, i)[j] = triangle_at(taking->from, taking->rows[i], taking->rows[j]);
    return true;
}

bool triangle_take(Context *ctx, Arena *arena, Triangle from, const uint32_t *rows, size_t count,
                   Triangle *taken) {
    return triangle_new(ctx, arena, count, taken) &&
           triangle_each_band(ctx, count, 2, take_band, &(Taking){from, *taken, rows});
}

typedef struct {
    Triangle triangle;
    double scale;
    const double *x;
    size_t count;
    double *parts; /* each band's share of the product */
} Product;

/* A stored row serves as a row of the matrix, and as a column. */
VECTORISED static void add_row(const double *restrict cells, size_t row, double scale,
                               const double *restrict x, double *restrict out) {
    double sums[LANES] = {0}, own = x[row];
    size_t j = 0;
    for (; j + LANES <= row; j += LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            double cell = cells[j + lane] * scale, square = cell * cell;
            sums[lane] += square * x[j + lane];
            out[j + lane] += square * own;
        }
    }
    for (; j < row; j++) {
        double cell = cells[j] * scale, square = cell * cell;
        out[row] += square * x[j];
        out[j] += square * own;
    }
    for (size_t lane = 0; lane < LANES; lane++)
        out[row] += sums[lane];
}

static bool multiply_band(Context *ctx, void *data, size_t band, Range rows) {
    const Product *product = data;
    size_t size = product->triangle.size;
    double *part = product->parts + band * product->count * size;
    for (size_t k = 0; k < product->count; k++)
        memset(part + k * size, 0, rows.end * sizeof *part);
    for (size_t i = rows.start; i < rows.end; i++)
        for (size_t k = 0; k < product->count; k++)
            add_row(triangle_row(product->triangle, i), i, product->scale, product->x + k * size,
                    part + k * size);
    return context_continue(ctx);
}

bool triangle_multiply_squares(Context *ctx, Triangle triangle, double scale, const double *x, size_t count,
                               double *out) {
    enum { AT_ONCE = 4 }; /* vectors that stay in the cache together */
    size_t size = triangle.size, bands = triangle_band_count(size);
    mem_auto double *parts = mem_new(ctx, double, bands *MIN(count, AT_ONCE) * size);
    memset(out, 0, count * size * sizeof *out);
    for (size_t first = 0; parts && first < count; first += AT_ONCE) {
        Product product = {triangle, scale, x + first * size, MIN(AT_ONCE, count - first), parts};
        if (!triangle_each_band(ctx, size, 0.3 * (double)product.count, multiply_band, &product))
            return false;
        for (size_t band = 0; band < bands; band++)
            for (size_t k = 0, end = triangle_band(size, band).end; k < product.count; k++)
                for (size_t i = 0; i < end; i++)
                    out[(first + k) * size + i] += parts[(band * product.count + k) * size + i];
    }
    return parts;
}
