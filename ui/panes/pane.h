/* What the workbench asks of a pane. The state of each starts with a Pane. */
#pragma once

#include "../screen/draw.h"
#include "desk.h"

/* What a key asks. A pane ignores those that mean nothing to it. */
typedef enum {
    GO_UP,
    GO_DOWN,
    GO_LEFT,
    GO_RIGHT,
    GO_PAGE_UP,
    GO_PAGE_DOWN,
    GO_FIRST,
    GO_LAST,
    GO_PREVIOUS,
    GO_NEXT,
    GO_IN,
    GO_BACK,
    GO_LEFTMOST,
    GO_RIGHTMOST,
    WHEEL_UP,
    WHEEL_DOWN,
    PAN_UP,
    PAN_DOWN,
    PAN_LEFT,
    PAN_RIGHT,
    ZOOM_IN,
    ZOOM_OUT,
    ZOOM_RESET,
    SORT_RISING,
    SORT_FALLING,
    KEEP_SAME,
    DROP_SAME,
    KEEP_AT_MOST,
    KEEP_AT_LEAST,
    DROP_COLUMN,
    PLOT_COLUMN,
    SUMMARISE_COLUMN,
    OFFER_FILTER,
    OFFER_FIT,
    MARK_RESPONSE,
    OFFER_REFIT,
} Order;

typedef enum { ASK_NOTHING, ASK_TEXT, ASK_PLACE } Question;

/* Lines that a pane could use. */
typedef struct {
    size_t least; /* to be worth showing */
    size_t best;
} Need;

typedef struct {
    const char *title;
    size_t size; /* of its state, which starts as zeros */
    /* Sees every report; may be NULL. True if it has something new, and should come forward. */
    bool (*receive)(Pane *pane, const Report *report);
    /* In a space of this size, which it may have to share. */
    Need (*need)(Pane *pane, Rect space);
    /* Also says in `caption` what it shows, for its title line. */
    void (*draw)(Pane *pane, Rect area, Page *caption);
    void (*obey)(Pane *pane, Order order);
    /* These may be NULL. */
    void (*clear)(Pane *pane);
    void (*click)(Pane *pane, size_t line, size_t column); /* counted from its area's corner */
    void (*answer)(Pane *pane, Question question, const char *text);
    void (*put_hint)(Pane *pane, Page *hint); /* on what is under its cursor */
} PaneType;

struct Pane {
    const PaneType *type;
    const Options *options;
    const Worker *worker;
    Desk *desk;
    Rect area; /* where it was last drawn */
    bool seen; /* in the latest frame */
    bool has_keys;
};

extern const PaneType console_pane, data_pane, model_pane, plot_pane, objects_pane, help_pane;

/* Puts the first screen in the console. */
void console_welcome(Pane *pane, bool has_data);
/* A table other than the current one, with the words that name it in a statement. */
void data_show(Pane *pane, const Table *table, const char *name);
void model_show(Pane *pane, const Result *result, const char *name);
void help_show(Pane *pane, const char *title, const char *markdown);

/* For a pane with nothing to show: says how to get something. */
void pane_draw_empty(const Pane *pane, Rect area, const char *advice);

/* Text that is cut, or filled out with spaces, to take just `width` cells. */
void pane_put_cell(Page *page, Style style, const char *text, size_t width, bool to_right);
/* Where a vertical motion leads from `first`, in lines of which `page` are seen at once. The result may be
 * past the end: drawing brings it back. */
size_t pane_scroll(size_t first, size_t page, Order order);

/* The first of `shown` lines, moved no more than brings `cursor` among them. */
size_t pane_follow(size_t first, size_t shown, size_t cursor);
