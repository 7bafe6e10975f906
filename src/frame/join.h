/* Matching the rows of two tables by the values of key columns. A missing key matches nothing. */
#pragma once

#include "frame/table.h"

typedef enum { JOIN_LEFT, JOIN_INNER, JOIN_FULL } JoinKind;

/* The positions of a key in each table. Its two columns have one type, unless either is all missing. */
typedef struct {
    size_t left, right;
} JoinKey;

typedef struct {
    size_t left_unmatched, right_unmatched;
    size_t left_repeated; /* rows that have several matches */
} JoinCounts;

/* A row for each matching pair, in the order of the left rows and then of the right. It has the left columns,
 * then the right ones that are not keys, with _2 after a name that is taken. Left rows keep their ids. */
Table *table_join(Context *ctx, const Table *left, const Table *right, const JoinKey *keys, size_t key_count,
                  JoinKind kind, JoinCounts *counts);
