/* Columns: doubles (NaN is missing), or codes into a dictionary (NO_LEVEL is missing). Only its maker writes
 * to a column; once shared it never changes. Functions that return one give the caller a reference. */
#pragma once

#include "base/arena.h"
#include "base/number.h"
#include "frame/numerals.h"
#include "frame/rows.h"

#include <math.h>

typedef enum { TYPE_NUMBER, TYPE_FACTOR, TYPE_DATE } ColumnType;
typedef enum { CODING_TREATMENT, CODING_SUM } Coding;

/* One cell. It borrows its text. A missing value of any type has a NaN number and no text. */
typedef struct {
    ColumnType type;
    double number;
    const char *text;
} Value;

static inline Value value_number(double number) {
    return (Value){TYPE_NUMBER, number, NULL};
}

static inline Value value_text(const char *text) {
    return (Value){TYPE_FACTOR, NAN, text};
}

static inline bool value_missing(Value value) {
    return !value.text && isnan(value.number);
}

/* The value as a label; NULL if it is missing. */
const char *value_label(Value value, NumberText *buffer);

static inline const char *value_label_or_na(Value value, NumberText *buffer) {
    return value_missing(value) ? "NA" : value_label(value, buffer);
}

typedef struct Column {
    RefCount refs;
    ColumnType type;
    Coding coding;
    bool mixed;      /* read as mostly numbers, with stray text: a model refuses it */
    bool ordered;    /* the order of its levels was chosen, so new ones go last */
    size_t length;   /* may be lowered by its maker */
    double *numbers; /* for a number or a date */
    int32_t *codes;  /* for a factor */
    Levels *levels;
    Numerals *numerals;    /* for a factor from a file; may be NULL */
    struct Column *shared; /* whose cells these are, if not its own */
} Column;

/* "number", "factor" or "date". */
const char *type_name(ColumnType type);

/* With cells to be filled in. A factor starts with empty levels of its own. */
Column *column_new(Context *ctx, ColumnType type, size_t length);
/* The same, with a reference to levels that exist. */
Column *column_new_factor(Context *ctx, const Levels *levels, size_t length);
/* The same, with the type, levels and coding of `like`. */
Column *column_new_like(Context *ctx, const Column *like, size_t length);
Column *column_of_numbers(Context *ctx, const double *numbers, size_t length);
/* Levels are in the order first seen; NULL is missing. */
Column *column_of_texts(Context *ctx, const char *const *texts, size_t length);
/* Of numbers or of dates if all that are present are, and otherwise of their labels. */
Column *column_of_values(Context *ctx, const Value *values, size_t count, ColumnType if_empty);
/* For the maker: a copy with further cells to be filled in. */
Column *column_lengthened(Context *ctx, const Column *column, size_t length);
Column *column_filled(Context *ctx, Value value, size_t length);
/* A new column on the same cells, whose type, levels or coding the caller may then set. */
Column *column_view(Context *ctx, const Column *column);
/* The same for a stretch of its cells. */
Column *column_slice(Context *ctx, const Column *column, size_t start, size_t length);

Column *column_ref(const Column *column);
void column_unref(Column *column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Column, column_unref)

/* Hands the caller's reference to an arena; NULL passes through. */
static inline Column *column_keep(Arena *arena, Column *column) {
    return arena_own(arena, column, column_unref);
}

/* A reference to a column from an arena that is about to end: the arena's own if it can, as counting is
 * slow. NULL passes through. */
static inline Column *column_rescue(Arena *arena, const Column *column) {
    return arena_disown(arena, column) ? (Column *)column : column_ref(column);
}

static inline size_t column_cell_bytes(const Column *column) {
    return column->type == TYPE_FACTOR ? sizeof *column->codes : sizeof *column->numbers;
}

static inline bool column_missing(const Column *column, size_t row) {
    return column->type == TYPE_FACTOR ? column->codes[row] == NO_LEVEL : isnan(column->numbers[row]);
}

Value column_value(const Column *column, size_t row);

/* For the maker: sets a cell, adding a factor's level if it is new. */
bool column_set(Context *ctx, Column *column, size_t row, Value value);

size_t column_count_missing(const Column *column);

/* The cells at `rows`; the column itself if that is NULL. */
Column *column_take(Context *ctx, const Column *column, const Rows *rows);

/* `base` with the cells of `cells` put at `rows`. They must be of one type, unless either is all missing;
 * levels that are new go after those of `base`. */
Column *column_put(Context *ctx, const Column *base, const Rows *rows, const Column *cells);

/* The columns end to end, under the same rule for types and levels. */
Column *column_stack(Context *ctx, Column *const *parts, size_t count);

/* The first cell of each, then the second of each, and so on, under that rule too. They have one length. */
Column *column_interleave(Context *ctx, Column *const *parts, size_t count);

/* The first part that breaks that rule, or `count` if none does. `leader` gets the one that sets the type. */
size_t column_misfit(Column *const *parts, size_t count, size_t *leader);
