#include "confinement.h"
#include "plain.h"
#include "printer.h"
#include "screen/terminal.h"
#include "screen/workbench.h"
#include "signals.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void define_scalars(Session *session, GStrv settings) {
    for (char **setting = settings; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        session_set_scalar(session, parts[0], parts[1]);
    }
}

static int run_in_batch(const Scripts *scripts, const Options *options, Session *session) {
    Printer printer = {.options = options, .echo = true};
    Sink sink = printer_sink(&printer);
    signals_cancel_on_interrupt(session_monitor(session));
    bool all_ran = scripts_run(scripts, options, session, &sink);
    signals_cancel_on_interrupt(NULL);
    if (session_monitor(session)->cancelled)
        raise(SIGINT); /* so that a calling shell stops too */
    if (ferror(stdout)) {
        fprintf(stderr, "quadrat: the output could not be written: %s\n", strerror(errno));
        return EXIT_FAILED_STATEMENT;
    }
    return all_ran ? EXIT_SUCCESS : EXIT_FAILED_STATEMENT;
}

static int run_at_prompt(Scripts *scripts, const Options *options, Session *session, bool panes) {
    JournalFile *journal = journal_file_new();
    if (!scripts->has_statements)
        journal_file_offer(journal, scripts);
    int terminal = dup(STDIN_FILENO);
    signals_start();
    bool all_ran = (panes ? workbench_run : plain_run)(session, options, scripts, journal);
    journal_file_close(journal, isatty(terminal)); /* which it no longer is after a hang-up */
    close(terminal);
    return all_ran ? EXIT_SUCCESS : EXIT_FAILED_STATEMENT;
}

int main(int count, char **arguments) {
    (void)count;
    setlocale(LC_CTYPE, "");  /* numbers are read and written in the C locale */
    signal(SIGXFSZ, SIG_IGN); /* a write past the limit on file size is then an ordinary error */
    g_auto(Options) options = {0};
    if (!options_parse(arguments, &options))
        return EXIT_WRONG_CALL;
    if (options.version)
        return puts(PACKAGE_STRING) < 0;
    g_auto(Scripts) scripts = {0};
    if (!scripts_gather(&scripts, &options))
        return EXIT_WRONG_CALL;
    bool interactive = isatty(STDIN_FILENO) && (options.interactive || !scripts.has_statements);
    bool panes =
        interactive && !options.plain && !options.json && isatty(STDOUT_FILENO) && terminal_is_capable();
    panes = confinement_settle(&options.session.threads, panes);
    g_autoptr(Session) session = session_new(options.session);
    define_scalars(session, options.settings);
    return interactive ? run_at_prompt(&scripts, &options, session, panes)
                       : run_in_batch(&scripts, &options, session);
}
