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

static double *number_for_each_level(const Scope *scope, const Operand *factor) {
    return arena_array(scope->ctx, scope->arena, double, (size_t)factor->column->levels->count);
}

static void unchanged(const KernelBlock *block) {
    memmove(block->out, block->in[0], block->count * sizeof *block->out);
}

/* Reads a factor's texts; a date gives its days since 1970. */
static Operand *bind_number(const FunctionCall *call) {
    const Scope *scope = call->scope;
    Operand *x = eval_operand(scope, call->arguments[0]);
    if (!x || x->type == TYPE_NUMBER)
        return x;
    if (x->type == TYPE_DATE)
        return operand_apply(scope, call->node, (Operation){.kernel = unchanged}, &x, 1);
    const Operand *texts = operand_thinned(scope, x);
    double *numbers = texts ? number_for_each_level(scope, texts) : NULL;
    for (int32_t code = 0; numbers && code < texts->column->levels->count; code++)
        numbers[code] = numerals_value(texts->column->numerals, levels_text(texts->column->levels, code));
    return numbers ? operand_look_up(scope, call->node, texts, numbers) : NULL;
}

/* A text with its year last is refused until `order` says how to read it, since a guess could go unnoticed.
 */
static Operand *read_dates(const FunctionCall *call, const Operand *x) {
    const Scope *scope = call->scope;
    const char *order = call->arguments[1] ? eval_text(scope, call->arguments[1]) : "ymd";
    if (!order)
        return NULL;
    bool day_first = text_equal(order, "dmy"), month_first = text_equal(order, "mdy");
    if (!day_first && !month_first && !text_equal(order, "ymd"))
        return refuse_null(scope->ctx, "`order` cannot be `%s`; choose \"ymd\", \"dmy\" or \"mdy\"", order);
    x = operand_column(scope, x->node, x->shape, factor_drop_unused(scope->ctx, x->column));
    double *days = x ? number_for_each_level(scope, x) : NULL;
    for (int32_t code = 0; days && code < x->column->levels->count; code++) {
        const char *text = levels_text(x->column->levels, code);
        CivilDate civil;
        DateForm form = date_split_loosely(text, &civil);
        if (form == DATE_YEAR_LAST && !day_first && !month_first)
            return refuse_null(
                scope->ctx,
                "`%s` has its year last; say which comes first, with order=\"dmy\" or order=\"mdy\"", text);
        if (form == DATE_YEAR_LAST && month_first)
            civil = (CivilDate){civil.year, civil.day, civil.month};
        days[code] = form == DATE_NONE ? NAN : date_from_civil(civil);
    }
    return days ? operand_look_up(scope, call->node, x, days) : NULL;
}

static void whole_days(const KernelBlock *block) {
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = date_in_calendar(block->in[0][i]) ? floor(block->in[0][i]) : NAN;
}

/* Reads a factor's texts; a number is days since 1970. */
static Operand *bind_date(const FunctionCall *call) {
    Operand *x = eval_operand(call->scope, call->arguments[0]);
    Operand *dates = x && x->type == TYPE_FACTOR
                         ? read_dates(call, x)
                         : operand_apply(call->scope, call->node, (Operation){.kernel = whole_days}, &x, 1);
    if (dates)
        dates->type = TYPE_DATE;
    return dates;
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
    {"number", bind_number, {"x"}, .required = 1},
    {"date", bind_date, {"x", "order"}, .required = 1, .worded = "order"},
    {"year", bind_date_part, {"x"}, 1, .detail = &(const DatePart){YEAR}},
    {"month", bind_date_part, {"x"}, 1, .detail = &(const DatePart){MONTH}},
    {"day", bind_date_part, {"x"}, 1, .detail = &(const DatePart){DAY}},
    {0},
};
