/* The number of marked things among those drawn without replacement. All counts are whole, up to 2^53. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

/* Chances or statistics that agree to this relative size are tied, in spite of rounding. */
#define TIE_TOLERANCE 1e-7

typedef struct {
    double marked, unmarked, drawn;
} Urn;

/* log(k!), looked up where k is small enough for a table. */
typedef struct {
    const double *table;
    size_t count;
} LogFactorials;

bool log_factorials_up_to(Context *ctx, Arena *arena, double largest, LogFactorials *factorials);

/* The chance of all the outcomes that are no more likely than `observed`. */
double hypergeometric_two_sided(Urn urn, double observed);

double hypergeometric_draw(Random *random, Urn urn, LogFactorials factorials);
