#include "numeric/loess.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "numeric/sort.h"

#include <float.h>
#include <math.h>

typedef struct {
    double x, value, slope;
} Vertex;

struct Loess {
    size_t count, neighbours, most_in_cell;
    double span;
    int degree;
    double *x;       /* sorted */
    uint32_t *order; /* where each came from */
    Vertex *vertices;
    size_t vertex_count;
};

/* The last point of the lower half: the median, or the nearest to it that does not part tied values. */
static size_t cut_after(const double *x, size_t first, size_t last) {
    size_t middle = (first + last) / 2;
    for (ptrdiff_t offset = 0;
         middle + offset >= first && middle + offset<last; offset = offset> 0 ? -offset : 1 - offset)
        if (x[middle + offset] != x[middle + offset + 1])
            return middle + offset;
    return middle;
}

/* Adds, in rising order, the vertices inside the cell from `low` to `high`. */
static void divide(Arena *arena, Loess *loess, size_t first, size_t last, double low, double high) {
    if (last + 1 - first <= loess->most_in_cell)
        return;
    size_t middle = cut_after(loess->x, first, last);
    double cut = loess->x[middle];
    if (cut == low || cut == high)
        return;
    divide(arena, loess, first, middle, low, cut);
    arena_push(arena, loess->vertices, loess->vertex_count)->x = cut;
    divide(arena, loess, middle + 1, last, cut, high);
}

Loess *loess_new(Context *ctx, Arena *arena, const double *x, size_t count, double span, int degree) {
    const double cell_share = 0.2;
    Loess *loess = arena_make(arena, Loess, 1);
    *loess = (Loess){.count = count,
                     .neighbours = (size_t)CLAMP(floor((double)count * span + 1e-5), 1, (double)count),
                     .most_in_cell = (size_t)((double)count * (span * cell_share)),
                     .span = span,
                     .degree = degree,
                     .x = arena_array(ctx, arena, double, count),
                     .order = arena_array(ctx, arena, uint32_t, count)};
    if (!loess->x || !loess->order || !sort_order(ctx, x, count, loess->order))
        return NULL;
    for (size_t i = 0; i < count; i++)
        loess->x[i] = x[loess->order[i]];
    double low = loess->x[0];
    double high = loess->x[count - 1];
    double margin = 0.005 * MAX(high - low, MAX(1e-10 * MAX(fabs(low), fabs(high)), DBL_MIN));
    arena_push(arena, loess->vertices, loess->vertex_count)->x = low - margin;
    divide(arena, loess, 0, count - 1, low - margin, high + margin);
    arena_push(arena, loess->vertices, loess->vertex_count)->x = high + margin;
    return loess;
}

/* The first of the nearest neighbours, which are a run of the sorted x. */
static size_t first_neighbour(const Loess *loess, double at) {
    size_t low = 0;
    for (size_t high = loess->count - loess->neighbours; low < high;) {
        size_t middle = (low + high) / 2;
        if (at - loess->x[middle] > loess->x[middle + loess->neighbours] - at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const Loess *loess;
    const double *y, *weights; /* in the order of x; either may be NULL */
} Fit;

static inline double tricube(double distance) {
    double near = MAX(1 - distance * distance * distance, 0);
    return near * near * near;
}

/* Weighted sums of the powers of u, alone and times y. */
typedef struct {
    double u[5], uy[3];
} Moments;

static Moments moments_of(const Fit *fit, Range run, double at, double radius, double centre) {
    Moments sums = {0};
    for (size_t i = run.start; i < run.end; i++) {
        double x = fit->loess->x[i];
        double weight = tricube(fabs(x - at) / radius) * (fit->weights ? fit->weights[i] : 1);
        double u = (x - centre) / radius;
#pragma GCC unroll 5
        for (int power = 0; power < 5; power++, weight *= u) {
            sums.u[power] += weight;
            if (power < 3 && fit->y)
                sums.uy[power] += weight * fit->y[i];
        }
    }
    return sums;
}

/* Solves the normal equations by elimination, and stops at the first power that the lower ones explain. */
static void solve(Moments sums, int degree, double coefficients[3]) {
    const double *u = sums.u;
    double rows[3][4] = {
        {u[0], u[1], u[2], sums.uy[0]}, {u[1], u[2], u[3], sums.uy[1]}, {u[2], u[3], u[4], sums.uy[2]}};
    int rank = 0;
    for (; rank <= MIN(degree, 2) && rows[rank][rank] > 1e-11 * u[2 * rank]; rank++)
        for (int row = rank + 1; row < 3; row++)
            for (int column = 3; column >= rank; column--)
                rows[row][column] -= rows[row][rank] / rows[rank][rank] * rows[rank][column];
    coefficients[0] = NAN;
    coefficients[1] = coefficients[2] = 0;
    for (int row = rank - 1; row >= 0; row--) {
        double rest = rows[row][3];
        for (int column = row + 1; column < rank; column++)
            rest -= rows[row][column] * coefficients[column];
        coefficients[row] = rest / rows[row][row];
    }
}

typedef struct {
    double radius, centre;
    Moments sums;
} Neighbourhood;

static Neighbourhood neighbourhood_of(const Fit *fit, double at) {
    const Loess *loess = fit->loess;
    size_t first = first_neighbour(loess, at);
    Range run = {first, first + loess->neighbours};
    double radius = MAX(at - loess->x[first], loess->x[run.end - 1] - at) * sqrt(MAX(loess->span, 1));
    double centre = CLAMP(at, loess->x[0], loess->x[loess->count - 1]);
    Moments sums = moments_of(fit, run, at, radius, centre);
    if (!(sums.u[0] > 0)) { /* all the neighbours are tied at the rim: reach just past it */
        radius = MAX(1.001 * radius, DBL_MIN);
        sums = moments_of(fit, (Range){0, loess->count}, at, radius, centre = at);
    }
    return (Neighbourhood){radius, centre, sums};
}

static bool fit_vertex(Context *ctx, void *data, size_t index) {
    (void)ctx;
    const Fit *fit = data;
    Vertex *vertex = &fit->loess->vertices[index];
    Neighbourhood near = neighbourhood_of(fit, vertex->x);
    double b[3];
    solve(near.sums, fit->loess->degree, b);
    double u = (vertex->x - near.centre) / near.radius;
    vertex->value = b[0] + u * (b[1] + u * b[2]);
    vertex->slope = (b[1] + 2 * u * b[2]) / near.radius;
    return true;
}

bool loess_fit(Context *ctx, Loess *loess, const double *y, const double *weights) {
    mem_auto double *sorted = mem_new(ctx, double, (weights ? 2 : 1) * loess->count);
    if (!sorted)
        return false;
    for (size_t i = 0; i < loess->count; i++)
        sorted[i] = y[loess->order[i]];
    for (size_t i = 0; weights && i < loess->count; i++)
        sorted[loess->count + i] = weights[loess->order[i]];
    Fit fit = {loess, sorted, weights ? sorted + loess->count : NULL};
    double work = 4.0 * (double)loess->vertex_count * (double)loess->neighbours;
    return parallel_for(ctx, loess->vertex_count, work, fit_vertex, &fit);
}

double loess_at(const Loess *loess, double x) {
    if (!(x >= loess->x[0] && x <= loess->x[loess->count - 1]))
        return NAN;
    const Vertex *left = loess->vertices;
    const Vertex *right = left + loess->vertex_count - 1;
    while (right - left > 1) {
        const Vertex *middle = left + (right - left) / 2;
        *(middle->x < x ? &left : &right) = middle;
    }
    double width = right->x - left->x;
    double t = (x - left->x) / width;
    double s = 1 - t;
    return s * s * ((1 + 2 * t) * left->value + t * width * left->slope) +
           t * t * ((1 + 2 * s) * right->value - s * width * right->slope);
}

typedef struct {
    Fit fit;
    const double *at;
    LoessKernel *kernels;
} Kernels;

/* The fit is the first coefficient, so the kernel's are the first row of the inverse of the moments. */
static bool find_kernel(Context *ctx, void *data, size_t index) {
    (void)ctx;
    const Kernels *job = data;
    Neighbourhood near = neighbourhood_of(&job->fit, job->at[index]);
    near.sums.uy[0] = 1;
    job->kernels[index] = (LoessKernel){job->at[index], near.radius};
    solve(near.sums, job->fit.loess->degree, job->kernels[index].polynomial);
    return true;
}

bool loess_kernels(Context *ctx, const Loess *loess, const double *weights, const double *at, size_t count,
                   LoessKernel *kernels) {
    mem_auto double *sorted = mem_new(ctx, double, loess->count);
    for (size_t i = 0; sorted && i < loess->count; i++)
        sorted[i] = weights[loess->order[i]];
    return sorted && parallel_for(ctx, count, 4.0 * (double)count * (double)loess->neighbours, find_kernel,
                                  &(Kernels){{loess, NULL, sorted}, at, kernels});
}

VECTORISED void loess_kernel_evaluate(LoessKernel kernel, const double *x, size_t count,
                                      double *restrict out) {
    const double *b = kernel.polynomial;
    double per_radius = 1 / kernel.radius;
    for (size_t i = 0; i < count; i++) {
        double u = (x[i] - kernel.at) * per_radius;
        u = fabs(u) < 1 ? u : 1;
        out[i] = tricube(fabs(u)) * (b[0] + u * (b[1] + u * b[2]));
    }
}
