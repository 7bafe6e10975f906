/* CommonMark with pipe tables, as GitHub and Pandoc read it. The source is aligned too, as it is often read.
 */
#include "base/text.h"
#include "render/markup.h"

static bool spell(GString *out, gunichar character, const char *at) {
    bool within_word =
        character == '_' && out->len && g_ascii_isalnum(out->str[out->len - 1]) && g_ascii_isalnum(at[1]);
    bool opens_tag = character == '<' && at[1] != ' ';
    if (opens_tag || (character < 128 && strchr("\\`*_[]{&|#~$^@", *at) && !within_word))
        g_string_append_c(out, '\\');
    return false;
}

static bool spell_code(GString *out, gunichar character, const char *at) {
    (void)out, (void)character, (void)at;
    return false;
}

static void paragraph(GString *out, Role role, const char *text) {
    static const char *const openings[ROLE_ITEM + 1] = {
        [ROLE_HEADING] = "### ", [ROLE_WARNING] = "**Warning:** ", [ROLE_ERROR] = "**Error:** ",
        [ROLE_TITLE] = "# ",     [ROLE_SECTION] = "## ",           [ROLE_SUBSECTION] = "### "};
    size_t mark = role == ROLE_ITEM ? strcspn(text, " ") + 1 : 0;
    g_string_append_printf(out, "%s%.*s", openings[role] ? openings[role] : "", (int)mark, text);
    text += mark + strspn(text + mark, " \t\r\n\f");
    size_t digits = strspn(text, "0123456789");
    g_string_append_len(out, text, (gssize)digits);
    text += digits;
    if (*text && (digits ? strchr(".)", *text) && !g_ascii_isdigit(text[1]) : strchr("-+>", *text) != NULL))
        g_string_append_c(out, '\\'); /* or it would open a list or a quotation */
    if (role_may_quote_code(role))
        markup_escape_with_code(out, text, spell, (CodeSpans){"`", "`", spell_code});
    else
        markup_escape(out, text, spell);
    g_string_append_c(out, '\n');
}

static const char *escaped(Arena *arena, const char *text) {
    g_autoptr(GString) out = g_string_new(NULL);
    markup_escape(out, text, spell);
    return arena_text(arena, out->str);
}

/* Pipe tables have no heading over several columns, so it joins the corner's: "Hair / Eye". */
static const char *heading_of(Arena *arena, const Cells *cells, size_t position) {
    const char *heading = cells->columns[position].heading;
    return cells->spanner && position + 1 == cells->key_count
               ? arena_printf(arena, "%s / %s", heading, cells->spanner)
               : heading;
}

/* The heading, the rule and the cells, all of one width. */
static const char **column_lines(Arena *arena, const Cells *cells, size_t position) {
    enum { WIDEST_PADDED = 40 };
    const CellColumn *column = &cells->columns[position];
    const char **lines = arena_make(arena, const char *, cells->rows + 2);
    lines[0] = escaped(arena, heading_of(arena, cells, position));
    size_t width = MAX(text_width(lines[0]), 3);
    for (size_t row = 0; row < cells->rows; row++) {
        lines[row + 2] = column->numeric ? column->cells[row] : escaped(arena, column->cells[row]);
        width = MAX(width, text_width(lines[row + 2]));
    }
    width = MIN(width, WIDEST_PADDED);
    char *rule = memset(arena_make(arena, char, width + 1), '-', width);
    rule[column->numeric ? width - 1 : 0] = ':';
    lines[1] = rule;
    for (size_t line = 0; line < cells->rows + 2; line++) {
        int spaces = (int)(width - MIN(width, text_width(lines[line])));
        lines[line] = arena_printf(arena, "%*s%s%*s", column->numeric ? spaces : 0, "", lines[line],
                                   column->numeric ? 0 : spaces, "");
    }
    return lines;
}

static void table(GString *out, const Cells *cells, const char *caption) {
    if (caption) {
        paragraph(out, ROLE_BODY, caption);
        g_string_append_c(out, '\n');
    }
    g_autoptr(Arena) arena = arena_new();
    const char ***columns = arena_make(arena, const char **, cells->column_count);
    for (size_t i = 0; i < cells->column_count; i++)
        columns[i] = column_lines(arena, cells, i);
    for (size_t line = 0; line < cells->rows + 2; line++) {
        for (size_t i = 0; i < cells->column_count; i++)
            g_string_append_printf(out, "| %s ", columns[i][line]);
        g_string_append(out, "|\n");
    }
}

/* The fence is longer than any run of backticks in the text, which therefore cannot close it. */
static void fenced(GString *out, const char *language, const char *text) {
    size_t longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%s%s\n", fence, language);
    markup_escape_lines(out, text, spell_code);
    g_string_append_printf(out, "%s\n", fence);
}

static void lines(GString *out, const char *text) {
    fenced(out, "", text);
}

static void statement(GString *out, const char *text) {
    fenced(out, "quadrat", text);
}

static void open_report(GString *out, const char *title) {
    (void)title;
    g_string_append(out, REPORT_SIGNATURE);
}

const Markup markdown_markup = {NULL, paragraph, table, lines};
const Markup markdown_report_markup = {open_report, paragraph, table, lines, statement};
