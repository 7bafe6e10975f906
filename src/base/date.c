#include "base/date.h"

#include <glib.h>
#include <math.h>
#include <string.h>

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
