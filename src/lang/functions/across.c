/* Functions across the chosen columns of each row. Their kernels read a table, a column at a time. */
#include "base/simd.h"
#include "lang/choice.h"
#include "lang/function.h"
#include "numeric/wide.h"

static const double *cells_of(const KernelBlock *block, size_t column) {
    return ((const Table *)block->detail)->columns[column]->numbers + block->start;
}

static size_t width_of(const KernelBlock *block) {
    return ((const Table *)block->detail)->count;
}

static void start_at(const KernelBlock *block, double value) {
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = value;
}

/* Compensated, so that parts which add to 1 or 100 on paper nearly always do here. */
VECTORISED static void add_up(const KernelBlock *block, double *restrict totals) {
    double lost[OPERAND_BLOCK];
    size_t count = block->count;
    for (size_t i = 0; i < count; i++)
        totals[i] = lost[i] = 0;
    for (size_t k = 0; k < width_of(block); k++) {
        const double *x = cells_of(block, k);
        for (size_t i = 0; i < count; i++) {
            Wide sum = wide_sum(totals[i], x[i]);
            totals[i] = sum.high;
            lost[i] += sum.low;
        }
    }
    for (size_t i = 0; i < count; i++)
        totals[i] = wide_value((Wide){totals[i], lost[i]});
}

static void row_sums(const KernelBlock *block) {
    add_up(block, block->out);
}

static void row_means(const KernelBlock *block) {
    add_up(block, block->out);
    for (size_t i = 0; i < block->count; i++)
        block->out[i] /= (double)width_of(block);
}

VECTORISED static void richness(const KernelBlock *block) {
    start_at(block, 0);
    double *restrict out = block->out;
    for (size_t k = 0, count = block->count; k < width_of(block); k++) {
        const double *x = cells_of(block, k);
        for (size_t i = 0; i < count; i++)
            out[i] += x[i] > 0 ? 1 : x[i] == 0 ? 0 : NAN;
    }
}

static void shannon(const KernelBlock *block) {
    double totals[OPERAND_BLOCK];
    add_up(block, totals);
    for (size_t i = 0; i < block->count; i++)
        block->out[i] = isfinite(totals[i]) ? 0 : NAN;
    for (size_t k = 0; k < width_of(block); k++) {
        const double *x = cells_of(block, k);
        for (size_t i = 0; i < block->count; i++) {
            double share = x[i] / totals[i];
            if (share > 0)
                block->out[i] -= share * log(share);
        }
    }
}

/* As the sum of p (1 - p), which keeps its digits where one column holds nearly all. */
VECTORISED static void simpson(const KernelBlock *block) {
    double totals[OPERAND_BLOCK];
    add_up(block, totals);
    start_at(block, 0);
    double *restrict out = block->out;
    for (size_t k = 0, count = block->count; k < width_of(block); k++) {
        const double *x = cells_of(block, k);
        for (size_t i = 0; i < count; i++)
            out[i] += x[i] / totals[i] * (1 - x[i] / totals[i]);
    }
}

static void complete(const KernelBlock *block) {
    const Table *table = block->detail;
    start_at(block, 1);
    for (size_t k = 0; k < table->count; k++)
        for (size_t i = 0; i < block->count; i++)
            block->out[i] = column_missing(table->columns[k], block->start + i) ? 0 : block->out[i];
}

typedef struct {
    Kernel kernel;
    double cost; /* nanoseconds for a cell */
    bool abundances;
} Across;

static bool require_abundances(const FunctionCall *call, const Table *table) {
    for (size_t k = 0; k < table->count; k++) {
        double low, high;
        if (!grouped_extremes(call->scope->ctx, one_group(table->rows), table->columns[k]->numbers, &low,
                              &high))
            return false;
        if (low < 0)
            return refuse(call->scope->ctx,
                          "`%s` needs counts or amounts, but `%s` has the value %s; leave it out, or make "
                          "such values missing",
                          call->function->name, table_name(table, k), NUMBER(low));
    }
    return true;
}

static Operand *bind_across(const FunctionCall *call) {
    const Across *across = call->function->detail;
    const Table *table = choice_table(call->scope, call->node->children, call->node->count,
                                      call->function->chooses, call->function->name);
    if (table && table->count == 0)
        return refuse_null(call->scope->ctx, "`%s` has no column to work on; choose some, as in %s(a:e)",
                           call->function->name, call->function->name);
    if (!table || (across->abundances && !require_abundances(call, table)))
        return NULL;
    Operation operation = {across->kernel, table, across->cost * (double)table->count, SHAPE_ROW};
    return operand_apply(call->scope, call->node, operation, NULL, 0);
}

const Function across_functions[] = {
    {"rowsum", bind_across, .variadic = true, .detail = &(const Across){row_sums, 0.6},
     .chooses = NUMBERS_ONLY},
    {"rowmean", bind_across, .variadic = true, .detail = &(const Across){row_means, 0.6},
     .chooses = NUMBERS_ONLY},
    {"richness", bind_across, .variadic = true, .detail = &(const Across){richness, 0.6, true},
     .chooses = NUMBERS_ONLY},
    {"shannon", bind_across, .variadic = true, .detail = &(const Across){shannon, 6, true},
     .chooses = NUMBERS_ONLY},
    {"simpson", bind_across, .variadic = true, .detail = &(const Across){simpson, 1.5, true},
     .chooses = NUMBERS_ONLY},
    {"complete", bind_across, .variadic = true, .detail = &(const Across){complete, 0.8},
     .chooses = ANY_TYPE},
    {0},
};
