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

/* The copy goes with the script, so `set folder` does not move it. */
static bool set_kept(Call *call, const Node *value) {
    size_t count;
    const Node *const *items = list_items(&value, &count);
    if (count < 2 || count > 3)
        return refuse_at(call->ctx, value->span,
                         "`kept` takes a file and its copy; write `set kept=[\"FILE\", \"COPY\"]`");
    const char *path = eval_text(&call->scope, items[0]);
    const char *copy = path ? eval_text(&call->scope, items[1]) : NULL;
    double times = 1;
    if (!copy || (count == 3 && !eval_whole(&call->scope, items[2], "kept", 1, INT_MAX, &times)))
        return false;
    Session *session = call->runner->session;
    g_autofree char *found =
        g_canonicalize_filename(copy, session_folder(session, call->runner->source->folder));
    inputs_divert(session_inputs(session), call_resolve(call, path), found, (size_t)times,
                  call->runner->depth);
    return true;
}

/* These stand alone and outside loops, so that the journal can tell what was in force for each statement. */
static bool set_for_script(Call *call, const Node *key, const Node *value) {
    if (call->argument_count > 1 || call->runner->in_loop || call->runner->collector)
        return refuse_at(call->ctx, key->span,
                         "`set %s=` stands alone; give it a statement of its own, outside any block",
                         key->name);
    return (text_equal(key->name, "folder") ? set_folder
            : text_equal(key->name, "kept") ? set_kept
                                            : set_write)(call, value);
}

static bool run(Call *call) {
    for (size_t i = 0; i < call->argument_count; i++) {
        const Node *key = call->arguments[i]->children[0];
        double digits;
        if (key->kind == NODE_NAME &&
            g_strv_contains((const char *[]){"folder", "write", "kept", NULL}, key->name))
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
