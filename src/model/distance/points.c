#include "model/distance/points.h"

#include "base/simd.h"
#include "numeric/decompose.h"

#include <string.h>

Points points_of_term(const ModelFrame *frame, Term term) {
    Points points = {.form = term.distance->form, .sets = term.count, .dims = term.distance->dims};
    for (size_t set = 0; set < points.sets; set++) {
        points.factors[set] = &frame->variables[term.variables[term.distance->order[set]]];
        points.first[set + 1] = points.count += (size_t)points.factors[set]->columns[0]->levels->count;
    }
    return points;
}

VECTORISED void points_partners(const Points *points, size_t set, size_t dim, size_t start, size_t count,
                                double *restrict out) {
    for (size_t step = 1; step < points->sets; step++) {
        size_t other = (set + step) % points->sets;
        const double *at = points->at + points_index(points, other, dim);
        const int32_t *codes = points_codes(points, other) + start;
        for (size_t i = 0; i < count; i++)
            out[i] = step == 1 ? at[codes[i]] : out[i] + at[codes[i]];
    }
}

void points_centre(const Points *points) {
    for (size_t dim = 0; dim < points->dims; dim++)
        for (size_t set = 0; set < points->sets; set++) {
            double *at = points->at + points_index(points, set, dim), sum = 0;
            size_t count = points_in_set(points, set);
            for (size_t i = 0; i < count; i++)
                sum += at[i];
            for (size_t i = 0; i < count; i++)
                at[i] -= sum / (double)count;
        }
}

size_t points_idle_count(const Points *points) {
    size_t dims = points->dims;
    return points->sets * dims + (points->sets == 2 ? dims * dims : dims * (dims - 1) / 2);
}

/* Moves a set along one dimension, in proportion to where it lies on another. */
static void shear(const Points *points, size_t set, size_t along, size_t by, double sign, double *move) {
    for (size_t i = 0; i < points_in_set(points, set); i++)
        move[points_index(points, set, along) + i] = sign * points->at[points_index(points, set, by) + i];
}

void points_idle_moves(const Points *points, double *moves) {
    size_t size = points_size(points);
    memset(moves, 0, points_idle_count(points) * size * sizeof *moves);
    for (size_t dim = 0; dim < points->dims; dim++)
        for (size_t set = 0; set < points->sets; set++, moves += size)
            for (size_t i = 0; i < points_in_set(points, set); i++)
                moves[points_index(points, set, dim) + i] = 1;
    bool pair = points->sets == 2;
    for (size_t p = 0; p < points->dims; p++)
        for (size_t q = pair ? 0 : p + 1; q < points->dims; q++, moves += size)
            for (size_t set = 0; set < points->sets; set++) {
                if (!pair || set == 0)
                    shear(points, set, q, p, 1, moves);
                if (!pair || set == 1)
                    shear(points, set, p, q, -1, moves);
            }
}

/* The interaction is U D Vᵀ, and each set takes the root of `share` times D. */
static bool split_interaction(Context *ctx, const Points *points, double share) {
    size_t rows = points_in_set(points, 0), columns = points_in_set(points, 1), rank = MIN(rows, columns);
    mem_auto double *table = mem_new0(ctx, double, (rows * columns + (points->count + 1) * rank));
    if (!table)
        return false;
    double *values = table + rows * columns, *left = values + rank, *right = left + rows * rank;
    for (const double *u = points->at; u < points->at + points_size(points); u += points->count)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = 0; i < rows; i++)
                table[j * rows + i] += u[i] * u[rows + j];
    if (!decompose_singular(ctx, table, rows, columns, values, left, right))
        return false;
    for (size_t dim = 0; dim < points->dims; dim++)
        for (size_t i = 0; i < points->count; i++)
            points->at[dim * points->count + i] =
                sqrt(share * values[dim]) *
                (i < rows ? left[dim * rows + i] : right[dim * columns + i - rows]);
    return true;
}

static bool turn_to_principal_axes(Context *ctx, const Points *points, double share) {
    size_t size = points_size(points), dims = points->dims;
    mem_auto double *values = mem_new(ctx, double, dims + size + dims * dims);
    if (!values)
        return false;
    double *left = values + dims, *right = left + size;
    if (!decompose_singular(ctx, points->at, points->count, dims, values, left, right))
        return false;
    for (size_t i = 0; i < size; i++)
        points->at[i] = sqrt(share) * values[i / points->count] * left[i];
    return true;
}

bool points_identify(Context *ctx, const Points *points) {
    points_centre(points);
    double share = points->form == FORM_BIADD ? 1 : 0.5;
    if (!(points->sets == 2 ? split_interaction : turn_to_principal_axes)(ctx, points, share))
        return false;
    for (double *axis = points->at; axis < points->at + points_size(points); axis += points->count) {
        double sign = axis_sign(axis, points_in_set(points, 0));
        for (size_t i = 0; i < points->count; i++)
            axis[i] = sign * axis[i] + 0.0;
    }
    return true;
}
