#include "command/data/edit.h"

static bool run(Call *call) {
    const Scope *scope = &call->scope;
    const Node *node = call->arguments[0];
    const Column *counts = eval_numbers(scope, node, "expand");
    if (!counts)
        return false;
    const char *name = node_text(call->arena, node);
    double total = 0;
    for (size_t i = 0; i < counts->length; i++) {
        double count = isnan(counts->numbers[i]) ? 0 : counts->numbers[i];
        if (count < 0 || count != floor(count) || isinf(count))
            return refuse_at(call->ctx, node->span,
                             "`%s` is %s in row %u, but a count is a whole number from 0; mend it with `let`",
                             name, number_exact(&(NumberText){0}, count), rows_at(scope->rows, i) + 1);
        total += count;
    }
    if (!table_fits(call->ctx, total, (double)scope->table->count, table_row_bytes(scope->table),
                    "keep the counts, and give them to a command as `weights=`"))
        return context_place(call->ctx, node->span);
    g_autoptr(Rows) rows = rows_new(call->ctx, (size_t)total);
    if (!rows)
        return false;
    for (size_t i = 0, next = 0; i < counts->length; i++)
        for (size_t copies = counts->numbers[i] > 0 ? (size_t)counts->numbers[i] : 0; copies > 0; copies--)
            rows->at[next++] = rows_at(scope->rows, i);
    result_dropped(call->result, column_count_missing(counts), &name, 1);
    edit_note_condition(call);
    return call_give_table(
        call, table_repeat(call->ctx, scope->table, rows),
        arena_printf(call->arena, "Expanded %s by %s", edit_count(call, counts->length, "row"), name));
}

const Command expand_command = {
    .name = "expand",
    .usage = "COUNT",
    .summary = "repeat each row as often as its count says",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .run = run,
};
