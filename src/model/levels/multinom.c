/* Multinomial logits: each level against the first, with a set of coefficients for each. */
#include "base/simd.h"
#include "model/levels/newton.h"
#include "model/report.h"

#include <string.h>

enum { MOST_LEVELS = 200 };

/* A chance is kept above this, so that products and ratios of two stay in range. */
static const double LEAST_CHANCE = 1e-150;

const Family multinomial_family = {"multinomial", "Multinomial", "logit", SUPPORT_PROPORTION,
                                   .fixed_scale = true};

static void start(const LevelProblem *problem, double *parameters) {
    for (size_t set = 0; problem->matrix->intercept && set < problem->sets; set++)
        parameters[set * problem->matrix->columns] = log(problem->totals[set + 1] / problem->totals[0]);
}

static double logit_of(Logits logits, size_t level, size_t i) {
    return level == 0 ? 0 : level_logit(logits, level - 1, i);
}

/* Fills in one row's chances, `stride` apart. Returns the odds against `*likeliest`. */
static double row_chances(size_t levels, Logits logits, size_t i, double *chances, size_t stride,
                          size_t *likeliest) {
    size_t top = 0;
    double most = 0, odds = 0;
    for (size_t k = 1; k < levels; k++) {
        double logit = logit_of(logits, k, i);
        top = logit > most ? k : top;
        most = logit > most ? logit : most;
    }
    for (size_t other = 0; other + 1 < levels; other++) {
        size_t k = other + (other >= top);
        odds += chances[k * stride] = exp(logit_of(logits, k, i) - most);
    }
    chances[top * stride] = 1;
    double share = 1 / (1 + odds);
    for (size_t k = 0; k < levels; k++)
        chances[k * stride] = MAX(chances[k * stride] * share, LEAST_CHANCE);
    *likeliest = top;
    return odds;
}

static double evaluate(const LevelProblem *problem, const TallBlock *block, Logits logits, double *kept) {
    double deviance = 0;
    for (size_t i = 0, row = block->start; i < block->count; i++, row++) {
        size_t top;
        double odds = row_chances(problem->levels, logits, i, kept + row, problem->matrix->rows, &top);
        double surprise =
            log1p(odds) + (logit_of(logits, top, i) - logit_of(logits, (size_t)problem->codes[row], i));
        deviance += problem->weights ? problem->weights[row] * surprise : surprise;
    }
    return 2 * deviance;
}

typedef struct {
    const Newton *newton;
    int32_t earlier, later;
} Pair;

VECTORISED static double weigh_pair(const void *data, const TallBlock *block, double *weights,
                                    double *response) {
    Pair pair = *(const Pair *)data;
    const LevelProblem *problem = pair.newton->problem;
    const double *earlier = pair.newton->kept + (size_t)pair.earlier * problem->matrix->rows + block->start;
    const double *later = pair.newton->kept + (size_t)pair.later * problem->matrix->rows + block->start;
    const int32_t *codes = problem->codes + block->start;
    size_t count = block->count;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        weights[i] = earlier[i] * later[i];
        response[i] =
            ((codes[i] == pair.later) * earlier[i] - (codes[i] == pair.earlier) * later[i]) / weights[i];
    }
    for (size_t i = 0; problem->weights && i < count; i++)
        weights[i] *= problem->weights[block->start + i];
    return 0;
}

/* diag(p) - p pᵀ is the sum, over pairs of levels, of p_k p_l (e_k - e_l)(e_k - e_l)ᵀ. Summed so, it has no
 * cancellation, and each pair is one weighted cross-product of the design. */
static bool inform(Context *ctx, Newton *newton) {
    const LevelProblem *problem = newton->problem;
    for (size_t later = 1; later < problem->levels; later++)
        for (size_t earlier = 0; earlier < later; earlier++) {
            if (!newton_take_piece(ctx, newton, problem->matrix, weigh_pair,
                                   &(Pair){newton, (int32_t)earlier, (int32_t)later}))
                return false;
            newton_add_information(newton, later - 1, later - 1, 1);
            newton_add_score(newton, later - 1, 1);
            if (earlier == 0)
                continue;
            newton_add_information(newton, earlier - 1, earlier - 1, 1);
            newton_add_information(newton, earlier - 1, later - 1, -1);
            newton_add_score(newton, earlier - 1, -1);
        }
    return true;
}

static void find_chances(const LevelProblem *problem, const TallBlock *block, Logits logits, double *chances,
                         double *rests) {
    for (size_t i = 0; i < block->count; i++) {
        size_t top;
        double odds = row_chances(problem->levels, logits, i, chances + i, block->stride, &top);
        for (size_t k = 0, at = i; k < problem->levels; k++, at += block->stride)
            rests[at] = k == top ? MAX(odds * chances[at], LEAST_CHANCE) : 1 - chances[at];
    }
}

/* A level's move, less the mean of the others' moves. Those before it and after it are summed apart, since
 * taking its own share from the total would cancel. */
VECTORISED static void find_changes(const LevelProblem *problem, const TallBlock *block,
                                    const double *chances, const double *rests, Logits moves,
                                    double *changes) {
    size_t stride = block->stride, count = block->count;
    double after[TALL_BLOCK] = {0};
    memset(changes, 0, 2 * stride * sizeof *changes);
    for (size_t k = 1; k + 1 < problem->levels; k++)
        for (size_t i = 0, at = k * stride; i < count; i++)
            changes[at + stride + i] = changes[at + i] + chances[at + i] * level_logit(moves, k - 1, i);
    for (size_t k = problem->levels; k-- > 0;)
        for (size_t i = 0, at = k * stride; i < count; i++) {
            double move = logit_of(moves, k, i);
            changes[at + i] = move - (changes[at + i] + after[i]) / rests[at + i];
            after[i] += chances[at + i] * move;
        }
}

static const LevelForm form = {start, evaluate, NULL, inform, find_chances, find_changes, .sign = 1};

static bool fit(Context *ctx, Model *model) {
    if (model->frame->offset)
        return refuse_at(
            ctx, model->frame->offsets[0].span,
            "an offset would have to belong to one level, so `multinom` takes none; make it a term");
    LevelProblem *problem = levels_start(ctx, model, &form, MOST_LEVELS);
    if (!problem)
        return false;
    size_t columns = problem->matrix->columns;
    problem->sets = problem->levels - 1;
    problem->size = problem->sets * columns;
    if (problem->size > MOST_COEFFICIENTS)
        return refuse(ctx,
                      "with %zu levels the model has %zu coefficients, and %d is the most; merge levels, or "
                      "drop terms",
                      problem->levels, problem->size, MOST_COEFFICIENTS);
    problem->kept_arrays = problem->levels;
    problem->pieces[0] = problem->matrix;
    size_t *places = arena_make(model->arena, size_t, problem->size);
    const char **logits = arena_make(model->arena, const char *, problem->sets);
    const char **names = arena_make(model->arena, const char *, problem->size);
    for (size_t set = 0, at = 0; set < problem->sets; set++) {
        logits[set] = levels_text(model->levels, (int32_t)set + 1);
        for (size_t j = 0; j < columns; j++, at++) {
            places[at] = at;
            names[at] = arena_printf(model->arena, "%s:%s", logits[set], model->design->names[j]);
        }
    }
    problem->places = places;
    model->names = names;
    model->logit_names = logits;
    return levels_fit(ctx, model, problem);
}

static bool describe(Context *ctx, const Model *model, Result *result) {
    if (!report_coefficients(ctx, model, "Multinomial logistic model", result))
        return false;
    result_say(result, "Each is for the log odds of its level against %s = %s.", model->frame->response.name,
               levels_text(model->levels, 0));
    levels_describe_fit(model, result);
    return true;
}

const ModelKind multinom_kind = {
    fit, describe, NULL, levels_without, levels_profile, .predict_levels = levels_predict};
