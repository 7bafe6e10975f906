/* Running under `ulimit -v` or `-d`. OpenBLAS tries for ever to map a buffer, and OpenMP and GLib end the
 * process when they cannot have a thread or a block, so what they will need is set aside first. */
#pragma once

#include <stdbool.h>

/* Lowers `threads` (0 for one on each processor) to what there is room for. The panes need a thread of their
 * own; returns whether they may be had, if `panes` are wanted. Call it before the session is made. */
bool confinement_settle(int *threads, bool panes);
