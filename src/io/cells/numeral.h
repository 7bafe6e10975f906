/* Numbers as people and programs write them, rounded correctly. */
#pragma once

#include "io/cells/cell.h"

typedef enum {
    NUMERAL_NONE,
    NUMERAL_PLAIN,
    NUMERAL_GROUPED, /* with marks between thousands */
    NUMERAL_PERCENT,
    NUMERAL_IDENTIFIER, /* a number would lose its leading zero or its last digits, or would overflow */
} NumeralKind;

typedef struct {
    NumeralKind kind;
    double value;
} Numeral;

static inline bool numeral_has_value(Numeral numeral) {
    return numeral.kind != NUMERAL_NONE && numeral.kind != NUMERAL_IDENTIFIER;
}

/* `mark` is the decimal one: a point or a comma. */
Numeral numeral_read(Cell cell, char mark);
/* With a decimal point if that gives a number, else with a decimal comma. */
Numeral numeral_read_either(Cell cell);

/* Whether it is digits among the signs that accounts and East Asian keyboards add: `$5`, `(1.5)`, `2-`,
 * `1 200`, `１．５`. `value` is what it then stands for, or NaN if that is not clear. */
bool numeral_read_decorated(Cell cell, char mark, double *value);

enum { NUMERAL_BATCH = 128, NUMERAL_REACH = 24 };

/* The same values for up to NUMERAL_BATCH texts at once, in vector code. It gives NaN for all but digits with
 * a minus sign and a mark, and now and then for those too; numeral_read then decides. The NUMERAL_REACH bytes
 * before each end must be readable. Returns whether it gave any NaN. */
bool numeral_read_many(const char *base, const uint32_t *starts, const uint32_t *ends, size_t count,
                       char mark, double *values);

/* What the values of a file show of its decimal mark. */
typedef struct {
    size_t point, comma;
    Cell unclear; /* a value such as 1,234, if there is one */
} MarkTally;

void mark_tally_add(MarkTally *tally, Cell cell);

/* The mark that more values show. 0, with an error, if that is neither and it matters. */
char mark_tally_verdict(Reading *reading, const MarkTally *tally);
