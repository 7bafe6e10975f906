#include "result/stack.h"

#include "base/text.h"
#include "frame/builder.h"

#include <string.h>

char *group_description(const Table *keys, size_t group) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < keys->count; i++)
        g_string_append_printf(text, "%s%s = %s", i ? ", " : "", table_name(keys, i),
                               value_label(column_value(keys->columns[i], group), &(NumberText){0}));
    return g_string_free(text, FALSE);
}

/* The keys at `groups`, then the columns of `body`. */
static Table *keyed(Context *ctx, const Table *keys, const Rows *groups, const Table *body) {
    g_autoptr(Table) table = table_new(body->rows);
    for (size_t i = 0; i < keys->count; i++)
        if (!table_add(ctx, table, table_name(keys, i), column_take(ctx, keys->columns[i], groups)))
            return NULL;
    for (size_t i = 0; i < body->count; i++)
        if (!table_add(ctx, table, table_name(body, i), column_ref(body->columns[i])))
            return NULL;
    return g_steal_pointer(&table);
}

static Table *stack_named_table(Context *ctx, Result *const *parts, const Table *keys, const char *name) {
    g_autoptr(Table) none = table_new(0);
    mem_auto Table **tables = mem_new(ctx, Table *, keys->rows);
    if (!tables)
        return NULL;
    for (size_t group = 0; group < keys->rows; group++) {
        Table *table = result_find_table(parts[group], name);
        tables[group] = table ? table : none;
    }
    g_autoptr(Table) body = table_stack(ctx, tables, keys->rows);
    g_autoptr(Rows) groups = body ? rows_new(ctx, body->rows) : NULL;
    if (!groups)
        return NULL;
    for (size_t group = 0, row = 0; group < keys->rows; group++)
        for (size_t i = 0; i < tables[group]->rows; i++)
            groups->at[row++] = (Row)group;
    return keyed(ctx, keys, groups, body);
}

static Table *values_table(Context *ctx, Result *const *parts, const Table *keys) {
    const Result *fullest = parts[0];
    for (size_t group = 1; group < keys->rows; group++)
        if (parts[group]->value_count > fullest->value_count)
            fullest = parts[group];
    g_autoptr(Builder) rows = builder_new(ctx, "");
    for (size_t i = 0; i < fullest->value_count; i++)
        builder_column(rows, fullest->values[i].name, fullest->values[i].value.type);
    for (size_t group = 0; group < keys->rows; group++)
        for (size_t i = 0; i < fullest->value_count; i++) {
            const Value *value = result_find_value(parts[group], fullest->values[i].name);
            builder_value(rows, value ? *value : value_number(NAN));
        }
    g_autoptr(Table) body = builder_finish(rows);
    return body ? keyed(ctx, keys, NULL, body) : NULL;
}

/* As {name}, {=name} or {name+}. */
static bool pattern_shows(const char *pattern, const char *name) {
    while ((pattern = strchr(pattern, '{'))) {
        pattern += strspn(pattern, "{=");
        if (strcspn(pattern, "+}") == strlen(name) && g_str_has_prefix(pattern, name))
            return true;
    }
    return false;
}

static bool prints_values(const Result *part) {
    for (size_t i = 0; i < part->block_count; i++)
        if (part->blocks[i].kind == BLOCK_VALUES)
            return true;
    return false;
}

/* The values that a single result would not have printed. */
static char *unprinted_values(const Result *part) {
    GString *hidden = g_string_new(NULL);
    for (size_t i = 0; i < part->value_count; i++) {
        bool printed = false;
        for (const Block *block = part->blocks; block < part->blocks + part->block_count; block++)
            printed |= block->kind == BLOCK_VALUES && pattern_shows(block->text, part->values[i].name);
        if (!printed)
            g_string_append_printf(hidden, "%s,", part->values[i].name);
    }
    return g_string_free(hidden, FALSE);
}

static bool all_say(Result *const *parts, size_t count, const Block *block) {
    for (size_t group = 1; group < count; group++) {
        bool says = false;
        for (size_t i = 0; i < parts[group]->block_count; i++)
            says |= parts[group]->blocks[i].kind == block->kind &&
                    text_equal(parts[group]->blocks[i].text, block->text);
        if (!says)
            return false;
    }
    return true;
}

/* Tables such as cross-tables have other columns in each group, so they cannot be stacked. */
static void show_each_group(Result *stacked, Result *const *parts, const Table *keys) {
    enum { MOST_SHOWN = 50 };
    for (size_t group = 0; group < MIN(keys->rows, MOST_SHOWN); group++) {
        const Result *part = arena_own(stacked->arena, result_ref(parts[group]), result_unref);
        g_autofree char *name = group_description(keys, group);
        for (size_t i = 0; i < part->block_count; i++) {
            Block block = part->blocks[i];
            if (!block.style.each_group)
                continue;
            const char *caption = block.style.caption;
            block.style.caption = caption ? arena_printf(stacked->arena, "%s: %s", name, caption)
                                          : arena_text(stacked->arena, name);
            result_add_block(stacked, block);
        }
    }
    if (keys->rows > MOST_SHOWN)
        result_note(stacked,
                    "Only the first %d of the %zu groups are set out; the result's tables hold them all.",
                    MOST_SHOWN, keys->rows);
}

static void stack_blocks(Result *stacked, Result *const *parts, const Table *keys) {
    bool groups_shown = false;
    for (size_t i = 0; i < parts[0]->block_count; i++) {
        Block block = parts[0]->blocks[i];
        if (block.style.each_group) {
            if (!groups_shown)
                show_each_group(stacked, parts, keys);
            groups_shown = true;
        } else if (block.kind == BLOCK_TABLE && block.text) {
            block.table = result_find_table(stacked, block.text);
            block.style.keys = MAX(block.style.keys, 1) + keys->count;
            block.style.total_row = false;
            result_add_block(stacked, block);
        } else if (block.kind == BLOCK_HEADING ||
                   (block.kind == BLOCK_TEXT && all_say(parts, keys->rows, &block))) {
            result_add_block(stacked, block);
        }
    }
}

/* A remark is kept as it is if every group makes it; otherwise it names its group, up to a readable number.
 */
typedef struct {
    GHashTable *counts;
    size_t named;
} Remarks;

static void count_remark(Remarks *remarks, const char *text) {
    size_t seen = GPOINTER_TO_SIZE(g_hash_table_lookup(remarks->counts, text));
    g_hash_table_insert(remarks->counts, (char *)text, GSIZE_TO_POINTER(seen + 1));
}

static void add_remark(Result *stacked, Remarks *remarks, const Table *keys, size_t group, Warning remark) {
    enum { MOST_NAMED = 20 };
    bool shared = GPOINTER_TO_SIZE(g_hash_table_lookup(remarks->counts, remark.message)) >= keys->rows;
    if (shared ? group > 0 : ++remarks->named > MOST_NAMED) {
        if (!shared && remarks->named == MOST_NAMED + 1)
            result_note(stacked, "More groups have %s like these.", remark.code ? "warnings" : "notes");
        return;
    }
    g_autofree char *name = shared ? NULL : group_description(keys, group);
    g_autofree char *text =
        name ? g_strdup_printf("For %s: %s", name, remark.message) : g_strdup(remark.message);
    if (remark.code)
        result_warn(stacked, remark.code, "%s", text);
    else
        result_note(stacked, "%s", text);
}

static void stack_remarks(Result *stacked, Result *const *parts, const Table *keys) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    Remarks notes = {counts, 0};
    Remarks warnings = {counts, 0};
    for (size_t group = 0; group < keys->rows; group++) {
        for (size_t i = 0; i < parts[group]->note_count; i++)
            count_remark(&notes, parts[group]->notes[i]);
        for (size_t i = 0; i < parts[group]->warning_count; i++)
            count_remark(&warnings, parts[group]->warnings[i].message);
    }
    for (size_t group = 0; group < keys->rows; group++) {
        for (size_t i = 0; i < parts[group]->note_count; i++)
            add_remark(stacked, &notes, keys, group, (Warning){NULL, parts[group]->notes[i]});
        for (size_t i = 0; i < parts[group]->warning_count; i++)
            add_remark(stacked, &warnings, keys, group, parts[group]->warnings[i]);
    }
}

static bool stack_aligned(Context *ctx, Result *stacked, Result *const *parts, size_t count) {
    mem_auto Table **tables = mem_new(ctx, Table *, count);
    for (size_t group = 0; tables && group < count; group++)
        if (!(tables[group] = parts[group]->aligned))
            return true;
    Table *aligned = tables ? table_keep(stacked->arena, table_stack(ctx, tables, count)) : NULL;
    Rows *ids = aligned ? rows_new(ctx, aligned->rows) : NULL;
    if (!ids)
        return false;
    for (size_t group = 0, row = 0; group < count; group++)
        for (size_t i = 0; i < tables[group]->rows; i++)
            ids->at[row++] = rows_at(tables[group]->ids, i);
    table_set_origin(aligned, tables[0], ids);
    stacked->aligned = aligned;
    return true;
}

bool result_stack(Context *ctx, Result *stacked, Result *const *parts, const Table *keys) {
    for (size_t group = 0; group < keys->rows; group++)
        for (size_t i = 0; i < parts[group]->table_count; i++) {
            const char *name = parts[group]->tables[i].name;
            if (!result_find_table(stacked, name) && !result_table(stacked, arena_text(stacked->arena, name),
                                                                   stack_named_table(ctx, parts, keys, name)))
                return false;
        }
    arena_own(stacked->arena, result_ref(parts[0]), result_unref); /* its blocks' text is borrowed */
    stack_blocks(stacked, parts, keys);
    stack_remarks(stacked, parts, keys);
    g_autofree char *hidden = unprinted_values(parts[0]);
    TableStyle style = {.hidden = hidden, .keys = keys->count, .own_units = true, .show_missing = true};
    if (!stack_aligned(ctx, stacked, parts, keys->rows))
        return false;
    if (parts[0]->value_count == 0)
        return true;
    Table *values = values_table(ctx, parts, keys);
    return prints_values(parts[0]) ? result_show_table(stacked, "by", values, style)
                                   : result_table(stacked, "by", values);
}
