/* A mosaic (Hartigan and Kleiner 1981): a rectangle is cut into bands, one under another, and each band into
 * tiles, so that a tile's area is its cell's count. Tiles are shaded by their residuals (Friendly 1994). */
#pragma once

#include "frame/levels.h"

typedef struct {
    const char *name;
    const Levels *levels;
} MosaicFactor;

/* The factors that cut one way, each within the one before. */
typedef struct {
    const MosaicFactor *factors;
    size_t factor_count;
    size_t pieces; /* the product of their levels */
} MosaicSide;

typedef struct Mosaic {
    MosaicSide down, across;
    const double *counts, *residuals; /* band by band */
} Mosaic;

typedef enum { SHADE_FAR_FEWER, SHADE_FEWER, SHADE_EXPECTED, SHADE_MORE, SHADE_FAR_MORE } MosaicShade;

static inline MosaicShade mosaic_shade(double residual) {
    return (MosaicShade)((residual > -4) + (residual > -2) + (residual >= 2) + (residual >= 4));
}

/* How many pieces in a row share a level of this factor. */
static inline size_t mosaic_run(MosaicSide side, size_t factor) {
    size_t run = 1;
    while (++factor < side.factor_count)
        run *= (size_t)side.factors[factor].levels->count;
    return run;
}

static inline const char *mosaic_level(MosaicSide side, size_t factor, size_t piece) {
    const Levels *levels = side.factors[factor].levels;
    return levels_text(levels, (int32_t)(piece / mosaic_run(side, factor) % (size_t)levels->count));
}
