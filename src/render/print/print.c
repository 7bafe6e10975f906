#include "render/print/print.h"

#include "render/print/bitmap.h"
#include "render/print/field.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

/* In points. The usual figure is six inches wide, as a page's text is. */
enum { USUAL_WIDTH = 432, USUAL_HEIGHT = 300, CELL_WIDTH = 6, CELL_HEIGHT = 12, LARGEST_SIDE = 2400 };
enum { LINE_HEIGHT = 170 }; /* of a map with one dimension */
enum { MARGIN = 10, KEY_ROW = TEXT_SIZE + 4, PANEL_GAP = 10, SMALL_PANEL = 100, MOST_KEYS = 36 };

static const double PIXELS_TO_A_POINT = 300.0 / 72;

static Frame page_of(const Figure *figure) {
    const Axis *upright = &figure->panels->y;
    double categories = upright->scale == SCALE_CATEGORY ? MIN(upright->categories->count, 60) : 0;
    double height =
        MAX(MAX(USUAL_HEIGHT, (double)figure_panel_rows(figure) * SMALL_PANEL), 80 + categories * KEY_ROW);
    height = figure->panels->sheet ? USUAL_WIDTH : upright->hidden ? LINE_HEIGHT : height;
    double width = figure->width ? (double)figure->width * CELL_WIDTH : USUAL_WIDTH;
    height = figure->height ? (double)figure->height * CELL_HEIGHT : height;
    return (Frame){0, 0, CLAMP(width, SMALL_PANEL, LARGEST_SIDE), CLAMP(height, SMALL_PANEL, LARGEST_SIDE)};
}

/* Flows the keys from the top of a frame, or only measures them. Returns the height that they take. */
static double flow_legend(cairo_t *cairo, const Figure *figure, Frame frame, bool draws) {
    if (!figure->legend)
        return 0;
    Lettering lettering = {TEXT_SIZE - 1, .room = frame.width / 2};
    int32_t count = figure->groups->count;
    double x = 0, y = KEY_ROW / 2.0;
    for (int32_t group = *figure->legend ? -1 : 0; group < MIN(count, MOST_KEYS + 1); group++) {
        bool key = group >= 0 && group < MOST_KEYS;
        g_autofree char *words = key         ? NULL
                                 : group < 0 ? g_strconcat(figure->legend, ":", NULL)
                                             : g_strdup_printf("and %d more", count - group);
        const char *text = key ? levels_text(figure->groups, group) : words;
        double indent = key ? TEXT_SIZE : 0, width = indent + pen_text_width(cairo, text, lettering);
        if (x + width > frame.width) {
            x = 0;
            y += KEY_ROW;
        }
        pen_colour(cairo, group_colour(group, INK), 1);
        if (draws && key && figure_draws_as_arrows(figure, group))
            pen_text(cairo, "→", frame.left + x, frame.top + y, lettering);
        else if (draws && key)
            pen_marker(cairo, group, frame.left + x + 3, frame.top + y, 2.6);
        pen_colour(cairo, INK, 1);
        pen_text(cairo, draws ? text : NULL, frame.left + x + indent, frame.top + y, lettering);
        x += width + PANEL_GAP;
    }
    return y + KEY_ROW / 2.0 + 4;
}

static void draw_panels(cairo_t *cairo, const Figure *figure, Frame frame) {
    enum { SHARED_FOOT = 2 * KEY_ROW };
    size_t columns = figure->panel_columns, rows = figure_panel_rows(figure);
    double foot = figure->shared_axes ? SHARED_FOOT : 0;
    double width = (frame.width + PANEL_GAP) / (double)columns,
           height = (frame.height + PANEL_GAP - foot) / (double)rows;
    for (size_t i = 0; i < figure->panel_count; i++) {
        size_t row = i / columns;
        bool lowest = i + columns >= figure->panel_count;
        Frame own = {frame.left + (double)(i % columns) * width, frame.top + (double)row * height,
                     width - PANEL_GAP, height - PANEL_GAP + (lowest ? foot : 0)};
        if (figure->panels[i].mosaic)
            print_mosaic(cairo, figure->panels[i].mosaic, own);
        else if (figure->panels[i].sheet)
            print_sheet(cairo, figure->panels[i].sheet, own);
        else
            print_panel(cairo, &figure->panels[i], own, lowest || !figure->shared_axes);
    }
}

static void draw_figure(cairo_t *cairo, const Figure *figure, Frame page) {
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options,
                                        CAIRO_HINT_METRICS_OFF); /* so that all formats set text alike */
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_paint(cairo);
    Frame frame = {MARGIN, MARGIN, page.width - 2 * MARGIN, page.height - 2 * MARGIN};
    pen_colour(cairo, INK, 1);
    if (figure->title) {
        pen_text(cairo, figure->title, frame.left, frame.top + TITLE_SIZE / 2.0,
                 (Lettering){TITLE_SIZE - 1, 0, frame.width, .bold = true});
        frame.top += 2 * TITLE_SIZE;
        frame.height -= 2 * TITLE_SIZE;
    }
    if (figure->caption) {
        frame.height -= KEY_ROW;
        pen_text(cairo, figure->caption, frame.left, frame.top + frame.height + KEY_ROW - 3,
                 (Lettering){LABEL_SIZE, 0, frame.width});
    }
    frame.height -= flow_legend(cairo, figure, frame, false);
    flow_legend(cairo, figure, (Frame){frame.left, frame.top + frame.height + 4, frame.width, 0}, true);
    draw_panels(cairo, figure, frame);
}

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned length) {
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *new_surface(PrintFormat format, Frame page, GByteArray *bytes) {
    if (format == PRINT_PNG) {
        cairo_surface_t *image =
            cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(page.width * PIXELS_TO_A_POINT),
                                       (int)lround(page.height * PIXELS_TO_A_POINT));
        cairo_surface_set_device_scale(image, PIXELS_TO_A_POINT, PIXELS_TO_A_POINT);
        return image;
    }
    if (format == PRINT_SVG) {
        cairo_surface_t *svg = cairo_svg_surface_create_for_stream(append, bytes, page.width, page.height);
        cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PT);
        return svg;
    }
    cairo_surface_t *pdf = cairo_pdf_surface_create_for_stream(append, bytes, page.width, page.height);
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATE_DATE,
                                   "1970-01-01T00:00:00Z"); /* the same bytes on every run */
    return pdf;
}

GBytes *print_figure(Context *ctx, const Figure *figure, PrintFormat format) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Frame page = page_of(figure);
    cairo_surface_t *surface = new_surface(format, page, bytes);
    cairo_t *cairo = cairo_create(surface);
    draw_figure(cairo, figure, page);
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    g_autoptr(GBytes) png = !status && format == PRINT_PNG ? bitmap_png(ctx, surface) : NULL;
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return refuse_null(ctx, "the figure could not be drawn (%s); try a smaller `width` and `height`",
                           cairo_status_to_string(status));
    return format == PRINT_PNG ? g_steal_pointer(&png) : g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}
