/* Runs one statement: all that the command layer does round a command's handler. */
#pragma once

#include "base/parallel.h"
#include "command/session.h"
#include "lang/statement.h"

typedef struct Collector Collector;

typedef struct {
    Context *ctx;
    Session *session;
    Workspace *workspace;
    const Source *source;
    const Sink *sink; /* NULL where nothing is shown, as in `repeat` */
    int depth;
    bool in_loop;
    Collector *collector; /* inside a pass of `repeat` */
    bool brief;           /* see Result */
    bool in_lesson;       /* which is being read, and cannot start another */
} Runner;

/* Whether statements, and the lines that confirm them, are shown; they are not inside a loop. */
static inline bool runner_is_heard(const Runner *runner) {
    return runner->sink && !runner->in_loop;
}

/* Tells the sink that a statement starts, and returns its outcome so far. */
Outcome runner_announce(const Runner *runner, const Statement *statement, Arena *arena);

/* Runs it in the runner's workspace, fills in the outcome, and returns a reference to the result. After a
 * failure that workspace may be half changed, and must be dropped. */
Result *runner_execute(const Runner *runner, const Statement *statement, Outcome *outcome, Arena *arena);

/* Gives the error of a statement that failed its place in the runner's source, unless it has one; and a way
 * out, if the statement was another program's. */
void runner_locate(const Runner *runner, const Statement *statement);

/* Runs a statement inside a block or a script, and shows it to the sink if there is one. An error is given
 * its place in the runner's source. */
Result *runner_run_inner(const Runner *runner, const Statement *statement);
