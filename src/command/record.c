#include "command/record.h"

#include "command/journal.h"
#include "io/write_file.h"
#include "render/prose.h"

#include <stdio.h>

enum { MOST_HELD = 10000, MOST_IN_LOOP = 1000, MOST_MEGABYTES = 200, MEMORY_SHARE = 8 };

static const struct {
    const char *extension;
    const Markup *markup;
} formats[] = {{".html", &html_report_markup}, {".md", &markdown_report_markup}};

enum { FORMAT_COUNT = G_N_ELEMENTS(formats) };

typedef struct {
    enum { ENTRY_COMMENTS, ENTRY_STATEMENT, ENTRY_RESULT, ENTRY_NOTE, ENTRY_ERROR } kind;
    char *text;
    Result *result;
    TextOptions options;
} Entry;

struct Record {
    GArray *entries;
    struct {
        Document *document;
        size_t entries; /* that are in it */
    } typeset[FORMAT_COUNT];
    Provenance *provenance;
    char *title;
    bool begun;     /* a comment or a statement has come, so the title is settled */
    size_t in_loop; /* results of the loop under way */
};

static bool asks_for_report(const Statement *statement) {
    for (size_t i = 0; i < statement->body_count; i++)
        if (asks_for_report(statement->body[i]))
            return true;
    const Command *command = statement->command;
    return command && (text_equal(command->name, "report") || text_equal(command->name, "run"));
}

bool record_may_be_needed(const char *script) {
    Reader reader = {.commands = all_commands, .text = script};
    for (bool named = strstr(script, "report") || strstr(script, "run"); named;) {
        g_autoptr(Arena) arena = arena_new();
        Context ctx = {0};
        const Statement *statement = reader_next(&ctx, arena, &reader);
        error_clear(&ctx.error);
        if (!statement || asks_for_report(statement))
            return statement;
    }
    return false;
}

static void clear_entry(void *data) {
    Entry *entry = data;
    g_free(entry->text);
    result_unref(entry->result);
}

Record *record_new(void) {
    Record *record = g_new0(Record, 1);
    record->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(record->entries, clear_entry);
    for (size_t format = 0; format < FORMAT_COUNT; format++)
        record->typeset[format].document = document_new(formats[format].markup, NULL, 0);
    record->provenance = provenance_new();
    return record;
}

void record_free(Record *record) {
    if (!record)
        return;
    g_array_unref(record->entries);
    for (size_t format = 0; format < FORMAT_COUNT; format++)
        document_free(record->typeset[format].document);
    provenance_free(record->provenance);
    g_free(record->title);
    g_free(record);
}

Provenance *record_provenance(const Record *record) {
    return record ? record->provenance : NULL;
}

static void add_entry(Record *record, Entry entry) {
    g_array_append_val(record->entries, entry);
}

static bool ends_with_statement(const Record *record) {
    size_t count = record->entries->len;
    return count > 0 && g_array_index(record->entries, Entry, count - 1).kind == ENTRY_STATEMENT;
}

void record_source(Record *record, const Source *source) {
    if (!record || !source->folder || source->first_run)
        return;
    g_autofree char *name = g_filename_display_basename(source->name);
    provenance_add_file(record->provenance, name, source->name);
    if (!record->begun && !record->title)
        record->title = g_steal_pointer(&name);
}

static void add_comments(Record *record, const char *comments) {
    char *title = record->begun ? NULL : prose_title(comments, &comments);
    if (title) {
        g_free(record->title);
        record->title = title;
    }
    record->begun = true;
    add_entry(record, (Entry){ENTRY_COMMENTS, g_strdup(comments)});
}

/* The length of a comment that follows on the same line, with the spaces before it. */
static size_t trailing_comment(const char *after) {
    return after[strspn(after, " \t;")] == '#' ? strcspn(after, "\r\n") : 0;
}

void record_statement(Record *record, const Source *source, size_t from, const Statement *statement) {
    if (!record)
        return;
    const char *text = source->text;
    if (from > 0 || journal_version(text))
        from += from > 0 ? trailing_comment(text + from) : strcspn(text, "\n");
    size_t to = statement ? statement->span.start : from + strlen(text + from);
    g_autofree char *between = g_strndup(text + from, MAX(to, from) - from);
    if (strchr(between, '#'))
        add_comments(record, between);
    if (!statement)
        return;
    size_t end = MAX(statement->span.end, to);
    record->begun = true;
    add_entry(record,
              (Entry){ENTRY_STATEMENT, g_strndup(text + to, end - to + trailing_comment(text + end))});
}

static bool put_entry(Context *ctx, Document *document, const Entry *entry) {
    if (entry->kind == ENTRY_RESULT)
        return document_add_shown(ctx, document, entry->result, entry->options);
    if (entry->kind == ENTRY_COMMENTS)
        prose_add(document, entry->text);
    else if (entry->kind == ENTRY_STATEMENT)
        document_add_statement(document, entry->text);
    else
        document_add_paragraph(document, entry->kind == ENTRY_NOTE ? ROLE_NOTE : ROLE_ERROR, entry->text);
    return true;
}

static bool is_too_long(const Document *document) {
    return document->text->len > (size_t)MOST_MEGABYTES << 20;
}

/* Typesets the entries before `end` that a format lacks. One that fails leaves no trace. */
static bool catch_up(Context *ctx, Record *record, size_t format, size_t end) {
    Document *document = record->typeset[format].document;
    for (size_t *next = &record->typeset[format].entries; *next < end; ++*next) {
        Document before = *document;
        size_t length = document->text->len;
        if (context_progress(ctx, *next, end) &&
            (is_too_long(document) ||
             put_entry(ctx, document, &g_array_index(record->entries, Entry, *next))))
            continue;
        *document = before;
        g_string_truncate(document->text, length);
        return false;
    }
    return true;
}

static void release_results(const Context *outer, Record *record) {
    Context ctx = {outer->budget, outer->monitor, outer->threads, .inside_loop = true};
    bool typeset = true;
    for (size_t format = 0; typeset && format < FORMAT_COUNT; format++)
        typeset = catch_up(&ctx, record, format, record->entries->len);
    error_clear(&ctx.error);
    for (size_t format = 0; typeset && format < FORMAT_COUNT; format++)
        record->typeset[format].entries = 0;
    if (typeset)
        g_array_set_size(record->entries, 0);
}

bool outcome_shows_anything(const Outcome *outcome) {
    const Result *result = outcome->result;
    bool shows = result->note_count > 0;
    for (size_t i = 0; i < result->block_count; i++)
        shows |= !outcome->in_loop || result->blocks[i].kind != BLOCK_STATUS;
    return result->warning_count > 0 || (shows && !outcome->quiet);
}

/* A data command mostly shows one line, for which its table need not be kept. */
static Result *shown_part(const Result *result) {
    if (!result->data || result->block_count != 1 || result->blocks->kind != BLOCK_STATUS ||
        result->warning_count > 0)
        return result_ref(result);
    Result *shown = result_new(result->command);
    result_status(shown, "%s", result->blocks->text);
    for (size_t i = 0; i < result->note_count; i++)
        result_note(shown, "%s", result->notes[i]);
    return shown;
}

static void end_loop(Record *record) {
    if (record->in_loop > MOST_IN_LOOP)
        add_entry(record, (Entry){ENTRY_NOTE, g_strdup_printf("… and %zu more from this loop",
                                                              record->in_loop - MOST_IN_LOOP)});
    record->in_loop = 0;
}

void record_outcome(Context *ctx, Record *record, const Outcome *outcome) {
    if (!record)
        return;
    if (!outcome->in_loop)
        end_loop(record);
    const Result *result = outcome->result;
    const Value *seed =
        result && text_equal(result->command, "seed") ? result_find_value(result, "seed") : NULL;
    if (seed)
        provenance_add_seed(record->provenance, seed->number);
    if (!result)
        add_entry(record, (Entry){ENTRY_ERROR, g_strdup(outcome->error->message)});
    else if (outcome_shows_anything(outcome) && (!outcome->in_loop || ++record->in_loop <= MOST_IN_LOOP))
        add_entry(record, (Entry){ENTRY_RESULT,
                                  NULL,
                                  shown_part(result),
                                  {outcome->digits, outcome->quiet, outcome->in_loop}});
    if (record->entries->len > MOST_HELD || ctx->budget->used > ctx->budget->limit / MEMORY_SHARE)
        release_results(ctx, record);
}

static size_t format_of(const char *name) {
    size_t format = 0;
    while (format < FORMAT_COUNT && !has_extension(name, formats[format].extension))
        format++;
    return format;
}

/* Or empty, or absent. */
static bool is_report(const char *path) {
    char start[64] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return length == 0 || strstr(start, REPORT_SIGNATURE);
}

static bool may_write(Context *ctx, const Record *record, ReportFile file) {
    if (format_of(file.name) == FORMAT_COUNT)
        return refuse(ctx, "`%s` names no format for a report; end it in .html or .md", file.name);
    if (provenance_has_read(record->provenance, file.path))
        return refuse(ctx, "`%s` is a script or data of this run; give the report another name", file.name);
    return file.replacing != REPORT_OVER_REPORT || is_report(file.path) ||
           refuse(ctx, "`%s` exists, and is not a report; remove it, or give the report another name",
                  file.name);
}

bool record_check_report(Context *ctx, const Record *record, ReportFile file) {
    g_autoptr(OutputFile) output =
        may_write(ctx, record, file) ? output_open(ctx, file.path, file.replacing != REPORT_NEW) : NULL;
    return output;
}

bool record_write_report(Context *ctx, Record *record, ReportFile file) {
    if (!record_check_report(ctx, record, file))
        return false;
    size_t format = format_of(file.name);
    size_t end = record->entries->len - (file.without_last && ends_with_statement(record));
    if (!catch_up(ctx, record, format, end))
        return false;
    const Document *body = record->typeset[format].document;
    if (is_too_long(body))
        return refuse(ctx, "the report would be over %d MB; show less, with `quiet`", MOST_MEGABYTES);
    const char *title = record->title ? record->title : "Report";
    g_autoptr(Document) document = document_new(body->markup, title, body->digits);
    document_add_paragraph(document, ROLE_TITLE, title);
    g_string_append_c(document->text, '\n');
    g_string_append_len(document->text, body->text->str, (gssize)body->text->len);
    if (!provenance_put(ctx, record->provenance, document))
        return false;
    const GString *text = document_finish(document);
    return write_whole_file(ctx, file.path, file.replacing != REPORT_NEW, text->str, text->len);
}
