/* One JSON object on one line for a statement. It is streamed, as a table may have millions of rows. */
#pragma once

#include "result/result.h"

typedef struct {
    void (*write)(void *data, const char *bytes, size_t length);
    void *data;
} Output;

typedef struct {
    size_t line;
    const char *name;     /* may be NULL */
    const Result *result; /* or else an error */
    const Error *error;
    bool quiet;     /* no tables */
    double seconds; /* NaN to leave it out */
} JsonRecord;

void json_record(Output output, JsonRecord record);
