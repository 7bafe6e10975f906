#include "render/text_markdown.h"

#include <md4c.h>

/* A paragraph or a cell: its text, and a style for each byte of it. */
typedef struct {
    GString *text, *styles;
} Styled;

typedef struct {
    Page *page;
    Styled inline_text;
    Style style;
    size_t indent;
    unsigned next_number; /* in a numbered list; 0 in any other */
    GArray *cells;        /* of Styled, in a table */
    size_t columns;
} Setter;

static Styled styled_new(void) {
    return (Styled){g_string_new(NULL), g_string_new(NULL)};
}

static void styled_clear(void *data) {
    g_string_free(((Styled *)data)->text, TRUE);
    g_string_free(((Styled *)data)->styles, TRUE);
}

/* Puts words from `*at` until the line reaches column `edge`, and at least one. */
static void put_line(Page *page, Styled styled, size_t *at, size_t edge) {
    const char *text = styled.text->str;
    for (bool first = true; text[ *at += strspn(text + *at, " ")]; first = false) {
        size_t length = strcspn(text + *at, " ");
        g_autofree char *word = g_strndup(text + *at, length);
        if (!first && page->column + 1 + page_measure(page, word) > edge)
            return;
        page_spaces(page, !first);
        for (size_t end = *at + length, run; *at < end; *at += run) {
            for (run = 1; *at + run < end && styled.styles->str[*at + run] == styled.styles->str[*at];)
                run++;
            page_put_slice(page, (Style)styled.styles->str[*at], text + *at, run);
        }
    }
}

static void put_flowing(Page *page, Styled styled, size_t indent) {
    for (size_t at = 0; at < styled.text->len; page_end_line(page)) {
        page_spaces(page, indent - MIN(indent, page->column));
        put_line(page, styled, &at, page->width);
    }
}

static void flush_paragraph(Setter *setter) {
    put_flowing(setter->page, setter->inline_text, setter->indent);
    g_string_truncate(setter->inline_text.text, 0);
    g_string_truncate(setter->inline_text.styles, 0);
}

static void flush_code(Setter *setter) {
    g_auto(GStrv) lines = g_strsplit(g_strchomp(setter->inline_text.text->str), "\n", -1);
    for (char **line = lines; *line; line++) {
        page_spaces(setter->page, setter->indent + 2);
        if (setter->page->column + page_measure(setter->page, *line) <= setter->page->width)
            page_put(setter->page, STYLE_CODE, *line);
        else
            page_wrap(setter->page, STYLE_CODE, *line, setter->indent + 6);
        page_end_line(setter->page);
    }
    g_string_truncate(setter->inline_text.text, 0);
    flush_paragraph(setter);
}

/* Takes from the widest column until the table fits. */
static size_t *column_widths(const Setter *setter) {
    enum { NARROWEST = 8 };
    size_t *widths = g_new0(size_t, setter->columns);
    for (size_t i = 0; i < setter->cells->len; i++) {
        size_t width = page_measure(setter->page, g_array_index(setter->cells, Styled, i).text->str);
        widths[i % setter->columns] = MAX(widths[i % setter->columns], width);
    }
    for (;;) {
        size_t total = 0, widest = 0;
        for (size_t i = 0; i < setter->columns; i++) {
            total += widths[i] + 2;
            widest = widths[i] * (i ? 2 : 3) > widths[widest] * (widest ? 2 : 3) ? i : widest;
        }
        if (total <= setter->page->width || widths[widest] <= NARROWEST)
            return widths;
        widths[widest]--;
    }
}

static void flush_table(Setter *setter) {
    Page *page = setter->page;
    g_autofree size_t *widths = column_widths(setter);
    for (size_t first = 0; first + setter->columns <= setter->cells->len; first += setter->columns) {
        g_autofree size_t *at = g_new0(size_t, setter->columns);
        for (bool more = true; more; page_end_line(page)) {
            more = false;
            for (size_t i = 0, left = 2; i < setter->columns; left += widths[i++] + 2) {
                Styled cell = g_array_index(setter->cells, Styled, first + i);
                page_spaces(page, left > page->column ? left - page->column : 1);
                put_line(page, cell, &at[i], left + widths[i]);
                more |= at[i] < cell.text->len;
            }
        }
    }
    g_array_set_size(setter->cells, 0);
}

static void start_item(Setter *setter) {
    page_spaces(setter->page, setter->indent);
    if (setter->next_number)
        page_printf(setter->page, STYLE_PLAIN, "%u.", setter->next_number++);
    else
        page_put(setter->page, STYLE_PLAIN, "•");
    setter->indent += 3;
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *data) {
    Setter *setter = data;
    flush_paragraph(setter);
    bool apart = type == MD_BLOCK_H || type == MD_BLOCK_P || type == MD_BLOCK_CODE ||
                 type == MD_BLOCK_TABLE || type == MD_BLOCK_UL || type == MD_BLOCK_OL;
    if (apart && setter->indent == 0)
        page_gap(setter->page);
    setter->style = type == MD_BLOCK_H    ? STYLE_HEADING
                    : type == MD_BLOCK_TH ? STYLE_COLUMN_NAME
                                          : STYLE_PLAIN;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL)
        setter->next_number = type == MD_BLOCK_OL ? ((MD_BLOCK_OL_DETAIL *)detail)->start : 0;
    else if (type == MD_BLOCK_LI)
        start_item(setter);
    else if (type == MD_BLOCK_TABLE)
        setter->columns = ((MD_BLOCK_TABLE_DETAIL *)detail)->col_count;
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *data) {
    (void)detail;
    Setter *setter = data;
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
        g_array_append_val(setter->cells, setter->inline_text);
        setter->inline_text = styled_new();
    } else if (type == MD_BLOCK_TABLE) {
        flush_table(setter);
    } else if (type == MD_BLOCK_CODE) {
        flush_code(setter);
    } else {
        flush_paragraph(setter);
    }
    setter->indent -= type == MD_BLOCK_LI ? 3 : 0;
    return 0;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *data) {
    (void)detail;
    ((Setter *)data)->style = type == MD_SPAN_CODE || type == MD_SPAN_A ? STYLE_CODE : STYLE_HEADING;
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *data) {
    (void)type, (void)detail;
    ((Setter *)data)->style = STYLE_PLAIN;
    return 0;
}

/* md4c leaves the backslash of a `\|` that stands in code inside a table. */
static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *data) {
    Setter *setter = data;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\\' && i + 1 < size && text[i + 1] == '|')
            continue;
        g_string_append_c(setter->inline_text.text,
                          type == MD_TEXT_SOFTBR || type == MD_TEXT_BR ? ' ' : text[i]);
        g_string_append_c(setter->inline_text.styles, (char)setter->style);
    }
    return 0;
}

void text_markdown(Page *page, const char *markdown) {
    Setter setter = {
        .page = page, .inline_text = styled_new(), .cells = g_array_new(FALSE, FALSE, sizeof(Styled))};
    g_array_set_clear_func(setter.cells, styled_clear);
    MD_PARSER parser = {0,           MD_FLAG_TABLES | MD_FLAG_NOHTML,
                        enter_block, leave_block,
                        enter_span,  leave_span,
                        add_text,    NULL,
                        NULL};
    md_parse(markdown, (MD_SIZE)strlen(markdown), &parser, &setter);
    styled_clear(&setter.inline_text);
    g_array_unref(setter.cells);
}
