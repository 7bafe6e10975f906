/* Arbitrary bytes, tried as a script or as a data file. A trial aborts unless all that comes back is fit to
 * show: valid JSON, and text without control characters. The fuzzer and the tests of its findings share them.
 */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(const char *bytes, size_t length);
} Trial;

/* statements, delimited and workbook; ended by one with no name. */
extern const Trial trials[];
