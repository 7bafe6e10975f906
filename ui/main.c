#include "batch.h"
#include "command/record.h"
#include "confinement.h"
#include "plain.h"
#include "printer.h"
#include "screen/terminal.h"
#include "screen/workbench.h"
#include "signals.h"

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

static bool may_ask_for_report(const Scripts *scripts) {
    for (size_t i = 0; i < scripts->count; i++)
        if (record_may_be_needed(scripts->sources[i].text))
            return true;
    return false;
}

/* Before the run this only checks that the report could be written, so that no work is lost. */
static bool attend_to_report(Session *session, const Options *options, bool write) {
    if (!options->report)
        return true;
    g_autofree char *name = g_filename_display_name(options->report);
    ReportFile file = {name, options->report, REPORT_OVER_REPORT};
    Context ctx = session_context(session);
    ctx.monitor->cancelled = false; /* leaving the prompt cancels */
    Record *record = session_record(session);
    bool ok = write ? record_write_report(&ctx, record, file) : record_check_report(&ctx, record, file);
    if (!ok)
        printer_error(options, &ctx.error);
    error_clear(&ctx.error);
    return ok;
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
    options.session.keep_going |= scripts_are_marking(&options);
    options.session.keeps_record = interactive || options.report || may_ask_for_report(&scripts);
    g_autoptr(Session) session = session_new(options.session);
    define_scalars(session, options.settings);
    if (!attend_to_report(session, &options, false))
        return EXIT_WRONG_CALL;
    int status = interactive ? run_at_prompt(&scripts, &options, session, panes)
                             : batch_run(session, &options, &scripts);
    return attend_to_report(session, &options, true) ? status : EXIT_FAILED_STATEMENT;
}
