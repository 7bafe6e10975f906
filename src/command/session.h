/* The one way in: scripts go down, and outcomes come back through a sink. One thread at a time may run or
 * read a session; any thread may use its monitor. */
#pragma once

#include "command/journal.h"
#include "command/workspace.h"
#include "lang/command.h"
#include "lang/source.h"

typedef struct {
    int threads;         /* 0: one for each processor */
    size_t memory_limit; /* 0: most of the machine's */
    bool keep_going;
    bool read_only;
    bool keeps_record; /* of all that is shown, without which there can be no report */
} SessionOptions;

/* Borrowed for the length of the call; take a reference to keep the result. */
typedef struct {
    const char *text; /* the statement as written */
    size_t line;
    const char *name;
    const Result *result; /* NULL if it failed */
    const Error *error;
    double seconds;
    int depth; /* 0 at the top level; statements inside `for` and `run` are deeper */
    bool in_loop;
    bool quiet;
    int digits;
} Outcome;

/* Called on the thread that runs the statements. By `finished`, a top-level statement has taken effect. An
 * error is only reported at the top level. */
typedef struct {
    void (*started)(void *data, const Outcome *outcome); /* with only its text, line and depth; may be NULL */
    void (*finished)(void *data, const Outcome *outcome);
    void *data;
} Sink;

typedef struct Record Record;
typedef struct Session Session;

Session *session_new(SessionOptions options);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* False if a statement failed. Stops there, unless told to keep going; and at a cancel, or at
 * `quit`, which ends only this source. */
bool session_run(Session *session, const Source *source, const Sink *sink);

/* Defines a scalar: a number if the text is one. */
void session_set_scalar(Session *session, const char *name, const char *text);

bool session_has_quit(const Session *session);
void session_quit(Session *session);
bool session_is_read_only(const Session *session);

/* Whoever cancels also clears the flag before the next run. */
Monitor *session_monitor(Session *session);
const Workspace *session_workspace(const Session *session);

/* For a front end's own work on tables and results, such as drawing them. Clear its error after use. */
Context session_context(Session *session);

/* The top-level statements that succeeded, in order. */
const Journal *session_journal(const Session *session);

/* The files that they have read. */
Inputs *session_inputs(Session *session);

/* NULL if none is kept. */
Record *session_record(Session *session);

/* A folder's absolute name, which lasts as long as the session. NULL is the working directory. */
const char *session_folder(Session *session, const char *path);

/* Made at build time from every `const Command NAME_command` under src/command. */
extern const Command *const all_commands[];
