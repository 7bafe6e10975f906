#include "render/cells.h"

#include "base/text.h"

enum { DATA_DIGITS = 7 };

static bool is_p_value(const char *name) {
    return text_equal(name, "p") || g_str_has_prefix(name, "p_") || g_str_has_suffix(name, "_p");
}

/* In "a=x,b", the entry for a name: the text after its `=`, or "" if it has none; NULL if it is not there. */
static const char *entry_for(Arena *arena, const char *list, const char *name) {
    size_t length = strlen(name);
    while (list && *list) {
        size_t entry = strcspn(list, ",");
        if (strncmp(list, name, length) == 0 && (entry == length || list[length] == '='))
            return entry == length ? "" : arena_slice(arena, list + length + 1, entry - length - 1);
        list += entry + (list[entry] == ',');
    }
    return NULL;
}

/* What a column of numbers holds, as far as its place and name tell. */
typedef enum { SORT_MEASURE, SORT_DATA, SORT_STATISTIC, SORT_PERCENT, SORT_P } Sort;

/* Columns that are read side by side have the same decimals. */
typedef enum {
    FAMILY_NONE,
    FAMILY_LEVELS,
    FAMILY_ESTIMATES,
    FAMILY_QUARTILES,
    FAMILY_AXES,
    FAMILY_COUNT
} Family;

typedef struct {
    double largest;
    int exact;        /* the decimals that show every number exactly, or to all its digits */
    uint32_t desired; /* bit d is set if some number needs d decimals for the digits that it is owed */
} Extent;

typedef struct {
    const Column *column;
    Sort sort;
    Family family;
    int digits;
    const double *lower, *upper; /* of the interval whose width sets each row's scale, if there is one */
    bool few_huge;               /* they get an exponent, so that the rest keep their decimals */
    Extent extent;
} Source;

typedef struct {
    Arena *arena;
    const Table *table;
    TableStyle style;
    int digits;
    size_t most_columns;
    const char **blanks; /* the cells of the columns past those */
    Cells cells;
    Source *sources; /* beside the cells' columns */
    Extent families[FAMILY_COUNT];
} Setting;

static int magnitude(double value) {
    return (int)floor(log10(fabs(value)));
}

/* Others are zero, missing or infinite, or need an exponent, and have no say in a column's decimals. */
static bool is_ordinary(double value) {
    return fabs(value) >= 1e-5 && fabs(value) < 1e15;
}

/* Such as the standard error of a separated coefficient. Counts are shown in full. */
static bool is_huge(double value) {
    return fabs(value) >= 1e6 && fabs(value) < 1e15 && value != floor(value);
}

static bool is_mostly_small(const Column *column, size_t rows) {
    size_t small = 0;
    for (size_t row = 0; row < rows; row++)
        small += fabs(column->numbers[row]) < 1e3;
    return 2 * small >= rows;
}

/* The size against which a number's digits are counted: a limit that happens to lie near 0 needs no more
 * decimals than the other. */
static double scale_at(const Source *source, size_t row) {
    double half_width = source->lower ? (source->upper[row] - source->lower[row]) / 2 : 0;
    return fmax(fabs(source->column->numbers[row]), isfinite(half_width) ? half_width : 0);
}

static int digits_owed(const Setting *setting, const Source *source) {
    return source->sort == SORT_DATA ? MAX(setting->digits, 4) : MAX(setting->digits - 1, 2);
}

static Extent extent_of(const Setting *setting, const Source *source) {
    Extent extent = {0};
    for (size_t row = 0; row < setting->cells.rows; row++) {
        double value = source->column->numbers[row];
        if (!is_ordinary(value) || (source->few_huge && is_huge(value)))
            continue;
        int exact = value == floor(value) ? 0 : number_decimals(value, 14);
        int owed = digits_owed(setting, source) - 1 - magnitude(scale_at(source, row));
        extent.largest = MAX(extent.largest, fabs(value));
        extent.exact = MAX(extent.exact, MIN(exact, MAX(source->digits - 1 - magnitude(value), 2)));
        extent.desired |= 1U << CLAMP(MIN(owed, exact), 0, 31);
    }
    return extent;
}

static Extent shared_extent(const Setting *setting, const Source *source) {
    return source->family ? setting->families[source->family] : source->extent;
}

/* No more than show the numbers exactly; otherwise `digits` significant ones in the largest, and a few more
 * if smaller numbers need them. Statistics and percentages have a scale that readers know, and so fewer. */
static int shared_decimals(const Setting *setting, const Source *source) {
    Extent extent = shared_extent(setting, source);
    if (extent.largest == 0)
        return 0;
    int digits = source->digits;
    int of_largest = digits - 1 - magnitude(extent.largest);
    int decimals = MAX(of_largest, extent.largest < 1e4);
    if (source->sort == SORT_PERCENT) {
        decimals = MAX(digits - 3, 1);
    } else if (source->sort == SORT_STATISTIC) {
        decimals = CLAMP(decimals, MAX(digits - 2, 1), MAX(digits - 1, 1));
    } else if (source->sort == SORT_MEASURE && source->family != FAMILY_LEVELS &&
               source->family != FAMILY_AXES) {
        int most = MIN(of_largest + (setting->style.own_units ? 2 : 1), 30);
        uint32_t desired = extent.desired >> (decimals + 1);
        for (; desired && decimals < most; desired >>= 1)
            decimals++;
    }
    return MIN(extent.exact, decimals);
}

/* The significant digits below which a number breaks out of its column's decimals. Among numbers on one scale
 * it never does: what rounds to 0 there is negligible. */
static int fewest_digits(const Setting *setting, const Source *source) {
    if (source->sort == SORT_DATA)
        return digits_owed(setting, source);
    bool all_extreme = shared_extent(setting, source).largest == 0;
    return source->sort == SORT_MEASURE && (setting->style.own_units || all_extreme)
               ? digits_owed(setting, source)
               : 0;
}

static bool is_compact(const Setting *setting, const Source *source) {
    return setting->style.compact && source->sort == SORT_MEASURE;
}

static const char *number_cell(NumberText *out, const Setting *setting, const Source *source, size_t row,
                               int decimals) {
    double value = source->column->numbers[row];
    if (source->sort == SORT_P)
        return number_p(out, value, source->digits);
    if (source->few_huge && is_huge(value)) {
        g_snprintf(out->text, sizeof out->text, "%.*e", digits_owed(setting, source) - 1, value);
        return out->text;
    }
    if (fabs(value) >= 1e15 || is_compact(setting, source))
        return number_rounded(out, value, source->digits);
    double scale = scale_at(source, row);
    int fewest = fewest_digits(setting, source);
    if (value == 0 || !fewest || magnitude(scale) + 1 + decimals >= fewest ||
        number_decimals(value, 14) <= decimals)
        return number_fixed(out, value, decimals);
    int owed = digits_owed(setting, source);
    return source->lower && is_ordinary(scale) ? number_fixed(out, value, owed - 1 - magnitude(scale))
                                               : number_rounded(out, value, owed);
}

static void fill_cells(const Setting *setting, const Source *source, CellColumn *out) {
    const Column *column = source->column;
    int decimals = shared_decimals(setting, source);
    out->flush = is_compact(setting, source);
    for (size_t row = 0; row < setting->cells.rows; row++) {
        NumberText buffer;
        const char *text = setting->style.data || setting->style.show_missing ? "NA" : "";
        if (!column_missing(column, row))
            text = out->numeric ? number_cell(&buffer, setting, source, row, decimals)
                                : value_label(column_value(column, row), &buffer);
        out->cells[row] = text == buffer.text ? arena_text(setting->arena, text) : text;
        if (cell_is_aligned(out, text))
            out->decimals = MAX(out->decimals, strlen(text) - cell_whole_length(text));
    }
}

static bool are_probabilities(const Column *column, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        if (column->numbers[row] < 0 || column->numbers[row] > 1)
            return false;
    return true;
}

/* In a cross-table or a square matrix the columns have users' names, which say nothing of what they hold. */
static bool is_named_by_user(const Setting *setting, const char *name) {
    if (setting->cells.spanner)
        return true;
    const Table *table = setting->table;
    const Column *key = table->columns[MIN(MAX(setting->style.keys, 1), table->count) - 1];
    if (key->type != TYPE_FACTOR || levels_find(key->levels, name) == NO_LEVEL)
        return false;
    return (size_t)key->levels->count + MAX(setting->style.keys, 1) == table->count &&
           levels_find(key->levels, table_name(table, table->count - 1)) != NO_LEVEL;
}

static void classify(const Setting *setting, const char *name, Source *source) {
    Arena *arena = setting->arena;
    if (is_named_by_user(setting, name))
        source->family = FAMILY_LEVELS;
    else if (is_p_value(name) && are_probabilities(source->column, setting->cells.rows))
        source->sort = SORT_P;
    else if (entry_for(arena, "statistic,f", name))
        source->sort = SORT_STATISTIC;
    else if (g_str_has_suffix(name, "percent") || text_equal(name, "cumulative"))
        source->sort = SORT_PERCENT;
    else if (entry_for(arena, "estimate,ratio,r,fit,mean,sd,se,lower,upper", name))
        source->family = FAMILY_ESTIMATES;
    else if (entry_for(arena, "min,q1,median,q3,max", name))
        source->family = FAMILY_QUARTILES;
    else if (g_str_has_prefix(name, "dim") && g_ascii_isdigit(name[3]))
        source->family = FAMILY_AXES;
    const Column *lower = table_column(setting->table, "lower");
    const Column *upper = table_column(setting->table, "upper");
    bool additive = !table_column(setting->table, "ratio") && !text_equal(name, "se");
    if (source->family == FAMILY_ESTIMATES && additive && lower && upper && upper->numbers) {
        source->lower = lower->numbers;
        source->upper = upper->numbers;
    }
}

/* Keys and data, which have no `name` here, are shown as they were typed. */
static void add_column(Setting *setting, const Column *column, const char *heading, const char *name) {
    Cells *cells = &setting->cells;
    Source *source = &setting->sources[cells->column_count];
    bool numeric = !column || column->type == TYPE_NUMBER;
    bool key = cells->column_count < cells->key_count;
    bool filled = key || cells->column_count - cells->key_count < setting->most_columns;
    cells->columns[cells->column_count++] = (CellColumn){
        heading, filled ? arena_make(setting->arena, const char *, cells->rows) : setting->blanks, numeric,
        key};
    *source = (Source){column, name ? SORT_MEASURE : SORT_DATA, FAMILY_NONE,
                       name ? setting->digits : MAX(setting->digits, DATA_DIGITS)};
    if (!column || !numeric || !filled)
        return;
    if (name)
        classify(setting, name, source);
    source->few_huge =
        source->sort == SORT_MEASURE && setting->style.own_units && is_mostly_small(column, cells->rows);
    source->extent = extent_of(setting, source);
    Extent *family = &setting->families[source->family];
    family->largest = MAX(family->largest, source->extent.largest);
    family->exact = MAX(family->exact, source->extent.exact);
    family->desired |= source->extent.desired;
}

static void add_columns(Setting *setting) {
    const Table *table = setting->table;
    TableStyle style = setting->style;
    size_t keys =
        style.keys ? MIN(style.keys, table->count) : table->count && table->columns[0]->type != TYPE_NUMBER;
    setting->cells.key_count = style.data ? 1 : keys;
    if (style.data)
        add_column(setting, table->labels, table->labels ? table->labels_name : "", NULL);
    for (size_t i = 0; i < table->count; i++) {
        const char *name = table_name(table, i);
        if (i >= MAX(keys, 1) && entry_for(setting->arena, style.hidden, name))
            continue;
        const char *heading = entry_for(setting->arena, style.headings, name);
        add_column(setting, table->columns[i], heading ? heading : name,
                   style.data || i < keys ? NULL : name);
    }
}

/* By value, since two keys may round to one text. */
static bool repeats(const Column *column, size_t row) {
    return column->type == TYPE_FACTOR ? column->codes[row] == column->codes[row - 1]
                                       : column->numbers[row] == column->numbers[row - 1];
}

/* Where each group ends in its own total, the rules go between the groups. */
static void group_rows(Setting *setting) {
    Cells *cells = &setting->cells;
    bool *ruled = arena_make(setting->arena, bool, cells->rows);
    bool grouped = false;
    for (size_t row = 1; cells->key_count > 1 && row < cells->rows; row++) {
        size_t same = 0;
        for (; same + 1 < cells->key_count && repeats(setting->sources[same].column, row); same++)
            cells->columns[same].cells[row] = "";
        grouped |= ruled[row] = setting->style.total_row && same == 0;
    }
    if (setting->style.total_row && !grouped && cells->rows > 1 && cells->rows == setting->table->rows)
        ruled[cells->rows - 1] = true;
    cells->ruled = ruled;
}

Cells cells_of_corner(Arena *arena, const Table *table, TableStyle style, int digits, size_t most_rows,
                      size_t most_columns) {
    Setting setting = {arena,
                       table,
                       style,
                       digits,
                       most_columns,
                       .cells = {.columns = arena_make(arena, CellColumn, table->count + 1),
                                 .rows = MIN(table->rows, most_rows),
                                 .spanner = style.spanner},
                       .sources = arena_make(arena, Source, table->count + 1)};
    Cells *cells = &setting.cells;
    setting.blanks = arena_make(arena, const char *, cells->rows);
    for (size_t row = 0; row < cells->rows; row++)
        setting.blanks[row] = "";
    add_columns(&setting);
    for (size_t i = 0; i < cells->column_count && i - MIN(i, cells->key_count) < most_columns; i++) {
        if (setting.sources[i].column)
            fill_cells(&setting, &setting.sources[i], &cells->columns[i]);
        for (size_t row = 0; !setting.sources[i].column && row < cells->rows; row++)
            cells->columns[i].cells[row] = arena_text(arena, NUMBER(rows_at(style.row_numbers, row) + 1.0));
    }
    cells->spanned = cells->column_count - cells->key_count - style.total_column;
    group_rows(&setting);
    return *cells;
}

static void append_value(GString *out, const Result *result, char *name, int digits) {
    bool related = *name == '=';
    name += related;
    if (g_str_has_suffix(name, "+")) {
        name[strlen(name) - 1] = '\0';
        digits = MAX(digits, DATA_DIGITS);
    }
    const Value *found = result_find_value(result, name);
    Value value = found ? *found : value_number(NAN);
    NumberText buffer;
    const char *text = value_missing(value)        ? "NA"
                       : value.type != TYPE_NUMBER ? value_label(value, &buffer)
                       : is_p_value(name)          ? number_p(&buffer, value.number, digits)
                                                   : number_rounded(&buffer, value.number, digits);
    bool below = related && value.type == TYPE_NUMBER && *text == '<';
    g_string_append_printf(out, "%s%s", below ? "< " : related ? "= " : "", text + below);
}

const char *cells_fill_values(Arena *arena, const Result *result, const char *pattern, int digits) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (; *pattern; pattern++) {
        if (*pattern != '{') {
            g_string_append_c(out, *pattern);
            continue;
        }
        size_t length = strcspn(++pattern, "}");
        append_value(out, result, arena_slice(arena, pattern, length), digits);
        pattern += length;
    }
    return arena_text(arena, out->str);
}
