/* `long`, `wide` and `transpose`. */
#include "frame/reshape.h"
#include "command/data/edit.h"

static const char DEFAULT_NAMES[] = "name", DEFAULT_VALUES[] = "value";

static const Table *columns_at(const Call *call, const Table *table, Choice choice) {
    return table_keep(call->arena, table_select(call->ctx, table, choice.at, choice.count, NULL));
}

/* The columns that the arguments choose, as positions in the source, but for the one at `except`. */
static bool choose_measures(const Call *call, unsigned suits, size_t except, Choice *choice) {
    const char *command = call->statement->command->name;
    if (!choice_resolve(&call->scope, call->arguments, call->argument_count, suits, command, choice))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < choice->count; i++) {
        choice->at[kept] = choice->at[i] + (call->scope.table->labels != NULL);
        kept += choice->at[kept] != except;
    }
    choice->count = kept;
    return kept > 0 ||
           refuse(call->ctx, "`%s` has no columns of values to work on; name them after it", command);
}

static const char *new_name(const Call *call, const Table *fixed, const char *option, const char *fallback) {
    const char *name = option_given(call, option) ? option_text(call, option) : fallback;
    if (table_find(fixed, name) == NO_COLUMN)
        return name;
    return refuse_null_at(call->ctx, option_span(call, option),
                          "there is already a column `%s`; give another name with `%s=`", name, option);
}

static bool refuse_one_column(const Call *call, const char *name) {
    return refuse(call->ctx,
                  "`names` and `values` are both `%s`, and need a column each; give one another name", name);
}

static bool run_long(Call *call) {
    const Table *source = edit_source(call);
    Choice choice;
    if (!source || !choose_measures(call, call->argument_count ? ANY_TYPE : NUMBERS_ONLY, NO_COLUMN, &choice))
        return false;
    const Table *measures = columns_at(call, source, choice);
    const Table *fixed = measures ? columns_at(call, source, edit_complement(call, source, choice)) : NULL;
    const char *names = fixed ? new_name(call, fixed, "names", DEFAULT_NAMES) : NULL;
    const char *values = names ? new_name(call, fixed, "values", DEFAULT_VALUES) : NULL;
    if (!values)
        return false;
    if (text_equal(names, values))
        return refuse_one_column(call, names);
    return call_give_table(call, table_long(call->ctx, fixed, measures, names, values),
                           arena_printf(call->arena, "Stacked %s as %s and %s",
                                        edit_count(call, choice.count, "column"), names, values));
}

static bool read_fill(const Call *call, const char *name, Spread *spread) {
    const Node *node = option_node(call, "fill");
    spread->fill = value_number(NAN);
    if (node && !eval_value(&call->scope, node, &spread->fill))
        return false;
    return !node || value_missing(spread->fill) || spread->fill.type == spread->values->type ||
           refuse_at(call->ctx, node->span, "`%s` is a %s, so `fill` must be %s", name,
                     type_name(spread->values->type),
                     (const char *[]){"a number", "text in quotes", "a date()"}[spread->values->type]);
}

static bool run_wide(Call *call) {
    const Table *source = edit_source(call);
    size_t names = source ? edit_option_column(call, source, "names", DEFAULT_NAMES) : NO_COLUMN;
    size_t values =
        names != NO_COLUMN ? edit_option_column(call, source, "values", DEFAULT_VALUES) : NO_COLUMN;
    if (values == NO_COLUMN)
        return false;
    if (names == values)
        return refuse_one_column(call, table_name(source, names));
    Spread spread = {table_name(source, names), source->columns[names], source->columns[values]};
    spread.rows = call->scope.rows;
    const Table *fixed =
        columns_at(call, source, edit_complement(call, source, (Choice){(size_t[]){names, values}, 2}));
    Table *table = fixed && read_fill(call, table_name(source, values), &spread)
                       ? table_wide(call->ctx, fixed, spread)
                       : NULL;
    if (!table)
        return false;
    size_t count = table->count - fixed->count;
    size_t gaps = count * table->rows - source->rows;
    if (gaps && value_missing(spread.fill))
        result_note(call->result, "%s had no row, and %s missing; `fill=` gives such cells a value.",
                    edit_count(call, gaps, "cell"), gaps == 1 ? "is" : "are");
    return edit_give_labelled(call, table,
                              arena_printf(call->arena, "Spread %s over %s", table_name(source, values),
                                           edit_count(call, count, "column")));
}

static bool run_transpose(Call *call) {
    const Table *source = edit_source(call);
    size_t names =
        source ? edit_option_column(call, source, "names", call->scope.table->labels_name) : NO_COLUMN;
    Choice choice;
    if (names == NO_COLUMN || !choose_measures(call, ANY_TYPE, names, &choice))
        return false;
    const Table *measures = columns_at(call, source, choice);
    return measures &&
           call_give_table(
               call, table_transpose(call->ctx, measures, table_name(source, names), source->columns[names]),
               "Transposed");
}

static const Option long_options[] = {
    {"names", OPTION_NAME, .summary = "the new column that holds the old columns' names"},
    {"values", OPTION_NAME, .summary = "the new column that holds their values"},
    {0},
};

static const Option wide_options[] = {
    {"names", OPTION_NAME, .summary = "the column whose values name the new columns"},
    {"values", OPTION_NAME, .summary = "the column whose values fill them"},
    {"fill", OPTION_EXPRESSION, .summary = "the value of a cell that no row gives"},
    {0},
};

static const Option transpose_options[] = {
    {"names", OPTION_NAME, .summary = "the column whose values name the new columns"},
    {0},
};

const Command long_command = {
    .name = "long",
    .usage = "[COLUMNS]",
    .summary = "stack columns into one of names and one of values",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .options = long_options,
    .run = run_long,
};

const Command wide_command = {
    .name = "wide",
    .summary = "spread a column of values over a new column for each name",
    .syntax = SYNTAX_NONE,
    .traits = READS_ROWS | EDITS_TABLE,
    .options = wide_options,
    .run = run_wide,
};

const Command transpose_command = {
    .name = "transpose",
    .usage = "[COLUMNS]",
    .summary = "turn rows into columns, and columns into rows",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .options = transpose_options,
    .run = run_transpose,
};
