#include "batch.h"

#include "printer.h"
#include "render/transcript.h"
#include "signals.h"

#include <errno.h>
#include <stdlib.h>

static void say_not_run(const Options *options, const char *script) {
    g_autoptr(Page) page = printer_page(options, stderr);
    page_printf(page, STYLE_PLAIN, "quadrat: `%s` was not run; --keep-going goes on after a failure", script);
    page_end_line(page);
    printer_print(options, page, stderr);
}

static bool run_printing(Session *session, const Scripts *scripts, Printer *printer) {
    Sink sink = printer_sink(printer);
    signals_cancel_on_interrupt(session_monitor(session));
    size_t started;
    bool all_ran = scripts_run(scripts, printer->options, session, &sink, &started);
    signals_cancel_on_interrupt(NULL);
    if (session_monitor(session)->cancelled)
        raise(SIGINT); /* so that a calling shell stops too */
    if (started < scripts->count && scripts->sources[started].folder && !printer->options->json)
        say_not_run(printer->options, scripts->sources[started].name);
    return all_ran;
}

/* The run is printed to memory as it would be to a file, whatever the terminal and the locale are now. */
static bool run_checking(Session *session, const Options *options, const Scripts *scripts, Printer *printer) {
    Options as_saved = *options;
    as_saved.ascii = transcript_is_ascii(scripts->transcript, options->ascii);
    char *printed = NULL;
    size_t length;
    Printer to_memory = {&as_saved, printer->echo, .stream = open_memstream(&printed, &length)};
    if (!to_memory.stream)
        g_error("no memory is left to hold the output");
    bool all_ran = run_printing(session, scripts, &to_memory);
    fclose(to_memory.stream);
    g_autoptr(Page) page = printer_page(options, stdout);
    g_autofree char *name = g_filename_display_name(options->check);
    bool same = transcript_compare(page, name, scripts->transcript, printed ? printed : "");
    free(printed);
    printer_print(options, page, stdout);
    printer->fault = ferror(stdout) ? errno : to_memory.fault;
    return all_ran && same;
}

int batch_run(Session *session, const Options *options, const Scripts *scripts) {
    /* A closed pipe ends the run quietly, even if the caller ignores those; but a report is still wanted. */
    signal(SIGPIPE, options->report ? SIG_IGN : SIG_DFL);
    Printer printer = {options, .echo = !options->no_echo};
    bool succeeded = options->check ? run_checking(session, options, scripts, &printer)
                                    : run_printing(session, scripts, &printer);
    if (printer.fault && printer.fault != EPIPE) {
        fprintf(stderr, "quadrat: the output could not be written: %s\n", strerror(printer.fault));
        succeeded = false;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILED_STATEMENT;
}
