#include "command/call.h"

#include "command/embedded.h"
#include "command/record.h"
#include "io/write_file.h"
#include "lang/reference.h"
#include "model/model.h"

#include <sys/stat.h>

Call call_apart(const Call *call, Context *ctx, Arena *arena, Random *random) {
    Call apart = *call;
    apart.ctx = apart.scope.ctx = ctx;
    apart.arena = apart.scope.arena = arena;
    apart.scope.random = random;
    apart.result = result_new(call->statement->command->name);
    return apart;
}

Table *call_columns(const Call *call, unsigned suits) {
    return choice_table(&call->scope, call->arguments, call->argument_count, suits,
                        call->statement->command->name);
}

Table *call_named_table(const Call *call, const Node *name) {
    const char *word = node_word(name);
    if (word && !names_find(call->scope.names, word) && embedded_find(embedded_data_sets, word))
        return refuse_null_at(
            call->ctx, name->span,
            "`%s` is a built-in data set, and no table has that name yet; `%s = use %s` makes one", word,
            word, word);
    return reference_table(&call->scope, name);
}

bool call_give_table(Call *call, Table *table, const char *what) {
    Result *result = call->result;
    if (!(result->data = table_keep(result->arena, table)))
        return false;
    if (runner_is_heard(call->runner))
        result_status(result, "%s%s%zu row%s, %zu column%s", what ? what : "", what ? ": " : "", table->rows,
                      text_plural(table->rows), table->count, text_plural(table->count));
    return true;
}

/* With no test, a result must be of the kind itself. */
static bool is_wanted(const Result *result, bool (*suits)(const Result *result), const ResultKind *kind) {
    return suits ? suits(result) : result->kind == kind;
}

const Result *call_result(const Call *call, size_t argument, const ResultKind *kind, const char **name) {
    return call_result_that(call, argument, NULL, kind, name);
}

static const Result *unless_pooled(const Call *call, const Result *result) {
    const Command *command = call->statement->command;
    if (!result || result->kind != &model_result_kind || !((const Model *)result->object)->pool ||
        command->traits & ON_POOLED)
        return result;
    return refuse_null(call->ctx,
                       "`%s` needs the rows, residuals or likelihood of one fit, and a pooled model has only "
                       "estimates and their "
                       "covariance; test its terms with `anova` or `test`, or fit it without the imputations",
                       command->name);
}

const Result *call_result_that(const Call *call, size_t argument, bool (*suits)(const Result *result),
                               const ResultKind *kind, const char **name) {
    const char *command = call->statement->command->name;
    if (argument >= call->argument_count) {
        const Recent *latest = workspace_latest_that(call->workspace, suits ? NULL : kind, suits);
        if (!latest)
            return refuse_null(call->ctx, "`%s` needs a %s, and there is none yet; %s", command, kind->noun,
                               kind->way_out);
        if (name)
            *name = latest->name ? latest->name : latest->result->command;
        return unless_pooled(call, latest->result);
    }
    const Node *node = node_bare(call->arguments[argument]);
    const Result *result = reference_result(&call->scope, node);
    if (result && !is_wanted(result, suits, kind) && result_find_table(result, "by"))
        return refuse_null_at(
            call->ctx, node->span,
            "`%s` needs a %s, but `%s` is a stack of results by group; run `%s` on one group "
            "with `if`",
            command, kind->noun, node_word(node), result->command);
    if (result && !is_wanted(result, suits, kind))
        return refuse_null_at(call->ctx, node->span, "`%s` needs a %s, but `%s` is %s; %s", command,
                              kind->noun, node_word(node),
                              result->data ? "a table"
                                           : arena_printf(call->arena, "a result of `%s`", result->command),
                              kind->way_out);
    if (name)
        *name = node_word(node);
    return unless_pooled(call, result);
}

const char *call_resolve(const Call *call, const char *path) {
    const char *folder =
        call->workspace->script.folder ? call->workspace->script.folder : call->runner->source->folder;
    if (g_str_has_prefix(path, "~/"))
        return arena_own(call->arena, g_build_filename(g_get_home_dir(), path + 2, NULL), g_free);
    if (!folder || text_equal(folder, ".") || g_path_is_absolute(path))
        return path;
    return arena_own(call->arena, g_build_filename(folder, path, NULL), g_free);
}

const char *call_path(const Call *call, const char *path) {
    const char *resolved = call_resolve(call, path);
    const char *copy = arena_own(
        call->arena, inputs_read(session_inputs(call->runner->session), resolved, path, call->runner->depth),
        g_free);
    if (copy && !g_file_test(copy, G_FILE_TEST_EXISTS))
        return refuse_null(call->ctx,
                           "`%s` was written over after it was read here, and its copy `%s` is gone; to read "
                           "the file as it is now, remove the line `set kept`",
                           path, copy);
    if (copy)
        return copy;
    int64_t first_run = call->runner->source->first_run;
    struct stat file;
    if (first_run && call->result->warning_count == 0 && stat(resolved, &file) == 0 &&
        file.st_mtime > first_run)
        result_warn(call->result, CHANGED_FILE,
                    "`%s` was written after the resumed run began, so it may not hold what was read then.",
                    path);
    return resolved;
}

/* The user's own file is written even if the journal has to go without. */
static bool keep_for_replay(const Call *call, const char *path, const char *resolved) {
    if (inputs_keep(call->ctx, session_inputs(call->runner->session), resolved))
        return true;
    result_warn(call->result, "not_kept",
                "The journal will not replay, as the old `%s` could not be kept for it: %s.", path,
                call->ctx->error.message);
    return context_recover(call->ctx);
}

const char *call_output_path(const Call *call, const char *path) {
    if (call->runner->collector)
        return refuse_null(call->ctx,
                           "a pass of `repeat` leaves only what it collects, so it cannot write `%s`; write "
                           "it after the block, or use `for`",
                           path);
    call->workspace->writes = true;
    if (call->workspace->script.writes_nothing) {
        result_note(call->result, "`%s` was not written, as `set write=false` is in force.", path);
        return OUTPUT_NOWHERE;
    }
    if (session_is_read_only(call->runner->session))
        return refuse_null(call->ctx,
                           "`%s` was not written, as quadrat was started with --read-only; start it without "
                           "that to write files",
                           path);
    const char *resolved = call_resolve(call, path);
    bool replaces = command_option(call->statement->command, "replace") && option_flag(call, "replace");
    Provenance *provenance = record_provenance(session_record(call->runner->session));
    if (replaces && !provenance_before_writing(call->ctx, provenance, resolved))
        return NULL;
    return !replaces || keep_for_replay(call, path, resolved) ? resolved : NULL;
}

static void note_unknown_level(const Call *call, const Node *name, const Node *level) {
    const Column *column = name->kind == NODE_NAME ? table_column(call->scope.table, name->name) : NULL;
    const char *text = level->kind == NODE_VALUE ? level->value.text : NULL;
    if (!column || column->type != TYPE_FACTOR || !text || levels_find(column->levels, text) != NO_LEVEL)
        return;
    Suggestion near = {.typed = text};
    levels_suggest(column->levels, &near);
    result_note(call->result, "No row has `%s` as its `%s`%s", text, name->name, suggestion_text(&near, "."));
}

void call_note_unknown_levels(const Call *call, const Node *condition) {
    const Node *const *parts = condition->children;
    if (node_is(condition, OP_EQUAL) || node_is(condition, OP_UNEQUAL)) {
        note_unknown_level(call, parts[0], parts[1]);
        note_unknown_level(call, parts[1], parts[0]);
    } else if (node_is(condition, OP_IN)) {
        for (size_t i = 0; parts[1]->kind == NODE_LIST && i < parts[1]->count; i++)
            note_unknown_level(call, parts[0], parts[1]->children[i]);
    } else
        for (size_t i = 0; i < condition->count; i++)
            call_note_unknown_levels(call, parts[i]);
}
