/* Results and errors as text for a terminal. */
#pragma once

#include "render/page.h"
#include "result/result.h"

typedef struct {
    int digits;
    bool quiet;   /* only the warnings */
    bool in_loop; /* no confirmations */
} TextOptions;

void text_result(Page *page, const Result *result, TextOptions options);

/* `file:line:column: error: ...`, then the line with the place marked. */
void text_error(Page *page, const Error *error);

/* A statement, as a script's run shows it before its result. */
void text_statement(Page *page, const char *statement);
