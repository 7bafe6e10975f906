/* One panel in character cells: its axes, their labels, and its marks. */
#pragma once

#include "render/figure_marks.h"

/* Where the labels of the x axis go. */
typedef enum { FOOT_INSIDE, FOOT_BELOW, FOOT_NONE } Foot;

enum { FOOT_ROWS = 2 };

/* Draws from the top of the window down, leaving out what there is no room for. */
Area draw_panel(const Canvas *window, const Panel *panel, Foot foot);

/* The rows that suit a panel, where `usual` suit a scatter plot. */
int panel_height(const Panel *panel, int usual);
