/* Takes over the terminal for ncurses, and gives it back. */
#pragma once

#include <stdbool.h>

/* Whether TERM names a known terminal that can place its cursor. */
bool terminal_is_capable(void);

/* From here until terminal_close, the keyboard is no longer standard input, so a statement cannot take it. */
void terminal_open(bool colour);
void terminal_close(void);

/* The descriptor that keys come from. */
int terminal_input(void);

void terminal_read_size(void);
/* Has the next frame drawn in full. */
void terminal_repaint(void);
/* Gives the terminal back and stops; takes it again when continued. */
void terminal_suspend(void);
