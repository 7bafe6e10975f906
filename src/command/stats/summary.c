#include "stats/summary.h"
#include "command/columns.h"

static size_t count_of_type(const Table *data, ColumnType type) {
    size_t count = 0;
    for (size_t i = 0; i < data->count; i++)
        count += data->columns[i]->type == type;
    return count;
}

static size_t key_count(const Call *call) {
    return call->scope.groups ? call->scope.groups->keys->count : 0;
}

/* A column of zeros under `missing` would only crowd the table. Where it is needed among columns of
 * unlike scales, `se` makes way for it. */
static const char *hidden_columns(const Call *call, const Table *table, ColumnType type, bool names_column) {
    const double *missing = table_column(table, "missing")->numbers;
    bool any = false;
    for (size_t row = 0; row < table->rows && !any; row++)
        any = missing[row] > 0;
    return arena_printf(call->result->arena, "%s%s%s",
                        !any                              ? "missing,"
                        : names_column && table->rows > 1 ? "se,"
                                                          : "",
                        names_column ? "" : "column,", type == TYPE_DATE ? "mean,sd,se" : "");
}

/* Groups are compared within a column, so each column is printed as a table of its own. */
static bool show_each_column(const Call *call, const Table *table, ColumnType type) {
    const Levels *names = table_column(table, "column")->levels;
    for (int32_t code = 0; code < names->count; code++) {
        g_autoptr(Rows) rows = rows_new(call->ctx, call->scope.groups->by.count);
        for (size_t group = 0; rows && group < rows->count; group++)
            rows->at[group] = (Row)(group * (size_t)names->count + (size_t)code);
        Table *part = rows ? table_take(call->ctx, table, rows) : NULL;
        if (!part)
            return false;
        TableStyle style = {.caption = arena_text(call->result->arena, levels_text(names, code)),
                            .hidden = hidden_columns(call, part, type, false),
                            .keys = key_count(call),
                            .own_units = true,
                            .show_missing = true};
        if (!result_show_table(call->result, NULL, part, style))
            return false;
    }
    return true;
}

static bool give_values(const Call *call, const Table *data, ColumnType type, const char *name) {
    enum { MOST_SEPARATE_TABLES = 20, MOST_SEPARATE_ROWS = 10000 };
    size_t count = count_of_type(data, type);
    if (count == 0)
        return true;
    Table *table = summary_of_values(call->ctx, data, type, call->scope.groups);
    if (!table)
        return false;
    if (call->scope.groups && count <= MOST_SEPARATE_TABLES && table->rows <= MOST_SEPARATE_ROWS)
        return result_table(call->result, name, table) && show_each_column(call, table, type);
    TableStyle style = {.hidden = hidden_columns(call, table, type, true),
                        .keys = key_count(call) + 1,
                        .own_units = true,
                        .show_missing = true};
    return result_show_table(call->result, name, table, style);
}

/* The first few rows of each factor, so that one of identifiers does not push the others off the screen. */
static Table *first_levels(const Call *call, const Table *table) {
    enum { FEW = 12 };
    const Column *names = table_column(table, "column");
    g_autoptr(Rows) rows = rows_new(call->ctx, table->rows);
    if (!rows)
        return NULL;
    const char **shortened = NULL;
    size_t count = 0, kept = 0;
    for (size_t row = 0, run = 0; row < table->rows; row++) {
        run = row > 0 && names->codes[row] == names->codes[row - 1] ? run + 1 : 0;
        if (run < FEW)
            rows->at[kept++] = (Row)row;
        else if (run == FEW)
            *arena_push(call->arena, shortened, count) = column_value(names, row).text;
    }
    rows->count = kept;
    g_autofree char *list = text_list(shortened, count, "`", "and");
    if (count)
        result_note(call->result,
                    "Only the first %d levels of %s are printed; `summary` of one factor prints more.", FEW,
                    list);
    return table_take(call->ctx, table, rows);
}

static bool give_levels(const Call *call, const Table *data) {
    enum { SCREENFUL = 60 };
    size_t count = count_of_type(data, TYPE_FACTOR);
    if (count == 0)
        return true;
    Table *table = summary_of_levels(call->ctx, data, call->scope.groups);
    TableStyle style = {.keys = key_count(call) + 2};
    if (!table || table->rows <= SCREENFUL || count == 1 || call->scope.groups)
        return result_show_table(call->result, "levels", table, style);
    style.most_rows = 4 * SCREENFUL;
    return result_table(call->result, "levels", table) &&
           result_show_table(call->result, NULL, first_levels(call, table), style);
}

static bool run(Call *call) {
    const Table *data = chosen_columns(call, ANY_TYPE);
    if (data && data->count == 0)
        return refuse(call->ctx, "there is no column to summarise; make one with `let`");
    return data && give_values(call, data, TYPE_NUMBER, "summary") &&
           give_values(call, data, TYPE_DATE, "dates") && give_levels(call, data);
}

const Command summary_command = {
    .name = "summary",
    .usage = "[COLUMNS]",
    .summary = "give means, spreads and quartiles, and count the levels of factors",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | GROUPED,
    .takes = TAKES_COLUMNS,
    .run = run,
};
