#include "render/transcript_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    const char *start, *end;
    enum { WORD_OTHER, WORD_WHOLE, WORD_DECIMAL, WORD_RULE } kind;
    long last_place; /* of a number: the power of ten of its last digit */
} Word;

/* A name may hold digits and points, which are then no number. */
static const char *name_end(const char *at) {
    while (g_unichar_isalnum(g_utf8_get_char(at)) || *at == '_' || (*at == '.' && g_ascii_isalnum(at[1])))
        at = g_utf8_next_char(at);
    return at;
}

static Word read_number(const char *start) {
    const char *at = start + (*start == '-');
    at += strspn(at, DIGITS);
    size_t decimals = *at == '.' ? strspn(at + 1, DIGITS) : 0;
    Word word = {start, at + decimals + (decimals > 0), decimals ? WORD_DECIMAL : WORD_WHOLE,
                 -(long)decimals};
    if (*word.end == 'e' && g_ascii_isdigit(word.end[word.end[1] == '-' || word.end[1] == '+' ? 2 : 1])) {
        long exponent = strtol(word.end + 1, (char **)&word.end, 10);
        word.last_place += CLAMP(exponent, -1000, 1000);
        word.kind = WORD_DECIMAL;
    }
    const char *end = name_end(word.end);
    return end == word.end ? word : (Word){start, end};
}

static Word next_word(const char *at) {
    at += strspn(at, " ");
    if (g_ascii_isdigit(at[*at == '-']))
        return read_number(at);
    const char *rule = *at == '-' ? "-" : "─", *end = at;
    while (strncmp(end, rule, strlen(rule)) == 0)
        end += strlen(rule);
    if (end - at > 1)
        return (Word){at, end, WORD_RULE};
    end = name_end(at);
    return (Word){at, end > at || !*at ? end : g_utf8_next_char(at)};
}

/* Counts are exact, so two whole numbers must be equal. A long double holds the 17 digits of JSON. */
static Likeness words_compare(Word a, Word b) {
    if (a.end - a.start == b.end - b.start && memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0)
        return LINES_SAME;
    if (a.kind == WORD_RULE || b.kind == WORD_RULE)
        return a.kind == b.kind ? LINES_RESPACED : LINES_DIFFER;
    if (a.kind == WORD_OTHER || b.kind == WORD_OTHER || (a.kind == WORD_WHOLE && b.kind == WORD_WHOLE))
        return LINES_DIFFER;
    long double unit = powl(10, (long double)MIN(a.last_place, b.last_place));
    return fabsl(strtold(a.start, NULL) - strtold(b.start, NULL)) < 1.5L * unit ? LINES_ROUNDED
                                                                                : LINES_DIFFER;
}

Likeness lines_compare(const char *saved, const char *now, GArray *differing) {
    if (strcmp(saved, now) == 0)
        return LINES_SAME;
    Likeness worst = LINES_RESPACED;
    for (Word a = next_word(saved), b = next_word(now); *a.start || *b.start;
         a = next_word(a.end), b = next_word(b.end)) {
        Likeness likeness = words_compare(a, b);
        worst = MAX(worst, likeness);
        if (likeness == LINES_DIFFER && differing)
            g_array_append_val(differing, ((Span){(size_t)(b.start - now), (size_t)(b.end - now)}));
    }
    return worst;
}
