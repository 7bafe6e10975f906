/* What statements work on. Each top-level statement runs in a layer over the workspace, which is merged if it
 * succeeds and dropped if it fails. */
#pragma once

#include "base/random.h"
#include "lang/names.h"

enum { MOST_UNDO_STEPS = 50, DEFAULT_SEED = 1 };

/* What `set` can change until the end of the script that it stands in. */
typedef struct {
    const char *folder; /* that paths start from, if not the script's own: see session_folder */
    bool writes_nothing;
} ScriptSettings;

typedef struct {
    Table *table; /* as it was before the step; NULL if none was open */
    char *table_name;
    char *statement;
} UndoStep;

typedef struct {
    Result *result;
    char *name; /* NULL if it had none */
} Recent;

typedef struct Workspace {
    struct Workspace *under;
    Names names;
    Table *table;
    char *table_name;
    Random random;
    int digits;
    ScriptSettings script;
    bool writes; /* a statement in this layer has written a file, or would have */
    bool keeps_undo;
    GArray *steps;       /* of UndoStep, oldest first */
    size_t undone_under; /* steps of the layer below that this one has taken back */
    Recent *recent;      /* the latest result of each command that later ones can work on, oldest first */
    size_t recent_count;
    Result *lesson; /* holds the lesson under way as its object, or is NULL: see tutorial/tutor.h */
    size_t lesson_step;
} Workspace;

void workspace_init(Workspace *workspace);
/* A layer does not change what is under it, so several threads may each have one. */
Workspace workspace_layer(Workspace *under);
void workspace_clear(Workspace *workspace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workspace, workspace_clear)

/* Merges a layer into the workspace under it. All its changes of table become one step of `undo`. */
void workspace_commit(Workspace *layer, const char *statement, size_t length);

/* Takes on the table (as a step of `undo`), names and latest results of a workspace that is no layer. */
void workspace_adopt(Workspace *workspace, const Workspace *other, const char *statement);

void workspace_seed(Workspace *workspace, uint64_t seed);

/* Makes a table current, as a step that `undo` can take back. With a NULL name, the name stays. */
void workspace_set_table(Workspace *workspace, const Table *table, const char *name, const char *statement,
                         size_t length);

/* Goes back one step, and returns its statement for g_free; NULL if there is none. */
char *workspace_undo(Workspace *workspace);

/* Gives up the oldest step under or in a layer, to free memory; false if there is none. */
bool workspace_forget_step(Workspace *layer);

void workspace_remember(Workspace *workspace, const Result *result, const char *name);

/* The latest result of that kind, or of any kind for NULL; NULL if there is none. */
const Recent *workspace_latest(const Workspace *workspace, const ResultKind *kind);
/* The same, among those that also pass a test, which may be NULL. */
const Recent *workspace_latest_that(const Workspace *workspace, const ResultKind *kind,
                                    bool (*suits)(const Result *result));
