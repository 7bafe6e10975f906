/* Other names for what quadrat does: those of textbooks, and the commands of R, SPSS and Stata. They are read
 * from the tables of four guides, whose rows are `| name, name | what to write |`, so the manual is their one
 * source. */
#pragma once

#include "base/arena.h"
#include "command/embedded.h"

typedef struct {
    const char *name;
    const char *program;  /* "R"; NULL for a textbook's name */
    const char *guide;    /* the page that lists it */
    const char *advice;   /* Markdown that reads on from "use" */
    const Embedded *page; /* the advice's first link, or the page of its first statement; may be NULL */
} Signpost;

typedef struct {
    Signpost *items;
    size_t count;
} Signposts;

Signposts signposts_all(Arena *arena);

/* Those that a topic names, whatever its case, spaces and signs, and with or without the word "test". */
Signposts signposts_for(Arena *arena, const char *topic);

/* If a statement failed for using one of these names as a command or function, makes the error say what to
 * write. Both `statement` and the error's span are places in `script`. */
void signpost_advise(Error *error, const char *script, Span statement);
