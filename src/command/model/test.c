#include "command/model/models.h"
#include "model/restrictions.h"

static const Node *leftmost(const Node *node) {
    return node->kind == NODE_BINARY ? leftmost(node->children[0]) : node;
}

/* `m -x == 1` is parsed as one expression. This takes off the `m`; NULL if no minus follows it. */
static const Node *after_leading_name(Arena *arena, const Node *node) {
    if (node->kind != NODE_BINARY)
        return NULL;
    if (node->children[0]->kind != NODE_NAME) {
        const Node *left = after_leading_name(arena, node->children[0]);
        return left ? node_binary(arena, node->op, left, node->children[1]) : NULL;
    }
    return node->op == OP_SUBTRACT ? node_unary(arena, OP_SUBTRACT, node->span, node->children[1]) : NULL;
}

static bool check_arguments(const Call *call) {
    for (size_t i = 1; i < call->argument_count; i++) {
        const Node *start = leftmost(call->arguments[i]);
        if (start->kind == NODE_LIST)
            return refuse_at(call->ctx, start->span,
                             "square brackets start a list here; put the coefficient's whole name in "
                             "backticks, as in `wool[B]`");
        if (i > 1)
            return refuse_at(call->ctx, start->span,
                             "this stands apart from the equation before it; join equations with `&`");
    }
    return true;
}

static bool run(Call *call) {
    if (!check_arguments(call))
        return false;
    const Node *first = leftmost(call->arguments[0]), *equations = call->arguments[call->argument_count - 1];
    const Result *named =
        first->kind == NODE_NAME && !first->quoted ? names_find_result(call->scope.names, first->name) : NULL;
    const Node *rest = call->argument_count == 1 && named && named->kind == &model_result_kind
                           ? after_leading_name(call->arena, equations)
                           : NULL;
    Call naming = *call;
    naming.arguments = rest ? &first : call->arguments;
    const Model *model = call_model(&naming, rest || call->argument_count == 2 ? 0 : MANY);
    return model && restrictions_report(&call->scope, model, rest ? rest : equations,
                                        option_number(call, "level"), call->result);
}

const Command test_command = {
    .name = "test",
    .usage = "[MODEL] a == b & ...",
    .summary = "test equations among a model's coefficients",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = MANY,
    .traits = INTERVALS | ON_POOLED,
    .takes = TAKES_RESULTS | TAKES_COLUMNS,
    .run = run,
};
