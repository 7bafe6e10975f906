/* The plots of many columns at once. */
#pragma once

#include "plot/plot.h"
#include "result/sheet.h"

/* `data` has number columns, none infinite, with a row for each case. */
bool plot_sheet(Plot *plot, SheetKind kind, const Table *data, Cases cases);
