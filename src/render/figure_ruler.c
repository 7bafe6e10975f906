#include "render/figure_ruler.h"

#include "base/text.h"

#include <float.h>

static Ruler fit_categories(Arena *arena, const Axis *axis, Room room) {
    int count = CLAMP(axis->categories->count, 1, room.length);
    int slot = MIN(room.length / count, room.widest_slot);
    int middle = (slot - 1) / 2;
    Ruler ruler = {axis, count * slot, .place = middle, .unit = 1.0 / slot};
    if (room.upright) {
        ruler.length -= slot > 1 && slot % 2 == 0; /* no gap is needed after the last */
        ruler.place = ruler.length - 1 - middle;
        ruler.unit = -ruler.unit;
    }
    ruler.ticks =
        (Ticks){arena_make(arena, Tick, (size_t)count), (size_t)MIN(count, axis->categories->count)};
    for (int32_t code = 0; code < (int32_t)ruler.ticks.count; code++)
        ruler.ticks.at[code] = (Tick){code, levels_text(axis->categories, code)};
    return ruler;
}

static Extent even_range(const Axis *axis) {
    Extent range = axis->range;
    if (axis->from_zero && !axis->fixed)
        range.low = axis->scale == SCALE_LOG ? range.low / 2 : 0;
    if (axis->from_zero && range.high == 0)
        return (Extent){range.low, 1};
    if (axis->scale == SCALE_DATE && range.low == range.high)
        return (Extent){range.low - 1, range.high + 1};
    if (axis->scale == SCALE_LOG)
        range = (Extent){log10(range.low), log10(range.high)};
    return extent_spread(range);
}

/* The places between which the range may lie. */
static Extent usable(const Axis *axis, Room room) {
    int margin = room.length > 8 * room.margin ? room.margin : 0;
    return (Extent){axis->from_zero ? -1
                    : axis->fixed   ? 0
                                    : margin,
                    MAX(room.length - 1 - (axis->fixed ? 0 : margin), 0.4)};
}

static bool ticks_have_room(const Ruler *ruler, Room room) {
    const Tick *tick = ruler->ticks.at;
    for (size_t i = 1; i < ruler->ticks.count; i++) {
        size_t characters = MAX(text_width(tick[i - 1].label), text_width(tick[i].label));
        if (ruler_cell(ruler, tick[i].value) - ruler_cell(ruler, tick[i - 1].value) <
            room.spacing + room.per_char * (double)characters)
            return false;
    }
    return true;
}

/* More than this many ticks are clutter, however long the axis. */
static size_t most_ticks(Room room) {
    return (size_t)CLAMP(room.length / (room.upright ? 3 : 10) + 2, 5, 12);
}

/* For a ruler whose scale is settled: the most ticks that have room. */
static Ruler with_ticks(Arena *arena, Ruler ruler, Room room, Extent even) {
    Scale scale = ruler.axis->scale;
    Extent range = {MAX(scale_back(scale, even.low), scale == SCALE_LOG ? DBL_MIN : -DBL_MAX),
                    MIN(scale_back(scale, even.high), DBL_MAX)};
    for (size_t most = most_ticks(room); most > 0; most--) {
        ruler.ticks = ticks_within(arena, ruler.axis, range, most);
        if (ticks_have_room(&ruler, room))
            break;
    }
    return ruler;
}

static Ruler fit_freely(Arena *arena, const Axis *axis, Room room) {
    Extent range = even_range(axis);
    Extent places = usable(axis, room);
    Ruler ruler = {axis, room.length, range.low, places.low, extent_part(range, places.high - places.low)};
    return with_ticks(arena, ruler, room, range);
}

/* Each bin gets the same whole number of cells; an even number, where that puts a tick in its middle. */
static Ruler fit_bins(Arena *arena, const Axis *axis, Room room) {
    Extent range = even_range(axis);
    int cells = (room.length - 1) / (int)axis->bins;
    cells -= axis->whole && cells > 2 ? cells % 2 : 0;
    int length = cells * (int)axis->bins;
    Ruler ruler = {axis, length + 1, range.low, 0, extent_part(range, length)};
    ruler = with_ticks(arena, ruler, room, range);
    double bin = ruler.unit * cells;
    if (axis->scale != SCALE_LINEAR || fabs(round_step(bin) / bin - 1) > 1e-6)
        return ruler;
    /* Round bins have their ticks at edges. */
    Ruler on_edges = ruler;
    for (size_t every = 1; every <= axis->bins / 2; every++) {
        double step = bin * (double)every;
        if (fabs(round_step(step) / step - 1) > 1e-6)
            continue;
        on_edges.ticks = ticks_every(arena, range, round_step(step));
        if (on_edges.ticks.count <= most_ticks(room) + 4 && ticks_have_room(&on_edges, room))
            return on_edges;
    }
    return ruler;
}

/* With a whole number of cells for each step. Returns the share of the room that the range then fills. */
static double fit_step(Arena *arena, const Axis *axis, Room room, double step, Ruler *ruler) {
    Extent range = even_range(axis);
    Extent places = usable(axis, room);
    double span = places.high - places.low;
    for (int cells = (int)MIN(step / extent_part(range, span + 1), 2 * span); cells >= 1; cells--) {
        double unit = step / cells;
        double first = floor(range.low / unit + 0.5);
        double used = floor(range.high / unit + 0.5 + 1e-6) - first;
        if (used > span)
            continue;
        /* Spare cells go first to reach the ticks just beyond the range. */
        Extent outer = {floor(range.low / step + 1e-9), ceil(range.high / step - 1e-9)};
        double below = first - outer.low * cells;
        double spare = axis->fixed || axis->from_zero ? 0 : span - used;
        double start =
            places.low + (below > 0 && below <= spare ? MAX(below, floor(spare / 2)) : floor(spare / 2));
        *ruler =
            (Ruler){axis, axis->fixed ? (int)(start + used) + 1 : room.length, first * unit, start, unit};
        Extent shown = {MAX(outer.low * step, (first - start + MIN(places.low, 0)) * unit),
                        MIN(outer.high * step, (first - start + ruler->length - 1) * unit)};
        ruler->ticks = ticks_every(arena, axis->fixed ? range : shown, step);
        return ticks_have_room(ruler, room) && ruler->ticks.count >= 2 && ruler->length > 0 ? used / span : 0;
    }
    return 0;
}

static Ruler fit_numbers(Arena *arena, const Axis *axis, Room room) {
    if (axis->bins && !axis->fixed && axis->bins < (size_t)room.length)
        return fit_bins(arena, axis, room);
    Ruler best = fit_freely(arena, axis, room);
    Extent range = even_range(axis);
    if (axis->scale != SCALE_LINEAR || MAX(-range.low, range.high) > DBL_MAX / 100)
        return best;
    double best_score = 0.7; /* even ticks are not worth a smaller picture than this */
    double step = round_step(fmax(extent_part(range, (double)most_ticks(room) + 1), axis->whole));
    for (int tries = 0; tries < 3; tries++, step = next_round_step(step)) {
        Ruler ruler = {0};
        double score = fit_step(arena, axis, room, step, &ruler);
        score -= ruler.ticks.count < 3 ? 0.25 : ruler.ticks.count < 4 ? 0.12 : 0;
        if (score > best_score) {
            best = ruler;
            best_score = score + 0.03;
        }
    }
    return best;
}

Ruler ruler_fit(Arena *arena, const Axis *axis, Room room) {
    if (axis->scale == SCALE_CATEGORY)
        return fit_categories(arena, axis, room);
    Ruler ruler = fit_numbers(arena, axis, room);
    if (ruler.ticks.count >= 2)
        return ruler;
    room.spacing = 1; /* one tick gives no scale, so crowded ones are better */
    return fit_numbers(arena, axis, room);
}

Ruler ruler_with_unit(Arena *arena, const Axis *axis, Room room, double unit) {
    Extent range = even_range(axis);
    double half = (room.length - 1) / 2.0;
    double first = round((range.low / 2 + range.high / 2) / unit - half);
    Ruler ruler = {axis, room.length, first * unit, 0, unit};
    return with_ticks(arena, ruler, room, (Extent){first * unit, (first + 2 * half) * unit});
}

const char *ruler_title(Arena *arena, const Ruler *ruler) {
    const Axis *axis = ruler->axis;
    if (axis->scale == SCALE_CATEGORY && ruler->ticks.count < (size_t)axis->categories->count) {
        const char *part =
            arena_printf(arena, "the first %zu of %d", ruler->ticks.count, axis->categories->count);
        return axis->label ? arena_printf(arena, "%s (%s)", axis->label, part)
                           : arena_printf(arena, "only %s fit", part);
    }
    return axis->label && axis->scale == SCALE_LOG ? arena_printf(arena, "%s (log scale)", axis->label)
                                                   : axis->label;
}

/* The cells that a range touches, when zero is in the middle of one. */
static double cells_touched(Extent range, double unit) {
    return floor(range.high / unit + 0.5) - floor(range.low / unit + 0.5) + 1;
}

/* With the range in the middle, and ticks at every step if they have room. */
static Ruler with_step(Arena *arena, const Axis *axis, Room room, double unit, double step) {
    double first =
        floor(axis->range.low / unit + 0.5) - floor((room.length - cells_touched(axis->range, unit)) / 2);
    Extent shown = {(first - 0.25) * unit, (first + room.length - 0.75) * unit};
    Ruler ruler = {axis, room.length, first * unit, 0, unit, ticks_every(arena, shown, step)};
    return ruler.ticks.count >= 2 && ticks_have_room(&ruler, room) ? ruler
                                                                   : with_ticks(arena, ruler, room, shown);
}

void rulers_fit_map(Arena *arena, Ruler *x, Room across, Ruler *y, Room up, double tallness) {
    enum { SPARE_COLUMNS = 4, SPARE_ROWS = 2, FEWEST_ROWS = 7 };
    Extent high = y->axis->range;
    double least = fmax(extent_part(x->axis->range, MAX(across.length - 1 - SPARE_COLUMNS, 1)) * tallness,
                        extent_part(high, up.length));
    least = least > 0 ? least : 1; /* what a row must span */
    while (cells_touched(high, least) > up.length)
        least *= 1.02;
    /* A whole number of rows for each step makes the ticks even, and is worth a slightly smaller picture. */
    double step = round_step(1.8 * least), unit = step / floor(step / least);
    if (unit > 1.15 * least || cells_touched(high, unit) > up.length)
        unit = least;
    up.length = (int)fmin(up.length, fmax(cells_touched(high, unit) + SPARE_ROWS, FEWEST_ROWS));
    *x = with_step(arena, x->axis, across, unit / tallness, step);
    *y = with_step(arena, y->axis, up, unit, step);
}
