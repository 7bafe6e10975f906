/* A formula expanded into terms, by R's rules. */
#pragma once

#include "lang/scope.h"

enum { MOST_TERMS = 10000, MOST_COEFFICIENTS = 10000 };

/* A set of variables, by their positions in the formula, rising. */
typedef struct {
    const size_t *variables;
    size_t count;
    uint64_t signature; /* bit (position % 64) for each, to reject most comparisons at once */
} Term;

typedef struct {
    const Node *response;   /* NULL in `~ a + b` */
    const Node **variables; /* those that a term uses, in the order first written */
    const char **names;
    size_t variable_count;
    Term *terms; /* by degree, then as written */
    size_t term_count;
    bool intercept;
    const Node **offsets;
    size_t offset_count;
} Formula;

/* `.` is the table's columns, but for those in the response or in `not_in_dot` (which may be NULL). The nodes
 * are borrowed from `node`; all else is in the arena. */
bool formula_expand(const Scope *scope, Arena *arena, const Node *node, const Node *not_in_dot,
                    Formula *formula);

bool term_contains(Term outer, Term inner);

/* Whether `outer` has every variable of `inner` but, perhaps, `variable`. */
bool term_contains_but(Term outer, Term inner, size_t variable);

/* "a:b" */
const char *term_name(Arena *arena, const Formula *formula, Term term);

/* The right-hand side as expanded: "a + b + a:b", or "1". */
const char *formula_terms_text(Arena *arena, const Formula *formula);

/* The same formula with only the terms marked, and the variables that they use; it has no nodes for those.
 * `origins` (may be NULL) receives each one's former position. */
Formula formula_keeping(Arena *arena, const Formula *formula, const bool *kept, size_t *origins);
