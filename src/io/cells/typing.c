#include "io/cells/typing.h"

#include "base/date.h"
#include "base/parallel.h"

static void clear_draft(void *data) {
    Draft *draft = data;
    column_unref(draft->column);
    mem_free(draft->cells);
}

Draft *drafts_new(const Reading *reading, size_t count) {
    Draft *drafts = arena_array(reading->ctx, reading->arena, Draft, count);
    for (size_t i = 0; drafts && i < count; i++)
        arena_adopt(reading->arena, &drafts[i], clear_draft);
    return drafts;
}

bool drafts_tally_marks(Context *ctx, const Draft *drafts, size_t count, MarkTally *tally) {
    for (const Draft *draft = drafts; draft < drafts + count; draft++) {
        MarkTally distinct = {0};
        for (size_t i = 0; draft->cells && i < draft->cell_count; i++)
            mark_tally_add(&distinct, draft->cells[i]);
        if (distinct.point + distinct.comma + distinct.unclear.length == 0)
            continue;
        for (size_t row = 0; row < draft->column->length; row++)
            if (draft->column->codes[row] != NO_LEVEL)
                mark_tally_add(tally, draft->cells[draft->column->codes[row]]);
        if (!context_continue(ctx))
            return false;
    }
    return true;
}

typedef enum {
    SORT_MISSING,
    SORT_QUOTED_MISSING, /* text, unless it is among numbers or dates */
    SORT_NUMBER,
    SORT_PERCENT,
    SORT_IDENTIFIER,
    SORT_DATE,
    SORT_LOCAL_DATE, /* day and month in some order, then the year */
    SORT_FALSE_DATE,
    SORT_DECORATED, /* a number in a form that only number() reads, such as $5 or (1.5) */
    SORT_TEXT,
    SORT_COUNT,
} Sort;

typedef struct {
    Draft *draft;
    const Missing *missing;
    char mark;
    uint8_t *sorts;           /* of each cell */
    double *values;           /* of each cell that is a number or a date */
    size_t found[SORT_COUNT]; /* cells, not rows */
    bool grouped;
    bool percentages; /* more rows have them than have plain numbers */
} Survey;

static Sort sort_text(Cell cell, char mark, double *value) {
    CivilDate civil;
    DateForm form = date_split(cell.text, cell.length, &civil);
    if (form == DATE_YEAR_FIRST)
        return isnan(*value = date_from_civil(civil)) ? SORT_FALSE_DATE : SORT_DATE;
    if (form == DATE_YEAR_LAST)
        return SORT_LOCAL_DATE;
    return !g_ascii_isalpha(*cell.text) && numeral_read_decorated(cell, mark, value) ? SORT_DECORATED
                                                                                     : SORT_TEXT;
}

static Sort sort_cell(Survey *survey, Cell cell, double *value) {
    *value = NAN;
    if (cell_is_empty(cell) || (cell_is_stored(cell) && isnan(cell.number)))
        return SORT_MISSING;
    if (cell.kind == CELL_DATE) {
        *value = cell.number;
        return SORT_DATE;
    }
    Numeral numeral = numeral_read(cell, survey->mark);
    if (missing_has_text(survey->missing, cell) ||
        (numeral_has_value(numeral) && missing_has_number(survey->missing, numeral.value)))
        return cell.kind == CELL_QUOTED || cell.kind == CELL_LITERAL ? SORT_QUOTED_MISSING : SORT_MISSING;
    if (!numeral_has_value(numeral))
        return numeral.kind == NUMERAL_IDENTIFIER ? SORT_IDENTIFIER : sort_text(cell, survey->mark, value);
    *value = numeral.value;
    survey->grouped |= numeral.kind == NUMERAL_GROUPED;
    return numeral.kind == NUMERAL_PERCENT ? SORT_PERCENT : SORT_NUMBER;
}

/* Whether every local date exists when it is read in this order. */
static bool read_local_dates(const Survey *survey, bool day_first) {
    for (size_t i = 0; i < survey->draft->cell_count; i++) {
        if (survey->sorts[i] != SORT_LOCAL_DATE)
            continue;
        CivilDate civil;
        date_split(survey->draft->cells[i].text, survey->draft->cells[i].length, &civil);
        if (isnan(survey->values[i] =
                      date_from_civil(day_first ? civil : (CivilDate){civil.year, civil.day, civil.month})))
            return false;
    }
    return true;
}

static Finding order_dates(const Survey *survey) {
    if (survey->found[SORT_FALSE_DATE])
        return FINDING_NO_SUCH_DATE;
    if (!survey->found[SORT_LOCAL_DATE])
        return FINDING_NONE;
    bool day_first = read_local_dates(survey, true);
    if (read_local_dates(survey, false))
        return day_first ? FINDING_EITHER_ORDER : FINDING_MONTH_FIRST;
    return read_local_dates(survey, true) ? FINDING_DAY_FIRST : FINDING_NO_SUCH_DATE;
}

static bool is_mostly_numbers(Survey *survey) {
    Draft *draft = survey->draft;
    size_t rows[SORT_COUNT] = {0};
    size_t values = 0;
    for (size_t row = 0; row < draft->column->length; row++) {
        int32_t at = draft->column->codes[row];
        Sort sort = at == NO_LEVEL ? SORT_MISSING : survey->sorts[at];
        rows[sort]++;
        values += sort > SORT_QUOTED_MISSING;
    }
    survey->percentages = rows[SORT_PERCENT] > rows[SORT_NUMBER];
    Sort usual = survey->percentages ? SORT_PERCENT : SORT_NUMBER;
    draft->stray_count = values - rows[usual];
    bool all_read = true;
    for (size_t row = draft->column->length; row-- > 0;) {
        int32_t at = draft->column->codes[row];
        if (at == NO_LEVEL || survey->sorts[at] <= SORT_QUOTED_MISSING || survey->sorts[at] == usual)
            continue;
        all_read &= survey->sorts[at] == SORT_DECORATED && !isnan(survey->values[at]);
        draft->stray = draft->cells[at];
        draft->stray_value = all_read ? survey->values[at] : NAN;
        draft->stray_on_top = row == 0 && draft->stray_count == 1;
    }
    return 2 * (rows[SORT_NUMBER] + rows[SORT_PERCENT]) > values;
}

/* Dates with a month's name or a time of day, which date() reads. */
static bool are_dates_in_words(const Survey *survey) {
    for (size_t i = 0; i < survey->draft->cell_count; i++) {
        Cell cell = survey->draft->cells[i];
        char text[48] = "";
        if (survey->sorts[i] != SORT_TEXT)
            continue;
        if (cell.length >= sizeof text ||
            date_split_loosely(memcpy(text, cell.text, cell.length), &(CivilDate){0}) == DATE_NONE)
            return false;
    }
    return true;
}

static ColumnType choose_type(Survey *survey) {
    const size_t *found = survey->found;
    Draft *draft = survey->draft;
    size_t values = draft->cell_count - found[SORT_MISSING] - found[SORT_QUOTED_MISSING];
    if (values == 0)
        return found[SORT_QUOTED_MISSING] ? TYPE_FACTOR : TYPE_NUMBER;
    if (found[SORT_NUMBER] == values || found[SORT_PERCENT] == values) {
        draft->finding = found[SORT_PERCENT] ? FINDING_PERCENT
                         : survey->grouped   ? FINDING_GROUPED
                                             : FINDING_NONE;
        return TYPE_NUMBER;
    }
    if (found[SORT_DATE] + found[SORT_LOCAL_DATE] + found[SORT_FALSE_DATE] == values) {
        draft->finding = order_dates(survey);
        return draft->finding == FINDING_EITHER_ORDER || draft->finding == FINDING_NO_SUCH_DATE ? TYPE_FACTOR
                                                                                                : TYPE_DATE;
    }
    if (found[SORT_IDENTIFIER])
        draft->finding =
            2 * (found[SORT_IDENTIFIER] + found[SORT_NUMBER]) > values ? FINDING_IDENTIFIERS : FINDING_NONE;
    else if (found[SORT_NUMBER] + found[SORT_PERCENT] + found[SORT_DECORATED] && is_mostly_numbers(survey))
        draft->finding = FINDING_MIXED;
    else if (found[SORT_DECORATED] + found[SORT_NUMBER] + found[SORT_PERCENT] == values)
        draft->finding = isnan(draft->stray_value) ? FINDING_DECORATED : FINDING_CONVERTIBLE;
    else if (found[SORT_TEXT] && found[SORT_TEXT] + found[SORT_DATE] + found[SORT_LOCAL_DATE] == values &&
             are_dates_in_words(survey))
        draft->finding = FINDING_DATES_IN_WORDS;
    else if (2 * (found[SORT_DATE] + found[SORT_LOCAL_DATE]) > values)
        draft->finding = FINDING_NO_SUCH_DATE;
    return TYPE_FACTOR;
}

static bool make_numbers(Context *ctx, const Survey *survey, ColumnType type) {
    Draft *draft = survey->draft;
    g_autoptr(Column) positions = draft->column;
    Column *column = draft->column = column_new(ctx, type, positions->length);
    for (size_t row = 0; column && row < column->length; row++)
        column->numbers[row] =
            positions->codes[row] == NO_LEVEL ? NAN : survey->values[positions->codes[row]];
    return column;
}

/* The numbers of a column that stays text, where their text alone would not give them back. Percentages count
 * only where they are the rule. */
static bool keep_numerals(Context *ctx, const Survey *survey, const Levels *levels, const int32_t *code_of) {
    Draft *draft = survey->draft;
    for (size_t i = 0; i < draft->cell_count; i++) {
        if (isnan(survey->values[i]) ||
            !(survey->sorts[i] == SORT_NUMBER || survey->sorts[i] == SORT_DECORATED ||
              (survey->sorts[i] == SORT_PERCENT && survey->percentages)))
            continue;
        const char *text = levels_text(levels, code_of[i]);
        bool plain = survey->sorts[i] != SORT_DECORATED &&
                     !text[strspn(text, survey->mark == '.' ? "0123456789-." : "0123456789-")];
        if (!plain && !numerals_add(ctx, &draft->column->numerals, text, survey->values[i]))
            return false;
    }
    return true;
}

static bool make_factor(Context *ctx, const Survey *survey) {
    enum { LOOK_AHEAD = 16 };
    Draft *draft = survey->draft;
    Column *column = draft->column;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Levels) levels = levels_new();
    mem_auto int32_t *code_of = mem_new(ctx, int32_t, draft->cell_count);
    for (size_t i = 0; code_of && i < draft->cell_count; i++) {
        Cell cell = draft->cells[i];
        Cell ahead = draft->cells[MIN(i + LOOK_AHEAD, draft->cell_count - 1)];
        levels_expect(levels, ahead.text, ahead.length);
        bool rewritten = cell_is_stored(cell) || cell_is_decomposed(cell) ||
                         (cell.kind == CELL_QUOTED && memchr(cell.text, '"', cell.length));
        if (survey->sorts[i] == SORT_MISSING)
            code_of[i] = NO_LEVEL;
        else if ((code_of[i] = rewritten ? levels_add(ctx, levels, cell_text(arena, cell))
                                         : levels_add_slice(ctx, levels, cell.text, cell.length)) == NO_LEVEL)
            return false;
    }
    if (!code_of || !keep_numerals(ctx, survey, levels, code_of))
        return false;
    mem_auto int32_t *sorted_code = mem_new(ctx, int32_t, (size_t)levels->count);
    levels_unref(column->levels);
    if (!(column->levels = sorted_code ? levels_sorted(ctx, levels, sorted_code) : NULL))
        return false;
    for (size_t i = 0; i < draft->cell_count; i++)
        code_of[i] = code_of[i] == NO_LEVEL ? NO_LEVEL : sorted_code[code_of[i]];
    for (size_t row = 0; row < column->length; row++)
        column->codes[row] = column->codes[row] == NO_LEVEL ? NO_LEVEL : code_of[column->codes[row]];
    column->mixed = draft->finding == FINDING_MIXED;
    return true;
}

/* `data` is a survey of the first draft, with nothing found yet. */
static bool settle(Context *ctx, void *data, size_t index) {
    Survey survey = *(const Survey *)data;
    Draft *draft = survey.draft += index;
    if (!draft->cells)
        return true;
    mem_auto uint8_t *sorts = survey.sorts = mem_new(ctx, uint8_t, draft->cell_count);
    mem_auto double *values = survey.values = mem_new(ctx, double, draft->cell_count);
    if (!sorts || !values)
        return false;
    for (size_t i = 0; i < draft->cell_count; i++)
        survey.found[sorts[i] = (uint8_t)sort_cell(&survey, draft->cells[i], &values[i])]++;
    ColumnType type = choose_type(&survey);
    bool made = type == TYPE_FACTOR ? make_factor(ctx, &survey) : make_numbers(ctx, &survey, type);
    g_clear_pointer(&draft->cells, mem_free);
    return made;
}

bool drafts_settle(Context *ctx, Draft *drafts, size_t count, const Missing *missing, char mark) {
    double work = 0;
    for (size_t i = 0; i < count; i++)
        work += drafts[i].cells ? 50.0 * (double)drafts[i].cell_count + (double)drafts[i].column->length : 0;
    return parallel_for(ctx, count, work, settle, &(Survey){drafts, missing, mark});
}
