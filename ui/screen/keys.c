#include "keys.h"

#include "prompt.h"
#include "terminal.h"

#include "command/complete.h"

/* Sets of panes, for where the focus is. */
enum {
    AT_PROMPT = 1 << PANE_CONSOLE,
    IN_PLOT = 1 << PANE_PLOT,
    ANYWHERE = (1 << PANE_COUNT) - 1,
    IN_PANE = ANYWHERE & ~AT_PROMPT,
};

typedef struct {
    Workbench *workbench;
    Layout *layout;
    const Press *press;
    int argument;
} Action;

static void show_help(Action action) {
    const Command *command = complete_command(prompt_text(), prompt_cursor());
    g_autofree char *statement = g_strconcat("help ", command ? command->name : "workbench", NULL);
    layout_focus(action.layout, PANE_CONSOLE);
    worker_submit(action.workbench->worker, statement);
}

static void back_to_prompt(Action action) {
    if (action.layout->focus == PANE_CONSOLE)
        prompt_escape();
    action.layout->zoomed = false;
    layout_focus(action.layout, PANE_CONSOLE);
}

static void show_pane(Action action) {
    if (action.layout->focus == (PaneId)action.argument)
        back_to_prompt(action);
    else
        layout_focus(action.layout, action.argument);
}

static void zoom(Action action) {
    action.layout->zoomed = !action.layout->zoomed;
    layout_focus(action.layout, action.layout->zoomed ? action.layout->front : PANE_CONSOLE);
}

static void hide_panes(Action action) {
    layout_focus(action.layout, PANE_CONSOLE);
    action.layout->zoomed = false;
    action.layout->hidden = !action.layout->hidden;
    action.layout->front_is_news = true;
}

static void go(Action action) {
    Pane *pane = action.layout->panes[action.layout->zoomed ? action.layout->front : action.layout->focus];
    pane->type->go(pane, action.argument);
    if (pane->type == &console_pane && action.argument == GO_PAGE_UP)
        action.layout->front_is_news = false; /* so that it gives way */
}

static void step(Action action) {
    prompt_step(action.workbench->worker, action.press, action.argument);
}

static void complete_word(Action action) {
    layout_focus(action.layout, PANE_CONSOLE);
    prompt_complete(action.workbench->worker, action.argument);
}

static void enter(Action action) {
    g_autofree char *text = prompt_enter();
    if (text && *text)
        worker_submit(action.workbench->worker, text);
    else if (text)
        go((Action){.layout = action.layout, .argument = GO_PAGE_DOWN});
}

static void interrupt(Action action) {
    action.workbench->leaving = false;
    if (worker_is_busy(action.workbench->worker)) {
        worker_cancel(action.workbench->worker);
    } else {
        back_to_prompt(action);
        prompt_discard();
    }
}

static void type(Action action) {
    if (action.press->bytes->len == 0)
        return;
    layout_focus(action.layout, PANE_CONSOLE);
    g_autofree char *text = prompt_type(action.workbench->worker, action.press);
    if (text)
        worker_submit(action.workbench->worker, text);
}

static void leave(Action action) {
    if (*prompt_text())
        type(action);
    else
        action.workbench->leaving = true;
}

static void suspend(Action action) {
    (void)action;
    terminal_suspend();
}

static void repaint(Action action) {
    (void)action;
    terminal_repaint();
}

static const struct {
    int key;
    unsigned where;
    void (*act)(Action action);
    int argument;
    const char *name, *label; /* for the key bar, in its order */
} bindings[] = {
    {PRESS_ESCAPE, IN_PANE, back_to_prompt, 0, "Esc", "prompt"},
    {PRESS_LEFT, IN_PLOT, go, GO_LEFT, "Arrows", "other plots"},
    {PRESS_UP, IN_PANE & ~IN_PLOT, go, GO_UP, "Arrows", "scroll"},
    {PRESS_F(1), AT_PROMPT, show_help, 0, "F1", "help"},
    {PRESS_F(2), ANYWHERE, show_pane, PANE_DATA, "F2", "data"},
    {PRESS_F(3), ANYWHERE, show_pane, PANE_MODEL, "F3", "model"},
    {PRESS_F(4), ANYWHERE, show_pane, PANE_PLOT, "F4", "plot"},
    {PRESS_F(6), ANYWHERE, zoom, 0, "F6", "zoom"},
    {PRESS_F(7), ANYWHERE, hide_panes, 0, "F7", "hide"},
    {PRESS_PAGE_UP, AT_PROMPT, go, GO_PAGE_UP, "PgUp", "scroll"},
    {CONTROL('D'), ANYWHERE, leave, 0, "^D", "quit"},
    {'\t', ANYWHERE, complete_word, 1, "Tab", "complete"},
    {PRESS_BACK_TAB, AT_PROMPT, complete_word, -1},
    {'\r', AT_PROMPT, enter},
    {'\r', IN_PANE, back_to_prompt},
    {PRESS_ESCAPE, AT_PROMPT, back_to_prompt},
    {PRESS_F(1), IN_PANE, show_help},
    {PRESS_UP, AT_PROMPT, step, -1},
    {PRESS_DOWN, AT_PROMPT, step, 1},
    {PRESS_UP, IN_PLOT, go, GO_UP},
    {PRESS_DOWN, IN_PANE, go, GO_DOWN},
    {PRESS_LEFT, IN_PANE, go, GO_LEFT},
    {PRESS_RIGHT, IN_PANE, go, GO_RIGHT},
    {PRESS_HOME, IN_PANE, go, GO_FIRST},
    {PRESS_END, IN_PANE, go, GO_LAST},
    {PRESS_PAGE_UP, IN_PANE, go, GO_PAGE_UP},
    {PRESS_PAGE_DOWN, ANYWHERE, go, GO_PAGE_DOWN},
    {CONTROL('C'), ANYWHERE, interrupt},
    {CONTROL('Z'), ANYWHERE, suspend},
    {CONTROL('L'), ANYWHERE, repaint},
};

void keys_act(Workbench *workbench, const Press *press) {
    Action action = {workbench, &workbench->layout, press};
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        if (bindings[i].key == press->key && bindings[i].where & 1U << workbench->layout.focus) {
            action.argument = bindings[i].argument;
            bindings[i].act(action);
            return;
        }
    type(action);
}

void keys_draw_bar(const Workbench *workbench, Rect line) {
    g_autoptr(Page) page = page_new(line.width, workbench->options->ascii);
    for (size_t i = 0; i < G_N_ELEMENTS(bindings) && bindings[i].name; i++) {
        if (!(bindings[i].where & 1U << workbench->layout.focus))
            continue;
        if (page->column + strlen(bindings[i].name) + 1 + strlen(bindings[i].label) > line.width)
            break;
        page_put(page, STYLE_HEADING, bindings[i].name);
        page_printf(page, STYLE_FAINT, " %s", bindings[i].label);
        page_spaces(page, 2);
    }
    draw_page(line, page, 0);
}
