#include "render/json.h"

#include "result/deferred.h"
#include <jansson.h>

enum { FLUSH_AT = 1 << 16 };

static int append_bytes(const char *bytes, size_t length, void *out) {
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

static void put_text(GString *out, const char *text) {
    const char *at = text;
    while (g_ascii_isprint(*at) && *at != '"' && *at != '\\')
        at++;
    if (!*at) {
        g_string_append_c(g_string_append_len(g_string_append_c(out, '"'), text, at - text), '"');
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string_nocheck(valid);
    json_dump_callback(string, append_bytes, out, JSON_ENCODE_ANY);
    json_decref(string);
}

static void put_value(GString *out, Value value) {
    NumberText buffer;
    if (value_missing(value))
        g_string_append(out, "null");
    else if (value.type != TYPE_NUMBER || isinf(value.number))
        put_text(out, value_label(value, &buffer));
    else
        g_string_append(out, number_exact(&buffer, value.number));
}

/* A comma, unless a list or an object has just been opened; then the key, if there is one. */
static void put_next(GString *out, const char *key) {
    if (!strchr("[{", out->str[out->len - 1]))
        g_string_append_c(out, ',');
    if (key) {
        put_text(out, key);
        g_string_append_c(out, ':');
    }
}

static void put_member(GString *out, const char *key, Value value) {
    put_next(out, key);
    put_value(out, value);
}

static void open_member(GString *out, const char *key, char bracket) {
    put_next(out, key);
    g_string_append_c(out, bracket);
}

/* Keeps the last byte, which put_next looks at. */
static void flush(Output output, GString *out) {
    output.write(output.data, out->str, out->len - 1);
    g_string_erase(out, 0, (gssize)out->len - 1);
}

/* With `deferred`, the table is its outline. */
static void put_table(Output output, GString *out, const char *name, const Table *table,
                      const DeferredTable *deferred) {
    open_member(out, name, '{');
    open_member(out, "columns", '[');
    if (table->labels)
        put_member(out, NULL, value_text(table->labels_name));
    for (size_t i = 0; i < table->count; i++)
        put_member(out, NULL, value_text(table_name(table, i)));
    g_string_append(out, "],\"rows\":[");
    for (size_t row = 0; row < table->rows; row++) {
        open_member(out, NULL, '[');
        if (table->labels)
            put_member(out, NULL, column_value(table->labels, row));
        for (size_t i = 0; i < table->count; i++)
            put_member(out, NULL,
                       deferred ? deferred_value(deferred, row, i) : column_value(table->columns[i], row));
        g_string_append_c(out, ']');
        if (out->len > FLUSH_AT)
            flush(output, out);
    }
    g_string_append(out, "]}");
}

static void put_result(Output output, GString *out, JsonRecord record) {
    const Result *result = record.result;
    put_member(out, "command", value_text(result->command));
    if (record.name)
        put_member(out, "name", value_text(record.name));
    open_member(out, "values", '{');
    for (size_t i = 0; i < result->value_count; i++)
        put_member(out, result->values[i].name, result->values[i].value);
    g_string_append(out, "},\"tables\":{");
    for (size_t i = 0; !record.quiet && i < result->table_count; i++)
        put_table(output, out, result->tables[i].name, result->tables[i].table, NULL);
    for (size_t i = 0; !record.quiet && i < result->deferred_count; i++)
        put_table(output, out, result->deferred[i].name, result->deferred[i].outline, &result->deferred[i]);
    g_string_append(out, "},\"notes\":[");
    for (size_t i = 0; i < result->note_count; i++)
        put_member(out, NULL, value_text(result->notes[i]));
    g_string_append(out, "],\"warnings\":[");
    for (size_t i = 0; i < result->warning_count; i++) {
        open_member(out, NULL, '{');
        put_member(out, "code", value_text(result->warnings[i].code));
        put_member(out, "message", value_text(result->warnings[i].message));
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void put_error(GString *out, const Error *error) {
    open_member(out, "error", '{');
    put_member(out, "message", value_text(error->message));
    if (error->file)
        put_member(out, "file", value_text(error->file));
    if (error->line_text) {
        put_member(out, "line", value_number((double)error->line));
        put_member(out, "column", value_number((double)error_column(error)));
    }
    g_string_append_c(out, '}');
}

void json_record(Output output, JsonRecord record) {
    g_autoptr(GString) out = g_string_new("{");
    put_member(out, "line", value_number((double)record.line));
    if (record.result)
        put_result(output, out, record);
    else
        put_error(out, record.error);
    if (!isnan(record.seconds))
        put_member(out, "seconds", value_number(record.seconds));
    g_string_append(out, "}\n");
    output.write(output.data, out->str, out->len);
}
