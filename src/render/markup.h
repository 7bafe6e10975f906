/* How the parts of a document are written in one language. Whatever text a part is given stays text. */
#pragma once

#include "render/cells.h"

typedef enum {
    ROLE_HEADING,
    ROLE_BODY,
    ROLE_NOTE,
    ROLE_WARNING,
    /* Only a report has these. */
    ROLE_ERROR,
    ROLE_TITLE,
    ROLE_SECTION,
    ROLE_SUBSECTION,
    ROLE_PROSE,
    ROLE_ITEM, /* its first word is its mark: "-" or "2." */
} Role;

typedef struct {
    void (*open)(GString *out, const char *title); /* may be NULL, as may `closing` */
    void (*paragraph)(GString *out, Role role, const char *text);
    void (*table)(GString *out, const Cells *cells, const char *caption);
    void (*lines)(GString *out, const char *text);     /* as they are, in type of fixed width */
    void (*statement)(GString *out, const char *text); /* only for a report */
    /* NULL to have it drawn in characters. No two figures of a document have the same `number`. */
    bool (*figure)(Context *ctx, GString *out, const Figure *figure, size_t number);
    const char *closing;
    bool ascii_figures;
} Markup;

extern const Markup markdown_markup, html_markup, latex_markup;
extern const Markup markdown_report_markup, html_report_markup;

/* On a report's first or second line, so that it can be told from a file that someone wrote. */
#define REPORT_SIGNATURE "<!-- A quadrat report. -->\n"

/* Writes the character at `at` in a markup's own way, or returns false to have it copied. */
typedef bool (*Speller)(GString *out, gunichar character, const char *at);

/* Appends text on one line: control characters and broken UTF-8 are replaced, as on a terminal. */
void markup_escape(GString *out, const char *text, Speller spell);

/* The same, but for what stands in backticks: that is spelled by `spell_code`, between `open` and `close`. */
typedef struct {
    const char *open, *close;
    Speller spell_code;
} CodeSpans;
void markup_escape_with_code(GString *out, const char *text, Speller spell, CodeSpans spans);

/* Appends each line in the same way, with a line end. */
void markup_escape_lines(GString *out, const char *text, Speller spell);

static inline bool role_may_quote_code(Role role) {
    return role >= ROLE_NOTE;
}

/* The invisible digits after a cell that bring its point into line in a column set flush right. */
const char *markup_padding(NumberText *out, const CellColumn *column, const char *cell);
