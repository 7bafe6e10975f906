/* A whole text file in memory, as UTF-8. */
#pragma once

#include "io/reading.h"

/* Vector code reads this far past either end; it finds line feeds there. */
enum { TEXT_MARGIN = 128 };

/* Its last line has a line end, like all the others. */
typedef struct {
    char *block;   /* NULL, with an error, if it could not be read */
    size_t mapped; /* the block's size; 0 if it is from mem_alloc */
    const char *start, *end;
} Text;

/* Each takes the encoding from the options or a byte order mark, and refuses what is plainly not text. */
Text text_from_file(Reading *reading, int descriptor, size_t size);
/* Unpacks gzip. */
Text text_from_stream(Reading *reading, int descriptor);
Text text_from_memory(Reading *reading, const char *bytes, size_t length);

void text_clear(Text *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Text, text_clear)

/* The start of the line after the one that `at` is in, or the end of the text. */
const char *text_next_line(const Text *text, const char *at);

/* The end of the line that is `size` bytes on from `start`. */
static inline const char *text_cut(const Text *text, const char *start, size_t size) {
    return text_next_line(text, start + MIN(size, (size_t)(text->end - start)));
}

/* The number of the line that `at` is in, for a message. */
size_t text_line(const Reading *reading, const Text *text, const char *at);

/* Refuses the text if it is not UTF-8 as far as `end`, in place of any other error. */
bool text_check(const Reading *reading, const Text *text, const char *end);
