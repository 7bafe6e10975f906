#include "command/session/block.h"

#include "command/record.h"

#include <stdlib.h>

void tally_clear(WarningTally *tally) {
    for (size_t i = 0; i < tally->count; i++)
        g_free(tally->kinds[i].message);
    g_free(tally->kinds);
}

static void tally_add(WarningTally *tally, Tallied seen) {
    size_t i = 0;
    while (i < tally->count && !text_equal(tally->kinds[i].code, seen.code))
        i++;
    if (i == tally->count) {
        tally->kinds = g_renew(Tallied, tally->kinds, ++tally->count);
        tally->kinds[i] = (Tallied){.code = seen.code, .pass = SIZE_MAX};
    }
    Tallied *kind = &tally->kinds[i];
    kind->count += seen.count;
    if (seen.pass < kind->pass) {
        g_free(kind->message);
        kind->message = g_strdup(seen.message);
        kind->pass = seen.pass;
    }
}

void tally_merge(WarningTally *into, const WarningTally *from) {
    for (size_t i = 0; i < from->count; i++)
        tally_add(into, from->kinds[i]);
}

static int compare_codes(const void *a, const void *b) {
    return strcmp(((const Tallied *)a)->code, ((const Tallied *)b)->code);
}

void tally_report(WarningTally *tally, Result *result) {
    if (tally->count > 1)
        qsort(tally->kinds, tally->count, sizeof *tally->kinds, compare_codes);
    for (size_t i = 0; i < tally->count; i++) {
        const Tallied *kind = &tally->kinds[i];
        if (kind->count == 1)
            result_warn(result, kind->code, "Once in `%s`: %s", result->command, kind->message);
        else
            result_warn(result, kind->code, "%zu times in `%s`, the first as: %s", kind->count,
                        result->command, kind->message);
    }
}

Runner block_runner(const Call *call) {
    Runner runner = *call->runner;
    runner.depth++;
    runner.brief = false;
    if (option_flag(call, "quiet"))
        runner.sink = NULL;
    return runner;
}

bool block_run(const Runner *runner, const Statement *statement, size_t pass, WarningTally *tally) {
    g_autoptr(Result) result = runner_run_inner(runner, statement);
    for (size_t i = 0; result && i < result->warning_count; i++)
        tally_add(tally, (Tallied){result->warnings[i].code, (char *)result->warnings[i].message, pass, 1});
    return result;
}

bool block_run_script(Call *call, const Source *source) {
    Runner runner = block_runner(call);
    runner.source = source;
    Reader reader = {.commands = all_commands, .text = source->text};
    g_auto(WarningTally) tally = {0};
    ScriptSettings outer = call->workspace->script;
    call->workspace->script.folder = NULL;
    for (size_t index = 0, done = 0; !session_has_quit(runner.session); index++) {
        g_autoptr(Arena) arena = arena_new();
        const Statement *statement = reader_next(call->ctx, arena, &reader);
        if (runner_is_heard(&runner))
            record_statement(session_record(runner.session), source, done, statement);
        if (!statement)
            break;
        done = statement->span.end;
        if (!block_run(&runner, statement, index, &tally))
            return false;
    }
    call->workspace->script = outer;
    call->result->warnings_shown = runner.sink;
    tally_report(&tally, call->result);
    return true;
}
