#include "command/call.h"
#include "frame/builder.h"

static const char *contents(const Call *call, const Binding *binding) {
    const Result *result = binding->result;
    if (!result)
        return arena_text(call->arena, value_label_or_na(binding->value, &(NumberText){0}));
    if (result->data)
        return arena_printf(call->arena, "%zu × %zu", result->data->rows, result->data->count);
    return result_first_heading(result, NULL);
}

static bool run(Call *call) {
    g_autoptr(GPtrArray) bindings = names_list(call->scope.names);
    g_autoptr(Builder) rows = builder_new(call->ctx, "name:text kind:text contents:text");
    for (size_t i = 0; i < bindings->len; i++) {
        const Binding *binding = bindings->pdata[i];
        builder_text(rows, binding->name);
        builder_text(rows, !binding->result        ? "scalar"
                           : binding->result->data ? "data"
                                                   : binding->result->command);
        builder_text(rows, contents(call, binding));
    }
    const Table *table = call->workspace->table;
    const char *name = call->workspace->table_name;
    if (table)
        result_say(call->result, "The current table%s%s is %zu × %zu.", name ? ", from " : "",
                   name ? arena_printf(call->arena, "%s,", name) : "", table->rows, table->count);
    if (bindings->len > 0)
        return result_show_table(call->result, "objects", builder_finish(rows),
                                 (TableStyle){.most_rows = 200});
    result_say(call->result, "Nothing has a name yet; `m = lm y ~ x` names a result.");
    return result_table(call->result, "objects", builder_finish(rows));
}

const Command objects_command = {
    .name = "objects",
    .summary = "list the named tables, results and scalars",
    .run = run,
};
