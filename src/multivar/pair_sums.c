#include "multivar/pair_sums.h"

#include "base/simd.h"
#include "numeric/vector_math.h"

#include <float.h>
#include <stdbool.h>
#include <string.h>

typedef double Sums[TILE_ROWS][PANEL_ROWS];

/* Runs a statement for each column and pair, on `x`, `y`, and the pair's place [a][b]. */
#define SUM_OVER(tile, statement)                                                                            \
    for (size_t column = 0; column < (tile)->columns; column++) {                                            \
        _Pragma("GCC unroll 4") for (size_t a = 0; a < TILE_ROWS; a++) {                                     \
            double x = (tile)->left[column * PANEL_ROWS + a];                                                \
            _Pragma("omp simd") for (size_t b = 0; b < PANEL_ROWS; b++) {                                    \
                double y = (tile)->right[column * PANEL_ROWS + b];                                           \
                statement;                                                                                   \
            }                                                                                                \
        }                                                                                                    \
    }

#define EACH_PAIR                                                                                            \
    for (size_t a = 0; a < TILE_ROWS; a++)                                                                   \
        for (size_t b = 0; b < PANEL_ROWS; b++)

VECTORISED void sum_gaps(PairTile *tile) {
    Sums sums = {0};
    SUM_OVER(tile, sums[a][b] += fabs(x - y))
    memcpy(tile->values, sums, sizeof sums);
}

VECTORISED void sum_lessers(PairTile *tile) {
    Sums sums = {0};
    SUM_OVER(tile, sums[a][b] += x < y ? x : y)
    memcpy(tile->values, sums, sizeof sums);
}

/* The widest gap of each pair, as a unit in which no power of a gap is out of range. */
VECTORISED static void find_units(const PairTile *tile, Sums units) {
    Sums widest;
    EACH_PAIR widest[a][b] = DBL_MIN;
    SUM_OVER(tile, widest[a][b] = fabs(x - y) > widest[a][b] ? fabs(x - y) : widest[a][b])
    memcpy(units, widest, sizeof widest);
}

static inline double power_of(double base, double power) {
    double exponent = power * log(base > DBL_MIN ? base : DBL_MIN);
    double value = exp(exponent > -700 ? exponent : -700);
    return base > 0 ? value : 0;
}

VECTORISED void root_of_powers(PairTile *tile) {
    Sums sums = {0}, units;
    double power = tile->power;
    find_units(tile, units);
    SUM_OVER(tile, sums[a][b] += power_of(fabs(x - y) / units[a][b], power))
    EACH_PAIR tile->values[a][b] = units[a][b] * power_of(sums[a][b], 1 / power);
}

static inline bool is_safe_square(double square) {
    return (square > 0x1p-900) & (square < INFINITY);
}

VECTORISED void root_of_squares(PairTile *tile) {
    Sums sums = {0};
    SUM_OVER(tile, sums[a][b] += (x - y) * (x - y))
    long unsafe = 0;
    EACH_PAIR {
        tile->values[a][b] = sqrt(sums[a][b]);
        unsafe |= !is_safe_square(sums[a][b]);
    }
    if (!unsafe)
        return;
    Sums scaled = {0}, units;
    find_units(tile, units);
    SUM_OVER(tile, scaled[a][b] += (x - y) / units[a][b] * ((x - y) / units[a][b]))
    EACH_PAIR if (!is_safe_square(sums[a][b])) tile->values[a][b] = units[a][b] * sqrt(scaled[a][b]);
}

static inline void count_term(double term, double *sum, double *count) {
    *sum += isnan(term) ? 0 : term;
    *count += isnan(term) ? 0 : 1;
}

VECTORISED void mean_relative_gap(PairTile *tile) {
    Sums sums = {0}, counts = {0};
    SUM_OVER(tile, count_term(fabs(x - y) / (x + y), &sums[a][b], &counts[a][b]))
    EACH_PAIR tile->values[a][b] = sums[a][b] / counts[a][b];
}

VECTORISED void mean_capped_gap(PairTile *tile) {
    Sums sums = {0}, counts = {0};
    SUM_OVER(tile, count_term(fabs(x - y) > 1 ? 1 : fabs(x - y), &sums[a][b], &counts[a][b]))
    EACH_PAIR tile->values[a][b] = sums[a][b] / counts[a][b];
}
