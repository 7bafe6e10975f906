/* What the workbench asks of a pane. Each is one file, whose own state starts with a Pane. */
#pragma once

#include "../screen/draw.h"
#include "../worker.h"

typedef enum { GO_UP, GO_DOWN, GO_LEFT, GO_RIGHT, GO_PAGE_UP, GO_PAGE_DOWN, GO_FIRST, GO_LAST } Motion;

/* Lines that a pane could use. */
typedef struct {
    size_t least; /* to be worth showing */
    size_t best;
} Need;

typedef struct Pane Pane;

typedef struct {
    const char *title;
    size_t size; /* of its state, which starts as zeros */
    /* Sees every report. True if it has something new, and should come forward. */
    bool (*receive)(Pane *pane, const Report *report);
    /* In a space of this size, which it may have to share. */
    Need (*need)(Pane *pane, Rect space);
    /* Also says in `caption` what it shows, for its title line. */
    void (*draw)(Pane *pane, Rect area, Page *caption);
    void (*go)(Pane *pane, Motion motion);
    void (*clear)(Pane *pane);
} PaneType;

struct Pane {
    const PaneType *type;
    const Options *options;
    const Worker *worker;
    Rect area; /* where it was last drawn */
};

extern const PaneType console_pane, data_pane, model_pane, plot_pane;

/* Puts the first screen in the console. */
void console_welcome(Pane *pane, bool has_data);

/* For a pane with nothing to show: says how to get something. */
void pane_draw_empty(const Pane *pane, Rect area, const char *advice);

/* Where a vertical motion leads from `first`, in lines of which `page` are seen at once. The result may be
 * past the end: drawing brings it back. */
size_t pane_scroll(size_t first, size_t page, Motion motion);
