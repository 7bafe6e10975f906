/* What the two prompts share of readline: its set-up, the history, and completing the word at the cursor. */
#pragma once

#include "command/complete.h"
#include "worker.h"

/* After any hooks are set. Reads the user's inputrc, and the history of earlier runs. */
void editor_start(void);

/* Adds a statement to the history, and at once to its file. */
void editor_remember(const char *text);

/* Whether the text needs more lines before it can run. */
bool editor_is_unfinished(const char *text);

/* For the word at the cursor. `earlier` holds lines of the statement that are no longer being edited. */
Completions *editor_completions(const Worker *worker, const char *earlier);

/* Puts text in place of the word, which from then on is that text. */
void editor_replace(Completions *completions, const char *text);
