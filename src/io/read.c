#include "io/read.h"

#include "base/date.h"
#include "base/text.h"
#include "frame/builder.h"
#include "frame/factor.h"

/* Leaves `*at` on the separator or line end after the field. False if its text is missing. */
static bool read_field(const char **at, GString *field) {
    const char *next = *at + strspn(*at, " \t");
    bool quoted = *next == '"';
    g_string_truncate(field, 0);
    for (next += quoted; quoted && *next && !(*next == '"' && *++next != '"'); next++)
        g_string_append_c(field, *next);
    size_t rest = strcspn(next, ",\n");
    *at = next + rest;
    while (rest && g_ascii_isspace(next[rest - 1]))
        rest--;
    g_string_append_len(field, next, (gssize)rest);
    return field->len && (quoted || !text_equal(field->str, "NA"));
}

static Column *typed(Context *ctx, const Column *factor) {
    const Levels *levels = factor->levels;
    mem_auto double *values = mem_new(ctx, double, (size_t)levels->count);
    int32_t numbers = 0;
    int32_t dates = 0;
    for (int32_t code = 0; values && code < levels->count; code++)
        if (number_parse(levels_text(levels, code), &values[code]))
            numbers++;
        else
            dates += !isnan(values[code] = date_parse(levels_text(levels, code)));
    if (!values || MAX(numbers, dates) < levels->count)
        return factor_sort_levels(ctx, factor);
    Column *column = column_new(ctx, dates ? TYPE_DATE : TYPE_NUMBER, factor->length);
    for (size_t row = 0; column && row < factor->length; row++)
        column->numbers[row] = factor->codes[row] == NO_LEVEL ? NAN : values[factor->codes[row]];
    return column;
}

Table *read_text(Context *ctx, const char *text, size_t length, size_t lines_before) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Builder) rows = builder_new(ctx, "");
    g_autoptr(GString) field = g_string_new(NULL);
    size_t width = 0;
    for (const char *at = text; at < text + length; at++) {
        lines_before++;
        if (at[strspn(at, " \t\r")] == '\n') {
            at = strchr(at, '\n');
            continue;
        }
        size_t count = 0;
        do {
            bool present = read_field(&at, field);
            if (width == 0)
                builder_column(rows, arena_text(arena, field->str), TYPE_FACTOR);
            else if (count < width)
                builder_text(rows, present ? field->str : NULL);
            else
                return refuse_null(ctx, "line %zu has more values than the header has names", lines_before);
            count++;
        } while (*at == ',' && at++);
        builder_end_row(rows);
        width = MAX(width, count);
    }
    g_autoptr(Table) table = builder_finish(rows);
    for (size_t i = 0; table && i < table->count; i++)
        if (!table_set(ctx, table, table_name(table, i), typed(ctx, table->columns[i])))
            return NULL;
    return g_steal_pointer(&table);
}

Table *read_file(Context *ctx, const char *path) {
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return refuse_null(ctx, "cannot read `%s`; check its name and folder", path);
    return read_text(ctx, text, length, 0);
}
