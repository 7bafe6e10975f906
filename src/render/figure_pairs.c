/* A scatterplot matrix: names and ranges on the diagonal, points below it, and correlations above. */
#include "render/figure_sheet.h"

/* Of a box, with one of its two rules each way. */
enum { NARROWEST = 6, LOWEST = 2 };

static void draw_grid(const Canvas *grid, int width, int height) {
    static const gunichar joints[3][3] = {{u'└', u'┴', u'┘'}, {u'├', u'┼', u'┤'}, {u'┌', u'┬', u'┐'}};
    for (int row = 0; row < grid->height; row++)
        for (int column = 0; column < grid->width; column++) {
            bool across = row % height == 0, upright = column % width == 0;
            gunichar joint =
                joints[(row > 0) + (row == grid->height - 1)][(column > 0) + (column == grid->width - 1)];
            if (across || upright)
                canvas_put(grid, column, row,
                           !upright  ? (Symbol){u'─', '-'}
                           : !across ? (Symbol){u'│', '|'}
                                     : (Symbol){joint, '+'},
                           (Ink){STYLE_FAINT, LAYER_GUIDE});
        }
}

static void name_column(const Canvas *box, const char *name, Extent range) {
    int middle = box->height / 2;
    canvas_centred(box, middle, name, STYLE_HEADING);
    const char *low = arena_text(box->arena, ROUNDED(range.low, 3)),
               *high = arena_text(box->arena, ROUNDED(range.high, 3));
    const char *ends = range.low > range.high ? "missing" : arena_printf(box->arena, "%s to %s", low, high);
    if (middle > 0 && canvas_measure(box, ends) <= box->width)
        canvas_centred(box, middle - 1, ends, STYLE_FAINT);
}

static void draw_box(Canvas box, const Sheet *sheet, size_t down, size_t across) {
    double r = sheet->correlations[down * sheet->count + across];
    if (down == across) {
        name_column(&box, sheet->names[down], sheet->ranges[down]);
    } else if (down < across) {
        const char *text =
            isnan(r) ? "NA" : arena_printf(box.arena, "%s%.2f", box.width >= 11 ? "r = " : "", r);
        canvas_centred(&box, box.height / 2, text, fabs(r) >= 0.5 ? STYLE_PLAIN : STYLE_FAINT);
    } else {
        Area area = bare_area(box, sheet->ranges[across], sheet->ranges[down]);
        draw_points(&area, &(Marks){MARK_POINTS, sheet->rows, sheet->columns[across], sheet->columns[down],
                                    .groups = sheet->groups});
    }
}

/* Panned off the diagonal, each box has its columns' names on the rule above it. */
static void name_boxes(const Canvas *grid, const Sheet *sheet, int count, size_t top, size_t left) {
    int width = (grid->width - 1) / count, height = (grid->height - 1) / count;
    for (int i = 0; i < count * count; i++) {
        size_t down = top + (size_t)(i / count), across = left + (size_t)(i % count);
        Canvas rule = canvas_window(grid, i % count * width + 1, (count - i / count) * height, width - 1, 1);
        if (down != across)
            canvas_centred(&rule, 0,
                           arena_printf(grid->arena, "%s ~ %s", sheet->names[down], sheet->names[across]),
                           STYLE_PLAIN);
    }
}

Sight draw_pairs(const Canvas *window, const Sheet *sheet) {
    int count = (int)(sheet->part.down.end - sheet->part.down.start), room = window->height - 1;
    if (count * NARROWEST >= window->width || count * LOWEST > room) {
        room--;
        count = MIN((window->width - 1) / NARROWEST, room / LOWEST);
        canvas_text(window, 0, 0,
                    arena_printf(window->arena, "no room for %zu of the columns",
                                 sheet->count - (size_t)MAX(count, 0)),
                    STYLE_FAINT, window->width);
    }
    if (count < 1)
        return (Sight){0};
    size_t top = sheet->part.down.start, left = sheet->part.across.start;
    int width = (window->width - 1) / count, height = room / count;
    Canvas grid =
        canvas_window(window, 0, window->height - count * height - 1, count * width + 1, count * height + 1);
    draw_grid(&grid, width, height);
    for (int down = 0; down < count; down++)
        for (int across = 0; across < count; across++)
            draw_box(canvas_window(&grid, across * width + 1, (count - 1 - down) * height + 1, width - 1,
                                   height - 1),
                     sheet, top + (size_t)down, left + (size_t)across);
    if (top != left)
        name_boxes(&grid, sheet, count, top, left);
    return (Sight){{{top, top + (size_t)count}, {left, left + (size_t)count}}, 2, 2};
}

int pairs_height(const Sheet *sheet, int width) {
    int count = (int)sheet->count;
    return count * CLAMP(width / count / 3, 4, 10) + 1;
}
