#include "command/call.h"

static bool set_folder(Call *call, const Node *value) {
    const char *path = eval_text(&call->scope, value);
    if (path)
        call->workspace->script.folder = session_folder(call->runner->session, call_resolve(call, path));
    return path;
}

static bool set_write(Call *call, const Node *value) {
    double write;
    if (!eval_whole(&call->scope, value, "write", 0, 1, &write))
        return false;
    call->workspace->script.writes_nothing = write == 0;
    return true;
}

/* These stand alone and outside loops, so that the journal can tell what was in force for each statement. */
static bool set_for_script(Call *call, const Node *key, const Node *value) {
    if (call->argument_count > 1 || call->runner->in_loop || call->runner->collector)
        return refuse_at(call->ctx, key->span, "give `set %s=` a statement of its own, outside any block",
                         key->name);
    return text_equal(key->name, "folder") ? set_folder(call, value) : set_write(call, value);
}

static bool run(Call *call) {
    for (size_t i = 0; i < call->argument_count; i++) {
        const Node *key = call->arguments[i]->children[0];
        double digits;
        if (key->kind == NODE_NAME && (text_equal(key->name, "folder") || text_equal(key->name, "write")))
            return set_for_script(call, key, call->arguments[i]->children[1]);
        if (key->kind != NODE_NAME || !text_equal(key->name, "digits"))
            return refuse_at(call->ctx, key->span, "there is no setting `%s`; write `set digits=4`",
                             node_text(call->arena, key));
        if (!eval_whole(&call->scope, call->arguments[i]->children[1], "digits", 1, 15, &digits))
            return false;
        call->workspace->digits = (int)digits;
    }
    result_number(call->result, "digits", call->workspace->digits);
    result_status(call->result, "Results are printed to %d significant digit%s.", call->workspace->digits,
                  text_plural((size_t)call->workspace->digits));
    return true;
}

const Command set_command = {
    .name = "set",
    .usage = "digits=N | folder=\"PATH\" | write=false",
    .summary = "set the digits printed, or where a script's files are",
    .syntax = SYNTAX_PAIRS,
    .most = MANY,
    .words = "digits=|folder=|write=",
    .run = run,
};
