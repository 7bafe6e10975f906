#include "render/figure_text.h"

#include "render/figure_panel.h"
#include "render/figure_sheet.h"

enum { LARGEST_SIDE = 1000, USUAL_HEIGHT = 20, SMALL_PANEL_HEIGHT = 7, SMALL_MAP_HEIGHT = 15, KEY_GAP = 2 };

/* Flows a legend over the rows of a window, from the top; unless it `draws`, it only counts them. */
typedef struct {
    const Canvas *canvas;
    int top, most_rows;
    bool draws;
    int column, row;
} Flow;

static void flow_key(Flow *flow, const Symbol *symbol, Style style, const char *text) {
    int indent = symbol ? 2 : 0;
    if (flow->column > 0 &&
        flow->column + indent + canvas_measure(flow->canvas, text) > flow->canvas->width) {
        flow->column = 0;
        flow->row++;
    }
    int row = flow->top - flow->row;
    if (flow->draws && symbol)
        canvas_put(flow->canvas, flow->column, row, *symbol, (Ink){style, LAYER_TEXT});
    if (flow->draws)
        canvas_text(flow->canvas, flow->column + indent, row, text, symbol ? STYLE_PLAIN : style, INT_MAX);
    flow->column += indent + canvas_measure(flow->canvas, text) + KEY_GAP;
}

/* Returns the rows that it takes. */
static int flow_legend(Flow flow, const Figure *figure) {
    enum { MORE_ROOM = 10 };
    if (!figure->legend || flow.most_rows == 0)
        return 0;
    Arena *arena = flow.canvas->arena;
    if (flow.canvas->width >= 40 && *figure->legend)
        flow_key(&flow, NULL, STYLE_FAINT, arena_printf(arena, "%s:", figure->legend));
    for (int32_t group = 0, count = figure->groups->count; group < count; group++) {
        const char *text = levels_text(figure->groups, group);
        int needed = 2 + canvas_measure(flow.canvas, text);
        bool wraps = flow.column > 0 && flow.column + needed > flow.canvas->width;
        int end = (wraps ? 0 : flow.column) + needed + (group + 1 < count ? MORE_ROOM : 0);
        if (flow.row + wraps >= flow.most_rows ||
            (flow.row + wraps == flow.most_rows - 1 && end > flow.canvas->width)) {
            if (flow.draws)
                canvas_text(flow.canvas, flow.column, flow.top - flow.row,
                            arena_printf(arena, "+%d more", count - group), STYLE_FAINT, INT_MAX);
            break;
        }
        Symbol marker = figure_draws_as_arrows(figure, group) ? (Symbol){u'→', '>'} : group_marker(group);
        flow_key(&flow, &marker, group_style(group, STYLE_PLAIN), text);
    }
    return flow.row + 1;
}

/* What only drawing could tell: the shades' meaning, and the labels that found no room. It goes at the right
 * of the row above the marks, if that is free. */
static void put_remark(const Canvas *window, const Area *area) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (area->shade_from[0]) {
        g_string_append(text, "points in a cell:");
        for (size_t shade = 0; shade < SHADE_COUNT; shade++) {
            Symbol symbol = shade_symbol(shade);
            g_string_append_unichar(g_string_append_c(text, ' '),
                                    window->page->ascii ? (gunichar)symbol.ascii : symbol.fine);
            g_string_append_printf(text, " %zu+", area->shade_from[shade]);
        }
    } else if (area->labels_left_out) {
        g_string_printf(text, "no room for %zu label%s", area->labels_left_out,
                        text_plural(area->labels_left_out));
    }
    int start = window->width - canvas_measure(window, text->str);
    int row = window->height - 1;
    bool is_free = start >= KEY_GAP && area->canvas.bottom + area->canvas.height == window->bottom + row;
    for (int column = start - KEY_GAP; is_free && column < window->width; column++)
        is_free = canvas_cell(window, column, row)->ink.layer == LAYER_EMPTY;
    if (is_free)
        canvas_text(window, start, row, text->str, STYLE_FAINT, INT_MAX);
}

/* Rows that are empty are not printed. */
static int lines_above(const Canvas *canvas, int row) {
    int lines = 0;
    for (; row < canvas->grid_height; row++) {
        const Cell *cells = &canvas->cells[(ptrdiff_t)row * canvas->grid_width];
        int column = 0;
        while (column < canvas->grid_width && cells[column].ink.layer == LAYER_EMPTY)
            column++;
        lines += column < canvas->grid_width;
    }
    return lines;
}

static PanelPlace place_of(Area area) {
    area.x.ticks = area.y.ticks = (Ticks){0};
    return (PanelPlace){lines_above(&area.canvas, area.canvas.bottom + area.canvas.height), area.canvas.left,
                        area.x, area.y, area.sight};
}

static void draw_panels(const Canvas *canvas, const Figure *figure, PanelPlace *places) {
    int columns = (int)figure->panel_columns;
    int width = (canvas->width + KEY_GAP) / columns - KEY_GAP;
    int height = (canvas->height - (figure->shared_axes ? FOOT_ROWS : 0)) / (int)figure_panel_rows(figure);
    if (width < 1 || height < 1) {
        canvas_text(canvas, 0, 0, "no room for the panels", STYLE_FAINT, INT_MAX);
        return;
    }
    for (int i = 0; i < (int)figure->panel_count; i++) {
        Canvas window = canvas_window(canvas, i % columns * (width + KEY_GAP),
                                      canvas->height - (i / columns + 1) * height, width, height);
        bool lowest = i + columns >= (int)figure->panel_count;
        Foot foot = !figure->shared_axes ? FOOT_INSIDE : lowest ? FOOT_BELOW : FOOT_NONE;
        Area area = draw_panel(&window, &figure->panels[i], foot);
        put_remark(&window, &area);
        if (places)
            places[i] = place_of(area);
    }
}

void figure_text(Page *page, const Figure *figure, size_t width, size_t height) {
    figure_text_placed(page, figure, width, height, NULL);
}

void figure_text_placed(Page *page, const Figure *figure, size_t width, size_t height, PanelPlace *places) {
    if (width == 0 || height == 0)
        return;
    g_autoptr(Arena) arena = arena_new();
    Canvas canvas = canvas_new(arena, page, (int)MIN(width, LARGEST_SIDE), (int)MIN(height, LARGEST_SIDE));
    int title = figure->title && canvas.height >= 10;
    int caption = figure->caption && canvas.height >= (figure->panels->equal_scales ? 18 : 14);
    Flow flow = {&canvas, .most_rows = canvas.height < 6 ? 0 : MAX(canvas.height / 7, 1)};
    int legend = flow_legend(flow, figure);
    if (title)
        canvas_text(&canvas, 0, canvas.height - 1, figure->title, STYLE_HEADING, INT_MAX);
    if (caption)
        canvas_text(&canvas, 0, 0, figure->caption, STYLE_FAINT, INT_MAX);
    flow.top = caption + legend - 1;
    flow.draws = true;
    flow_legend(flow, figure);
    int below = caption + legend;
    Canvas panels = canvas_window(&canvas, 0, below, canvas.width, canvas.height - title - below);
    draw_panels(&panels, figure, places);
    canvas_print(&canvas);
}

/* A map has one scale, so it needs rows to use its width; the more so if it has many names to fit in. */
static size_t map_height(const Panel *panel, size_t width, size_t usual) {
    enum { MANY_NAMES = 28, TRIM = 4, TALLEST = 44 };
    size_t names = 0;
    for (size_t i = 0; i < panel->mark_count; i++)
        names += panel->marks[i].landmarks ? panel->marks[i].count : 0;
    double most = fmin((double)(names > MANY_NAMES ? width * 3 / 8 : MAX(width / 4, 1) - 1), TALLEST);
    double shape = extent_part(panel->y.range, 2) / extent_part(panel->x.range, 2);
    return (size_t)fmax(fmin(shape * (double)width * DOTS_ACROSS / DOTS_UP + TRIM, most), (double)usual);
}

void figure_text_in_flow(Page *page, const Figure *figure) {
    enum { WIDEST_USUAL = 160 };
    size_t rows = figure_panel_rows(figure);
    bool maps = figure->panels->equal_scales || figure->panels->y.hidden;
    size_t height = rows > 1 ? rows * (maps ? SMALL_MAP_HEIGHT : SMALL_PANEL_HEIGHT) + FOOT_ROWS
                             : (size_t)panel_height(figure->panels, USUAL_HEIGHT - 1);
    size_t width = figure->width ? figure->width : MIN(page->width, WIDEST_USUAL);
    if (figure->panel_count == 1 && figure->panels->equal_scales)
        height = map_height(figure->panels, width, height);
    if (figure->panels->sheet)
        height = (size_t)sheet_height(figure->panels->sheet, (int)width) - !figure->title;
    height += 1 + (figure->legend != NULL) + (figure->caption != NULL);
    figure_text(page, figure, width, figure->height ? figure->height : height);
}
