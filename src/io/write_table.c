#include "io/write_table.h"

#include "base/date.h"
#include "base/text.h"
#include "frame/factor.h"
#include "io/cells/numeral.h"

void remark_on_columns(TableOutput output, ColumnTest test, const char *sentence) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < output.table->count; i++)
        if (test(output.table->columns[i]))
            g_ptr_array_add(names, (char *)table_name(output.table, i));
    if (names->len == 0)
        return;
    g_autofree char *list = text_list((const char *const *)names->pdata, names->len, "`", "and");
    g_ptr_array_add(output.remarks, g_strdup_printf("%s: %s.", sentence, list));
}

bool any_level(const Column *column, bool (*test)(const char *text)) {
    for (int32_t code = 0; column->type == TYPE_FACTOR && code < column->levels->count; code++)
        if (test(levels_text(column->levels, code)))
            return true;
    return false;
}

bool looks_like_formula(const char *text) {
    text += strspn(text, " \t\r\n");
    return *text && strchr("=+-@", *text) && text[1] && !number_parse(text, &(double){0});
}

bool row_is_empty(const Table *table, size_t row) {
    for (size_t i = 0; i < table->count; i++)
        if (!column_missing(table->columns[i], row))
            return false;
    return true;
}

bool has_own_order(const Column *column) {
    if (column->type != TYPE_FACTOR || (size_t)column->levels->count == column->length)
        return false;
    for (int32_t code = 1; code < column->levels->count; code++)
        if (text_compare_natural(levels_text(column->levels, code - 1), levels_text(column->levels, code)) >
            0)
            return true;
    return false;
}

static bool is_empty(const char *text) {
    return !*text;
}

static bool has_empty_text(const Column *column) {
    return any_level(column, is_empty);
}

static bool reads_as_values(const Column *column) {
    bool any = false;
    for (int32_t code = 0; column->type == TYPE_FACTOR && code < column->levels->count; code++) {
        const char *text = levels_text(column->levels, code);
        Cell cell = cell_bare(text, text + strlen(text));
        Missing usual = missing_of(&(Reading){0});
        if (cell_is_empty(cell) || missing_has_text(&usual, cell))
            continue;
        if (!numeral_has_value(numeral_read_either(cell)) && isnan(date_parse(text)))
            return false;
        any = true;
    }
    return any;
}

void remark_on_untyped_file(TableOutput output) {
    remark_on_columns(output, reads_as_values,
                      "Factors that look like numbers or dates will be read back as those");
    remark_on_columns(output, has_own_order,
                      "The order of levels is kept only in .sav and .dta, and so is lost for");
}

static bool has_part_days(const Column *column) {
    for (size_t row = 0; column->type == TYPE_DATE && row < column->length; row++)
        if (column->numbers[row] > floor(column->numbers[row]))
            return true;
    return false;
}

/* Unused levels are dropped, or the text of rows that were filtered out would still be in the file. */
static bool add_column(Context *ctx, Table *flat, const char *name, const Column *column) {
    return table_add(ctx, flat, name,
                     column->type == TYPE_FACTOR ? factor_drop_unused(ctx, column) : column_ref(column));
}

bool write_table(Context *ctx, TableWriter writer, const Table *table, const char *path, bool replace,
                 GPtrArray *remarks) {
    g_autoptr(Table) flat = table_new(table->rows);
    if (table->labels && !add_column(ctx, flat, table->labels_name, table->labels))
        return false;
    for (size_t i = 0; i < table->count; i++)
        if (!add_column(ctx, flat, table_name(table, i), table->columns[i]))
            return false;
    g_autoptr(OutputFile) file = output_open(ctx, path, replace);
    TableOutput output = {flat, file, remarks};
    if (!file || !writer(ctx, output) || !output_commit(ctx, file))
        return false;
    remark_on_columns(output, has_empty_text, "Empty text will be read back as missing");
    remark_on_columns(output, has_part_days, "Dates were saved as whole days");
    return true;
}
