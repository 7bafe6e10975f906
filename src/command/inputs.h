/* The files that statements have read. One that is about to be written over is kept, so that the journal can
 * have it read again in place of the new one. Several threads may note reads at once. */
#pragma once

#include "base/context.h"

/* A file as it was when it was read. */
typedef struct {
    char *path;    /* absolute */
    char *name;    /* for a copy of it: the file's own, after a tag that no other copy has */
    char *copy;    /* NULL until it is written over; and then where it is, or should have been, kept */
    int held;      /* a descriptor that keeps it until the run ends, for want of a copy; or -1 */
    bool recorded; /* a statement in the journal read it */
} Input;

typedef struct {
    char *path;   /* that was asked for, made absolute */
    char *rooted; /* as it was written, if that does not depend on the folder; or else NULL */
    Input *input;
    size_t times;
    bool diverted;
} FileRead;

/* Whether a replay has to read some other file than the one that was asked for. */
static inline bool file_read_needs_copy(const FileRead *read) {
    return read->diverted || read->input->copy;
}

/* Where the bytes that were read are now. For g_free. */
char *input_whereabouts(const Input *input);

/* Sets the input's `copy`, and copies the file at `path` there. */
typedef bool (*Keeper)(Context *ctx, void *data, Input *input, const char *path);

typedef struct Inputs Inputs;

Inputs *inputs_new(void);
void inputs_free(Inputs *inputs);

/* With none, a file is kept only until the run ends. */
void inputs_set_keeper(Inputs *inputs, Keeper keeper, void *data);

/* Has the next reads of `path` go to `copy`. `depth` is that of the script which asks for it. */
void inputs_divert(Inputs *inputs, const char *path, const char *copy, size_t times, int depth);
void inputs_end_diversions(Inputs *inputs);

/* Notes a read of the file at `path`, which the statement calls `written`. Returns the copy to read in its
 * place, for g_free; NULL if there is none. */
char *inputs_read(Inputs *inputs, const char *path, const char *written, int depth);

/* Keeps the file, if it has been read as it is now. */
bool inputs_keep(Context *ctx, Inputs *inputs, const char *path);

/* The FileReads since the last call, in order; NULL if there were none. */
GArray *inputs_take_reads(Inputs *inputs);
