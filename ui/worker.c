#include "worker.h"

#include "signals.h"

#include "model/model.h"

#include <pthread.h>

enum { STACK_BYTES = 8 << 20, MOST_UNDELIVERED = 1000, AMPLE_MEMORY = 256 << 20, BAR_CELLS = 20 };

static const double QUIET_SECONDS = 0.5;

typedef struct {
    Report *report;
    Snapshot snapshot; /* if a top-level statement has finished */
} Message;

struct Worker {
    Session *session;
    const Options *options;
    const Scripts *scripts;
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
    gint64 started_at;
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
                      fit ? result_ref(fit->result) : NULL, fit ? g_strdup(fit->name) : NULL};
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
    const Result *result = outcome->result;
    if (!result || outcome->depth == 0 || result->warning_count > 0)
        return false;
    bool only_status = outcome->in_loop && result->note_count == 0;
    for (size_t i = 0; i < result->block_count; i++)
        only_status &= result->blocks[i].kind == BLOCK_STATUS;
    return outcome->quiet || only_status;
}

static void post_finish(void *worker, const Outcome *outcome) {
    if (!prints_nothing(outcome))
        post(worker, report_new(outcome, true));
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

static void *work(void *data) {
    Worker *worker = data;
    void *rescue_stack = signals_prepare_worker();
    Sink sink = {post_start, post_finish, worker};
    worker->scripts_failed = !scripts_run(worker->scripts, worker->options, worker->session, &sink);
    for (char *text; (text = next_job(worker)); g_free(text))
        run_text(worker, text, &sink);
    return rescue_stack;
}

Worker *worker_new(Session *session, const Options *options, const Scripts *scripts) {
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){session, options, scripts, .busy = true, .started_at = g_get_monotonic_time()};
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
    session_monitor(worker->session)->cancelled = true;
}

/* The thread is waiting for a job, so the session may be read. */
static void become_idle(Worker *worker) {
    worker->busy = false;
    worker->quit = session_has_quit(worker->session);
    names_clear(&worker->names);
    worker->names = (Names){0};
    names_merge(&worker->names, &session_workspace(worker->session)->names);
    start_next(worker);
}

void worker_deliver(Worker *worker, Receiver receive, void *data) {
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

bool worker_put_progress(const Worker *worker, Page *page) {
    double seconds = 1e-6 * (double)(g_get_monotonic_time() - worker->started_at);
    if (!worker->busy || seconds < QUIET_SECONDS)
        return false;
    const Monitor *monitor = session_monitor(worker->session);
    size_t total = monitor->total;
    size_t done = monitor->done;
    page_printf(page, STYLE_WARNING, "%s %.0f s", monitor->cancelled ? "Stopping" : "Working", seconds);
    if (total > 1 && done < total) {
        size_t filled = done * BAR_CELLS / total;
        page_spaces(page, 2);
        page_repeat(page, STYLE_CODE, page->ascii ? "#" : "█", filled);
        page_repeat(page, STYLE_FAINT, page->ascii ? "." : "░", BAR_CELLS - filled);
        page_printf(page, STYLE_PLAIN, " %zu%%", done * 100 / total);
    }
    page_put(page, STYLE_FAINT, monitor->cancelled ? "  as soon as this step ends" : "  Ctrl-C cancels");
    if (worker->waiting.length)
        page_printf(page, STYLE_FAINT, "; %u more to run", worker->waiting.length);
    return true;
}
