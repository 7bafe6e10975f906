/* What is kept of the results of a run of groups. A result holds far more than it shows, such as its model,
 * so they are bound into sheaves and let go while later groups are still being worked on. */
#pragma once

#include "result/result.h"

typedef struct {
    const char *name;
    Table *rows;  /* of every group in turn */
    Rows *groups; /* that each row came from */
} GroupedTable;

typedef struct {
    size_t group;
    Warning remark; /* a note has no code */
} GroupRemark;

typedef struct {
    Arena *arena; /* holds the rest */
    GroupedTable *tables;
    GroupRemark *remarks;
    const char **said; /* the paragraphs that every group prints */
    size_t table_count, remark_count, said_count;
    Table *values;  /* a row for each group */
    Table *aligned; /* NULL unless every group has such columns */
} Sheaf;

/* `parts` are the results of the groups from `first` on. The caller frees the arena, also on failure. */
bool sheaf_bind(Context *ctx, Sheaf *sheaf, Result *const *parts, size_t first, size_t count);

/* Gives an empty sheaf, which has an arena, the tables of many; not their remarks or paragraphs. */
bool sheaf_join(Context *ctx, Sheaf *whole, const Sheaf *sheaves, size_t count);
