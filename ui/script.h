/* What the command line asks to be run: a data file to open, scripts, -e statements, piped input. */
#pragma once

#include "options.h"

typedef struct {
    Arena *arena;
    Source *sources;
    size_t count;
    bool has_statements;    /* there is more to do than open a data file */
    const char *transcript; /* for --check */
} Scripts;

/* Reads them all before any runs. False, after printing why, if one cannot be read. */
bool scripts_gather(Scripts *scripts, const Options *options);
void scripts_clear(Scripts *scripts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scripts, scripts_clear)

/* `--read-only student.qd marks.qd`, where a slip in the first must not keep the second from running. */
bool scripts_are_marking(const Options *options);

/* Puts the journal of a run that began at that Unix time in place of them all. */
void scripts_resume(Scripts *scripts, const char *path, const char *text, int64_t first_run);

/* False if a statement failed. `started` receives how many of the sources were begun. */
bool scripts_run(const Scripts *scripts, const Options *options, Session *session, const Sink *sink,
                 size_t *started);
