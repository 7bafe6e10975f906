#include "frame/join.h"
#include "command/data/edit.h"

typedef struct {
    const Call *call;
    const Table *left, *right;
    const char *right_name;
    JoinKey *keys;
    size_t count;
} Sides;

static bool add_key(Sides *sides, const char *left_name, const char *right_name, Span span) {
    Context *ctx = sides->call->ctx;
    JoinKey key = {table_require(ctx, sides->left, left_name), NO_COLUMN};
    if (key.left == NO_COLUMN)
        return context_place(ctx, span);
    int32_t code = levels_require(ctx, sides->right->names, right_name, sides->right_name, "column");
    if (code == NO_LEVEL)
        return context_place(ctx, span);
    key.right = (size_t)code;
    Column *pair[] = {sides->left->columns[key.left], sides->right->columns[key.right]};
    const char *code_name = name_code(sides->call->arena, left_name);
    if (column_misfit(pair, 2, &(size_t){0}) < 2)
        return refuse_at(
            ctx, span, "`%s` is a %s here, but a %s in `%s`; make them alike, as with `let %s = %s(%s)`",
            left_name, type_name(pair[0]->type), type_name(pair[1]->type), sides->right_name, code_name,
            pair[1]->type == TYPE_FACTOR ? "text" : type_name(pair[1]->type), code_name);
    *arena_push(sides->call->arena, sides->keys, sides->count) = key;
    return true;
}

/* `here=there` pairs two names; anything else chooses columns that both tables have. */
static bool add_keys(Sides *sides, const Node *item) {
    if (item->kind == NODE_PAIR && node_word(item->children[0]) && node_word(item->children[1]))
        return add_key(sides, node_word(item->children[0]), node_word(item->children[1]), item->span);
    Scope scope = scope_on(&sides->call->scope, sides->left, NULL);
    Choice choice;
    if (!choice_resolve(&scope, &item, 1, ANY_TYPE, "on", &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++) {
        const char *name = table_name(sides->left, choice.at[i]);
        if (!add_key(sides, name, name, item->span))
            return false;
    }
    return true;
}

static bool find_keys(Sides *sides) {
    const Node *on = option_node(sides->call, "on");
    size_t count = 0;
    const Node *const *items = on ? list_items(&on, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (!add_keys(sides, items[i]))
            return false;
    for (size_t i = 0; !on && i < sides->left->count; i++) {
        const char *name = table_name(sides->left, i);
        if (table_find(sides->right, name) != NO_COLUMN && !add_key(sides, name, name, NO_SPAN))
            return false;
    }
    return sides->count > 0 ||
           refuse(sides->call->ctx,
                  "no column links this table to `%s`; name the keys, as in on=[id] or on=[id=code]",
                  sides->right_name);
}

static void note_surprises(const Sides *sides, const Table *joined, JoinKind kind, JoinCounts counts) {
    const Call *call = sides->call;
    if (counts.right_unmatched)
        result_note(call->result, "%s of `%s` matched nothing%s.",
                    edit_count(call, counts.right_unmatched, "row"), sides->right_name,
                    kind == JOIN_FULL ? ", and went at the end" : "");
    if (counts.left_repeated)
        result_note(call->result, "%s had several matches in `%s`, and %s repeated for each.",
                    edit_count(call, counts.left_repeated, "row"), sides->right_name,
                    counts.left_repeated == 1 ? "is" : "are");
    const char **renamed = NULL;
    size_t count = 0;
    for (size_t i = sides->left->count; i < joined->count; i++)
        if (table_find(sides->right, table_name(joined, i)) == NO_COLUMN)
            *arena_push(call->arena, renamed, count) = table_name(joined, i);
    g_autofree char *list = text_list(renamed, count, "`", "and");
    if (count)
        result_note(call->result, "Where both tables have a name, the column from `%s` is renamed: %s.",
                    sides->right_name, list);
}

static const char *describe_join(const Sides *sides, JoinKind kind, JoinCounts counts) {
    const Call *call = sides->call;
    const char **names = arena_make(call->arena, const char *, sides->count);
    for (size_t i = 0; i < sides->count; i++)
        names[i] = table_name(sides->left, sides->keys[i].left);
    g_autofree char *keys = text_list(names, sides->count, "", "and");
    if (counts.left_unmatched == 0)
        return arena_printf(call->arena, "Joined on %s, and every row found a match", keys);
    return arena_printf(call->arena, "Joined on %s, %s %s with no match", keys,
                        kind == JOIN_INNER ? "removing" : "keeping",
                        edit_count(call, counts.left_unmatched, "row"));
}

static bool run(Call *call) {
    Sides sides = {call, edit_source(call), .right_name = node_text(call->arena, call->arguments[0])};
    if (sides.left)
        sides.right = edit_other_table(call, call->arguments[0]);
    if (!sides.right || !find_keys(&sides))
        return false;
    JoinKind kind = (JoinKind)option_choice(call, "how");
    JoinCounts counts;
    Table *joined = table_join(call->ctx, sides.left, sides.right, sides.keys, sides.count, kind, &counts);
    if (!joined)
        return false;
    note_surprises(&sides, joined, kind, counts);
    return edit_give_labelled(call, joined, describe_join(&sides, kind, counts));
}

static const Option options[] = {
    {"on", OPTION_COLUMNS, .summary = "the key columns; [here=there] where their names differ"},
    {"how", OPTION_WORD, "which rows without a match are kept", .words = "left|inner|full"},
    {0},
};

const Command join_command = {
    .name = "join",
    .usage = "TABLE",
    .summary = "add the columns of another table, matching rows by their keys",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_RESULTS,
    .options = options,
    .run = run,
};
