/* What the Data pane's keys work out: where a text is, and the statement that a key stands for. */
#pragma once

#include "../errand.h"
#include "pane.h"

typedef struct {
    size_t row, column;
} Spot;

typedef struct {
    Spot spot;
    const char *failure; /* what to say, if it found nothing */
} Finding;

/* Its answer is a Finding. ASK_TEXT seeks the next cell that holds the number, the date, or a text that
 * contains it; reading along the rows, and round to the start. ASK_PLACE seeks a row by its number or label,
 * or a column by its name. */
Errand *data_search(const Table *table, Spot from, Question question, const char *text);

typedef struct {
    const Table *table;
    const char *name; /* NULL for the current table */
    Spot spot;
    size_t response; /* or NO_COLUMN */
} Pointed;

/* For an order from SORT_RISING to OFFER_FIT; for g_free. NULL, after saying why, if there is none. */
char *data_statement(const Pane *pane, Pointed at, Order order);
