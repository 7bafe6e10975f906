#include "command/imputed.h"

#include "model/model.h"
#include "model/pool_report.h"
#include "multivar/chained.h"
#include "result/stack.h"

typedef struct {
    const Imputations *imputations;
    const char *filled, *outside; /* the first column named that was imputed, and that took no part */
} Mentions;

static void note_mention(const Node *name, void *data) {
    Mentions *mentions = data;
    const Imputations *imputations = mentions->imputations;
    if (!mentions->filled && imputations_fill(imputations, name->name))
        mentions->filled = name->name;
    if (!mentions->outside && table_find(imputations->source, name->name) != NO_COLUMN &&
        table_find(imputations->model, name->name) == NO_COLUMN)
        mentions->outside = name->name;
}

static Mentions mentions_in(const Call *call, const Node *node) {
    Mentions mentions = {call->imputations};
    if (node)
        node_each_name(node, note_mention, &mentions);
    return mentions;
}

static bool require_fixed_rows(const Call *call, const Node *node, const char *user) {
    const char *filled = mentions_in(call, node).filled;
    return !filled || refuse_at(call->ctx, node->span,
                                "`%s` was imputed, so `%s` would choose other rows in each imputation; use a "
                                "complete column, or make it a term",
                                filled, user);
}

bool imputed_choose(Call *call) {
    const Node *data = option_node(call, "data");
    const Result *named =
        data && data->kind == NODE_NAME ? names_find_result(call->scope.names, data->name) : NULL;
    if (!named || named->kind != &imputations_kind)
        return true;
    const Command *command = call->statement->command;
    call->imputations = named->object;
    call->scope.table = call->imputations->source;
    if (!(command->traits & EACH_GROUP))
        return refuse_at(call->ctx, data->span,
                         "`%s` is %zu imputations, and `%s` works on one table; fit a model to them, or look "
                         "at one of them with data=%s$first",
                         data->name, call->imputations->count, command->name, data->name);
    return require_fixed_rows(call, call->statement->condition, "if") &&
           require_fixed_rows(call, option_node(call, "by"), "by");
}

typedef struct {
    const Call *call;
    uint64_t random_key;
    Result **parts;
} Runs;

static bool run_one(Context *ctx, void *data, size_t index) {
    const Runs *runs = data;
    g_autoptr(Arena) arena = arena_new();
    Random random = random_stream(runs->random_key, index);
    Call call = call_apart(runs->call, ctx, arena, &random);
    runs->parts[index] = call.result;
    return (call.scope.table = table_keep(arena, imputations_table(ctx, call.imputations, index))) &&
           (call.statement->command->run(&call) ||
            (index > 0 && context_prefix(ctx, "in imputation %zu: ", index + 1)));
}

static bool pool(Call *call, Result *const *parts) {
    if (((const Model *)parts[0]->object)->distances)
        return refuse(call->ctx, "a distance term has other axes in each imputation, so its fits cannot be "
                                 "pooled; fit `a:b` in its place, or fit without the imputations");
    if (!pool_report(call->ctx, parts, call->imputations->count, call->result))
        return false;
    Mentions mentions = mentions_in(call, call->arguments[0]);
    if (mentions.filled && mentions.outside)
        result_note(call->result,
                    "`%s` took no part in the imputation, so its tie to the imputed columns is understated. "
                    "Impute again with it among the columns.",
                    mentions.outside);
    return true;
}

static Result *part_at(Context *ctx, void *parts, size_t index) {
    (void)ctx;
    return result_ref(((Result **)parts)[index]);
}

static bool stack(Call *call, Result *const *parts) {
    if (option_given(call, "by"))
        return refuse_at(call->ctx, option_span(call, "by"),
                         "`%s` is not pooled, so it gives a result for each imputation, and cannot take `by` "
                         "as well; choose a group with `if`",
                         call->result->command);
    g_autoptr(Table) keys = table_new(call->imputations->count);
    double *numbers = table_add_numbers(call->ctx, keys, "imputation");
    for (size_t k = 0; numbers && k < keys->rows; k++) {
        numbers[k] = (double)k + 1;
        parts[k]->aligned = NULL;
    }
    result_note(call->result, "These are not pooled: each treats its imputed values as data, and so claims "
                              "too much precision. A model such as `lm` is pooled.");
    return numbers && result_stack(call->ctx, call->result, keys, 0, part_at, (void *)parts);
}

bool imputed_run(Call *call) {
    if (!call->imputations)
        return call->statement->command->run(call);
    size_t count = call->imputations->count;
    Runs runs = {call, random_bits(call->scope.random), arena_make(call->arena, Result *, count)};
    double work = (double)count * (3e4 + 100.0 * (double)call->scope.table->rows);
    bool ok = parallel_for(call->ctx, count, work, run_one, &runs) &&
              (runs.parts[0]->kind == &model_result_kind ? pool : stack)(call, runs.parts);
    for (size_t k = 0; k < count; k++)
        result_unref(runs.parts[k]);
    return ok;
}
