#include "render/figure_mosaic.h"

#include "base/number.h"

#include <math.h>

enum { KEY_GAP = 2 };

/* The pattern alone tells the shades apart: more is solid, and fewer is hatched. */
static const struct {
    Symbol symbol;
    Style style;
    const char *meaning, *brief;
} shades[] = {
    [SHADE_FAR_FEWER] = {{u'╳', '='}, STYLE_SERIES + 1, "far fewer", "−4"},
    [SHADE_FEWER] = {{u'╱', '-'}, STYLE_SERIES + 1, "fewer", "−2"},
    [SHADE_EXPECTED] = {{u'░', ':'}, STYLE_FAINT, "about as expected", "0"},
    [SHADE_MORE] = {{u'▓', '+'}, STYLE_SERIES, "more", "+2"},
    [SHADE_FAR_MORE] = {{u'█', '#'}, STYLE_SERIES, "far more", "+4"},
};

static const Symbol NO_CASES = {u'│', '|'};

/* Cells from the left, or from the top. */
typedef struct {
    int start, length;
} Stretch;

typedef struct {
    const Mosaic *mosaic;
    Canvas area; /* of the tiles */
    Stretch *bands;
    bool bands_touch;
} Layout;

/* How many of the side's factors change their level at this piece. */
static int changes_at(MosaicSide side, size_t piece) {
    int changes = 0;
    for (size_t f = 0; piece > 0 && f < side.factor_count; f++)
        changes += piece % mosaic_run(side, f) == 0;
    return changes;
}

/* A gap has a cell for each factor that changes there, less `closing`, and at most `widest`. */
typedef struct {
    int closing, widest;
} Gaps;

static int gap_before(MosaicSide side, size_t piece, Gaps gaps) {
    int gap = changes_at(side, piece) - gaps.closing;
    return CLAMP(gap, 0, gaps.widest);
}

static int all_gaps(MosaicSide side, Gaps gaps) {
    int total = 0;
    for (size_t piece = 0; piece < side.pieces; piece++)
        total += gap_before(side, piece, gaps);
    return total;
}

/* The widest gaps that leave the pieces `room_each` cells on average. The innermost close first, and the
 * others hold out longer. */
static Gaps choose_gaps(MosaicSide side, int length, int widest, double room_each) {
    Gaps gaps = {0, widest};
    while (all_gaps(side, gaps) > 0 && length - all_gaps(side, gaps) < room_each * (double)side.pieces) {
        gaps.closing++;
        room_each = MIN(room_each, 1.5);
    }
    return gaps;
}

/* Every piece gets one cell, and each further cell goes to the piece that is furthest short of its share. */
static Stretch *share_out(Arena *arena, MosaicSide side, const double *sizes, int length, Gaps gaps) {
    Stretch *pieces = arena_make(arena, Stretch, side.pieces);
    int cells = length - all_gaps(side, gaps);
    double total = 0;
    for (size_t i = 0; i < side.pieces; i++) {
        total += sizes[i];
        pieces[i].length = 1;
    }
    for (int given = (int)side.pieces; total > 0 && given < cells; given++) {
        size_t neediest = 0;
        for (size_t i = 1; i < side.pieces; i++)
            if ((sizes[i] - sizes[neediest]) / total * cells > pieces[i].length - pieces[neediest].length)
                neediest = i;
        pieces[neediest].length++;
    }
    for (size_t i = 1; i < side.pieces; i++)
        pieces[i].start = pieces[i - 1].start + pieces[i - 1].length + gap_before(side, i, gaps);
    return pieces;
}

static Stretch *tiles_of(const Layout *layout, size_t band) {
    MosaicSide across = layout->mosaic->across;
    return share_out(layout->area.arena, across, layout->mosaic->counts + band * across.pieces,
                     layout->area.width, choose_gaps(across, layout->area.width, 3, 1));
}

static int row_from_top(const Canvas *canvas, int down) {
    return canvas->height - 1 - down;
}

static int middle_row(const Layout *layout, Stretch band) {
    return row_from_top(&layout->area, band.start + (band.length - 1) / 2);
}

/* Tiles do not line up under the labels at the top, so each names itself where it has room. */
static void label_tile(const Layout *layout, Stretch band, Stretch tile, size_t cell) {
    const Canvas *area = &layout->area;
    MosaicSide across = layout->mosaic->across;
    const char *name = "", *amount = "";
    for (size_t f = 0; f < across.factor_count; f++)
        name = arena_printf(area->arena, "%s%s %s", name, f ? "," : "",
                            mosaic_level(across, f, cell % across.pieces));
    double residual = layout->mosaic->residuals[cell];
    if (mosaic_shade(residual) != SHADE_EXPECTED)
        amount = arena_printf(area->arena, " %s%s", residual > 0 ? "+" : "−",
                              ROUNDED(fabs(residual), fabs(residual) < 99.5 ? 2 : 3));
    const char *choices[] = {arena_printf(area->arena, "%s%s ", name, amount),
                             arena_printf(area->arena, "%s ", amount)};
    for (int i = 0; i < (*amount ? 2 : 1); i++) {
        int width = canvas_measure(area, choices[i]);
        if (width + 4 - 2 * i > tile.length)
            continue;
        canvas_text(area, tile.start + (tile.length - width) / 2, middle_row(layout, band), choices[i],
                    *amount ? STYLE_PLAIN : STYLE_FAINT, width);
        return;
    }
}

static void draw_tile(const Layout *layout, Stretch band, Stretch tile, size_t cell) {
    const Canvas *area = &layout->area;
    MosaicShade shade = mosaic_shade(layout->mosaic->residuals[cell]);
    Symbol symbol = layout->mosaic->counts[cell] > 0 ? shades[shade].symbol : NO_CASES;
    for (int down = band.start; down < band.start + band.length; down++)
        for (int column = tile.start; column < tile.start + tile.length; column++)
            canvas_put(area, column, row_from_top(area, down), symbol,
                       (Ink){shades[shade].style, LAYER_BAND});
    label_tile(layout, band, tile, cell);
}

static void draw_band_of_tiles(const Layout *layout, size_t band) {
    size_t count = layout->mosaic->across.pieces;
    const Stretch *tiles = tiles_of(layout, band);
    for (size_t i = 0; i < count; i++)
        draw_tile(layout, layout->bands[band], tiles[i], band * count + i);
    /* Where no gap shows the end of a band, a bracket does. */
    Stretch rows = layout->bands[band];
    for (int i = 0; layout->bands_touch && i < rows.length; i++) {
        Symbol bracket = rows.length == 1       ? (Symbol){u'╶', '-'}
                         : i == 0               ? (Symbol){u'╭', '/'}
                         : i == rows.length - 1 ? (Symbol){u'╰', '\\'}
                                                : (Symbol){u'│', '|'};
        canvas_put(&layout->area, -2, row_from_top(&layout->area, rows.start + i), bracket,
                   (Ink){STYLE_FAINT, LAYER_GUIDE});
    }
}

/* From the first of a run of pieces to the end of its last. */
static Stretch spanning(const Stretch *pieces, size_t run) {
    return (Stretch){pieces->start, pieces[run - 1].start + pieces[run - 1].length - pieces->start};
}

/* The labels of one factor across the top. They take turns on their lines. */
typedef struct {
    Stretch *labels;
    size_t count, lines;
} Heading;

/* Moves each label right until it is clear of the last on its line, and plainly after the one before it.
 * Returns where they end. */
static int spread_labels(Heading heading) {
    Stretch *labels = heading.labels;
    int end = 0;
    for (size_t i = 0; i < heading.count; i++) {
        labels[i].start = MAX(labels[i].start, i ? labels[i - 1].start + 2 : 0);
        if (i >= heading.lines) {
            Stretch last = labels[i - heading.lines];
            labels[i].start = MAX(labels[i].start, last.start + last.length + 1);
        }
        end = MAX(end, labels[i].start + labels[i].length);
    }
    return end;
}

/* Sets the labels' lengths, none over `longest`, and says whether they fit. */
static bool labels_fit(const Layout *layout, size_t factor, Heading heading, int longest) {
    MosaicSide side = layout->mosaic->across;
    for (size_t i = 0; i < heading.count; i++) {
        int length = canvas_measure(&layout->area, mosaic_level(side, factor, i * mosaic_run(side, factor)));
        heading.labels[i] = (Stretch){0, MIN(length, longest)};
    }
    return spread_labels(heading) <= layout->area.width;
}

/* Each label is centred over its tiles, as far as its neighbours allow. If all cannot fit, they also take the
 * line above if it is `spare`, and then the longest are cut. Returns whether that line is still spare. */
static bool label_across(const Layout *layout, const Stretch *tiles, size_t factor, bool spare) {
    const Canvas *area = &layout->area;
    MosaicSide side = layout->mosaic->across;
    size_t run = mosaic_run(side, factor), count = side.pieces / run;
    Stretch *labels = arena_make(area->arena, Stretch, count);
    Heading heading = {labels, count, 1};
    if (spare && count > 1 && !labels_fit(layout, factor, heading, area->width))
        heading.lines = 2;
    for (int longest = area->width; !labels_fit(layout, factor, heading, longest); longest--)
        if (longest <= 1)
            return spare;
    for (size_t i = 0; i < count; i++) {
        Stretch over = spanning(tiles + i * run, run);
        labels[i].start = over.start + (over.length - labels[i].length) / 2;
    }
    spread_labels(heading);
    int row = area->height + (int)(side.factor_count - 1 - factor);
    for (size_t i = count; i-- > 0;) {
        int end = i + heading.lines < count ? labels[i + heading.lines].start - 1 : area->width;
        labels[i].start = MIN(labels[i].start, end - labels[i].length);
        if (i + 1 < count)
            labels[i].start = MIN(labels[i].start, labels[i + 1].start - 2);
        canvas_text(area, labels[i].start, row + (int)((i + 1) % heading.lines),
                    mosaic_level(side, factor, i * run), STYLE_PLAIN, labels[i].length);
    }
    return spare && heading.lines == 1;
}

/* The labels go with the first band that has any cases. The factors' names give way to crowded labels. */
static void label_top(const Layout *layout, const double *totals, bool named) {
    const Canvas *area = &layout->area;
    MosaicSide side = layout->mosaic->across;
    size_t band = 0;
    while (totals[band] == 0)
        band++;
    const Stretch *tiles = tiles_of(layout, band);
    const char *names = side.factors[0].name;
    named = label_across(layout, tiles, 0, named);
    for (size_t f = 1; f < side.factor_count; f++) {
        label_across(layout, tiles, f, false);
        names = arena_printf(area->arena, "%s, then %s", names, side.factors[f].name);
    }
    int spare = area->width - canvas_measure(area, names);
    if (named)
        canvas_text(area, MAX(spare / 2, 0), area->height + (int)side.factor_count, names, STYLE_COLUMN_NAME,
                    area->width);
}

static int label_width(const Canvas *window, MosaicSide down, size_t factor) {
    const Levels *levels = down.factors[factor].levels;
    int widest = canvas_measure(window, down.factors[factor].name);
    for (int32_t level = 0; level < levels->count; level++) {
        int width = canvas_measure(window, levels_text(levels, level));
        widest = MAX(widest, width);
    }
    return MIN(widest, window->width / (2 + (int)down.factor_count));
}

static void label_left(const Canvas *window, const Layout *layout) {
    const Canvas *area = &layout->area;
    MosaicSide down = layout->mosaic->down;
    int column = window->left - area->left;
    for (size_t f = 0; f < down.factor_count; f++) {
        int width = label_width(window, down, f);
        size_t run = mosaic_run(down, f);
        canvas_text(area, column, area->height, down.factors[f].name, STYLE_COLUMN_NAME, width);
        for (size_t band = 0; band < down.pieces; band += run)
            canvas_text(area, column,
                        run > 1 ? row_from_top(area, layout->bands[band].start)
                                : middle_row(layout, layout->bands[band]),
                        mosaic_level(down, f, band), STYLE_PLAIN, width);
        column += width + 1;
    }
}

static int draw_key_entry(const Canvas *window, int column, Symbol symbol, Style style, const char *text) {
    int swatch = symbol.fine == NO_CASES.fine ? 1 : 2;
    if (column + swatch + 1 + canvas_measure(window, text) > window->width)
        return window->width;
    for (int i = 0; i < swatch; i++)
        canvas_put(window, column + i, 0, symbol, (Ink){style, LAYER_TEXT});
    return canvas_text(window, column + swatch + 1, 0, text, STYLE_PLAIN, INT_MAX) + KEY_GAP;
}

static void draw_key(const Canvas *window, const Mosaic *mosaic) {
    enum { ROOM_FOR_WORDS = 72 };
    int column = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shades); i++)
        column = draw_key_entry(window, column, shades[i].symbol, shades[i].style,
                                window->width >= ROOM_FOR_WORDS ? shades[i].meaning : shades[i].brief);
    bool any_empty = false;
    for (size_t cell = 0; cell < mosaic->down.pieces * mosaic->across.pieces; cell++)
        any_empty |= mosaic->counts[cell] == 0;
    if (any_empty)
        draw_key_entry(window, column, NO_CASES, STYLE_FAINT, "none");
}

void draw_mosaic(const Canvas *window, const Mosaic *mosaic) {
    MosaicSide down = mosaic->down, across = mosaic->across;
    int spare = window->height - (int)(across.factor_count + down.pieces);
    int key = spare >= 1, named = spare >= 4, key_gap = spare >= 10;
    int height = window->height - (int)across.factor_count - key - named - key_gap;
    Gaps gaps = choose_gaps(down, height, 1, 2.5);
    bool touch = down.pieces > 1 && gaps.closing > 0;
    int left = touch ? 2 : down.factor_count > 0;
    for (size_t f = 0; f < down.factor_count; f++)
        left += label_width(window, down, f) + 1;
    if (spare < 0 || window->width - left < (int)across.pieces) {
        canvas_text(window, 0, 0, "no room for the tiles", STYLE_FAINT, window->width);
        return;
    }
    double *totals = arena_make(window->arena, double, down.pieces);
    for (size_t cell = 0; cell < down.pieces * across.pieces; cell++)
        totals[cell / across.pieces] += mosaic->counts[cell];
    Layout layout = {mosaic, canvas_window(window, left, key + key_gap, window->width - left, height),
                     share_out(window->arena, down, totals, height, gaps), touch};
    for (int row = 0; row < window->height; row++)
        canvas_put(window, 0, row, (Symbol){0}, (Ink){STYLE_PLAIN, LAYER_GUIDE});
    for (size_t band = 0; band < down.pieces; band++)
        draw_band_of_tiles(&layout, band);
    label_top(&layout, totals, named);
    label_left(window, &layout);
    if (key)
        draw_key(window, mosaic);
}

int mosaic_height(const Mosaic *mosaic, int usual) {
    int trim = (int)mosaic->across.factor_count + 3, bands = (int)mosaic->down.pieces;
    return MAX(MIN(usual + 1, 6 * bands + trim - 1), 3 * bands / 2 + trim);
}
