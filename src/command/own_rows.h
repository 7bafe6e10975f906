/* Reading columns at the rows of an earlier result. */
#pragma once

#include "command/call.h"
#include "formula/model_frame.h"

/* The rows that a result was made on. */
typedef struct {
    const Table *source;
    const Rows *rows;  /* in the source */
    const char *maker; /* its command */
    bool needs_all;    /* `if` cannot choose among them */
} OwnRows;

/* A scope on those rows, in their order; fewer only if `if` or `data=` chose them. The current table has any
 * columns made since, so it serves while it has all the rows. Otherwise the source does, and a newer column
 * in the expressions to be `read` (either may be NULL) is refused. */
bool own_rows_scope(Call *call, OwnRows own, const Node *const read[2], Scope *scope);

/* The terms after the `~` of a formula, with `extra` (may be NULL) as the frame's only extra. `picked`
 * receives the places of its rows among the result's. Sets the values `n` and `dropped`. All is in the call's
 * arena. */
const ModelFrame *own_rows_terms(Call *call, OwnRows own, const Node *formula, const Node *extra,
                                 const Rows **picked);
