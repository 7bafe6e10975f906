#include "printer.h"
#include "script.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static void define_scalars(Session *session, GStrv settings) {
    for (char **setting = settings; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        session_set_scalar(session, parts[0], parts[1]);
    }
}

static int run_in_batch(const Scripts *scripts, const Options *options, Session *session) {
    Printer printer = {.options = options, .echo = true};
    Sink sink = printer_sink(&printer);
    bool all_ran = scripts_run(scripts, options, session, &sink);
    if (ferror(stdout)) {
        fprintf(stderr, "quadrat: the output could not be written: %s\n", strerror(errno));
        return EXIT_FAILED_STATEMENT;
    }
    return all_ran ? EXIT_SUCCESS : EXIT_FAILED_STATEMENT;
}

int main(int count, char **arguments) {
    (void)count;
    setlocale(LC_CTYPE, ""); /* numbers are read and written in the C locale */
    g_auto(Options) options = options_parse(arguments);
    g_auto(Scripts) scripts = {0};
    if (!scripts_gather(&scripts, &options))
        return EXIT_WRONG_CALL;
    g_autoptr(Session) session = session_new(options.session);
    define_scalars(session, options.settings);
    return run_in_batch(&scripts, &options, session);
}
