/* Runs statements on a thread of their own, and hands what they give to the main thread. While it is busy,
 * nothing else reads the session; the main thread works from the references in these reports. */
#pragma once

#include "journal_file.h"
#include "render/page.h"

/* The workspace as a top-level statement left it. */
typedef struct {
    Table *table;
    char *table_name;
    Result *fit; /* the latest model */
    char *fit_name;
    const char *folder; /* that `set folder` gave the prompt, or NULL */
} Snapshot;

/* An outcome that owns all that it points to. */
typedef struct {
    Outcome outcome;
    bool finished; /* or else it has only started */
    Error error;
} Report;

Report *report_ref(const Report *report);
void report_unref(Report *report);

typedef struct Worker Worker;

/* Starts at once on the command line's scripts, which must outlive it. */
Worker *worker_new(Session *session, const Options *options, const Scripts *scripts, JournalFile *journal);
/* Cancels what is running, and waits for it. */
void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

/* Runs the text after all that was submitted before. */
void worker_submit(Worker *worker, const char *text);
/* Stops what is running, and drops what waits. */
void worker_cancel(Worker *worker);

/* Passes on the reports that have come, in order; signals_wait returns when there are some. */
typedef void (*Receiver)(void *data, const Report *report);
void worker_deliver(Worker *worker, Receiver receive, void *data);

/* These are as of the last report delivered. */
bool worker_is_busy(const Worker *worker);
bool worker_has_quit(const Worker *worker);
bool worker_scripts_failed(const Worker *worker);
const Snapshot *worker_snapshot(const Worker *worker);
/* As they were when it was last idle. */
const Names *worker_names(const Worker *worker);

/* Whether so much memory is in use that old results should not be kept merely to be drawn again. */
bool worker_memory_is_tight(const Worker *worker);

/* How far the statement has come, on part of a line; nothing, and false, in its first half second. */
bool worker_put_progress(const Worker *worker, Page *page);
