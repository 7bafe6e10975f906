/* Points: as markers, as dots, or as shading where they are too many to tell apart. */
#include "render/figure_marks.h"

Symbol group_marker(int32_t group) {
    static const Symbol shapes[] = {{u'●', 'o'}, {u'△', 'x'}, {u'■', '#'}, {u'+', '+'}, {u'◇', '*'},
                                    {u'▼', 'v'}, {u'○', '@'}, {u'×', '%'}, {u'□', '='}, {u'◆', '&'}};
    enum { SHAPES = G_N_ELEMENTS(shapes), LETTERS = 26 };
    int index = MAX(group, 0) % (SHAPES + LETTERS);
    char letter = (char)('A' + index - SHAPES);
    return index < SHAPES ? shapes[index] : (Symbol){(gunichar)letter, letter};
}

Symbol shade_symbol(size_t shade) {
    static const Symbol shades[SHADE_COUNT] = {{u'░', '+'}, {u'▒', '*'}, {u'▓', '#'}, {u'█', '@'}};
    return shades[shade];
}

typedef struct {
    uint32_t count;
    uint32_t lead; /* of `group` over the others, in a majority vote (Boyer and Moore) */
    int32_t group;
    uint8_t dots; /* a bit for each, row by row */
} Tally;

static Tally *tally_points(const Area *area, const Marks *marks) {
    const Ruler x = area->x;
    const Ruler y = area->y;
    Tally *tallies = arena_make(area->canvas.arena, Tally, (size_t)x.length * (size_t)y.length);
    for (size_t i = 0; i < marks->count; i++) {
        if (!axis_shows(x.axis, marks->x[i]) || !axis_shows(y.axis, marks->y[i]))
            continue;
        unsigned across = (unsigned)dot_of(ruler_place(&x, marks->x[i]), DOTS_ACROSS);
        unsigned up = (unsigned)dot_of(ruler_place(&y, marks->y[i]), DOTS_UP);
        if (across / DOTS_ACROSS >= (unsigned)x.length || up / DOTS_UP >= (unsigned)y.length)
            continue;
        Tally *tally = &tallies[up / DOTS_UP * (unsigned)x.length + across / DOTS_ACROSS];
        tally->count++;
        tally->dots |= 1U << (up % DOTS_UP * DOTS_ACROSS + across % DOTS_ACROSS);
        int32_t group = marks_group(marks, i);
        tally->group = tally->lead ? tally->group : group;
        tally->lead += tally->group == group ? 1 : -1U;
    }
    return tallies;
}

/* The lightest shade starts where dots would look darker than it; the others at round shares of the peak. */
static void choose_shades(Area *area, uint32_t most) {
    static const double shares[SHADE_COUNT] = {0, 0.02, 0.1, 0.38};
    double from = 3;
    for (size_t shade = 0; shade < SHADE_COUNT; shade++) {
        from = round_step(MAX(most * shares[shade], from + 1));
        area->shade_from[shade] = (size_t)from;
    }
}

static void put_dots(const Canvas *canvas, int column, int row, unsigned dots, Ink ink) {
    for (int bit = 0; bit < DOTS_ACROSS * DOTS_UP; bit++)
        if (dots >> bit & 1)
            canvas_dot(canvas, column * DOTS_ACROSS + bit % DOTS_ACROSS, row * DOTS_UP + bit / DOTS_ACROSS,
                       ink);
}

/* A lone dot is easily missed, and like a piece of a line: a few points are drawn two dots square. */
static unsigned thicken(unsigned dots) {
    return (dots & 0x03 ? 0x0F : 0) | (dots & 0x3C ? 0x3C : 0) | (dots & 0xC0 ? 0xF0 : 0);
}

typedef enum { FEW, MANY, CROWDED } Crowding;

static void put_tally(const Area *area, const Marks *marks, int column, int row, Tally tally,
                      Crowding crowding) {
    const Canvas *canvas = &area->canvas;
    Ink ink = {group_style(tally.group, STYLE_SERIES), crowding == FEW ? LAYER_POINT : LAYER_CLOUD};
    size_t shades = 0;
    while (crowding == CROWDED && shades < SHADE_COUNT && tally.count >= area->shade_from[shades])
        shades++;
    if (marks->strong)
        canvas_put(canvas, column, row, marks->groups ? group_marker(tally.group) : (Symbol){u'●', 'O'},
                   (Ink){ink.style, LAYER_STRONG});
    else if (marks->groups || (canvas->page->ascii && crowding == FEW))
        canvas_put(canvas, column, row, group_marker(tally.group), ink);
    else if (shades)
        canvas_put(canvas, column, row, shade_symbol(shades - 1), ink);
    else
        put_dots(canvas, column, row, crowding == FEW ? thicken(tally.dots) : tally.dots, ink);
    Cell *cell = canvas_cell(canvas, column, row);
    if (cell)
        cell->has_point = true;
}

void draw_points(Area *area, const Marks *marks) {
    const Tally *tallies = tally_points(area, marks);
    size_t cells = (size_t)area->x.length * (size_t)area->y.length;
    size_t shown = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < cells; i++) {
        shown += tallies[i].count;
        most = MAX(most, tallies[i].count);
    }
    Crowding crowding = shown <= cells / 6 || shown <= MIN(50, cells / 3) ? FEW : MANY;
    if (shown > MAX(2 * cells, 1000) && most >= 20 && !marks->groups && !marks->strong) {
        crowding = CROWDED;
        choose_shades(area, most);
    }
    for (int row = 0; row < area->y.length; row++)
        for (int column = 0; column < area->x.length; column++, tallies++)
            if (tallies->count)
                put_tally(area, marks, column, row, *tallies, crowding);
}
