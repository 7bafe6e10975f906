/* What the commands that change a table share. */
#pragma once

#include "command/call.h"

/* Notes how many rows `if` leaves out of the new table. */
void edit_note_condition(const Call *call);

/* The rows that `if` chose, with that note, and any labels as a first column. Kept in the call's arena. */
const Table *edit_source(const Call *call);

/* Hands over a table made from edit_source, with its labels as labels again. */
bool edit_give_labelled(Call *call, Table *table, const char *what);

/* Refuses an `if`, saying `why` it has no meaning. */
bool edit_forbid_condition(const Call *call, const char *why);

/* The positions in `table` that are not in the choice. */
Choice edit_complement(const Call *call, const Table *table, Choice choice);

/* The position in `table` of the column that an option names, or else of `fallback`. */
size_t edit_option_column(const Call *call, const Table *table, const char *option, const char *fallback);

/* As eval_column, but missing in the rows that `by=` leaves in no group. */
const Column *edit_eval_in_groups(const Scope *scope, const Node *node);

/* Before an expression is evaluated for many columns: works out once its calls that read many and have no
 * `.`, such as rowsum(sp*), and keeps them in the call's scope. */
bool edit_share_calls(Call *call, const Node *node);

/* "1 row", "2 rows", in the call's arena. */
const char *edit_count(const Call *call, size_t count, const char *noun);

/* A second table that an argument names, with its labels as a column. The call keeps it. */
Table *edit_other_table(const Call *call, const Node *name);
