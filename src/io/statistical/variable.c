#include "io/statistical/variable.h"

#include "base/date.h"
#include "frame/factor.h"
#include "numeric/sort.h"

Value variable_value(readstat_variable_t *variable, readstat_value_t stored) {
    bool is_text = readstat_value_type_class(stored) == READSTAT_TYPE_CLASS_STRING;
    if (!is_text)
        return value_number(readstat_value_is_missing(stored, variable) ? NAN
                                                                        : readstat_double_value(stored));
    const char *text = readstat_string_value(stored);
    return value_text(!text || !*text || readstat_value_is_missing(stored, variable) ? NULL : text);
}

/* The column's values, and after them the code of each label, as places in rising order. */
static int32_t *rank_codes(Context *ctx, readstat_variable_t *variable, const Column *column, LabelSet labels,
                           size_t *distinct) {
    g_autoptr(Column) codes = column_new(ctx, column->type, labels.count);
    for (size_t i = 0; codes && i < labels.count; i++) {
        Value code = variable_value(variable, labels.at[i].code);
        if (!column_set(ctx, codes, i, code.type == column->type ? code : value_text(NULL)))
            return NULL;
    }
    g_autoptr(Column) both = codes ? column_stack(ctx, (Column *[]){(Column *)column, codes}, 2) : NULL;
    mem_auto int32_t *ranks = both ? mem_new(ctx, int32_t, both->length) : NULL;
    if (!ranks)
        return NULL;
    if (column->type != TYPE_FACTOR) {
        mem_auto double *values = sort_distinct(ctx, both->numbers, both->length, ranks, distinct);
        return values ? g_steal_pointer(&ranks) : NULL;
    }
    g_autoptr(Column) sorted = factor_sort_levels(ctx, both);
    if (!sorted)
        return NULL;
    *distinct = (size_t)sorted->levels->count;
    return memcpy(g_steal_pointer(&ranks), sorted->codes, sorted->length * sizeof *ranks);
}

Column *variable_label(Context *ctx, readstat_variable_t *variable, const Column *column, LabelSet labels) {
    size_t distinct = 0;
    mem_auto int32_t *ranks = rank_codes(ctx, variable, column, labels, &distinct);
    mem_auto const char **texts = ranks ? mem_new0(ctx, const char *, distinct) : NULL;
    mem_auto int32_t *code_of = texts ? mem_new(ctx, int32_t, distinct) : NULL;
    if (!code_of)
        return NULL;
    for (size_t i = 0; i < labels.count; i++)
        if (ranks[column->length + i] != NO_LEVEL)
            texts[ranks[column->length + i]] = labels.at[i].text;
    g_autoptr(Levels) levels = levels_new();
    for (size_t rank = 0; rank < distinct; rank++) {
        if (!texts[rank])
            return column_ref(column);
        if ((code_of[rank] = levels_add(ctx, levels, texts[rank])) == NO_LEVEL)
            return NULL;
    }
    if (distinct == 0)
        return column_ref(column);
    Column *factor = column_new_factor(ctx, levels, column->length);
    for (size_t row = 0; factor && row < column->length; row++)
        factor->codes[row] = ranks[row] == NO_LEVEL ? NO_LEVEL : code_of[ranks[row]];
    return factor;
}

typedef struct {
    ReadFormat format;
    int units_a_day;
    CivilDate origin;
    const char *prefixes; /* of display formats; the first row that has one counts */
} Calendar;

static const Calendar *calendar_of(const char *display, ReadFormat format) {
    static const Calendar calendars[] = {
        {FORMAT_SPSS, 86400, {1582, 10, 14}, "DATE ADATE EDATE JDATE SDATE QYR MOYR WKYR YMDHMS"},
        {FORMAT_STATA, 1, {1960, 1, 1}, "%td %-td %d %-d"},
        {FORMAT_STATA, 86400000, {1960, 1, 1}, "%tc %-tc %tC %-tC"},
        {FORMAT_SAS,
         86400,
         {1960, 1, 1},
         "DATETIME DATEAMPM DTDATE MDYAMPM NLDATM E8601DT B8601DT IS8601DT E8601DN B8601DN"},
        {FORMAT_SAS,
         1,
         {1960, 1, 1},
         "DATE DDMMYY MMDDYY YYMM MMYY MONYY YYMON YYQ JULIAN WEEKDAT WORDDAT NLDATE EURDFDD EURDFDE E8601DA "
         "B8601DA IS8601DA"},
    };
    for (const Calendar *calendar = calendars; calendar < calendars + G_N_ELEMENTS(calendars); calendar++)
        for (const char *prefix = calendar->prefixes; calendar->format == format && *prefix;) {
            size_t length = strcspn(prefix, " ");
            if (strncmp(display, prefix, length) == 0)
                return calendar;
            prefix += length + (prefix[length] == ' ');
        }
    return NULL;
}

bool variable_make_dates(Column *column, const char *display, ReadFormat format) {
    const Calendar *calendar = column->type == TYPE_NUMBER && display ? calendar_of(display, format) : NULL;
    if (!calendar)
        return false;
    double origin = date_from_civil(calendar->origin);
    for (size_t row = 0; row < column->length; row++)
        if (!isnan(column->numbers[row]) &&
            !date_in_calendar(origin + column->numbers[row] / calendar->units_a_day))
            return false;
    bool times = false;
    for (size_t row = 0; row < column->length; row++) {
        double days = column->numbers[row] / calendar->units_a_day;
        times |= days > floor(days);
        column->numbers[row] = origin + floor(days);
    }
    column->type = TYPE_DATE;
    return times;
}
