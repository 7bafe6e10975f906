/* What the Data pane's keys work out: where a text is, and the statement that sorts or filters. */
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

/* For an order from SORT_RISING to OFFER_FILTER; for g_free. NULL, after saying why, if there is none. */
char *data_statement(const Pane *pane, const Table *table, Spot spot, Order order);
