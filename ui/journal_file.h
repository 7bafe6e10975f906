/* The journal of a run at the prompt, kept up to date in the state folder. Beside it is a marker, which is
 * locked while the run lasts and removed when it ends in good order: one that is left unlocked tells of a
 * crash or a hang-up. */
#pragma once

#include "script.h"

typedef struct JournalFile JournalFile;

/* Nothing is made on disk until there is a statement to keep. */
JournalFile *journal_file_new(void);
/* From now on it keeps the files that the session reads and then writes over. */
void journal_file_follow(JournalFile *file, Session *session);
/* Unless the run is `finished`, the next one will offer to resume it. */
void journal_file_close(JournalFile *file, bool finished);

/* If a run was cut short, asks at the terminal whether to resume it; if so, its journal becomes the only
 * script. */
void journal_file_offer(JournalFile *file, Scripts *scripts);
/* Once the scripts have run. A journal that was not replayed to its end will be offered again. */
void journal_file_settle(JournalFile *file, bool all_ran);

/* Appends what is new. Another thread then waits for the disk. What cannot be written is tried again next
 * time, and only the first of a series of failures is refused. */
bool journal_file_update(Context *ctx, JournalFile *file);
