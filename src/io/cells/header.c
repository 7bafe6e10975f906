#include "io/cells/header.h"

#include "numeric/grouped.h"

static size_t count_filled(CellRow row) {
    size_t filled = 0;
    for (size_t i = 0; i < row.count; i++)
        filled += !cell_is_empty(row.cells[i]);
    return filled;
}

static bool is_all_numbers(const Reading *reading, CellRow row) {
    Missing missing = missing_of(reading);
    size_t numbers = 0;
    for (size_t i = 0; i < row.count; i++)
        if (numeral_read_either(row.cells[i]).kind != NUMERAL_NONE)
            numbers++;
        else if (!cell_is_empty(row.cells[i]) && !missing_has_text(&missing, row.cells[i]))
            return false;
    return numbers > 0;
}

/* The first row that fills more than half of the columns in use, or all but the first of them. */
static size_t first_full_row(const CellRow *rows, size_t count, const bool *used, size_t width) {
    size_t columns = 0;
    size_t first = 0;
    for (size_t i = width; i-- > 0;)
        if (used[i]) {
            columns++;
            first = i;
        }
    for (size_t row = 0; row < count; row++) {
        size_t filled = count_filled(rows[row]);
        if (2 * filled > columns ||
            (filled + 1 == columns && first < rows[row].count && cell_is_empty(rows[row].cells[first])))
            return row;
    }
    return 0;
}

size_t header_find(Reading *reading, const CellRow *rows, size_t count, size_t width) {
    mem_auto bool *used = mem_new0(reading->ctx, bool, width);
    if (!used)
        return SIZE_MAX;
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < MIN(rows[row].count, width); i++)
            used[i] |= !cell_is_empty(rows[row].cells[i]);
    size_t header = first_full_row(rows, count, used, width);
    if (reading->options.header == HEADER_GUESSED && is_all_numbers(reading, rows[header])) {
        refuse(reading->ctx,
               "the header of %s would be nothing but numbers; add header=false if that row is data, or "
               "header=true if those are the names",
               reading->name);
        return SIZE_MAX;
    }
    if (header > 0)
        reading_guess(reading, "%zu title row%s skipped", header, text_plural(header));
    return header;
}

typedef struct {
    Reading *reading;
    Table *table;
    Levels *written;   /* the file's own names, which a made one must not take */
    size_t *last_copy; /* the number that each of them was last given */
    NameList numbered, unnamed, found[FINDING_COUNT];
    const Draft *convertible; /* the first such */
    bool units;               /* the first row seems to hold them */
} Naming;

static const char *unique_name(Naming *naming, const char *name, bool made) {
    int32_t code = levels_find(naming->written, name);
    size_t unshared = 0;
    size_t *copy = code == NO_LEVEL ? &unshared : &naming->last_copy[code];
    const char *unique = name;
    while (table_find(naming->table, unique) != NO_COLUMN ||
           (made && levels_find(naming->written, unique) != NO_LEVEL)) {
        *copy = MAX(*copy, 1) + 1;
        unique = arena_printf(naming->reading->arena, "%s_%zu", name, *copy);
        made = true;
    }
    return unique;
}

static const char *stray_text(const Reading *reading, const Draft *draft) {
    char *stray = cell_text(reading->arena, draft->stray);
    stray[text_fit(stray, 40)] = '\0';
    return stray;
}

static void warn_of_stray_text(const Naming *naming, const Draft *draft, const char *name) {
    Reading *reading = naming->reading;
    const char *way_out =
        naming->units && draft->stray_on_top ? "If the first row holds units, drop it with `filter row() > "
                                               "1`, and convert the column with number()"
        : isnan(draft->stray_value)
            ? "Convert it with number(), which makes such text missing; or list every code for a missing "
              "value "
              "in na=[..]"
            : arena_printf(reading->arena, "Convert it with number(), which reads that as %s",
                           NUMBER(draft->stray_value));
    reading_warn(
        reading, "mixed_column", "`%s` is mostly numbers, but was kept as text because of `%s`%s. %s.", name,
        stray_text(reading, draft),
        draft->stray_count > 1 ? arena_printf(reading->arena, " and %zu more", draft->stray_count - 1) : "",
        way_out);
}

/* Whether the first row has no number or date, and is all that keeps some column from being numbers. */
static bool starts_with_units(const Draft *drafts, size_t count) {
    bool any = false;
    for (const Draft *draft = drafts; draft < drafts + count; draft++) {
        if (draft->column->type != TYPE_FACTOR && draft->column->length && !column_missing(draft->column, 0))
            return false;
        any |= draft->finding == FINDING_MIXED && draft->stray_on_top && isnan(draft->stray_value);
    }
    return any;
}

static bool is_named_as_date(const char *name) {
    static const char *const signs[] = {"date", "datum", "fecha", "birth", "born", "dob"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (strstr(lower, "births") || strstr(lower, "newborn")) /* these are counts */
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(lower, signs[i]))
            return true;
    return false;
}

/* Whether its numbers may be a spreadsheet's days since 1900. Without a name to say so, it takes several, not
 * all alike, and all in recent years. */
static bool holds_day_numbers(const Column *column, const char *name) {
    enum { DAY_1920 = 7306, DAY_2000 = 36526, DAY_2035 = 49310, DAY_2064 = 60000, MANY_DAYS = 8 };
    if (column->type != TYPE_NUMBER)
        return false;
    bool named = is_named_as_date(name), varied = false;
    double earliest = named ? DAY_1920 : DAY_2000, latest = named ? DAY_2064 : DAY_2035, last = NAN;
    size_t count = 0;
    for (size_t row = 0; row < column->length; row++) {
        double day = column->numbers[row];
        if (isnan(day))
            continue;
        if (day < earliest || day > latest)
            return false;
        varied |= count++ > 0 && day != last;
        last = day;
    }
    return named ? count > 0 : varied && count >= MANY_DAYS;
}

enum { MOST_STRAY_WARNINGS = 3 };

static bool add_column(Naming *naming, const Draft *draft, const char *written) {
    Reading *reading = naming->reading;
    const char *name = unique_name(
        naming, *written ? written : arena_printf(reading->arena, "v%zu", naming->table->count + 1),
        !*written);
    if (name != written)
        name_list_add(reading, *written ? &naming->numbered : &naming->unnamed, name);
    name_list_add(
        reading,
        &naming->found[holds_day_numbers(draft->column, name) ? FINDING_DAY_NUMBERS : draft->finding], name);
    if (draft->finding == FINDING_CONVERTIBLE && !naming->convertible)
        naming->convertible = draft;
    if (draft->finding == FINDING_MIXED && naming->found[FINDING_MIXED].count <= MOST_STRAY_WARNINGS)
        warn_of_stray_text(naming, draft, name);
    return table_set(reading->ctx, naming->table, name, column_ref(draft->column));
}

static void remark(const Naming *naming, size_t dropped) {
    static const char *const notes[FINDING_COUNT] = {
        [FINDING_PERCENT] = "The %% sign was dropped from %s.",
        [FINDING_GROUPED] = "Marks between thousands were dropped from %s.",
        [FINDING_DAY_FIRST] = "The dates in %s were read day first.",
        [FINDING_MONTH_FIRST] = "The dates in %s were read month first.",
        [FINDING_IDENTIFIERS] = "Kept as text, as numbers would lose leading zeros or last digits: %s.",
        [FINDING_EITHER_ORDER] =
            "Kept as text, as day or month may be first: %s. Try date(x, order=\"dmy\").",
        [FINDING_DATES_IN_WORDS] =
            "Kept as text, as the dates have a month's name or a time: %s. Try date(x).",
        [FINDING_DAY_NUMBERS] =
            "If the numbers in %s are a spreadsheet's dates, convert them with date(x - 25569).",
        [FINDING_DECORATED] = "Kept as text, as the digits come with other signs or spaces: %s.",
        [FINDING_NO_SUCH_DATE] = "Kept as text, as not every value is a date that exists: %s.",
    };
    Reading *reading = naming->reading;
    NameList mixed = naming->found[FINDING_MIXED];
    if (mixed.count > MOST_STRAY_WARNINGS)
        reading_warn(reading, "mixed_column", "There is stray text among the numbers of %s too.",
                     name_list_text(reading, (NameList){mixed.names + MOST_STRAY_WARNINGS,
                                                        mixed.count - MOST_STRAY_WARNINGS}));
    if (naming->numbered.count)
        reading_warn(reading, "duplicate_names", "Names that came again were numbered: %s.",
                     name_list_text(reading, naming->numbered));
    if (naming->unnamed.count && reading->options.header != HEADER_ABSENT)
        reading_note(reading, "The header has no name for %s.", name_list_text(reading, naming->unnamed));
    if (dropped)
        reading_guess(reading, "%zu empty column%s dropped", dropped, text_plural(dropped));
    for (size_t finding = 0; finding < FINDING_COUNT; finding++)
        if (notes[finding] && naming->found[finding].count)
            reading_note(reading, notes[finding], name_list_text(reading, naming->found[finding]));
    const char *example = naming->convertible ? NUMBER(naming->convertible->stray_value) : NULL;
    if (example)
        reading_note(reading,
                     "Kept as text, as the digits come with other signs or spaces: %s. Try number(x), which "
                     "reads `%s` as %s.",
                     name_list_text(reading, naming->found[FINDING_CONVERTIBLE]),
                     stray_text(reading, naming->convertible), example);
}

static void note_total_row(Reading *reading, const Table *table) {
    static const char *const words[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    size_t first = 0;
    while (table->rows > 2 && first < table->count && column_missing(table->columns[first], table->rows - 1))
        first++;
    const char *text = table->rows > 2 && first < table->count
                           ? column_value(table->columns[first], table->rows - 1).text
                           : NULL;
    for (size_t i = 0; text && i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            reading_note(
                reading,
                "The last row starts with `%s`; if it sums up the others, drop it with `filter row() < %zu`.",
                text, table->rows);
}

Table *header_make_table(Reading *reading, const Draft *drafts, size_t count, size_t rows) {
    g_autoptr(Table) table = table_new(rows);
    g_autoptr(Levels) written = levels_new();
    mem_auto const char **names = mem_new(reading->ctx, const char *, count);
    mem_auto size_t *last_copy = mem_new0(reading->ctx, size_t, count);
    if (!names || !last_copy)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (levels_add(reading->ctx, written, names[i] = cell_text(reading->arena, drafts[i].name)) ==
            NO_LEVEL)
            return NULL;
    Naming naming = {reading, table, written, last_copy, .units = starts_with_units(drafts, count)};
    for (size_t i = 0; i < count; i++)
        if ((*names[i] || column_count_missing(drafts[i].column) < rows) &&
            !add_column(&naming, &drafts[i], names[i]))
            return NULL;
    remark(&naming, count - table->count);
    note_total_row(reading, table);
    return g_steal_pointer(&table);
}
