/* A table is a list of named columns of one length. Like a column, it never changes once it is shared, so a
 * changed table is a new list of mostly the same columns. */
#pragma once

#include "frame/column.h"

#define NO_COLUMN SIZE_MAX

/* Stands for the rows of a table as first made. Tables with the same origin can be aligned by row ids. */
typedef struct {
    RefCount refs;
    size_t rows;
} Origin;

typedef struct {
    RefCount refs;
    size_t rows, count;
    Column **columns;
    Levels *names;  /* column i has level i for its name */
    Column *labels; /* names the rows, or NULL; it is not one of the columns */
    char *labels_name;
    Origin *origin;
    Rows *ids; /* each row's position in the origin */
    size_t room;
} Table;

/* No columns yet, and an origin of its own. */
Table *table_new(size_t rows);
/* No columns yet, and the rows of `table` (ids and labels) that `rows` picks. */
Table *table_on_rows(Context *ctx, const Table *table, const Rows *rows);
/* All the columns, at `rows`; with NULL, a copy that its maker may change. */
Table *table_take(Context *ctx, const Table *table, const Rows *rows);
/* The columns at these positions, at `rows`. */
Table *table_select(Context *ctx, const Table *table, const size_t *positions, size_t count,
                    const Rows *rows);

Table *table_ref(const Table *table);
void table_unref(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_unref)

/* Hands the caller's reference to an arena; NULL passes through. */
static inline Table *table_keep(Arena *arena, Table *table) {
    return arena_own(arena, table, table_unref);
}

static inline const char *table_name(const Table *table, size_t position) {
    return levels_text(table->names, (int32_t)position);
}

/* NO_COLUMN if it is not there. */
size_t table_find(const Table *table, const char *name);
/* As table_find, with an error that suggests a near name. */
size_t table_require(Context *ctx, const Table *table, const char *name);
/* Borrowed; NULL if it is not there. Finds the labels too. */
Column *table_column(const Table *table, const char *name);

/* For the maker: adds a column, or replaces the one of that name. It takes over the caller's reference, and
 * fails on NULL, so `table_set(ctx, t, "x", column_take(...))` needs one check. */
bool table_set(Context *ctx, Table *table, const char *name, Column *column);
/* As table_set, but a name that is taken gets _2, _3, ... */
bool table_add(Context *ctx, Table *table, const char *name, Column *column);
/* Adds a column of missing numbers, and returns its cells for the maker to fill. */
double *table_add_numbers(Context *ctx, Table *table, const char *name);
/* For the maker; takes over the reference. */
void table_set_labels(Table *table, const char *name, Column *labels);

/* For the maker: its rows are `ids` in the origin of `other`. Takes over the reference to the ids. */
void table_set_origin(Table *table, const Table *other, Rows *ids);

/* For each row of `table` that `rows` picks, its position in `other`, or NO_ROW. Both have one origin. */
Rows *table_match_rows(Context *ctx, const Table *table, const Rows *rows, const Table *other);

/* The tables one under another, columns matched by name; a table without one is missing there. */
Table *table_stack(Context *ctx, Table *const *parts, size_t count);
