#include "multivar/missingness.h"

#include "base/text.h"
#include "frame/builder.h"
#include "frame/variables.h"
#include "numeric/distributions.h"
#include "numeric/em.h"
#include "numeric/grouped.h"
#include "numeric/patterns.h"

enum { MOST_TESTED_COLUMNS = 200, PRINTED_PATTERNS = 15, PRINTED_COLUMNS = 30 };

/* A factor stands as its codes. */
static bool patterns_of(Context *ctx, Arena *arena, const Table *data, Patterns *patterns) {
    const double **columns = arena_make(arena, const double *, data->count);
    for (size_t j = 0; j < data->count; j++) {
        const Column *column = data->columns[j];
        double *codes = column->type == TYPE_FACTOR ? arena_array(ctx, arena, double, data->rows) : NULL;
        for (size_t row = 0; codes && row < data->rows; row++)
            codes[row] = column->codes[row] == NO_LEVEL ? NAN : 0;
        if (!(columns[j] = column->type == TYPE_FACTOR ? codes : column->numbers))
            return false;
    }
    return patterns_find(ctx, arena, (Variables){columns, data->count, data->rows}, patterns);
}

static int commonest_first(const void *a, const void *b) {
    const Pattern *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    if (first->gap_count != second->gap_count)
        return first->gap_count < second->gap_count ? -1 : 1;
    return first->rows[0] < second->rows[0] ? -1 : 1;
}

static Table *patterns_table(Context *ctx, const Table *data, Patterns patterns) {
    g_autoptr(Table) table = table_new(patterns.count);
    for (size_t j = 0; j <= data->count; j++)
        if (!table_add(ctx, table, j < data->count ? table_name(data, j) : "n",
                       column_filled(ctx, value_number(0), patterns.count)))
            return NULL;
    for (size_t k = 0; k < patterns.count; k++) {
        for (size_t a = 0; a < patterns.each[k].gap_count; a++)
            table->columns[patterns.each[k].gaps[a]]->numbers[k] = 1;
        table->columns[data->count]->numbers[k] = (double)patterns.each[k].count;
    }
    return g_steal_pointer(&table);
}

/* On a screen, the names of the missing columns read more easily than a row of noughts and ones. */
static Table *printed_patterns(Context *ctx, Arena *arena, const Table *data, Patterns patterns) {
    g_autoptr(Builder) rows = builder_new(ctx, "lacking:text n percent");
    const char **names = arena_make(arena, const char *, data->count);
    size_t shown = patterns.count > PRINTED_PATTERNS + 1 ? PRINTED_PATTERNS : patterns.count,
           rest = data->rows;
    for (size_t k = 0; k < shown; k++) {
        Pattern pattern = patterns.each[k];
        for (size_t a = 0; a < pattern.gap_count; a++)
            names[a] = table_name(data, pattern.gaps[a]);
        g_autofree char *list = text_list(names, pattern.gap_count, "", "and");
        builder_text(rows, pattern.gap_count ? list : "(nothing)");
        builder_numbers(rows, (double)pattern.count, 100.0 * (double)pattern.count / (double)data->rows);
        rest -= pattern.count;
    }
    if (rest) {
        builder_text(rows, arena_printf(arena, "(%zu other patterns)", patterns.count - shown));
        builder_numbers(rows, (double)rest, 100.0 * (double)rest / (double)data->rows);
    }
    return builder_finish(rows);
}

/* It takes the number columns that vary. Where it cannot be had, a note says why, and the counts still stand.
 */
static bool test_randomness(Context *ctx, Arena *arena, const Table *data, Result *result) {
    const double **columns = arena_make(arena, const double *, data->count);
    const char **names = arena_make(arena, const char *, data->count);
    size_t count = 0;
    bool gaps = false;
    for (size_t j = 0; j < data->count; j++) {
        const Column *column = data->columns[j];
        ArrayExtremes extremes =
            column->type == TYPE_NUMBER ? array_extremes(column->numbers, data->rows) : (ArrayExtremes){0};
        if (!(extremes.low < extremes.high))
            continue;
        if (isinf(extremes.low) || isinf(extremes.high))
            return refuse(ctx, "`%s` has an infinite value; leave it out", table_name(data, j));
        gaps |= !all_finite(column->numbers, data->rows);
        columns[count] = column->numbers;
        names[count++] = table_name(data, j);
    }
    if (count < 2 || !gaps)
        return refuse(ctx, "it needs two number columns that vary, and a gap in one of them");
    if (count > MIN(MOST_TESTED_COLUMNS, data->rows - 1))
        return refuse(ctx, "it takes fewer columns than rows, and at most %d; choose fewer",
                      MOST_TESTED_COLUMNS);
    LittleTest test;
    if (!em_little(ctx, (Variables){columns, count, data->rows}, names, &test))
        return false;
    if (test.df == 0)
        return refuse(ctx, "the rows that have any number have them all");
    result_number(result, "statistic", test.statistic);
    result_number(result, "df", test.df);
    result_number(result, "p", chisq_upper(test.statistic, test.df));
    result_show_values(result,
                       "Little's test of missing completely at random: χ²({df}) = {statistic}, p {=p}");
    if (count < data->count)
        result_say(result, "The test is on the %zu number columns that vary.", count);
    if (!test.converged)
        result_warn(result, "not_converged",
                    "EM had not settled when it stopped, so the test cannot be trusted. Try fewer columns.");
    return true;
}

bool missingness_report(Context *ctx, const Table *data, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Patterns patterns;
    if (!patterns_of(ctx, arena, data, &patterns))
        return false;
    size_t complete = patterns_complete_rows(patterns);
    qsort(patterns.each, patterns.count, sizeof *patterns.each, commonest_first);
    g_autoptr(Builder) columns = builder_new(ctx, "column:text missing percent");
    for (size_t j = 0; j < data->count; j++) {
        double missing = (double)column_count_missing(data->columns[j]);
        builder_text(columns, table_name(data, j));
        builder_numbers(columns, missing, 100 * missing / (double)data->rows);
    }
    result_heading(result, "Missing values");
    result_number(result, "n", (double)data->rows);
    result_number(result, "complete", (double)complete);
    result_show_values(result, "Complete rows: {complete} of {n}");
    const char *untested[] = {"statistic", "df", "p"};
    for (size_t i = 0; i < G_N_ELEMENTS(untested); i++)
        result_number(result, untested[i], NAN);
    if (!result_show_table(result, "columns", builder_finish(columns),
                           (TableStyle){.most_rows = PRINTED_COLUMNS}) ||
        !result_table(result, "patterns", patterns_table(ctx, data, patterns)))
        return false;
    if (complete == data->rows)
        return true;
    if (!result_show_table(result, NULL, printed_patterns(ctx, arena, data, patterns),
                           (TableStyle){.headings = "lacking=rows that lack"}))
        return false;
    if (test_randomness(ctx, arena, data, result))
        return true;
    result_note(result, "Little's test is not given: %s.", ctx->error.message);
    return context_recover(ctx);
}
