/* Turns rows into text on every core, and hands the text on in order while the next rows are formatted. */
#pragma once

#include "base/parallel.h"

typedef struct {
    size_t rows;
    size_t row_room; /* the most bytes that formatting one row can touch */
    char *(*format)(const void *data, Range rows, char *at); /* returns the end */
    bool (*emit)(Context *ctx, void *data, const char *text, size_t length);
    void *data;
} RowWriter;

bool write_rows(Context *ctx, RowWriter writer);
