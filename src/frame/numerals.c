#include "frame/numerals.h"

#include "base/number.h"

#include <math.h>

struct Numerals {
    RefCount refs;
    Levels *texts;
    double *values; /* of each text */
    size_t room;
};

Numerals *numerals_ref(const Numerals *numerals) {
    if (numerals)
        refs_acquire(&numerals->refs);
    return (Numerals *)numerals;
}

void numerals_unref(Numerals *numerals) {
    if (!numerals || !refs_release(&numerals->refs))
        return;
    levels_unref(numerals->texts);
    mem_free(numerals->values);
    g_free(numerals);
}

bool numerals_add(Context *ctx, Numerals **numerals, const char *text, double value) {
    if (!*numerals)
        *numerals = g_memdup2(&(Numerals){.refs = 1, .texts = levels_new()}, sizeof(Numerals));
    Numerals *own = *numerals;
    size_t count = (size_t)own->texts->count;
    if (count == own->room) {
        double *larger = mem_resize(ctx, own->values, 2 * count + 1, sizeof *larger);
        if (!larger)
            return false;
        own->values = larger;
        own->room = 2 * count + 1;
    }
    own->values[count] = value;
    return levels_add(ctx, own->texts, text) != NO_LEVEL;
}

static bool add_all(Context *ctx, Numerals **to, const Numerals *from) {
    for (int32_t code = 0; from && code < from->texts->count; code++)
        if (!numerals_add(ctx, to, levels_text(from->texts, code), from->values[code]))
            return false;
    return true;
}

bool numerals_merge(Context *ctx, Numerals **numerals, const Numerals *other) {
    Numerals *own = *numerals;
    if (!other || other == own)
        return true;
    if (!own) {
        *numerals = numerals_ref(other);
        return true;
    }
    if (own->refs == 1) /* so that merging many takes linear time */
        return add_all(ctx, numerals, other);
    *numerals = NULL;
    bool merged = add_all(ctx, numerals, own) && add_all(ctx, numerals, other);
    numerals_unref(own);
    return merged;
}

double numerals_value(const Numerals *numerals, const char *text) {
    int32_t code = numerals ? levels_find(numerals->texts, text) : NO_LEVEL;
    double value;
    return code != NO_LEVEL ? numerals->values[code] : number_parse(text, &value) ? value : NAN;
}
