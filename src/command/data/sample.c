#include "command/data/edit.h"
#include "result/stack.h"

static size_t group_size(const Scope *scope, size_t group) {
    return scope->groups ? scope->groups->sizes[group] : scope_rows(scope);
}

static bool check_size(const Call *call, size_t group, double wanted, bool replace) {
    const Scope *scope = &call->scope;
    size_t size = group_size(scope, group);
    Span span = call->arguments[0]->span;
    if (!(wanted >= 0) || wanted != floor(wanted))
        refuse_at(call->ctx, span,
                  "`sample` needs a whole number of rows, not %s; for a share, write round(0.1 * n())",
                  NUMBER(wanted));
    else if (wanted > (double)size && (!replace || size == 0))
        refuse_at(call->ctx, span, "cannot draw %s from %s; %s", NUMBER(wanted),
                  edit_count(call, size, "row"),
                  size ? "draw fewer, or add the option `replace`" : "check `if` and `filter`");
    else
        return true;
    g_autofree char *name = scope->groups ? group_description(scope->groups->keys, group) : NULL;
    return name && context_prefix(call->ctx, "for %s: ", name);
}

/* Without replacement, the first steps of a Fisher-Yates shuffle of the pool. */
static void draw(Random *random, Row *pool, size_t size, bool replace, Row *drawn, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t from = replace ? 0 : i;
        Row *pick = &pool[from + random_below(random, (uint32_t)(size - from))];
        drawn[i] = *pick;
        if (!replace)
            *pick = pool[i];
    }
}

static bool run(Call *call) {
    const Scope *scope = &call->scope;
    bool replace = option_flag(call, "replace");
    const Column *wanted = eval_summary(scope, call->arguments[0]);
    if (!wanted)
        return false;
    if (wanted->type != TYPE_NUMBER)
        return refuse_at(call->ctx, call->arguments[0]->span,
                         "`sample` needs a number of rows, as in `sample 10`");
    double total = 0;
    for (size_t group = 0; group < wanted->length; group++) {
        if (!check_size(call, group, wanted->numbers[group], replace))
            return false;
        total += wanted->numbers[group];
    }
    if (!table_fits(call->ctx, total, (double)scope->table->count, table_row_bytes(scope->table),
                    "draw fewer"))
        return false;
    g_autoptr(Rows) pool = groups_order(call->ctx, scope_grouping(scope));
    g_autoptr(Rows) drawn = pool ? rows_new(call->ctx, (size_t)total) : NULL;
    if (!drawn)
        return false;
    for (size_t group = 0, start = 0, next = 0; group < wanted->length; start += group_size(scope, group++)) {
        size_t count = (size_t)wanted->numbers[group];
        draw(scope->random, pool->at + start, group_size(scope, group), replace, drawn->at + next, count);
        next += count;
    }
    g_autoptr(Rows) rows = rows_within(call->ctx, scope->rows, drawn);
    return rows &&
           call_give_table(call, (replace ? table_repeat : table_take)(call->ctx, scope->table, rows),
                           arena_printf(call->arena, "Drew from %s, %s replacement",
                                        edit_count(call, pool->count, "row"), replace ? "with" : "without"));
}

static const Option options[] = {
    {"replace", OPTION_FLAG, .summary = "let a row be drawn more than once"},
    {0},
};

const Command sample_command = {
    .name = "sample",
    .usage = "ROWS",
    .summary = "keep rows drawn at random",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EDITS_TABLE | GROUPED,
    .options = options,
    .run = run,
};
