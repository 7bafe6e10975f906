/* Proportional odds. Logit k is that of a level above k: the design's predictor, plus a constant c[k] that
 * falls from c[0] = 0. With F the logistic curve, and a and b the logits on either side of a level, its
 * chance is F(a) - F(b) = F(a) (1 - F(b)) (1 - exp(b - a)). So a row is two binary logistic rows, and the
 * last factor depends only on the constants. */
#include "base/simd.h"
#include "frame/builder.h"
#include "model/levels/newton.h"
#include "model/pool_report.h"
#include "model/report.h"
#include "numeric/linalg.h"

#include <string.h>

enum { MOST_LEVELS = 1000 };

/* The side of a level on which a threshold lies. */
enum { BELOW, ABOVE, SIDES };

static const double LEAST_CHANCE = 1e-150;

const Family ordinal_family = {"ordinal", "Ordinal", "logit", SUPPORT_PROPORTION, .fixed_scale = true};

/* The parameters are the intercept, the constants but the first, and the coefficients. */
static double constant_of(const double *parameters, size_t k) {
    return k == 0 ? 0 : parameters[k];
}

static void start(const LevelProblem *problem, double *parameters) {
    double above = 0, below = 0;
    for (size_t k = problem->levels - 1; k-- > 0;)
        parameters[k] = above += problem->totals[k + 1];
    for (size_t k = 0; k + 1 < problem->levels; k++)
        parameters[k] = log(parameters[k] / (below += problem->totals[k])) - (k > 0 ? parameters[0] : 0);
    size_t rows = problem->matrix->rows;
    for (size_t row = 0; problem->offset && row < rows; row++)
        parameters[0] -= problem->offset[row] / (double)rows;
}

static bool has_threshold(const LevelProblem *problem, size_t level, int side) {
    return side == BELOW ? level > 0 : level + 1 < problem->levels;
}

/* It keeps, for each side, the chance of falling on the wrong side of that threshold. */
static double evaluate(const LevelProblem *problem, const TallBlock *block, Logits logits, double *kept) {
    double deviance = 0;
    for (size_t i = 0, row = block->start; i < block->count; i++, row++) {
        size_t level = (size_t)problem->codes[row];
        double product = 0, surprise = 0; /* of the factors 1 + odds, less 1 */
        for (int side = 0; side < SIDES; side++) {
            double margin = !has_threshold(problem, level, side) ? INFINITY
                            : side == BELOW                      ? level_logit(logits, level - 1, i)
                                                                 : -level_logit(logits, level, i);
            double odds = exp(-fabs(margin));
            kept[(size_t)side * problem->matrix->rows + row] = (margin < 0 ? 1 : odds) / (1 + odds);
            product += odds + product * odds;
            surprise -= MIN(margin, 0);
        }
        surprise += log1p(product);
        deviance += problem->weights ? problem->weights[row] * surprise : surprise;
    }
    return 2 * deviance;
}

static double gap_at(const double *parameters, size_t level) {
    return constant_of(parameters, level - 1) - parameters[level];
}

static double evaluate_gaps(const LevelProblem *problem, const double *parameters) {
    double deviance = 0;
    for (size_t level = 1; level + 1 < problem->levels; level++) {
        double gap = gap_at(parameters, level);
        deviance -= 2 * problem->totals[level] * (gap > G_LN2 ? log1p(-exp(-gap)) : log(-expm1(-gap)));
    }
    return deviance;
}

typedef struct {
    const Newton *newton;
    int side;
} Side;

VECTORISED static double weigh_side(const void *data, const TallBlock *block, double *weights,
                                    double *response) {
    const Side *side = data;
    const LevelProblem *problem = side->newton->problem;
    const double *wrong = side->newton->kept + (size_t)side->side * problem->matrix->rows + block->start;
    double sign = side->side == BELOW ? 1 : -1;
    size_t count = block->count;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double right = MAX(1 - wrong[i], 1e-16);
        weights[i] = wrong[i] * right;
        response[i] = sign / right;
    }
    for (size_t i = 0; problem->weights && i < count; i++)
        weights[i] *= problem->weights[block->start + i];
    return 0;
}

static bool inform(Context *ctx, Newton *newton) {
    const LevelProblem *problem = newton->problem;
    for (int side = 0; side < SIDES; side++) {
        if (!newton_take_piece(ctx, newton, problem->pieces[side], weigh_side, &(Side){newton, side}))
            return false;
        newton_add_information(newton, 0, 0, 1);
        newton_add_score(newton, 0, 1);
    }
    for (size_t level = 1; level + 1 < problem->levels; level++) {
        double ratio = 1 / expm1(gap_at(newton->parameters, level));
        double slope = problem->totals[level] * ratio, curvature = slope * (1 + ratio);
        newton_add_entry(newton, level, problem->size, -slope);
        newton_add_entry(newton, level, level, curvature);
        if (level == 1)
            continue;
        newton_add_entry(newton, level - 1, problem->size, slope);
        newton_add_entry(newton, level - 1, level - 1, curvature);
        newton_add_entry(newton, level - 1, level, -curvature);
    }
    return true;
}

static double logistic(double logit) {
    return MAX(1 / (1 + exp(-logit)), LEAST_CHANCE);
}

static void find_chances(const LevelProblem *problem, const TallBlock *block, Logits logits, double *chances,
                         double *rests) {
    for (size_t level = 0; level < problem->levels; level++) {
        bool below = has_threshold(problem, level, BELOW), above = has_threshold(problem, level, ABOVE);
        double gap = below && above ? -expm1(logits.constants[level] - logits.constants[level - 1]) : 1;
        for (size_t i = 0, at = level * block->stride; i < block->count; i++, at++) {
            double a = below ? level_logit(logits, level - 1, i) : INFINITY;
            double b = above ? level_logit(logits, level, i) : -INFINITY;
            chances[at] = logistic(a) * logistic(-b) * gap;
            rests[at] = logistic(-a) + logistic(b);
        }
    }
}

/* The density at a threshold is the product of the chances on its two sides. */
VECTORISED static void find_changes(const LevelProblem *problem, const TallBlock *block,
                                    const double *chances, const double *rests, Logits moves,
                                    double *changes) {
    size_t stride = block->stride, count = block->count, last = problem->levels - 1;
    double below[TALL_BLOCK] = {0}, inflow[TALL_BLOCK] = {0};
    memset(changes + last * stride, 0, stride * sizeof *changes);
    for (size_t k = last; k-- > 0;)
        for (size_t i = 0, at = k * stride; i < count; i++)
            changes[at + i] = changes[at + stride + i] + chances[at + stride + i];
    for (size_t k = 0; k <= last; k++)
        for (size_t i = 0, at = k * stride; i < count; i++) {
            below[i] += chances[at + i];
            double outflow = below[i] * changes[at + i] * level_logit(moves, k, i);
            changes[at + i] = (inflow[i] - outflow) / (chances[at + i] * rests[at + i]);
            inflow[i] = outflow;
        }
}

static const LevelForm form = {start,        evaluate,     evaluate_gaps, inform,
                               find_chances, find_changes, .sign = -1};

static void load_with_levels(const void *source, TallBlock *block) {
    const LevelProblem *problem = source;
    problem->matrix->load(problem->matrix->source, block);
    block->cells[problem->matrix->slot_count] = problem->codes + block->start;
    block->scales[problem->matrix->slot_count] = NULL;
}

/* The design with one more slot, which gives each row the constant on one side of its level. */
static const TallMatrix *with_constants(Arena *arena, const LevelProblem *problem, int side) {
    const TallMatrix *design = problem->matrix;
    size_t *starts = arena_make(arena, size_t, problem->levels + 1);
    SlotEntry *entries = arena_make(arena, SlotEntry, problem->levels);
    for (size_t level = 0, count = 0; level < problem->levels; starts[++level] = count) {
        size_t threshold = level - (side == BELOW);
        if (has_threshold(problem, level, side) && threshold > 0)
            entries[count++] = (SlotEntry){(uint32_t)(design->columns + threshold - 1), 1};
    }
    Slot *slots = arena_make(arena, Slot, design->slot_count + 1);
    for (size_t s = 0; s < design->slot_count; s++)
        slots[s] = design->slots[s];
    slots[design->slot_count] = (Slot){problem->levels, false, starts, entries};
    TallMatrix *matrix = arena_make(arena, TallMatrix, 1);
    *matrix = *design;
    matrix->columns = problem->size;
    matrix->slots = slots;
    matrix->slot_count++;
    matrix->load = load_with_levels;
    matrix->source = problem;
    return matrix;
}

static bool fit(Context *ctx, Model *model) {
    if (!model->frame->formula.intercept)
        return refuse(ctx,
                      "the thresholds are this model's intercepts, and must stay; remove the `0` or `- 1`");
    LevelProblem *problem = levels_start(ctx, model, &form, MOST_LEVELS);
    if (!problem)
        return false;
    size_t columns = problem->matrix->columns, thresholds = problem->levels - 1;
    problem->sets = 1;
    problem->first = thresholds;
    problem->size = thresholds + columns - 1;
    problem->kept_arrays = SIDES;
    for (int side = 0; side < SIDES; side++)
        problem->pieces[side] = with_constants(model->arena, problem, side);
    size_t *places = arena_make(model->arena, size_t, problem->size);
    for (size_t j = 1; j < problem->size; j++)
        places[j] = j < columns ? thresholds + j - 1 : j - columns + 1;
    problem->places = places;
    const char **logits = arena_make(model->arena, const char *, thresholds);
    for (int32_t k = 0; k < (int32_t)thresholds; k++)
        logits[k] = arena_printf(model->arena, "%s|%s", levels_text(model->levels, k),
                                 levels_text(model->levels, k + 1));
    model->logit_names = logits;
    model->names = model->design->names + 1;
    return levels_fit(ctx, model, problem);
}

static Table *threshold_table(Context *ctx, const Model *model) {
    const LevelProblem *problem = model->state;
    g_autofree double *row = g_new(double, problem->size);
    g_autoptr(Builder) rows = builder_new(ctx, "term:text estimate se");
    for (size_t k = 0; k < problem->first; k++) {
        for (size_t column = 0; column < problem->size; column++) {
            const double *root = problem->root + column * problem->size;
            row[column] = root[0] + constant_of(root, k);
        }
        builder_text(rows, model->logit_names[k]);
        builder_numbers(rows, -(problem->estimates[0] + constant_of(problem->estimates, k)),
                        linalg_norm(row, problem->size, 1));
    }
    return builder_finish(rows);
}

/* Words that nobody has put in order are rarely in their real one. */
static bool order_is_in_doubt(const Model *model) {
    const Levels *levels = model->levels;
    bool doubt = levels->count > 2 && !model->frame->response.columns[0]->ordered;
    for (int32_t k = 1; doubt && k < levels->count; k++)
        doubt = g_unichar_isalpha(g_utf8_get_char(levels_text(levels, k))) &&
                text_compare_natural(levels_text(levels, k - 1), levels_text(levels, k)) < 0;
    return doubt;
}

static bool describe(Context *ctx, const Model *model, Result *result) {
    const Variable *response = &model->frame->response;
    const char *lowest = levels_text(model->levels, 0),
               *highest = levels_text(model->levels, model->levels->count - 1);
    if (!report_coefficients(ctx, model, "Proportional-odds model", result))
        return false;
    if (model->count > 0)
        result_say(result, "A positive estimate moves %s up, from %s toward %s.", response->name, lowest,
                   highest);
    if (!result_show_table(result, "thresholds", threshold_table(ctx, model),
                           (TableStyle){.headings = "term=threshold", .show_missing = true}))
        return false;
    levels_describe_fit(model, result);
    if (order_is_in_doubt(model))
        result_note(result,
                    "The levels of %s are in alphabetical order. If that is not their real order, set it "
                    "with `factor %s, levels=[...]`.",
                    response->name, response->name);
    return true;
}

static bool pool_thresholds(Context *ctx, Result *const *fits, size_t count, Result *result) {
    return result_show_table(result, "thresholds", pool_parameters(ctx, fits, count, "thresholds"),
                             (TableStyle){"Thresholds"});
}

const ModelKind ordinal_kind = {fit,
                                describe,
                                NULL,
                                levels_without,
                                levels_profile,
                                .predict_levels = levels_predict,
                                .pool_own = pool_thresholds,
                                .cumulative = true};
