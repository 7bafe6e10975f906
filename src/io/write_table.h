/* Writing a table to a data file, so that reading it gives the same table. */
#pragma once

#include "frame/table.h"
#include "io/write_file.h"

typedef struct {
    const Table *table; /* with a column or more, no labels, and no level that is not used */
    OutputFile *file;
    GPtrArray *remarks; /* sentences, which it frees: whatever the format could not hold as it was */
} TableOutput;

typedef bool (*TableWriter)(Context *ctx, TableOutput output);

bool write_csv(Context *ctx, TableOutput output);
bool write_tsv(Context *ctx, TableOutput output);
bool write_xlsx(Context *ctx, TableOutput output);
bool write_sav(Context *ctx, TableOutput output);
bool write_dta(Context *ctx, TableOutput output);

/* Writes a table that has a column or labels: its labels become the first column. */
bool write_table(Context *ctx, TableWriter writer, const Table *table, const char *path, bool replace,
                 GPtrArray *remarks);

/* For the writers. Remarks "`sentence`: `a`, `b` and `c`." of the columns that pass `test`, if any do. */
typedef bool (*ColumnTest)(const Column *column);
void remark_on_columns(TableOutput output, ColumnTest test, const char *sentence);

/* For formats that store neither types nor levels: remarks on what a reader would take otherwise. */
void remark_on_untyped_file(TableOutput output);

/* Whether a factor's values repeat, and its levels are not in the order that sorting them would give. */
bool has_own_order(const Column *column);

/* Whether a factor has a level that passes `test`. */
bool any_level(const Column *column, bool (*test)(const char *text));

/* Whether a spreadsheet would take this text, typed into a cell, for a formula. */
bool looks_like_formula(const char *text);

/* Whether a row has no value at all. Readers skip an empty row, so it needs a mark. */
bool row_is_empty(const Table *table, size_t row);
