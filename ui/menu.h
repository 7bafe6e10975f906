/* Completions set out for choosing. */
#pragma once

#include "command/complete.h"
#include "render/page.h"

#define NO_CHOICE SIZE_MAX

/* Where the chosen one was put, in cells. */
typedef struct {
    size_t line, column, width;
} MenuMark;

/* One to a line with their notes if they are few, or else in columns. If `most_lines` cannot hold them all,
 * it shows those round the chosen one, and says how many there are. */
MenuMark menu_put(Page *page, const Completions *completions, size_t chosen, size_t most_lines);
