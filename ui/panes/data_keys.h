/* What the Data pane's keys work out: where a text is, and the statement that sorts or filters. */
#pragma once

#include "pane.h"

typedef struct {
    size_t row, column;
} Spot;

/* Moves to the next cell that holds the number, the date, or a text that contains it; reading along the rows,
 * and round to the start. A match among the labels leaves the column as it is. */
bool data_find(const Table *table, const char *text, Spot *spot);

/* Moves to a row by its number or label, or to a column by its name. */
bool data_locate(const Table *table, const char *text, Spot *spot);

/* For an order from SORT_RISING to OFFER_FILTER; for g_free. NULL, after saying why, if there is none. */
char *data_statement(const Pane *pane, const Table *table, Spot spot, Order order);
