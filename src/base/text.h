/* UTF-8 text: its width on a terminal, its order, and near misses. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool text_equal(const char *a, const char *b) {
    return a[0] == b[0] && strcmp(a, b) == 0;
}

/* What a character takes on a terminal: 0, 1 or 2 cells. A control character is drawn as one. */
int character_width(gunichar character);
size_t text_width(const char *text);
size_t text_slice_width(const char *text, size_t length);

/* How many bytes from the start of `text` fit in `width` cells. */
size_t text_fit(const char *text, size_t width);

/* The line ends among so many bytes. */
size_t text_count_lines(const char *text, size_t length);

/* In either case: "A.CSV" has the extension ".csv". */
bool has_extension(const char *path, const char *extension);

/* The order of levels: without regard to case, digit runs by their number, alike in every locale. */
int text_compare_natural(const char *a, const char *b);

/* "" or "s", for a count. */
static inline const char *text_plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* A list for a message, "`a`, `b` and `c`", cut short with "and 5 more" when it is long. */
char *text_list(const char *const *items, size_t count, const char *quote, const char *conjunction);

/* Finds the known name nearest to a mistyped one:
 *     Suggestion near = {.typed = name};
 *     suggestion_offer(&near, known);  for each
 *     refuse(ctx, "no column `%s`%s", name, suggestion_text(&near, "; `describe` lists them")); */
typedef struct {
    const char *typed;
    const char *best;
    size_t cost;
    char text[160];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);
/* "; did you mean `x`?", or `otherwise` if nothing was within two edits, or had it as its first word. */
const char *suggestion_text(Suggestion *suggestion, const char *otherwise);
