#include "trials.h"

#include "command/record.h"
#include "command/session.h"
#include "io/write_file.h"
#include "json_text.h"
#include "render/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <signal.h>
#include <time.h>

enum { MEMORY_LIMIT = 32 << 20, LONGEST_CHECKED = 1 << 16 };
/* In milliseconds. The few scripts that need more are simulations, whose later passes try nothing new. */
enum { SCRIPT_PATIENCE = 12, FILE_PATIENCE = 50 };

static void check_json(const Outcome *outcome) {
    g_autoptr(GString) line = g_string_new(NULL);
    json_record(output_to_text(line),
                (JsonRecord){outcome->line, outcome->name, outcome->result, outcome->error, .seconds = NAN});
    if (line->len > LONGEST_CHECKED)
        return;
    json_error_t fault;
    json_t *record = json_loadb(line->str, line->len, JSON_DECODE_INT_AS_REAL, &fault);
    if (!record)
        g_error("%s in %s", fault.text, line->str);
    json_decref(record);
}

static void check_text(const Outcome *outcome) {
    g_autoptr(Page) page = page_new(80, false);
    if (outcome->error)
        text_error(page, outcome->error);
    else
        text_result(page, outcome->result, (TextOptions){outcome->digits});
    g_autofree char *text = page_to_string(page, false);
    if (!g_utf8_validate(text, -1, NULL))
        g_error("what is printed is not UTF-8");
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        if (*at != '\n' && g_unichar_iscntrl(g_utf8_get_char(at)))
            g_error("a control character is printed at byte %td", at - text);
}

static void check_outcome(void *data, const Outcome *outcome) {
    (void)data;
    if (outcome->error && !outcome->error->message)
        g_error("`%s` fails without a message", outcome->text);
    check_json(outcome);
    check_text(outcome);
}

static void cancel(int number, siginfo_t *signal, void *unused) {
    (void)number, (void)unused;
    ((Monitor *)signal->si_value.sival_ptr)->cancelled = true;
}

static void write_reports(Session *session) {
    Context ctx = session_context(session);
    if (record_write_report(&ctx, session_record(session), (ReportFile){"a.html", OUTPUT_NOWHERE}))
        record_write_report(&ctx, session_record(session), (ReportFile){"a.md", OUTPUT_NOWHERE});
    error_clear(&ctx.error);
}

/* Long work is cancelled, so whatever still hangs is a loop that a user could not stop. Figures and reports
 * are made, but no file is written. */
static void run_briefly(const char *script, const char *folder, long patience) {
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 1,
                                                              .memory_limit = MEMORY_LIMIT,
                                                              .keep_going = true,
                                                              .read_only = true,
                                                              .keeps_record = record_may_be_needed(script)});
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = cancel, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
    event.sigev_value.sival_ptr = session_monitor(session);
    timer_t timer;
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = patience * 1000 * 1000}, NULL);
    session_run(session, &(Source){.text = script, .folder = folder}, &(Sink){.finished = check_outcome});
    if (session_record(session))
        write_reports(session);
    timer_delete(timer);
}

static void try_statements(const char *bytes, size_t length) {
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
    g_autofree char *script = g_strconcat("set write=false\n", text, NULL);
    run_briefly(script, NULL, SCRIPT_PATIENCE);
}

static void write_plain(const char *path, const char *bytes, size_t length) {
    g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* A change to a zip file seldom gets past its checksums. So bytes that do not start as one are its parts,
 * with a form feed between them and the name of each on its first line. */
static void write_workbook(const char *path, const char *bytes, size_t length) {
    if (length >= 2 && memcmp(bytes, "PK", 2) == 0) {
        write_plain(path, bytes, length);
        return;
    }
    g_autofree char *text = g_strndup(bytes, length);
    g_auto(GStrv) parts = g_strsplit(text, "\f", 20);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_filename(zip, path);
    for (char **part = parts; *part; part++) {
        char *content = strchr(*part, '\n');
        if (!content)
            continue;
        *content++ = '\0';
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, *part);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)strlen(content));
        if (archive_write_header(zip, entry) == ARCHIVE_OK)
            archive_write_data(zip, content, strlen(content));
        archive_entry_free(entry);
    }
    archive_write_close(zip);
    archive_write_free(zip);
}

static void try_file(const char *name, void (*write)(const char *, const char *, size_t), const char *bytes,
                     size_t length) {
    g_autofree char *folder = g_dir_make_tmp("quadrat-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *script = g_strdup_printf("use '%s'; list", name);
    write(path, bytes, length);
    run_briefly(script, folder, FILE_PATIENCE);
    g_remove(path);
    g_rmdir(folder);
}

static void try_delimited(const char *bytes, size_t length) {
    try_file(length % 2 ? "data.csv" : "data.txt", write_plain, bytes, length);
}

static void try_workbook(const char *bytes, size_t length) {
    try_file("data.xlsx", write_workbook, bytes, length);
}

const Trial trials[] = {
    {"statements", try_statements}, {"delimited", try_delimited}, {"workbook", try_workbook}, {0}};
