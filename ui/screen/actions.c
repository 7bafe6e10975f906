#include "actions.h"

#include "../editor.h"
#include "prompt.h"
#include "terminal.h"

#include "command/manual.h"

static Pane *pane_with_keys(const Layout *layout) {
    return layout->desk.panes[layout->zoomed ? layout->front : layout->focus];
}

void back_to_prompt(Action action) {
    if (action.layout->focus == PANE_CONSOLE)
        prompt_escape();
    action.layout->zoomed = false;
    layout_focus(action.layout, PANE_CONSOLE);
}

void show_pane(Action action) {
    if (action.layout->focus == (PaneId)action.argument)
        back_to_prompt(action);
    else
        layout_focus(action.layout, action.argument);
}

/* With nothing typed, it shows the page that was last open. */
void show_help(Action action) {
    const Command *command = complete_command(prompt_text(), prompt_cursor());
    const Embedded *page = command ? manual_page(command->name) : NULL;
    if (page && action.layout->focus != PANE_HELP)
        help_show(action.layout->desk.panes[PANE_HELP], page->name, page->text);
    action.argument = PANE_HELP;
    show_pane(action);
}

void zoom_pane(Action action) {
    action.layout->zoomed = !action.layout->zoomed;
    layout_focus(action.layout, action.layout->zoomed ? action.layout->front : PANE_CONSOLE);
}

void hide_panes(Action action) {
    layout_focus(action.layout, PANE_CONSOLE);
    action.layout->zoomed = false;
    action.layout->hidden = !action.layout->hidden;
    action.layout->front_is_news = true;
}

static void give_order(Layout *layout, Pane *pane, Order order) {
    pane->type->obey(pane, order);
    if (pane->type == &console_pane && order == GO_PAGE_UP)
        layout->front_is_news = false; /* so that it gives way */
    else if (pane->type != &console_pane && pane->has_keys)
        layout->front_is_news = true;
}

void order_pane(Action action) {
    give_order(action.layout, pane_with_keys(action.layout), action.argument);
}

void click_mouse(Action action) {
    const Press *press = action.press;
    PaneId tab = layout_tab_at(action.layout, press->line, press->column);
    PaneId id = tab != PANE_COUNT ? tab : layout_pane_at(action.layout, press->line, press->column);
    drop_question(action);
    layout_focus(action.layout, id == PANE_COUNT ? PANE_CONSOLE : id);
    Pane *pane = tab == PANE_COUNT && id != PANE_COUNT ? action.layout->desk.panes[id] : NULL;
    if (pane && pane->type->click)
        pane->type->click(pane, press->line - pane->area.top, press->column - pane->area.left);
}

void turn_wheel(Action action) {
    PaneId id = layout_pane_at(action.layout, action.press->line, action.press->column);
    if (id != PANE_COUNT)
        give_order(action.layout, action.layout->desk.panes[id], action.argument);
}

void ask(Action action) {
    action.workbench->question = action.argument;
    g_string_truncate(action.workbench->answer, 0);
}

void drop_question(Action action) {
    action.workbench->question = ASK_NOTHING;
}

void edit_answer(Action action) {
    GString *answer = action.workbench->answer;
    const char *bytes = action.press->bytes->str;
    if (action.press->key == PRESS_BACKSPACE && answer->len == 0)
        drop_question(action);
    else if (action.press->key == PRESS_BACKSPACE)
        g_string_truncate(
            answer, (size_t)(g_utf8_find_prev_char(answer->str, answer->str + answer->len) - answer->str));
    else if (action.press->key == CONTROL('U'))
        g_string_truncate(answer, 0);
    else if (!g_ascii_iscntrl(*bytes))
        g_string_append_len(answer, bytes, (gssize)strcspn(bytes, "\n"));
}

static void tell_pane(Layout *layout, Question question, const char *text) {
    Pane *pane = pane_with_keys(layout);
    if (*text && pane->type->answer)
        pane->type->answer(pane, question, text);
    if (pane->type == &console_pane)
        layout->front_is_news = false;
}

void find_again(Action action) {
    tell_pane(action.layout, ASK_TEXT, action.workbench->sought->str);
}

/* An empty search repeats the last one. */
void give_answer(Action action) {
    Workbench *workbench = action.workbench;
    if (workbench->question == ASK_TEXT && workbench->answer->len > 0)
        g_string_assign(workbench->sought, workbench->answer->str);
    tell_pane(action.layout, workbench->question,
              (workbench->question == ASK_TEXT ? workbench->sought : workbench->answer)->str);
    drop_question(action);
}

void type_at_prompt(Action action) {
    if (action.press->bytes->len == 0)
        return;
    layout_focus(action.layout, PANE_CONSOLE);
    g_autofree char *text = prompt_type(action.workbench->worker, action.press);
    if (text)
        worker_submit(action.workbench->worker, text);
}

void step_at_prompt(Action action) {
    prompt_step(action.workbench->worker, action.press, action.argument);
}

void complete_word(Action action) {
    layout_focus(action.layout, PANE_CONSOLE);
    prompt_complete(action.workbench->worker, action.argument);
}

void enter_statement(Action action) {
    g_autofree char *text = prompt_enter();
    if (text && *text)
        worker_submit(action.workbench->worker, text);
    else if (text)
        give_order(action.layout, pane_with_keys(action.layout), GO_PAGE_DOWN);
}

void undo_step(Action action) {
    action.layout->desk.to_run = g_strdup("undo");
}

void interrupt(Action action) {
    action.workbench->leaving = false;
    if (worker_is_busy(action.workbench->worker)) {
        worker_cancel(action.workbench->worker);
    } else {
        back_to_prompt(action);
        prompt_discard();
    }
}

void leave(Action action) {
    if (*prompt_text())
        type_at_prompt(action);
    else
        action.workbench->leaving = true;
}

void suspend(Action action) {
    (void)action;
    terminal_suspend();
}

void repaint(Action action) {
    (void)action;
    terminal_repaint();
}

void serve_desk(Workbench *workbench) {
    Layout *layout = &workbench->layout;
    g_autofree char *to_run = g_steal_pointer(&layout->desk.to_run);
    g_autofree char *to_offer = g_steal_pointer(&layout->desk.to_offer);
    if (to_run) {
        editor_remember(to_run);
        worker_submit(workbench->worker, to_run);
    }
    if (to_offer) {
        prompt_offer(to_offer);
        layout_focus(layout, PANE_CONSOLE);
    }
    if (layout->desk.to_show != PANE_CONSOLE)
        layout_focus(layout, layout->desk.to_show);
    layout->desk.to_show = PANE_CONSOLE;
}
