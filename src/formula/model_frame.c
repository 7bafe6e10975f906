#include "formula/model_frame.h"

#include "base/parallel.h"
#include "base/simd.h"

/* The response, the weights, and then the predictors, offsets and extras; NULL past the last. */
static Variable *variable_at(ModelFrame *frame, size_t index) {
    size_t predictors = frame->formula.variable_count, offsets = frame->formula.offset_count;
    if (index < 2)
        return index == 0 ? &frame->response : &frame->weights;
    index -= 2;
    if (index < predictors + offsets)
        return index < predictors ? &frame->variables[index] : &frame->offsets[index - predictors];
    index -= predictors + offsets;
    return index < frame->extra_count ? &frame->extras[index] : NULL;
}

#define EACH_VARIABLE(variable, frame)                                                                       \
    for (size_t position_ = 0; (variable = variable_at(frame, position_)); position_++)

/* A copy with arrays of variables of its own, to be filled in or changed. */
static ModelFrame *copy_frame(Arena *arena, const ModelFrame *frame) {
    ModelFrame *copy = arena_make(arena, ModelFrame, 1);
    *copy = *frame;
    size_t predictors = frame->formula.variable_count, offsets = frame->formula.offset_count;
    size_t count = predictors + offsets + frame->extra_count;
    copy->variables = arena_make(arena, Variable, count);
    copy->offsets = copy->variables + predictors;
    copy->extras = copy->offsets + offsets;
    if (frame->variables)
        memcpy(copy->variables, frame->variables, count * sizeof(Variable));
    return copy;
}

typedef struct {
    const Column **columns;
    atomic_bool *flawed; /* has a value that is missing or infinite */
    size_t count;
} Scan;

VECTORISED static void scan_range(void *data, Range range) {
    const Scan *scan = data;
    for (size_t c = 0; c < scan->count; c++) {
        const int32_t *codes = scan->columns[c]->codes;
        const double *numbers = scan->columns[c]->numbers;
        int32_t signs = 0;
        int64_t flaws = 0;
        if (codes)
            for (size_t row = range.start; row < range.end; row++)
                signs |= codes[row];
        else
            for (size_t row = range.start; row < range.end; row++)
                flaws |= fabs(numbers[row]) < INFINITY ? 0 : 1;
        if (signs < 0 || flaws)
            scan->flawed[c] = true;
    }
}

static bool scan_columns(const Scope *scope, ModelFrame *frame, Scan *scan) {
    *scan = (Scan){0};
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        for (size_t i = 0; i < variable->width; i++)
            *arena_push(scope->arena, scan->columns, scan->count) = variable->columns[i];
    }
    scan->flawed = arena_make(scope->arena, atomic_bool, scan->count);
    return parallel_rows(scope->ctx, scope_rows(scope), 0.2 * (double)scan->count, scan_range, scan);
}

/* 1 for each of the scope's rows. */
static double *all_kept(const Scope *scope) {
    Column *kept = column_keep(scope->arena, column_filled(scope->ctx, value_number(1), scope_rows(scope)));
    return kept ? kept->numbers : NULL;
}

/* Zeroes `*kept`, which is made when first needed, where a value is missing or, if asked, infinite. */
static bool drop_incomplete(const Scope *scope, Arena *arena, ModelFrame *frame, const Scan *scan,
                            bool infinite_too, double **kept) {
    size_t c = 0;
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        size_t missing = 0;
        for (size_t i = 0; i < variable->width; i++) {
            const Column *column = variable->columns[i];
            if (!scan->flawed[c++])
                continue;
            if (!*kept && !(*kept = all_kept(scope)))
                return false;
            for (size_t row = 0; row < column->length; row++)
                if (column_missing(column, row) ||
                    (infinite_too && column->numbers && isinf(column->numbers[row]))) {
                    (*kept)[row] = 0;
                    missing++;
                }
        }
        if (missing)
            *arena_push(arena, frame->incomplete, frame->incomplete_count) = variable->name;
    }
    return true;
}

static bool refuse_infinite(const Scope *scope, ModelFrame *frame, const Scan *scan, const double *kept) {
    size_t c = 0;
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        for (size_t i = 0; i < variable->width; i++, c++)
            for (size_t row = 0; scan->flawed[c] && variable->columns[i]->numbers && row < scope_rows(scope);
                 row++)
                if (kept[row] != 0 && isinf(variable->columns[i]->numbers[row]))
                    return !refuse_at(
                        scope->ctx, variable->span,
                        "`%s` is infinite in row %u; leave such rows out with `if`, or change the term",
                        variable->name, rows_at(scope->rows, row) + 1);
    }
    return false;
}

static bool drop_unweighted(const Scope *scope, ModelFrame *frame, double **kept) {
    const double *weights = frame_weights(frame);
    for (size_t row = 0; weights && row < scope_rows(scope); row++) {
        if (weights[row] > 0 || (*kept && (*kept)[row] == 0))
            continue;
        if (weights[row] < 0)
            return refuse_at(scope->ctx, frame->weights.span,
                             "the weight `%s` is %s in row %u, and cannot be negative; correct it, or leave "
                             "the row out with `if`",
                             frame->weights.name, NUMBER(weights[row]), rows_at(scope->rows, row) + 1);
        if (!*kept && !(*kept = all_kept(scope)))
            return false;
        (*kept)[row] = 0;
        frame->unweighted++;
    }
    return true;
}

/* Sets the frame's rows, and gives them as positions among the scope's (NULL for all). */
static bool keep_rows(const Scope *scope, Arena *arena, ModelFrame *frame, const double *kept,
                      const Rows **rows) {
    *rows =
        kept ? arena_own(scope->arena, rows_where(scope->ctx, kept, scope_rows(scope)), rows_unref) : NULL;
    if (kept && !*rows)
        return false;
    frame->source = table_keep(arena, table_ref(scope->table));
    frame->rows = arena_own(arena, kept ? rows_within(scope->ctx, scope->rows, *rows) : rows_ref(scope->rows),
                            rows_unref);
    frame->count = kept ? (*rows)->count : scope_rows(scope);
    frame->dropped = scope_rows(scope) - frame->count - frame->unweighted;
    return !kept || frame->rows;
}

static bool refuse_no_rows(const Scope *scope, ModelFrame *frame) {
    if (scope_rows(scope) == 0)
        return refuse(scope->ctx, "there are no rows to fit; check the table, and any `if`");
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        for (size_t i = 0; i < variable->width; i++)
            if (column_count_missing(variable->columns[i]) == scope_rows(scope))
                return refuse_at(scope->ctx, variable->span,
                                 "`%s` is missing in every row%s, so none is left to fit; leave it out",
                                 variable->part_count > 1 ? variable->labels[i] : variable->name,
                                 node_is_call(variable->parts[0], "scale") ? ", as it is for a constant"
                                                                           : "");
    }
    if (frame->unweighted)
        return refuse_at(
            scope->ctx, frame->weights.span,
            "the weight `%s` is zero in every complete row, so none is left to fit; check `weights=`",
            frame->weights.name);
    g_autofree char *names = text_list(frame->incomplete, frame->incomplete_count, "`", "or");
    return refuse(scope->ctx, "every row is missing %s, so none is left to fit; leave one of them out",
                  names);
}

static bool start_numeric(const Scope *scope, Arena *arena, const Node *node, const char *role,
                          Variable *variable) {
    if (!variable_start(scope, arena, node, node_text(arena, node), variable))
        return false;
    return (variable->columns[0]->type == TYPE_NUMBER && !variable->labels) ||
           refuse_at(scope->ctx, node->span, "%s is one column of numbers, and `%s` is not; choose another",
                     role, variable->name);
}

static bool start_modelled(const Scope *scope, Arena *arena, const Node *node, const char *name,
                           Variable *variable) {
    if (!variable_start(scope, arena, node, name, variable))
        return false;
    return !variable->columns[0]->mixed ||
           refuse_at(scope->ctx, node->span,
                     "`%s` is mostly numbers, but has stray text; write number(%s) to make that missing, or "
                     "factor(%s) to fit its levels",
                     name, node_code(arena, node), node_code(arena, node));
}

static bool is_random_effect(const ModelFrame *frame, size_t extra) {
    for (size_t t = 0; t < frame->random_count; t++)
        if (extra >= frame->random[t].first_extra && extra < random_first_key(&frame->random[t]))
            return true;
    return false;
}

static bool start_variables(const Scope *scope, Arena *arena, FrameRequest request, ModelFrame *frame) {
    const Formula *formula = &frame->formula;
    if (formula->response && !start_modelled(scope, arena, formula->response,
                                             node_text(arena, formula->response), &frame->response))
        return false;
    for (size_t i = 0; i < formula->variable_count; i++) {
        if (formula->response && formula->variables[i]->kind == formula->response->kind &&
            text_equal(formula->names[i], frame->response.name))
            return refuse_at(scope->ctx, formula->variables[i]->span,
                             "`%s` is the response, so it cannot also be a predictor; remove it",
                             formula->names[i]);
        if (!start_modelled(scope, arena, formula->variables[i], formula->names[i], &frame->variables[i]))
            return false;
    }
    for (size_t i = 0; i < formula->offset_count; i++)
        if (!start_numeric(scope, arena, formula->offsets[i], "an offset", &frame->offsets[i]))
            return false;
    for (size_t i = 0; i < request.extra_count; i++)
        if (!(is_random_effect(frame, i) ? start_modelled : variable_start)(
                scope, arena, request.extras[i], node_text(arena, request.extras[i]), &frame->extras[i]))
            return false;
    return !request.weights || start_numeric(scope, arena, request.weights, "a weight", &frame->weights);
}

static bool sum_offsets(Context *ctx, Arena *arena, ModelFrame *frame) {
    size_t count = frame->formula.offset_count;
    frame->offset = count ? frame->offsets[0].columns[0]->numbers : NULL;
    if (count < 2)
        return true;
    double *sum = arena_array(ctx, arena, double, frame->count);
    for (size_t i = 0; sum && i < count; i++)
        for (size_t row = 0; row < frame->count; row++)
            sum[row] += frame->offsets[i].columns[0]->numbers[row];
    return (frame->offset = sum);
}

static bool check_levels(Context *ctx, const ModelFrame *frame) {
    for (size_t i = 0; i < frame->formula.variable_count; i++) {
        const Variable *variable = &frame->variables[i];
        const Levels *levels = variable->columns[0]->levels;
        if (levels && levels->count < 2)
            return refuse_at(ctx, variable->span,
                             "`%s` has only one level, `%s`, in the rows of the fit; leave it out",
                             variable->name, levels_text(levels, 0));
    }
    return true;
}

static bool read_random_terms(const Scope *scope, Arena *arena, FrameRequest *request, ModelFrame *frame) {
    const Formula *formula = &frame->formula;
    if (formula->bar_count == 0)
        return true;
    if (!request->random)
        return refuse_at(scope->ctx, formula->bars[0]->span,
                         "`(%s)` is a random term; fit it with `mixed`, or for \"or\", write I(a | b)",
                         node_text(scope->arena, formula->bars[0]));
    RandomTerms random = {0};
    if (!random_terms_read(scope, arena, formula, &random))
        return false;
    frame->random = random.terms;
    frame->random_count = random.count;
    request->extras = random.extras;
    frame->extra_count = request->extra_count = random.extra_count;
    return true;
}

ModelFrame *frame_new(const Scope *scope, Arena *arena, FrameRequest request) {
    ModelFrame start = {.extra_count = request.extra_count};
    if (!formula_expand(scope, arena, request.formula, request.not_in_dot, &start.formula) ||
        !read_random_terms(scope, arena, &request, &start))
        return NULL;
    if (formula_has_distances(&start.formula) && !request.distances)
        return refuse_null_at(scope->ctx, request.formula->span,
                              "only `lm`, `glm` and `loglin` can fit `%s`; write the interaction with `:`",
                              start.formula.terms[start.formula.term_count - 1].distance->name);
    size_t ordinary = formula_ordinary_count(&start.formula);
    if (ordinary < start.formula.term_count && start.formula.terms[ordinary].smooth && !request.smooths)
        return refuse_null_at(scope->ctx, request.formula->span,
                              "only `gam` can fit the smooth `%s`; use that, or write a curve with poly()",
                              start.formula.terms[ordinary].smooth->name);
    ModelFrame *frame = copy_frame(arena, &start);
    frame->text = node_text(arena, node_bare(request.formula));
    Scan scan;
    double *kept = NULL;
    const Rows *rows;
    if (!start_variables(scope, arena, request, frame) || !scan_columns(scope, frame, &scan) ||
        !drop_incomplete(scope, arena, frame, &scan, false, &kept) || !drop_unweighted(scope, frame, &kept) ||
        (kept && refuse_infinite(scope, frame, &scan, kept)) ||
        !keep_rows(scope, arena, frame, kept, &rows) || (frame->count == 0 && !refuse_no_rows(scope, frame)))
        return NULL;
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        if (variable->width && !variable_finish(scope, arena, rows, variable))
            return NULL;
    }
    return check_levels(scope->ctx, frame) && sum_offsets(scope->ctx, arena, frame) ? frame : NULL;
}

void frame_forget_script(ModelFrame *frame) {
    frame->formula.response = NULL;
    frame->formula.variables = frame->formula.offsets = frame->formula.bars = NULL;
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        variable->span = NO_SPAN;
    }
}

static bool take_variables(Context *ctx, Arena *arena, ModelFrame *frame, const Rows *rows) {
    Variable *variable;
    EACH_VARIABLE(variable, frame) {
        if (!variable_take(ctx, arena, rows, variable))
            return false;
    }
    return sum_offsets(ctx, arena, frame);
}

ModelFrame *frame_replay(const Scope *scope, Arena *arena, const ModelFrame *fitted) {
    ModelFrame *frame =
        copy_frame(arena, &(ModelFrame){.formula = fitted->formula,
                                        .text = fitted->text,
                                        .extra_count = fitted->random_count ? fitted->extra_count : 0,
                                        .random = fitted->random,
                                        .random_count = fitted->random_count});
    for (size_t i = 0; i < frame->extra_count; i++)
        if (is_random_effect(fitted, i) &&
            !variable_replay(scope, arena, &fitted->extras[i], &frame->extras[i]))
            return NULL;
    for (size_t i = 0; i < fitted->formula.variable_count + fitted->formula.offset_count; i++)
        if (!variable_replay(scope, arena, &fitted->variables[i], &frame->variables[i]))
            return NULL;
    Scan scan;
    double *kept = NULL;
    const Rows *rows;
    bool ok = scan_columns(scope, frame, &scan) && drop_incomplete(scope, arena, frame, &scan, true, &kept) &&
              keep_rows(scope, arena, frame, kept, &rows) && take_variables(scope->ctx, arena, frame, rows);
    return ok ? frame : NULL;
}

ModelFrame *frame_take(Context *ctx, Arena *arena, const ModelFrame *frame, const Rows *rows) {
    ModelFrame *taken = copy_frame(arena, frame);
    taken->count = rows->count;
    taken->rows = arena_own(arena, rows_within(ctx, frame->rows, rows), rows_unref);
    return taken->rows && take_variables(ctx, arena, taken, rows) ? taken : NULL;
}

ModelFrame *frame_keeping(Arena *arena, const ModelFrame *frame, const bool *kept) {
    ModelFrame start = *frame;
    size_t *origins = arena_make(arena, size_t, frame->formula.variable_count);
    start.formula = formula_keeping(arena, &frame->formula, kept, origins);
    start.variables = NULL;
    ModelFrame *smaller = copy_frame(arena, &start);
    for (size_t v = 0; v < smaller->formula.variable_count; v++)
        smaller->variables[v] = frame->variables[origins[v]];
    for (size_t i = 0; i < frame->extra_count; i++)
        smaller->extras[i] = frame->extras[i];
    GString *text = g_string_new(frame->response.name);
    g_string_append_printf(text, " ~ %s", formula_terms_written(arena, &smaller->formula));
    for (size_t i = 0; i < frame->formula.offset_count; i++) {
        smaller->offsets[i] = frame->offsets[i];
        g_string_append_printf(text, " + offset(%s)", frame->offsets[i].name);
    }
    for (size_t t = 0; t < frame->random_count; t++)
        g_string_append_printf(text, " + %s", frame->random[t].text);
    smaller->text = arena_own(arena, g_string_free(text, FALSE), g_free);
    return smaller;
}

ModelFrame *frame_of_effects(Arena *arena, const ModelFrame *frame, const RandomTerm *term) {
    ModelFrame *effects = arena_make(arena, ModelFrame, 1);
    *effects = (ModelFrame){frame->source,      frame->rows,
                            frame->count,       .formula = term->effects,
                            .text = term->text, .variables = frame->extras + term->first_extra};
    return effects;
}

typedef struct {
    GPtrArray *names;
    GHashTable *seen;
    const Table *source;
} Inputs;

static void add_input(const Node *name, void *data) {
    Inputs *inputs = data;
    if (table_column(inputs->source, name->name) && g_hash_table_add(inputs->seen, (char *)name->name))
        g_ptr_array_add(inputs->names, (char *)name->name);
}

static void add_inputs(Inputs *inputs, const Variable *variables, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < variables[i].part_count; k++)
            node_each_name(variables[i].parts[k], add_input, inputs);
}

GPtrArray *frame_inputs(const ModelFrame *frame) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Inputs inputs = {g_ptr_array_new(), seen, frame->source};
    add_inputs(&inputs, frame->variables, frame->formula.variable_count + frame->formula.offset_count);
    for (size_t t = 0; t < frame->random_count; t++)
        add_inputs(&inputs, frame->extras + frame->random[t].first_extra,
                   frame->random[t].effects.variable_count);
    return inputs.names;
}

GPtrArray *frame_group_inputs(const ModelFrame *frame, const RandomTerm *term) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Inputs inputs = {g_ptr_array_new(), seen, frame->source};
    for (size_t t = 0; t < frame->random_count; t++)
        if (!term || term == &frame->random[t])
            add_inputs(&inputs, frame->extras + random_first_key(&frame->random[t]),
                       frame->random[t].key_count);
    return inputs.names;
}
