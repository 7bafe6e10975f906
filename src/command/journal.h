/* The statements that have succeeded, and the script that replays them:
 *
 *     # quadrat 1
 *     seed 1
 *     set folder="/home/ann/ponds"     wherever paths start from a new place
 *     set kept=["ponds.csv", "..."]    before a statement whose file has since been written over
 *     use "ponds.csv"
 *     set write=false ...              before the first statement that wrote a file
 *
 * Users keep these scripts, so what version 1 means must not change. */
#pragma once

#include "command/inputs.h"
#include "frame/column.h"

typedef struct {
    const char *text;
    const char *folder; /* absolute; where its paths started from */
    bool writes;        /* it wrote a file */
    bool typed;         /* or else it stands for something on the command line */
    GArray *reads;      /* of FileRead; may be NULL */
} JournalEntry;

typedef struct {
    GArray *entries;
} Journal;

void journal_init(Journal *journal);
void journal_clear(Journal *journal);

/* The text is copied, the folder is borrowed, and the reads are taken over. */
void journal_add(Journal *journal, JournalEntry entry);
void journal_add_scalar(Journal *journal, const char *name, Value value);

/* The texts of the typed entries, which it borrows. */
GPtrArray *journal_statements(const Journal *journal);

/* The Inputs of which a replay needs a copy, each once. */
GPtrArray *journal_kept_inputs(const Journal *journal);

/* How far a script has been written. It starts as zeros but for `folder`: where the script will be, or NULL
 * if it may be moved anywhere; and `copies`: the folder beside it that has the kept inputs, or NULL if they
 * stay where they are. */
typedef struct {
    const char *folder, *copies;
    size_t entries;
    bool started, writing_is_off;
} JournalMark;

/* Appends the lines that come after the mark, and moves it to the end. */
void journal_write(const Journal *journal, JournalMark *mark, GString *script);

/* The version that a script's first line names; 0 if it names none. */
long journal_version(const char *script);

enum { JOURNAL_VERSION = 1 };

/* The code of the warning that a file may not be what a resumed run had read. */
#define CHANGED_FILE "changed_file"
