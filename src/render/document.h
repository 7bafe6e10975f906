/* Results typeset for a paper or a web page. A document is built from results' blocks, in any one markup. */
#pragma once

#include "render/markup.h"

typedef struct {
    const Markup *markup;
    GString *text;
    int digits;
} Document;

Document *document_new(const Markup *markup, const char *title, int digits);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Tables are whole, so each refuses one too large to be typeset. */
bool document_add_table(Context *ctx, Document *document, const Table *table, TableStyle style);
/* Its printed form, notes and warnings. */
bool document_add_result(Context *ctx, Document *document, const Result *result);

/* Ends the document, and gives all its text. */
const GString *document_finish(Document *document);
