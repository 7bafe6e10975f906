#include "numeric/krylov.h"

#include "base/memory.h"
#include "base/random.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"

#include <math.h>

typedef struct {
    SymmetricMap map;
    size_t count, room;
    double *basis, *images; /* orthonormal V, and A V */
    double *projected;      /* the upper triangle of Vᵀ A V, packed by columns */
    double *work;           /* twice the size */
    Random random;
} Subspace;

static void subspace_clear(Subspace *space) {
    mem_free(space->basis);
    mem_free(space->images);
    mem_free(space->projected);
    mem_free(space->work);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subspace, subspace_clear)

static bool grow(Context *ctx, double **array, size_t count) {
    double *larger = mem_resize(ctx, *array, count, sizeof *larger);
    *array = larger ? larger : *array;
    return larger;
}

static bool make_room(Context *ctx, Subspace *space, size_t count) {
    if (space->basis && count <= space->room)
        return true;
    size_t size = space->map.size, room = space->room = MIN(MAX(2 * count, 32), size);
    return grow(ctx, &space->basis, room * size) && grow(ctx, &space->images, room * size) &&
           grow(ctx, &space->projected, room * (room + 1) / 2);
}

/* Makes the next column of the basis a unit vector at right angles to the others. One that is all zeros, at
 * the start or because the others span it, is drawn at random. */
static void orthonormalise_next(Subspace *space) {
    size_t size = space->map.size, count = space->count++;
    double *next = space->basis + count * size, *weights = space->work, *spanned = space->work + size;
    double length = linalg_norm(next, size, 1);
    for (bool settled = false;;) {
        for (size_t i = 0; i < size; i++)
            next[i] = length > 1e-100 ? next[i] / length : random_uniform(&space->random) - 0.5;
        if (settled)
            return;
        bool was_unit = length > 1e-100;
        if (count > 0) {
            linalg_multiply(space->basis, TRANSPOSED, next, PLAIN, count, size, 1, weights);
            linalg_multiply(space->basis, PLAIN, weights, PLAIN, size, count, 1, spanned);
            for (size_t i = 0; i < size; i++)
                next[i] -= spanned[i];
        }
        length = linalg_norm(next, size, 1);
        settled = was_unit && length > 0.7;
    }
}

static bool extend(Context *ctx, Subspace *space, size_t width) {
    size_t size = space->map.size, first = space->count, added = MIN(width, size - first);
    if (!make_room(ctx, space, first + added))
        return false;
    double *block = space->basis + first * size;
    if (first == 0)
        memset(block, 0, added * size * sizeof *block);
    else
        memcpy(block, space->images + (first - width) * size, added * size * sizeof *block);
    for (size_t k = 0; k < added; k++) {
        orthonormalise_next(space);
        if (!context_continue(ctx))
            return false;
    }
    if (!space->map.multiply(ctx, space->map.data, block, added, space->images + first * size))
        return false;
    for (size_t j = first; j < space->count; j++)
        linalg_multiply(space->basis, TRANSPOSED, space->images + j * size, PLAIN, j + 1, size, 1,
                        space->projected + j * (j + 1) / 2);
    return true;
}

/* The largest eigenpairs of `sign` times the projected matrix. */
static bool solve_projected(Context *ctx, const Subspace *space, double sign, size_t wanted, double *values,
                            double *vectors) {
    size_t count = space->count;
    mem_auto double *square = mem_new0(ctx, double, count *count);
    for (size_t j = 0; square && j < count; j++)
        for (size_t i = 0; i <= j; i++)
            square[j * count + i] = sign * space->projected[j * (j + 1) / 2 + i];
    return square && decompose_symmetric(ctx, square, count, wanted, values, vectors);
}

/* Rayleigh and Ritz's estimates, and whether each is as good as rounding allows. */
static bool estimate(Context *ctx, Subspace *space, size_t wanted, double *values, double *vectors,
                     bool *converged) {
    size_t size = space->map.size, count = space->count;
    mem_auto double *weights = mem_new(ctx, double, count *wanted);
    if (!weights || !solve_projected(ctx, space, 1, wanted, values, weights))
        return false;
    linalg_multiply(space->basis, PLAIN, weights, PLAIN, size, count, wanted, vectors);
    *converged = true;
    for (size_t k = wanted; *converged && k-- > 0;) {
        double *residual = space->work;
        linalg_multiply(space->images, PLAIN, weights + k * count, PLAIN, size, count, 1, residual);
        for (size_t i = 0; i < size; i++)
            residual[i] -= values[k] * vectors[k * size + i];
        *converged = linalg_norm(residual, size, 1) <= 1e-11 * fabs(values[k]) + 1e-13 * fabs(values[0]);
    }
    return true;
}

bool krylov_leading(Context *ctx, SymmetricMap map, size_t wanted, double *values, double *vectors,
                    bool *indefinite) {
    enum { SEARCHED = 100 };
    g_auto(Subspace) space = {map, .work = mem_new(ctx, double, 2 * map.size), .random = random_stream(0, 0)};
    if (!space.work)
        return false;
    for (bool done = false; !done;) {
        /* Estimates are dear in a large space, so they are made only as it grows by an eighth. */
        for (size_t goal = MIN(space.count + space.count / 8 + 1, map.size); space.count < goal;)
            if (!extend(ctx, &space, wanted))
                return false;
        double deepest = 0;
        if (!estimate(ctx, &space, wanted, values, vectors, &done) ||
            (indefinite && !solve_projected(ctx, &space, -1, 1, &deepest, NULL)))
            return false;
        if (indefinite) {
            *indefinite = deepest > 1e-8 * values[0];
            done = done && (*indefinite || space.count >= MAX(SEARCHED, 20 * wanted));
        }
        done = done || space.count == map.size;
    }
    return true;
}
