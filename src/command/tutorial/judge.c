#include "command/tutorial/judge.h"

#include "command/tutorial/likeness.h"

/* Each of these gives a sentence, or NULL if nothing is amiss. */

/* The student's own extra columns are no fault, but those of `before` that `wanted` lacks had to go. */
static const char *table_fault(Context *ctx, Arena *arena, const Table *got, const Table *wanted,
                               const Table *before) {
    if (!got || !wanted)
        return wanted ? "No table is open." : NULL;
    if (got->rows != wanted->rows)
        return arena_printf(arena, "The table has %zu row%s, and should have %zu.", got->rows,
                            text_plural(got->rows), wanted->rows);
    for (size_t i = 0; i < wanted->count; i++) {
        const char *name = table_name(wanted, i);
        const Column *column = table_column(got, name);
        if (!column)
            return arena_printf(arena, "The table has no column `%s`.", name);
        if (!like_column(ctx, column, wanted->columns[i]))
            return arena_printf(arena, "The values of `%s`, or their order, are not those asked for.", name);
    }
    for (size_t i = 0; before && i < before->count; i++) {
        const char *name = table_name(before, i);
        if (table_column(got, name) && !table_column(wanted, name))
            return arena_printf(arena, "The table still has the column `%s`.", name);
    }
    return NULL;
}

/* Sizes are a clue that does not give the answer away. */
static const char *unlikeness(Arena *arena, const Result *got, const Result *wanted) {
    const Value *used = result_find_value(got, "n"), *to_use = result_find_value(wanted, "n");
    if (used && to_use && !like_value(*used, *to_use))
        return arena_printf(arena, "That has n = %s, and should have n = %s.", NUMBER(used->number),
                            NUMBER(to_use->number));
    for (const NamedTable *named = wanted->tables; named && named < wanted->tables + wanted->table_count;
         named++) {
        const Table *table = result_find_table(got, named->name);
        if (table && table->rows != named->table->rows)
            return arena_printf(arena, "That has %zu row%s of %s, and should have %zu.", table->rows,
                                text_plural(table->rows), named->name, named->table->rows);
    }
    return "That is not the result asked for.";
}

static const char *result_fault(Context *ctx, Arena *arena, const Result *got, const Result *wanted) {
    if (wanted->data)
        return got->data ? table_fault(ctx, arena, got->data, wanted->data, got->data) : "That is no table.";
    return like_result(ctx, got, wanted) ? NULL : unlikeness(arena, got, wanted);
}

static const char *name_fault(Context *ctx, Arena *arena, const Binding *got, const Binding *wanted,
                              const Result *latest) {
    if (!wanted->result)
        return got && !got->result && like_value(got->value, wanted->value)
                   ? NULL
                   : arena_printf(arena, "No scalar `%s` has the value asked for.", wanted->name);
    if (got && got->result && !result_fault(ctx, arena, got->result, wanted->result))
        return NULL;
    const char *fault = result_fault(ctx, arena, latest, wanted->result);
    return fault ? fault
                 : arena_printf(arena, "The result is right, but it needs its name: put `%s =` in front.",
                                wanted->name);
}

static bool is_new(const Binding *binding, const Workspace *before) {
    const Binding *old = names_find(&before->names, binding->name);
    return !old || old->result != binding->result ||
           (!old->result && !like_value(old->value, binding->value));
}

static const char *answer_fault(const Runner *runner, Arena *arena, const Step *step, const Result *result) {
    const Workspace *got = runner->workspace, *wanted = step->answer.after;
    bool leaves_mark = wanted->table != step->before->table;
    const char *fault =
        leaves_mark ? table_fault(runner->ctx, arena, got->table, wanted->table, step->before->table) : NULL;
    for (size_t i = 0; !fault && i < wanted->names.count; i++) {
        const Binding *binding = &wanted->names.bindings[i];
        if (!is_new(binding, step->before))
            continue;
        leaves_mark = true;
        fault = name_fault(runner->ctx, arena, names_find(&got->names, binding->name), binding, result);
    }
    return leaves_mark ? fault : result_fault(runner->ctx, arena, result, step->answer.outcome.result);
}

static const char *check_fault(const Runner *runner, Arena *arena, const Lesson *lesson, const Step *step) {
    g_auto(Workspace) layer = workspace_layer(runner->workspace);
    Runner checker = {runner->ctx, runner->session, &layer, &lesson->source, .in_lesson = true};
    for (size_t i = 0; i < step->check_count; i++) {
        g_autoptr(Result) held = runner_execute(&checker, step->checks[i], &(Outcome){0}, arena);
        if (held)
            continue;
        const char *message = runner->ctx->error.message;
        char *fault = arena_printf(arena, "%s%s", message,
                                   strchr(".?!", message[MAX(strlen(message), 1) - 1]) ? "" : ".");
        *fault = g_ascii_toupper(*fault);
        error_clear(&runner->ctx->error);
        return fault;
    }
    return NULL;
}

Verdict judge_step(const Runner *runner, Arena *arena, const Lesson *lesson, const Step *step,
                   const Result *result) {
    Context *ctx = runner->ctx;
    const char *fault = step->check_count ? check_fault(runner, arena, lesson, step)
                                          : answer_fault(runner, arena, step, result);
    Verdict verdict = {.right = !fault};
    if (fault && text_equal(result->command, step->answer.outcome.result->command))
        verdict.fault = fault;
    /* The student's own columns can spoil a result too, as that of `list`. */
    const Table *table = runner->workspace->table;
    bool extras_matter = verdict.fault && !result->data;
    verdict.table_strayed =
        fault && table_fault(ctx, arena, table, step->before->table, extras_matter ? table : NULL);
    if (ctx->error.message)
        verdict = (Verdict){.fault = arena_printf(arena, "It could not be judged: %s.", ctx->error.message)};
    error_clear(&ctx->error);
    return verdict;
}
