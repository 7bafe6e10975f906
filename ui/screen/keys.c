#include "keys.h"

#include "actions.h"
#include "prompt.h"

/* Where a key applies. No pane takes a letter, so a statement can be typed from anywhere. */
enum {
    AT_PROMPT = 1 << PANE_CONSOLE,
    IN_DATA = 1 << PANE_DATA,
    IN_MODEL = 1 << PANE_MODEL,
    IN_PLOT = 1 << PANE_PLOT,
    IN_OBJECTS = 1 << PANE_OBJECTS,
    IN_HELP = 1 << PANE_HELP,
    AT_EMPTY_PROMPT = 1 << PANE_COUNT,
    ASKING = 2 << PANE_COUNT,
    ANYWHERE = (1 << PANE_COUNT) - 1,
    IN_PANE = ANYWHERE & ~AT_PROMPT,
};

static void list_keys(Action action);

/* The first row that matches a key wins. Those with a name are in the list of keys, where a row speaks for
 * the nameless ones under it; those with a label are also in the key bar, in this order. */
static const struct {
    int key;
    unsigned where;
    void (*act)(Action action);
    int argument;
    const char *name, *label, *meaning;
} bindings[] = {
    {'\r', ASKING, give_answer, 0, "Enter", "go"},
    {PRESS_ESCAPE, ASKING, drop_question, 0, "Esc", "cancel"},
    {CONTROL('C'), ASKING, drop_question},
    {PRESS_ESCAPE, IN_PANE, back_to_prompt, 0, "Esc", "prompt", "back to the prompt; so does any letter"},
    {'?', IN_PANE, list_keys, 0, "?", "keys", "this list"},

    {'/', IN_DATA, ask, ASK_TEXT, "/", "find", "find a number, a date, part of a text, or NA"},
    {':', IN_DATA, ask, ASK_PLACE, ":", "go to", "go to a row by its number or label, or to a column"},
    {'*', IN_DATA, order_pane, PLOT_COLUMN, "*", "plot", "plot this column, or the response against it"},
    {'[', IN_DATA, order_pane, SORT_RISING, "[ ]", "sort", "sort by this column: rising, falling"},
    {']', IN_DATA, order_pane, SORT_FALLING},
    {'=', IN_DATA, order_pane, KEEP_SAME, "= !", "keep, drop", "keep, or drop, the rows with this value"},
    {'!', IN_DATA, order_pane, DROP_SAME},
    {CONTROL('U'), IN_DATA, undo_step, 0, "^U", "undo", "take back the last change of the table"},
    {'#', IN_DATA, order_pane, SUMMARISE_COLUMN, "#", "summary",
     "summarise this column, or the response by it"},
    {'~', IN_DATA, order_pane, MARK_RESPONSE, "~", "response",
     "make this column the response; again to undo"},
    {'+', IN_DATA, order_pane, OFFER_FIT, "+", "fit",
     "start a fit of the response on this column at the prompt"},
    {'<', IN_DATA, order_pane, KEEP_AT_MOST, "< >", "limit",
     "keep the rows with at most, or at least, this value"},
    {'>', IN_DATA, order_pane, KEEP_AT_LEAST},
    {'&', IN_DATA, order_pane, OFFER_FILTER, "&", "filter", "start a `filter` on this column at the prompt"},
    {'-', IN_DATA, order_pane, DROP_COLUMN, "-", "drop column", "drop this column"},
    {PRESS_SHIFT_LEFT, IN_DATA, order_pane, PAN_LEFT, "Shift-Left, -Right", NULL, "a screen of columns"},
    {'^', IN_DATA, order_pane, GO_LEFTMOST, "^ $", NULL, "the first column, the last"},
    {'$', IN_DATA, order_pane, GO_RIGHTMOST},

    {PRESS_LEFT, IN_MODEL, order_pane, GO_LEFT, "Left Right", "other fits", "an earlier or a later fit"},
    {'.', IN_MODEL, order_pane, GO_NEXT, ". ,", "choose a row", "choose among the influential rows"},

    {PRESS_LEFT, IN_PLOT, order_pane, GO_LEFT, "Arrows", "points", "the nearest point that way"},
    {'+', IN_PLOT, order_pane, ZOOM_IN, "+ -", "zoom", "zoom in on the cursor, and out"},
    {'=', IN_PLOT, order_pane, ZOOM_IN},
    {'-', IN_PLOT, order_pane, ZOOM_OUT},
    {PRESS_DELETE, IN_DATA | IN_MODEL | IN_PLOT, order_pane, OFFER_REFIT, "Del", "refit without",
     "offer the statement that refits without the chosen row"},
    {PRESS_PAGE_UP, IN_PLOT, order_pane, GO_PAGE_UP, "PgUp", "earlier", "earlier plots; PgDn for later ones"},
    {PRESS_SHIFT_UP, IN_PLOT, order_pane, PAN_UP, "Shift-arrows", "pan", "move the zoomed view"},
    {PRESS_SHIFT_DOWN, IN_PLOT, order_pane, PAN_DOWN},
    {'0', IN_PLOT, order_pane, ZOOM_RESET, "0", "whole", "the whole plot again"},
    {PRESS_HOME, IN_PLOT, order_pane, GO_FIRST, "Home, End", NULL, "the highest point, the lowest"},
    {'.', IN_PLOT, order_pane, GO_NEXT, ". ,", NULL, "the point of the next row, or of the one before"},
    {',', IN_MODEL | IN_PLOT, order_pane, GO_PREVIOUS},

    {PRESS_LEFT, IN_HELP, order_pane, GO_LEFT, "Left Right", "links", "choose a link"},
    {'\r', IN_OBJECTS | IN_HELP, order_pane, GO_IN, "Enter", "open", "open what is chosen"},
    {PRESS_BACKSPACE, IN_HELP, order_pane, GO_BACK, "Bksp", "back", "the page before"},
    {'/', IN_HELP, ask, ASK_TEXT, "/", "find", "find on this page, and then in the manual"},
    {':', IN_HELP, ask, ASK_PLACE, ":", "topic", "open a topic, or list the pages that mention it"},

    {PRESS_F(1), ANYWHERE, show_help, 0, "F1", "help", "the manual, at the command being typed"},
    {PRESS_F(2), ANYWHERE, show_pane, PANE_DATA, "F2", "data", "the Data pane"},
    {PRESS_F(3), ANYWHERE, show_pane, PANE_MODEL, "F3", "model", "the Model pane"},
    {PRESS_F(4), ANYWHERE, show_pane, PANE_PLOT, "F4", "plot", "the Plot pane"},
    {PRESS_F(5), ANYWHERE, show_pane, PANE_OBJECTS, "F5", "objects", "the Objects pane"},
    {PRESS_F(6), ANYWHERE, zoom_pane, 0, "F6", "full", "the pane alone; again to undo"},
    {'?', AT_EMPTY_PROMPT, list_keys, 0, "?", "keys", "on an empty line: this list"},
    {CONTROL('D'), ANYWHERE, leave, 0, "^D", "quit", "leave"},
    {PRESS_F(7), ANYWHERE, hide_panes, 0, "F7", "hide", "the console alone; again to undo"},
    {'/', AT_EMPTY_PROMPT, ask, ASK_TEXT, "/", "find", "on an empty line: search back through the console"},
    {PRESS_F(8), ANYWHERE, find_again, 0, "F8", NULL, "find the next; so does `/` and Enter"},
    {PRESS_PAGE_UP, AT_PROMPT, order_pane, GO_PAGE_UP, "PgUp", "scroll",
     "scroll the console; PgDn, or Enter on an empty line, goes down"},
    {PRESS_SHIFT_RIGHT, AT_PROMPT, order_pane, PAN_RIGHT, "Shift-Right, -Left", NULL,
     "unfold wide tables and scroll them sideways, and back"},
    {'\t', AT_PROMPT, complete_word, 1, "Tab", "complete", "complete the word; again to go through the menu"},
    {PRESS_BACK_TAB, AT_PROMPT, complete_word, -1},
    {PRESS_UP, AT_PROMPT, step_at_prompt, -1, "Up, Down, ^R", NULL, "earlier statements; search them"},
    {PRESS_DOWN, AT_PROMPT, step_at_prompt, 1},
    {CONTROL('C'), ANYWHERE, interrupt, 0, "^C", NULL, "cancel what is running, or drop what is being typed"},
    {CONTROL('Z'), ANYWHERE | ASKING, suspend, 0, "^Z", NULL, "suspend"},
    {CONTROL('L'), ANYWHERE | ASKING, repaint, 0, "^L", NULL, "draw the screen again"},
    {PRESS_CLICK, ANYWHERE | ASKING, click_mouse, 0, "click", NULL,
     "go to a pane, and pick a cell, a point or a link"},
    {PRESS_WHEEL_UP, ANYWHERE, turn_wheel, WHEEL_UP, "wheel", NULL, "scroll; over a plot, zoom"},
    {PRESS_WHEEL_DOWN, ANYWHERE, turn_wheel, WHEEL_DOWN},

    {PRESS_UP, IN_PANE, order_pane, GO_UP, "arrows, PgUp, Home…", NULL, "move, or scroll"},
    {PRESS_DOWN, IN_PANE, order_pane, GO_DOWN},
    {PRESS_LEFT, IN_PANE, order_pane, GO_LEFT},
    {PRESS_RIGHT, IN_PANE, order_pane, GO_RIGHT},
    {PRESS_HOME, IN_PANE, order_pane, GO_FIRST},
    {PRESS_END, IN_PANE, order_pane, GO_LAST},
    {PRESS_PAGE_UP, IN_PANE, order_pane, GO_PAGE_UP},
    {PRESS_PAGE_DOWN, ANYWHERE, order_pane, GO_PAGE_DOWN},
    {PRESS_SHIFT_LEFT, ANYWHERE, order_pane, PAN_LEFT},
    {PRESS_SHIFT_RIGHT, IN_PANE, order_pane, PAN_RIGHT},
    {'\t', IN_PANE, complete_word, 1},
    {'\r', IN_PANE, back_to_prompt},
    {'\r', AT_PROMPT, enter_statement},
    {PRESS_ESCAPE, AT_PROMPT, back_to_prompt},
};

static unsigned present_place(const Workbench *workbench) {
    PaneId focus = workbench->layout.focus;
    return workbench->question
               ? ASKING
               : 1U << focus | (focus == PANE_CONSOLE && prompt_is_empty() ? AT_EMPTY_PROMPT : 0);
}

/* The keys that are particular to some of `places`, or else those that apply in just the `general` ones. */
static void list_section(GString *list, const char *heading, unsigned places, unsigned general) {
    g_string_append_printf(list, "| %s | |\n|---|---|\n", heading);
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
        unsigned where = bindings[i].where;
        bool widespread = (where & ANYWHERE) == ANYWHERE || where == IN_PANE;
        if (bindings[i].meaning && (general ? (where & ANYWHERE) == general : where & places && !widespread))
            g_string_append_printf(list, "| `%s` | %s |\n", bindings[i].name, bindings[i].meaning);
    }
    g_string_append_c(list, '\n');
}

/* Those of the pane that has the keys come first. */
static void list_keys(Action action) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < PANE_COUNT; i++) {
        PaneId id = (action.layout->focus + i) % PANE_COUNT;
        list_section(list, action.layout->desk.panes[id]->type->title,
                     1U << id | (id == PANE_CONSOLE ? AT_EMPTY_PROMPT : 0), 0);
        if (i == 0) {
            list_section(list, "Anywhere", 0, ANYWHERE);
            list_section(list, "In any pane", 0, IN_PANE);
        }
    }
    help_show(action.layout->desk.panes[PANE_HELP], "keys", list->str);
    layout_focus(action.layout, PANE_HELP);
}

void keys_act(Workbench *workbench, const Press *press) {
    unsigned place = present_place(workbench);
    size_t i = 0;
    while (i < G_N_ELEMENTS(bindings) && !(bindings[i].key == press->key && bindings[i].where & place))
        i++;
    if (press->key == PRESS_OTHER && press->bytes->len == 0) /* such as the release of a button */
        return;
    g_clear_pointer(&workbench->layout.desk.message, g_free);
    Action action = {workbench, &workbench->layout, press};
    if (i < G_N_ELEMENTS(bindings)) {
        action.argument = bindings[i].argument;
        bindings[i].act(action);
    } else {
        (place == ASKING ? edit_answer : type_at_prompt)(action);
    }
    serve_desk(workbench);
}

void keys_draw_bar(const Workbench *workbench, Rect line) {
    g_autoptr(Page) page = page_new(line.width, workbench->options->ascii);
    unsigned place = present_place(workbench);
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
        if (!bindings[i].label || !(bindings[i].where & place))
            continue;
        if (page->column + strlen(bindings[i].name) + 1 + strlen(bindings[i].label) > line.width)
            break;
        page_put(page, STYLE_HEADING, bindings[i].name);
        page_printf(page, STYLE_FAINT, " %s", bindings[i].label);
        page_spaces(page, 2);
    }
    draw_page(line, page, 0);
}
