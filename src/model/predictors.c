#include "model/predictors.h"

#include "frame/factor.h"
#include "numeric/sort.h"

typedef struct {
    Scope scope; /* on two of the fitted rows */
    const Model *model;
    const ModelFrame *fitted;
    const Rows *probed; /* their positions in the frame */
    Predictors *out;
    GHashTable *positions; /* from a predictor's name to its position, plus one */
    GHashTable *users;     /* from a column's name to how many variables read it */
} Finder;

static void add_to_set(Arena *arena, PredictorSet *set, size_t position) {
    for (size_t i = 0; i < set->count; i++)
        if (set->at[i] == position)
            return;
    *arena_push(arena, set->at, set->count) = position;
}

static GPtrArray *inputs_of(const ModelFrame *frame, const Variable *variable) {
    ModelFrame alone = {
        .source = frame->source, .formula.variable_count = 1, .variables = (Variable *)variable};
    return frame_inputs(&alone);
}

/* NULL if each row is one case. */
static const double *case_counts(const Model *model) {
    return model->levels ? frame_weights(model->frame) : NULL;
}

Column *mean_of_cases(Context *ctx, const Model *model, const Column *values) {
    const double *counts = case_counts(model);
    Value mean = {values->type, NAN, NULL};
    if (!grouped_means(ctx, one_group(values->length), values->numbers, &mean.number, NULL))
        return NULL;
    double pull = 0, cases = 0;
    for (size_t row = 0; counts && row < values->length; row++)
        if (!isnan(values->numbers[row])) {
            pull += counts[row] * (values->numbers[row] - mean.number);
            cases += counts[row];
        }
    mean.number += cases > 0 ? pull / cases : 0;
    return column_filled(ctx, mean, 1);
}

/* That of the case with so many before it, among the first `present` rows in `order`. */
static double value_of_case(const double *x, const double *counts, const uint32_t *order, size_t present,
                            double before) {
    size_t i = 0;
    while (i + 1 < present && (before -= counts[order[i]]) >= 0)
        i++;
    return x[order[i]];
}

Column *quartiles_of_cases(Context *ctx, const Model *model, const Column *values) {
    static const double probabilities[] = {0.25, 0.5, 0.75};
    const double *x = values->numbers, *counts = case_counts(model);
    g_autoptr(Column) quartiles = column_new(ctx, values->type, 3);
    if (!quartiles)
        return NULL;
    double *q = quartiles->numbers;
    if (!counts)
        return grouped_quantiles(ctx, one_group(values->length), x, probabilities, 3,
                                 (double *[]){q, q + 1, q + 2})
                   ? g_steal_pointer(&quartiles)
                   : NULL;
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, values->length);
    if (!order || !sort_order(ctx, x, values->length, order))
        return NULL;
    size_t present = values->length - column_count_missing(values);
    double cases = 0;
    for (size_t i = 0; i < present; i++)
        cases += counts[order[i]];
    for (size_t k = 0; k < 3; k++) {
        double place = (cases - 1) * probabilities[k];
        double below = value_of_case(x, counts, order, present, floor(place));
        q[k] =
            below + (place - floor(place)) * (value_of_case(x, counts, order, present, ceil(place)) - below);
    }
    return g_steal_pointer(&quartiles);
}

static Column *typical_values(Context *ctx, const Model *model, const Predictor *predictor) {
    g_autoptr(Column) values = predictor_values(ctx, predictor);
    if (values && values->type != TYPE_FACTOR)
        return mean_of_cases(ctx, model, values);
    g_autoptr(Column) used = values ? factor_drop_unused(ctx, values) : NULL;
    Column *levels = used ? column_new_like(ctx, used, (size_t)used->levels->count) : NULL;
    for (size_t i = 0; levels && i < levels->length; i++)
        levels->codes[i] = (int32_t)i;
    return levels;
}

static bool add_predictor(Finder *finder, Predictor predictor, PredictorSet *set) {
    Arena *arena = finder->scope.arena;
    Predictors *out = finder->out;
    size_t after = GPOINTER_TO_SIZE(g_hash_table_lookup(finder->positions, predictor.name));
    if (!after) {
        if (!(predictor.typical =
                  column_keep(arena, typical_values(finder->scope.ctx, finder->model, &predictor))))
            return false;
        *arena_push(arena, out->each, out->count) = predictor;
        g_hash_table_insert(finder->positions, (char *)predictor.name, GSIZE_TO_POINTER(after = out->count));
    }
    add_to_set(arena, set, after - 1);
    return true;
}

/* rank(x), lag(x) or another model's residuals cannot be worked out from one row's values. Such a variable
 * gives itself away by coming out differently on two of the fitted rows alone. */
static bool depends_on_other_rows(Finder *finder, const Variable *variable) {
    Variable again;
    if (variable->parts[0]->kind == NODE_NAME && variable->part_count == 1)
        return false;
    if (!variable_replay(&finder->scope, finder->scope.arena, variable, &again))
        return context_recover(finder->scope.ctx);
    for (size_t k = 0; k < variable->width; k++)
        for (size_t i = 0; i < finder->probed->count; i++) {
            double fitted = variable->columns[k]->numbers[finder->probed->at[i]];
            if (!(fabs(again.columns[k]->numbers[i] - fitted) <= 1e-9 * fabs(fitted)))
                return true;
        }
    return false;
}

static bool is_comparison(const Node *node) {
    node = node_bare(node);
    if (node_is_call(node, "I"))
        return is_comparison(node->children[0]);
    return (node->kind == NODE_BINARY || node->kind == NODE_UNARY) && node->op >= OP_OR && node->op <= OP_IN;
}

static bool is_lone_condition(const Finder *finder, const Variable *variable, const GPtrArray *inputs) {
    bool lone = !variable->labels && is_comparison(variable->parts[0]);
    for (size_t i = 0; i < inputs->len; i++)
        lone &= GPOINTER_TO_SIZE(g_hash_table_lookup(finder->users, inputs->pdata[i])) == 1;
    return lone;
}

/* A variable is set through its columns where that can be done, and otherwise as it stands. */
static bool add_variable(Finder *finder, Variable *variable, PredictorSet *set) {
    Context *ctx = finder->scope.ctx;
    Arena *arena = finder->scope.arena;
    const ModelFrame *frame = finder->fitted;
    g_autoptr(GPtrArray) inputs = inputs_of(frame, variable);
    bool condition = is_lone_condition(finder, variable, inputs);
    if (!variable_is_factor(variable) && !condition && !depends_on_other_rows(finder, variable)) {
        for (size_t i = 0; !ctx->error.message && i < inputs->len; i++) {
            const char *name = inputs->pdata[i];
            add_predictor(finder, (Predictor){name, name, table_column(frame->source, name), frame->rows},
                          set);
        }
        return !ctx->error.message;
    }
    if (variable->labels)
        return refuse(
            ctx,
            "`%s` depends on more than its own row, so it cannot be set to a value; make its columns "
            "with `let`, and fit again",
            variable->name);
    variable->parts = arena_make(arena, const Node *, 1);
    variable->parts[0] = node_column(arena, NO_SPAN, variable->name);
    const char *input = inputs->len == 1 ? inputs->pdata[0] : NULL;
    return add_predictor(
        finder, (Predictor){variable->name, input, variable->columns[0], .is_condition = condition}, set);
}

static void count_users(Finder *finder, size_t variables) {
    for (size_t v = 0; v < variables; v++) {
        g_autoptr(GPtrArray) inputs = inputs_of(finder->fitted, &finder->fitted->variables[v]);
        for (size_t i = 0; i < inputs->len; i++) {
            size_t users = GPOINTER_TO_SIZE(g_hash_table_lookup(finder->users, inputs->pdata[i]));
            g_hash_table_insert(finder->users, inputs->pdata[i], GSIZE_TO_POINTER(users + 1));
        }
    }
}

static bool choose_probes(Finder *finder) {
    Context *ctx = finder->scope.ctx;
    Rows *probed = arena_own(finder->scope.arena, rows_new(ctx, 2), rows_unref);
    if (!probed)
        return false;
    probed->at[0] = (Row)((finder->fitted->count - 1) / 2);
    probed->at[1] = (Row)(finder->fitted->count - 1);
    finder->probed = probed;
    return (finder->scope.rows =
                arena_own(finder->scope.arena, rows_within(ctx, finder->fitted->rows, probed), rows_unref));
}

Predictors *predictors_of(Context *ctx, Arena *arena, const Model *model) {
    const ModelFrame *frame = model->frame;
    const Formula *formula = &frame->formula;
    size_t variables = formula->variable_count + formula->offset_count;
    Predictors *out = arena_make(arena, Predictors, 1);
    out->frame = *frame;
    out->frame.random_count = 0;
    out->frame.variables = arena_make(arena, Variable, variables);
    out->of_term = arena_make(arena, PredictorSet, formula->term_count + 1);
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    Random random = random_stream(0, 0);
    Finder finder = {
        {ctx, arena, .random = &random, frame->source}, model, frame, NULL, out, positions, users};
    if (!choose_probes(&finder))
        return NULL;
    count_users(&finder, variables);

    /* A model that `step` chose keeps variables that none of its terms uses, and they are replayed too. */
    PredictorSet *of_variable = arena_make(arena, PredictorSet, formula->variable_count);
    for (size_t v = 0; v < variables; v++) {
        out->frame.variables[v] = frame->variables[v];
        if (!add_variable(&finder, &out->frame.variables[v],
                          v < formula->variable_count ? &of_variable[v] : &out->of_term[formula->term_count]))
            return NULL;
    }
    for (size_t t = 0; t < formula->term_count; t++)
        for (size_t i = 0; i < formula->terms[t].count; i++) {
            PredictorSet set = of_variable[formula->terms[t].variables[i]];
            for (size_t k = 0; k < set.count; k++)
                add_to_set(arena, &out->of_term[t], set.at[k]);
        }
    for (size_t t = 0; t < formula->term_count; t++)
        for (size_t i = 0; i < out->of_term[t].count; i++) {
            Predictor *predictor = &out->each[out->of_term[t].at[i]];
            *arena_push(arena, predictor->terms, predictor->in_terms) = t;
        }
    return out;
}

bool predictors_in_term(const Predictors *predictors, size_t term, const Predictor *predictor) {
    PredictorSet set = predictors->of_term[term];
    for (size_t i = 0; i < set.count; i++)
        if (&predictors->each[set.at[i]] == predictor)
            return true;
    return false;
}

bool predictors_meet(const Predictors *predictors, const Predictor *a, const Predictor *b) {
    for (size_t i = 0; i < a->in_terms; i++)
        if (predictors_in_term(predictors, a->terms[i], b))
            return true;
    return false;
}

const Predictor *predictors_require(Context *ctx, const Predictors *predictors, const char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const Predictor *made_from_it = NULL;
    Suggestion near = {.typed = name};
    for (size_t k = 0; k < predictors->count; k++) {
        const Predictor *each = &predictors->each[k];
        if (!each->in_terms)
            continue;
        if (text_equal(each->name, name))
            return each;
        if (!made_from_it && each->input && text_equal(each->input, name))
            made_from_it = each;
        suggestion_offer(&near, each->name);
        g_ptr_array_add(names, (char *)each->name);
    }
    if (made_from_it)
        return made_from_it;
    g_autofree char *list = text_list((const char *const *)names->pdata, names->len, "`", "and");
    g_autofree char *known = g_strconcat("; it has ", names->len ? list : "none", NULL);
    return refuse_null(ctx, "the model has no predictor `%s`%s", name, suggestion_text(&near, known));
}

const Column *predictor_distinct(Context *ctx, Arena *arena, const Predictor *predictor, size_t most) {
    Column *distinct = column_keep(arena, column_new(ctx, predictor->column->type, most + 1));
    if (!distinct)
        return NULL;
    double *seen = distinct->numbers;
    size_t count = 0, rows = predictor->rows ? predictor->rows->count : predictor->column->length;
    for (size_t row = 0; row < rows && count <= most; row++) {
        double x = predictor->column->numbers[rows_at(predictor->rows, row)];
        size_t at = 0;
        while (at < count && seen[at] < x)
            at++;
        if (isnan(x) || (at < count && seen[at] == x))
            continue;
        memmove(seen + at + 1, seen + at, (count++ - at) * sizeof *seen);
        seen[at] = x;
    }
    distinct->length = count <= most ? count : 0;
    return distinct;
}
