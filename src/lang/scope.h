/* What the names in an expression mean, and the rows that it runs on. */
#pragma once

#include "base/random.h"
#include "frame/groups.h"
#include "lang/names.h"
#include "lang/node.h"

typedef struct {
    Context *ctx;
    Arena *arena; /* outlives whatever is evaluated; borrowed texts and columns are kept here */
    const Names *names;
    Random *random;
    const Table *table;   /* NULL if none is open */
    const Rows *rows;     /* those chosen by `if` or a group */
    const Groups *groups; /* of the chosen rows: summaries are then taken within them */
    const char *dot;      /* the column that `.` stands for */
    bool one_value;       /* one value is wanted, so a random function outside a summary draws once */
    GHashTable *known;    /* calls already worked out on these rows, from Node to Column; may be NULL */
} Scope;

static inline size_t scope_rows(const Scope *scope) {
    return scope->rows ? scope->rows->count : scope->table ? scope->table->rows : 0;
}

static inline Grouping scope_grouping(const Scope *scope) {
    return scope->groups ? scope->groups->by : one_group(scope_rows(scope));
}

/* The same names, on all the rows of another table. */
static inline Scope scope_on(const Scope *scope, const Table *table, const Rows *rows) {
    return (Scope){scope->ctx, scope->arena, scope->names, scope->random, table, rows, NULL, NULL, false};
}

/* Refuses, with the way out, if no table is open. */
static inline bool scope_require_table(const Scope *scope, Span span) {
    return scope->table ||
           refuse_at(scope->ctx, span,
                     "no table is open; open one with `use \"file.csv\"`, or try `use anxiety`");
}
