#include "options.h"

#include "lang/lexer.h"

#include <langinfo.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOT_GIVEN = INT_MIN };

G_GNUC_PRINTF(1, 2) static bool wrong_call(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "quadrat: %s; `quadrat --help` lists the options\n", cause);
    return false;
}

static bool read_in_range(const char *option, int value, int low, int high, int *out) {
    *out = value == NOT_GIVEN ? 0 : value;
    return value == NOT_GIVEN || (value >= low && value <= high) ||
           wrong_call("%s is from %d to %d, not %d", option, low, high, value);
}

static bool is_setting(const char *word) {
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    return g_utf8_validate(word, -1, NULL) && strchr(word, '=') && name_is_plain(name);
}

static bool check_settings(GStrv settings) {
    for (char **setting = settings; setting && *setting; setting++)
        if (!is_setting(*setting))
            return wrong_call("--set needs NAME=VALUE, not `%s`", *setting);
    return true;
}

/* As for awk, a word NAME=VALUE among the files is a setting, unless a file has that name. */
static void move_settings(Options *options) {
    size_t kept = 0;
    for (char **word = options->files; word && *word; word++) {
        char *moved = g_steal_pointer(word);
        if (!is_setting(moved) || g_file_test(moved, G_FILE_TEST_EXISTS)) {
            options->files[kept++] = moved;
            continue;
        }
        size_t count = options->settings ? g_strv_length(options->settings) : 0;
        options->settings = g_renew(char *, options->settings, count + 2);
        options->settings[count] = moved;
        options->settings[count + 1] = NULL;
    }
}

static bool check_combination(const Options *options) {
    if (options->check && options->time)
        return wrong_call("--check cannot go with --time, as times differ from run to run");
    return !(options->check && options->interactive) || wrong_call("--check cannot go with -i");
}

bool options_parse(char **arguments, Options *options) {
    gboolean interactive = FALSE, plain = FALSE, json = FALSE, keep_going = FALSE, time = FALSE,
             read_only = FALSE;
    gboolean ascii = FALSE, no_colour = FALSE, version = FALSE, no_echo = FALSE;
    int width = NOT_GIVEN, threads = NOT_GIVEN;
    /* Statements are read as file names, which GLib passes through whatever the locale's encoding. */
    const GOptionEntry entries[] = {
        {"execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->statements,
         "Run these statements, after any scripts", "'a; b'"},
        {"interactive", 'i', 0, G_OPTION_ARG_NONE, &interactive, "Stay in the workbench afterwards", NULL},
        {"plain", 0, 0, G_OPTION_ARG_NONE, &plain, "A prompt without panes", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object a line for each statement", NULL},
        {"keep-going", 0, 0, G_OPTION_ARG_NONE, &keep_going, "Go on after a failed statement", NULL},
        {"time", 0, 0, G_OPTION_ARG_NONE, &time, "Add each statement's wall time", NULL},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->settings, "Define a scalar", "NAME=VALUE"},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &options->report, "Write the run as a web page or Markdown",
         "FILE.html|.md"},
        {"check", 0, 0, G_OPTION_ARG_FILENAME, &options->check,
         "Show where the output differs from a saved one", "TRANSCRIPT"},
        {"no-echo", 0, 0, G_OPTION_ARG_NONE, &no_echo, "Print results without their statements", NULL},
        {"read-only", 0, 0, G_OPTION_ARG_NONE, &read_only, "Refuse every statement that writes a file", NULL},
        {"ascii", 0, 0, G_OPTION_ARG_NONE, &ascii, "Draw with ASCII only", NULL},
        {"no-color", 0, 0, G_OPTION_ARG_NONE, &no_colour, "Use no colour", NULL},
        {"width", 0, 0, G_OPTION_ARG_INT, &width, "Fit output to N columns", "N"},
        {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Use at most N threads", "N"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files, NULL,
         "[SCRIPT.qd...] [NAME=VALUE...] [DATAFILE...]"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context,
        "A statistics workbench. With no script it opens its panes; piped input is run as a script.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) rest = g_strdupv(arguments);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &rest, &error))
        return wrong_call("%s", error->message);
    const char *no_colour_variable = g_getenv("NO_COLOR");
    options->session = (SessionOptions){.keep_going = keep_going, .read_only = read_only};
    options->version = version;
    options->interactive = interactive;
    options->plain = plain;
    options->json = json;
    options->time = time;
    options->no_echo = no_echo;
    options->ascii = ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
    options->colour = !no_colour && !(no_colour_variable && *no_colour_variable) &&
                      g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    move_settings(options);
    return check_settings(options->settings) && check_combination(options) &&
           read_in_range("--threads", threads, 1, 1024, &options->session.threads) &&
           read_in_range("--width", width, 20, 10000, &options->width);
}

void options_clear(Options *options) {
    g_strfreev(options->files);
    g_strfreev(options->statements);
    g_strfreev(options->settings);
    g_free(options->report);
    g_free(options->check);
}
