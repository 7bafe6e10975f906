#include "command/session.h"

#include "command/record.h"
#include "command/runner.h"
#include "command/tutorial/tutor.h"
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
    Journal journal;
    Inputs *inputs;
    Record *record;
    GStringChunk *folders;
    const char *source_folder; /* of the script under way */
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
    journal_init(&session->journal);
    session->inputs = inputs_new();
    session->record = options.keeps_record ? record_new() : NULL;
    session->folders = g_string_chunk_new(256);
    return session;
}

void session_free(Session *session) {
    if (!session)
        return;
    workspace_clear(&session->workspace);
    journal_clear(&session->journal);
    inputs_free(session->inputs);
    record_free(session->record);
    g_string_chunk_free(session->folders);
    g_mutex_clear(&session->reclaiming);
    g_free(session);
}

Context session_context(Session *session) {
    return (Context){
        .budget = &session->budget, .monitor = &session->monitor, .threads = session->options.threads};
}

/* The journal writes its own lines for the settings of a script, and a replay must not leave. */
static bool is_recorded(const Result *result) {
    return text_equal(result->command, "set") ? result_find_value(result, "digits") != NULL
                                              : !text_equal(result->command, "quit");
}

static Result *run_in_layer(Runner runner, const Statement *statement, Outcome *outcome, Arena *arena) {
    Session *session = runner.session;
    const char *folder = session->source_folder;
    g_auto(Workspace) layer = workspace_layer(&session->workspace);
    runner.workspace = &layer;
    set_running(session, &layer);
    Result *result = runner_execute(&runner, statement, outcome, arena);
    set_running(session, NULL);
    g_autoptr(GArray) reads = inputs_take_reads(session->inputs);
    /* Its last step may not have looked for a cancel. A file that was written cannot be taken back. */
    if (result && !layer.writes && !session->quit && !context_continue(runner.ctx)) {
        g_clear_pointer(&result, result_unref);
        outcome->result = NULL;
    }
    if (result) {
        workspace_commit(&layer, outcome->text, strlen(outcome->text));
        if (is_recorded(result))
            journal_add(&session->journal,
                        (JournalEntry){outcome->text, layer.script.folder ? layer.script.folder : folder,
                                       layer.writes, .typed = true, g_steal_pointer(&reads)});
    }
    return result;
}

/* With a syntax error already in the context, it only reports that. */
static bool run_top_level(const Runner *runner, const Statement *statement, Arena *arena) {
    Context *ctx = runner->ctx;
    Outcome outcome = runner_announce(runner, statement, arena);
    g_autoptr(Result) result = ctx->error.message ? NULL : run_in_layer(*runner, statement, &outcome, arena);
    if (!result || !text_equal(result->command, "set"))
        inputs_end_diversions(runner->session->inputs);
    if (!result) {
        runner_locate(runner, statement);
        outcome.error = &ctx->error;
    }
    runner->sink->finished(runner->sink->data, &outcome);
    error_clear(&ctx->error);
    tutor_respond(runner, &outcome);
    return result;
}

/* Stands between the runner and the caller's sink. */
typedef struct {
    Session *session;
    const Sink *sink;
} Recorder;

static void pass_start(void *data, const Outcome *outcome) {
    const Sink *sink = ((const Recorder *)data)->sink;
    if (sink->started)
        sink->started(sink->data, outcome);
}

static void pass_and_record(void *data, const Outcome *outcome) {
    const Recorder *recorder = data;
    recorder->sink->finished(recorder->sink->data, outcome);
    Context ctx = session_context(recorder->session);
    record_outcome(&ctx, recorder->session->record, outcome);
}

bool session_run(Session *session, const Source *source, const Sink *sink) {
    linalg_use_one_thread();
    Context ctx = session_context(session);
    Sink recording = {pass_start, pass_and_record, &(Recorder){session, sink}};
    Runner runner = {.ctx = &ctx,
                     .session = session,
                     .workspace = &session->workspace,
                     .source = source,
                     .sink = &recording};
    Reader reader = {.commands = all_commands, .text = source->text};
    ScriptSettings outer = session->workspace.script;
    session->source_folder = session_folder(session, source->folder);
    if (source->folder)
        session->workspace.script =
            (ScriptSettings){.writes_nothing = outer.writes_nothing || source->first_run};
    record_source(session->record, source);
    session->quit = false;
    bool all_ran = true;
    for (size_t done = 0;
         !session->quit && (all_ran || (session->options.keep_going && !session->monitor.cancelled));) {
        g_autoptr(Arena) arena = arena_new();
        const Statement *statement = reader_next(&ctx, arena, &reader);
        record_statement(session->record, source, done, statement);
        if (!statement)
            break;
        done = statement->span.end;
        all_ran &= run_top_level(&runner, statement, arena);
    }
    if (source->folder) {
        session->workspace.script = outer;
        inputs_end_diversions(session->inputs);
    }
    return all_ran;
}

void session_set_scalar(Session *session, const char *name, const char *text) {
    double number;
    bool is_number =
        number_parse(text, &number) &&
        numeral_read((Cell){.text = text, .length = (uint32_t)strlen(text)}, '.').kind != NUMERAL_IDENTIFIER;
    Value value = is_number ? value_number(number) : value_text(text);
    names_set_scalar(&session->workspace.names, name, value, false);
    journal_add_scalar(&session->journal, name, value);
    if (session->record)
        provenance_add_scalar(record_provenance(session->record), name, text);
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

const Journal *session_journal(const Session *session) {
    return &session->journal;
}

Inputs *session_inputs(Session *session) {
    return session->inputs;
}

Record *session_record(Session *session) {
    return session->record;
}

const char *session_folder(Session *session, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path ? path : ".", NULL);
    return g_string_chunk_insert_const(session->folders, absolute);
}
