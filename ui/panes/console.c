/* The Console: statements and what they gave. It keeps results, not text, and lays out only those in view, so
 * a new width fits them anew. */
#include "../printer.h"
#include "../screen/syntax.h"
#include "../welcome.h"
#include "pane.h"

#include "render/text.h"

enum { MOST_ENTRIES = 5000, LEAST_LINES = 3, USUAL_WIDTH = 80, UNFOLDED_WIDTH = 2000 };

typedef struct {
    Report *report; /* NULL for the welcome, and once only the page is kept */
    bool welcome, gap_before;
    Page *page;
    size_t lines;
} Entry;

typedef struct {
    Pane pane;
    GQueue entries;    /* newest first */
    size_t latest;     /* how many belong to the latest top-level statement */
    size_t below;      /* lines hidden under the view */
    bool from_start;   /* the view begins at the latest statement, if not all of that fits */
    bool looking_back; /* the user has scrolled up, and wants all the room */
    bool ends_in_warning;
    bool has_data;
    size_t sideways; /* 0 while wide tables are folded; from 1 they run on, and each step more scrolls them */
    bool more_to_right;
    char *sought;
    size_t found; /* the line of the match, counted from 1 at the end */
} Console;

static void entry_free(void *data) {
    Entry *entry = data;
    g_clear_pointer(&entry->report, report_unref);
    page_free(entry->page);
    g_free(entry);
}

/* Figures belong to the Plot pane. */
static void put_result(Page *page, const Options *options, Outcome outcome) {
    Result shown = *outcome.result;
    g_autofree Block *blocks = g_memdup2(shown.blocks, shown.block_count * sizeof *blocks);
    for (size_t i = 0; i < shown.block_count; i++)
        if (blocks[i].kind == BLOCK_FIGURE)
            blocks[i] = (Block){BLOCK_TEXT, "Drawn in the Plot pane (F4)."};
    shown.blocks = blocks;
    outcome.result = &shown;
    printer_put_result(page, options, &outcome);
}

static void put_statement(Page *page, const char *text) {
    g_autofree guint8 *styles = syntax_styles(text);
    page_put(page, STYLE_FAINT, "> ");
    syntax_put(page, text, styles, 0, strlen(text));
    page_end_line(page);
}

static bool has_table(const Report *report) {
    const Result *result = report ? report->outcome.result : NULL;
    for (size_t i = 0; result && i < result->block_count; i++)
        if (result->blocks[i].kind == BLOCK_TABLE)
            return true;
    return false;
}

static size_t lay_out(const Console *console, Entry *entry, size_t width) {
    const Options *options = console->pane.options;
    width = options->width ? MIN(width, (size_t)options->width) : width;
    width = console->sideways && has_table(entry->report) ? UNFOLDED_WIDTH : width;
    if (entry->page && (entry->page->width == width || !(entry->report || entry->welcome)))
        return entry->lines;
    g_autoptr(Page) page = page_new(width, options->ascii);
    if (entry->gap_before)
        page_end_line(page);
    if (!entry->report)
        welcome_put(page, console->has_data);
    else if (!entry->report->finished)
        put_statement(page, entry->report->outcome.text);
    else if (entry->report->outcome.error)
        text_error(page, entry->report->outcome.error);
    else
        put_result(page, options, entry->report->outcome);
    page_free(entry->page);
    entry->page = page_folded(page);
    return entry->lines = page_line_count(entry->page);
}

static size_t last_width(const Console *console) {
    return console->pane.area.width ? console->pane.area.width : USUAL_WIDTH;
}

/* The lines of the newest `count` entries, or at least `enough` of them. */
static size_t count_lines(const Console *console, size_t count, size_t width, size_t enough) {
    size_t lines = 0;
    for (GList *link = console->entries.head; link && count > 0 && lines < enough; link = link->next, count--)
        lines += lay_out(console, link->data, width);
    return lines;
}

/* A result can hold whole tables in memory, so when that is short only their text is kept. */
static void let_results_go(Console *console) {
    for (GList *link = console->entries.head->next; link && ((Entry *)link->data)->report;
         link = link->next) {
        Entry *entry = link->data;
        lay_out(console, entry, last_width(console));
        g_clear_pointer(&entry->report, report_unref);
    }
}

static void add_entry(Console *console, Entry entry) {
    g_queue_push_head(&console->entries, g_memdup2(&entry, sizeof entry));
    if (console->entries.length > MOST_ENTRIES)
        entry_free(g_queue_pop_tail(&console->entries));
    console->latest++;
}

void console_welcome(Pane *pane, bool has_data) {
    Console *console = (Console *)pane;
    console->has_data = has_data;
    add_entry(console, (Entry){.welcome = true});
}

static bool receive(Pane *pane, const Report *report) {
    Console *console = (Console *)pane;
    const Outcome *outcome = &report->outcome;
    bool opens_data_file = console->has_data && console->entries.length == 1; /* the welcome stays in view */
    if (!report->finished && outcome->depth == 0 && !opens_data_file) {
        console->latest = console->below = console->sideways = 0;
        console->looking_back = false;
    }
    bool stands_apart =
        !report->finished || (outcome->in_loop && (outcome->result->block_count > 1 || has_table(report)));
    g_clear_pointer(&console->sought, g_free);
    add_entry(console,
              (Entry){report_ref(report), .gap_before = stands_apart && console->entries.length > 0});
    if (console->below > 0)
        console->below += lay_out(console, console->entries.head->data, last_width(console));
    console->from_start = report->finished && outcome->depth == 0 && !outcome->error &&
                          console->latest <= 2 && !console->looking_back;
    console->ends_in_warning = outcome->result && outcome->result->warning_count > 0;
    if (worker_memory_is_tight(pane->worker))
        let_results_go(console);
    return false;
}

/* Without the empty line before it. */
static size_t latest_lines(Console *console, size_t width, size_t enough) {
    const Entry *first = g_queue_peek_nth(&console->entries, (guint)console->latest - 1);
    return count_lines(console, console->latest, width, enough + 1) - (first && first->gap_before);
}

static Need need(Pane *pane, Rect space) {
    Console *console = (Console *)pane;
    size_t lines = console->looking_back ? space.height : latest_lines(console, space.width, space.height);
    return (Need){LEAST_LINES, MAX(lines, LEAST_LINES)};
}

static void put_caption(const Console *console, Page *caption) {
    const Snapshot *snapshot = worker_snapshot(console->pane.worker);
    if (console->sideways)
        page_put(caption, STYLE_WARNING, "unfolded; Shift-Left goes back");
    else if (console->below > 0)
        page_printf(caption, STYLE_WARNING, "%zu more line%s%s: PgDn", console->below,
                    text_plural(console->below), console->ends_in_warning ? ", with a warning" : "");
    else if (snapshot->table)
        page_printf(caption, STYLE_PLAIN, "%s %zu×%zu", snapshot->table_name ? snapshot->table_name : "table",
                    snapshot->table->rows, snapshot->table->count);
}

static void draw(Pane *pane, Rect area, Page *caption) {
    Console *console = (Console *)pane;
    if (console->from_start) {
        size_t latest = latest_lines(console, area.width, SIZE_MAX / 2);
        console->below = latest - MIN(latest, area.height);
    }
    size_t lines = count_lines(console, SIZE_MAX, area.width, console->below + area.height);
    console->below = MIN(console->below, lines - MIN(lines, area.height));
    size_t skip = console->below;
    size_t room = area.height;
    size_t left = console->sideways ? (console->sideways - 1) * (area.width / 2) : 0;
    console->more_to_right = false;
    for (GList *link = console->entries.head; link && room > 0; link = link->next) {
        const Entry *entry = link->data;
        size_t skipped = MIN(skip, entry->lines);
        size_t shown = MIN(entry->lines - skipped, room);
        skip -= skipped;
        room -= shown;
        Rect part = {area.top + room, area.left, shown, area.width};
        size_t first = entry->lines - skipped - shown;
        size_t shift = entry->page->width == UNFOLDED_WIDTH ? left : 0;
        console->more_to_right |= draw_page_from(part, entry->page, first, shift);
        if (console->sought)
            draw_matches(part, entry->page, first, shift, console->sought);
    }
    put_caption(console, caption);
}

/* The console counts from its end, so each motion is its opposite. */
static void obey(Pane *pane, Order order) {
    Console *console = (Console *)pane;
    if (order == PAN_LEFT || order == PAN_RIGHT) {
        console->sideways += order == PAN_RIGHT && (!console->sideways || console->more_to_right);
        console->sideways -= order == PAN_LEFT && console->sideways;
        return;
    }
    Order opposite = order == GO_PAGE_UP     ? GO_PAGE_DOWN
                     : order == GO_PAGE_DOWN ? GO_PAGE_UP
                     : order == WHEEL_UP     ? WHEEL_DOWN
                                             : WHEEL_UP;
    console->from_start = false;
    console->below = pane_scroll(console->below, pane->area.height, opposite);
    console->looking_back = console->below > 0;
}

/* Searches back from the last match, or from the end. */
static void answer(Pane *pane, Question question, const char *text) {
    enum { LINES_UNDER_MATCH = 2 };
    (void)question;
    Console *console = (Console *)pane;
    size_t passed = g_strcmp0(console->sought, text) == 0 ? console->found : 0;
    g_free(console->sought);
    console->sought = g_strdup(text);
    size_t under = 0;
    for (GList *link = console->entries.head; link; link = link->next) {
        Entry *entry = link->data;
        under += lay_out(console, entry, last_width(console));
        size_t line = under > passed ? page_find(entry->page, text, 0, under - passed, true) : NO_LINE;
        if (line != NO_LINE) {
            console->found = under - line;
            console->below = console->found - MIN(console->found, LINES_UNDER_MATCH + 1);
            console->from_start = false;
            console->looking_back = true;
            return;
        }
    }
    console->found = 0;
    desk_say(pane->desk, "\"%s\" is not %s.", text, passed ? "further back" : "in the console");
}

static void clear(Pane *pane) {
    g_queue_clear_full(&((Console *)pane)->entries, entry_free);
    g_free(((Console *)pane)->sought);
}

const PaneType console_pane = {"Console", sizeof(Console), receive,         need, draw,
                               obey,      clear,           .answer = answer};
