#include "model/tabulate.h"
#include "command/model/models.h"

/* In Stata, this is the command that counts. */
static bool check_is_no_column(const Call *call, const Node *node) {
    const Table *table = call->scope.table;
    if (node->kind != NODE_NAME || names_find(call->scope.names, node->name) || !table ||
        !table_column(table, node->name))
        return true;
    return refuse_at(
        call->ctx, node->span,
        "`tabulate` sets models side by side, but `%s` is a column; to count rows, use `table %s ...`",
        node->name, node->name);
}

static bool run(Call *call) {
    if (call->argument_count > 0 && !check_is_no_column(call, call->arguments[0]))
        return false;
    size_t count = MAX(call->argument_count, 1);
    NamedModel *models = arena_make(call->arena, NamedModel, count);
    for (size_t i = 0; i < count; i++) {
        const Result *fit = call_result(call, i, &model_result_kind, &models[i].name);
        if (!fit)
            return false;
        models[i].model = fit->object;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal(models[earlier].name, models[i].name))
                return refuse_at(call->ctx, call->arguments[i]->span, "`%s` is named twice; name it once",
                                 models[i].name);
    }
    TabulateOptions options = {option_flag(call, "ratios"), (int)option_number(call, "digits"),
                               option_number(call, "level")};
    return tabulate_report(call->ctx, models, count, options, call->result);
}

static const Option options[] = {
    {"ratios", OPTION_FLAG, .summary = "show odds or rate ratios in place of the coefficients"},
    {"digits", OPTION_WHOLE, "decimals in each estimate", .fallback = 2, .low = 0, .high = 15},
    {0},
};

const Command tabulate_command = {
    .name = "tabulate",
    .usage = "[MODEL ...]",
    .summary = "set models side by side, for a paper",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = MANY,
    .traits = INTERVALS | ON_POOLED,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
