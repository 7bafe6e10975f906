#include "render/text.h"

#include "render/cells.h"
#include "render/figure_text.h"
#include "render/text_markdown.h"
#include "render/text_table.h"

static void put_paragraph(Page *page, Style style, const char *text) {
    page_paragraph(page, style, text, 2);
}

static void put_block(Page *page, const Result *result, const Block *block, int digits) {
    g_autoptr(Arena) arena = arena_new();
    switch (block->kind) {
    case BLOCK_HEADING:
        put_paragraph(page, STYLE_HEADING, block->text);
        break;
    case BLOCK_VALUES:
        put_paragraph(page, STYLE_PLAIN, cells_fill_values(arena, result, block->text, digits));
        break;
    case BLOCK_TABLE:
        text_table(page, block->table, block->style, digits);
        break;
    case BLOCK_FIGURE:
        figure_text_in_flow(page, block->figure);
        break;
    case BLOCK_MARKDOWN:
        text_markdown(page, block->text);
        break;
    default:
        put_paragraph(page, STYLE_PLAIN, block->text);
    }
}

static bool stands_apart(const Block *block) {
    return block->kind == BLOCK_TABLE || block->kind == BLOCK_FIGURE || block->kind == BLOCK_MARKDOWN;
}

void text_result(Page *page, const Result *result, TextOptions options) {
    const Block *last = NULL;
    for (size_t i = 0; !options.quiet && i < result->block_count; i++) {
        const Block *block = &result->blocks[i];
        if (block->kind == BLOCK_STATUS && options.in_loop)
            continue;
        if (last && (stands_apart(last) || stands_apart(block) || block->kind == BLOCK_HEADING))
            page_gap(page);
        put_block(page, result, block, options.digits);
        last = block;
    }
    if (last && stands_apart(last) && result->note_count + result->warning_count > 0)
        page_gap(page);
    for (size_t i = 0; !options.quiet && i < result->note_count; i++)
        put_paragraph(page, STYLE_FAINT, result->notes[i]);
    for (size_t i = 0; !result->warnings_shown && i < result->warning_count; i++) {
        page_put(page, STYLE_WARNING, "Warning:");
        page_spaces(page, 1);
        put_paragraph(page, STYLE_PLAIN, result->warnings[i].message);
    }
}

/* A line too long for the page is shown from a little before the place. */
static void put_marked_line(Page *page, const Error *error) {
    g_autofree char *before = g_strndup(error->line_text, error->in_line.start);
    g_autofree char *marked =
        g_strndup(error->line_text + error->in_line.start, error->in_line.end - error->in_line.start);
    size_t room = MAX(page->width, 12) - 2;
    size_t skipped = text_width(before) + MIN(text_width(marked), room / 2) > room - 2
                         ? text_fit(before, text_width(before) - MIN(text_width(before), room / 3))
                         : 0;
    page_spaces(page, 2);
    page_put(page, STYLE_FAINT, skipped ? "…" : "");
    size_t start = page->column + page_measure(page, before + skipped);
    page_put_cut(page, STYLE_PLAIN, error->line_text + skipped, room + 2 - page->column);
    page_end_line(page);
    page_spaces(page, start);
    page_put(page, STYLE_ERROR, "^");
    page_repeat(page, STYLE_ERROR, "~",
                MAX(MIN(page_measure(page, marked), room + 2 - MIN(start, room)), 1) - 1);
    page_end_line(page);
}

void text_error(Page *page, const Error *error) {
    if (error->file) {
        page_printf(page, STYLE_HEADING, "%s:%zu:%zu:", error->file, error->line, error_column(error));
        page_spaces(page, 1);
    }
    page_put(page, STYLE_ERROR, "error:");
    page_spaces(page, 1);
    if (error->file) /* on one line, for tools that read it */
        page_put(page, STYLE_PLAIN, error->message);
    else
        page_wrap(page, STYLE_PLAIN, error->message, 2);
    page_end_line(page);
    if (error->line_text)
        put_marked_line(page, error);
}

void text_statement(Page *page, const char *statement) {
    enum { MOST_LINES = 10000 };
    size_t lines = 0;
    for (const char *line = statement; line && lines++ <= MOST_LINES;
         line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL) {
        page_put(page, STYLE_FAINT, line == statement ? ">" : "+");
        page_spaces(page, 1);
        if (lines > MOST_LINES)
            page_put(page, STYLE_FAINT, "...");
        else
            page_put_slice(page, STYLE_CODE, line, strcspn(line, "\r\n"));
        page_end_line(page);
    }
}
