/* What the commands that run other statements share. */
#pragma once

#include "command/call.h"

/* Each kind of warning from a block's statements, once, with how often it came. */
typedef struct {
    const char *code;
    char *message; /* of the earliest pass that gave it */
    size_t pass, count;
} Tallied;

typedef struct {
    Tallied *kinds;
    size_t count;
} WarningTally;

void tally_clear(WarningTally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WarningTally, tally_clear)
void tally_merge(WarningTally *into, const WarningTally *from);
void tally_report(WarningTally *tally, Result *result);

/* A runner for the call's inner statements. With `quiet`, it shows nothing. */
Runner block_runner(const Call *call);

/* Runs one inner statement, and tallies its warnings. */
bool block_run(const Runner *runner, const Statement *statement, size_t pass, WarningTally *tally);

/* Runs a whole script as the call's inner statements. */
bool block_run_script(Call *call, const Source *source);
