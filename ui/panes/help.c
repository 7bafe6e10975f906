/* The Help pane: a page of the manual, in which the name of any other page is a link. */
#include "pane.h"

#include "command/manual.h"
#include "render/text_markdown.h"

enum { LEAST_LINES = 8, WIDEST = 100, MOST_VISITS = 100 };

typedef struct {
    char *title, *markdown;
    size_t top;
} Visit;

typedef struct {
    size_t line, column, width;
    const Embedded *target;
} Link;

typedef struct {
    Pane pane;
    GQueue visits; /* the one shown first */
    Page *page;
    GArray *links;
    size_t chosen; /* counted from 1; 0 for none */
    char *sought;
    size_t found_line;
} Help;

static void visit_free(void *data) {
    Visit *visit = data;
    g_free(visit->title);
    g_free(visit->markdown);
    g_free(visit);
}

static void forget_page(Help *help) {
    g_clear_pointer(&help->page, page_free);
    g_clear_pointer(&help->links, g_array_unref);
    help->chosen = 0;
    help->found_line = NO_LINE;
}

static void clear(Pane *pane) {
    Help *help = (Help *)pane;
    forget_page(help);
    g_queue_clear_full(&help->visits, visit_free);
    g_free(help->sought);
}

void help_show(Pane *pane, const char *title, const char *markdown) {
    Help *help = (Help *)pane;
    Visit visit = {g_strdup(title), g_strdup(markdown)};
    g_queue_push_head(&help->visits, g_memdup2(&visit, sizeof visit));
    if (help->visits.length > MOST_VISITS)
        visit_free(g_queue_pop_tail(&help->visits));
    forget_page(help);
}

/* Code, or a link's text, that is just the name of a page or a command. */
static GArray *find_links(const Page *page, const char *title) {
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
    Link link = {0};
    for (size_t i = 0, start = 0; i < page->runs->len; i++) {
        PageRun run = g_array_index(page->runs, PageRun, i);
        g_autofree char *text = g_strndup(page->text->str + start, run.end - start);
        bool ends_line = g_str_has_suffix(text, "\n");
        text[strcspn(text, "\n")] = '\0';
        link.width = text_width(text);
        bool names_page = run.style == STYLE_CODE &&
                          (embedded_find(embedded_pages, text) || command_find(all_commands, text));
        if (names_page && (link.target = manual_page(text)) && !text_equal(link.target->name, title))
            g_array_append_val(links, link);
        link.line += ends_line;
        link.column = ends_line ? 0 : link.column + link.width;
        start = run.end;
    }
    return links;
}

static Visit *lay_out(Help *help, size_t width) {
    if (help->visits.length == 0)
        help_show(&help->pane, "index", manual_page("")->text);
    Visit *visit = help->visits.head->data;
    if (!help->page || help->page->width != MIN(width, WIDEST)) {
        forget_page(help);
        help->page = page_new(MIN(width, WIDEST), help->pane.options->ascii);
        text_markdown(help->page, visit->markdown);
        help->links = find_links(help->page, visit->title);
    }
    return visit;
}

static Need need(Pane *pane, Rect space) {
    (void)pane;
    return (Need){LEAST_LINES, space.height};
}

static const Link *link_at(const Help *help, size_t number) {
    return &g_array_index(help->links, Link, number - 1);
}

static void draw(Pane *pane, Rect area, Page *caption) {
    Help *help = (Help *)pane;
    Visit *visit = lay_out(help, area.width);
    size_t lines = page_line_count(help->page);
    visit->top = MIN(visit->top, lines - MIN(lines, area.height));
    draw_page(area, help->page, visit->top);
    for (size_t number = 1; number <= help->links->len; number++) {
        const Link *link = link_at(help, number);
        Rect place = {area.top + link->line - visit->top, area.left + link->column, 1, link->width};
        if (link->line - visit->top < area.height && link->column + link->width <= area.width)
            (number == help->chosen ? draw_highlight : draw_link)(place);
    }
    if (help->found_line - visit->top < area.height)
        draw_matches((Rect){area.top + help->found_line - visit->top, area.left, 1, area.width}, help->page,
                     help->found_line, 0, help->sought);
    page_printf(caption, STYLE_PLAIN, "%s  %zu%%", visit->title,
                MIN(100 * (visit->top + area.height) / MAX(lines, 1), 100));
}

/* From the chosen link if that is in view, or else from the top of the view. */
static void step_to_link(Help *help, Visit *visit, bool forward) {
    size_t count = help->links->len;
    if (count == 0)
        return;
    if (!help->chosen || link_at(help, help->chosen)->line - visit->top >= help->pane.area.height)
        for (help->chosen = 1; help->chosen < count && link_at(help, help->chosen)->line < visit->top;)
            help->chosen++;
    else
        help->chosen = (help->chosen + (forward ? 0 : 2 * count - 2)) % count + 1;
    visit->top = pane_follow(visit->top, help->pane.area.height, link_at(help, help->chosen)->line);
}

static void follow(Help *help, const Embedded *target) {
    help_show(&help->pane, target->name, target->text);
}

static void obey(Pane *pane, Order order) {
    Help *help = (Help *)pane;
    Visit *visit = lay_out(help, pane->area.width);
    if (order == GO_LEFT || order == GO_RIGHT) {
        step_to_link(help, visit, order == GO_RIGHT);
    } else if (order == GO_IN && help->chosen) {
        follow(help, link_at(help, help->chosen)->target);
    } else if (order == GO_IN) {
        desk_say(pane->desk, "Left and Right choose a link.");
    } else if (order == GO_BACK) { /* from the first page, to the index */
        visit_free(g_queue_pop_head(&help->visits));
        forget_page(help);
    } else {
        visit->top = pane_scroll(visit->top, pane->area.height, order);
    }
}

static void click(Pane *pane, size_t line, size_t column) {
    Help *help = (Help *)pane;
    const Visit *visit = lay_out(help, pane->area.width);
    for (size_t number = 1; number <= help->links->len; number++) {
        const Link *link = link_at(help, number);
        if (link->line == visit->top + line && column - link->column < link->width) {
            follow(help, link->target);
            return;
        }
    }
}

static void list_pages(Help *help, const char *query) {
    g_autoptr(GPtrArray) found = manual_search(query);
    if (found->len == 0) {
        desk_say(help->pane.desk, "No page mentions \"%s\".", query);
        return;
    }
    g_autoptr(GString) list = g_string_new("| page | about |\n|---|---|\n");
    for (size_t i = 0; i < found->len; i++) {
        const Embedded *page = found->pdata[i];
        g_autofree char *summary = manual_summary(page);
        g_string_append_printf(list, "| `%s` | %s |\n", page->name, g_strdelimit(summary, "|", '/'));
    }
    g_autofree char *title = g_strdup_printf("pages with \"%s\"", query);
    help_show(&help->pane, title, list->str);
}

/* A search goes down the page, and then lists the pages that have the words. */
static void answer(Pane *pane, Question question, const char *text) {
    Help *help = (Help *)pane;
    Visit *visit = lay_out(help, pane->area.width);
    if (question == ASK_PLACE && manual_page(text)) {
        follow(help, manual_page(text));
        return;
    }
    size_t from = help->found_line != NO_LINE && text_equal(help->sought, text) ? help->found_line + 1 : 0;
    g_free(help->sought);
    help->sought = g_strdup(text);
    help->found_line = question == ASK_TEXT ? page_find(help->page, text, from, NO_LINE, false) : NO_LINE;
    if (help->found_line == NO_LINE)
        list_pages(help, text);
    else
        visit->top = help->found_line - MIN(help->found_line, pane->area.height / 3);
}

const PaneType help_pane = {"Help", sizeof(Help), NULL, need, draw, obey, clear, click, answer};
