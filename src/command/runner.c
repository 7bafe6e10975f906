#include "command/runner.h"

#include "command/columns.h"
#include "command/imputed.h"
#include "command/signpost.h"
#include "command/tutorial/tutor.h"
#include "lang/template.h"
#include "result/stack.h"

#include <time.h>

/* The groups' rows of results wait in small blocks, which the budget does not count, until all are stacked.
 */
enum { LEAST_RESULT_BYTES = 300, GROUPS_BETWEEN_CHECKS = 64 };

static bool choose_rows(Call *call) {
    const Statement *statement = call->statement;
    unsigned traits = statement->command->traits;
    if (!(traits & READS_ROWS))
        return true;
    const Node *data = option_node(call, "data");
    const Result *named =
        data && data->kind == NODE_NAME ? names_find_result(call->scope.names, data->name) : NULL;
    if (!imputed_choose(call))
        return false;
    if (traits & ANY_DATA && named && !named->data)
        call->scope.table = NULL;
    else if (data && !call->imputations && !(call->scope.table = call_named_table(call, data)))
        return false;
    if ((statement->condition || !(traits & (TABLE_OPTIONAL | ANY_DATA))) &&
        !scope_require_table(&call->scope, NO_SPAN))
        return false;
    if (!statement->condition)
        return true;
    call_note_unknown_levels(call, statement->condition);
    call->scope.rows = arena_own(call->arena, eval_condition(&call->scope, statement->condition), rows_unref);
    return call->scope.rows;
}

static const Groups *form_groups(Call *call, const Node *by) {
    const Table *keys = by_columns(&call->scope, by);
    return keys ? groups_new(call->ctx, call->arena, keys) : NULL;
}

typedef struct {
    const Call *call;
    const Groups *groups;
    const Rows *order;
    const size_t *starts;
    uint64_t random_key;
} GroupRuns;

static Result *run_one_group(Context *ctx, void *data, size_t group) {
    const GroupRuns *runs = data;
    if (group % GROUPS_BETWEEN_CHECKS == 0 && !memory_has_room(ctx, 0))
        return NULL;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Rows) rows = rows_new(ctx, runs->groups->sizes[group]);
    if (!rows)
        return NULL;
    Random random = random_stream(runs->random_key, group);
    Call call = call_apart(runs->call, ctx, arena, &random);
    g_autoptr(Result) result = call.result;
    for (size_t i = 0; i < rows->count; i++)
        rows->at[i] = rows_at(call.scope.rows, runs->order->at[runs->starts[group] + i]);
    call.scope.rows = rows;
    if (imputed_run(&call))
        return g_steal_pointer(&result);
    g_autofree char *name = group_description(runs->groups->keys, group);
    context_prefix(ctx, "for %s: ", name);
    return NULL;
}

static bool run_each_group(Call *call, const Groups *groups) {
    size_t count = groups->by.count;
    if (count == 0)
        return refuse(call->ctx, "no row is in any group; check `if`, and the missing values in `%s`",
                      node_text(call->arena, option_node(call, "by")));
    if (!memory_has_room(call->ctx, (double)count * LEAST_RESULT_BYTES))
        return context_prefix(call->ctx, "for %zu groups: ", count);
    g_autoptr(Rows) order = groups_order(call->ctx, groups->by);
    size_t *starts = arena_array(call->ctx, call->arena, size_t, count);
    if (!order || !starts)
        return false;
    for (size_t group = 1; group < count; group++)
        starts[group] = starts[group - 1] + groups->sizes[group - 1];
    GroupRuns runs = {call, groups, order, starts, random_bits(call->scope.random)};
    double work = 20e3 * (double)(count > 64 ? count : 0) + 50.0 * (double)order->count;
    return result_stack(call->ctx, call->result, groups->keys, work, run_one_group, &runs);
}

static bool run_handler(Call *call) {
    const Command *command = call->statement->command;
    const Node *by = command->traits & (GROUPED | EACH_GROUP) ? option_node(call, "by") : NULL;
    if (!by)
        return imputed_run(call);
    const Groups *groups = form_groups(call, by);
    if (!groups)
        return false;
    size_t ungrouped = groups->ungrouped;
    if (ungrouped) {
        result_number(call->result, "dropped", (double)ungrouped);
        result_note(call->result, "%zu row%s had no group, as `%s` is missing.", ungrouped,
                    text_plural(ungrouped), node_text(call->arena, by));
    }
    if (command->traits & EACH_GROUP)
        return run_each_group(call, groups);
    call->scope.groups = groups;
    return command->run(call);
}

static void set_table(const Call *call, const Table *table, const char *name) {
    Span span = call->statement->span;
    workspace_set_table(call->workspace, table, name, call->runner->source->text + span.start,
                        span.end - span.start);
}

void call_set_table(Call *call, const Table *table, const char *name) {
    table_keep(call->arena, table_ref(call->workspace->table)); /* the call's scope may still borrow it */
    set_table(call, table, name);
}

static void keep_result(Call *call) {
    Result *result = call->result;
    unsigned traits = call->statement->command->traits;
    const char *name = call->statement->name ? call->statement->name->name : NULL;
    if (result->data) {
        result_number(result, "rows", (double)result->data->rows);
        result_number(result, "columns", (double)result->data->count);
    }
    if (result->data && (traits & OPENS_TABLE || (traits & EDITS_TABLE && !name)))
        set_table(call, result->data, name ? name : call->table_name);
    if (name)
        names_set_result(&call->workspace->names, name, result);
    if (result->kind && !call->runner->brief) /* `collect` reads results only by name */
        workspace_remember(call->workspace, result, name);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static Outcome outcome_of(const Runner *runner, const Statement *statement) {
    return (Outcome){.line = statement->line, .depth = runner->depth, .in_loop = runner->in_loop};
}

Outcome runner_announce(const Runner *runner, const Statement *statement, Arena *arena) {
    if (!runner->sink)
        return outcome_of(runner, statement);
    Outcome outcome = outcome_of(runner, statement);
    outcome.text = arena_slice(arena, runner->source->text + statement->span.start,
                               statement->span.end - statement->span.start);
    if (runner->sink->started)
        runner->sink->started(runner->sink->data, &outcome);
    return outcome;
}

static Result *run_call(const Runner *runner, const Statement *statement, Outcome *outcome) {
    Context *ctx = runner->ctx;
    Workspace *workspace = runner->workspace;
    LOCAL_ARENA(scratch);
    Table *table = workspace->table;
    /* Other commands may undo, or run statements, and so replace the table under their own feet. */
    if (!(statement->command->traits & READS_ROWS))
        table_keep(scratch, table_ref(table));
    g_autoptr(Result) result = result_new(statement->command->name);
    result->brief = runner->brief;
    Call call = {.ctx = ctx,
                 .arena = scratch,
                 .runner = runner,
                 .workspace = workspace,
                 .statement = statement,
                 .arguments = statement->arguments,
                 .argument_count = statement->argument_count,
                 .result = result,
                 .scope = {.ctx = ctx,
                           .arena = scratch,
                           .names = &workspace->names,
                           .random = &workspace->random,
                           .table = table}};
    if (!choose_rows(&call) || !options_evaluate(&call) || !run_handler(&call))
        return NULL;
    keep_result(&call);
    outcome->result = result;
    outcome->name = statement->name ? statement->name->name : NULL;
    outcome->quiet = runner->sink && option_flag(&call, "quiet");
    outcome->digits = workspace->digits;
    return g_steal_pointer(&result);
}

Result *runner_execute(const Runner *runner, const Statement *statement, Outcome *outcome, Arena *arena) {
    double start = runner->sink ? seconds_now() : 0;
    Context *ctx = runner->ctx;
    /* With braces in it, a statement in a loop can make new names without end. */
    if (!context_continue(ctx) || (statement->templated && !memory_has_room(ctx, 0)) ||
        !(statement = template_fill(ctx, arena, &runner->workspace->names, statement)))
        return NULL;
    Result *result = run_call(runner, statement, outcome);
    outcome->seconds = runner->sink ? seconds_now() - start : 0;
    return result;
}

void runner_locate(const Runner *runner, const Statement *statement) {
    Error *error = &runner->ctx->error;
    if (!error->line_text && !runner->collector)
        signpost_advise(error, runner->source->text, statement->span);
    source_locate(runner->source, error, statement->span, statement->line);
}

Result *runner_run_inner(const Runner *runner, const Statement *statement) {
    LOCAL_ARENA(arena);
    Outcome outcome = runner_announce(runner, statement, arena);
    Result *result = runner->ctx->error.message ? NULL : runner_execute(runner, statement, &outcome, arena);
    if (!result)
        runner_locate(runner, statement);
    else if (runner->sink)
        runner->sink->finished(runner->sink->data, &outcome);
    if (result)
        tutor_respond(runner, &outcome);
    return result;
}
