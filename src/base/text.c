#include "base/text.h"

#include "base/caseless.h"

#include <string.h>

int character_width(gunichar character) {
    if (character < 0x300)
        return 1;
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t text_slice_width(const char *text, size_t length) {
    size_t width = 0;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at))
        width += (size_t)character_width(g_utf8_get_char(at));
    return width;
}

size_t text_width(const char *text) {
    return text_slice_width(text, strlen(text));
}

size_t text_fit(const char *text, size_t width) {
    const char *at = text;
    for (size_t used = 0; *at; at = g_utf8_next_char(at)) {
        used += (size_t)character_width(g_utf8_get_char(at));
        if (used > width)
            break;
    }
    return (size_t)(at - text);
}

size_t text_count_lines(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    return lines;
}

bool has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    return length >= strlen(extension) &&
           g_ascii_strcasecmp(path + length - strlen(extension), extension) == 0;
}

/* Compares the numbers at the start of two texts, of any length, and steps over them. */
static int compare_digit_runs(const char **a, const char **b) {
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    int order = 0;
    for (; g_ascii_isdigit(**a) && g_ascii_isdigit(**b); ++*a, ++*b)
        order = order ? order : **a - **b;
    return g_ascii_isdigit(**a) ? 1 : g_ascii_isdigit(**b) ? -1 : order;
}

static gunichar next_folded(const char **text) {
    if ((unsigned char)**text < 0x80)
        return (gunichar)g_ascii_tolower(*(*text)++);
    gunichar character = g_unichar_tolower(g_utf8_get_char(*text));
    *text = g_utf8_next_char(*text);
    return character;
}

int text_compare_natural(const char *a, const char *b) {
    const char *left = a;
    const char *right = b;
    while (*left && *right) {
        int order = g_ascii_isdigit(*left) && g_ascii_isdigit(*right)
                        ? compare_digit_runs(&left, &right)
                        : (int)next_folded(&left) - (int)next_folded(&right);
        if (order)
            return order;
    }
    return *left ? 1 : *right ? -1 : strcmp(a, b);
}

char *text_list(const char *const *items, size_t count, const char *quote, const char *conjunction) {
    enum { MOST_SHOWN = 10 };
    size_t shown = count > MOST_SHOWN ? MOST_SHOWN - 2 : count;
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < shown; i++) {
        if (i > 0 && i + 1 == count)
            g_string_append_printf(list, " %s ", conjunction);
        else if (i > 0)
            g_string_append(list, ", ");
        g_string_append_printf(list, "%s%s%s", quote, items[i], quote);
    }
    if (shown < count)
        g_string_append_printf(list, " %s %zu more", conjunction, count - shown);
    return g_string_free(list, FALSE);
}

enum { MOST_EDITS = 2 };

/* Edits (insert, delete, change, swap) between two texts, case aside; more than `allowed` if it is more. */
static size_t edit_distance(const char *a, const char *b, size_t allowed) {
    const char *after_a = a;
    const char *after_b = b;
    while (*a && *b && next_folded(&after_a) == next_folded(&after_b)) {
        a = after_a;
        b = after_b;
    }
    if (!*a || !*b)
        return (size_t)g_utf8_strlen(*a ? a : b, -1);
    if (allowed == 0)
        return 1;
    size_t best = edit_distance(after_a, after_b, allowed - 1);
    size_t deleted = edit_distance(after_a, b, allowed - 1);
    size_t inserted = edit_distance(a, after_b, allowed - 1);
    best = MIN(best, MIN(deleted, inserted));
    if (*after_a && *after_b && next_folded(&a) == next_folded(&after_b) &&
        next_folded(&b) == next_folded(&after_a)) {
        size_t swapped = edit_distance(after_a, after_b, allowed - 1);
        best = MIN(best, swapped);
    }
    return best + 1;
}

/* As `depth` is of `Depth (m)`. */
static bool is_first_word(const char *word, const char *text) {
    const char *rest = caseless_prefix(text, word);
    return rest && (*rest == ' ' || *rest == '(');
}

void suggestion_offer(Suggestion *suggestion, const char *known) {
    size_t cost = edit_distance(suggestion->typed, known, MOST_EDITS);
    size_t longer = (size_t)MAX(g_utf8_strlen(suggestion->typed, -1), g_utf8_strlen(known, -1));
    bool resembles = cost <= MOST_EDITS && cost < longer;
    if (!resembles && is_first_word(suggestion->typed, known)) {
        resembles = true;
        cost = MOST_EDITS + 1;
    }
    resembles &= strlen(known) < sizeof suggestion->text - 32;
    if (resembles && (!suggestion->best || cost < suggestion->cost)) {
        suggestion->best = known;
        suggestion->cost = cost;
    }
}

const char *suggestion_text(Suggestion *suggestion, const char *otherwise) {
    if (!suggestion->best)
        return otherwise;
    g_snprintf(suggestion->text, sizeof suggestion->text, "; did you mean `%s`?", suggestion->best);
    return suggestion->text;
}
