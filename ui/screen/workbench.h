/* The prompt and the panes, in one loop over keys, signals and the worker's reports. */
#pragma once

#include "layout.h"

typedef struct {
    const Options *options;
    Worker *worker;
    Layout layout;
    Question question; /* that stands in place of the prompt */
    GString *answer, *sought;
    bool leaving; /* once nothing is running */
} Workbench;

/* Runs the scripts, and then what is typed. False if a script failed. */
bool workbench_run(Session *session, const Options *options, const Scripts *scripts, JournalFile *journal);
