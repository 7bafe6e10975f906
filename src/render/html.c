/* A web page that stands alone, with no script and no link; a word processor opens it too. */
#include "render/html_report.h"
#include "render/markup.h"

static const char style[] =
    "body { font-family: Georgia, serif; line-height: 1.45; max-width: 50em; margin: 2em auto; padding: 0 "
    "1em }\n"
    "table { border-collapse: collapse; margin: 1.2em 0; border-top: 2px solid; border-bottom: 2px solid;\n"
    "  font-variant-numeric: lining-nums tabular-nums }\n"
    "caption { text-align: left; font-style: italic; padding-bottom: 0.3em }\n"
    "th, td { padding: 0.15em 0.7em; text-align: left; font-weight: normal; vertical-align: top }\n"
    "thead, .spanner { border-bottom: 1px solid }\n"
    ".ruled { border-top: 1px solid }\n"
    ".spanner { text-align: center }\n"
    ".number { text-align: right; white-space: nowrap }\n"
    "td[data-pad]::after { content: attr(data-pad); visibility: hidden }\n"
    ".note { font-size: 90% }\n"
    "pre { line-height: 1.15 }\n";

static bool spell(GString *out, gunichar character, const char *at) {
    (void)at;
    const char *entity = character == '<'   ? "&lt;"
                         : character == '>' ? "&gt;"
                         : character == '&' ? "&amp;"
                                            : NULL;
    if (entity)
        g_string_append(out, entity);
    return entity;
}

static void element(GString *out, const char *tag, const char *attributes, const char *text) {
    g_string_append_printf(out, "<%s%s>", tag, attributes);
    markup_escape(out, text, spell);
    g_string_append_printf(out, "</%s>", tag);
}

static void put_opening(GString *out, const char *title, const char *signature, const char *rest_of_head) {
    g_string_append_printf(out, "<!DOCTYPE html>\n%s<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n",
                           signature);
    element(out, "title", "", title);
    g_string_append_printf(out, "\n<style>\n%s</style>\n%s</head>\n<body>\n", style, rest_of_head);
}

static void open_page(GString *out, const char *title) {
    put_opening(out, title, "", "");
}

static void open_report(GString *out, const char *title) {
    put_opening(out, title, REPORT_SIGNATURE, html_report_head);
}

static void paragraph(GString *out, Role role, const char *text) {
    static const struct {
        const char *tag, *rest;
    } openings[] = {
        [ROLE_HEADING] = {"h3", ">"},
        [ROLE_BODY] = {"p", ">"},
        [ROLE_NOTE] = {"p", " class=\"note\">"},
        [ROLE_WARNING] = {"p", " class=\"warning\"><strong>Warning:</strong> "},
        [ROLE_ERROR] = {"p", " class=\"error\"><strong>Error:</strong> "},
        [ROLE_TITLE] = {"h1", ">"},
        [ROLE_SECTION] = {"h2", ">"},
        [ROLE_SUBSECTION] = {"h3", " class=\"prose\">"},
        [ROLE_PROSE] = {"p", " class=\"prose\">"},
        [ROLE_ITEM] = {"p", " class=\"prose item\">"},
    };
    g_string_append_printf(out, "<%s%s", openings[role].tag, openings[role].rest);
    if (role == ROLE_ITEM) {
        g_autofree char *mark = g_strndup(text, strcspn(text, " "));
        element(out, "span", "", g_ascii_isdigit(*mark) ? mark : "•");
        text += strlen(mark);
    }
    if (role_may_quote_code(role))
        markup_escape_with_code(out, text, spell, (CodeSpans){"<code>", "</code>", spell});
    else
        markup_escape(out, text, spell);
    g_string_append_printf(out, "</%s>\n", openings[role].tag);
}

static void put_head(GString *out, const Cells *cells) {
    g_string_append(out, "<thead>\n");
    if (cells->spanner) {
        g_autofree char *span = g_strdup_printf(" class=\"spanner\" colspan=\"%zu\"", cells->spanned);
        g_string_append_printf(out, "<tr><td colspan=\"%zu\"></td>", cells->key_count);
        element(out, "th", span, cells->spanner);
        g_string_append(out, cells->key_count + cells->spanned < cells->column_count ? "<td></td></tr>\n"
                                                                                     : "</tr>\n");
    }
    g_string_append(out, "<tr>");
    for (const CellColumn *column = cells->columns; column < cells->columns + cells->column_count; column++)
        element(out, "th", column->numeric ? " scope=\"col\" class=\"number\"" : " scope=\"col\"",
                column->heading);
    g_string_append(out, "</tr>\n</thead>\n");
}

static void put_cell(GString *out, const CellColumn *column, const char *cell) {
    const char *padding = markup_padding(&(NumberText){0}, column, cell);
    char attributes[2 * sizeof(NumberText)];
    g_snprintf(attributes, sizeof attributes, *padding ? "%s data-pad=\"%s\"" : "%s",
               column->numeric ? " class=\"number\"" : "", padding);
    element(out, "td", attributes, cell);
}

static void table(GString *out, const Cells *cells, const char *caption) {
    g_string_append(out, "<table>\n");
    if (caption) {
        element(out, "caption", "", caption);
        g_string_append_c(out, '\n');
    }
    put_head(out, cells);
    g_string_append(out, "<tbody>\n");
    for (size_t row = 0; row < cells->rows; row++) {
        g_string_append(out, cells->ruled[row] ? "<tr class=\"ruled\">" : "<tr>");
        for (size_t i = 0; i < cells->column_count; i++)
            put_cell(out, &cells->columns[i], cells->columns[i].cells[row]);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody>\n</table>\n");
}

static void preformatted(GString *out, const char *attributes, const char *text) {
    g_string_append_printf(out, "<pre%s>\n", attributes);
    markup_escape_lines(out, text, spell);
    g_string_append(out, "</pre>\n");
}

static void lines(GString *out, const char *text) {
    preformatted(out, "", text);
}

static void statement(GString *out, const char *text) {
    preformatted(out, " class=\"statement\"", text);
}

static const char closing[] = "</body>\n</html>\n";

const Markup html_markup = {open_page, paragraph, table, lines, .closing = closing};
const Markup html_report_markup = {open_report, paragraph,          table,  lines,
                                   statement,   html_report_figure, closing};
