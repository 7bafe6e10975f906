/* What keys can do. keys.c says which key does which. */
#pragma once

#include "keyboard.h"
#include "workbench.h"

typedef struct {
    Workbench *workbench;
    Layout *layout;
    const Press *press;
    int argument;
} Action;

void back_to_prompt(Action action);
void show_pane(Action action); /* a PaneId */
void show_help(Action action);
void zoom_pane(Action action);
void hide_panes(Action action);

void order_pane(Action action); /* an Order */
void click_mouse(Action action);
void turn_wheel(Action action); /* an Order */

void ask(Action action); /* a Question */
void edit_answer(Action action);
void give_answer(Action action);
void drop_question(Action action);
void find_again(Action action);

void type_at_prompt(Action action);
void step_at_prompt(Action action); /* -1 or 1 */
void complete_word(Action action);  /* -1 or 1 */
void enter_statement(Action action);
void undo_step(Action action);

void interrupt(Action action);
void leave(Action action);
void suspend(Action action);
void repaint(Action action);

/* Does what a pane has asked for through the desk. */
void serve_desk(Workbench *workbench);
