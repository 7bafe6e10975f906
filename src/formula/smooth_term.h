/* `s` and `lo` in a formula: curves whose shape is left to the data. */
#pragma once

#include "lang/scope.h"

typedef enum { SMOOTHER_PENALISED, SMOOTHER_FIXED_DF, SMOOTHER_LOESS } Smoother;

typedef struct {
    Smoother smoother;
    const char *name;      /* without its options: "s(x)" */
    const char *written;   /* with them: "s(x, df=3)" */
    const char *predictor; /* "x" */
    size_t knots;          /* of a penalised spline */
    double df;             /* of a fixed one, counting its straight line */
    double span;           /* of a loess */
    int degree;
} SmoothTerm;

bool is_smooth_term(const Node *node);

/* `x` receives the expression that it smooths. */
SmoothTerm *smooth_term_read(const Scope *scope, Arena *arena, const Node *call, const Node **x);

bool smooth_terms_equal(const SmoothTerm *a, const SmoothTerm *b);
