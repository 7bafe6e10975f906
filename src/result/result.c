#include "result/result.h"

#include "base/text.h"

const char *interval_headings(Arena *arena, double level) {
    const char *percent = NUMBER(100 * level);
    return arena_printf(arena, "lower=lower %s%%,upper=upper %s%%", percent, percent);
}

Result *result_new(const char *command) {
    Arena *arena = arena_new();
    Result *result = arena_make(arena, Result, 1);
    atomic_init(&result->refs, 1);
    result->arena = arena;
    result->command = command;
    return result;
}

Result *result_ref(const Result *result) {
    if (result)
        refs_acquire(&result->refs);
    return (Result *)result;
}

void result_unref(Result *result) {
    if (result && refs_release(&result->refs))
        arena_free(result->arena);
}

void result_set(Result *result, const char *name, Value value) {
    value.text = arena_text(result->arena, value.text);
    Value *earlier = (Value *)result_find_value(result, name);
    if (earlier)
        *earlier = value;
    else
        *arena_push(result->arena, result->values, result->value_count) = (NamedValue){name, value};
}

void result_number(Result *result, const char *name, double number) {
    result_set(result, name, value_number(number));
}

bool result_table(Result *result, const char *name, Table *table) {
    if (table_keep(result->arena, table) && name)
        *arena_push(result->arena, result->tables, result->table_count) = (NamedTable){name, table};
    return table;
}

bool result_show_table(Result *result, const char *name, Table *table, TableStyle style) {
    if (!result_table(result, name, table))
        return false;
    style.caption = arena_text(result->arena, style.caption);
    style.headings = arena_text(result->arena, style.headings);
    style.spanner = arena_text(result->arena, style.spanner);
    style.hidden = arena_text(result->arena, style.hidden);
    result_add_block(result, (Block){.kind = BLOCK_TABLE, .text = name, .table = table, .style = style});
    return true;
}

void result_add_block(Result *result, Block block) {
    *arena_push(result->arena, result->blocks, result->block_count) = block;
}

/* The variable arguments after `format`, as text in the result's arena. */
#define FORMATTED(text)                                                                                      \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const char *text = arena_vprintf(result->arena, format, arguments);                                      \
    va_end(arguments)

void result_heading(Result *result, const char *format, ...) {
    FORMATTED(text);
    result_add_block(result, (Block){.kind = BLOCK_HEADING, .text = text});
}

void result_say(Result *result, const char *format, ...) {
    FORMATTED(text);
    result_add_block(result, (Block){.kind = BLOCK_TEXT, .text = text});
}

void result_status(Result *result, const char *format, ...) {
    FORMATTED(text);
    result_add_block(result, (Block){.kind = BLOCK_STATUS, .text = text});
}

void result_show_values(Result *result, const char *pattern) {
    result_add_block(result, (Block){.kind = BLOCK_VALUES, .text = pattern});
}

void result_note(Result *result, const char *format, ...) {
    FORMATTED(text);
    *arena_push(result->arena, result->notes, result->note_count) = text;
}

void result_warn(Result *result, const char *code, const char *format, ...) {
    FORMATTED(text);
    *arena_push(result->arena, result->warnings, result->warning_count) = (Warning){code, text};
}

bool result_warns(const Result *result, const char *code) {
    for (size_t i = 0; i < result->warning_count; i++)
        if (text_equal(result->warnings[i].code, code))
            return true;
    return false;
}

const char *result_first_heading(const Result *result, const char *otherwise) {
    for (size_t i = 0; i < result->block_count; i++)
        if (result->blocks[i].kind == BLOCK_HEADING)
            return result->blocks[i].text;
    return otherwise;
}

void result_dropped(Result *result, size_t dropped, const char *const *names, size_t name_count) {
    result_number(result, "dropped", (double)dropped);
    if (dropped == 0)
        return;
    g_autofree char *list = text_list(names, name_count, "`", "or");
    result_note(result, "%zu row%s left out, as %s is missing.", dropped, dropped == 1 ? " was" : "s were",
                name_count ? list : "a value");
}

void result_dropped_from(Result *result, size_t dropped, const Table *used) {
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; dropped && i < used->count; i++)
        if (column_count_missing(used->columns[i]))
            *arena_push(result->arena, names, count) = table_name(used, i);
    result_dropped(result, dropped, names, count);
}

void result_take_remarks(Result *result, const Result *other) {
    arena_own(result->arena, result_ref(other), result_unref);
    for (size_t i = 0; i < other->note_count; i++)
        *arena_push(result->arena, result->notes, result->note_count) = other->notes[i];
    for (size_t i = 0; i < other->warning_count; i++)
        *arena_push(result->arena, result->warnings, result->warning_count) = other->warnings[i];
}

const Value *result_find_value(const Result *result, const char *name) {
    for (size_t i = 0; i < result->value_count; i++)
        if (text_equal(result->values[i].name, name))
            return &result->values[i].value;
    return NULL;
}

Table *result_find_table(const Result *result, const char *name) {
    for (size_t i = 0; i < result->table_count; i++)
        if (text_equal(result->tables[i].name, name))
            return result->tables[i].table;
    return NULL;
}
