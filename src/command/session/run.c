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
    Runner runner = block_runner(call);
    runner.source = &(Source){path, folder, text, call->runner->source->first_run};
    Record *record = session_record(runner.session);
    provenance_add_file(record_provenance(record), given, found);
    Reader reader = {.commands = all_commands, .text = text};
    g_auto(WarningTally) tally = {0};
    ScriptSettings outer = call->workspace->script;
    call->workspace->script.folder = NULL;
    for (size_t index = 0, done = 0; !session_has_quit(runner.session); index++) {
        g_autoptr(Arena) arena = arena_new();
        const Statement *statement = reader_next(call->ctx, arena, &reader);
        if (runner.sink && !runner.in_loop)
            record_statement(record, runner.source, done, statement);
        if (!statement)
            break;
        done = statement->span.end;
        if (!block_run(&runner, statement, index, &tally))
            return false;
    }
    call->workspace->script = outer;
    tally_report(&tally, call->result);
    call->result->warnings_shown = runner.sink;
    return true;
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
