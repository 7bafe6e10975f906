/* Dates are days since 1970-01-01, in the Gregorian calendar, for the years 1 to 9999. */
#pragma once

#include "base/number.h"

typedef struct {
    int year, month, day;
} CivilDate;

enum { FIRST_DAY = -719162, LAST_DAY = 2932896 };

/* A date may have part of a day. */
static inline bool date_in_calendar(double days) {
    return days >= FIRST_DAY && days < LAST_DAY + 1;
}

/* NaN if there is no such day. */
double date_from_civil(CivilDate civil);

/* False if `days` is missing or outside the calendar. */
bool date_to_civil(double days, CivilDate *civil);

typedef enum { DATE_NONE, DATE_YEAR_FIRST, DATE_YEAR_LAST } DateForm;

/* Splits 2024-03-09, 2024/03/09, 9/3/2024, 09.03.2024 or 9-3-2024, taking the day to come first where the
 * year is last. The date need not exist. */
DateForm date_split(const char *text, size_t length, CivilDate *civil);
/* The same, ignoring a time of day. It also reads `9 Mar 2024` and `March 9, 2024`, whose order is in no
 * doubt, as DATE_YEAR_FIRST. */
DateForm date_split_loosely(const char *text, CivilDate *civil);

/* Reads year-month-day, as 2024-03-09 or 2024/3/9; NaN for anything else. */
double date_parse(const char *text);

/* 2024-03-09, or NA. */
const char *date_text(NumberText *out, double days);
