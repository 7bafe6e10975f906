/* Which panes are seen, and where. */
#pragma once

#include "../panes/pane.h"

typedef struct {
    Desk desk;
    Rect tabs[PANE_COUNT]; /* where each title was last drawn */
    PaneId front;          /* the one beside or above the console */
    PaneId under_plot;     /* the last in front but for Plot, which a large screen shows as well */
    PaneId focus;          /* that motions go to; the console while the user is at the prompt */
    bool has_plot;
    bool has_two_sides;   /* there is room for Plot and another pane beside the console */
    bool front_is_news;   /* the latest statement brought it forward, so it is not crowded out */
    bool zoomed;          /* the front pane is alone */
    bool hidden;          /* the console is alone */
    size_t stacked_lines; /* of the front pane when nothing was running: it keeps still during a statement */
} Layout;

void layout_init(Layout *layout, const Options *options, const Worker *worker);
void layout_clear(Layout *layout);

/* Tells every pane, and brings forward one that has news. */
void layout_receive(Layout *layout, const Report *report);

/* Brings a pane forward and gives it the keys; the console only takes the keys. */
void layout_focus(Layout *layout, PaneId pane);

/* PANE_COUNT if there is none in that cell. */
PaneId layout_pane_at(const Layout *layout, size_t line, size_t column);
PaneId layout_tab_at(const Layout *layout, size_t line, size_t column);

/* Returns the part of the area that a menu may cover. */
Rect layout_draw(Layout *layout, Rect area);
