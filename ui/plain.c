#include "plain.h"

#include "editor.h"
#include "menu.h"
#include "printer.h"
#include "screen/terminal.h"
#include "signals.h"
#include "welcome.h"

#include <stdio.h>
#include <unistd.h>

#include <readline/readline.h>

enum { MENU_LINES = 12, PROGRESS_MILLISECONDS = 200 };

/* Readline's callbacks take no argument of ours. */
static struct {
    const Options *options;
    Worker *worker;
    Printer printer;
    GString *earlier; /* the lines so far of an unfinished statement */
    bool editing, ended, shows_progress;
    bool capable; /* the terminal knows escape sequences */
} plain;

static void erase_progress(void) {
    if (plain.shows_progress)
        fputs("\r\033[K", rl_outstream);
    fflush(rl_outstream);
    plain.shows_progress = false;
}

static void show_progress(void) {
    g_autoptr(Page) page = printer_page(plain.options, rl_outstream);
    if (!plain.capable || !worker_put_progress(plain.worker, page) || page->column >= page->width)
        return;
    erase_progress();
    printer_print(plain.options, page, rl_outstream);
    plain.shows_progress = true;
}

static void print_report(void *data, const Report *report) {
    (void)data;
    erase_progress();
    Sink sink = printer_sink(&plain.printer);
    if (report->finished)
        sink.finished(sink.data, &report->outcome);
    else if (sink.started)
        sink.started(sink.data, &report->outcome);
}

static int complete_word(int count, int key) {
    (void)count, (void)key;
    g_autoptr(Completions) completions = editor_completions(plain.worker, plain.earlier->str);
    if (completions->common)
        editor_replace(completions, completions->common);
    if (completions->count < 2)
        return 0;
    g_autoptr(Page) page = printer_page(plain.options, rl_outstream);
    menu_put(page, completions, NO_CHOICE, MENU_LINES);
    int point = rl_point;
    rl_point = rl_end;
    rl_redisplay();
    rl_crlf();
    printer_print(plain.options, page, rl_outstream);
    rl_point = point;
    rl_on_new_line();
    return 0;
}

static void stop_editing(void) {
    if (plain.editing)
        rl_callback_handler_remove();
    fflush(rl_outstream);
    plain.editing = false;
}

static void take_line(char *typed) {
    g_autofree char *line = typed;
    stop_editing();
    if (!line) {
        plain.ended = plain.earlier->len == 0;
        g_string_truncate(plain.earlier, 0);
        rl_crlf();
        return;
    }
    g_string_append(plain.earlier, line);
    if (editor_is_unfinished(plain.earlier->str)) {
        g_string_append_c(plain.earlier, '\n');
        return;
    }
    editor_remember(plain.earlier->str);
    plain.printer = (Printer){plain.options, .echo = rl_outstream != stdout};
    worker_submit(plain.worker, plain.earlier->str);
    g_string_truncate(plain.earlier, 0);
}

static void interrupt(void) {
    if (plain.editing) {
        rl_callback_sigcleanup();
        rl_free_line_state();
        fputs("^C", rl_outstream);
        stop_editing();
    }
    rl_crlf();
    fflush(rl_outstream);
    g_string_truncate(plain.earlier, 0);
    worker_cancel(plain.worker);
}

static void guard_terminal(void) {
    signals_guard_terminal(STDIN_FILENO, fileno(rl_outstream), plain.capable ? "\033[?2004l\n" : "\n");
}

static void suspend(void) {
    if (plain.editing)
        rl_deprep_terminal();
    signals_release_terminal();
    signals_stop_job();
    guard_terminal();
    if (plain.editing) {
        rl_prep_terminal(1);
        rl_forced_update_display();
    }
}

static void take_turn(void) {
    bool busy = worker_is_busy(plain.worker);
    if (!busy && !plain.editing) {
        erase_progress();
        rl_callback_handler_install(plain.earlier->len ? "+ " : "> ", take_line);
        plain.editing = true;
    }
    Wakening wakening = signals_wait(busy ? -1 : STDIN_FILENO, busy ? PROGRESS_MILLISECONDS : -1);
    if (signals_take(SIGWINCH))
        (plain.editing ? rl_resize_terminal : rl_reset_screen_size)();
    if (signals_take(SIGTSTP))
        suspend();
    else if (signals_take(SIGINT))
        interrupt();
    else if (wakening == INPUT_READY)
        rl_callback_read_char();
    plain.ended |= wakening == INPUT_CLOSED;
    worker_deliver(plain.worker, print_report, NULL);
    show_progress();
}

bool plain_run(Session *session, const Options *options, const Scripts *scripts, JournalFile *journal) {
    /* Where results are redirected, the prompt stays out of them. */
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    plain.options = options;
    plain.printer = (Printer){options, .echo = true};
    plain.capable = terminal_is_capable() && isatty(fileno(rl_outstream));
    plain.earlier = g_string_new(NULL);
    guard_terminal();
    editor_start();
    rl_bind_key('\t', complete_word);
    if (!scripts->has_statements && !options->json) {
        g_autoptr(Page) page = printer_page(options, rl_outstream);
        welcome_put(page, scripts->count > 0);
        page_gap(page);
        printer_print(options, page, rl_outstream);
    }
    g_autoptr(Worker) worker = plain.worker = worker_new(session, options, scripts, journal);
    while (!plain.ended && !worker_has_quit(worker))
        take_turn();
    stop_editing();
    signals_release_terminal();
    g_string_free(plain.earlier, TRUE);
    return !worker_scripts_failed(worker);
}
