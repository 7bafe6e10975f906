/* Putting columns, or rows, on a common scale. A missing value stays so, and counts for nothing. */
#pragma once

#include "numeric/partition.h"
#include "result/result.h"

#define STANDARD_WORDS "z|center|range|max|total|hellinger|presence"

/* In the order of the words. */
typedef enum {
    STANDARD_Z,
    STANDARD_CENTER,
    STANDARD_RANGE,
    STANDARD_MAX,
    STANDARD_TOTAL,
    STANDARD_HELLINGER,
    STANDARD_PRESENCE,
} Standard;

typedef struct {
    Standard method;
    bool by_rows;
    Grouping groups;     /* within which a column is standardised; a row in none becomes missing */
    const Column *names; /* of the rows */
} Standardizing;

/* A new table of the same number columns, none infinite. The result gets any notes. */
Table *standardize(Context *ctx, const Table *data, Standardizing how, Result *result);
