#include "command/record.h"
#include "command/session/block.h"

enum { MOST_DEPTH = 100 };

static bool run(Call *call) {
    const char *given = eval_text(&call->scope, call->arguments[0]);
    if (!given)
        return false;
    if (call->runner->depth >= MOST_DEPTH)
        return refuse(call->ctx, "scripts and blocks are nested more than %d deep; does `%s` run itself?",
                      MOST_DEPTH, given);
    const char *path = call_resolve(call, given), *found = call_path(call, given);
    g_autofree char *text = found ? source_read(call->ctx, found) : NULL;
    if (!text)
        return context_place(call->ctx, call->arguments[0]->span);
    g_autofree char *folder = g_path_get_dirname(path);
    provenance_add_file(record_provenance(session_record(call->runner->session)), given, found);
    return block_run_script(call, &(Source){path, folder, text, call->runner->source->first_run});
}

const Command run_command = {
    .name = "run",
    .usage = "\"FILE\"",
    .summary = "run a script in this workspace",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .takes = TAKES_FILES,
    .run = run,
};
