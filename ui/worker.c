#include "worker.h"

#include "signals.h"

#include "command/record.h"
#include "model/model.h"

#include <pthread.h>

enum { STACK_BYTES = 8 << 20, MOST_UNDELIVERED = 1000, AMPLE_MEMORY = 256 << 20, BAR_CELLS = 12 };

static const double QUIET_SECONDS = 0.5, SECONDS_TO_STOP = 0.1;

typedef struct {
    Report *report;
    Snapshot snapshot; /* if a top-level statement has finished */
} Message;

/* Where the loop that is reporting progress stood when it was first seen. */
typedef struct {
    size_t total, first_done, last_done;
    gint64 seen_at;
} Pace;

struct Worker {
    Session *session;
    const Options *options;
    const Scripts *scripts;
    JournalFile *journal;
    Result *resumed; /* the thread's, while it replays a journal: what to say at the end */
    pthread_t thread;

    /* Shared, under the lock. */
    GMutex lock;
    GCond changed;
    char *job;
    GQueue messages;
    bool job_done, scripts_failed, closing;

    /* The main thread's. */
    GQueue waiting; /* of texts */
    bool busy, quit;
    gint64 started_at, cancelled_at;
    Pace pace;
    Snapshot snapshot;
    Names names;
};

static Report *report_new(const Outcome *outcome, bool finished) {
    Report *report = g_atomic_rc_box_new0(Report);
    *report = (Report){*outcome, finished};
    report->outcome.text = g_strdup(outcome->text);
    report->outcome.name = g_strdup(outcome->name);
    report->outcome.result = outcome->result ? result_ref(outcome->result) : NULL;
    if (outcome->error) {
        report->error = *outcome->error;
        report->error.message = g_strdup(outcome->error->message);
        report->error.file = g_strdup(outcome->error->file);
        report->error.line_text = g_strdup(outcome->error->line_text);
        report->outcome.error = &report->error;
    }
    return report;
}

static void clear_report(void *data) {
    Report *report = data;
    g_free((char *)report->outcome.text);
    g_free((char *)report->outcome.name);
    result_unref((Result *)report->outcome.result);
    error_clear(&report->error);
}

Report *report_ref(const Report *report) {
    return g_atomic_rc_box_acquire((Report *)report);
}

void report_unref(Report *report) {
    g_atomic_rc_box_release_full(report, clear_report);
}

static Snapshot snapshot_of(const Workspace *workspace) {
    const Recent *fit = workspace_latest(workspace, &model_result_kind);
    return (Snapshot){table_ref(workspace->table), g_strdup(workspace->table_name),
                      fit ? result_ref(fit->result) : NULL, fit ? g_strdup(fit->name) : NULL,
                      workspace->script.folder};
}

static void snapshot_clear(Snapshot *snapshot) {
    table_unref(snapshot->table);
    g_free(snapshot->table_name);
    result_unref(snapshot->fit);
    g_free(snapshot->fit_name);
    *snapshot = (Snapshot){0};
}

static void message_free(void *data) {
    Message *message = data;
    report_unref(message->report);
    snapshot_clear(&message->snapshot);
    g_free(message);
}

static bool ends_top_level(const Report *report) {
    return report->finished && report->outcome.depth == 0;
}

static void post(Worker *worker, Report *report) {
    Message *message = g_new0(Message, 1);
    message->report = report;
    if (ends_top_level(report))
        message->snapshot = snapshot_of(session_workspace(worker->session));
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&worker->lock);
    while (worker->messages.length >= MOST_UNDELIVERED && !worker->closing)
        g_cond_wait(&worker->changed, &worker->lock);
    g_queue_push_tail(&worker->messages, message);
    if (worker->messages.length == 1)
        signals_wake();
}

static void post_start(void *worker, const Outcome *outcome) {
    if (!outcome->in_loop)
        post(worker, report_new(outcome, false));
}

/* Most passes of a long loop have nothing to show, and need not wait for the main thread. */
static bool prints_nothing(const Outcome *outcome) {
    return outcome->result && outcome->depth > 0 && (outcome->quiet || outcome->in_loop) &&
           !outcome_shows_anything(outcome);
}

/* NULL if all is well. */
static Report *update_journal(Worker *worker) {
    Context ctx = {0};
    bool kept = journal_file_update(&ctx, worker->journal);
    Report *failure = kept ? NULL : report_new(&(Outcome){.error = &ctx.error}, true);
    error_clear(&ctx.error);
    return failure;
}

/* These would scroll away in a long replay. */
static void note_changed_files(const Worker *worker, const Result *result) {
    for (size_t i = 0; worker->resumed && result && i < result->warning_count; i++)
        if (text_equal(result->warnings[i].code, CHANGED_FILE))
            result_warn(worker->resumed, CHANGED_FILE, "%s", result->warnings[i].message);
}

/* What the user has seen succeed is already in the journal. */
static void post_finish(void *worker, const Outcome *outcome) {
    note_changed_files(worker, outcome->result);
    Report *failure = outcome->depth == 0 ? update_journal(worker) : NULL;
    if (!prints_nothing(outcome))
        post(worker, report_new(outcome, true));
    if (failure)
        post(worker, failure);
}

/* Says that the last job is done, and waits for another; NULL when it is time to stop. */
static char *next_job(Worker *worker) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&worker->lock);
    worker->job_done = true;
    signals_wake();
    while (!worker->job && !worker->closing)
        g_cond_wait(&worker->changed, &worker->lock);
    return g_steal_pointer(&worker->job);
}

static void run_text(Worker *worker, const char *text, const Sink *sink) {
    Context ctx = {0};
    if (source_check(&ctx, "the prompt", text, strlen(text)))
        session_run(worker->session, &(Source){.text = text}, sink);
    else
        post_finish(worker, &(Outcome){.error = &ctx.error});
    error_clear(&ctx.error);
}

static void run_scripts(Worker *worker, const Sink *sink) {
    bool resuming = worker->scripts->count > 0 && worker->scripts->sources[0].first_run;
    worker->resumed = resuming ? result_new("resume") : NULL;
    worker->scripts_failed =
        !scripts_run(worker->scripts, worker->options, worker->session, sink, &(size_t){0});
    journal_file_settle(worker->journal, !worker->scripts_failed);
    g_autoptr(Result) closing = g_steal_pointer(&worker->resumed);
    if (closing) {
        result_say(closing, worker->scripts_failed
                                ? "The run is resumed only as far as this. Its journal will be offered again."
                                : "The run is resumed.");
        post(worker,
             report_new(&(Outcome){.result = closing, .digits = session_workspace(worker->session)->digits},
                        true));
    }
    Report *failure = update_journal(worker);
    if (failure)
        post(worker, failure);
}

static void *work(void *data) {
    Worker *worker = data;
    void *rescue_stack = signals_prepare_worker();
    Sink sink = {post_start, post_finish, worker};
    run_scripts(worker, &sink);
    for (char *text; (text = next_job(worker)); g_free(text))
        run_text(worker, text, &sink);
    return rescue_stack;
}

Worker *worker_new(Session *session, const Options *options, const Scripts *scripts, JournalFile *journal) {
    Worker *worker = g_new(Worker, 1);
    *worker =
        (Worker){session, options, scripts, journal, .busy = true, .started_at = g_get_monotonic_time()};
    journal_file_follow(journal, session);
    g_mutex_init(&worker->lock);
    g_cond_init(&worker->changed);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    if (failure)
        g_error("no thread could be started: %s", g_strerror(failure));
    return worker;
}

void worker_free(Worker *worker) {
    worker_cancel(worker);
    g_mutex_lock(&worker->lock);
    worker->closing = true;
    g_cond_broadcast(&worker->changed);
    g_mutex_unlock(&worker->lock);
    void *rescue_stack;
    pthread_join(worker->thread, &rescue_stack);
    g_free(rescue_stack);
    g_queue_clear_full(&worker->messages, message_free);
    snapshot_clear(&worker->snapshot);
    names_clear(&worker->names);
    g_mutex_clear(&worker->lock);
    g_cond_clear(&worker->changed);
    g_free(worker);
}

static void start_next(Worker *worker) {
    if (worker->busy || worker->quit || worker->waiting.length == 0)
        return;
    Monitor *monitor = session_monitor(worker->session);
    monitor->cancelled = false;
    monitor->total = 0;
    worker->pace = (Pace){0};
    worker->busy = true;
    worker->started_at = g_get_monotonic_time();
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&worker->lock);
    worker->job = g_queue_pop_head(&worker->waiting);
    g_cond_broadcast(&worker->changed);
}

void worker_submit(Worker *worker, const char *text) {
    g_queue_push_tail(&worker->waiting, g_strdup(text));
    start_next(worker);
}

void worker_cancel(Worker *worker) {
    g_queue_clear_full(&worker->waiting, g_free);
    if (!atomic_exchange(&session_monitor(worker->session)->cancelled, true))
        worker->cancelled_at = g_get_monotonic_time();
}

/* The thread is waiting for a job, so the session may be read. */
static void become_idle(Worker *worker) {
    worker->busy = false;
    worker->quit = session_has_quit(worker->session);
    worker->snapshot.folder = session_workspace(worker->session)->script.folder; /* a script's has lapsed */
    names_clear(&worker->names);
    worker->names = (Names){0};
    names_merge(&worker->names, &session_workspace(worker->session)->names);
    start_next(worker);
}

static void follow_pace(Worker *worker) {
    const Monitor *monitor = session_monitor(worker->session);
    size_t total = monitor->total, done = monitor->done;
    if (total != worker->pace.total || done < worker->pace.last_done)
        worker->pace = (Pace){total, done, done, g_get_monotonic_time()};
    worker->pace.last_done = done;
}

void worker_deliver(Worker *worker, Receiver receive, void *data) {
    follow_pace(worker);
    g_mutex_lock(&worker->lock);
    GQueue messages = worker->messages;
    bool job_done = worker->job_done;
    g_queue_init(&worker->messages);
    worker->job_done = false;
    g_cond_broadcast(&worker->changed);
    g_mutex_unlock(&worker->lock);
    for (Message *message; (message = g_queue_pop_head(&messages)); message_free(message)) {
        if (ends_top_level(message->report)) {
            snapshot_clear(&worker->snapshot);
            worker->snapshot = message->snapshot;
            message->snapshot = (Snapshot){0};
        }
        receive(data, message->report);
    }
    if (job_done)
        become_idle(worker);
}

bool worker_is_busy(const Worker *worker) {
    return worker->busy;
}

bool worker_has_quit(const Worker *worker) {
    return worker->quit;
}

bool worker_scripts_failed(const Worker *worker) {
    return !worker->busy && worker->scripts_failed;
}

const Snapshot *worker_snapshot(const Worker *worker) {
    return &worker->snapshot;
}

const Names *worker_names(const Worker *worker) {
    return &worker->names;
}

bool worker_memory_is_tight(const Worker *worker) {
    const Budget *budget = session_context(worker->session).budget;
    return budget->used > MIN(budget->limit / 8, AMPLE_MEMORY);
}

static double seconds_since(gint64 time) {
    return 1e-6 * (double)(g_get_monotonic_time() - time);
}

static void put_time_left(Page *page, Pace pace) {
    enum { MINUTE = 60, HOUR = 3600 };
    double watched = seconds_since(pace.seen_at);
    if (pace.last_done <= pace.first_done || pace.last_done >= pace.total || watched < QUIET_SECONDS / 2)
        return;
    double left =
        watched * (double)(pace.total - pace.last_done) / (double)(pace.last_done - pace.first_done);
    int unit = left > 2 * HOUR ? HOUR : left > 2 * MINUTE ? MINUTE : 1;
    page_printf(page, STYLE_PLAIN, ", %.0f %s left", ceil(left / unit),
                unit == HOUR     ? "h"
                : unit == MINUTE ? "min"
                                 : "s");
}

bool worker_put_progress(const Worker *worker, Page *page) {
    const Monitor *monitor = session_monitor(worker->session);
    if (worker->busy && monitor->cancelled && seconds_since(worker->cancelled_at) >= SECONDS_TO_STOP) {
        page_printf(page, STYLE_WARNING, "Stopping %.0f s", seconds_since(worker->cancelled_at));
        page_put(page, STYLE_PLAIN, "  waiting for a library call, or a step like it, to end");
        return true;
    }
    double seconds = seconds_since(worker->started_at);
    if (!worker->busy || seconds < QUIET_SECONDS)
        return false;
    size_t total = monitor->total;
    size_t done = monitor->done;
    page_printf(page, STYLE_WARNING, "Working %.0f s", seconds);
    if (total > 1 && done < total) {
        size_t filled = done * BAR_CELLS / total;
        page_spaces(page, 2);
        page_repeat(page, STYLE_CODE, page->ascii ? "#" : "█", filled);
        page_repeat(page, STYLE_FAINT, page->ascii ? "." : "░", BAR_CELLS - filled);
        page_printf(page, STYLE_PLAIN, " %zu%%", done * 100 / total);
        put_time_left(page, worker->pace);
    }
    page_put(page, STYLE_FAINT, "  Ctrl-C cancels");
    if (worker->waiting.length)
        page_printf(page, STYLE_FAINT, "; %u more to run", worker->waiting.length);
    return true;
}
