#include "lang/operand.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "frame/factor.h"

#include <string.h>

size_t shape_length(const Scope *scope, Shape shape) {
    return shape == SHAPE_ROW ? scope_rows(scope) : shape == SHAPE_GROUP ? scope->groups->by.count : 1;
}

static Operand *operand_new(const Scope *scope, const Node *node, ColumnType type, Shape shape) {
    Operand *operand = arena_make(scope->arena, Operand, 1);
    operand->type = type;
    operand->shape = shape;
    operand->node = node;
    return operand;
}

Operand *operand_value(const Scope *scope, const Node *node, Value value) {
    if (value.type == TYPE_FACTOR)
        return operand_column(scope, node, SHAPE_SINGLE, column_filled(scope->ctx, value, 1));
    Operand *operand = operand_new(scope, node, value.type, SHAPE_SINGLE);
    operand->number = value.number;
    return operand;
}

Operand *operand_column(const Scope *scope, const Node *node, Shape shape, Column *column) {
    if (!column_keep(scope->arena, column))
        return NULL;
    Operand *operand = operand_new(scope, node, column->type, shape);
    if (shape == SHAPE_SINGLE && column->type != TYPE_FACTOR)
        operand->number = column->numbers[0];
    else
        operand->column = column;
    return operand;
}

Operand *operand_borrowing(const Scope *scope, const Node *node, const Column *column) {
    Operand *operand = operand_new(scope, node, column->type, SHAPE_ROW);
    operand->column = (Column *)column;
    return operand;
}

typedef struct {
    const int32_t *codes;
    const double *numbers;
} LookUp;

static void look_up(const KernelBlock *block) {
    const LookUp *table = block->detail;
    const int32_t *codes = table->codes + block->start;
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = codes[i] < 0 ? NAN : table->numbers[codes[i]];
}

VECTORISED static void codes_as_numbers(const KernelBlock *block) {
    const int32_t *codes = (const int32_t *)block->detail + block->start;
    double *out = block->out;
    for (size_t i = 0, count = block->count; i < count; i++)
        out[i] = codes[i] < 0 ? NAN : (double)codes[i];
}

static Operand *apply_look_up(const Scope *scope, const Node *node, Shape shape, LookUp table) {
    LookUp *kept = arena_make(scope->arena, LookUp, 1);
    *kept = table;
    return operand_apply(scope, node, (Operation){look_up, kept, 0.6, shape}, NULL, 0);
}

const Operand *operand_thinned(const Scope *scope, const Operand *factor) {
    return factor_is_sparse(factor->column) ? operand_column(scope, factor->node, factor->shape,
                                                             factor_drop_unused(scope->ctx, factor->column))
                                            : factor;
}

Operand *operand_look_up(const Scope *scope, const Node *node, const Operand *factor, const double *numbers) {
    return apply_look_up(scope, node, factor->shape, (LookUp){factor->column->codes, numbers});
}

Operand *operand_places(const Scope *scope, const Operand *factor, const Levels *levels) {
    if (factor->column->levels == levels || levels_begin_with(levels, factor->column->levels))
        return operand_apply(scope, factor->node,
                             (Operation){codes_as_numbers, factor->column->codes, .shape = factor->shape},
                             NULL, 0);
    if (!(factor = operand_thinned(scope, factor)))
        return NULL;
    const Levels *own = factor->column->levels;
    double *places = arena_array(scope->ctx, scope->arena, double, (size_t)own->count);
    for (int32_t code = 0; places && code < own->count; code++)
        places[code] = levels_find(levels, levels_text(own, code));
    return places ? operand_look_up(scope, factor->node, factor, places) : NULL;
}

/* Gives each row its group's number. */
static Operand *spread_over_rows(const Scope *scope, Operand *per_group) {
    const Column *numbers = operand_compute(scope, per_group, SHAPE_GROUP);
    if (!numbers)
        return NULL;
    return apply_look_up(scope, per_group->node, SHAPE_ROW,
                         (LookUp){scope->groups->by.ids, numbers->numbers});
}

VECTORISED static void fill(double *out, size_t count, double value) {
    for (size_t i = 0; i < count; i++)
        out[i] = value;
}

/* The operand's values on one block. Input i is worked out in the i-th stretch of scratch space. */
static const double *run_block(const Operand *operand, size_t start, size_t count, double *out,
                               double *scratch) {
    if (operand->column)
        return operand->column->numbers + start;
    if (!operand->kernel) {
        fill(out, count, operand->number);
        return out;
    }
    const double **in = g_newa(const double *, operand->input_count + 1);
    for (size_t i = 0; i < operand->input_count; i++)
        in[i] = run_block(operand->inputs[i], start, count, scratch + i * count, scratch + i * count);
    operand->kernel(&(KernelBlock){operand->detail, start, count, in, operand->input_count, out});
    return out;
}

Operand *operand_apply(const Scope *scope, const Node *node, Operation operation, Operand *const *inputs,
                       size_t count) {
    Operand *operand = operand_new(scope, node, TYPE_NUMBER, operation.shape);
    for (size_t i = 0; i < count; i++) {
        if (!inputs[i])
            return NULL;
        operand->shape = MAX(operand->shape, inputs[i]->shape);
    }
    operand->kernel = operation.kernel;
    operand->detail = operation.detail;
    operand->cost = MAX(operation.cost, 0.3);
    operand->inputs = arena_make(scope->arena, Operand *, count);
    operand->input_count = count;
    for (size_t i = 0; i < count; i++) {
        bool spread = inputs[i]->shape == SHAPE_GROUP && operand->shape == SHAPE_ROW;
        if (!(operand->inputs[i] = spread ? spread_over_rows(scope, inputs[i]) : inputs[i]))
            return NULL;
        operand->blocks_needed = MAX(operand->blocks_needed, i + MAX(operand->inputs[i]->blocks_needed, 1));
        operand->cost += operand->inputs[i]->cost;
    }
    if (operand->shape != SHAPE_SINGLE)
        return operand;
    double number;
    run_block(operand, 0, 1, &number, arena_make(scope->arena, double, count));
    return operand_value(scope, node, value_number(number));
}

typedef struct {
    const Operand *operand;
    Stripes stripes;
    double *out;
} Run;

static bool run_stripe(Context *ctx, void *data, size_t stripe) {
    const Run *run = data;
    Range range = stripe_range(run->stripes, stripe);
    size_t needed = run->operand->blocks_needed * MIN(range.end - range.start, OPERAND_BLOCK);
    double small[4 * OPERAND_BLOCK];
    mem_auto double *large = needed > G_N_ELEMENTS(small) ? mem_new(ctx, double, needed) : NULL;
    if (needed > G_N_ELEMENTS(small) && !large)
        return false;
    for (size_t start = range.start; start < range.end; start += OPERAND_BLOCK) {
        run_block(run->operand, start, MIN(range.end - start, OPERAND_BLOCK), run->out + start,
                  large ? large : small);
        if (!context_continue(ctx))
            return false;
    }
    return true;
}

static bool run_kernels(const Scope *scope, Operand *operand) {
    size_t length = shape_length(scope, operand->shape);
    Column *column = column_keep(scope->arena, column_new(scope->ctx, operand->type, length));
    if (!column)
        return false;
    Run run = {operand, stripes_for_writing(length, operand->cost), column->numbers};
    if (!parallel_for(scope->ctx, run.stripes.count, operand->cost * (double)length, run_stripe, &run))
        return false;
    operand->column = column;
    operand->cost = 0;
    return true;
}

static Column *widen(const Scope *scope, const Column *column, Shape from, Shape to) {
    if (from == SHAPE_SINGLE)
        return column_filled(scope->ctx, column_value(column, 0), shape_length(scope, to));
    g_autoptr(Rows) groups = rows_new(scope->ctx, scope_rows(scope));
    if (!groups)
        return NULL;
    memcpy(groups->at, scope->groups->by.ids, groups->count * sizeof(Row)); /* -1 becomes NO_ROW */
    return column_take(scope->ctx, column, groups);
}

Column *operand_compute(const Scope *scope, Operand *operand, Shape shape) {
    if (!operand)
        return NULL;
    if (!operand->column && !operand->kernel) {
        Value value = {operand->type, operand->number, NULL};
        return column_keep(scope->arena, column_filled(scope->ctx, value, shape_length(scope, shape)));
    }
    if (!operand->column && !run_kernels(scope, operand))
        return NULL;
    if (operand->shape == shape)
        return operand->column;
    return column_keep(scope->arena, widen(scope, operand->column, operand->shape, shape));
}

Operand *operand_refuse_type(const Scope *scope, const Operand *operand, const char *user) {
    const char *text = node_text(scope->arena, operand->node);
    if (operand->type == TYPE_DATE)
        return refuse_null_at(scope->ctx, operand->node->span,
                              "`%s` needs numbers, but `%s` is a date; subtract another date to get days",
                              user, text);
    return refuse_null_at(scope->ctx, operand->node->span,
                          "`%s` needs numbers, but `%s` is %s; number(%s) reads its text as numbers", user,
                          text, operand->shape == SHAPE_SINGLE ? "text" : "a factor",
                          node_code(scope->arena, operand->node));
}
