#include "numeric/principal.h"

#include "base/simd.h"
#include "numeric/crossprod.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"

#include <math.h>
#include <string.h>

/* As shares of the largest eigenvalue. Cross-products leave one of the first size ten good digits. */
static const double DOUBTFUL = 1e-5, NEGLIGIBLE = 1e-26;

double **arena_columns(Context *ctx, Arena *arena, size_t count, size_t length) {
    double *cells = arena_array(ctx, arena, double, count *length);
    double **columns = cells ? arena_array(ctx, arena, double *, count) : NULL;
    for (size_t j = 0; columns && j < count; j++)
        columns[j] = cells + j * length;
    return columns;
}

static double centre_of(ScaledMatrix z, size_t j) {
    return z.centres ? z.centres[j] : 0;
}

static double scale_of(ScaledMatrix z, size_t j) {
    return z.scales ? z.scales[j] : 1;
}

VECTORISED static void rescale(const double *x, double centre, double scale, size_t count, double *out) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = (x[i] - centre) * scale;
}

static void load_scaled(const void *source, TallBlock *block) {
    const ScaledMatrix *z = source;
    for (size_t j = 0; j < z->x.count; j++) {
        double *packed = block->number_space + j * block->stride;
        rescale(z->x.columns[j] + block->start, centre_of(*z, j), scale_of(*z, j), block->count, packed);
        block->dense[j] = packed;
    }
}

bool scaled_multiply(Context *ctx, ScaledMatrix z, const double *b, size_t count, double *const *out) {
    TallMatrix matrix = {z.x.rows, z.x.count, .dense_count = z.x.count, .load = load_scaled, .source = &z};
    return tall_apply_all(ctx, &matrix, b, count, out);
}

/* The upper triangle of ZᵀZ. */
static double *cross_products(Context *ctx, Arena *arena, ScaledMatrix z) {
    size_t size = z.x.count;
    CrossProducts products = {size, arena_array(ctx, arena, double, size *size), NULL,
                              arena_make(arena, double, size), arena_make(arena, double, size)};
    for (size_t j = 0; j < size; j++) {
        products.shifts[j] = centre_of(z, j);
        products.units[j] = scale_of(z, j);
    }
    return products.high && crossprod_compute(ctx, tall_of_columns(arena, z.x.columns, size - 1, z.x.rows),
                                              &(Responses){.response = z.x.columns[size - 1]}, &products)
               ? products.high
               : NULL;
}

/* All the eigenvalues and vectors, of which the first `count` matter. Cross-products blur the small ones, but
 * not the space that those span: so Z is projected on that space, where they are large, and solved again.
 * `largest` is the first eigenvalue of the whole problem, or 0 if this is it. */
static bool solve(Context *ctx, ScaledMatrix z, size_t count, double largest, double *values,
                  double *vectors) {
    g_autoptr(Arena) arena = arena_new();
    size_t size = z.x.count;
    double *products = cross_products(ctx, arena, z);
    if (!products || !decompose_symmetric(ctx, products, size, size, values, vectors))
        return false;
    largest = fmax(largest, values[0]);
    size_t sound = 0;
    while (sound < count && values[sound] > fmax(DOUBTFUL * values[0], NEGLIGIBLE * largest))
        sound++;
    size_t rest = size - sound;
    memset(values + sound, 0, rest * sizeof *values);
    if (sound == count || sound == 0)
        return true;
    double *space = vectors + sound * size, *turn = products;
    double **projected = arena_columns(ctx, arena, rest, z.x.rows);
    double *turned = projected ? arena_array(ctx, arena, double, size *rest) : NULL;
    if (!turned || !scaled_multiply(ctx, z, space, rest, projected) ||
        !solve(ctx, (ScaledMatrix){{(const double *const *)projected, rest, z.x.rows}}, count - sound,
               largest, values + sound, turn))
        return false;
    linalg_multiply(space, PLAIN, turn, PLAIN, size, rest, rest, turned);
    memcpy(space, turned, size * rest * sizeof *space);
    return true;
}

/* The vectors, one after another, with the values put in `axes`. */
static double *eigenvectors(Context *ctx, Arena *arena, ScaledMatrix z, PrincipalAxes *axes) {
    size_t size = z.x.count;
    double *values = arena_array(ctx, arena, double, size *(size + 1));
    if (!values || !solve(ctx, z, axes->count, 0, values, values + size))
        return NULL;
    memcpy(axes->values, values, axes->count * sizeof *values);
    return values + size;
}

static bool axes_of_tall(Context *ctx, Arena *arena, ScaledMatrix z, PrincipalAxes *axes) {
    const double *vectors = eigenvectors(ctx, arena, z, axes);
    size_t real = 0; /* the other axes have nothing on them but rounding */
    for (size_t k = 0; vectors && k < axes->dims; k++) {
        memcpy(axes->vectors[k], vectors + k * z.x.count, z.x.count * sizeof *vectors);
        if (axes->values[k] > 0)
            real++;
        else if (axes->scores)
            memset(axes->scores[k], 0, z.x.rows * sizeof *vectors);
    }
    return vectors && (!axes->scores || scaled_multiply(ctx, z, vectors, real, axes->scores));
}

typedef struct {
    ScaledMatrix z;
    double *const *rows;
} Transposing;

static void transpose_columns(void *data, Range columns) {
    const Transposing *job = data;
    for (size_t first = columns.start; first < columns.end; first += LANES)
        for (size_t i = 0; i < job->z.x.rows; i++)
            for (size_t j = first; j < MIN(first + LANES, columns.end); j++)
                job->rows[i][j] = (job->z.x.columns[j][i] - centre_of(job->z, j)) * scale_of(job->z, j);
}

/* With Z = U D Vᵀ, the vectors of Zᵀ are U: the scores are U D, and V is Zᵀ U D⁻¹. */
static bool axes_of_wide(Context *ctx, Arena *arena, ScaledMatrix z, PrincipalAxes *axes) {
    size_t rows = z.x.rows, columns = z.x.count;
    Transposing job = {z, arena_columns(ctx, arena, rows, columns)};
    if (!job.rows || !parallel_rows(ctx, columns, (double)rows, transpose_columns, &job))
        return false;
    ScaledMatrix transposed = {{(const double *const *)job.rows, rows, columns}};
    double *left = eigenvectors(ctx, arena, transposed, axes);
    if (!left)
        return false;
    while (axes->dims > 0 && axes->values[axes->dims - 1] == 0)
        axes->dims--;
    for (size_t k = 0; k < axes->dims; k++) {
        if (axes->scores)
            rescale(left + k * rows, 0, sqrt(axes->values[k]), rows, axes->scores[k]);
        rescale(left + k * rows, 0, 1 / sqrt(axes->values[k]), rows, left + k * rows);
    }
    return scaled_multiply(ctx, transposed, left, axes->dims, axes->vectors);
}

bool principal_axes_allowed(Context *ctx, Variables x) {
    return MIN(x.rows, x.count) <= MOST_PRINCIPAL_AXES ||
           refuse(ctx,
                  "a table of %zu rows and %zu columns has too many axes; take at most %d of the one or the "
                  "other",
                  x.rows, x.count, MOST_PRINCIPAL_AXES);
}

bool principal_axes(Context *ctx, ScaledMatrix z, PrincipalAxes *axes) {
    if (!principal_axes_allowed(ctx, z.x))
        return false;
    g_autoptr(Arena) arena = arena_new();
    return (z.x.rows < z.x.count ? axes_of_wide : axes_of_tall)(ctx, arena, z, axes);
}
