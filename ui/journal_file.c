#include "journal_file.h"

#include "kept_files.h"

#include "io/write_file.h"
#include "render/page.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define MARKER_END ".open"
#define SCRIPT_END ".qd"

typedef struct {
    char *path; /* NULL if none is held */
    int descriptor;
} Marker;

struct JournalFile {
    GDateTime *started;
    Marker marker;
    Marker resumed; /* while it is replayed; the new journal waits, lest a second crash leave a shorter one */
    const Journal *journal;
    int descriptor;
    JournalMark mark;
    GString *unwritten;
    bool failing;
    bool outdated; /* a statement in it read a file that has since been kept */
    size_t kept_bytes;
    GThreadPool *syncer;
};

static char *journals_folder(void) {
    return g_build_filename(g_get_user_state_dir(), PACKAGE_NAME, "journals", NULL);
}

static char *script_beside(const Marker *marker) {
    return g_strdup_printf("%.*s" SCRIPT_END, (int)(strlen(marker->path) - strlen(MARKER_END)), marker->path);
}

static void let_go(Marker *marker, bool remove) {
    if (!marker->path)
        return;
    if (remove)
        unlink(marker->path);
    close(marker->descriptor);
    g_clear_pointer(&marker->path, g_free);
}

static void sync_script(void *path, void *unused) {
    (void)unused;
    sync_whole_file(path);
    g_free(path);
}

JournalFile *journal_file_new(void) {
    JournalFile *file = g_new(JournalFile, 1);
    *file = (JournalFile){g_date_time_new_now_utc(), .descriptor = -1, .unwritten = g_string_new(NULL)};
    file->syncer = g_thread_pool_new(sync_script, NULL, 1, TRUE, NULL);
    return file;
}

/* Runs that are under way, or may yet be resumed, still need theirs. */
static void prune_kept_files(void) {
    g_autofree char *folder = journals_folder();
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    g_autoptr(GString) unfinished = g_string_new(NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (!g_str_has_suffix(name, MARKER_END))
            continue;
        g_autofree char *marker = g_build_filename(folder, name, NULL);
        g_autofree char *path = script_beside(&(Marker){marker});
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_string_append(unfinished, text);
    }
    kept_files_prune(unfinished->str);
}

void journal_file_close(JournalFile *file, bool finished) {
    g_thread_pool_free(file->syncer, FALSE, TRUE);
    prune_kept_files();
    let_go(&file->resumed, false);
    let_go(&file->marker, finished);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_date_time_unref(file->started);
    g_string_free(file->unwritten, TRUE);
    g_free(file);
}

/* The latest marker that no run holds. Names begin with the time, so they sort by it. */
static Marker find_abandoned(void) {
    g_autofree char *folder = journals_folder();
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    Marker latest = {0};
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (!g_str_has_suffix(name, MARKER_END))
            continue;
        Marker found = {g_build_filename(folder, name, NULL)};
        found.descriptor = open(found.path, O_RDWR | O_CLOEXEC);
        if (g_strcmp0(found.path, latest.path) > 0 && flock(found.descriptor, LOCK_EX | LOCK_NB) == 0) {
            let_go(&latest, false);
            latest = found;
        } else {
            let_go(&found, false);
        }
    }
    return latest;
}

static GDateTime *start_of(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    name[strcspn(name, "-")] = '\0';
    return g_date_time_new_from_iso8601(name, NULL);
}

static void describe(const char *path, const char *text, GDateTime *started) {
    enum { LINES_SHOWN = 3, WIDTH = 78 };
    g_autoptr(Page) page = page_new(WIDTH, true);
    g_autoptr(GDateTime) local = g_date_time_to_local(started);
    g_autofree char *when = g_date_time_format(local, "%F %R");
    page_printf(page, STYLE_PLAIN, "The run of %s was cut short. Its journal is", when);
    page_end_line(page);
    page_printf(page, STYLE_PLAIN, "%s, and ends:", path);
    page_end_line(page);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t count = MAX(g_strv_length(lines), 1) - 1;
    for (size_t i = count - MIN(count, LINES_SHOWN); i < count; i++) {
        page_spaces(page, 2);
        page_put_cut(page, STYLE_PLAIN, lines[i], WIDTH - 2);
        page_end_line(page);
    }
    fputs(page->text->str, stderr);
}

/* 'y', 'n', or EOF. Reads no further than the line, as what follows is for the prompt. */
static int ask(void) {
    for (;;) {
        fputs("Resume it? No file will be written again. [Y/n] ", stderr);
        char line[256] = "";
        if (read(STDIN_FILENO, line, sizeof line - 1) <= 0)
            return EOF;
        g_autofree char *word = g_ascii_strdown(g_strstrip(line), -1);
        if (g_str_has_prefix("yes", word))
            return 'y';
        if (g_str_has_prefix("no", word))
            return 'n';
    }
}

void journal_file_offer(JournalFile *file, Scripts *scripts) {
    Marker marker = find_abandoned();
    if (!marker.path)
        return;
    Context ctx = {0};
    g_autofree char *path = script_beside(&marker);
    g_autofree char *text = source_read(&ctx, path);
    g_autoptr(GDateTime) started = start_of(path);
    error_clear(&ctx.error);
    int answer = 'n';
    if (text && *text && started) {
        describe(path, text, started);
        answer = ask();
    }
    if (answer == 'y') {
        scripts_resume(scripts, path, text, g_date_time_to_unix(started));
        file->resumed = marker;
    } else {
        let_go(&marker, answer == 'n');
    }
}

void journal_file_settle(JournalFile *file, bool all_ran) {
    let_go(&file->resumed, all_ran);
}

static bool create(JournalFile *file, const char *folder) {
    g_autofree char *name = g_date_time_format(file->started, "%Y%m%dT%H%M%SZ-XXXXXX" MARKER_END);
    g_autofree char *marker = g_build_filename(folder, name, NULL);
    int descriptor;
    if (!file->marker.path) {
        if (g_mkdir_with_parents(folder, 0700) != 0 ||
            (descriptor = g_mkstemp_full(marker, O_RDWR | O_CLOEXEC, 0600)) < 0)
            return false;
        flock(descriptor, LOCK_EX);
        file->marker = (Marker){g_steal_pointer(&marker), descriptor};
    }
    g_autofree char *path = script_beside(&file->marker);
    return (file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) >= 0;
}

/* All or nothing, as half a statement might mean something else. */
static bool append(JournalFile *file) {
    off_t end = lseek(file->descriptor, 0, SEEK_END);
    for (size_t done = 0; done < file->unwritten->len;) {
        ssize_t written = write(file->descriptor, file->unwritten->str + done, file->unwritten->len - done);
        if (written < 0) {
            int cause = errno;
            errno = ftruncate(file->descriptor, end) == 0 ? cause : errno;
            return false;
        }
        done += (size_t)written;
    }
    g_string_truncate(file->unwritten, 0);
    return true;
}

/* A crash leaves either the old script or the new one. */
static bool rewrite(JournalFile *file) {
    g_autofree char *path = script_beside(&file->marker);
    g_autoptr(GString) script = g_string_new(NULL);
    JournalMark mark = {0};
    journal_write(file->journal, &mark, script);
    if (!g_file_set_contents_full(path, script->str, (gssize)script->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, NULL))
        return false;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    close(file->descriptor);
    file->descriptor = descriptor;
    file->mark = mark;
    file->outdated = false;
    g_string_truncate(file->unwritten, 0);
    return true;
}

/* The journal on the disk names the copy before the file is given up. */
static bool keep_input(Context *ctx, void *data, Input *input, const char *path) {
    JournalFile *file = data;
    bool kept = kept_files_add(ctx, input, path, &file->kept_bytes);
    file->outdated |= input->recorded;
    if (file->outdated && file->descriptor >= 0 && !ctx->error.fatal)
        rewrite(file);
    return kept;
}

void journal_file_follow(JournalFile *file, Session *session) {
    file->journal = session_journal(session);
    inputs_set_keeper(session_inputs(session), keep_input, file);
}

bool journal_file_update(Context *ctx, JournalFile *file) {
    if (file->resumed.path || file->journal->entries->len == 0)
        return true;
    journal_write(file->journal, &file->mark, file->unwritten);
    g_autofree char *folder = journals_folder();
    bool was_failing = file->failing;
    file->failing =
        (file->descriptor < 0 && !create(file, folder)) || !(file->outdated ? rewrite : append)(file);
    if (!file->failing && g_thread_pool_unprocessed(file->syncer) == 0) /* one that waits will do for both */
        g_thread_pool_push(file->syncer, script_beside(&file->marker), NULL);
    return !file->failing || was_failing ||
           refuse(ctx, "the journal cannot be kept in `%s` (%s); `save \"FILE.qd\"` keeps the statements",
                  folder, g_strerror(errno));
}
