/* What a run's results depend on: the version, the seeds, the scalars it was given, and the files it read. */
#pragma once

#include "command/embedded.h"
#include "render/document.h"

typedef struct Provenance Provenance;

Provenance *provenance_new(void);
void provenance_free(Provenance *provenance);

/* These three may be called from any thread, and do nothing for NULL. `name` is what the report calls the
 * file. A large file's checksum is put off until it is needed, so that reading it stays quick. */
void provenance_add_file(Provenance *provenance, const char *name, const char *path);
void provenance_add_built_in(Provenance *provenance, const Embedded *set);
/* Takes a checksum that was put off, as that file is about to be written over. */
bool provenance_before_writing(Context *ctx, Provenance *provenance, const char *path);

void provenance_add_seed(Provenance *provenance, double seed);
void provenance_add_scalar(Provenance *provenance, const char *name, const char *text);

/* Whether the run has read the file at `path`, under any name. */
bool provenance_has_read(Provenance *provenance, const char *path);

/* The last section of a report. */
bool provenance_put(Context *ctx, Provenance *provenance, Document *document);
