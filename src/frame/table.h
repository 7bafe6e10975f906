/* A table is a list of named columns of one length. Like a column, it never changes once it is shared, so a
 * changed table is a new list of mostly the same columns. */
#pragma once

#include "frame/column.h"

#define NO_COLUMN SIZE_MAX

/* Stands for the rows of a table as first made. Tables with the same origin can be aligned by row ids. Where
 * rows are repeated, each copy needs an id of its own, so they get a new origin that descends from the old.
 */
typedef struct Origin {
    RefCount refs;
    size_t rows;
    struct Origin *parent;
    Rows *parent_ids;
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
    /* In a copy of a wide table, these hold the references to the first columns. */
    struct Bundle **bundles;
    size_t bundle_count;
} Table;

/* No columns yet, and an origin of its own. */
Table *table_new(size_t rows);
/* No columns yet, and the rows of `table` (ids and labels) that `rows` picks. */
Table *table_on_rows(Context *ctx, const Table *table, const Rows *rows);
/* All the columns, at `rows`; with NULL, a copy that its maker may change. */
Table *table_take(Context *ctx, const Table *table, const Rows *rows);
/* The same where `rows` may repeat a row, or hold NO_ROW. */
Table *table_repeat(Context *ctx, const Table *table, const Rows *rows);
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

/* The table with its labels, if it has any, as an ordinary first column. */
Table *table_unlabel(Context *ctx, const Table *table);
/* The table with the column at `position` as its labels, in place of any that it had. */
Table *table_label_by(Context *ctx, const Table *table, size_t position);

/* What one row of its columns takes. */
double table_row_bytes(const Table *table);
/* Refuses at once, with the way out, a table that is past the limits of rows or memory. */
bool table_fits(Context *ctx, double rows, double columns, double row_bytes, const char *way_out);

/* For the maker: gives its rows a new origin that descends from their present one. */
void table_renumber(Table *table);
/* For the maker: its rows are `ids` in the origin of `other`. Takes over the reference to the ids. */
void table_set_origin(Table *table, const Table *other, Rows *ids);

/* Whether the rows of `table` can be looked for in `other`: it has that origin, or descends from it. */
bool table_can_match(const Table *table, const Table *other);
/* For each row of `table` that `rows` picks, its position in `other`, or NO_ROW. Needs table_can_match. */
Rows *table_match_rows(Context *ctx, const Table *table, const Rows *rows, const Table *other);

/* The tables one under another, columns matched by name; a table without one is missing there. */
Table *table_stack(Context *ctx, Table *const *parts, size_t count);
