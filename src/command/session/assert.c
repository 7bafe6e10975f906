/* `assert` and `award`: a condition that stops a script, or that earns points. */
#include "command/call.h"

/* One value, or one for each row. */
static const Column *condition_values(const Call *call, bool *by_row) {
    Scope scope = call->scope;
    scope.one_value = true;
    Operand *condition = operand_require_number(&scope, eval_operand(&scope, call->arguments[0]),
                                                call->statement->command->name);
    if (!condition)
        return NULL;
    *by_row = condition->shape == SHAPE_ROW;
    return operand_compute(&scope, condition, condition->shape);
}

/* The length, if none is false or missing. */
static size_t first_untrue(const Column *holds) {
    size_t i = 0;
    while (i < holds->length && fabs(holds->numbers[i]) > 0)
        i++;
    return i;
}

/* "; `m$r2` is 0.93", where a comparison or `near` has one value on its left that the reader cannot see. */
static const char *what_was_found(const Call *call, const Node *condition) {
    const Node *test = node_bare(condition);
    bool compares =
        node_is_call(test, "near") ||
        (test->kind == NODE_BINARY && operator_precedence(test->op) == operator_precedence(OP_LESS));
    if (!compares || test->children[0]->kind == NODE_VALUE)
        return "";
    Value found;
    if (!eval_value(&call->scope, test->children[0], &found)) {
        context_recover(call->ctx);
        return "";
    }
    NumberText buffer;
    const char *label = found.type == TYPE_NUMBER ? number_rounded(&buffer, found.number, 10)
                                                  : value_label_or_na(found, &buffer);
    return arena_printf(call->arena, "; `%s` is %s", node_text(call->arena, test->children[0]), label);
}

static bool run_assert(Call *call) {
    const Node *node = call->arguments[0];
    Random before = *call->scope.random;
    bool by_row;
    const Column *holds = condition_values(call, &by_row);
    if (!holds)
        return false;
    size_t i = first_untrue(holds);
    if (i == holds->length) {
        result_number(call->result, "value", 1);
        return true;
    }
    if (option_given(call, "message"))
        return refuse_at(call->ctx, node->span, "%s", option_text(call, "message"));
    *call->scope.random = before; /* so that any draw is the one that failed */
    const char *detail = by_row ? arena_printf(call->arena, " in row %u", rows_at(call->scope.rows, i) + 1)
                                : what_was_found(call, node);
    return refuse_at(call->ctx, node->span, "the assertion `%s` is %s%s", node_text(call->arena, node),
                     isnan(holds->numbers[i]) ? "missing" : "false", detail);
}

/* The condition holds the right answer, so the remark never quotes it; of an error it keeps the cause,
 * as the way out is for the prompt. NULL if the points are earned. */
static const char *remark_on(const Call *call) {
    const Column *holds = condition_values(call, &(bool){false});
    if (!holds)
        return arena_slice(call->arena, call->ctx->error.message, strcspn(call->ctx->error.message, ";"));
    if (holds->length > 0 && first_untrue(holds) == holds->length)
        return NULL;
    return option_given(call, "message") ? option_text(call, "message") : "not right";
}

static bool run_award(Call *call) {
    const char *remark = remark_on(call);
    if (call->ctx->error.message && !context_recover(call->ctx))
        return false;
    double most = option_number(call, "points");
    const char *question = option_given(call, "for")
                               ? option_text(call, "for")
                               : arena_printf(call->arena, "line %zu", call->statement->line);
    result_set(call->result, "question", value_text(question));
    result_number(call->result, "points", remark ? 0 : most);
    result_number(call->result, "out_of", most);
    result_set(call->result, "remark", value_text(remark));
    result_say(call->result, "%s: %s of %s%s%s", question, NUMBER(remark ? 0 : most), NUMBER(most),
               remark ? "; " : "", remark ? remark : "");
    return true;
}

static const Option assert_options[] = {
    {"message", OPTION_TEXT, .summary = "what to say if it fails"},
    {0},
};

const Command assert_command = {
    .name = "assert",
    .usage = "CONDITION",
    .summary = "fail unless a condition is true",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .options = assert_options,
    .run = run_assert,
};

static const Option award_options[] = {
    {"points", OPTION_NUMBER, "what it is worth", .fallback = 1, .low = 0, .high = 1e6},
    {"for", OPTION_TEXT, .summary = "the question's name"},
    {"message", OPTION_TEXT, .summary = "what to say if the answer is wrong"},
    {0},
};

const Command award_command = {
    .name = "award",
    .usage = "CONDITION",
    .summary = "give points if a condition is true",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .options = award_options,
    .run = run_award,
};
