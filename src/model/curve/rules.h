/* The operators and functions that a parameter may pass through, each with its exact derivatives. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_OPERANDS = 3 };

typedef struct {
    size_t count;
    const double *in[MOST_OPERANDS];
    double *out;
    double *slopes[MOST_OPERANDS]; /* of `out`, by each operand */
    bool needed[MOST_OPERANDS];    /* a rule may skip a costly slope that is not */
} RuleBlock;

typedef struct {
    const char *name; /* as written: "+", "exp" */
    size_t arity;
    void (*apply)(const RuleBlock *block);
    bool logical; /* it may take text too, where no parameter is involved */
} Rule;

/* NULL if there is none. `pnorm` and `dnorm` are the standard normal's, and "^2" is the square. */
const Rule *rule_find(const char *name, size_t arity);
