/* What a variable's labels and display format make of its stored values. */
#pragma once

#include "io/read.h"

#include <readstat.h>

typedef struct {
    readstat_value_t code;
    const char *text;
} ValueLabel;

typedef struct {
    ValueLabel *at;
    size_t count;
} LabelSet;

/* Missing if the variable says so, or if it is an empty text. */
Value variable_value(readstat_variable_t *variable, readstat_value_t stored);

/* A factor of the labels, in the order of their codes, if every value has one; otherwise the column itself.
 */
Column *variable_label(Context *ctx, readstat_variable_t *variable, const Column *column, LabelSet labels);

/* Makes a column of numbers one of dates, if its display format shows a date. True if times of day were lost.
 */
bool variable_make_dates(Column *column, const char *display, ReadFormat format);
