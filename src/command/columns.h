/* What many commands do with the columns that they are given. What these return is in the call's arena. */
#pragma once

#include "command/call.h"

/* The columns that a `by=` names, on the scope's rows. */
const Table *by_columns(const Scope *scope, const Node *by);

/* As call_columns. If none was named, those of `by=` are left out, as they are constant within a group. */
const Table *chosen_columns(const Call *call, unsigned suits);
/* The same for numbers, of which an infinite one is refused. */
const Table *chosen_numbers(const Call *call);

/* The rows with no missing value. Sets the value `dropped`, with a note. */
const Table *complete_rows(Call *call, const Table *data);
/* Refuses a number column with an infinite value. */
bool require_finite(const Call *call, const Table *data);

/* Either or both of those for number columns, in one pass where there is nothing to find. */
typedef enum { WANT_COMPLETE = 1 << 0, WANT_FINITE = 1 << 1 } RowsWanted;
const Table *usable_rows(Call *call, const Table *data, unsigned wanted);

/* Gives a column these cells on the scope's rows. Its other rows keep what they had, or are missing. */
bool put_chosen_rows(const Scope *scope, Table *table, const char *name, const Column *cells);
