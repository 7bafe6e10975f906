#include "render/document.h"

#include "render/figure_text.h"

enum { MOST_TYPESET_CELLS = 1000000, FIGURE_WIDTH = 72 };

Document *document_new(const Markup *markup, const char *title, int digits) {
    Document *document = g_new(Document, 1);
    *document = (Document){markup, g_string_new(NULL), digits};
    if (markup->open)
        markup->open(document->text, title);
    return document;
}

void document_free(Document *document) {
    if (document)
        g_string_free(document->text, TRUE);
    g_free(document);
}

/* An empty line goes between any two parts. */
static GString *next_part(const Document *document) {
    return document->text->len ? g_string_append_c(document->text, '\n') : document->text;
}

bool document_add_table(Context *ctx, Document *document, const Table *table, TableStyle style) {
    if (table->rows * table->count > MOST_TYPESET_CELLS)
        return refuse(
            ctx,
            "a table of %zu rows and %zu columns is past the %d cells that can be typeset; save it as .csv",
            table->rows, table->count, MOST_TYPESET_CELLS);
    g_autoptr(Arena) arena = arena_new();
    Cells cells = cells_of_table(arena, table, style, document->digits, table->rows);
    if (style.data && !table->labels) { /* row numbers belong to the screen */
        cells.columns++;
        cells.column_count--;
        cells.key_count--;
    }
    if (cells.column_count > 0)
        document->markup->table(next_part(document), &cells, style.caption);
    return context_continue(ctx);
}

static void add_figure(const Document *document, const Figure *figure) {
    g_autoptr(Page) page = page_new(FIGURE_WIDTH, document->markup->ascii_figures);
    figure_text_in_flow(page, figure);
    document->markup->lines(next_part(document), page->text->str);
}

bool document_add_result(Context *ctx, Document *document, const Result *result) {
    const Markup *markup = document->markup;
    g_autoptr(Arena) arena = arena_new();
    for (const Block *block = result->blocks; block < result->blocks + result->block_count; block++) {
        if (block->kind == BLOCK_TABLE) {
            if (!document_add_table(ctx, document, block->table, block->style))
                return false;
        } else if (block->kind == BLOCK_FIGURE) {
            add_figure(document, block->figure);
        } else if (block->kind == BLOCK_MARKDOWN) {
            markup->lines(next_part(document), block->text);
        } else {
            markup->paragraph(next_part(document), block->kind == BLOCK_HEADING ? ROLE_HEADING : ROLE_BODY,
                              block->kind == BLOCK_VALUES
                                  ? cells_fill_values(arena, result, block->text, document->digits)
                                  : block->text);
        }
    }
    for (size_t i = 0; i < result->note_count; i++)
        markup->paragraph(next_part(document), ROLE_NOTE, result->notes[i]);
    for (size_t i = 0; i < result->warning_count; i++)
        markup->paragraph(next_part(document), ROLE_WARNING, result->warnings[i].message);
    return true;
}

const GString *document_finish(Document *document) {
    if (document->markup->closing)
        g_string_append(next_part(document), document->markup->closing);
    return document->text;
}
