#include "base/text.h"
#include "command/call.h"
#include "io/write_file.h"
#include "io/write_table.h"
#include "lang/reference.h"
#include "render/document.h"

typedef struct {
    const char *extension;
    TableWriter writer;   /* of a data file */
    const Markup *markup; /* of a typeset one; a script has neither */
} Format;

static const Format formats[] = {
    {".csv", write_csv},
    {".tsv", write_tsv},
    {".xlsx", write_xlsx},
    {".sav", write_sav},
    {".dta", write_dta},
    {".md", .markup = &markdown_markup},
    {".html", .markup = &html_markup},
    {".tex", .markup = &latex_markup},
    {".qd"},
};

typedef struct {
    const char *name; /* as it was written */
    const char *path;
    const Format *format;
    bool replace;
} Target;

static const Format *format_of(const Call *call, const char *name) {
    const char *extensions[G_N_ELEMENTS(formats)];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        extensions[i] = formats[i].extension;
        if (has_extension(name, extensions[i]))
            return &formats[i];
    }
    g_autofree char *list = text_list(extensions, G_N_ELEMENTS(formats), "", "or");
    return refuse_null_at(call->ctx, call->arguments[0]->span,
                          "the name `%s` does not end in a format that can be saved; end it in %s", name,
                          list);
}

/* A copy that is there already is the same, as each has a name of its own. */
static bool save_kept_inputs(const Call *call, const GPtrArray *kept, const char *folder) {
    g_mkdir_with_parents(folder, 0700);
    for (size_t i = 0; i < kept->len; i++) {
        const Input *input = kept->pdata[i];
        g_autofree char *from = input_whereabouts(input);
        g_autofree char *to = g_build_filename(folder, input->name, NULL);
        if (g_file_test(to, G_FILE_TEST_EXISTS))
            continue;
        if (!g_file_test(from, G_FILE_TEST_EXISTS))
            result_warn(call->result, "not_kept", "The script will not replay, as the old `%s` is gone.",
                        input->path);
        else if (!copy_whole_file(call->ctx, from, to))
            return false;
    }
    return true;
}

static bool save_script(const Call *call, Target target) {
    if (call_chooses_rows(call))
        return refuse(call->ctx, "a .qd file holds statements, not rows; remove `if` and `data`");
    const Journal *journal = session_journal(call->runner->session);
    g_autoptr(GPtrArray) history = journal_statements(journal);
    g_autofree char *folder = g_path_get_dirname(target.path);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *name = g_path_get_basename(target.path);
    const char *copies = arena_printf(call->arena, "%.*s.kept", (int)(strrchr(name, '.') - name), name);
    journal_write(journal, &(JournalMark){session_folder(call->runner->session, folder), copies}, script);
    result_number(call->result, "statements", history->len);
    result_status(call->result, "Saved %s: %u statement%s", target.name, history->len,
                  text_plural(history->len));
    g_autoptr(GPtrArray) kept = journal_kept_inputs(journal);
    if (kept->len > 0)
        result_note(call->result,
                    "Keep the folder `%s` beside it: that has the earlier contents of the files that were "
                    "written over.",
                    copies);
    g_autoptr(OutputFile) file = output_open(call->ctx, target.path, target.replace);
    return file && output_write(call->ctx, file, script->str, script->len) &&
           (kept->len == 0 ||
            save_kept_inputs(call, kept, arena_printf(call->arena, "%s/%s", folder, copies))) &&
           output_commit(call->ctx, file);
}

static Document *new_document(const Call *call, Target target, const char *title) {
    int digits = option_given(call, "digits") ? (int)option_number(call, "digits") : call->workspace->digits;
    return arena_own(call->arena, document_new(target.format->markup, title, digits), document_free);
}

static bool save_document(const Call *call, Target target, Document *document) {
    const GString *text = document_finish(document);
    return write_whole_file(call->ctx, target.path, target.replace, text->str, text->len);
}

static bool save_result(const Call *call, Target target, const Node *data) {
    if (!target.format->markup) /* a data file holds one table, and this refusal names the result's */
        return reference_table(&call->scope, data);
    const Result *result = reference_result(&call->scope, data);
    Document *document = new_document(call, target, data->name);
    result_status(call->result, "Saved %s: the result %s", target.name, data->name);
    return result && document_add_result(call->ctx, document, result) &&
           save_document(call, target, document);
}

/* A result's table keeps the headings and formats that it is printed with, and has all its columns. */
static TableStyle style_of(const Call *call, const Node *data) {
    if (!data || data->kind != NODE_MEMBER)
        return (TableStyle){.data = true};
    const Result *result = reference_result(&call->scope, data->children[0]);
    for (const Block *block = result->blocks; block < result->blocks + result->block_count; block++)
        if (block->table == call->scope.table) {
            TableStyle style = block->style;
            style.hidden = NULL;
            style.total_row &= !call->scope.rows;
            return style;
        }
    return (TableStyle){.own_units = true};
}

static bool save_data(const Call *call, Target target, const Table *table) {
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    if (!write_table(call->ctx, target.format->writer, table, target.path, target.replace, remarks))
        return false;
    if (table->labels)
        result_note(call->result,
                    "The row labels are the first column; `labels=%s` on `use` makes them labels again.",
                    table->labels_name);
    for (size_t i = 0; i < remarks->len; i++)
        result_note(call->result, "%s", (const char *)remarks->pdata[i]);
    return true;
}

static bool save_table(const Call *call, Target target, const Node *data) {
    g_autoptr(Table) table = table_take(call->ctx, call->scope.table, call->scope.rows);
    if (!table)
        return false;
    size_t columns = table->count + (table->labels != NULL);
    if (columns == 0)
        return refuse(call->ctx, "the table has no columns to save; add one with `let`");
    result_number(call->result, "rows", (double)table->rows);
    result_number(call->result, "columns", (double)table->count);
    result_status(call->result, "Saved %s: %zu row%s, %zu column%s", target.name, table->rows,
                  text_plural(table->rows), columns, text_plural(columns));
    if (target.format->writer)
        return save_data(call, target, table);
    Document *document = new_document(call, target, data ? node_text(call->arena, data) : target.name);
    return document_add_table(call->ctx, document, table, style_of(call, data)) &&
           save_document(call, target, document);
}

static bool run(Call *call) {
    Target target = {eval_text(&call->scope, call->arguments[0]), .replace = option_flag(call, "replace")};
    if (!target.name || !(target.format = format_of(call, target.name)) ||
        !(target.path = call_output_path(call, target.name)))
        return false;
    if (target.path == OUTPUT_NOWHERE)
        return true;
    if (option_given(call, "digits") && !target.format->markup)
        return refuse_at(call->ctx, option_span(call, "digits"),
                         "`digits` is for .md, .html and .tex, as other files keep every digit; remove it");
    if (!target.format->writer && !target.format->markup)
        return save_script(call, target);
    const Node *data = option_node(call, "data");
    if (data && !call->scope.table)
        return save_result(call, target, data);
    return scope_require_table(&call->scope, NO_SPAN) && save_table(call, target, data);
}

static const Option options[] = {
    {"replace", OPTION_FLAG, .summary = "write over a file that exists"},
    {"digits", OPTION_WHOLE, "significant digits in a typeset file", .low = 1, .high = 15},
    {0},
};

const Command save_command = {
    .name = "save",
    .usage = "\"FILE\"",
    .summary = "write a table, a result or the statements so far to a file",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL | ANY_DATA,
    .takes = TAKES_FILES,
    .options = options,
    .run = run,
};
