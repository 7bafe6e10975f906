#include "command/call.h"

static bool run(Call *call) {
    enum { WIDEST = 44 };
    g_autofree char *statement = workspace_undo(call->workspace);
    if (!statement)
        return refuse(
            call->ctx,
            "there is nothing to undo; it takes back changes of the current table, up to the last %d",
            MOST_UNDO_STEPS);
    size_t shown = MIN(strcspn(statement, "\r\n"), text_fit(statement, WIDEST));
    const char *what =
        arena_printf(call->arena, "Undid `%.*s%s`", (int)shown, statement, statement[shown] ? " …" : "");
    result_set(call->result, "statement", value_text(statement));
    if (call->workspace->table)
        return call_give_table(call, table_ref(call->workspace->table), what);
    result_status(call->result, "%s: no table is open", what);
    return true;
}

const Command undo_command = {
    .name = "undo",
    .summary = "take back the last change of the table",
    .syntax = SYNTAX_NONE,
    .run = run,
};
