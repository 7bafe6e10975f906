#include "command/session.h"

#include "command/runner.h"
#include "io/cells/numeral.h"
#include "numeric/linalg.h"

#include <gsl/gsl_errno.h>

struct Session {
    SessionOptions options;
    Budget budget;
    Monitor monitor;
    Workspace workspace;
    Workspace *running; /* the layer of the statement under way */
    GMutex reclaiming;
    GPtrArray *history;
    atomic_bool quit;
};

static bool forget_undo_step(void *owner) {
    Session *session = owner;
    g_mutex_lock(&session->reclaiming);
    bool freed = session->running && workspace_forget_step(session->running);
    g_mutex_unlock(&session->reclaiming);
    return freed;
}

static void set_running(Session *session, Workspace *layer) {
    g_mutex_lock(&session->reclaiming);
    session->running = layer;
    g_mutex_unlock(&session->reclaiming);
}

Session *session_new(SessionOptions options) {
    gsl_set_error_handler_off();
    Session *session = g_new0(Session, 1);
    session->options = options;
    if (options.threads == 0)
        session->options.threads = parallel_processors();
    session->budget.limit = options.memory_limit ? options.memory_limit : budget_default_limit();
    session->budget.reclaim = forget_undo_step;
    session->budget.owner = session;
    g_mutex_init(&session->reclaiming);
    workspace_init(&session->workspace);
    session->history = g_ptr_array_new_with_free_func(g_free);
    return session;
}

void session_free(Session *session) {
    if (!session)
        return;
    workspace_clear(&session->workspace);
    g_ptr_array_unref(session->history);
    g_mutex_clear(&session->reclaiming);
    g_free(session);
}

Context session_context(Session *session) {
    return (Context){
        .budget = &session->budget, .monitor = &session->monitor, .threads = session->options.threads};
}

static Result *run_in_layer(Runner runner, const Statement *statement, Outcome *outcome, Arena *arena) {
    Session *session = runner.session;
    g_auto(Workspace) layer = workspace_layer(&session->workspace);
    runner.workspace = &layer;
    set_running(session, &layer);
    Result *result = runner_execute(&runner, statement, outcome, arena);
    set_running(session, NULL);
    if (result) {
        workspace_commit(&layer, outcome->text, strlen(outcome->text));
        g_ptr_array_add(session->history, g_strdup(outcome->text));
    }
    return result;
}

/* With a syntax error already in the context, it only reports that. */
static bool run_top_level(const Runner *runner, const Statement *statement, Arena *arena) {
    Context *ctx = runner->ctx;
    Outcome outcome = runner_announce(runner, statement, arena);
    g_autoptr(Result) result = ctx->error.message ? NULL : run_in_layer(*runner, statement, &outcome, arena);
    if (!result) {
        source_locate(runner->source, &ctx->error, statement->span, statement->line);
        outcome.error = &ctx->error;
    }
    runner->sink->finished(runner->sink->data, &outcome);
    error_clear(&ctx->error);
    return result;
}

bool session_run(Session *session, const Source *source, const Sink *sink) {
    linalg_use_one_thread();
    Context ctx = session_context(session);
    Runner runner = {.ctx = &ctx, .session = session, .source = source, .sink = sink};
    Reader reader = {.commands = all_commands, .text = source->text};
    bool all_ran = true;
    while (!session->quit && (all_ran || (session->options.keep_going && !session->monitor.cancelled))) {
        g_autoptr(Arena) arena = arena_new();
        const Statement *statement = reader_next(&ctx, arena, &reader);
        if (!statement)
            break;
        all_ran &= run_top_level(&runner, statement, arena);
    }
    return all_ran;
}

void session_set_scalar(Session *session, const char *name, const char *text) {
    double number;
    bool is_number =
        number_parse(text, &number) &&
        numeral_read((Cell){.text = text, .length = (uint32_t)strlen(text)}, '.').kind != NUMERAL_IDENTIFIER;
    names_set_scalar(&session->workspace.names, name, is_number ? value_number(number) : value_text(text),
                     false);
}

bool session_has_quit(const Session *session) {
    return session->quit;
}

void session_quit(Session *session) {
    session->quit = true;
}

bool session_is_read_only(const Session *session) {
    return session->options.read_only;
}

Monitor *session_monitor(Session *session) {
    return &session->monitor;
}

const Workspace *session_workspace(const Session *session) {
    return &session->workspace;
}

const GPtrArray *session_history(const Session *session) {
    return session->history;
}
