/* A cell of a text file or a sheet, before its column has a type. */
#pragma once

#include "io/reading.h"

typedef enum {
    CELL_BARE,
    CELL_QUOTED,  /* its text is what was between the quotes, with each quote still doubled */
    CELL_LITERAL, /* marked as text in a workbook, so it is neither trimmed nor missing */
    CELL_NUMBER,  /* stored as one in a workbook; NaN is an error cell */
    CELL_DATE,
} CellKind;

/* It borrows its text, which does not end in NUL. All zero is an empty cell. */
typedef struct {
    union {
        const char *text;
        double number;
    };
    uint32_t length;
    CellKind kind;
} Cell;

static inline bool cell_is_stored(Cell cell) {
    return cell.kind >= CELL_NUMBER;
}

static inline bool cell_is_empty(Cell cell) {
    return cell.length == 0 && !cell_is_stored(cell);
}

/* The bytes of the space (plain, tab or no-break) that ends at `end`, if there is one after `start`. */
static inline size_t space_before(const char *start, const char *end) {
    if (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        return 1;
    return end - start >= 2 && end[-1] == '\xa0' && end[-2] == '\xc2' ? 2 : 0;
}

/* The text without the spaces round it. */
static inline Cell cell_bare(const char *start, const char *end) {
    for (size_t space; (space = space_before(start, end));)
        end -= space;
    while (start < end &&
           (*start == ' ' || *start == '\t' || (*start == '\xc2' && end - start > 1 && start[1] == '\xa0')))
        start += *start == '\xc2' ? 2 : 1;
    return (Cell){.text = start, .length = (uint32_t)(end - start)};
}

/* A field of delimited text. One with more after its closing quote is kept as it was written. */
Cell cell_of_field(const char *start, const char *end);

/* A field that holds a line end, but does not stop at its closing quote, was closed by the opening of
 * another. */
static inline bool cell_ran_away(Cell cell) {
    return cell.kind == CELL_BARE && cell.length && cell.text[0] == '"' &&
           (memchr(cell.text, '\n', cell.length) || memchr(cell.text, '\r', cell.length));
}

/* Whether it has an accent apart from its letter, or the like, which cell_text would join. */
bool cell_is_decomposed(Cell cell);

/* What it says, in the arena, composed as a keyboard would type it (NFC). */
char *cell_text(Arena *arena, Cell cell);

/* What stands for a missing value, beside an empty cell. */
typedef struct {
    const Cell *texts;
    const double *numbers;
    size_t text_count, number_count;
} Missing;

/* The usual spellings, or those that the options give. */
Missing missing_of(const Reading *reading);
bool missing_has_text(const Missing *missing, Cell cell);
bool missing_has_number(const Missing *missing, double number);
