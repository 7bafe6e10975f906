#include "base/date.h"

#include <glib.h>
#include <math.h>

enum { JULIAN_1970 = 719163, JULIAN_LAST = 3652059 }; /* GDate counts from 0001-01-01 */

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
    double julian = floor(days) + JULIAN_1970;
    if (!(julian >= 1 && julian <= JULIAN_LAST))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)julian);
    *civil = (CivilDate){g_date_get_year(&date), (int)g_date_get_month(&date), g_date_get_day(&date)};
    return true;
}

/* Reads `fewest` to `most` digits and then `after`; -1 if they are not there. */
static int read_part(const char **text, int fewest, int most, char after) {
    int value = 0;
    int count = 0;
    for (; count < most && g_ascii_isdigit(**text); count++)
        value = 10 * value + *(*text)++ - '0';
    if (count < fewest || **text != after)
        return -1;
    *text += after != '\0';
    return value;
}

double date_parse(const char *text) {
    CivilDate civil;
    civil.year = read_part(&text, 4, 4, '-');
    civil.month = read_part(&text, 1, 2, '-');
    civil.day = read_part(&text, 1, 2, '\0');
    return date_from_civil(civil);
}

const char *date_text(NumberText *out, double days) {
    CivilDate civil;
    if (!date_to_civil(days, &civil))
        return number_label(out, NAN);
    g_snprintf(out->text, sizeof out->text, "%04d-%02d-%02d", civil.year, civil.month, civil.day);
    return out->text;
}
