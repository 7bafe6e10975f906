#include "command/embedded.h"
#include "command/files/opening.h"
#include "command/record.h"
#include "lang/reference.h"

/* An option that cannot act is a mistake. `suited` lists those that can, each between spaces. */
static bool check_options(const Call *call, const char *suited, const char *kind) {
    for (const Option *option = opening_options; option->name; option++)
        if (option_given(call, option->name) &&
            !strstr(suited, arena_printf(call->arena, " %s ", option->name)))
            return refuse_at(call->ctx, option_span(call, option->name),
                             "`%s` has no meaning for %s; take it out", option->name, kind);
    return true;
}

static bool check_file_options(const Call *call, ReadFormat format) {
    if (format == FORMAT_TEXT)
        return check_options(call, " encoding sep decimal header skip na labels ", "a text file");
    if (format == FORMAT_XLSX)
        return check_options(call, " sheet decimal header skip na labels ", "a workbook");
    return check_options(call, " encoding na labels ", "a file from SPSS, Stata or SAS");
}

static Provenance *provenance_of(const Call *call) {
    return record_provenance(session_record(call->runner->session));
}

static Table *read_noted(const Call *call, Reading *reading, const char *title, const char *path) {
    Table *table = read_file(reading, path);
    if (table)
        provenance_add_file(provenance_of(call), title, text_equal(path, "-") ? "/dev/stdin" : path);
    return table;
}

static bool open_file(Call *call, const char *file) {
    bool piped = text_equal(file, "-");
    const char *title = piped ? "standard input" : file;
    call->table_name = arena_own(call->arena, g_filename_display_basename(title), g_free);
    Reading reading;
    const char *path = piped ? file : call_path(call, file);
    return path && check_file_options(call, read_format(file)) &&
           opening_start(call, piped ? title : arena_printf(call->arena, "`%s`", file), &reading) &&
           opening_finish(call, &reading, read_noted(call, &reading, title, path), title);
}

static bool open_built_in(Call *call, const Embedded *set) {
    Reading reading = {call->ctx, call->arena, set->name};
    call->table_name = set->name;
    provenance_add_built_in(provenance_of(call), set);
    return check_options(call, " labels ", "a built-in data set") &&
           opening_finish(call, NULL, read_text(&reading, set->text, set->length), set->name);
}

static bool open_table(Call *call, const Node *node) {
    call->table_name = node_text(call->arena, node);
    return check_options(call, " labels ", "a table in the workspace") &&
           opening_finish(call, NULL, table_ref(reference_table(&call->scope, node)), call->table_name);
}

static bool refuse_unknown(const Call *call, const char *name) {
    Suggestion near = {.typed = name};
    names_suggest(call->scope.names, &near, false, true);
    for (const Embedded *set = embedded_data_sets; set->name; set++)
        suggestion_offer(&near, set->name);
    return refuse(
        call->ctx, "no table or data set `%s`%s", name,
        suggestion_text(&near, "; `datasets` lists the built-in ones, and a file's name goes in quotes"));
}

static bool open_source(Call *call, const Node *node) {
    const Binding *binding = node->kind == NODE_NAME ? names_find(call->scope.names, node->name) : NULL;
    if (node->kind == NODE_MEMBER || (binding && binding->result))
        return open_table(call, node);
    if (node->kind == NODE_BINARY)
        return refuse(call->ctx, "a file's name goes in quotes, as in use \"data/ponds.csv\"");
    const char *name = eval_text(&call->scope, node);
    if (!name)
        return false;
    bool bare = node->kind == NODE_NAME && !binding;
    bool on_disk = g_file_test(call_resolve(call, name), G_FILE_TEST_EXISTS);
    const Embedded *set = embedded_find(embedded_data_sets, name);
    if (set && (bare || !on_disk))
        return open_built_in(call, set);
    if (!bare && !on_disk && names_find_result(call->scope.names, name))
        return open_table(call, node_column(call->arena, node->span, name));
    return bare && !on_disk && !strchr(name, '.') ? refuse_unknown(call, name) : open_file(call, name);
}

static bool run(Call *call) {
    return open_source(call, call->arguments[0]) || context_place(call->ctx, call->arguments[0]->span);
}

const Command use_command = {
    .name = "use",
    .usage = "NAME | \"FILE\"",
    .summary = "open a file, a built-in data set or a named table",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = OPENS_TABLE,
    .takes = TAKES_FILES | TAKES_TABLES,
    .options = opening_options,
    .run = run,
};
