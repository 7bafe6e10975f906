#include "result/stack.h"

#include "base/parallel.h"
#include "base/text.h"
#include "result/sheaf.h"

#include <string.h>

enum { MOST_SHOWN = 50, LONGEST_SHEAF = 64 };

typedef struct {
    const Table *keys;
    GroupTask task;
    void *data;
    size_t sheaf_length, sheaf_count;
    Sheaf *sheaves;
    Result *first[MOST_SHOWN]; /* the only results that are kept whole */
} Stack;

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

static bool all_say(const Stack *stack, const char *paragraph) {
    for (const Sheaf *sheaf = stack->sheaves; sheaf < stack->sheaves + stack->sheaf_count; sheaf++) {
        bool says = false;
        for (size_t i = 0; i < sheaf->said_count; i++)
            says |= text_equal(sheaf->said[i], paragraph);
        if (!says)
            return false;
    }
    return true;
}

/* Tables such as cross-tables have other columns in each group, so they cannot be stacked. */
static void show_each_group(Result *stacked, Result *const *parts, const Table *keys) {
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

static void stack_blocks(Result *stacked, const Stack *stack) {
    Result *const *parts = stack->first;
    const Table *keys = stack->keys;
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
        } else if (block.kind == BLOCK_HEADING || (block.kind == BLOCK_TEXT && all_say(stack, block.text))) {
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
        result_warn(stacked, arena_text(stacked->arena, remark.code), "%s", text);
    else
        result_note(stacked, "%s", text);
}

static void stack_remarks(Result *stacked, const Stack *stack) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    Remarks notes = {counts, 0};
    Remarks warnings = {counts, 0};
    const Sheaf *end = stack->sheaves + stack->sheaf_count;
    for (const Sheaf *sheaf = stack->sheaves; sheaf < end; sheaf++)
        for (size_t i = 0; i < sheaf->remark_count; i++)
            count_remark(&notes, sheaf->remarks[i].remark.message);
    for (const Sheaf *sheaf = stack->sheaves; sheaf < end; sheaf++)
        for (size_t i = 0; i < sheaf->remark_count; i++) {
            GroupRemark made = sheaf->remarks[i];
            add_remark(stacked, made.remark.code ? &warnings : &notes, stack->keys, made.group, made.remark);
        }
}

static bool make_sheaf(Context *ctx, void *data, size_t index) {
    Stack *stack = data;
    size_t first = index * stack->sheaf_length, count = MIN(stack->sheaf_length, stack->keys->rows - first);
    Result *parts[LONGEST_SHEAF] = {0};
    size_t made = 0;
    while (made < count && (parts[made] = stack->task(ctx, stack->data, first + made)))
        made++;
    bool bound = made == count && sheaf_bind(ctx, &stack->sheaves[index], parts, first, count);
    for (size_t i = 0; i < made; i++)
        if (first + i < MOST_SHOWN)
            stack->first[first + i] = parts[i];
        else
            result_unref(parts[i]);
    return bound;
}

static bool give_stack(Context *ctx, Result *stacked, const Stack *stack) {
    const Table *keys = stack->keys;
    g_autoptr(Arena) arena = arena_new();
    Sheaf whole = {arena};
    if (!sheaf_join(ctx, &whole, stack->sheaves, stack->sheaf_count))
        return false;
    for (size_t i = 0; i < whole.table_count; i++) {
        GroupedTable table = whole.tables[i];
        if (!result_table(stacked, arena_text(stacked->arena, table.name),
                          keyed(ctx, keys, table.groups, table.rows)))
            return false;
    }
    const Result *first =
        arena_own(stacked->arena, result_ref(stack->first[0]), result_unref); /* lends its text */
    stack_blocks(stacked, stack);
    stack_remarks(stacked, stack);
    stacked->aligned = table_keep(stacked->arena, table_ref(whole.aligned));
    if (first->value_count == 0)
        return true;
    g_autofree char *hidden = unprinted_values(first);
    TableStyle style = {.hidden = hidden, .keys = keys->count, .own_units = true, .show_missing = true};
    Table *values = keyed(ctx, keys, NULL, whole.values);
    return prints_values(first) ? result_show_table(stacked, "by", values, style)
                                : result_table(stacked, "by", values);
}

bool result_stack(Context *ctx, Result *stacked, const Table *keys, double work, GroupTask task, void *data) {
    size_t length = CLAMP(keys->rows / 128, 1, LONGEST_SHEAF), count = (keys->rows + length - 1) / length;
    mem_auto Sheaf *sheaves = mem_new0(ctx, Sheaf, count);
    Stack stack = {keys, task, data, length, count, sheaves};
    bool ok =
        sheaves && parallel_for(ctx, count, work, make_sheaf, &stack) && give_stack(ctx, stacked, &stack);
    for (size_t i = 0; sheaves && i < count; i++)
        arena_free(sheaves[i].arena);
    for (size_t i = 0; i < MOST_SHOWN; i++)
        result_unref(stack.first[i]);
    return ok;
}
