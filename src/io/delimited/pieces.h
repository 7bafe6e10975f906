/* Cutting the body of a text into pieces of whole rows, which can then be read in any order. */
#pragma once

#include "io/delimited/layout.h"
#include "io/delimited/scan.h"

typedef struct {
    const char *start, *end;
    size_t first_row, rows; /* blank ones too */
} Piece;

typedef struct {
    Piece *at;
    size_t count, rows;
} Pieces;

/* Fails if a quote is never closed; pieces_check_quotes then says where. */
bool pieces_cut(const Reading *reading, const Text *text, const Layout *layout, Pieces *pieces);

/* Refuses the first quote before `end` that is not properly closed. */
bool pieces_check_quotes(const Reading *reading, const Text *text, const Layout *layout, const char *end);
