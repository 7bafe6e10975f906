/* Scalars and named results. A set of names may lie over another, hiding and adding to it without changing
 * it: that is how a failed statement, or a pass of `repeat`, leaves nothing behind. */
#pragma once

#include "base/text.h"
#include "result/result.h"

typedef struct {
    char *name;
    Result *result; /* NULL for a scalar */
    Value value;
    bool names_column; /* a loop's scalar, whose lone {v} stands for the column of that name */
} Binding;

typedef struct Names {
    const struct Names *under;
    Binding *bindings; /* in the order first made */
    size_t count;
    GHashTable *positions; /* once there are many */
} Names;

void names_clear(Names *names);

/* Valid until that layer next changes. */
const Binding *names_find(const Names *names, const char *name);

/* NULL if the name is a scalar's, is unknown, or is itself NULL. */
static inline const Result *names_find_result(const Names *names, const char *name) {
    const Binding *binding = name ? names_find(names, name) : NULL;
    return binding ? binding->result : NULL;
}

void names_set_result(Names *names, const char *name, const Result *result);
void names_set_scalar(Names *names, const char *name, Value value, bool names_column);

/* Takes a name out of this layer. */
void names_remove(Names *names, const char *name);

/* Sets every name of the layer `from` in `into`. */
void names_merge(Names *into, const Names *from);

/* Every binding that is not hidden, lowest layer first. */
GPtrArray *names_list(const Names *names);

void names_suggest(const Names *names, Suggestion *suggestion, bool scalars, bool results);
