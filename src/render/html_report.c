#include "render/html_report.h"

#include "render/print/print.h"

/* Prose is set in a serif face, and what the program says in a smaller one without. */
const char html_report_head[] =
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:\">\n"
    "<style>\n"
    "body { font: 0.875rem/1.45 system-ui, sans-serif; max-width: 48rem; margin: 3.5rem auto 5rem;\n"
    "  padding: 0 1.2rem; color: #1d2329; background: #fff; overflow-wrap: break-word }\n"
    "h1, h2, .prose { font-family: Charter, 'Bitstream Charter', 'Sitka Text', Cambria, Georgia, serif }\n"
    "h1 { font-size: 2rem; line-height: 1.2; margin: 0 0 1.4rem; padding-bottom: 0.7rem;\n"
    "  border-bottom: 2px solid #0072b2; text-wrap: balance }\n"
    "h2 { font-size: 1.4rem; line-height: 1.25; margin: 2.6rem 0 0.7rem }\n"
    "h3 { font-size: 1em; font-weight: 600; margin: 1rem 1rem 0.4rem }\n"
    "p { margin: 0.4rem 1rem }\n"
    ".prose { font-size: 1.06rem; line-height: 1.55; margin: 1.3rem 0 0.8rem }\n"
    "p.prose + .prose, h2 + .prose, h3.prose + .prose { margin-top: 0 }\n"
    "h3.prose { font-size: 1.15rem; font-weight: bold; margin: 1.8rem 0 0.5rem !important }\n"
    ".item { padding-left: 2em; margin-bottom: 0.4rem }\n"
    ".item > span { float: left; width: 1.5em; margin-left: -2em; text-align: right }\n"
    "pre, code { font-family: ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace }\n"
    "code { font-size: 0.85em }\n"
    "pre { font-size: 0.82rem; line-height: 1.4; margin: 0.8rem 1rem; white-space: pre-wrap }\n"
    ".statement { margin: 1.2rem 0 0.6rem; padding: 0.45rem 0.8rem; color: #073b5c; background: #f1f5f9;\n"
    "  border-left: 0.2rem solid #0072b2 }\n"
    ".statement + .statement { margin-top: -0.85rem; padding-top: 0 }\n"
    ".prose + .statement { margin-top: 0.8rem }\n"
    ".note { color: #59636e }\n"
    ".warning, .error { margin: 0.6rem 0; padding: 0.45rem 0.8rem; border-left: 0.2rem solid }\n"
    ".warning { background: #fff8e6; border-color: #e69f00 }\n"
    ".error { background: #fdf0ed; border-color: #c0341d }\n"
    "table { margin: 0.8rem 0 0.9rem 1rem; border-top-width: 1.5px; border-bottom-width: 1.5px }\n"
    "caption { white-space: nowrap }\n"
    "th { font-weight: 600; vertical-align: bottom }\n"
    "th, td { padding: 0.17em 0.65em; line-height: 1.3 }\n"
    "table + table { margin-top: 1.4rem }\n"
    "table:last-child td + td { font: 0.78rem/1.5 ui-monospace, Menlo, Consolas, monospace }\n"
    "th.number { white-space: normal }\n"
    "figure { margin: 0.8rem 0 1rem; text-align: center }\n"
    "figure > * { width: 38rem; max-width: 100%; height: auto }\n"
    "@media screen { table { display: block; width: fit-content; max-width: calc(100% - 1rem);\n"
    "  overflow-x: auto; border: 0 } thead { border-top: 1.5px solid } tbody { border-bottom: 1.5px solid } "
    "}\n"
    "@page { margin: 20mm 18mm; @bottom-center { content: counter(page); font: 9pt sans-serif } }\n"
    "@media print {\n"
    "  html { font-size: 10pt; print-color-adjust: exact; -webkit-print-color-adjust: exact }\n"
    "  figure > * { width: 33rem; max-height: 60rem }\n"
    "  body { max-width: none; margin: 0; padding: 0 }\n"
    "  h1, h2, h3, caption, .statement:not(:has(+ .statement, + .prose, + h2)) { break-after: avoid }\n"
    "  .prose:has(+ table:last-child) { break-after: avoid }\n"
    "  table, figure, .statement, .warning, .error { break-inside: avoid }\n"
    "}\n"
    "</style>\n";

/* Beyond these a browser is slow, and pixels take less room. */
enum { MOST_VECTOR_MARKS = 2000, MOST_VECTOR_BYTES = 800 << 10 };

static size_t count_marks(const Figure *figure) {
    size_t count = 0;
    for (const Panel *panel = figure->panels; panel < figure->panels + figure->panel_count; panel++)
        for (size_t i = 0; i < panel->mark_count; i++)
            count += panel->marks[i].count;
    return count;
}

/* For a reader who cannot see it, ready to stand between quotes. */
static char *description(const Figure *figure) {
    const char *across = figure->panels->x.label, *up = figure->panels->y.label;
    g_autofree char *text = figure->title  ? g_strdup(figure->title)
                            : across && up ? g_strdup_printf("Plot of %s against %s", up, across)
                                           : g_strdup("Plot");
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_markup_escape_text(valid, -1);
}

typedef struct {
    size_t figure;
    GHashTable *numbers; /* of ids, from 1 in the order met */
} Renaming;

static gboolean rename_id(const GMatchInfo *match, GString *out, void *data) {
    Renaming *renaming = data;
    g_autofree char *id = g_match_info_fetch(match, 0);
    if (!g_hash_table_contains(renaming->numbers, id))
        g_hash_table_insert(
            renaming->numbers, g_strdup(id),
            g_strdup_printf("f%zu-%u", renaming->figure, g_hash_table_size(renaming->numbers)));
    g_string_append(out, g_hash_table_lookup(renaming->numbers, id));
    return FALSE;
}

/* Cairo gives every figure the same ids, which would clash in one page, and some that count its earlier
 * drawings. Text is drawn as outlines, so none of the user's can match. */
static void put_svg(GString *out, GBytes *bytes, size_t number, const char *label) {
    g_autofree char *file = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autoptr(GRegex) ids = g_regex_new("(?<= id=\"|href=\"#|url\\(#)[^\")]+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *rest = g_regex_replace_eval(ids, strstr(file, "<svg") + strlen("<svg"), -1, 0, 0,
                                                 rename_id, &(Renaming){number, numbers}, NULL);
    g_string_append_printf(out, "<figure><svg role=\"img\" aria-label=\"%s\"%s</figure>\n", label, rest);
}

bool html_report_figure(Context *ctx, GString *out, const Figure *figure, size_t number) {
    g_autofree char *label = description(figure);
    if (count_marks(figure) <= MOST_VECTOR_MARKS) {
        g_autoptr(GBytes) svg = print_figure(ctx, figure, PRINT_SVG);
        if (!svg)
            return false;
        if (g_bytes_get_size(svg) <= MOST_VECTOR_BYTES) {
            put_svg(out, svg, number, label);
            return true;
        }
    }
    g_autoptr(GBytes) png = print_figure(ctx, figure, PRINT_PNG);
    if (!png)
        return false;
    g_autofree char *encoded = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    g_string_append_printf(out, "<figure><img alt=\"%s\" src=\"data:image/png;base64,%s\"></figure>\n", label,
                           encoded);
    return true;
}
