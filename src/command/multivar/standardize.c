#include "multivar/standardize.h"
#include "command/columns.h"
#include "command/data/edit.h"

#include "multivar/row_names.h"

static bool read_method(const Call *call, Standardizing *how) {
    *how = (Standardizing){(Standard)option_choice(call, "method"), option_choice(call, "margin") == 1,
                           scope_grouping(&call->scope)};
    if (how->method == STANDARD_HELLINGER && option_given(call, "margin") && !how->by_rows)
        return refuse_at(call->ctx, option_span(call, "margin"),
                         "`hellinger` is always by rows; leave out `margin`");
    how->by_rows |= how->method == STANDARD_HELLINGER;
    if (how->by_rows && option_given(call, "by"))
        return refuse_at(call->ctx, option_span(call, "by"),
                         "each row is standardised alone, so groups make no difference; leave out `by`");
    how->names = column_keep(call->arena, row_names(call->ctx, call->scope.table, call->scope.rows));
    return how->names;
}

static Table *put_back(const Call *call, const Table *changed) {
    g_autoptr(Table) table = table_take(call->ctx, call->scope.table, NULL);
    for (size_t j = 0; table && j < changed->count; j++) {
        const char *name = table_name(changed, j);
        if (table_require(call->ctx, table, name) == NO_COLUMN ||
            !put_chosen_rows(&call->scope, table, name, changed->columns[j]))
            return NULL;
    }
    return g_steal_pointer(&table);
}

static bool run(Call *call) {
    static const char *const outcomes[] = {"z-scores",
                                           "deviations from the mean",
                                           "shares of the range",
                                           "shares of the maximum",
                                           "shares of the total",
                                           "roots of shares of the total",
                                           "presence (1) or absence (0)"};
    const Table *data = chosen_numbers(call);
    Standardizing how;
    if (!data || !read_method(call, &how))
        return false;
    if (data->count == 0)
        return refuse(call->ctx,
                      "`standardize` needs number columns; `describe` lists the columns and their types");
    g_autoptr(Table) changed = standardize(call->ctx, data, how, call->result);
    const char *what = arena_printf(
        call->arena, "Changed %s to %s%s%s", edit_count(call, data->count, "column"), outcomes[how.method],
        how.by_rows ? " by rows" : "",
        call->scope.rows ? arena_printf(call->arena, ", in %s only", edit_count(call, data->rows, "row"))
                         : "");
    return changed && call_give_table(call, put_back(call, changed), what);
}

static const Option options[] = {
    {"method", OPTION_WORD, "what each value becomes", .words = STANDARD_WORDS},
    {"margin", OPTION_WORD, "standardise each column, or each row", .words = "columns|rows"},
    {0},
};

const Command standardize_command = {
    .name = "standardize",
    .usage = "[COLUMNS]",
    .summary = "put columns, or rows, on a common scale",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE | GROUPED,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
