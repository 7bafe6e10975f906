#include "render/transcript.h"

#include "base/arena.h"
#include "render/transcript_line.h"

enum { MOST_PARTS_SHOWN = 20, MOST_LINES_SHOWN = 6, FARTHEST_MATCH = 100, LABEL_WIDTH = 9 };

#define JSON_START "{\"line\":"

typedef struct {
    const char *text;
    size_t number;
} Line;

/* A statement and what it printed, without the empty lines. */
typedef struct {
    const char *statement; /* its first line, or in JSON its line number */
    Line *lines;
    size_t count;
} Part;

typedef struct {
    Part *parts;
    size_t count;
    size_t end; /* the number of its last line */
} Transcript;

typedef struct {
    Page *page;
    const char *name;
    size_t statements, differing, rounded;
} Comparison;

static Transcript read_parts(Arena *arena, const char *whole) {
    size_t most = 1 + text_count_lines(whole, strlen(whole));
    Line *next = arena_make(arena, Line, most);
    Transcript read = {arena_make(arena, Part, most)};
    for (char *rest = arena_own(arena, g_utf8_make_valid(whole, -1), g_free); rest && *rest;) {
        const char *text = g_strchomp(strsep(&rest, "\n"));
        read.end++;
        if (!*text)
            continue;
        const char *statement =
            g_str_has_prefix(text, "> ") ? text + 2
            : g_str_has_prefix(text, JSON_START)
                ? arena_printf(arena, "line %.*s", (int)strcspn(text + strlen(JSON_START), ","),
                               text + strlen(JSON_START))
                : NULL;
        if (statement || read.count == 0)
            read.parts[read.count++] = (Part){statement ? statement : "", next};
        *next++ = (Line){text, read.end};
        read.parts[read.count - 1].count++;
    }
    return read;
}

/* Counts a difference, and names its place. False once enough have been shown. */
static bool announce(Comparison *comparison, size_t line, const char *what, const char *statement) {
    Page *page = comparison->page;
    if (++comparison->differing > MOST_PARTS_SHOWN)
        return false;
    page_gap(page);
    page_printf(page, STYLE_HEADING, "%s:%zu:", comparison->name, line);
    page_printf(page, STYLE_PLAIN, " %s%s", what, *statement ? ": " : "");
    page_put_cut(page, STYLE_CODE, statement, MAX(page->width - MIN(page->width, page->column), 30));
    page_end_line(page);
    return true;
}

static void put_line(Page *page, const char *label, const char *text, size_t skipped) {
    page_printf(page, STYLE_FAINT, "  %-*s%s", LABEL_WIDTH - 2, label, skipped ? "…" : "");
    const char *shown = text + text_fit(text, skipped);
    page_put_cut(page, STYLE_PLAIN, shown, page->width);
    page_end_line(page);
}

/* Lines too long for the page are shown from a little before their first difference. */
static void put_pair(Page *page, const char *saved, const char *now) {
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    lines_compare(saved, now, spans);
    size_t first = spans->len ? text_slice_width(now, g_array_index(spans, Span, 0).end) : 0;
    size_t skipped = first > page->width ? first - page->width / 2 : 0;
    put_line(page, "saved", saved, skipped);
    put_line(page, "now", now, skipped);
    size_t shown = text_fit(now, skipped), left = LABEL_WIDTH + (skipped ? page_measure(page, "…") : 0);
    for (size_t i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        size_t start = left + (span.start > shown ? text_slice_width(now + shown, span.start - shown) : 0);
        if (start >= LABEL_WIDTH + page->width || start < page->column)
            break;
        page_spaces(page, start - page->column);
        page_repeat(page, STYLE_ERROR, "^",
                    CLAMP(text_slice_width(now + span.start, span.end - span.start), 1, page->width));
    }
    if (spans->len)
        page_end_line(page);
}

static void put_left_out(Page *page, size_t count) {
    if (count <= MOST_LINES_SHOWN)
        return;
    page_printf(page, STYLE_FAINT, "  … and %zu more line%s", count - MOST_LINES_SHOWN,
                text_plural(count - MOST_LINES_SHOWN));
    page_end_line(page);
}

static void put_lines(Page *page, const char *label, const Line *lines, size_t count) {
    for (size_t i = 0; i < MIN(count, MOST_LINES_SHOWN); i++)
        put_line(page, label, lines[i].text, 0);
    put_left_out(page, count);
}

/* The further lines of a statement are not rounded. */
static Likeness likeness_of(Line saved, Line now) {
    Likeness likeness = lines_compare(saved.text, now.text, NULL);
    return likeness != LINES_SAME && g_str_has_prefix(saved.text, "+ ") ? LINES_DIFFER : likeness;
}

/* Spacing may follow a rounded number. Where none is, it is a point that has moved, or a cell. */
static void compare_line_by_line(Comparison *comparison, Part saved, Part now) {
    size_t tally[LINES_DIFFER + 1] = {0};
    for (size_t i = 0; i < saved.count; i++)
        tally[likeness_of(saved.lines[i], now.lines[i])]++;
    Likeness at_fault = tally[LINES_ROUNDED] || tally[LINES_DIFFER] ? LINES_DIFFER : LINES_RESPACED;
    comparison->rounded += tally[LINES_ROUNDED];
    for (size_t i = 0, shown = 0; i < saved.count && shown < MIN(tally[at_fault], MOST_LINES_SHOWN); i++) {
        if (likeness_of(saved.lines[i], now.lines[i]) != at_fault)
            continue;
        if (shown++ == 0 && !announce(comparison, saved.lines[i].number, "differs", saved.statement))
            return;
        put_pair(comparison->page, saved.lines[i].text, now.lines[i].text);
    }
    put_left_out(comparison->page, tally[at_fault]);
}

/* Shows what lies between the lines that they start and end with alike. */
static void compare_unequal(Comparison *comparison, Part saved, Part now) {
    size_t fewer = MIN(saved.count, now.count), head = 0, tail = 0;
    while (head < fewer && likeness_of(saved.lines[head], now.lines[head]) != LINES_DIFFER)
        head++;
    while (head + tail < fewer &&
           likeness_of(saved.lines[saved.count - 1 - tail], now.lines[now.count - 1 - tail]) != LINES_DIFFER)
        tail++;
    if (!announce(comparison, saved.lines[MIN(head, saved.count - 1)].number, "differs", saved.statement))
        return;
    put_lines(comparison->page, "saved", saved.lines + head, saved.count - head - tail);
    put_lines(comparison->page, "now", now.lines + head, now.count - head - tail);
}

typedef struct {
    size_t saved, now;
} Places;

/* The nearest places from `at` on where both have the same statement; their ends, if there are none. */
static Places next_match(const Transcript *saved, const Transcript *now, Places at) {
    for (size_t distance = 0; distance <= FARTHEST_MATCH; distance++)
        for (size_t skipped = 0; skipped <= distance; skipped++) {
            Places tried = {at.saved + skipped, at.now + distance - skipped};
            if (tried.saved < saved->count && tried.now < now->count &&
                text_equal(saved->parts[tried.saved].statement, now->parts[tried.now].statement))
                return tried;
        }
    return (Places){saved->count, now->count};
}

static void compare_parts(Comparison *comparison, const Transcript *saved, const Transcript *now) {
    for (Places at = {0}; at.saved < saved->count || at.now < now->count; at.saved++, at.now++) {
        Places match = next_match(saved, now, at);
        size_t line = at.saved < saved->count ? saved->parts[at.saved].lines->number : MAX(saved->end, 1);
        comparison->statements += match.saved - at.saved + match.now - at.now;
        for (; at.saved < match.saved; at.saved++)
            announce(comparison, saved->parts[at.saved].lines->number, "saved, but not run now",
                     saved->parts[at.saved].statement);
        for (; at.now < match.now; at.now++)
            announce(comparison, line, "run now, but not saved", now->parts[at.now].statement);
        if (match.saved == saved->count)
            return;
        comparison->statements++;
        Part before = saved->parts[at.saved], after = now->parts[at.now];
        (before.count == after.count ? compare_line_by_line : compare_unequal)(comparison, before, after);
    }
}

bool transcript_compare(Page *page, const char *name, const char *saved, const char *now) {
    g_autoptr(Arena) arena = arena_new();
    Transcript before = read_parts(arena, saved), after = read_parts(arena, now);
    Comparison comparison = {page, name};
    compare_parts(&comparison, &before, &after);
    size_t count = comparison.statements;
    page_gap(page);
    if (comparison.differing)
        page_printf(page, STYLE_ERROR, "The run differs from %s in %zu of %zu statement%s.", name,
                    comparison.differing, count, text_plural(count));
    else
        page_printf(page, STYLE_PLAIN, "The run matches %s: %zu statement%s.", name, count,
                    text_plural(count));
    if (comparison.differing > MOST_PARTS_SHOWN)
        page_printf(page, STYLE_PLAIN, " The first %d are shown.", MOST_PARTS_SHOWN);
    else if (comparison.rounded)
        page_printf(page, STYLE_PLAIN, " %zu line%s only in a last digit.", comparison.rounded,
                    comparison.rounded == 1 ? " differs" : "s differ");
    page_end_line(page);
    return comparison.differing == 0;
}

bool transcript_is_ascii(const char *saved, bool otherwise) {
    return g_str_is_ascii(saved) || (otherwise && !strstr(saved, "─") && !strstr(saved, "×"));
}
