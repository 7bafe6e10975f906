#include "model/distance/tangent.h"

#include "base/simd.h"

#include <string.h>

/* Gauss-Jordan elimination: each constraint comes to fix one coordinate, its pivot, from those that are free.
 */
static void eliminate(double *constraints, size_t count, size_t size, size_t *pivots, bool *fixed) {
    for (size_t c = 0; c < count; c++) {
        double *row = constraints + c * size;
        size_t pivot = SIZE_MAX;
        for (size_t j = 0; j < size; j++)
            if (!fixed[j] && (pivot == SIZE_MAX || fabs(row[j]) > fabs(row[pivot])))
                pivot = j;
        fixed[pivots[c] = pivot] = true;
        double largest = row[pivot];
        for (size_t j = 0; largest != 0 && j < size; j++)
            row[j] /= largest;
        for (double *other = constraints; other < constraints + count * size; other += size) {
            double times = other == row ? 0 : other[pivot];
            for (size_t j = 0; times != 0 && j < size; j++)
                other[j] -= times * row[j];
        }
    }
}

/* After the first, the directions are all those at right angles to it and to the idle moves. To first order
 * they keep the sets centred and, where there are two, equally spread. */
bool tangent_find(Context *ctx, Arena *arena, Tangent *tangent) {
    const Points *points = &tangent->points;
    size_t size = points_size(points), count = points_idle_count(points) + 1;
    tangent->width = size - count + 1;
    g_autoptr(Arena) scratch = arena_new();
    double *constraints = arena_array(ctx, scratch, double, (count * size));
    double *direction = tangent->directions = arena_array(ctx, arena, double, (tangent->width * size));
    if (!constraints || !direction)
        return false;
    points_idle_moves(points, constraints);
    for (size_t j = 0; j < size; j++)
        constraints[(count - 1) * size + j] = direction[j] = points->at[j] / 2;
    size_t *pivots = arena_make(scratch, size_t, count);
    bool *fixed = arena_make(scratch, bool, size);
    eliminate(constraints, count, size, pivots, fixed);
    for (size_t j = 0; j < size; j++) {
        if (fixed[j])
            continue;
        direction += size;
        direction[j] = 1;
        for (size_t c = 0; c < count; c++)
            direction[pivots[c]] = -constraints[c * size + j];
    }
    return true;
}

typedef struct {
    Design design;
    const TallMatrix *ordinary;
    Tangent *tangents; /* with this frame's factors */
    size_t count;
} Widened;

/* The slope of the term against the coordinate, on one dimension, of each row's point in one set. */
static void load_slopes(const Points *points, size_t set, size_t dim, const TallBlock *block,
                        double *slopes) {
    points_partners(points, set, dim, block->start, block->count, slopes);
    const double *own = points->at + points_index(points, set, dim);
    const int32_t *codes = points_codes(points, set) + block->start;
    for (size_t i = 0; points->form != FORM_BIADD && i < block->count; i++)
        slopes[i] = 2 * (slopes[i] - (double)(points->sets - 1) * own[codes[i]]);
}

static bool all_zero(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0)
            return false;
    return true;
}

VECTORISED static void load_term(const Tangent *tangent, const TallBlock *block, double *restrict columns) {
    const Points *points = &tangent->points;
    double slopes[TALL_BLOCK];
    memset(columns, 0, tangent->width * block->stride * sizeof *columns);
    for (size_t dim = 0; dim < points->dims; dim++)
        for (size_t set = 0; set < points->sets; set++) {
            load_slopes(points, set, dim, block, slopes);
            const int32_t *codes = points_codes(points, set) + block->start;
            for (size_t c = 0; c < tangent->width; c++) {
                const double *moves =
                    tangent->directions + c * points_size(points) + points_index(points, set, dim);
                if (all_zero(moves, points_in_set(points, set)))
                    continue;
                for (size_t i = 0; i < block->count; i++)
                    columns[c * block->stride + i] += slopes[i] * moves[codes[i]];
            }
        }
}

static void load(const void *source, TallBlock *block) {
    const Widened *widened = source;
    widened->ordinary->load(widened->ordinary->source, block);
    /* The slots' space comes after that of the dense columns, which are now more. */
    for (size_t s = widened->ordinary->slot_count; s-- > 0;)
        if (block->scales[s])
            block->scales[s] =
                memmove(block->number_space + (widened->design.matrix.dense_count + s) * block->stride,
                        block->scales[s], block->count * sizeof(double));
    size_t next = widened->ordinary->dense_count;
    for (const Tangent *tangent = widened->tangents; tangent < widened->tangents + widened->count;
         tangent++) {
        load_term(tangent, block, block->number_space + next * block->stride);
        for (size_t c = 0; c < tangent->width; c++, next++)
            block->dense[next] = block->number_space + next * block->stride;
    }
}

Design *tangent_design(Context *ctx, Arena *arena, const ModelFrame *frame, bool sum_to_zero,
                       const Tangent *tangents) {
    const Design *ordinary = design_new(ctx, arena, frame, sum_to_zero);
    if (!ordinary)
        return NULL;
    const Formula *formula = &frame->formula;
    size_t first = formula_ordinary_count(formula), count = formula->term_count - first, added = 0;
    for (size_t t = 0; t < count; t++)
        added += tangents[t].width;
    Widened *widened = arena_make(arena, Widened, 1);
    *widened = (Widened){*ordinary, &ordinary->matrix, arena_make(arena, Tangent, count), count};
    Design *design = &widened->design;
    TallMatrix *matrix = &design->matrix;
    size_t *dense = arena_make(arena, size_t, matrix->dense_count + added);
    matrix->dense_columns = memcpy(dense, matrix->dense_columns, matrix->dense_count * sizeof *dense);
    design->names = memcpy(arena_make(arena, const char *, matrix->columns + added), design->names,
                           matrix->columns * sizeof *design->names);
    matrix->load = load;
    matrix->source = widened;
    for (size_t t = 0; t < count; t++) {
        Term term = formula->terms[first + t];
        widened->tangents[t] = tangents[t];
        widened->tangents[t].points = points_of_term(frame, term);
        widened->tangents[t].points.at = tangents[t].points.at;
        for (size_t c = 0; c < tangents[t].width; c++) {
            design->names[matrix->columns] = term.distance->name;
            dense[matrix->dense_count++] = matrix->columns++;
        }
        design->term_starts[first + t + 1] = matrix->columns;
    }
    return design;
}
