#include "base/caseless.h"

#include <glib.h>

/* Takes one character. Going through the capital makes the two small sigmas one. */
static inline gunichar take_folded(const char **at) {
    enum { BROKEN = 0x110000 }; /* past the last character */
    unsigned char byte = (unsigned char)*(*at)++;
    if (byte < 0x80)
        return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
    gunichar character = g_utf8_get_char_validated(*at - 1, -1);
    if (!g_unichar_validate(character))
        return BROKEN + byte;
    *at = g_utf8_next_char(*at - 1);
    return g_unichar_tolower(g_unichar_toupper(character));
}

const char *caseless_prefix(const char *text, const char *start) {
    while (*start)
        if (take_folded(&text) != take_folded(&start))
            return NULL;
    return text;
}

const char *caseless_find(const char *text, const char *part) {
    if (!*part)
        return text;
    gunichar first = take_folded(&part);
    for (const char *next = text; *text; text = next)
        if (take_folded(&next) == first && caseless_prefix(next, part))
            return text;
    return NULL;
}
