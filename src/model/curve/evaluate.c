#include "model/curve/curve.h"

#include "base/simd.h"

#include <string.h>

enum { CHUNK = 128 };

/* One step on a chunk of rows. Its slope is first that of the step that reads it, and then, after the
 * backward pass, that of the whole curve. */
typedef struct {
    double values[CHUNK], slopes[CHUNK];
} Work;

typedef struct {
    CurveRows *rows;
    const double *parameters;
    Stripes stripes;
    size_t flaws[MOST_STRIPES];
} Evaluation;

CurveRows *curve_rows_new(Context *ctx, Arena *arena, const Curve *curve, const ModelFrame *frame) {
    double *space = arena_array(ctx, arena, double, (curve->count + 1) * frame->count);
    if (!space)
        return NULL;
    CurveRows *rows = arena_make(arena, CurveRows, 1);
    *rows = (CurveRows){curve, frame, space, .derivatives = arena_make(arena, double *, curve->count)};
    for (size_t j = 0; j < curve->count; j++)
        rows->derivatives[j] = space + (j + 1) * frame->count;
    rows->jacobian =
        tall_of_columns(arena, (const double *const *)rows->derivatives, curve->count, frame->count);
    return rows;
}

static void run_step(const Evaluation *evaluation, Work *work, size_t s, Range range) {
    const CurveStep *steps = evaluation->rows->curve->steps, *step = &steps[s];
    size_t count = range.end - range.start;
    if (step->kind == CURVE_VARIABLE) {
        const double *numbers = evaluation->rows->frame->variables[step->index].columns[0]->numbers;
        memcpy(work[s].values, numbers + range.start, count * sizeof *numbers);
    } else if (step->kind == CURVE_RULE) {
        RuleBlock block = {count, .out = work[s].values};
        for (size_t k = 0; k < step->rule->arity; k++) {
            block.in[k] = work[step->operands[k]].values;
            block.slopes[k] = work[step->operands[k]].slopes;
            block.needed[k] = steps[step->operands[k]].has_parameter;
        }
        step->rule->apply(&block);
    } else {
        for (size_t i = 0; i < count; i++)
            work[s].values[i] =
                step->kind == CURVE_CONSTANT ? step->constant : evaluation->parameters[step->index];
    }
}

/* Zero times anything is zero here: a part that does not move the curve may itself be infinite, or undefined.
 */
VECTORISED static void chain(const double *restrict outer, double *restrict inner, size_t count) {
    for (size_t i = 0; i < count; i++)
        inner[i] = outer[i] == 0 || inner[i] == 0 ? 0 : outer[i] * inner[i];
}

VECTORISED static void run_backward(const CurveRows *rows, Work *work, Range range) {
    const Curve *curve = rows->curve;
    size_t count = range.end - range.start;
    for (size_t j = 0; j < curve->count; j++)
        memset(rows->derivatives[j] + range.start, 0, count * sizeof(double));
    for (size_t i = 0; i < count; i++)
        work[curve->step_count - 1].slopes[i] = 1;
    for (size_t s = curve->step_count; s-- > 0;) {
        const CurveStep *step = &curve->steps[s];
        if (step->kind == CURVE_PARAMETER) {
            double *restrict sum = rows->derivatives[step->index] + range.start;
            for (size_t i = 0; i < count; i++)
                sum[i] += work[s].slopes[i];
        }
        for (size_t k = 0; step->kind == CURVE_RULE && k < step->rule->arity; k++)
            if (curve->steps[step->operands[k]].has_parameter)
                chain(work[s].slopes, work[step->operands[k]].slopes, count);
    }
}

/* The first row that is not finite, if that comes before `flaw`. */
VECTORISED static size_t find_flaw(const double *numbers, Range range, size_t flaw) {
    int64_t flawed = 0;
    for (size_t row = range.start; row < range.end; row++)
        flawed |= fabs(numbers[row]) < INFINITY ? 0 : 1;
    for (size_t row = range.start; flawed && row < MIN(range.end, flaw); row++)
        if (!isfinite(numbers[row]))
            return row;
    return flaw;
}

static bool evaluate_stripe(Context *ctx, void *data, size_t stripe) {
    Evaluation *evaluation = data;
    const CurveRows *rows = evaluation->rows;
    const Curve *curve = rows->curve;
    mem_auto Work *work = mem_new(ctx, Work, curve->step_count);
    Range all = stripe_range(evaluation->stripes, stripe);
    size_t flaw = SIZE_MAX;
    for (size_t start = all.start; work && start < all.end && context_continue(ctx); start += CHUNK) {
        Range range = {start, MIN(start + CHUNK, all.end)};
        /* A constant or a parameter stays from the first chunk. */
        for (size_t s = 0; s < curve->step_count; s++)
            if (start == all.start || curve->steps[s].kind == CURVE_RULE ||
                curve->steps[s].kind == CURVE_VARIABLE)
                run_step(evaluation, work, s, range);
        memcpy(rows->values + start, work[curve->step_count - 1].values,
               (range.end - start) * sizeof(double));
        run_backward(rows, work, range);
        for (size_t row = start; rows->residuals && row < range.end; row++)
            rows->residuals[row] = rows->response[row] - rows->values[row];
        flaw = find_flaw(rows->residuals ? rows->residuals : rows->values, range, flaw);
        for (size_t j = 0; j < curve->count; j++)
            flaw = find_flaw(rows->derivatives[j], range, flaw);
    }
    evaluation->flaws[stripe] = flaw;
    return work && context_continue(ctx);
}

bool curve_evaluate(Context *ctx, CurveRows *rows, const double *parameters) {
    double row_work = 2 * (double)rows->curve->step_count;
    Evaluation evaluation = {rows, parameters, stripes_for_writing(rows->frame->count, row_work)};
    if (!parallel_for(ctx, evaluation.stripes.count, row_work * (double)rows->frame->count, evaluate_stripe,
                      &evaluation))
        return false;
    rows->first_flaw = SIZE_MAX;
    for (size_t stripe = 0; stripe < evaluation.stripes.count; stripe++)
        rows->first_flaw = MIN(rows->first_flaw, evaluation.flaws[stripe]);
    return true;
}
