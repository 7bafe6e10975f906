/* A table set out for a terminal, as in a book: rules across, none down, numbers aligned on the point. */
#pragma once

#include "render/page.h"
#include "result/result.h"

/* Fits the page's width: headings are folded, long texts run on or are cut, and further columns go in panels
 * below. */
void text_table(Page *page, const Table *table, TableStyle style, int digits);
