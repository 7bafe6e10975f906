#include "script.h"

#include "lang/quote.h"
#include "printer.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void add_source(Scripts *scripts, Source source) {
    *arena_push(scripts->arena, scripts->sources, scripts->count) = source;
}

static const char *keep(Scripts *scripts, char *text) {
    return arena_own(scripts->arena, text, g_free);
}

/* A script run as `#!/usr/bin/env quadrat` need not end in .qd. */
static bool is_script(const char *path) {
    if (g_str_has_suffix(path, ".qd") || g_str_has_suffix(path, ".QD"))
        return true;
    char start[3] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    bool shebang = file && fgets(start, sizeof start, file) && strcmp(start, "#!") == 0;
    if (file)
        fclose(file);
    return shebang;
}

static bool add_file(Context *ctx, Scripts *scripts, const char *path) {
    const char *name = keep(scripts, g_filename_display_name(path));
    if (is_script(path)) {
        const char *text = keep(scripts, source_read(ctx, path));
        add_source(scripts, (Source){name, keep(scripts, g_path_get_dirname(path)), text});
        scripts->has_statements = true;
        if (text && journal_version(text) > JOURNAL_VERSION)
            return refuse(ctx, "`%s` was written by a later quadrat, in format %ld; run it with that one",
                          name, journal_version(text));
        return text;
    }
    g_autofree char *quoted = quote_text(path);
    if (!quoted)
        return refuse(ctx, "the name `%s` cannot be written in a statement; rename the file", name);
    add_source(scripts, (Source){NULL, NULL, arena_printf(scripts->arena, "use %s", quoted)});
    return true;
}

/* The last script runs once on each data file that is named after it, as in `./summarise *.csv`. */
static bool add_files(Context *ctx, Scripts *scripts, GStrv paths) {
    size_t count = paths ? g_strv_length(paths) : 0, first_input = count;
    while (first_input > 0 && !is_script(paths[first_input - 1]))
        first_input--;
    const char *applied = first_input > 0 && first_input < count ? paths[first_input - 1] : NULL;
    for (size_t i = 0; i < count; i++)
        if (paths[i] != applied && (!add_file(ctx, scripts, paths[i]) ||
                                    (applied && i >= first_input && !add_file(ctx, scripts, applied))))
            return false;
    return true;
}

bool scripts_are_marking(const Options *options) {
    size_t count = options->files ? g_strv_length(options->files) : 0;
    return options->session.read_only && count >= 2 && is_script(options->files[count - 2]) &&
           is_script(options->files[count - 1]);
}

static bool read_transcript(Context *ctx, Scripts *scripts, const char *path) {
    char *text;
    g_autofree char *name = g_filename_display_name(path);
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return refuse(ctx, "cannot read the transcript `%s`: %s; `quadrat SCRIPT.qd > %s` saves one", name,
                      strerror(errno), name);
    scripts->transcript = keep(scripts, text) + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0);
    if (!g_utf8_validate(text, -1, NULL))
        return refuse(ctx, "the transcript `%s` is not UTF-8 text; save it again", name);
    return scripts->has_statements ||
           refuse(ctx, "--check needs a script to run; name it as well as `%s`", name);
}

static bool gather(Context *ctx, Scripts *scripts, const Options *options) {
    if (!add_files(ctx, scripts, options->files))
        return false;
    for (char **text = options->statements; text && *text; text++) {
        add_source(scripts, (Source){"-e", NULL, *text});
        scripts->has_statements = true;
        if (!source_check(ctx, "-e", *text, strlen(*text)))
            return false;
    }
    if (isatty(STDIN_FILENO) || (scripts->has_statements && !options->interactive))
        return true;
    const char *piped = keep(scripts, source_read(ctx, "/dev/stdin"));
    add_source(scripts, (Source){"stdin", NULL, piped});
    scripts->has_statements = true;
    return piped;
}

bool scripts_gather(Scripts *scripts, const Options *options) {
    *scripts = (Scripts){.arena = arena_new()};
    Context ctx = {0};
    bool ok =
        gather(&ctx, scripts, options) && (!options->check || read_transcript(&ctx, scripts, options->check));
    if (!ok)
        printer_error(options, &ctx.error);
    error_clear(&ctx.error);
    return ok;
}

void scripts_resume(Scripts *scripts, const char *path, const char *text, int64_t first_run) {
    scripts->sources = NULL;
    scripts->count = 0;
    scripts->has_statements = true;
    add_source(scripts,
               (Source){arena_text(scripts->arena, path), ".", arena_text(scripts->arena, text), first_run});
}

void scripts_clear(Scripts *scripts) {
    arena_free(scripts->arena);
}

bool scripts_run(const Scripts *scripts, const Options *options, Session *session, const Sink *sink,
                 size_t *started) {
    bool all_ran = true;
    for (*started = 0; *started < scripts->count;) {
        all_ran &= session_run(session, &scripts->sources[(*started)++], sink);
        if (!all_ran && (!options->session.keep_going || session_monitor(session)->cancelled))
            break;
    }
    return all_ran;
}
