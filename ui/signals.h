/* Signals: turned into events for a poll loop or, where they end the program, made to tidy the terminal. */
#pragma once

#include "base/context.h"

#include <signal.h>

/* For a script's run: Ctrl-C cancels through the monitor, and a second one ends the program at once. NULL
 * undoes that. */
void signals_cancel_on_interrupt(Monitor *monitor);

/* From here on SIGINT, SIGTSTP and SIGWINCH are only noted. */
void signals_start(void);
/* Whether that signal has come since this was last asked. */
bool signals_take(int number);

typedef enum { WOKEN, INPUT_READY, INPUT_CLOSED } Wakening;

/* Sleeps until there is input (unless `input` is -1), a signal, a call of signals_wake, or the time is up
 * (unless it is -1). */
Wakening signals_wait(int input, int milliseconds);
/* From any thread. */
void signals_wake(void);

/* A signal that ends the program will first write `reset` to the terminal, and put back its present modes. */
void signals_guard_terminal(int input, int output, const char *reset);
void signals_release_terminal(void);

/* Leaves the noted signals to the main thread, and lets the guard survive an overflow of this thread's stack.
 * Returns memory for g_free once the thread has ended. */
void *signals_prepare_worker(void);

/* Stops the job, as Ctrl-Z does, and returns when it is continued. */
void signals_stop_job(void);
