#include "workbench.h"

#include "../errand.h"
#include "../signals.h"
#include "keys.h"
#include "prompt.h"
#include "terminal.h"

enum {
    FRAME_MILLISECONDS = 50, /* while a statement runs, so that a quick one is drawn only once */
    HINT_FROM = 5,
    KEY_BAR_FROM = 12,
};

static Rect take_last_line(Rect *area) {
    area->height--;
    return (Rect){area->top + area->height, area->left, 1, area->width};
}

static void draw_hint(const Workbench *workbench, Rect line) {
    const Desk *desk = &workbench->layout.desk;
    Pane *pane = desk->panes[workbench->layout.focus];
    g_autoptr(Page) page = page_new(line.width, workbench->options->ascii);
    if (desk->message)
        page_put_cut(page, STYLE_WARNING, desk->message, line.width);
    else if (!worker_put_progress(workbench->worker, page) && pane->type->put_hint)
        pane->type->put_hint(pane, page);
    if (page->column == 0 && !workbench->question)
        prompt_put_hint(page);
    draw_page(line, page, 0);
}

/* Returns the cursor's cell. */
static Rect draw_question(const Workbench *workbench, Rect line) {
    g_autoptr(Page) page = page_new(line.width, workbench->options->ascii);
    page_put(page, STYLE_CODE, workbench->question == ASK_TEXT ? "find: " : "go to: ");
    page_put(page, STYLE_PLAIN, workbench->answer->str);
    size_t shift = page->column - MIN(page->column, line.width - 1);
    draw_page_from(line, page, 0, shift);
    return (Rect){line.top, line.left + page->column - shift, 1, 1};
}

static void draw(Workbench *workbench) {
    Rect area = draw_begin();
    size_t height = area.height;
    if (height >= KEY_BAR_FROM)
        keys_draw_bar(workbench, take_last_line(&area));
    Rect hint = height >= HINT_FROM ? take_last_line(&area) : (Rect){0};
    Rect cursor = workbench->question ? draw_question(workbench, take_last_line(&area)) : prompt_draw(&area);
    Rect over_prompt = layout_draw(&workbench->layout, area);
    if (hint.height > 0) /* after the panes, which settle where their cursors are */
        draw_hint(workbench, hint);
    prompt_draw_menu(over_prompt, workbench->options->ascii);
    draw_end(workbench->layout.focus == PANE_CONSOLE || workbench->question ? cursor : (Rect){0});
}

static void receive(void *layout, const Report *report) {
    layout_receive(layout, report);
}

/* True if there were any. Typing is drawn in batches, but other keys may depend on what the last one showed.
 */
static bool take_keys(Workbench *workbench) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    bool any = false;
    for (Press press = {.bytes = bytes}; keyboard_read(&press); any = true) {
        if (any &&
            (press.key > PRESS_PASTE || (workbench->layout.focus != PANE_CONSOLE && !workbench->question)))
            draw(workbench);
        keys_act(workbench, &press);
    }
    return any;
}

static bool take_signals(Workbench *workbench) {
    bool interrupted = signals_take(SIGINT), stopped = signals_take(SIGTSTP),
         resized = signals_take(SIGWINCH);
    if (interrupted)
        worker_cancel(workbench->worker);
    if (stopped)
        terminal_suspend();
    if (resized)
        terminal_read_size();
    return interrupted || stopped || resized;
}

static void run_loop(Workbench *workbench) {
    Worker *worker = workbench->worker;
    gint64 drawn_at = g_get_monotonic_time();
    while (!worker_has_quit(worker) && !(workbench->leaving && !worker_is_busy(worker))) {
        if (signals_wait(terminal_input(), worker_is_busy(worker) ? FRAME_MILLISECONDS : -1) == INPUT_CLOSED)
            return;
        bool urgent = take_signals(workbench);
        worker_deliver(worker, receive, &workbench->layout);
        urgent |= take_keys(workbench);
        if (urgent || !worker_is_busy(worker) ||
            g_get_monotonic_time() - drawn_at >= FRAME_MILLISECONDS * G_TIME_SPAN_MILLISECOND) {
            draw(workbench);
            drawn_at = g_get_monotonic_time();
        }
    }
}

bool workbench_run(Session *session, const Options *options, const Scripts *scripts, JournalFile *journal) {
    prompt_start();
    terminal_open(options->colour);
    g_autoptr(Worker) worker = worker_new(session, options, scripts, journal);
    Workbench workbench = {options, worker};
    workbench.answer = g_string_new(NULL);
    workbench.sought = g_string_new(NULL);
    layout_init(&workbench.layout, options, worker);
    if (!scripts->has_statements)
        console_welcome(workbench.layout.desk.panes[PANE_CONSOLE], scripts->count > 0);
    run_loop(&workbench);
    terminal_close();
    prompt_stop();
    layout_clear(&workbench.layout);
    errands_finish();
    g_string_free(workbench.answer, TRUE);
    g_string_free(workbench.sought, TRUE);
    return !worker_scripts_failed(worker);
}
