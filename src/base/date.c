#include "base/date.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JULIAN_1970 = 1 - FIRST_DAY }; /* GDate counts the first day as 1 */

double date_from_civil(CivilDate civil) {
    if (civil.year < 1 || civil.year > 9999 || civil.day < 1 || civil.day > 31 ||
        !g_date_valid_dmy((GDateDay)civil.day, (GDateMonth)civil.month, (GDateYear)civil.year))
        return NAN;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)civil.day, (GDateMonth)civil.month, (GDateYear)civil.year);
    return (double)g_date_get_julian(&date) - JULIAN_1970;
}

bool date_to_civil(double days, CivilDate *civil) {
    if (!date_in_calendar(days))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(floor(days) + JULIAN_1970));
    *civil = (CivilDate){g_date_get_year(&date), (int)g_date_get_month(&date), g_date_get_day(&date)};
    return true;
}

DateForm date_split(const char *text, size_t length, CivilDate *civil) {
    int parts[3] = {0};
    int digits[3] = {0};
    int part = 0;
    char between = '\0';
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isdigit(text[i]) && digits[part] < 4) {
            parts[part] = 10 * parts[part] + (text[i] - '0');
            digits[part]++;
        } else if (digits[part] > 0 && part < 2 && (part == 0 || text[i] == between)) {
            between = text[i];
            part++;
        } else {
            return DATE_NONE;
        }
    }
    if (digits[2] == 0 || digits[1] > 2 || (between != '-' && between != '/' && between != '.'))
        return DATE_NONE;
    if (digits[0] == 4 && digits[2] <= 2 && between != '.') { /* 2024.1.2 is more often a version */
        *civil = (CivilDate){parts[0], parts[1], parts[2]};
        return DATE_YEAR_FIRST;
    }
    *civil = (CivilDate){parts[2], parts[1], parts[0]};
    return digits[0] <= 2 && digits[2] == 4 ? DATE_YEAR_LAST : DATE_NONE;
}

/* From 1, for an English name or its first three or more letters; otherwise 0. */
static int month_named(const char *word, size_t length) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (int month = 0; length >= 3 && month < 12; month++)
        if (g_ascii_strncasecmp(word, names[month], length) == 0)
            return month + 1;
    return 0;
}

/* A day and a month's name in either order, then a year of four digits. */
static bool split_named_month(const char *text, const char *end, CivilDate *civil) {
    static const char gaps[] = " -/.,";
    *civil = (CivilDate){0};
    for (int part = 0; part < 3 && text < end; part++, text += strspn(text, gaps)) {
        size_t length = MIN(strcspn(text, gaps), (size_t)(end - text));
        bool digits = strspn(text, "0123456789") >= length;
        if (digits && (part == 2 ? length == 4 : length <= 2))
            *(part == 2 ? &civil->year : &civil->day) = (int)strtol(text, NULL, 10);
        else if (part < 2)
            civil->month = month_named(text, length);
        text += length;
    }
    return text >= end && civil->year && civil->month && civil->day;
}

/* Where the date ends, if a time such as ` 9:30` or `T09:30:00Z` follows it. */
static const char *before_time(const char *text) {
    const char *hour = strchr(text, ':');
    while (hour && hour > text && g_ascii_isdigit(hour[-1]))
        hour--;
    bool timed = hour && hour > text && *hour != ':' && (hour[-1] == ' ' || hour[-1] == 'T');
    return timed ? hour - 1 : text + strlen(text);
}

DateForm date_split_loosely(const char *text, CivilDate *civil) {
    const char *end = before_time(text);
    DateForm form = date_split(text, (size_t)(end - text), civil);
    return form == DATE_NONE && split_named_month(text, end, civil) ? DATE_YEAR_FIRST : form;
}

double date_parse(const char *text) {
    CivilDate civil;
    return date_split(text, strlen(text), &civil) == DATE_YEAR_FIRST ? date_from_civil(civil) : NAN;
}

const char *date_text(NumberText *out, double days) {
    CivilDate civil;
    if (!date_to_civil(days, &civil))
        return number_label(out, NAN);
    g_snprintf(out->text, sizeof out->text, "%04d-%02d-%02d", civil.year, civil.month, civil.day);
    return out->text;
}
