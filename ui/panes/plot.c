/* The Plot pane: the latest figures, one at a time, drawn to the pane's size. */
#include "pane.h"

#include "render/figure_text.h"

enum { MOST_FIGURES = 30, FEWEST_FIGURES = 2, LEAST_LINES = 12, MOST_STACKED_LINES = 28 };

typedef struct {
    Report *report; /* which keeps the figure alive */
    const Figure *figure;
} Kept;

typedef struct {
    Pane pane;
    GQueue figures; /* of Kept, oldest first */
    size_t shown;
    Page *page; /* that figure at the size last asked for, as drawing many points takes a while */
    size_t page_height;
} Plot;

static void kept_free(void *data) {
    report_unref(((Kept *)data)->report);
    g_free(data);
}

static void show(Plot *plot, size_t index) {
    plot->shown = index;
    g_clear_pointer(&plot->page, page_free);
}

static bool receive(Pane *pane, const Report *report) {
    Plot *plot = (Plot *)pane;
    const Result *result = report->outcome.quiet ? NULL : report->outcome.result;
    bool any = false;
    for (size_t i = 0; result && i < result->block_count; i++)
        if (result->blocks[i].kind == BLOCK_FIGURE) {
            Kept kept = {report_ref(report), result->blocks[i].figure};
            g_queue_push_tail(&plot->figures, g_memdup2(&kept, sizeof kept));
            any = true;
        }
    size_t before = plot->figures.length;
    while (plot->figures.length > (worker_memory_is_tight(pane->worker) ? FEWEST_FIGURES : MOST_FIGURES))
        kept_free(g_queue_pop_head(&plot->figures));
    if (any || plot->figures.length < before)
        show(plot, plot->figures.length - 1);
    return any;
}

static Need need(Pane *pane, Rect space) {
    (void)space;
    return ((Plot *)pane)->figures.length ? (Need){LEAST_LINES, MOST_STACKED_LINES} : (Need){1, 1};
}

static void draw(Pane *pane, Rect area, Page *caption) {
    Plot *plot = (Plot *)pane;
    const Kept *kept = g_queue_peek_nth(&plot->figures, (guint)plot->shown);
    if (!kept) {
        pane_draw_empty(pane, area,
                        "Nothing is plotted yet. Try `plot Y ~ X`, or `plot residuals` after a fit.");
        return;
    }
    if (!plot->page || plot->page->width != area.width || plot->page_height != area.height) {
        page_free(plot->page);
        plot->page = page_new(area.width, pane->options->ascii);
        plot->page_height = area.height;
        figure_text(plot->page, kept->figure, area.width, area.height);
    }
    draw_page(area, plot->page, 0);
    page_printf(caption, STYLE_PLAIN, "%zu/%u  %s", plot->shown + 1, plot->figures.length,
                kept->report->outcome.text);
}

/* The figures are a list that runs both down and to the right. */
static void go(Pane *pane, Motion motion) {
    Plot *plot = (Plot *)pane;
    size_t index = pane_scroll(plot->shown, 1,
                               motion == GO_LEFT    ? GO_UP
                               : motion == GO_RIGHT ? GO_DOWN
                                                    : motion);
    if (plot->figures.length > 1)
        show(plot, MIN(index, plot->figures.length - 1));
}

static void clear(Pane *pane) {
    Plot *plot = (Plot *)pane;
    g_queue_clear_full(&plot->figures, kept_free);
    page_free(plot->page);
}

const PaneType plot_pane = {"Plot", sizeof(Plot), receive, need, draw, go, clear};
