#include "command/call.h"

static bool run(Call *call) {
    double seed;
    if (!eval_whole(&call->scope, call->arguments[0], "seed", -1e15, 1e15, &seed))
        return false;
    workspace_seed(call->workspace, (uint64_t)(int64_t)seed);
    result_number(call->result, "seed", seed);
    return true;
}

const Command seed_command = {
    .name = "seed",
    .usage = "NUMBER",
    .summary = "restart the random numbers",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .run = run,
};
