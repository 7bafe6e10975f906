/* Statements in colour, whole or half typed. */
#pragma once

#include "render/page.h"

/* A Style for each byte of the text, for g_free. */
guint8 *syntax_styles(const char *text);

/* The bytes from `start` to before `end`, folded at the page's width; each further line opens with "+ ". */
void syntax_put(Page *page, const char *text, const guint8 *styles, size_t start, size_t end);
