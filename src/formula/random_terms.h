/* `(x | g)` in a formula: effects that vary at random from group to group. */
#pragma once

#include "formula/terms.h"

enum { MOST_RANDOM_TERMS = 30 };

/* Its variables are among a frame's extras: those of its effects, and then its keys. */
typedef struct {
    const char *text;  /* "(x | h:k)" */
    const char *group; /* "h:k" */
    Formula effects;   /* with no nodes */
    size_t first_extra;
    size_t key_count; /* each combination of the keys is a group */
} RandomTerm;

typedef struct {
    RandomTerm *terms;
    size_t count;
    const Node **extras;
    size_t extra_count;
} RandomTerms;

/* A bar before a condition, as in `a > 1 | b > 1`, is only "or". */
bool is_random_term(const Node *node);

/* Adds the terms that a formula's bars stand for: `(1 | h/k)` is two, and so is `(x || g)`. */
bool random_terms_read(const Scope *scope, Arena *arena, const Formula *formula, RandomTerms *random);

static inline size_t random_first_key(const RandomTerm *term) {
    return term->first_extra + term->effects.variable_count;
}
