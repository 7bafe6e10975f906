/* Files compiled into the program, so that it needs nothing installed beside it. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* the file's, without its folder or extension */
    const char *text;
    size_t length;
} Embedded;

/* From help/, scripts/data/, scripts/lessons/ and scripts/. Each list ends in {0}. */
extern const Embedded embedded_pages[], embedded_data_sets[], embedded_lessons[], embedded_labs[];

/* NULL if it is not there. */
const Embedded *embedded_find(const Embedded *list, const char *name);
