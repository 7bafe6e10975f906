#include "render/document.h"

#include "render/figure_text.h"
#include "render/text_markdown.h"

enum { MOST_TYPESET_CELLS = 1000000, FIGURE_WIDTH = 72 };
enum { SHOWN_ROWS = 200, MOST_SHOWN_ROWS = 5000, PANEL_WIDTH = 92, MOST_PANELS = 8, GUTTER = 3 };

Document *document_new(const Markup *markup, const char *title, int digits) {
    Document *document = g_new(Document, 1);
    *document = (Document){markup, g_string_new(NULL), digits};
    if (markup->open && title)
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

void document_add_paragraph(Document *document, Role role, const char *text) {
    document->markup->paragraph(next_part(document), role, text);
}

void document_add_lines(Document *document, const char *text) {
    document->markup->lines(next_part(document), text);
}

void document_add_statement(Document *document, const char *text) {
    document->markup->statement(next_part(document), text);
}

/* In characters, with its gutter. Long text wraps. */
static size_t column_width(const Cells *cells, size_t position) {
    enum { WRAPPED_AT = 24 };
    const CellColumn *column = &cells->columns[position];
    size_t width = text_width(column->heading);
    for (size_t row = 0; row < cells->rows; row++)
        width = MAX(width, text_width(column->cells[row]));
    return MIN(width, WRAPPED_AT) + GUTTER;
}

/* The keys, and as many columns from `first` on as fit beside them. */
static Cells panel_from(Arena *arena, const Cells *cells, size_t first) {
    size_t keys = cells->key_count, end = first, width = 0;
    for (size_t i = 0; i < keys; i++)
        width += column_width(cells, i);
    while (end < cells->column_count && ((width += column_width(cells, end)) <= PANEL_WIDTH || end == first))
        end++;
    Cells panel = *cells;
    panel.column_count = keys + end - first;
    panel.columns = arena_make(arena, CellColumn, panel.column_count);
    memcpy(panel.columns, cells->columns, keys * sizeof *panel.columns);
    memcpy(panel.columns + keys, cells->columns + first, (end - first) * sizeof *panel.columns);
    panel.spanned = MAX(MIN(end, keys + cells->spanned), first) - first;
    panel.spanner = panel.spanned ? cells->spanner : NULL;
    return panel;
}

static void note_left_out(Arena *arena, Document *document, size_t count, const char *noun) {
    if (count)
        document_add_paragraph(document, ROLE_NOTE,
                               arena_printf(arena, "… and %zu more %s%s", count, noun, text_plural(count)));
}

static void add_shown_table(Document *document, const Table *table, TableStyle style) {
    g_autoptr(Arena) arena = arena_new();
    size_t most_rows = style.most_rows ? MIN(style.most_rows, MOST_SHOWN_ROWS) : SHOWN_ROWS;
    Cells cells = cells_of_corner(arena, table, style, document->digits, most_rows,
                                  MOST_PANELS * (PANEL_WIDTH / GUTTER));
    if (table->count == 0 || cells.column_count == 0)
        return;
    size_t next = cells.key_count;
    for (size_t i = 0; i == 0 || (i < MOST_PANELS && next < cells.column_count); i++) {
        Cells panel = panel_from(arena, &cells, next);
        document->markup->table(next_part(document), &panel, i == 0 ? style.caption : NULL);
        next += panel.column_count - panel.key_count;
    }
    if (table->rows == 0)
        document_add_paragraph(document, ROLE_NOTE, "(no rows)");
    note_left_out(arena, document, table->rows - cells.rows, "row");
    note_left_out(arena, document, cells.column_count - next, "column");
}

static bool add_drawing(Context *ctx, Document *document, const Block *block) {
    if (block->kind == BLOCK_FIGURE && document->markup->figure)
        return document->markup->figure(ctx, next_part(document), block->figure, ++document->figures);
    g_autoptr(Page) page = page_new(FIGURE_WIDTH, document->markup->ascii_figures);
    if (block->kind == BLOCK_FIGURE)
        figure_text_in_flow(page, block->figure);
    else
        text_markdown(page, block->text);
    document_add_lines(document, page->text->str);
    return true;
}

static bool add_block(Context *ctx, Document *document, const Result *result, const Block *block) {
    if (block->kind == BLOCK_TABLE)
        return document_add_table(ctx, document, block->table, block->style);
    if (block->kind == BLOCK_FIGURE || block->kind == BLOCK_MARKDOWN)
        return add_drawing(ctx, document, block);
    g_autoptr(Arena) arena = arena_new();
    document_add_paragraph(document, block->kind == BLOCK_HEADING ? ROLE_HEADING : ROLE_BODY,
                           block->kind == BLOCK_VALUES
                               ? cells_fill_values(arena, result, block->text, document->digits)
                               : block->text);
    return true;
}

static void add_remarks(Document *document, const Result *result, bool quiet) {
    for (size_t i = 0; !quiet && i < result->note_count; i++)
        document_add_paragraph(document, ROLE_NOTE, result->notes[i]);
    for (size_t i = 0; !result->warnings_shown && i < result->warning_count; i++)
        document_add_paragraph(document, ROLE_WARNING, result->warnings[i].message);
}

bool document_add_result(Context *ctx, Document *document, const Result *result) {
    for (size_t i = 0; i < result->block_count; i++)
        if (!add_block(ctx, document, result, &result->blocks[i]))
            return false;
    add_remarks(document, result, false);
    return true;
}

bool document_add_shown(Context *ctx, Document *document, const Result *result, TextOptions options) {
    document->digits = options.digits;
    for (size_t i = 0; !options.quiet && i < result->block_count; i++) {
        const Block *block = &result->blocks[i];
        if (block->kind == BLOCK_TABLE)
            add_shown_table(document, block->table, block->style);
        else if (!(block->kind == BLOCK_STATUS && options.in_loop) &&
                 !add_block(ctx, document, result, block))
            return false;
    }
    add_remarks(document, result, options.quiet);
    return true;
}

const GString *document_finish(Document *document) {
    if (document->markup->closing)
        g_string_append(next_part(document), document->markup->closing);
    return document->text;
}
