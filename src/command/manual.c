#include "command/manual.h"

#include "command/signpost.h"
#include "lang/function.h"

const Embedded *manual_page(const char *topic) {
    g_autofree char *name = g_strdelimit(g_ascii_strdown(*topic ? topic : "index", -1), " ", '-');
    const Embedded *page = embedded_find(embedded_pages, name);
    g_autofree char *bare = g_strndup(topic, strcspn(topic, "("));
    if (!page && function_find(bare))
        page = embedded_find(embedded_pages, "functions");
    /* A page for several commands names them all in its title: "# repeat, collect". */
    for (const Embedded *other = embedded_pages; !page && other->name; other++) {
        g_autofree char *title = g_strndup(other->text, strcspn(other->text, "\n"));
        g_auto(GStrv) words = g_strsplit_set(title, ", ", -1);
        if (strchr(title, ',') && g_strv_contains((const char *const *)words, topic))
            page = other;
    }
    return page;
}

char *manual_excerpt(const Embedded *page, const char *topic) {
    g_autofree char *name = g_regex_escape_string(topic, (int)strcspn(topic, "("));
    g_autofree char *in_first_cell = g_strdup_printf("^\\| [^|]*[` ]%s[( `][^|]*\\|", name);
    g_auto(GStrv) sections =
        g_strsplit(text_equal(page->name, "functions") && *name ? page->text : "", "\n## ", -1);
    for (char **section = sections; *section; section++)
        if (g_regex_match_simple(in_first_cell, *section, G_REGEX_MULTILINE, 0))
            return g_strdup_printf("# Functions: %s\n`help functions` has the others.\n", *section);
    return g_strdup(page->text);
}

char *manual_summary(const Embedded *page) {
    const char *start = strstr(page->text, "\n\n");
    start = start ? start + 2 : page->text;
    const char *end = start;
    while (*end && !(strchr(".:", *end) && g_ascii_isspace(end[1])) && !g_str_has_prefix(end, "\n\n"))
        end++;
    return g_strdelimit(g_strndup(start, (size_t)(end - start)), "\n", ' ');
}

/* How often a word starts a word of the text, with more for the opening lines. */
static size_t mentions(const char *text, const char *word) {
    enum { OPENING = 200, OPENING_WEIGHT = 10 };
    size_t score = 0;
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (at == text || !g_ascii_isalnum(at[-1]))
            score += at - text < OPENING ? OPENING_WEIGHT : 1;
    return score;
}

typedef struct {
    const Embedded *page;
    size_t score;
} Hit;

static int compare_hits(const void *a, const void *b) {
    return (((const Hit *)a)->score < ((const Hit *)b)->score) -
           (((const Hit *)a)->score > ((const Hit *)b)->score);
}

static void add_once(GPtrArray *pages, const Embedded *page) {
    if (page && !g_ptr_array_find(pages, page, NULL))
        g_ptr_array_add(pages, (void *)page);
}

GPtrArray *manual_search(const char *query) {
    g_autofree char *folded = g_utf8_casefold(query, -1);
    g_auto(GStrv) words = g_strsplit_set(folded, " -\"'", -1);
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    for (const Embedded *page = embedded_pages; page->name; page++) {
        g_autofree char *text = g_utf8_casefold(page->text, -1);
        Hit hit = {page, 10 * mentions(text, folded)};
        bool all = !text_equal(page->name, "index");
        for (char **word = words; all && *word; word++) {
            size_t score = **word ? mentions(text, *word) : 1;
            hit.score += MIN(score, 20);
            all = score > 0;
        }
        if (all)
            g_array_append_val(hits, hit);
    }
    g_array_sort(hits, compare_hits);
    g_autoptr(Arena) arena = arena_new();
    Signposts signposts = signposts_for(arena, query);
    GPtrArray *pages = g_ptr_array_new();
    for (size_t i = 0; i < signposts.count; i++)
        add_once(pages, signposts.items[i].page);
    for (size_t i = 0; i < hits->len; i++)
        add_once(pages, g_array_index(hits, Hit, i).page);
    return pages;
}
