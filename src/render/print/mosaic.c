/* A mosaic in print. Tiles with fewer than expected have dashed edges, so that the shading reads in grey too.
 */
#include "result/mosaic.h"
#include "render/print/field.h"

enum { LINE = LABEL_SIZE + 4, KEY_SIDE = 8 };

static const struct {
    Colour colour;
    double opacity;
    const char *meaning;
} shades[] = {
    [SHADE_FAR_FEWER] = {{0.835, 0.369, 0}, 0.85, "below −4"},
    [SHADE_FEWER] = {{0.835, 0.369, 0}, 0.35, "−4 to −2"},
    [SHADE_EXPECTED] = {{0.5, 0.5, 0.5}, 0.12, "−2 to 2"},
    [SHADE_MORE] = {{0, 0.447, 0.698}, 0.35, "2 to 4"},
    [SHADE_FAR_MORE] = {{0, 0.447, 0.698}, 0.85, "above 4"},
};

static void draw_tile(cairo_t *cairo, Frame tile, MosaicShade shade) {
    cairo_rectangle(cairo, tile.left, tile.top, tile.width, tile.height);
    pen_colour(cairo, shades[shade].colour, shades[shade].opacity);
    cairo_fill_preserve(cairo);
    pen_colour(cairo, INK, 1);
    pen_stroke(cairo, shade < SHADE_EXPECTED ? DOTTED : NO_GROUP, 0.5);
}

static void draw_key(cairo_t *cairo, double x, double y) {
    Lettering lettering = {LABEL_SIZE};
    pen_colour(cairo, INK, 1);
    pen_text(cairo, "Residual:", x, y, lettering);
    x += pen_text_width(cairo, "Residual:", lettering) + KEY_SIDE;
    for (size_t shade = 0; shade < G_N_ELEMENTS(shades); shade++) {
        draw_tile(cairo, (Frame){x, y - KEY_SIDE / 2.0, KEY_SIDE, KEY_SIDE}, (MosaicShade)shade);
        pen_text(cairo, shades[shade].meaning, x + KEY_SIDE + 3, y, lettering);
        x += 2 * KEY_SIDE + 3 + pen_text_width(cairo, shades[shade].meaning, lettering);
    }
}

/* The side's factors, or with a piece their levels there, as "a, b". */
static const char *side_text(Arena *arena, MosaicSide side, const size_t *piece) {
    const char *text = "";
    for (size_t i = 0; i < side.factor_count; i++)
        text = arena_printf(arena, "%s%s%s", text, i ? ", " : "",
                            piece ? mosaic_level(side, i, *piece) : side.factors[i].name);
    return text;
}

static double sum_of(const double *counts, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += counts[i];
    return sum;
}

static double gap_for(double length, size_t pieces) {
    return MIN(3, length / 5 / (double)pieces);
}

/* The first band that has any count carries the names of the tiles. */
static void draw_band(cairo_t *cairo, Arena *arena, const Mosaic *mosaic, size_t band, Frame frame,
                      bool named) {
    size_t pieces = mosaic->across.pieces;
    const double *counts = mosaic->counts + band * pieces;
    double gap = gap_for(frame.width, pieces);
    double scale = (frame.width - gap * (double)(pieces - 1)) / sum_of(counts, pieces),
           taken[2] = {-INFINITY, -INFINITY};
    for (size_t piece = 0; piece < pieces; frame.left += frame.width + gap, piece++) {
        frame.width = counts[piece] * scale;
        draw_tile(cairo, frame, mosaic_shade(mosaic->residuals[band * pieces + piece]));
        const char *name = named ? side_text(arena, mosaic->across, &piece) : NULL;
        Lettering lettering = {LABEL_SIZE, 0.5, MAX(frame.width, 8 * LABEL_SIZE)};
        double half = pen_text_width(cairo, name, lettering) / 2, middle = frame.left + frame.width / 2;
        int line = middle - half < taken[0];
        if (name && middle - half >= taken[line]) {
            pen_text(cairo, name, middle, frame.top - (line + 0.6) * LINE, lettering);
            taken[line] = middle + half + 3;
        }
    }
}

void print_mosaic(cairo_t *cairo, const Mosaic *mosaic, Frame frame) {
    g_autoptr(Arena) arena = arena_new();
    size_t bands = mosaic->down.pieces, pieces = mosaic->across.pieces;
    Lettering names = {LABEL_SIZE, 1, frame.width / 4};
    double left = 0, taken = -INFINITY;
    for (size_t band = 0; band < bands; band++)
        left = fmax(left, LINE + 6 + pen_text_width(cairo, side_text(arena, mosaic->down, &band), names));
    Frame tiles = {frame.left + left, frame.top + 3 * LINE, frame.width - left, frame.height - 5 * LINE};
    draw_key(cairo, tiles.left, frame.top + frame.height - LINE / 2.0);
    pen_text(cairo, side_text(arena, mosaic->across, NULL), tiles.left + tiles.width / 2, frame.top + 3,
             (Lettering){TEXT_SIZE, 0.5, tiles.width});
    pen_text(cairo, side_text(arena, mosaic->down, NULL), frame.left + 4, tiles.top + tiles.height / 2,
             (Lettering){TEXT_SIZE, 0.5, tiles.height, .upright = true});
    double gap = gap_for(tiles.height, bands);
    double scale = (tiles.height - gap * (double)(bands - 1)) / sum_of(mosaic->counts, bands * pieces);
    bool named = false;
    for (size_t band = 0; band < bands; tiles.top += tiles.height + gap, band++) {
        tiles.height = sum_of(mosaic->counts + band * pieces, pieces) * scale;
        if (tiles.height > 0)
            draw_band(cairo, arena, mosaic, band, tiles, !named);
        named |= tiles.height > 0;
        double middle = tiles.top + tiles.height / 2;
        if (middle - taken >= LABEL_SIZE)
            pen_text(cairo, side_text(arena, mosaic->down, &band), tiles.left - 4, taken = middle, names);
    }
}
