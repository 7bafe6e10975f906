#include "model/curve/curve.h"

#include "lang/eval.h"
#include "lang/function.h"

typedef struct {
    const Scope *scope;
    Arena *arena;
    Curve *curve;
    bool *used;             /* for each parameter */
    const Node **variables; /* as terms of a formula */
    const char **variable_names;
    size_t variable_count;
} Compiler;

static size_t parameter_named(const Curve *curve, const Node *node) {
    for (size_t j = 0; node->kind == NODE_NAME && !node->quoted && j < curve->count; j++)
        if (text_equal(curve->names[j], node->name))
            return j;
    return SIZE_MAX;
}

typedef struct {
    const Curve *curve;
    const char *found;
} ParameterSearch;

static void look_for_parameter(const Node *name, void *data) {
    ParameterSearch *search = data;
    if (!search->found && parameter_named(search->curve, name) != SIZE_MAX)
        search->found = name->name;
}

/* The name of the first, or NULL. */
static const char *parameter_in(const Curve *curve, const Node *node) {
    ParameterSearch search = {curve, NULL};
    node_each_name(node, look_for_parameter, &search);
    return search.found;
}

static bool emit(Compiler *compiler, CurveStep step) {
    *arena_push(compiler->arena, compiler->curve->steps, compiler->curve->step_count) = step;
    return true;
}

static const Node *call_of(Arena *arena, const char *name, const Node *argument) {
    Node *call = node_new(arena, NODE_CALL, argument->span, &argument, 1);
    call->name = name;
    return call;
}

static bool refuse_name(const Compiler *compiler, const Node *node) {
    const Table *table = compiler->scope->table;
    Suggestion near = {.typed = node->name};
    for (size_t i = 0; strlen(node->name) > 2 && i < table->count; i++)
        suggestion_offer(&near, table_name(table, i));
    const char *way_out =
        arena_printf(compiler->scope->arena, "; if it is a parameter, add %s=1 to `start`", node->name);
    return refuse_at(compiler->scope->ctx, node->span, "`%s` is no column, and has no starting value%s",
                     node->name, suggestion_text(&near, way_out));
}

/* What has no parameter in it is left to the ordinary evaluator: as a constant, or as one of the frame's
 * variables. */
static bool compile_data(Compiler *compiler, const Node *node) {
    const Scope *scope = compiler->scope;
    const Node *frozen = eval_freeze(scope, scope->arena, node);
    if (!frozen)
        return node->kind == NODE_NAME && !table_column(scope->table, node->name) &&
               !names_find(scope->names, node->name) && context_recover(scope->ctx) &&
               refuse_name(compiler, node);
    if (frozen->kind == NODE_VALUE)
        return frozen->value.text ? refuse_at(scope->ctx, node->span,
                                              "`%s` is text, but a curve needs numbers; write a "
                                              "column's name without quotes",
                                              node_text(scope->arena, node))
                                  : emit(compiler, (CurveStep){CURVE_CONSTANT, frozen->value.number});
    const Node *term = node->kind == NODE_NAME ? node : call_of(scope->arena, "I", node);
    const char *name = node_text(scope->arena, term);
    size_t index = 0, count = compiler->variable_count;
    while (index < count && !text_equal(compiler->variable_names[index], name))
        index++;
    if (index == count) {
        *arena_push(scope->arena, compiler->variable_names, count) = name;
        *arena_push(scope->arena, compiler->variables, compiler->variable_count) = term;
    }
    return emit(compiler, (CurveStep){CURVE_VARIABLE, .index = index});
}

static bool compile(Compiler *compiler, const Node *node);

static bool compile_rule(Compiler *compiler, const Rule *rule, const Node *const *operands) {
    CurveStep step = {CURVE_RULE, .rule = rule};
    for (size_t i = 0; i < rule->arity; i++) {
        if (!compile(compiler, operands[i]))
            return false;
        step.operands[i] = compiler->curve->step_count - 1;
        step.has_parameter |= compiler->curve->steps[step.operands[i]].has_parameter;
    }
    return emit(compiler, step);
}

static bool refuse_derivative(const Compiler *compiler, const Node *node) {
    const char *what = node->kind == NODE_CALL ? node->name
                       : node->kind == NODE_BINARY || node->kind == NODE_UNARY
                           ? operator_text(node->op)
                           : node_text(compiler->scope->arena, node);
    return refuse_at(
        compiler->scope->ctx, node->span,
        "the parameter `%s` is inside `%s`, which has no derivative that a fit can follow; `help "
        "nls` lists the functions that do",
        parameter_in(compiler->curve, node), what);
}

/* pnorm(x, mean, sd, upper) and dnorm(x, mean, sd), by way of the standard normal. */
static bool compile_normal(Compiler *compiler, const Node *node, const Node *const *arguments) {
    Arena *arena = compiler->scope->arena;
    double upper = 0;
    if (arguments[3] && !eval_whole(compiler->scope, arguments[3], "upper", 0, 1, &upper))
        return false;
    const Node *mean = arguments[1] ? arguments[1] : node_value(arena, node->span, value_number(0));
    const Node *z =
        node_binary(arena, OP_SUBTRACT, upper != 0 ? mean : arguments[0], upper != 0 ? arguments[0] : mean);
    z = arguments[2] ? node_binary(arena, OP_DIVIDE, z, arguments[2]) : z;
    if (arguments[2] && node_is_call(node, "dnorm"))
        return compile(compiler, node_binary(arena, OP_DIVIDE, call_of(arena, "dnorm", z), arguments[2]));
    return compile_rule(compiler, rule_find(node->name, 1), &z);
}

static bool compile_call(Compiler *compiler, const Node *node, bool has_parameter) {
    Arena *arena = compiler->scope->arena;
    const Function *function = function_find(node->name);
    const Rule *rule = function ? rule_find(node->name, function->required) : NULL;
    if (!function || (!has_parameter && (!rule || rule->logical)))
        return function ? compile_data(compiler, node) : function_call(compiler->scope, node) != NULL;
    const Node *arguments[MOST_PARAMETERS];
    if (!rule || !function_match(compiler->scope, node, function, arguments))
        return !rule && refuse_derivative(compiler, node);
    if (node_is_call(node, "pnorm") || node_is_call(node, "dnorm"))
        return compile_normal(compiler, node, arguments);
    if (node_is_call(node, "log") && arguments[1])
        return compile(compiler, node_binary(arena, OP_DIVIDE, call_of(arena, "log", arguments[0]),
                                             call_of(arena, "log", arguments[1])));
    return compile_rule(compiler, rule, arguments);
}

/* Arithmetic is compiled even where it has no parameter, as a frame would refuse log(dose) at a dose of 0. */
static bool compile(Compiler *compiler, const Node *node) {
    node = node_bare(node);
    size_t parameter = parameter_named(compiler->curve, node);
    if (parameter != SIZE_MAX) {
        compiler->used[parameter] = true;
        return emit(compiler, (CurveStep){CURVE_PARAMETER, .index = parameter, .has_parameter = true});
    }
    if (node->kind == NODE_CALL)
        return compile_call(compiler, node, parameter_in(compiler->curve, node));
    if (node_is(node, OP_POWER) && node->children[1]->kind == NODE_VALUE) {
        double exponent = node->children[1]->value.number;
        if (exponent == 2 || exponent == 3)
            return compile_rule(compiler, rule_find(exponent == 2 ? "^2" : "^3", 1), node->children);
    }
    bool operates = node->kind == NODE_BINARY || node->kind == NODE_UNARY;
    const Rule *rule = operates ? rule_find(operator_text(node->op), node->count) : NULL;
    if (rule && (!rule->logical || parameter_in(compiler->curve, node)))
        return compile_rule(compiler, rule, node->children);
    return parameter_in(compiler->curve, node) ? refuse_derivative(compiler, node)
                                               : compile_data(compiler, node);
}

/* The frame of `response ~ 0 + each variable`, which then forgets that they were terms. */
static ModelFrame *frame_of_variables(const Compiler *compiler, FrameRequest request) {
    const Scope *scope = compiler->scope;
    const Node *written = node_bare(request.formula);
    const Node *sum = node_value(scope->arena, written->span, value_number(0));
    for (size_t i = 0; i < compiler->variable_count; i++)
        sum = node_binary(scope->arena, OP_ADD, sum, compiler->variables[i]);
    request.formula = node_binary(scope->arena, OP_TILDE, written->children[0], sum);
    ModelFrame *frame = frame_new(scope, compiler->arena, request);
    if (!frame)
        return NULL;
    frame->text = node_text(compiler->arena, written);
    frame->formula.term_count = 0;
    for (const Variable *variable = frame->variables; variable < frame->variables + compiler->variable_count;
         variable++)
        if (variable_is_factor(variable))
            return refuse_null_at(
                scope->ctx, variable->span,
                "`%s` is a factor, but a curve needs numbers; compare it with a level, as in "
                "(%s == \"%s\"), or fit each level with by=",
                variable->name, variable->name, levels_text(variable->columns[0]->levels, 0));
    return frame;
}

Curve *curve_compile(const Scope *scope, Arena *arena, FrameRequest request, const CurveParameter *parameters,
                     size_t count, ModelFrame **frame) {
    const Node *formula = node_bare(request.formula);
    if (!node_is(formula, OP_TILDE) || formula->count != 2)
        return refuse_null_at(scope->ctx, formula->span,
                              "a response and a curve should come here; write them as y ~ a * x^b");
    Curve *curve = arena_make(arena, Curve, 1);
    *curve = (Curve){count, arena_make(arena, const char *, count), arena_make(arena, double, count)};
    for (size_t j = 0; j < count; j++) {
        curve->names[j] = arena_text(arena, parameters[j].name);
        curve->start[j] = parameters[j].start;
    }
    Compiler compiler = {scope, arena, curve, arena_make(scope->arena, bool, count)};
    if (!compile(&compiler, formula->children[1]))
        return NULL;
    for (size_t j = 0; j < count; j++)
        if (!compiler.used[j])
            return refuse_null_at(scope->ctx, parameters[j].span,
                                  "`%s` has a starting value, but is not in the curve; remove it",
                                  curve->names[j]);
    return (*frame = frame_of_variables(&compiler, request)) ? curve : NULL;
}
