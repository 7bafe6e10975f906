/* A script's comments as the prose of a report, by the rules in help/report.md. */
#pragma once

#include "render/document.h"

/* `comments` is a stretch of script with no statement in it. */
void prose_add(Document *document, const char *comments);

/* The title that these comments open with, for g_free; NULL if they have none. `*rest` is what follows it. */
char *prose_title(const char *comments, const char **rest);
