/* With p a permutation and q its inverse, Σ X[p i][p j] Y[i][j] = Σ X[p i][k] Y[q k][i]. So only rows are
 * ever picked out of order, and the cells come in whole vectors, of which one set has to be transposed. A
 * strip of columns of each matrix stays in the cache while all the permutations pass over it. */
#include "multivar/mantel.h"

#include "base/simd.h"
#include "numeric/ranks.h"

enum { STRIP = 8 };

typedef double StripRow[STRIP];
typedef uint32_t Picks[STRIP];

/* A whole square, padded with zeros, strip by strip. Off the diagonal its mean is 0 and its length 1. */
typedef struct {
    size_t size, strips;
    StripRow *rows;
} Square;

static StripRow *strip_of(Square square, size_t strip) {
    return square.rows + strip * square.strips * STRIP;
}

typedef struct {
    Triangle triangle;
    double mean, unit;
    Square square;
} Spreading;

static bool spread_strip(Context *ctx, void *data, size_t strip) {
    (void)ctx;
    const Spreading *from = data;
    size_t size = from->triangle.size, first = strip * STRIP;
    StripRow *rows = strip_of(from->square, strip);
    for (size_t i = 0; i < size; i++)
        for (size_t j = first; j < MIN(first + STRIP, size); j++)
            rows[i][j - first] = i == j ? 0 : (triangle_at(from->triangle, i, j) - from->mean) / from->unit;
    return true;
}

static bool make_square(Context *ctx, Arena *arena, MantelRequest request, size_t which, Square *square) {
    Distances distances = *request.distances[which];
    size_t size = distances.triangle.size, pairs = triangle_cells(size), strips = (size + STRIP - 1) / STRIP;
    g_autoptr(Arena) scratch = arena_new();
    const double *cells = distances.triangle.cells;
    if (request.by_ranks &&
        !(rows_allowed(ctx, (double)pairs) && triangle_new(ctx, scratch, size, &distances.triangle) &&
          ranks_within(ctx, one_group(pairs), cells, distances.triangle.cells, NULL) &&
          distances_summarise(ctx, &distances)))
        return false;
    double sd;
    if (!distances_sd(ctx, &distances, &sd))
        return false;
    if (sd == 0)
        return refuse(ctx,
                      "the dissimilarities in `%s` are all equal, so they have no correlation; use others",
                      request.names[which]);
    *square = (Square){size, strips, arena_array(ctx, arena, StripRow, strips * strips * STRIP)};
    Spreading spreading = {distances.triangle, distances.mean, sd * sqrt(2 * ((double)pairs - 1)), *square};
    return square->rows && parallel_for(ctx, strips, 4 * (double)pairs, spread_strip, &spreading);
}

/* For each permutation, adds Σ x[i][k] y[k][i] over the rows that it picks from the two strips. */
VECTORISED static void add_tiles(StripRow *x, Picks *x_picks, StripRow *y, Picks *y_picks, size_t count,
                                 Quad *sums) {
    for (size_t index = 0; index < count; index++) {
        Quad sum = sums[index];
#pragma GCC unroll 4
        for (size_t corner = 0; corner < 4; corner++) {
            size_t i = corner / 2 * QUAD, k = corner % 2 * QUAD;
#define X(a) (*(const Quad *)(x[x_picks[index][i + (a)]] + k))
#define Y(a) (*(const Quad *)(y[y_picks[index][k + (a)]] + i))
            Quad even_01 = __builtin_shufflevector(Y(0), Y(1), 0, 4, 2, 6);
            Quad odd_01 = __builtin_shufflevector(Y(0), Y(1), 1, 5, 3, 7);
            Quad even_23 = __builtin_shufflevector(Y(2), Y(3), 0, 4, 2, 6);
            Quad odd_23 = __builtin_shufflevector(Y(2), Y(3), 1, 5, 3, 7);
            sum += (X(0) * __builtin_shufflevector(even_01, even_23, 0, 1, 4, 5) +
                    X(1) * __builtin_shufflevector(odd_01, odd_23, 0, 1, 4, 5)) +
                   (X(2) * __builtin_shufflevector(even_01, even_23, 2, 3, 6, 7) +
                    X(3) * __builtin_shufflevector(odd_01, odd_23, 2, 3, 6, 7));
#undef X
#undef Y
        }
        sums[index] = sum;
    }
}

typedef struct {
    Square x, y;
    size_t count;
    Picks *forward, *inverse; /* for each strip, the rows that each permutation picks */
    double *parts;            /* for each strip of y, each permutation's share */
} Batch;

static bool correlate_strip(Context *ctx, void *data, size_t strip) {
    const Batch *batch = data;
    size_t count = batch->count;
    mem_auto Quad *sums = mem_new0(ctx, Quad, count);
    if (!sums)
        return false;
    for (size_t other = 0; other < batch->x.strips; other++)
        add_tiles(strip_of(batch->x, other), batch->forward + strip * count, strip_of(batch->y, strip),
                  batch->inverse + other * count, count, sums);
    for (size_t k = 0; k < count; k++)
        batch->parts[strip * count + k] = (sums[k][0] + sums[k][1]) + (sums[k][2] + sums[k][3]);
    return true;
}

/* The correlation of y with each permutation of x. */
static bool correlate(Context *ctx, Square x, Square y, const uint32_t *orders, size_t count, double *r) {
    mem_auto Picks *picks = mem_new(ctx, Picks, 2 * x.strips * count);
    mem_auto double *parts = mem_new(ctx, double, x.strips *count);
    if (!picks || !parts)
        return false;
    Batch batch = {x, y, count, picks, picks + x.strips * count, parts};
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < x.strips * STRIP; i++) {
            size_t row = i < x.size ? orders[k * x.size + i] : i;
            batch.forward[i / STRIP * count + k][i % STRIP] = (uint32_t)row;
            batch.inverse[row / STRIP * count + k][row % STRIP] = (uint32_t)i;
        }
    if (!parallel_for(ctx, x.strips, 8 * (double)(x.strips * x.strips * count), correlate_strip, &batch))
        return false;
    memset(r, 0, count * sizeof *r);
    for (size_t strip = 0; strip < x.strips; strip++)
        for (size_t k = 0; k < count; k++)
            r[k] += parts[strip * count + k];
    return true;
}

typedef struct {
    Square x, y, z; /* z has no rows unless the test is partial */
    double yz;
} Matrices;

static bool correlate_two(Context *ctx, const void *data, const uint32_t *orders, size_t count, double *r) {
    const Matrices *matrices = data;
    return correlate(ctx, matrices->x, matrices->y, orders, count, r);
}

static bool correlate_given(Context *ctx, const void *data, const uint32_t *orders, size_t count, double *r) {
    const Matrices *matrices = data;
    mem_auto double *xz = mem_new(ctx, double, count);
    if (!xz || !correlate_two(ctx, data, orders, count, r) ||
        !correlate(ctx, matrices->x, matrices->z, orders, count, xz))
        return false;
    double yz = matrices->yz;
    for (size_t k = 0; k < count; k++)
        r[k] = (r[k] - xz[k] * yz) / sqrt((1 - xz[k] * xz[k]) * (1 - yz * yz));
    return true;
}

/* The correlation of the third matrix with another, which it must not explain entirely. */
static bool relate_to_given(Context *ctx, MantelRequest request, const Square *squares, size_t which,
                            double *r) {
    PermutationTest test = {correlate_two, &(Matrices){squares[which], squares[2]}};
    return permutation_observe(ctx, test, squares->size, r) &&
           (fabs(*r) < 1 - 1e-10 ||
            refuse(
                ctx,
                "`%s` is perfectly correlated with `%s`, so nothing of it is left to test; leave out `given`",
                request.names[which], request.names[2]));
}

bool mantel(Context *ctx, MantelRequest request, Permutations permutations, double *statistic, double *p) {
    enum { LARGEST_BATCH = 1024 };
    g_autoptr(Arena) arena = arena_new();
    Square squares[3] = {0};
    for (size_t which = 0; which < request.count; which++)
        if (!make_square(ctx, arena, request, which, &squares[which]))
            return false;
    Matrices matrices = {squares[0], squares[1], squares[2]};
    bool partial = request.count == 3;
    if (partial && !(relate_to_given(ctx, request, squares, 0, &(double){0}) &&
                     relate_to_given(ctx, request, squares, 1, &matrices.yz)))
        return false;
    size_t size = squares->size;
    PermutationTest test = {partial ? correlate_given : correlate_two, &matrices, 1, LARGEST_BATCH,
                            0.15 * (double)(size * size)};
    if (!permutation_observe(ctx, test, size, statistic))
        return false;
    *statistic = CLAMP(*statistic, -1, 1);
    return permutation_p(ctx, permutations, test, statistic, p);
}
