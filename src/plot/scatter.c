#include "plot/columns.h"

bool plot_scatter(Plot *plot, Cases cases) {
    Panel *panel = cases_complete(plot, &cases) ? plot_panel(plot, &cases) : NULL;
    return panel && plot_points(plot, panel, &cases, false);
}
