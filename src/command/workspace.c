#include "command/workspace.h"

enum { DEFAULT_DIGITS = 4 };

void workspace_init(Workspace *workspace) {
    *workspace = (Workspace){.digits = DEFAULT_DIGITS, .keeps_undo = true};
    workspace_seed(workspace, DEFAULT_SEED);
}

void workspace_seed(Workspace *workspace, uint64_t seed) {
    workspace->random = random_stream(seed, 0);
}

Workspace workspace_layer(Workspace *under) {
    return (Workspace){.under = under,
                       .names = {.under = &under->names},
                       .table = table_ref(under->table),
                       .table_name = g_strdup(under->table_name),
                       .random = under->random,
                       .digits = under->digits,
                       .script = under->script,
                       .keeps_undo = under->keeps_undo,
                       .lesson = under->lesson ? result_ref(under->lesson) : NULL,
                       .lesson_step = under->lesson_step};
}

static void clear_step(void *data) {
    UndoStep *step = data;
    table_unref(step->table);
    g_free(step->table_name);
    g_free(step->statement);
}

static void clear_recent(Recent *recent) {
    result_unref(recent->result);
    g_free(recent->name);
}

void workspace_clear(Workspace *workspace) {
    names_clear(&workspace->names);
    table_unref(workspace->table);
    g_free(workspace->table_name);
    g_clear_pointer(&workspace->steps, g_array_unref);
    for (size_t i = 0; i < workspace->recent_count; i++)
        clear_recent(&workspace->recent[i]);
    g_free(workspace->recent);
    result_unref(workspace->lesson);
}

static size_t step_count(const Workspace *workspace) {
    return workspace && workspace->steps ? workspace->steps->len : 0;
}

static UndoStep *step_at(const Workspace *workspace, size_t index) {
    return &g_array_index(workspace->steps, UndoStep, index);
}

/* A layer's first step stands for all of them once it is merged, so that one is the last to go. */
static void drop_oldest_step(Workspace *workspace) {
    g_array_remove_index(workspace->steps, workspace->under ? 1 : 0);
}

static void push_step(Workspace *workspace, const Table *table, const char *name, const char *statement,
                      size_t length) {
    if (!workspace->steps) {
        workspace->steps = g_array_new(FALSE, FALSE, sizeof(UndoStep));
        g_array_set_clear_func(workspace->steps, clear_step);
    }
    UndoStep step = {table_ref(table), g_strdup(name), g_strndup(statement, length)};
    g_array_append_val(workspace->steps, step);
    if (step_count(workspace) > MOST_UNDO_STEPS)
        drop_oldest_step(workspace);
}

static void replace_table(Workspace *workspace, const Table *table, const char *name) {
    if (table != workspace->table) {
        g_autoptr(Table) old = workspace->table;
        workspace->table = table_ref(table);
    }
    if (name != workspace->table_name) {
        g_free(workspace->table_name);
        workspace->table_name = g_strdup(name);
    }
}

void workspace_set_table(Workspace *workspace, const Table *table, const char *name, const char *statement,
                         size_t length) {
    if (workspace->keeps_undo)
        push_step(workspace, workspace->table, workspace->table_name, statement, length);
    replace_table(workspace, table, name ? name : workspace->table_name);
}

char *workspace_undo(Workspace *workspace) {
    size_t own = step_count(workspace);
    size_t under = workspace->keeps_undo ? step_count(workspace->under) - workspace->undone_under : 0;
    if (own + under == 0)
        return NULL;
    const UndoStep *step = own ? step_at(workspace, own - 1) : step_at(workspace->under, under - 1);
    char *statement = g_strdup(step->statement);
    replace_table(workspace, step->table, step->table_name);
    if (own)
        g_array_remove_index(workspace->steps, own - 1);
    else
        workspace->undone_under++;
    return statement;
}

bool workspace_forget_step(Workspace *layer) {
    if (step_count(layer->under) > layer->undone_under)
        drop_oldest_step(layer->under);
    else if (step_count(layer) > 1)
        drop_oldest_step(layer);
    else
        return false;
    return true;
}

static void merge_results(Workspace *into, const Workspace *from) {
    names_merge(&into->names, &from->names);
    for (size_t i = 0; i < from->recent_count; i++)
        workspace_remember(into, from->recent[i].result, from->recent[i].name);
    into->random = from->random;
}

void workspace_adopt(Workspace *workspace, const Workspace *other, const char *statement) {
    if (other->table && other->table != workspace->table)
        workspace_set_table(workspace, other->table, other->table_name, statement, strlen(statement));
    merge_results(workspace, other);
}

void workspace_commit(Workspace *layer, const char *statement, size_t length) {
    Workspace *under = layer->under;
    if (layer->undone_under)
        g_array_set_size(under->steps, step_count(under) - layer->undone_under);
    if (step_count(layer))
        push_step(under, step_at(layer, 0)->table, step_at(layer, 0)->table_name, statement, length);
    replace_table(under, layer->table, layer->table_name);
    merge_results(under, layer);
    under->digits = layer->digits;
    under->script = layer->script;
    result_unref(under->lesson);
    under->lesson = g_steal_pointer(&layer->lesson);
    under->lesson_step = layer->lesson_step;
}

void workspace_remember(Workspace *workspace, const Result *result, const char *name) {
    Recent latest = {result_ref(result), g_strdup(name)};
    size_t kept = 0;
    for (size_t i = 0; i < workspace->recent_count; i++)
        if (text_equal(workspace->recent[i].result->command, result->command))
            clear_recent(&workspace->recent[i]);
        else
            workspace->recent[kept++] = workspace->recent[i];
    workspace->recent = g_renew(Recent, workspace->recent, kept + 1);
    workspace->recent[kept] = latest;
    workspace->recent_count = kept + 1;
}

const Recent *workspace_latest_that(const Workspace *workspace, const ResultKind *kind,
                                    bool (*suits)(const Result *result)) {
    for (; workspace; workspace = workspace->under)
        for (size_t i = workspace->recent_count; i-- > 0;) {
            const Result *result = workspace->recent[i].result;
            if ((!kind || result->kind == kind) && (!suits || suits(result)))
                return &workspace->recent[i];
        }
    return NULL;
}

const Recent *workspace_latest(const Workspace *workspace, const ResultKind *kind) {
    return workspace_latest_that(workspace, kind, NULL);
}
