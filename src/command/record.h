/* All that a run has shown, kept for a report: comments, statements, results and errors. Results are only
 * held, and are typeset when a report is asked for, or when holding them takes too much memory. */
#pragma once

#include "command/provenance.h"
#include "command/session.h"
#include "lang/statement.h"

/* Whether a script could ask for a report, itself or through one that it runs. */
bool record_may_be_needed(const char *script);

/* Of a statement that succeeded. */
bool outcome_shows_anything(const Outcome *outcome);

Record *record_new(void);
void record_free(Record *record);

/* These do nothing for a NULL record. */
Provenance *record_provenance(const Record *record);
/* A script starts, whose file is `source->name` if it has a folder. */
void record_source(Record *record, const Source *source);
/* A statement is about to run, and the script from offset `from` up to it holds only comments. A NULL
 * statement stands for the script's end. */
void record_statement(Record *record, const Source *source, size_t from, const Statement *statement);
void record_outcome(Context *ctx, Record *record, const Outcome *outcome);

typedef enum { REPORT_NEW, REPORT_OVER_REPORT, REPORT_OVER_ANY } Replacing;

typedef struct {
    const char *name; /* as it was written; its ending gives the format */
    const char *path;
    Replacing replacing; /* but never a file that the run has read */
    bool without_last;   /* leaves out the statement under way */
} ReportFile;

/* Refuses what record_write_report would, short of a full disk. */
bool record_check_report(Context *ctx, const Record *record, ReportFile file);
bool record_write_report(Context *ctx, Record *record, ReportFile file);
