/* Tables of chosen values to predict at. */
#include "base/date.h"
#include "frame/factor.h"
#include "lang/function.h"
#include "model/predict.h"
#include "model/predictors.h"

typedef struct {
    const char *name;
    bool found;
} Search;

static void look_for(const Node *name, void *data) {
    Search *search = data;
    search->found |= text_equal(name->name, search->name);
}

/* The factor that an input feeds, as `cyl` does `factor(cyl)`; NULL if it is only used as a number. */
static const Column *factor_fed_by(const ModelFrame *frame, const char *name) {
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        Search search = {name, false};
        node_each_name(frame->variables[v].parts[0], look_for, &search);
        if (search.found && variable_is_factor(&frame->variables[v]))
            return frame->variables[v].columns[0];
    }
    return NULL;
}

/* A column of one value: the input's mean, or what it is at the reference level. */
static Column *typical_value(Context *ctx, const Model *model, const char *name) {
    const ModelFrame *frame = model->frame;
    g_autoptr(Column) input = column_take(ctx, table_column(frame->source, name), frame->rows);
    if (!input)
        return NULL;
    const Column *factor = input->type == TYPE_FACTOR ? input : factor_fed_by(frame, name);
    if (!factor)
        return mean_of_cases(ctx, model, input);
    g_autoptr(Rows) reference = rows_new(ctx, 1);
    if (!reference)
        return NULL;
    reference->at[0] = 0;
    for (size_t row = 1; row < factor->length; row++)
        if ((uint32_t)factor->codes[row] < (uint32_t)factor->codes[reference->at[0]])
            reference->at[0] = (Row)row;
    return column_take(ctx, input, reference);
}

/* The values in the input's own type: 6 for a factor is its level "6", and "2024-03-09" for a date is that
 * day. */
static Column *typed_like(Context *ctx, GridAxis axis, const Column *input) {
    if (axis.values->type == input->type)
        return column_ref(axis.values);
    g_autoptr(Column) typed = column_new(ctx, input->type, axis.values->length);
    for (size_t i = 0; typed && i < typed->length; i++) {
        NumberText buffer;
        const char *label = value_label(column_value(axis.values, i), &buffer);
        Value value = value_text(label);
        if (label && input->type == TYPE_DATE)
            value.number = date_parse(label);
        else if (label && input->type == TYPE_NUMBER && !number_parse(label, &value.number))
            value.number = NAN;
        if (label && input->type != TYPE_FACTOR && isnan(value.number))
            return refuse_null_at(ctx, axis.span, "`%s` is a %s, so it cannot be `%s`; give %s", axis.name,
                                  type_name(input->type), label,
                                  input->type == TYPE_DATE ? "dates such as \"2024-03-09\"" : "numbers");
        if (!column_set(ctx, typed, i, value))
            return NULL;
    }
    return g_steal_pointer(&typed);
}

static const char *shown(Arena *arena, Value value) {
    NumberText buffer;
    return arena_text(arena, value.type == TYPE_NUMBER ? number_rounded(&buffer, value.number, 4)
                                                       : value_label_or_na(value, &buffer));
}

static bool check_range(Context *ctx, const ModelFrame *frame, const char *name, const Column *values,
                        Result *remarks) {
    if (!remarks || values->type == TYPE_FACTOR)
        return true;
    g_autoptr(Column) input = column_take(ctx, table_column(frame->source, name), frame->rows);
    Value low = {values->type, NAN, NULL}, high = low;
    if (!input || !grouped_extremes(ctx, one_group(input->length), input->numbers, &low.number, &high.number))
        return false;
    for (size_t i = 0; i < values->length; i++)
        if (values->numbers[i] < low.number || values->numbers[i] > high.number) {
            result_warn(remarks, "extrapolation",
                        "%s = %s lies outside the fitted rows, where it is from %s to %s. The model may not "
                        "hold there.",
                        name, shown(remarks->arena, column_value(values, i)), shown(remarks->arena, low),
                        shown(remarks->arena, high));
            break;
        }
    return true;
}

/* Adds a column that repeats each value `run` times, over and over. */
static bool add_cycle(Context *ctx, Table *grid, const char *name, const Column *values, size_t run) {
    g_autoptr(Rows) picks = values ? rows_new(ctx, grid->rows) : NULL;
    for (size_t row = 0; picks && row < grid->rows; row++)
        picks->at[row] = (Row)(row / run % values->length);
    return picks && table_set(ctx, grid, name, column_take(ctx, values, picks));
}

static bool check_axis(Context *ctx, const GPtrArray *inputs, const Table *grid, GridAxis axis) {
    if (table_find(grid, axis.name) != NO_COLUMN)
        return refuse_at(ctx, axis.span, "`%s` is given twice; list its values once, as in %s=[1, 2]",
                         axis.name, axis.name);
    Suggestion near = {.typed = axis.name};
    for (size_t i = 0; i < inputs->len; i++) {
        if (text_equal(inputs->pdata[i], axis.name))
            return true;
        suggestion_offer(&near, inputs->pdata[i]);
    }
    g_autofree char *list = text_list((const char *const *)inputs->pdata, inputs->len, "`", "and");
    g_autofree char *known = g_strconcat("; it has ", inputs->len ? list : "none", NULL);
    return refuse_at(ctx, axis.span, "the model has no predictor `%s`%s", axis.name,
                     suggestion_text(&near, known));
}

static bool hold_the_rest(Context *ctx, const Model *model, const GPtrArray *inputs, Table *grid,
                          Result *remarks) {
    g_autoptr(Arena) arena = arena_new();
    const char **held = NULL;
    size_t count = 0;
    for (size_t i = 0; i < inputs->len; i++) {
        const char *name = inputs->pdata[i];
        if (table_find(grid, name) != NO_COLUMN)
            continue;
        const Column *value = column_keep(arena, typical_value(ctx, model, name));
        if (!add_cycle(ctx, grid, name, value, 1))
            return false;
        *arena_push(arena, held, count) =
            arena_printf(arena, "%s = %s", name, shown(arena, column_value(value, 0)));
    }
    g_autofree char *list = text_list(held, count, "", "and");
    if (count && remarks)
        result_note(remarks, "Held at %s: %s.",
                    count == 1 ? "its mean or reference level" : "their means or reference levels", list);
    return true;
}

static bool reads_other_rows(const Node *node) {
    for (const Function *function = sequence_functions; function->name; function++)
        if (node_is_call(node, function->name))
            return true;
    for (size_t i = 0; i < node->count; i++)
        if (reads_other_rows(node->children[i]))
            return true;
    return false;
}

/* A rank or a lag among the grid's rows would have nothing to do with those that were fitted. */
static bool check_settable(Context *ctx, const ModelFrame *frame) {
    for (size_t v = 0; v < frame->formula.variable_count + frame->formula.offset_count; v++)
        for (size_t i = 0; i < frame->variables[v].part_count; i++)
            if (reads_other_rows(frame->variables[v].parts[i]))
                return refuse(ctx,
                              "`%s` depends on more than its own row, so it has no value at a chosen point; "
                              "make it a column with `let`, and fit again",
                              frame->variables[v].name);
    return true;
}

static bool is_among(GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

Table *model_grid(Context *ctx, const Model *model, const GridAxis *at, size_t count, Result *remarks) {
    const ModelFrame *frame = model->frame;
    double rows = 1;
    for (size_t i = 0; i < count; i++)
        rows *= (double)at[i].values->length;
    if (!rows_allowed(ctx, rows) || !check_settable(ctx, frame))
        return NULL;
    g_autoptr(Table) grid = table_new((size_t)rows);
    g_autoptr(GPtrArray) inputs = frame_inputs(frame);
    g_autoptr(GPtrArray) settable = frame_inputs(frame);
    g_autoptr(GPtrArray) groups = frame_group_inputs(frame, NULL);
    for (size_t i = 0; i < groups->len; i++)
        if (!is_among(inputs, groups->pdata[i]))
            g_ptr_array_add(settable, groups->pdata[i]);
    size_t run = grid->rows;
    for (size_t i = 0; i < count; i++) {
        if (at[i].values->length == 0)
            return refuse_null_at(ctx, at[i].span, "no values are listed for `%s`; give one at least",
                                  at[i].name);
        g_autoptr(Column) values = check_axis(ctx, settable, grid, at[i])
                                       ? typed_like(ctx, at[i], table_column(frame->source, at[i].name))
                                       : NULL;
        run /= at[i].values->length;
        if (!values || !add_cycle(ctx, grid, at[i].name, values, run) ||
            (is_among(inputs, at[i].name) && !check_range(ctx, frame, at[i].name, values, remarks)))
            return NULL;
    }
    return hold_the_rest(ctx, model, inputs, grid, remarks) ? g_steal_pointer(&grid) : NULL;
}
