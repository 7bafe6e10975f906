/* Deciding what a column holds, from all of its cells. */
#pragma once

#include "io/cells/numeral.h"

/* What there is to say about a column. */
typedef enum {
    FINDING_NONE,
    FINDING_PERCENT,
    FINDING_GROUPED,
    FINDING_DAY_FIRST,
    FINDING_MONTH_FIRST,
    FINDING_IDENTIFIERS,
    FINDING_EITHER_ORDER,
    FINDING_NO_SUCH_DATE,
    FINDING_DATES_IN_WORDS,
    FINDING_DAY_NUMBERS,
    FINDING_DECORATED,
    FINDING_CONVERTIBLE, /* decorated, and number() reads every one */
    FINDING_MIXED,
    FINDING_COUNT,
} Finding;

/* A column on its way into a table. Until it has a type, each row holds the position of its cell, so a text
 * that many rows share is looked at once. */
typedef struct {
    Cell name;
    Column *column; /* a factor of positions in `cells` (or NO_LEVEL), or else already of numbers */
    Cell *cells;    /* from mem_new; NULL once it has a type */
    size_t cell_count;
    Finding finding;
    Cell stray; /* in a mixed or convertible column, the first that is no plain number */
    size_t stray_count;
    bool stray_on_top;  /* it is the only one, and in the first row */
    double stray_value; /* what number() makes of it, if it reads all of them; else NaN */
} Draft;

/* An array that lives as long as the arena, which then releases what the drafts hold. */
Draft *drafts_new(const Reading *reading, size_t count);

/* Adds what the drafts that have no type yet show of the decimal mark. */
bool drafts_tally_marks(Context *ctx, const Draft *drafts, size_t count, MarkTally *tally);

/* Gives each its type. */
bool drafts_settle(Context *ctx, Draft *drafts, size_t count, const Missing *missing, char mark);
