#include "frame/factor.h"
#include "command/data/edit.h"

static const char *label_at(const Column *list, size_t index, NumberText *buffer) {
    return value_label(column_value(list, index), buffer);
}

/* Every value that occurs must be listed: making the others missing would lose data without a word. */
static Column *order_levels(const Call *call, const Column *factor, const char *name) {
    const Column *list = eval_list(&call->scope, option_node(call, "levels"));
    g_autoptr(Levels) levels = levels_new();
    for (size_t i = 0; list && i < list->length; i++) {
        const char *label = label_at(list, i, &(NumberText){0});
        if (!label)
            return refuse_null_at(call->ctx, option_span(call, "levels"),
                                  "a missing value is not a level; take NA out of `levels`");
        if (levels_add(call->ctx, levels, label) != (int32_t)i)
            return refuse_null_at(call->ctx, option_span(call, "levels"),
                                  "`levels` lists `%s` twice; list each once", label);
    }
    g_autoptr(Column) used = list ? factor_drop_unused(call->ctx, factor) : NULL;
    for (int32_t code = 0; used && code < used->levels->count; code++)
        if (levels_find(levels, levels_text(used->levels, code)) == NO_LEVEL)
            return refuse_null_at(call->ctx, option_span(call, "levels"),
                                  "`%s` has the value `%s`, which `levels` does not list; add it, or first "
                                  "make it missing with `let %s = NA if ...`",
                                  name, levels_text(used->levels, code), name);
    return used ? factor_relevel(call->ctx, used, levels) : NULL;
}

/* Levels that are given one label are merged. */
static Column *label_levels(const Call *call, const Column *factor, const char *name) {
    const Column *list = eval_list(&call->scope, option_node(call, "labels"));
    if (list && list->length != (size_t)factor->levels->count)
        return refuse_null_at(call->ctx, option_span(call, "labels"),
                              "`%s` has %d levels, but `labels` has %zu; give one for each level, in order",
                              name, factor->levels->count, list->length);
    g_autoptr(Levels) levels = levels_new();
    int32_t *new_codes = list ? arena_array(call->ctx, call->arena, int32_t, list->length) : NULL;
    for (size_t i = 0; new_codes && i < list->length; i++)
        if (column_missing(list, i))
            new_codes[i] = NO_LEVEL;
        else if ((new_codes[i] = levels_add(call->ctx, levels, label_at(list, i, &(NumberText){0}))) ==
                 NO_LEVEL)
            return NULL;
    return new_codes ? factor_recode(call->ctx, factor, levels, new_codes) : NULL;
}

static Column *move_reference(const Call *call, const Column *factor, const char *name) {
    const char *reference = option_text(call, "ref");
    g_autoptr(Levels) levels = levels_new();
    if (levels_require(call->ctx, factor->levels, reference, name, "level") == NO_LEVEL) {
        context_place(call->ctx, option_span(call, "ref"));
        return NULL;
    }
    for (int32_t code = -1; code < factor->levels->count; code++)
        if (levels_add(call->ctx, levels, code < 0 ? reference : levels_text(factor->levels, code)) ==
            NO_LEVEL)
            return NULL;
    return factor_relevel(call->ctx, factor, levels);
}

static Column *make_factor(const Call *call, const Column *column, const char *name) {
    static const struct {
        const char *option;
        Column *(*apply)(const Call *call, const Column *factor, const char *name);
    } steps[] = {{"levels", order_levels}, {"labels", label_levels}, {"ref", move_reference}};
    Column *factor = column_keep(call->arena, factor_of(call->ctx, column));
    bool ordered = false;
    for (size_t i = 0; factor && i < G_N_ELEMENTS(steps); i++)
        if (option_given(call, steps[i].option)) {
            factor = column_keep(call->arena, steps[i].apply(call, factor, name));
            ordered = true;
        }
    if (!factor || !(factor = column_keep(call->arena, column_view(call->ctx, factor))))
        return NULL;
    factor->ordered |= ordered;
    if (option_given(call, "coding"))
        factor->coding = (Coding)option_choice(call, "coding");
    return factor;
}

static void confirm(const Call *call, const char *name, const Levels *levels) {
    const char **texts = arena_make(call->arena, const char *, (size_t)MIN(levels->count, 10));
    for (int32_t code = 0; code < MIN(levels->count, 10); code++)
        texts[code] = levels_text(levels, code);
    g_autofree char *list = text_list(texts, (size_t)levels->count, "", "and");
    result_status(call->result, "%s has %d level%s: %s", name, levels->count,
                  text_plural((size_t)levels->count), list);
}

static bool run(Call *call) {
    enum { MOST_CONFIRMED = 12 };
    if (!edit_forbid_condition(call, "changes whole columns; remove the `if`"))
        return false;
    Choice choice;
    if (!choice_resolve(&call->scope, call->arguments, call->argument_count, ANY_TYPE, "factor", &choice))
        return false;
    const Table *before = call->scope.table;
    Table *table = call->result->data = table_keep(call->result->arena, table_take(call->ctx, before, NULL));
    for (size_t i = 0; table && i < choice.count; i++) {
        const char *name = table_name(before, choice.at[i]);
        const Column *factor = make_factor(call, before->columns[choice.at[i]], name);
        if (!table_set(call->ctx, table, name, column_ref(factor)))
            return false;
        if (choice.count <= MOST_CONFIRMED)
            confirm(call, name, factor->levels);
    }
    if (choice.count > MOST_CONFIRMED)
        result_status(call->result, "Made %zu columns factors", choice.count);
    return table;
}

static const Option options[] = {
    {"levels", OPTION_EXPRESSION, .summary = "the values, in the order wanted"},
    {"labels", OPTION_EXPRESSION, .summary = "a new name for each level"},
    {"ref", OPTION_TEXT, .summary = "the reference level, which goes first"},
    {"coding", OPTION_WORD, "how a model codes it", .words = "treatment|sum"},
    {0},
};

const Command factor_command = {
    .name = "factor",
    .usage = "COLUMNS",
    .summary = "make columns factors, and order or name their levels",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | EDITS_TABLE,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
