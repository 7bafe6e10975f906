#include "render/prose.h"

enum { VERBATIM_INDENT = 4 };

typedef enum { LINE_BREAK, LINE_TEXT, LINE_HEADING, LINE_ITEM, LINE_VERBATIM } LineKind;

typedef struct {
    LineKind kind;
    size_t level;     /* its number of # */
    const char *text; /* without them */
    const char *next; /* in the script */
} Line;

static bool opens_item(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits ? digits < 4 && text[digits] && strchr(".)", text[digits]) && text[digits + 1] == ' '
                  : g_str_has_prefix(text, "- ");
}

/* An empty line, a row of dashes and a #! line only part paragraphs. */
static Line read_line(Arena *arena, const char *at) {
    size_t length = strcspn(at, "\n");
    char *text = g_strchomp(arena_slice(arena, at, length));
    text += strcspn(text, "#");
    Line line = {LINE_BREAK, strspn(text, "#"), .next = at + length + (at[length] != '\0')};
    if (g_str_has_prefix(text, "#!") || text[strspn(text, "#-=*_~ ")] == '\0')
        return line;
    text += line.level + (text[line.level] == ' ');
    size_t indent = strspn(text, " ");
    if (indent >= VERBATIM_INDENT || *text == '\t')
        return (Line){LINE_VERBATIM, line.level, text + MAX(MIN(indent, VERBATIM_INDENT), 1), line.next};
    line.text = text + indent;
    line.kind = line.level > 1 ? LINE_HEADING : opens_item(line.text) ? LINE_ITEM : LINE_TEXT;
    return line;
}

/* A line that happens to start with "2. " or a dash does not break into a sentence. */
static bool continues(Line first, const GString *so_far, Line line) {
    if (line.kind == LINE_ITEM)
        return first.kind == LINE_TEXT && g_ascii_isalnum(so_far->str[so_far->len - 1]) &&
               !g_str_has_prefix(line.text, "1") && !g_str_has_prefix(line.text, "-");
    if (first.kind == LINE_ITEM)
        return line.kind == LINE_TEXT || line.kind == LINE_VERBATIM;
    return line.kind == first.kind && line.level == first.level;
}

/* Joins the lines of one paragraph. Several lines of ## are a comment in the habit of R, and no heading. */
static Line read_paragraph(Arena *arena, const char *at) {
    Line first = read_line(arena, at);
    if (first.kind == LINE_BREAK)
        return first;
    g_autoptr(GString) text = g_string_new(first.text);
    bool several = false;
    for (Line line; continues(first, text, line = read_line(arena, first.next)); several = true) {
        g_string_append_c(text, first.kind == LINE_VERBATIM ? '\n' : ' ');
        g_string_append(text, line.text);
        first.next = line.next;
    }
    first.kind = first.kind == LINE_HEADING && several ? LINE_TEXT : first.kind;
    first.text = arena_text(arena, text->str);
    return first;
}

void prose_add(Document *document, const char *comments) {
    g_autoptr(Arena) arena = arena_new();
    for (Line part; *comments; comments = part.next) {
        part = read_paragraph(arena, comments);
        if (part.kind == LINE_VERBATIM)
            document_add_lines(document, part.text);
        else if (part.kind == LINE_HEADING)
            document_add_paragraph(document, part.level == 2 ? ROLE_SECTION : ROLE_SUBSECTION, part.text);
        else if (part.kind != LINE_BREAK)
            document_add_paragraph(document, part.kind == LINE_ITEM ? ROLE_ITEM : ROLE_PROSE, part.text);
    }
}

char *prose_title(const char *comments, const char **rest) {
    g_autoptr(Arena) arena = arena_new();
    Line first = read_line(arena, *rest = comments);
    while (first.kind == LINE_BREAK && *first.next)
        first = read_line(arena, first.next);
    if (first.kind != LINE_TEXT || read_line(arena, first.next).kind != LINE_BREAK)
        return NULL;
    *rest = first.next;
    return g_strdup(first.text);
}
