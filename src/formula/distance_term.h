/* `dist`, `biadd` and `triad` in a formula: interactions that are fitted as points for their factors' levels.
 */
#pragma once

#include "lang/scope.h"

typedef enum { FORM_DIST, FORM_BIADD, FORM_TRIAD } DistanceForm;

enum { MOST_SETS = 3 };

typedef struct {
    DistanceForm form;
    const char *name; /* "dist(a, b, 2)" */
    size_t sets, dims;
    size_t order[MOST_SETS]; /* the factors as written, by their places among the term's variables */
} DistanceTerm;

bool is_distance_term(const Node *node);

/* Its factors are the call's first `sets` arguments. The caller sets their `order`. */
DistanceTerm *distance_term_read(const Scope *scope, Arena *arena, const Node *call);
