/* The workbench's prompt. Readline edits the text and never touches the terminal: keys are fed to it, and its
 * buffer is drawn here. As readline is global, so is this. */
#pragma once

#include "../worker.h"
#include "draw.h"
#include "keyboard.h"

/* Before terminal_open. */
void prompt_start(void);
void prompt_stop(void);

const char *prompt_text(void);
size_t prompt_cursor(void);
/* With no text, and in the middle of no search or sequence of keys. */
bool prompt_is_empty(void);

/* Puts a statement there for the user to run or change. What was being typed goes into the history. */
void prompt_offer(const char *text);

/* Any key that has no other use, or a paste. Returns text to run, for g_free, if the user's inputrc makes
 * that key accept the line; or else NULL. */
char *prompt_type(const Worker *worker, const Press *press);

/* Enter. Returns the text to run, for g_free; NULL if it took a completion, or opened another line. */
char *prompt_enter(void);
void prompt_discard(void);
/* Closes the menu, or ends a search. */
void prompt_escape(void);

/* Tab, with a step of 1, or Shift-Tab, with -1: completes the word, and then goes through the menu. */
void prompt_complete(const Worker *worker, int step);
/* Up or Down, with a step of -1 or 1: through the menu, the lines of the text, or the history. */
void prompt_step(const Worker *worker, const Press *press, int step);

/* Draws it at the bottom of `area`, which loses the lines that it takes. Returns the cursor's cell. */
Rect prompt_draw(Rect *area);
/* Over the bottom of the area. */
void prompt_draw_menu(Rect area, bool ascii);
void prompt_put_hint(Page *page);
