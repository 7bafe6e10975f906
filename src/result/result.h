/* What a statement gives back. Values and tables are its interface (JSON, `m$aic`); blocks are its printed
 * form, in no particular format. A result is only added to until its statement ends. */
#pragma once

#include "frame/table.h"

typedef struct Explanation Explanation;
typedef struct Figure Figure;
typedef struct Map Map;
typedef struct Result Result;
typedef struct DeferredTable DeferredTable;

typedef struct {
    const char *name;
    Value value;
} NamedValue;

typedef struct {
    const char *name;
    Table *table;
} NamedTable;

typedef struct {
    const char *code;
    const char *message;
} Warning;

/* How a table is set out. Names choose formats: p, p_* and *_p are p-values; statistic and f have two or
 * three decimals, *percent one; estimate, lower and upper share theirs, as do quartiles, and dim1, dim2, ...
 */
typedef struct {
    const char *caption;
    const char *headings;    /* where they differ from the names: "statistic=t,lower=lower 95%" */
    const char *hidden;      /* columns left out of print: "ms,se" */
    const char *spanner;     /* of a cross-table: the factor whose levels are the columns after the keys */
    size_t keys;             /* the leading columns that name a row, if more than one */
    size_t most_rows;        /* on a screen, if not the usual number */
    const Rows *row_numbers; /* of data, if they are not 1, 2, ...; the result keeps them alive */
    bool data;               /* the user's own numbers: shown as typed, with row numbers and NA */
    bool own_units;          /* each row has its own scale, so a small number still needs its digits */
    bool compact; /* each measure has just its significant digits, flush right; a screen falls back on this */
    bool show_missing; /* NA, where a blank would hide that something is undefined */
    bool total_row;    /* the last row is a total; with several keys, so is the last of each group */
    bool total_column; /* the last column is a total, which the spanner leaves out */
    bool each_group;   /* it is only printed, and `by=` prints it for each group in turn */
    bool of_estimates; /* it has estimates that are no coefficients, so a fit in brief still shows it */
} TableStyle;

/* Headings that give the level: "lower=lower 95%,upper=upper 95%". */
const char *interval_headings(Arena *arena, double level);

typedef enum {
    BLOCK_HEADING, /* says what was done, without numbers: `by=` prints it once for all groups */
    BLOCK_TEXT,    /* a paragraph */
    BLOCK_VALUES,  /* a paragraph with the result's values in it; see result_show_values */
    BLOCK_STATUS,  /* a one-line confirmation, left out inside loops */
    BLOCK_TABLE,
    BLOCK_FIGURE,
    BLOCK_MARKDOWN, /* a page of the manual; never users' text */
} BlockKind;

typedef struct {
    BlockKind kind;
    const char *text;
    const Table *table;
    TableStyle style;
    const Figure *figure;
} Block;

/* A sort of result that later commands work on, such as a model. */
typedef struct {
    const char *noun;    /* "model" */
    const char *way_out; /* "fit one with `lm` or `glm`" */
    /* Says what such a result means: see explanation.h. May be NULL. */
    bool (*explain)(Explanation *out, const Result *subject);
} ResultKind;

/* How to finish a result that was left brief. */
typedef struct {
    bool (*complete)(Context *ctx, Result *result);
    /* A cell that needs no completing; false if it is not one of those. */
    bool (*peek)(const Result *result, const char *table, const char *row, const char *column, double *cell);
} Unfinished;

struct Result {
    RefCount refs;
    Arena *arena; /* holds all that follows; a command may put its own things here too */
    const char *command;
    NamedValue *values;
    NamedTable *tables;
    const char **notes;
    Warning *warnings;
    Block *blocks;
    size_t value_count, table_count, note_count, warning_count, block_count;
    /* Only `collect` will read it, in one pass of a simulation. Its command may then give just its warnings,
     * and say here how the rest is made when it is read. */
    bool brief;
    bool warnings_shown; /* they only sum up those of inner statements, which were printed as they came */
    const Unfinished *unfinished;
    DeferredTable *deferred; /* further tables, which are not stored: see deferred.h */
    size_t deferred_count;
    Table *data;    /* the table that a data command made */
    Table *aligned; /* columns such as `fitted`, with the row ids of the table that they belong to */
    const ResultKind *kind;
    const void *object;
    Map *maps; /* see map.h */
    size_t map_count;
};

/* Names and codes are not copied: give a literal, or text from the result's arena. All else is copied. */
Result *result_new(const char *command);
Result *result_ref(const Result *result);
void result_unref(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_unref)

void result_set(Result *result, const char *name, Value value);
void result_number(Result *result, const char *name, double number);

/* These take over the caller's reference, and fail on NULL. */
bool result_table(Result *result, const char *name, Table *table);
/* Prints the table as well. With no name it is only printed, as a cross-table is. */
bool result_show_table(Result *result, const char *name, Table *table, TableStyle style);

void result_add_block(Result *result, Block block);
void result_heading(Result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
void result_say(Result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
void result_status(Result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A paragraph in which {name} is that value to the digits set, and {=name} has "= " or "< " before it:
 * "F({df_model}, {df_residual}) = {f}, p {=p}". {name+} has at least seven digits. The pattern is a literal,
 * never users' text. */
void result_show_values(Result *result, const char *pattern);

/* Notes and warnings are whole sentences. */
void result_note(Result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
void result_warn(Result *result, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool result_warns(const Result *result, const char *code);

const char *result_first_heading(const Result *result, const char *otherwise);

/* Sets the value `dropped` and, unless it is 0, notes which columns those rows were missing. */
void result_dropped(Result *result, size_t dropped, const char *const *names, size_t name_count);
/* The same, naming those of the columns `used` that have missing values. */
void result_dropped_from(Result *result, size_t dropped, const Table *used);

/* Keeps `other` alive as long as `result`, and takes on its notes and warnings. */
void result_take_remarks(Result *result, const Result *other);

/* NULL if there is none of that name. */
const Value *result_find_value(const Result *result, const char *name);
Table *result_find_table(const Result *result, const char *name);
