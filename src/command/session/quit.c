#include "command/call.h"

static bool run(Call *call) {
    session_quit(call->runner->session);
    return true;
}

const Command quit_command = {
    .name = "quit",
    .summary = "leave quadrat",
    .run = run,
};
