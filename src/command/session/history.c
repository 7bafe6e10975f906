#include "command/call.h"

static bool run(Call *call) {
    g_autoptr(GPtrArray) history = journal_statements(session_journal(call->runner->session));
    g_autoptr(Table) table = table_new(history->len);
    if (!table_set(call->ctx, table, "statement",
                   column_of_texts(call->ctx, (const char *const *)history->pdata, history->len)))
        return false;
    for (size_t i = 0; i < history->len; i++) {
        g_auto(GStrv) lines = g_strsplit(history->pdata[i], "\n", -1);
        for (char **line = lines; *line; line++)
            result_say(call->result, "%s", *line);
    }
    if (history->len == 0)
        result_say(call->result, "No statement has run yet.");
    g_autoptr(GPtrArray) kept = journal_kept_inputs(session_journal(call->runner->session));
    if (kept->len > 0)
        result_note(call->result, "Some of these read a file that has since been written over. "
                                  "`save \"FILE.qd\"` gives a script that reads it as it was.");
    return result_table(call->result, "history", g_steal_pointer(&table));
}

const Command history_command = {
    .name = "history",
    .summary = "list the statements that have succeeded",
    .run = run,
};
