/* Functions of text. Each works once on every distinct combination of its arguments, not on every row. A
 * number or a date is taken as its label. */
#include "frame/factor.h"
#include "lang/eval.h"
#include "lang/function.h"
#include "lang/template.h"

#include <gsl/gsl_interp.h>

typedef struct {
    Shape shape;
    size_t count;           /* of arguments */
    const Column **columns; /* each with a cell for every combination, or just one for all */
    Grouping by;            /* each value's combination; none where an argument is missing */
} Combinations;

static bool combine(const FunctionCall *call, const Node *const *nodes, size_t count, Combinations *out) {
    const Scope *scope = call->scope;
    Operand **operands = arena_make(scope->arena, Operand *, count);
    *out = (Combinations){SHAPE_SINGLE, count, arena_make(scope->arena, const Column *, count)};
    for (size_t i = 0; i < count; i++) {
        if (!(operands[i] = eval_operand(scope, nodes[i])))
            return false;
        out->shape = MAX(out->shape, operands[i]->shape);
    }
    Table *keys = table_keep(scope->arena, table_new(shape_length(scope, out->shape)));
    for (size_t i = 0; i < count; i++) {
        const Column *column = operand_compute(scope, operands[i], operands[i]->shape);
        if (column && operands[i]->shape < out->shape && operands[i]->shape == SHAPE_SINGLE &&
            !column_missing(column, 0))
            out->columns[i] = column;
        else if (!column || !table_set(scope->ctx, keys, NUMBER((double)i),
                                       column_ref(operand_compute(scope, operands[i], out->shape))))
            return false;
    }
    const Groups *groups = groups_new(scope->ctx, scope->arena, keys);
    if (!groups)
        return false;
    for (size_t i = 0, key = 0; i < count; i++)
        if (!out->columns[i])
            out->columns[i] = groups->keys->columns[key++];
    out->by = groups->by;
    return true;
}

static const char *text_at(const Combinations *all, size_t argument, size_t combination, NumberText *buffer) {
    const Column *column = all->columns[argument];
    return value_label(column_value(column, column->length == 1 ? 0 : combination), buffer);
}

/* Gives each value the cell of its combination. Takes over the reference; NULL passes through. */
static Operand *spread(const FunctionCall *call, const Combinations *all, Column *cells) {
    Context *ctx = call->scope->ctx;
    g_autoptr(Column) own = cells;
    if (own && own->type == TYPE_FACTOR && all->count == 1) { /* the cells are in the order of its levels */
        own->numerals = numerals_ref(all->columns[0]->numerals);
        own->ordered = all->columns[0]->ordered;
    }
    g_autoptr(Column) sorted =
        own && own->type == TYPE_FACTOR && !own->ordered ? factor_sort_levels(ctx, own) : column_ref(own);
    g_autoptr(Rows) places = sorted ? rows_new(ctx, all->by.rows) : NULL;
    if (!places)
        return NULL;
    for (size_t row = 0; row < places->count; row++)
        places->at[row] = (Row)all->by.ids[row]; /* -1 becomes NO_ROW */
    return operand_column(call->scope, call->node, all->shape, column_take(ctx, sorted, places));
}

static bool set_text(Context *ctx, Column *cells, size_t at, const char *text) {
    return context_continue(ctx) && column_set(ctx, cells, at, value_text(text));
}

typedef struct {
    char *(*apply)(const char *text);
} Edit;

/* GLib takes 15 ns a character, so it gets only the runs beyond ASCII, each with the character after it, on
 * which the form of a sigma depends. */
static char *recased(const char *text, char *(*change)(const char *text, gssize length), char first) {
    GString *out = g_string_sized_new(strlen(text));
    while (*text) {
        size_t length = 0, start = out->len;
        while (text[length] && !(text[length] & 0x80))
            length++;
        char *plain = g_string_append_len(out, text, (gssize)length)->str + start;
        for (size_t i = 0; i < length; i++)
            plain[i] = (char)((uint8_t)(plain[i] - first) < 26 ? plain[i] ^ ('a' - 'A') : plain[i]);
        for (text += length, length = 0; text[length] & 0x80;)
            length++;
        if (length > 0) {
            length += text[length] != '\0';
            g_autofree char *changed = change(text, (gssize)length);
            g_string_append(out, changed);
            text += length;
        }
    }
    return g_string_free(out, false);
}

static char *lowered(const char *text) {
    return recased(text, g_utf8_strdown, 'A');
}

static char *raised(const char *text) {
    return recased(text, g_utf8_strup, 'a');
}

/* Any Unicode space goes, such as the no-break one that spreadsheets leave. */
static char *trimmed(const char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    const char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return g_strndup(text, (gsize)(end - text));
}

static Operand *bind_edit(const FunctionCall *call) {
    const Edit *edit = call->function->detail;
    Combinations all;
    if (!combine(call, call->arguments, 1, &all))
        return NULL;
    g_autoptr(Column) cells = column_new(call->scope->ctx, TYPE_FACTOR, all.by.count);
    for (size_t at = 0; cells && at < all.by.count; at++) {
        g_autofree char *text = edit->apply(text_at(&all, 0, at, &(NumberText){0}));
        if (!set_text(call->scope->ctx, cells, at, text))
            return NULL;
    }
    return spread(call, &all, g_steal_pointer(&cells));
}

static Operand *bind_paste(const FunctionCall *call) {
    const Scope *scope = call->scope;
    const Node **parts = arena_make(scope->arena, const Node *, call->node->count);
    size_t count = 0;
    for (size_t i = 0; i < call->node->count; i++) {
        const Node *child = call->node->children[i];
        if (child->kind != NODE_PAIR)
            parts[count++] = child;
        else if (child->children[1] != call->arguments[0])
            return refuse_null_at(scope->ctx, child->span,
                                  "`paste` takes no such argument; write paste(a, b, sep=\"-\")");
    }
    const char *separator = call->arguments[0] ? eval_text(scope, call->arguments[0]) : " ";
    Combinations all;
    if (!separator || !combine(call, parts, count, &all))
        return NULL;
    g_autoptr(Column) cells = column_new(scope->ctx, TYPE_FACTOR, all.by.count);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t at = 0; cells && at < all.by.count; at++) {
        g_string_truncate(text, 0);
        for (size_t i = 0; i < count; i++) {
            g_string_append(g_string_append(text, i ? separator : ""),
                            text_at(&all, i, at, &(NumberText){0}));
            if (!made_text_fits(scope->ctx, call->node->span, text))
                return NULL;
        }
        if (!set_text(scope->ctx, cells, at, text->str))
            return NULL;
    }
    return spread(call, &all, g_steal_pointer(&cells));
}

static Operand *bind_contains(const FunctionCall *call) {
    Combinations all;
    if (!combine(call, call->arguments, 2, &all))
        return NULL;
    Column *cells = column_new(call->scope->ctx, TYPE_NUMBER, all.by.count);
    for (size_t at = 0; cells && at < all.by.count; at++)
        cells->numbers[at] =
            strstr(text_at(&all, 0, at, &(NumberText){0}), text_at(&all, 1, at, &(NumberText){0})) != NULL;
    return spread(call, &all, cells);
}

/* Returns the old values' labels; the new value for code c is `news[c]`. */
static const Levels *read_changes(const FunctionCall *call, Value *news) {
    const Scope *scope = call->scope;
    Levels *olds = arena_own(scope->arena, levels_new(), levels_unref);
    for (size_t i = 1; i < call->node->count; i++) {
        const Node *pair = call->node->children[i];
        NumberText buffer;
        if (pair->kind != NODE_PAIR)
            return refuse_null_at(scope->ctx, pair->span,
                                  "`recode` needs changes here; write recode(x, \"old\"=\"new\", ...)");
        if (pair->children[0]->kind == NODE_VALUE && value_missing(pair->children[0]->value))
            return refuse_null_at(scope->ctx, pair->span,
                                  "`recode` leaves missing values alone; coalesce(x, value) fills them");
        const Node *key = pair->children[0];
        const char *old = key->kind == NODE_VALUE && key->value.type == TYPE_NUMBER
                              ? number_exact(&buffer, key->value.number)
                              : eval_text(scope, key);
        if (!old || !eval_value(scope, pair->children[1], &news[i - 1]))
            return NULL;
        if (levels_add(scope->ctx, olds, old) != (int32_t)i - 1)
            return refuse_null_at(scope->ctx, pair->span, "`recode` changes `%s` twice; list it once", old);
    }
    return olds;
}

/* Numbers match by value; `x` holds the distinct ones, rising. */
static bool change_numbers(const FunctionCall *call, const Column *x, const Levels *olds, const Value *news,
                           Value *values) {
    for (int32_t change = 0; change < olds->count; change++) {
        double old;
        if (!number_parse(levels_text(olds, change), &old))
            return refuse(call->scope->ctx,
                          "`%s` holds numbers, so it cannot have the value `%s`; list a number",
                          node_text(call->scope->arena, call->node->children[0]), levels_text(olds, change));
        size_t at = x->length ? gsl_interp_bsearch(x->numbers, old, 0, x->length) : 0;
        if (x->length && x->numbers[at] == old)
            values[at] = news[change];
    }
    return true;
}

static Operand *bind_recode(const FunctionCall *call) {
    const Scope *scope = call->scope;
    Value *news = arena_make(scope->arena, Value, call->node->count);
    const Levels *olds = read_changes(call, news);
    Combinations all;
    if (!olds || !combine(call, call->node->children, 1, &all))
        return NULL;
    mem_auto Value *values = mem_new(scope->ctx, Value, all.by.count);
    if (!values)
        return NULL;
    const Column *x = all.columns[0];
    for (size_t at = 0; at < all.by.count; at++) {
        int32_t change =
            x->type == TYPE_NUMBER ? NO_LEVEL : levels_find(olds, text_at(&all, 0, at, &(NumberText){0}));
        values[at] = change == NO_LEVEL ? column_value(x, at) : news[change];
    }
    if (x->type == TYPE_NUMBER && !change_numbers(call, x, olds, news, values))
        return NULL;
    return spread(call, &all, column_of_values(scope->ctx, values, all.by.count, x->type));
}

const Function text_functions[] = {
    {"lower", bind_edit, {"x"}, 1, .detail = &(const Edit){lowered}},
    {"upper", bind_edit, {"x"}, 1, .detail = &(const Edit){raised}},
    {"trim", bind_edit, {"x"}, 1, .detail = &(const Edit){trimmed}},
    {"paste", bind_paste, {"sep"}, 1, .variadic = true, .worded = "sep"},
    {"contains", bind_contains, {"x", "text"}, .required = 2},
    {"recode", bind_recode, .required = 2, .variadic = true},
    {0},
};
