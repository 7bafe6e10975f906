#include "render/print/pen.h"

Colour group_colour(int32_t group, Colour plain) {
    static const Colour colours[] = {{0, 0.447, 0.698},   {0.835, 0.369, 0},     {0, 0.620, 0.451},
                                     {0.8, 0.475, 0.655}, {0.337, 0.706, 0.914}, {0.902, 0.624, 0},
                                     {0.2, 0.2, 0.2}};
    return group < 0 ? plain : colours[(size_t)group % G_N_ELEMENTS(colours)];
}

void pen_colour(cairo_t *cairo, Colour colour, double opacity) {
    cairo_set_source_rgba(cairo, colour.red, colour.green, colour.blue, opacity);
}

void pen_stroke(cairo_t *cairo, int32_t group, double width) {
    static const double dashes[][4] = {{0}, {5, 2.5, 5, 2.5}, {1, 2, 1, 2}, {6, 2, 1, 2}};
    int pattern = MAX(group, 0) % (int)G_N_ELEMENTS(dashes);
    cairo_set_dash(cairo, dashes[pattern], pattern ? 4 : 0, 0);
    cairo_set_line_width(cairo, width);
    cairo_stroke(cairo);
    cairo_set_dash(cairo, NULL, 0, 0);
}

void pen_line(cairo_t *cairo, double x, double y, double x2, double y2) {
    cairo_move_to(cairo, x, y);
    cairo_line_to(cairo, x2, y2);
}

void pen_marker(cairo_t *cairo, int32_t group, double x, double y, double radius) {
    /* Regular polygons of about one area; no corners is a circle. */
    static const struct {
        int corners;
        double turn, size;
    } shapes[] = {{0, 0, 1}, {3, 0, 1.4}, {4, 0.5, 1.25}, {4, 0, 1.3}, {3, 0.5, 1.4}};
    size_t index = (size_t)MAX(group, 0), shape = index % G_N_ELEMENTS(shapes);
    cairo_new_sub_path(cairo);
    if (shapes[shape].corners == 0)
        cairo_arc(cairo, x, y, radius, 0, 2 * G_PI);
    for (int corner = 0; corner < shapes[shape].corners; corner++) {
        double angle = 2 * G_PI * (corner + shapes[shape].turn) / shapes[shape].corners;
        cairo_line_to(cairo, x + shapes[shape].size * radius * sin(angle),
                      y - shapes[shape].size * radius * cos(angle));
    }
    cairo_close_path(cairo);
    if (index / G_N_ELEMENTS(shapes) % 2)
        pen_stroke(cairo, NO_GROUP, 0.7);
    else
        cairo_fill(cairo);
}

static double advance(cairo_t *cairo, const char *text) {
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

/* Sets the font, and returns the text as it will be drawn: on one line, and cut to its room. */
static char *fit_text(cairo_t *cairo, const char *text, Lettering lettering) {
    enum { MOST_CHARACTERS = 300 };
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           lettering.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, lettering.size);
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *shown = g_string_new(NULL);
    const char *at = valid;
    for (int count = 0; *at && count < MOST_CHARACTERS; at = g_utf8_next_char(at), count++)
        g_string_append_unichar(shown, g_unichar_isprint(g_utf8_get_char(at)) ? g_utf8_get_char(at) : ' ');
    if (lettering.room > 0 && advance(cairo, shown->str) > lettering.room) {
        while (shown->len && advance(cairo, shown->str) + advance(cairo, "…") > lettering.room)
            g_string_truncate(shown, (size_t)(g_utf8_prev_char(shown->str + shown->len) - shown->str));
        g_string_append(shown, "…");
    }
    return g_string_free(shown, FALSE);
}

double pen_text_width(cairo_t *cairo, const char *text, Lettering lettering) {
    g_autofree char *shown = fit_text(cairo, text, lettering);
    return advance(cairo, shown);
}

void pen_text(cairo_t *cairo, const char *text, double x, double y, Lettering lettering) {
    g_autofree char *shown = fit_text(cairo, text, lettering);
    double width = advance(cairo, shown);
    cairo_save(cairo);
    cairo_translate(cairo, x, y);
    cairo_rotate(cairo, lettering.upright ? -G_PI / 2 : 0);
    cairo_move_to(cairo, -lettering.anchor * width, 0.36 * lettering.size);
    cairo_show_text(cairo, shown);
    cairo_restore(cairo);
    cairo_new_path(cairo);
}
