/* A formula expanded into terms, by R's rules. */
#pragma once

#include "formula/distance_term.h"
#include "formula/smooth_term.h"

enum { MOST_TERMS = 10000, MOST_COEFFICIENTS = 10000 };

/* A set of variables, by their positions in the formula, rising. */
typedef struct {
    const size_t *variables;
    size_t count;
    uint64_t signature;           /* bit (position % 64) for each, to reject most comparisons at once */
    const DistanceTerm *distance; /* NULL for an ordinary term */
    const SmoothTerm *smooth;     /* likewise; its one variable is its predictor, under the term's name */
} Term;

typedef struct {
    const Node *response;   /* NULL in `~ a + b` */
    const Node **variables; /* those that a term uses, in the order first written */
    const char **names;
    size_t variable_count;
    Term *terms; /* by degree, then as written; smooths and distance terms come last */
    size_t term_count;
    bool intercept;
    const Node **offsets;
    size_t offset_count;
    const Node **bars; /* see random_terms.h */
    size_t bar_count;
} Formula;

/* `.` is the table's columns, but for those in the response or in `not_in_dot` (which may be NULL). The nodes
 * are borrowed from `node`; all else is in the arena. */
bool formula_expand(const Scope *scope, Arena *arena, const Node *node, const Node *not_in_dot,
                    Formula *formula);

/* How many terms come before the smooths and the distance terms. */
static inline size_t formula_ordinary_count(const Formula *formula) {
    size_t count = formula->term_count;
    while (count > 0 && (formula->terms[count - 1].distance || formula->terms[count - 1].smooth))
        count--;
    return count;
}

static inline bool formula_has_distances(const Formula *formula) {
    return formula->term_count > 0 && formula->terms[formula->term_count - 1].distance;
}

bool term_contains(Term outer, Term inner);

/* Whether `outer` has every variable of `inner` but, perhaps, `variable`. */
bool term_contains_but(Term outer, Term inner, size_t variable);

/* "a:b" */
const char *term_name(Arena *arena, const Formula *formula, Term term);

/* The right-hand side as expanded: "a + b + a:b", or "1". */
const char *formula_terms_text(Arena *arena, const Formula *formula);

/* The same with each smooth's options, so that it can be fitted again. */
const char *formula_terms_written(Arena *arena, const Formula *formula);

/* The same formula with only the terms marked, and the variables that they use; it has no nodes for those.
 * `origins` (may be NULL) receives each one's former position. */
Formula formula_keeping(Arena *arena, const Formula *formula, const bool *kept, size_t *origins);
