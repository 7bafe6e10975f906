/* A prompt without panes: what is printed stays in the terminal's own scrollback. */
#pragma once

#include "journal_file.h"

/* Runs the scripts, and then what is typed. False if a script failed. */
bool plain_run(Session *session, const Options *options, const Scripts *scripts, JournalFile *journal);
