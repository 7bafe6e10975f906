#include "base/date.h"
#include "command/call.h"
#include "frame/builder.h"

/* A factor's first levels, or the range of a number or a date. */
static const char *sketch(const Call *call, const Column *column) {
    enum { WIDTH = 34 };
    if (column->type == TYPE_FACTOR) {
        GString *text = g_string_new(NULL);
        int32_t code = 0;
        for (; code < column->levels->count &&
               (code == 0 || text_width(text->str) + levels_length(column->levels, code) < WIDTH);
             code++)
            g_string_append_printf(text, "%s%s", code ? ", " : "", levels_text(column->levels, code));
        g_string_append(text, code < column->levels->count ? ", …" : "");
        return arena_own(call->arena, g_string_free(text, FALSE), g_free);
    }
    double ends[2];
    if (!grouped_extremes(call->ctx, one_group(column->length), column->numbers, &ends[0], &ends[1]))
        return NULL;
    NumberText texts[2];
    for (int i = 0; i < 2; i++)
        if (column->type == TYPE_DATE)
            date_text(&texts[i], ends[i]);
        else
            number_rounded(&texts[i], ends[i], 6);
    return isnan(ends[0]) ? "" : arena_printf(call->arena, "%s to %s", texts[0].text, texts[1].text);
}

static bool run(Call *call) {
    const Table *table = call_columns(call, ANY_TYPE);
    if (!table)
        return false;
    g_autoptr(Builder) rows = builder_new(call->ctx, "column:text type:text missing levels values:text");
    for (size_t i = 0; i < table->count; i++) {
        const Column *column = table->columns[i];
        const char *values = sketch(call, column);
        if (!values)
            return false;
        builder_text(rows, table_name(table, i));
        builder_text(rows, type_name(column->type));
        builder_numbers(rows, (double)column_count_missing(column),
                        column->levels ? (double)column->levels->count : NAN);
        builder_text(rows, values);
    }
    result_heading(call->result, "%zu row%s, %zu column%s", table->rows, text_plural(table->rows),
                   table->count, text_plural(table->count));
    if (table->labels)
        result_note(call->result, "`%s` labels the rows.", table->labels_name);
    return result_show_table(call->result, "columns", builder_finish(rows), (TableStyle){.most_rows = 200});
}

const Command describe_command = {
    .name = "describe",
    .usage = "[COLUMNS]",
    .summary = "list the columns, with their types and missing values",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS,
    .takes = TAKES_COLUMNS,
    .run = run,
};
