/* What could be typed at the cursor. Every prompt shares it. */
#pragma once

#include "command/place.h"
#include "lang/names.h"

typedef struct {
    const char *text;  /* replaces the word: quoted if it needs to be, and with any `=` or `(` */
    const char *label; /* in a menu */
    const char *note;  /* what it is; may be "" */
} Candidate;

typedef struct {
    Arena *arena; /* holds every text, so these outlive the workspace */
    Span span;    /* the bytes to replace */
    Candidate *candidates;
    size_t count;
    const char *common; /* the start that all share, if that is as long as what was typed; or else NULL */
} Completions;

/* `table` is the current one, and `folder` is where paths start from; either may be NULL. */
Completions *complete(const Names *names, const Table *table, const char *folder, const char *text,
                      size_t cursor);
void completions_free(Completions *completions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Completions, completions_free)

/* One line on the option or command that is being typed; NULL if there is none. For g_free. */
char *complete_hint(const char *text, size_t cursor);

/* The command that is being typed, even if the cursor is still on its name; NULL if there is none. */
const Command *complete_command(const char *text, size_t cursor);
