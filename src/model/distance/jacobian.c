#include "model/distance/jacobian.h"

typedef struct {
    const Points *points;
    size_t set, dim;
} Coordinate;

typedef struct {
    TallMatrix matrix;
    const TallMatrix *design;
    const Coordinate *coordinates; /* for each slot after the design's */
} Jacobian;

static void load(const void *source, TallBlock *block) {
    const Jacobian *jacobian = source;
    jacobian->design->load(jacobian->design->source, block);
    const Coordinate *of = jacobian->coordinates;
    for (size_t s = jacobian->design->slot_count; s < jacobian->matrix.slot_count; s++, of++) {
        double *slopes = block->number_space + (jacobian->matrix.dense_count + s) * block->stride;
        points_partners(of->points, of->set, of->dim, block->start, block->count, slopes);
        block->cells[s] = points_codes(of->points, of->set) + block->start;
        block->scales[s] = slopes;
    }
}

/* One column for each level. */
static Slot slot_from(Arena *arena, size_t first, size_t levels) {
    size_t *starts = arena_make(arena, size_t, levels + 1);
    SlotEntry *entries = arena_make(arena, SlotEntry, levels);
    for (size_t level = 0; level < levels; level++) {
        entries[level] = (SlotEntry){(uint32_t)(first + level), 1};
        starts[level + 1] = level + 1;
    }
    return (Slot){levels, true, starts, entries};
}

const TallMatrix *jacobian_new(Arena *arena, const Likelihood *likelihood, const DistanceEstimate *estimate) {
    Jacobian *jacobian = arena_make(arena, Jacobian, 1);
    const TallMatrix *design = jacobian->design = &likelihood->design->matrix;
    TallMatrix *matrix = &jacobian->matrix;
    *matrix = *design;
    matrix->load = load;
    matrix->source = jacobian;
    Slot *slots = NULL;
    size_t slot_count = 0;
    for (size_t s = 0; s < design->slot_count; s++)
        *arena_push(arena, slots, slot_count) = design->slots[s];
    Coordinate *coordinates = NULL;
    size_t count = 0;
    for (const Points *points = estimate->terms; points < estimate->terms + likelihood->term_count; points++)
        for (size_t dim = 0; dim < points->dims; dim++)
            for (size_t set = 0; set < points->sets; matrix->columns += points_in_set(points, set++)) {
                *arena_push(arena, coordinates, count) = (Coordinate){points, set, dim};
                *arena_push(arena, slots, slot_count) =
                    slot_from(arena, matrix->columns, points_in_set(points, set));
            }
    matrix->slots = slots;
    matrix->slot_count = slot_count;
    jacobian->coordinates = coordinates;
    return matrix;
}

/* Inner products are homogeneous of degree two, so their slopes times the coordinates give them twice. */
void jacobian_coefficients(const Likelihood *likelihood, const DistanceEstimate *estimate,
                           double *coefficients) {
    for (size_t j = 0; j < estimate->size; j++)
        coefficients[j] = estimate->parameters[j] * (j < likelihood->design->matrix.columns ? 1 : 0.5);
}

/* Holds enough coordinates to stop every idle move, so that the solver need not find those for itself: one
 * point of each set, and in the first set a further point for each dimension, or of a triad half as much. */
static void pin(const Points *points, bool *held) {
    for (size_t dim = 0; dim < points->dims; dim++) {
        for (size_t set = 0; set < points->sets; set++)
            held[points_index(points, set, dim)] = true;
        for (size_t level = 1; level <= (points->sets == 2 ? points->dims : dim); level++)
            held[points_index(points, 0, dim) + level] = true;
    }
}

bool jacobian_rank(Context *ctx, const Likelihood *likelihood, const DistanceEstimate *shape, size_t *rank) {
    g_autoptr(Arena) arena = arena_new();
    DistanceEstimate *arbitrary = estimate_new(ctx, arena, likelihood, shape, NULL);
    LeastSquares *lsq = arbitrary ? lsq_new(ctx, arena, jacobian_new(arena, likelihood, arbitrary)) : NULL;
    if (!lsq)
        return false;
    Random random = random_stream(0, 0);
    for (size_t j = 0; j < arbitrary->size; j++)
        arbitrary->parameters[j] = random_uniform(&random) - 0.5;
    for (const Points *points = arbitrary->terms; points < arbitrary->terms + likelihood->term_count;
         points++)
        pin(points, arbitrary->held + (points->at - arbitrary->parameters));
    lsq->responses.weights = likelihood->response.weights;
    lsq->left_out = arbitrary->held;
    lsq->rough_residuals = true;
    bool ok = lsq_solve(ctx, lsq);
    *rank = lsq->rank;
    return ok;
}
