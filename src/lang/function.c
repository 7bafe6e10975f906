#include "lang/function.h"

#include "lang/eval.h"

/* Those most used in simulations come first. */
static const Function *const tables[] = {
    random_functions,  summary_functions,      math_functions, logic_functions,  sequence_functions,
    convert_functions, distribution_functions, text_functions, across_functions, cut_functions};

const Function *function_at(size_t index) {
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Function *function = tables[i]; function->name; function++)
            if (index-- == 0)
                return function;
    return NULL;
}

/* Comparing two bytes as one word passes over nearly every other name without a call. */
const Function *function_find(const char *name) {
    for (size_t i = 0; *name && i < G_N_ELEMENTS(tables); i++)
        for (const Function *function = tables[i]; function->name; function++)
            if (memcmp(function->name, name, 2) == 0 && text_equal(function->name + 1, name + 1))
                return function;
    return NULL;
}

static size_t parameter_count(const Function *function) {
    size_t count = 0;
    while (count < MOST_PARAMETERS && function->parameters[count])
        count++;
    return count;
}

static bool refuse_arguments(const Scope *scope, Span span, const Function *function, const char *cause) {
    g_autoptr(GString) form = g_string_new(function->variadic ? "..." : "");
    for (size_t i = 0; i < parameter_count(function); i++)
        g_string_append_printf(form, "%s%s%s", form->len ? ", " : "", function->parameters[i],
                               function->variadic || i >= function->required ? "=" : "");
    return refuse_at(scope->ctx, span, "`%s` %s; write %s(%s)", function->name, cause, function->name,
                     form->str);
}

/* The parameter that a `name=value` argument sets; MOST_PARAMETERS if there is none. */
static size_t parameter_named(const Function *function, const Node *pair) {
    for (size_t i = 0; pair->children[0]->kind == NODE_NAME && i < parameter_count(function); i++)
        if (text_equal(function->parameters[i], pair->children[0]->name))
            return i;
    return MOST_PARAMETERS;
}

bool function_match(const Scope *scope, const Node *node, const Function *function, const Node **arguments) {
    memset((void *)arguments, 0, MOST_PARAMETERS * sizeof *arguments);
    size_t unnamed = node->count;
    for (size_t i = 0; i < node->count; i++) {
        const Node *pair = node->children[i];
        size_t parameter = pair->kind == NODE_PAIR ? parameter_named(function, pair) : MOST_PARAMETERS;
        if (parameter < MOST_PARAMETERS && !arguments[parameter]) {
            arguments[parameter] = pair->children[1];
            unnamed--;
        } else if (pair->kind == NODE_PAIR && !function->variadic) {
            return refuse_arguments(scope, pair->span, function,
                                    arena_printf(scope->arena, "takes no %sargument `%s`",
                                                 parameter < MOST_PARAMETERS ? "second " : "",
                                                 node_text(scope->arena, pair->children[0])));
        }
    }
    if (function->variadic)
        return unnamed >= function->required ||
               refuse_arguments(scope, node->span, function, "needs more arguments");
    for (size_t i = 0, next = 0; i < node->count; i++) {
        if (node->children[i]->kind == NODE_PAIR)
            continue;
        while (next < MOST_PARAMETERS && arguments[next])
            next++;
        if (next >= parameter_count(function))
            return refuse_arguments(scope, node->children[i]->span, function, "has too many arguments");
        arguments[next] = node->children[i];
    }
    for (size_t i = 0; i < function->required; i++)
        if (!arguments[i])
            return refuse_arguments(
                scope, node->span, function,
                arena_printf(scope->arena, "needs its argument `%s`", function->parameters[i]));
    return true;
}

static Operand *refuse_function(const Scope *scope, const Node *node) {
    Span span = node->span.end ? (Span){node->span.start, node->span.start + strlen(node->name)} : NO_SPAN;
    if (text_equal(node->name, "c"))
        return refuse_null_at(scope->ctx, span, "no function `c`; a list is written [1, 2, 3]");
    if (text_equal(node->name, "seq"))
        return refuse_null_at(
            scope->ctx, span,
            "`seq` makes a list, but one value or column should come here; row() counts the rows");
    Suggestion near = {.typed = node->name};
    for (size_t i = 0; function_at(i); i++)
        suggestion_offer(&near, function_at(i)->name);
    return refuse_null_at(scope->ctx, span, "no function `%s`%s", node->name,
                          suggestion_text(&near, "; `help functions` lists them"));
}

Operand *function_call(const Scope *scope, const Node *node) {
    FunctionCall call = {.scope = scope, .function = function_find(node->name), .node = node};
    if (!call.function)
        return refuse_function(scope, node);
    Operand *result =
        function_match(scope, node, call.function, call.arguments) ? call.function->bind(&call) : NULL;
    if (!result)
        context_place(scope->ctx, node->span);
    return result;
}

Operand *function_number(const FunctionCall *call, size_t index, double fallback) {
    if (!call->arguments[index])
        return operand_value(call->scope, call->node, value_number(fallback));
    return operand_require_number(call->scope, eval_operand(call->scope, call->arguments[index]),
                                  call->function->name);
}

bool function_flag(const FunctionCall *call, size_t index, bool *flag) {
    const char *name = call->function->parameters[index];
    double number = *flag;
    if (call->arguments[index] && !eval_number(call->scope, call->arguments[index], name, &number))
        return false;
    *flag = number == 1;
    return *flag || number == 0 ||
           refuse(call->scope->ctx, "`%s` is true or false, not %s", name, NUMBER(number));
}

Column *function_column(const FunctionCall *call, size_t index, bool dates) {
    Scope scope = *call->scope;
    scope.one_value = false;
    Operand *operand = eval_operand(&scope, call->arguments[index]);
    if (!operand || !scope_require_table(&scope, call->node->span))
        return NULL;
    if (!dates || operand->type != TYPE_DATE)
        operand = operand_require_number(&scope, operand, call->function->name);
    return operand_compute(&scope, operand, SHAPE_ROW);
}
