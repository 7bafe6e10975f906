/* Reading the rows under the header, piece by piece and in parallel. A column is read either straight into
 * numbers, or as spellings: the distinct fields just as they were written, to be given a type later.
 * After a failure, text_check and pieces_check_quotes find the place of a fault. */
#pragma once

#include "io/delimited/layout.h"

typedef struct Body Body;

/* The rows that are not as the header leads one to expect. */
typedef struct {
    size_t blank;
    size_t short_count;
    const char *first_short;
    const char *first_long; /* with a value beyond the header's last field */
    size_t one_longer;      /* with just one field more than the header */
} Oddities;

/* Counts the rows. It lives in the reading's arena. */
Body *body_new(Reading *reading, const Text *text, const Layout *layout, const Missing *missing);

/* Fills each draft that has no column yet: with numbers, where `mark` is not 0 and every value is a plain
 * number with that decimal mark, and otherwise with spellings. */
bool body_read(Body *body, Draft *drafts, char mark, Oddities *oddities);
