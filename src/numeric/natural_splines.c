/* In Green and Silverman's (1994) terms, the values g at the knots and the second derivatives γ at the inner
 * ones satisfy R γ = Qᵀ g, and the roughness is γᵀ R γ. The bends are zero at both ends, and are the singular
 * vectors of the roughness's root, which keeps the smooth ones accurate however uneven the knots are. */
#include "numeric/natural_splines.h"

#include "base/simd.h"
#include "numeric/decompose.h"
#include "numeric/tall.h"

#include <math.h>
#include <string.h>

enum { POWERS = 4 };

/* R = L Lᵀ, where L has a diagonal and one band below it. */
typedef struct {
    double *diagonal, *below;
} Band;

static double gap_after(const NaturalSplines *splines, size_t knot) {
    return splines->knots[knot + 1] - splines->knots[knot];
}

static void factor_band(const NaturalSplines *splines, Band band) {
    for (size_t i = 0; i < splines->bends; i++) {
        band.below[i] = i ? gap_after(splines, i) / 6 / band.diagonal[i - 1] : 0;
        band.diagonal[i] =
            sqrt((gap_after(splines, i) + gap_after(splines, i + 1)) / 3 - band.below[i] * band.below[i]);
    }
}

/* L⁻¹ Qᵀ g, whose squared length is the roughness. */
static void rough_parts(const NaturalSplines *splines, Band band, const double *g, double *parts) {
    for (size_t i = 0; i < splines->bends; i++) {
        double turn =
            (g[i + 2] - g[i + 1]) / gap_after(splines, i + 1) - (g[i + 1] - g[i]) / gap_after(splines, i);
        parts[i] = (turn - (i ? band.below[i] * parts[i - 1] : 0)) / band.diagonal[i];
    }
}

static double *piece_of(const NaturalSplines *splines, size_t stretch, size_t power) {
    return splines->pieces + (stretch * POWERS + power) * splines->padded;
}

/* Stretch s starts at knot s - 1; the first and the last lie beyond the knots. `g` and `second` are scratch,
 * with zeros at their ends. */
static void tabulate_bend(NaturalSplines *splines, Band band, size_t bend, double *g, double *second) {
    size_t inner = splines->bends, last = inner + 1;
    memcpy(g + 1, splines->values + bend * inner, inner * sizeof *g);
    rough_parts(splines, band, g, second + 1);
    for (size_t i = inner; i > 0; i--)
        second[i] = (second[i] - (i < inner ? band.below[i] * second[i + 1] : 0)) / band.diagonal[i - 1];
    for (size_t i = 0; i < last; i++) {
        double gap = gap_after(splines, i);
        piece_of(splines, i + 1, 0)[bend] = g[i];
        piece_of(splines, i + 1, 1)[bend] =
            (g[i + 1] - g[i]) / gap - gap * (2 * second[i] + second[i + 1]) / 6;
        piece_of(splines, i + 1, 2)[bend] = second[i] / 2;
        piece_of(splines, i + 1, 3)[bend] = (second[i + 1] - second[i]) / (6 * gap);
    }
    double gap = gap_after(splines, inner);
    piece_of(splines, 0, 1)[bend] = piece_of(splines, 1, 1)[bend];
    piece_of(splines, last + 1, 1)[bend] = gap * second[inner] / 6 - g[inner] / gap;
}

static bool find_bends(Context *ctx, NaturalSplines *splines) {
    size_t inner = splines->bends, knots = splines->knot_count;
    mem_auto double *root = mem_new0(ctx, double, 2 * inner * inner + 4 * knots);
    if (!root)
        return false;
    double *left = root + inner * inner, *g = left + inner * inner, *second = g + knots;
    Band band = {second + knots, second + 2 * knots};
    factor_band(splines, band);
    for (size_t j = 0; j < inner; g[++j] = 0) {
        g[j + 1] = 1;
        rough_parts(splines, band, g, root + j * inner);
    }
    if (!decompose_singular(ctx, root, inner, inner, splines->roughness, left, splines->values))
        return false;
    for (size_t bend = 0; bend < inner; bend++) {
        splines->roughness[bend] *= splines->roughness[bend];
        tabulate_bend(splines, band, bend, g, second);
    }
    return true;
}

/* The sums of the powers in each stretch give every function's mean at once. */
static void centre(NaturalSplines *splines, const double *x, size_t count, double *means) {
    for (size_t stretch = 1, row = 0; stretch <= splines->knot_count; stretch++) {
        double start = splines->knots[stretch - 1], sums[POWERS] = {0};
        double end = stretch < splines->knot_count ? splines->knots[stretch] : INFINITY;
        for (; row < count && natural_splines_place(splines, x[row]) < end; row++) {
            double t = natural_splines_place(splines, x[row]) - start;
            sums[0]++;
            sums[1] += t;
            sums[2] += t * t;
            sums[3] += t * t * t;
        }
        splines->line_mean += (sums[0] * start + sums[1]) / (double)count;
        for (size_t power = 0; power < POWERS; power++)
            for (size_t bend = 0; bend < splines->bends; bend++)
                means[bend] += piece_of(splines, stretch, power)[bend] * sums[power] / (double)count;
    }
    for (size_t stretch = 0; stretch <= splines->knot_count; stretch++)
        for (size_t bend = 0; bend < splines->bends; bend++)
            piece_of(splines, stretch, 0)[bend] -= means[bend];
}

NaturalSplines *natural_splines_new(Context *ctx, Arena *arena, const double *knots, size_t knot_count,
                                    const double *x, size_t count) {
    size_t bends = knot_count - 2, padded = (bends + QUAD - 1) / QUAD * QUAD;
    NaturalSplines *splines = arena_make(arena, NaturalSplines, 1);
    *splines =
        (NaturalSplines){knot_count,
                         bends,
                         knots[0] / 2,
                         knots[knot_count - 1] / 2 - knots[0] / 2,
                         arena_make(arena, double, knot_count),
                         arena_make(arena, double, bends),
                         arena_array(ctx, arena, double, bends *bends),
                         .padded = padded,
                         .pieces = arena_array(ctx, arena, double, (knot_count + 1) * POWERS * padded)};
    for (size_t i = 0; i < knot_count; i++)
        splines->knots[i] = natural_splines_place(splines, knots[i]);
    if (!splines->values || !splines->pieces || !find_bends(ctx, splines))
        return NULL;
    centre(splines, x, count, arena_make(arena, double, bends));
    return splines;
}

/* A row needs only the four coefficients of its own stretch, and takes a vector of bends at a time. */
VECTORISED void natural_splines_evaluate(const NaturalSplines *splines, const double *x, size_t count,
                                         double *out, size_t stride) {
    const NaturalSplines own = *splines;
    double distances[TALL_BLOCK];
    int64_t stretches[TALL_BLOCK];
    for (size_t i = 0; i < count; i++) {
        distances[i] = natural_splines_place(&own, x[i]);
        out[i] = distances[i] - own.line_mean;
        stretches[i] = 0;
    }
    for (size_t knot = 0; knot < own.knot_count; knot++)
        for (size_t i = 0; i < count; i++)
            stretches[i] += distances[i] >= own.knots[knot];
    for (size_t i = 0; i < count; i++)
        distances[i] -= own.knots[stretches[i] - (stretches[i] > 0)];
    size_t step = own.padded / QUAD;
    for (size_t first = 0; first < own.bends; first += QUAD) {
        size_t lanes = MIN(own.bends - first, QUAD);
        double *columns = out + (first + 1) * stride;
        for (size_t i = 0; i < count; i++) {
            const Quad *piece = (const Quad *)(piece_of(&own, (size_t)stretches[i], 0) + first);
            double t = distances[i];
            Quad bends = piece[0] + t * (piece[step] + t * (piece[2 * step] + t * piece[3 * step]));
#pragma GCC unroll 4
            for (size_t lane = 0; lane < QUAD; lane++)
                if (lane < lanes)
                    columns[lane * stride + i] = bends[lane];
        }
    }
}

/* The line through the two ends is taken off first. */
void natural_splines_reader(const NaturalSplines *splines, size_t bend, double *weights) {
    size_t last = splines->knot_count - 1;
    weights[0] = weights[last] = 0;
    for (size_t i = 1; i < last; i++) {
        weights[i] = splines->values[bend * splines->bends + i - 1];
        weights[0] -= weights[i] * (1 - splines->knots[i]);
        weights[last] -= weights[i] * splines->knots[i];
    }
}
