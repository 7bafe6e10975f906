#include "numeric/comoments.h"

#include "base/arena.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "numeric/crossprod.h"
#include "numeric/grouped.h"

#include <math.h>

bool centre_and_scale(Context *ctx, const double *x, size_t rows, double *z, Placing *placing) {
    double low, high, mean, rest;
    if (!grouped_extremes(ctx, one_group(rows), x, &low, &high) ||
        !grouped_means(ctx, one_group(rows), x, &mean, NULL))
        return false;
    double unit = ldexp(1, ilogb(fmax(fmax(-low, high), 1e-300))), scale = 1 / unit;
    for (size_t row = 0; row < rows; row++)
        z[row] = x[row] * scale - (low == high ? low : mean) * scale;
    if (!grouped_means(ctx, one_group(rows), z, &rest, NULL))
        return false;
    for (size_t row = 0; row < rows; row++) /* what rounding the mean left behind */
        z[row] -= rest;
    *placing = (Placing){mean, unit};
    return true;
}

/* A pair's centred sums, in its columns' units. */
typedef struct {
    double n, product, lengths, unit_a, unit_b;
} PairSums;

static inline double comoment_of(PairSums sums, Comoment kind) {
    if (sums.n < 2)
        return NAN;
    if (kind == COMOMENT_CORRELATION)
        return sums.lengths > 0 ? CLAMP(sums.product / sums.lengths, -1, 1) : NAN;
    return sums.product / (kind == COMOMENT_COVARIANCE ? sums.n - 1 : 1) * sums.unit_a * sums.unit_b;
}

typedef struct {
    Variables x;
    Comoment kind;
    const double **columns; /* those of x, or rescaled copies */
    double *centres, *units, *lengths;
    double *out;
} Job;

static bool start_job(Context *ctx, Arena *arena, Job *job) {
    size_t count = job->x.count;
    job->columns = arena_array(ctx, arena, const double *, count);
    job->centres = job->columns ? arena_array(ctx, arena, double, 3 * count) : NULL;
    if (!job->centres)
        return false;
    job->units = job->centres + count;
    job->lengths = job->units + count;
    return true;
}

/* Of the distances from the first value, times `scale`. */
VECTORISED static double quick_sum(const double *x, size_t rows, double scale) {
    double sums[LANES] = {0}, first = rows ? x[0] * scale : 0, total = 0;
    size_t row = 0;
    for (; row + LANES <= rows; row += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += x[row + lane] * scale - first;
    for (; row < rows; row++)
        total += x[row] * scale - first;
    for (size_t lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

bool all_finite(const double *x, size_t rows) {
    return quick_sum(x, rows, 0) == 0;
}

/* A plain sum serves, since an error in a centre enters the products only as its square. */
static bool find_centre(Context *ctx, void *data, size_t j) {
    (void)ctx;
    const Job *job = data;
    job->columns[j] = job->x.columns[j];
    job->units[j] = 1;
    job->centres[j] = job->columns[j][0] + quick_sum(job->columns[j], job->x.rows, 1) / (double)job->x.rows;
    return true;
}

static bool rescale(Context *ctx, const Job *job, size_t j, double *copy) {
    Placing placing;
    if (!copy || !centre_and_scale(ctx, job->x.columns[j], job->x.rows, copy, &placing))
        return false;
    job->columns[j] = copy;
    job->centres[j] = 0;
    job->units[j] = placing.unit;
    return true;
}

static bool multiply(Context *ctx, const Job *job) {
    size_t count = job->x.count;
    if (!crossprod_of_columns(ctx, job->columns, count, job->x.rows, job->centres, job->out))
        return false;
    for (size_t j = 0; j < count; j++)
        job->lengths[j] = sqrt(job->out[j * count + j]);
    return true;
}

/* The squares left the range of doubles, or the spread is so slight that the mean's rounding shows in it. */
static bool needs_rescaling(const Job *job, size_t j) {
    double length = job->lengths[j];
    return !(length > 1e-140 && length < 1e140 &&
             length > 1e-8 * fabs(job->centres[j]) * sqrt((double)job->x.rows));
}

static bool is_constant(const double *x, size_t rows) {
    for (size_t row = 1; row < rows; row++)
        if (x[row] != x[0])
            return false;
    return true;
}

static bool finish_column(Context *ctx, void *data, size_t j) {
    (void)ctx;
    const Job *job = data;
    double *out = job->out + j * job->x.count;
    for (size_t i = 0; i < job->x.count; i++) {
        double lengths = job->lengths[i] * job->lengths[j];
        PairSums sums = {(double)job->x.rows, lengths > 0 ? out[i] : 0, lengths, job->units[i],
                         job->units[j]};
        out[i] = comoment_of(sums, job->kind);
    }
    return true;
}

bool comoments_complete(Context *ctx, Variables x, Comoment kind, double *out) {
    g_autoptr(Arena) arena = arena_new();
    Job job = {x, kind, .out = out};
    if (!start_job(ctx, arena, &job) ||
        !parallel_for(ctx, x.count, (double)(x.count * x.rows), find_centre, &job) || !multiply(ctx, &job))
        return false;
    bool again = false;
    for (size_t j = 0; j < x.count; j++)
        if (needs_rescaling(&job, j) && !is_constant(x.columns[j], x.rows)) {
            again = true;
            if (!rescale(ctx, &job, j, arena_array(ctx, arena, double, x.rows)))
                return false;
        }
    if (again && !multiply(ctx, &job))
        return false;
    for (size_t j = 0; j < x.count; j++)
        job.lengths[j] = is_constant(x.columns[j], x.rows) ? 0 : job.lengths[j];
    return parallel_for(ctx, x.count, 2.0 * (double)(x.count * x.count), finish_column, &job);
}

/* With the gaps set to zero, one cross-product gives every pair's sum of products. A column's count, sum and
 * squares within a pair are its totals, less what it holds where the other is missing; so the rest of the
 * work grows only with the number of gaps. */
typedef struct {
    Job job;
    double *z;
    uint32_t **gaps; /* each column's missing rows, then UINT32_MAX */
    size_t *gap_counts;
    double *counts, *sums, *squares; /* [j, i]: of column i, in the gaps of j */
} Pairwise;

static bool prepare_column(Context *ctx, void *data, size_t j) {
    const Pairwise *pairs = data;
    size_t rows = pairs->job.x.rows, count = 0;
    double *z = pairs->z + j * rows;
    if (!rescale(ctx, &pairs->job, j, z))
        return false;
    for (size_t row = 0; row < rows; row++)
        count += isnan(z[row]);
    uint32_t *gaps = pairs->gaps[j] = mem_new(ctx, uint32_t, count + 1);
    if (!gaps)
        return false;
    for (size_t row = 0, at = 0; row < rows; row++) {
        gaps[at] = (uint32_t)row;
        at += isnan(z[row]);
    }
    gaps[count] = UINT32_MAX;
    for (size_t at = 0; at < count; at++)
        z[gaps[at]] = 0;
    pairs->gap_counts[j] = count;
    return true;
}

enum { TILE_ROWS = 2048 };

/* A row of a tile of columns: the values, and 1 where they are present. */
typedef struct {
    double value[LANES], present[LANES];
} TileRow;

/* Adds the tile's rows that are gaps of one column. Returns where that column's gaps go on. */
VECTORISED static const uint32_t *add_gaps(const TileRow *tile, Range range, const uint32_t *gap,
                                           double totals[3][LANES]) {
    double count[LANES] = {0}, sum[LANES] = {0}, squares[LANES] = {0};
    for (; *gap < range.end; gap++) {
        const TileRow *row = &tile[*gap - range.start];
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            count[lane] += row->present[lane];
            sum[lane] += row->value[lane];
            squares[lane] += row->value[lane] * row->value[lane];
        }
    }
    memcpy(totals[0], count, sizeof count);
    memcpy(totals[1], sum, sizeof sum);
    memcpy(totals[2], squares, sizeof squares);
    return gap;
}

static bool sum_over_gaps(Context *ctx, void *data, size_t tile_index) {
    const Pairwise *pairs = data;
    Variables x = pairs->job.x;
    size_t first = tile_index * LANES, width = MIN(x.count - first, LANES);
    mem_auto TileRow *tile = mem_new0(ctx, TileRow, MIN(x.rows, TILE_ROWS));
    mem_auto const uint32_t **next = tile ? mem_new(ctx, const uint32_t *, x.count) : NULL;
    for (size_t start = 0; next && start < x.rows; start += TILE_ROWS) {
        Range range = {start, MIN(start + TILE_ROWS, x.rows)};
        for (size_t row = start; row < range.end; row++)
            for (size_t lane = 0; lane < width; lane++) {
                tile[row - start].value[lane] = pairs->z[(first + lane) * x.rows + row];
                tile[row - start].present[lane] = !isnan(x.columns[first + lane][row]);
            }
        for (size_t j = 0; j < x.count; j++) {
            double totals[3][LANES];
            next[j] = add_gaps(tile, range, start ? next[j] : pairs->gaps[j], totals);
            for (size_t lane = 0, at = j * x.count + first; lane < width; lane++, at++) {
                pairs->counts[at] += totals[0][lane];
                pairs->sums[at] += totals[1][lane];
                pairs->squares[at] += totals[2][lane];
            }
        }
        if (!context_continue(ctx))
            return false;
    }
    return next;
}

static bool pair_afresh(Context *ctx, const Job *job, size_t i, size_t j, double *value) {
    size_t rows = job->x.rows, kept = 0;
    mem_auto double *both = mem_new(ctx, double, 2 * rows);
    for (size_t row = 0; both && row < rows; row++) {
        both[kept] = job->x.columns[i][row];
        both[rows + kept] = job->x.columns[j][row];
        kept += !isunordered(both[kept], both[rows + kept]);
    }
    double matrix[4];
    if (!both || !comoments_complete(ctx, (Variables){(const double *[]){both, both + rows}, 2, kept},
                                     job->kind, matrix))
        return false;
    *value = matrix[1];
    return true;
}

static bool finish_pairs(Context *ctx, void *data, size_t j) {
    const Pairwise *pairs = data;
    const Job *job = &pairs->job;
    size_t count = job->x.count;
    for (size_t i = 0; i <= j; i++) {
        size_t at = j * count + i, mirror = i * count + j;
        double n = (double)(job->x.rows - pairs->gap_counts[i]) - pairs->counts[at];
        double all_i = job->lengths[i] * job->lengths[i], all_j = job->lengths[j] * job->lengths[j];
        double sum_i = -pairs->sums[at], sum_j = -pairs->sums[mirror];
        double squares_i = all_i - pairs->squares[at] - sum_i * sum_i / n;
        double squares_j = all_j - pairs->squares[mirror] - sum_j * sum_j / n;
        PairSums sums = {n, job->out[at] - sum_i * sum_j / n, sqrt(squares_i * squares_j), job->units[i],
                         job->units[j]};
        job->out[at] = comoment_of(sums, job->kind);
        bool cancelled_out = n >= 2 && (squares_i < 1e-4 * all_i || squares_j < 1e-4 * all_j);
        if (cancelled_out && !pair_afresh(ctx, job, i, j, &job->out[at]))
            return false;
        job->out[mirror] = job->out[at];
        pairs->counts[at] = pairs->counts[mirror] = n;
    }
    return true;
}

bool comoments_pairwise(Context *ctx, Variables x, Comoment kind, double *out, double *counts) {
    g_autoptr(Arena) arena = arena_new();
    size_t cells = x.count * x.count;
    Pairwise pairs = {{x, kind, .out = out}, .counts = memset(counts, 0, cells * sizeof *counts)};
    if (!start_job(ctx, arena, &pairs.job) ||
        !(pairs.z = arena_own(arena, mem_new(ctx, double, x.count *x.rows), mem_free)) ||
        !(pairs.gaps = arena_array(ctx, arena, uint32_t *, x.count)) ||
        !(pairs.gap_counts = arena_array(ctx, arena, size_t, x.count)) ||
        !(pairs.sums = arena_array(ctx, arena, double, 2 * cells)))
        return false;
    pairs.squares = pairs.sums + cells;
    double values = (double)(x.count * x.rows);
    bool prepared = parallel_for(ctx, x.count, 5 * values, prepare_column, &pairs);
    for (size_t j = 0; j < x.count; j++)
        arena_own(arena, pairs.gaps[j], mem_free);
    return prepared && multiply(ctx, &pairs.job) &&
           parallel_for(ctx, (x.count + LANES - 1) / LANES, 2 * values + (double)cells, sum_over_gaps,
                        &pairs) &&
           parallel_for(ctx, x.count, 10.0 * (double)cells, finish_pairs, &pairs);
}
