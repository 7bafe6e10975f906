/* How a text is laid out, as its first rows show. */
#pragma once

#include "io/cells/header.h"
#include "io/delimited/text.h"

typedef struct {
    char separator;
    const char *start;     /* after the lines that are skipped */
    const char *body;      /* where the data start */
    CellRow names;         /* as many empty ones as there are fields, if there is no header */
    size_t named;          /* a row with fewer fields than this is short */
    size_t width;          /* one more than the names, if the rows may start with R's row names */
    const CellRow *sample; /* the first rows of data */
    size_t sample_count;
} Layout;

bool layout_find(Reading *reading, const Text *text, bool spaces_may_separate, Layout *layout);
