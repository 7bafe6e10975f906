#include "command/session/block.h"

static const Column *chosen_names(const Call *call) {
    Choice choice;
    if (!choice_resolve(&call->scope, call->arguments + 1, call->argument_count - 1, ANY_TYPE, "for",
                        &choice))
        return NULL;
    const char **names = arena_make(call->arena, const char *, choice.count);
    for (size_t i = 0; i < choice.count; i++)
        names[i] = table_name(call->scope.table, choice.at[i]);
    return column_keep(call->arena, column_of_texts(call->ctx, names, choice.count));
}

/* Whether a pass's value was written as a name, so that a lone {v} is the column of that name. */
static bool is_name(const Node *list, size_t index, Value value) {
    if (!list)
        return true;
    const Node *item = list->kind == NODE_LIST ? list->children[index] : list;
    return item->kind == NODE_NAME && value.text && text_equal(item->name, value.text);
}

static bool run_passes(Call *call) {
    const Statement *statement = call->statement;
    const char *variable = call->arguments[0]->name;
    const Column *values = statement->value ? eval_list(&call->scope, statement->value) : chosen_names(call);
    Runner runner = block_runner(call);
    runner.in_loop = true;
    g_auto(WarningTally) tally = {0};
    for (size_t pass = 0; values && pass < values->length; pass++) {
        Value value = column_value(values, pass);
        names_set_scalar(&call->workspace->names, variable, value, is_name(statement->value, pass, value));
        for (size_t i = 0; i < statement->body_count && !session_has_quit(runner.session); i++)
            if (!block_run(&runner, statement->body[i], pass, &tally))
                return context_prefix(call->ctx, "with %s = %s: ", variable,
                                      value_label_or_na(value, &(NumberText){0}));
        if (!context_progress(call->ctx, pass + 1, values->length))
            return false;
    }
    tally_report(&tally, call->result);
    call->result->warnings_shown = runner.sink;
    return values;
}

/* The loop's scalar ends with it: left behind, it would clash with a later column of that name. */
static bool run(Call *call) {
    Names *names = &call->workspace->names;
    const char *variable = call->arguments[0]->name;
    const Binding *found = names_find(names, variable);
    Binding hidden = found ? *found : (Binding){0};
    hidden.value.text = arena_text(call->arena, hidden.value.text);
    g_autoptr(Result) result = result_ref(hidden.result);
    if (!run_passes(call))
        return false;
    if (!found)
        names_remove(names, variable);
    else if (result)
        names_set_result(names, variable, result);
    else
        names_set_scalar(names, variable, hidden.value, hidden.names_column);
    return true;
}

const Command for_command = {
    .name = "for",
    .usage = "NAME in [VALUES]",
    .summary = "run the statements up to `end` once for each value or column",
    .syntax = SYNTAX_LOOP,
    .body = BODY_STATEMENTS,
    .fewest = 1,
    .most = MANY,
    .takes = TAKES_COLUMNS,
    .run = run,
};
