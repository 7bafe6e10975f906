/* How the parts of a document are written in one language. Whatever text a part is given stays text. */
#pragma once

#include "render/cells.h"

typedef enum { ROLE_HEADING, ROLE_BODY, ROLE_NOTE, ROLE_WARNING } Role;

typedef struct {
    void (*open)(GString *out, const char *title); /* may be NULL, as may `closing` */
    void (*paragraph)(GString *out, Role role, const char *text);
    void (*table)(GString *out, const Cells *cells, const char *caption);
    void (*lines)(GString *out, const char *text); /* as they are, in type of fixed width */
    const char *closing;
    bool ascii_figures;
} Markup;

extern const Markup markdown_markup, html_markup, latex_markup;

/* Writes the character at `at` in a markup's own way, or returns false to have it copied. */
typedef bool (*Speller)(GString *out, gunichar character, const char *at);

/* Appends text on one line: control characters and broken UTF-8 are replaced, as on a terminal. */
void markup_escape(GString *out, const char *text, Speller spell);

/* The invisible digits after a cell that bring its point into line in a column set flush right. */
const char *markup_padding(NumberText *out, const CellColumn *column, const char *cell);
