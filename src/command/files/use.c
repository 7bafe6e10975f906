#include "command/call.h"
#include "command/embedded.h"
#include "io/read.h"
#include "lang/reference.h"

static Table *open_source(Call *call, const Node *node) {
    const Binding *binding = node->kind == NODE_NAME ? names_find(call->scope.names, node->name) : NULL;
    if (node->kind == NODE_MEMBER || (binding && binding->result)) {
        call->table_name = node_text(call->arena, node);
        return table_ref(reference_table(&call->scope, node));
    }
    const char *name = call->table_name = eval_text(&call->scope, node);
    const Embedded *set = name ? embedded_find(embedded_data_sets, name) : NULL;
    if (set)
        return read_text(call->ctx, set->text, set->length, 0);
    return name ? read_file(call->ctx, call_path(call, name)) : NULL;
}

static Table *label_rows(const Call *call, const Table *table, const char *name) {
    size_t labels = table_require(call->ctx, table, name);
    g_autoptr(Table) made = labels == NO_COLUMN ? NULL : table_on_rows(call->ctx, table, NULL);
    for (size_t i = 0; made && i < table->count; i++)
        if (i == labels)
            table_set_labels(made, name, column_ref(table->columns[i]));
        else if (!table_set(call->ctx, made, table_name(table, i), column_ref(table->columns[i])))
            return NULL;
    return g_steal_pointer(&made);
}

static bool run(Call *call) {
    g_autoptr(Table) table = open_source(call, call->arguments[0]);
    const char *labels = option_text(call, "labels");
    return table && call_give_table(call, labels ? label_rows(call, table, labels) : table_ref(table),
                                    call->table_name);
}

static const Option options[] = {
    {"labels", OPTION_NAME, .summary = "the column that names the rows"},
    {0},
};

const Command use_command = {
    .name = "use",
    .usage = "NAME | \"FILE\"",
    .summary = "open a file, a built-in data set or a named table",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = OPENS_TABLE,
    .takes = TAKES_FILES | TAKES_TABLES,
    .options = options,
    .run = run,
};
