#include "numeric/proportional.h"

#include <math.h>

enum { MOST_CYCLES = 100 };

/* Stands for the logarithm of 0. */
static const double LOG_OF_NOTHING = -100;

typedef struct {
    Margin margin;
    double *observed;
    double *multipliers; /* all that it has been scaled by so far; NULL if they are not wanted */
} Target;

typedef struct {
    Target *targets;
    size_t count;
    double *fitted, *ratios, *spare;
} Scaling;

static bool set_targets(Context *ctx, Arena *arena, ProportionalProblem problem, bool with_logs,
                        Scaling *scaling) {
    for (size_t m = 0; m < scaling->count; m++) {
        Target *target = &scaling->targets[m];
        if (!margin_plan(ctx, arena, problem.extents, problem.margins[m], &target->margin) ||
            !(target->observed = arena_array(ctx, arena, double, (1 + with_logs) * target->margin.cells)) ||
            !context_continue(ctx))
            return false;
        margin_sum(&target->margin, problem.counts, target->observed, scaling->spare);
        target->multipliers = with_logs ? target->observed + target->margin.cells : NULL;
        for (size_t i = 0; with_logs && i < target->margin.cells; i++)
            target->multipliers[i] = 1;
    }
    return true;
}

/* Returns the X² by which the margin was out, beyond rounding. */
static double scale_to(const Scaling *scaling, const Target *target) {
    double *ratios = scaling->ratios, gap = 0;
    margin_sum(&target->margin, scaling->fitted, ratios, scaling->spare);
    for (size_t i = 0; i < target->margin.cells; i++) {
        double observed = target->observed[i], fitted = ratios[i];
        ratios[i] = fitted > 0 ? observed / fitted : 0;
        if (fitted > 0 && fabs(ratios[i] - 1) > 1e-13)
            gap += (observed - fitted) * (ratios[i] - 1);
        if (target->multipliers)
            target->multipliers[i] *= ratios[i];
    }
    margin_multiply(&target->margin, ratios, scaling->fitted, scaling->spare);
    return gap;
}

static void add_logs(const Scaling *scaling, double *logs) {
    for (const Target *target = scaling->targets; target < scaling->targets + scaling->count; target++) {
        for (size_t i = 0; i < target->margin.cells; i++)
            scaling->ratios[i] = target->observed[i] > 0 ? log(target->multipliers[i]) : LOG_OF_NOTHING;
        margin_add(&target->margin, scaling->ratios, logs, scaling->spare);
    }
}

bool proportional_fit(Context *ctx, Arena *arena, ProportionalProblem problem, bool with_logs,
                      ProportionalFit *fit) {
    g_autoptr(Arena) scratch = arena_new();
    size_t cells = problem.extents.cells;
    *fit = (ProportionalFit){arena_array(ctx, arena, double, (1 + with_logs) * cells)};
    mem_auto double *space = fit->fitted ? mem_new(ctx, double, 2 * cells) : NULL;
    if (!space)
        return false;
    Scaling scaling = {arena_make(scratch, Target, problem.margin_count), problem.margin_count, fit->fitted,
                       space, space + cells};
    if (!set_targets(ctx, scratch, problem, with_logs, &scaling))
        return false;
    for (size_t cell = 0; cell < cells; cell++)
        fit->fitted[cell] = 1;
    for (int cycle = 0; cycle < MOST_CYCLES && !fit->converged; cycle++) {
        double gap = 0;
        for (size_t m = 0; m < scaling.count; m++) {
            if (!context_continue(ctx))
                return false;
            gap += scale_to(&scaling, &scaling.targets[m]);
        }
        fit->converged = gap <= problem.tolerance;
    }
    if (with_logs)
        add_logs(&scaling, fit->logs = fit->fitted + cells);
    return true;
}
