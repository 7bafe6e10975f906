/* What the panes share: the chosen row, the fits, and what a key has asked of the workbench. */
#pragma once

#include "../worker.h"

typedef enum { PANE_CONSOLE, PANE_DATA, PANE_MODEL, PANE_PLOT, PANE_OBJECTS, PANE_HELP, PANE_COUNT } PaneId;

typedef struct Pane Pane;

typedef struct {
    Pane *panes[PANE_COUNT];

    Table *chosen_table; /* NULL if no row is chosen */
    size_t chosen_row;
    unsigned choices; /* counts them, so that a pane can tell that there is a new one */

    GQueue fits; /* see fits.h */

    char *to_run, *to_offer; /* statements */
    PaneId to_show;          /* the console for none */
    char *message;           /* until the next key */
} Desk;

void desk_clear(Desk *desk);

/* A NULL table chooses none. */
void desk_choose(Desk *desk, const Table *table, size_t row);
/* The chosen row's position in a table, or NO_ROW. */
size_t desk_chosen_in(const Desk *desk, const Table *table);

void desk_say(Desk *desk, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "row 17", and its label if it has one. */
void put_row_name(Page *page, const Table *table, size_t row);
