#include "command/call.h"

static bool run(Call *call) {
    for (size_t i = 0; i < call->argument_count; i++) {
        const Node *key = call->arguments[i]->children[0];
        double digits;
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
    .usage = "digits=N",
    .summary = "set how many digits are printed",
    .syntax = SYNTAX_PAIRS,
    .most = MANY,
    .words = "digits=",
    .run = run,
};
