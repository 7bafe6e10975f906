/* Reading data files into tables, by the rules in help/files.md. */
#pragma once

#include "io/reading.h"

typedef enum { FORMAT_TEXT, FORMAT_XLSX, FORMAT_SPSS, FORMAT_STATA, FORMAT_SAS } ReadFormat;

/* By the file's extension. */
ReadFormat read_format(const char *path);

/* The path "-" is standard input. */
Table *read_file(Reading *reading, const char *path);

/* Delimited text that is already in memory. */
Table *read_text(Reading *reading, const char *text, size_t length);
