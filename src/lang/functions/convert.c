/* From one type of column to another. */
#include "base/date.h"
#include "frame/factor.h"
#include "lang/eval.h"
#include "lang/function.h"

static Operand *bind_factor(const FunctionCall *call) {
    Operand *x = eval_operand(call->scope, call->arguments[0]);
    const Column *column = x ? operand_compute(call->scope, x, x->shape) : NULL;
    return column ? operand_column(call->scope, call->node, x->shape, factor_of(call->scope->ctx, column))
                  : NULL;
}

typedef struct {
    ColumnType type;
    double (*parse)(const char *text);
} Reading;

static double parse_number(const char *text) {
    double number;
    return number_parse(text, &number) ? number : NAN;
}

/* Reads a factor's texts; a number and a date convert as days since 1970. */
static Operand *bind_reading(const FunctionCall *call) {
    const Scope *scope = call->scope;
    const Reading *reading = call->function->detail;
    Operand *x = eval_operand(scope, call->arguments[0]);
    if (x && x->type == TYPE_FACTOR) {
        const Levels *levels = x->column->levels;
        double *numbers = arena_array(scope->ctx, scope->arena, double, (size_t)levels->count);
        for (int32_t code = 0; numbers && code < levels->count; code++)
            numbers[code] = reading->parse(levels_text(levels, code));
        x = numbers ? operand_look_up(scope, call->node, x, numbers) : NULL;
    }
    if (x && x->column && x->type != reading->type) {
        Column *view = column_view(scope->ctx, x->column);
        if (view)
            view->type = reading->type;
        return operand_column(scope, call->node, x->shape, view);
    }
    if (x)
        x->type = reading->type;
    return x;
}

typedef enum { YEAR, MONTH, DAY } DatePart;

static void date_parts(const KernelBlock *block) {
    DatePart part = *(const DatePart *)block->detail;
    for (size_t i = 0; i < block->count; i++) {
        CivilDate civil;
        if (date_to_civil(block->in[0][i], &civil))
            block->out[i] = part == YEAR ? civil.year : part == MONTH ? civil.month : civil.day;
        else
            block->out[i] = NAN;
    }
}

static Operand *bind_date_part(const FunctionCall *call) {
    const Scope *scope = call->scope;
    Operand *x = eval_operand(scope, call->arguments[0]);
    if (x && x->type != TYPE_DATE && !operand_is_na(x))
        return refuse_null_at(scope->ctx, x->node->span,
                              "`%s` needs a date, but `%s` is %s; convert it with date()",
                              call->function->name, node_text(scope->arena, x->node),
                              x->type == TYPE_NUMBER ? "a number" : "text");
    return operand_apply(scope, call->node, (Operation){date_parts, call->function->detail, 15}, &x, 1);
}

const Function convert_functions[] = {
    {"factor", bind_factor, {"x"}, .required = 1},
    {"text", bind_factor, {"x"}, .required = 1},
    {"number", bind_reading, {"x"}, 1, .detail = &(const Reading){TYPE_NUMBER, parse_number}},
    {"date", bind_reading, {"x"}, 1, .detail = &(const Reading){TYPE_DATE, date_parse}},
    {"year", bind_date_part, {"x"}, 1, .detail = &(const DatePart){YEAR}},
    {"month", bind_date_part, {"x"}, 1, .detail = &(const DatePart){MONTH}},
    {"day", bind_date_part, {"x"}, 1, .detail = &(const DatePart){DAY}},
    {0},
};
