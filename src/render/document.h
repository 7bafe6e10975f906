/* Results typeset for a paper or a web page. A document is built from results' blocks, in any one markup. */
#pragma once

#include "render/markup.h"
#include "render/text.h"

typedef struct {
    const Markup *markup;
    GString *text;
    int digits;
    size_t figures;
} Document;

/* With a NULL title it has no opening, and is to be a part of another. */
Document *document_new(const Markup *markup, const char *title, int digits);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Tables are whole, so each refuses one too large to be typeset. */
bool document_add_table(Context *ctx, Document *document, const Table *table, TableStyle style);
/* Its printed form, notes and warnings. */
bool document_add_result(Context *ctx, Document *document, const Result *result);

/* For a report: as much of a result as a screen shows, with wide tables in panels that fit a page. */
bool document_add_shown(Context *ctx, Document *document, const Result *result, TextOptions options);
void document_add_paragraph(Document *document, Role role, const char *text);
void document_add_lines(Document *document, const char *text);
void document_add_statement(Document *document, const char *text);

/* Ends the document, and gives all its text. */
const GString *document_finish(Document *document);
