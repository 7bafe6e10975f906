/* The logits of a block of rows, and predictions from them. */
#include "model/levels/levels.h"

#include <string.h>

/* The sets, each expanded; the constants; and room to gather one set. */
size_t level_expanded_size(const LevelProblem *problem, const TallMatrix *matrix) {
    return problem->sets * tall_expanded_size(matrix) + problem->levels + matrix->columns;
}

void level_expand(const LevelProblem *problem, const TallMatrix *matrix, const double *parameters,
                  double *expanded) {
    size_t size = tall_expanded_size(matrix), width = problem->pieces[0]->columns;
    double *constants = expanded + problem->sets * size, *gathered = constants + problem->levels;
    for (size_t set = 0; set < problem->sets; set++) {
        for (size_t j = 0; j < matrix->columns; j++)
            gathered[j] = parameters[problem->places[set * width + j]];
        tall_expand(matrix, gathered, expanded + set * size);
    }
    memset(constants, 0, problem->levels * sizeof *constants);
    for (size_t j = matrix->columns; j < width; j++)
        constants[j - matrix->columns + 1] = parameters[problem->places[j]];
}

const double *level_expand_fit(Context *ctx, Arena *arena, const LevelProblem *problem,
                               const TallMatrix *matrix) {
    size_t size = level_expanded_size(problem, matrix);
    double *expanded = arena_array(ctx, arena, double, (problem->size + 1) * size);
    for (size_t column = 0; expanded && column <= problem->size; column++)
        level_expand(problem, matrix,
                     column == 0 ? problem->estimates : problem->root + (column - 1) * problem->size,
                     expanded + column * size);
    return expanded;
}

Logits level_logits(const LevelProblem *problem, const TallMatrix *matrix, const TallBlock *block,
                    const double *expanded, const double *offset, double *space) {
    size_t size = tall_expanded_size(matrix);
    for (size_t set = 0; set < problem->sets; set++)
        tall_multiply(matrix, block, expanded + set * size, NULL, space + set * block->stride);
    for (size_t i = 0; offset && i < block->count; i++)
        space[i] += offset[block->start + i];
    return (Logits){space, problem->sets > 1 ? block->stride : 0, expanded + problem->sets * size};
}

typedef struct {
    const LevelProblem *problem;
    const TallMatrix *matrix;
    const double *offset;
    const double *expanded; /* the estimates, and then each column of the root */
    bool own_logits;
    double *logits, *errors;
} Prediction;

/* By the delta method: a variance is the sum of the squared changes along the columns of the root. */
static void predict_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Prediction *prediction = data;
    const LevelProblem *problem = prediction->problem;
    bool own = prediction->own_logits;
    size_t stride = block->stride, room = problem->levels * stride, outputs = problem->levels - own;
    double *chances = block->scratch, *rests = chances + room, *changes = rests + room;
    double *variances = changes + room, *space = variances + room;
    Logits logits =
        level_logits(problem, prediction->matrix, block, prediction->expanded, prediction->offset, space);
    problem->form->chances(problem, block, logits, chances, rests);
    for (size_t k = 0; k < outputs; k++)
        for (size_t i = 0; i < block->count; i++)
            prediction->logits[(block->start + i) * outputs + k] =
                own ? problem->form->sign * level_logit(logits, k, i)
                    : log(chances[k * stride + i] / rests[k * stride + i]);
    memset(variances, 0, room * sizeof *variances);
    size_t size = level_expanded_size(problem, prediction->matrix);
    for (size_t column = 1; column <= problem->size; column++) {
        Logits moves = level_logits(problem, prediction->matrix, block, prediction->expanded + column * size,
                                    NULL, space);
        if (!own)
            problem->form->changes(problem, block, chances, rests, moves, changes);
        for (size_t k = 0; k < outputs; k++)
            for (size_t i = 0; i < block->count; i++) {
                double change = own ? level_logit(moves, k, i) : changes[k * stride + i];
                variances[k * stride + i] += change * change;
            }
    }
    for (size_t k = 0; k < outputs; k++)
        for (size_t i = 0; i < block->count; i++)
            prediction->errors[(block->start + i) * outputs + k] = sqrt(variances[k * stride + i]);
}

bool levels_predict(Context *ctx, const Model *model, const ModelFrame *frame, bool own_logits,
                    double *logits, double *errors) {
    const LevelProblem *problem = model->state;
    g_autoptr(Arena) arena = arena_new();
    const Design *design = design_new(ctx, arena, frame, model->settings.sum_to_zero);
    const double *expanded = design ? level_expand_fit(ctx, arena, problem, &design->matrix) : NULL;
    if (!expanded)
        return false;
    Prediction prediction = {problem, &design->matrix, frame->offset, expanded, own_logits, logits, errors};
    double work = (double)(problem->levels * (10 + problem->size));
    return tall_pass(ctx, &design->matrix,
                     (TallPass){stripes_for_writing(frame->count, work), 4 * problem->levels + problem->sets,
                                work, predict_block, &prediction});
}
