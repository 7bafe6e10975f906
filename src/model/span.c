#include "model/span.h"

#include "numeric/linalg.h"
#include "numeric/lsq.h"

/* One combination with arbitrary weights lies in a subspace only if all of its columns do. */
static double arbitrary_weight(size_t index) {
    Random random = random_stream(0, index);
    return 0.5 + random_uniform(&random);
}

static const TallMatrix *design_of(const Model *model) {
    return &model->design->matrix;
}

static bool smooths_it(const Model *model, const char *predictor) {
    const Formula *formula = &model->frame->formula;
    for (size_t t = 0; t < formula->term_count; t++)
        if (formula->terms[t].smooth && text_equal(formula->terms[t].smooth->predictor, predictor))
            return true;
    return false;
}

/* A smooth stands for every curve in its predictor, so bends are left out where `judge` has such a smooth. */
static const bool *columns_left_out(Arena *arena, const Model *model, const Model *judge) {
    if (!model->bends)
        return model->levels || model->rank == model->count ? NULL : model->aliased;
    const Term *terms = model->frame->formula.terms;
    bool *left_out = arena_make(arena, bool, model->count);
    for (size_t j = 0; j < model->count; j++)
        left_out[j] = model->aliased[j] ||
                      (model->bends[j] && smooths_it(judge, terms[model->term_of[j]].smooth->predictor));
    return left_out;
}

static LeastSquares *regress(Context *ctx, Arena *arena, const Model *model, const Model *judge,
                             const double *response) {
    LeastSquares *lsq = lsq_new(ctx, arena, design_of(model));
    double *space = lsq ? arena_array(ctx, arena, double, 2 * model->frame->count) : NULL;
    if (!space)
        return NULL;
    lsq->responses = (Responses){.response = response, .weights = model->response.trials};
    lsq->left_out = columns_left_out(arena, model, judge);
    lsq->rough_residuals = true;
    return lsq_solve(ctx, lsq) && lsq_residuals(ctx, lsq, space, space + model->frame->count) ? lsq : NULL;
}

/* X T z has each direction of the design's span at about the same size, however the columns are scaled. */
static double *typical_predictor(Context *ctx, Arena *arena, const Model *model, const Model *judge) {
    double *predictor = arena_array(ctx, arena, double, model->frame->count);
    const LeastSquares *lsq = predictor ? regress(ctx, arena, model, judge, predictor) : NULL;
    if (!lsq)
        return NULL;
    size_t count = design_of(model)->columns;
    double *weights = arena_make(arena, double, 2 * count), *combination = weights + count;
    for (size_t j = 0; j < count; j++)
        weights[j] = arbitrary_weight(j);
    linalg_multiply(lsq->root, PLAIN, weights, PLAIN, count, count, 1, combination);
    return tall_apply(ctx, design_of(model), combination, predictor) ? predictor : NULL;
}

static double offset_at(const Model *model, size_t row) {
    return model->frame->offset ? model->frame->offset[row] : 0;
}

static bool is_in_span(Context *ctx, Arena *arena, const Model *model, const double *vector, double tolerance,
                       bool *within) {
    double size = linalg_norm(vector, model->frame->count, 1);
    const LeastSquares *lsq = size > 0 ? regress(ctx, arena, model, model, vector) : NULL;
    *within &= !lsq || lsq->residual_norm <= tolerance * lsq_column_norm(lsq, design_of(model)->columns);
    return size == 0 || lsq;
}

/* Where either model is a curve, the inner one's own fit stands for all that it could be. A polynomial can
 * come very close to a curve, so it must match to within rounding. */
bool span_contains(Context *ctx, const Model *outer, const Model *inner, const Rows *matching,
                   bool *contains) {
    g_autoptr(Arena) arena = arena_new();
    size_t rows = outer->frame->count;
    bool curved = outer->kind->reaches || inner->kind->reaches;
    const double *typical = curved ? inner->linear : typical_predictor(ctx, arena, inner, outer);
    double *predictor = typical ? arena_array(ctx, arena, double, 2 * rows) : NULL;
    if (!predictor)
        return false;
    double *offsets = predictor + rows;
    for (size_t row = 0; row < rows; row++) {
        predictor[row] = typical[rows_at(matching, row)];
        predictor[row] -= curved && !outer->kind->reaches ? offset_at(inner, rows_at(matching, row)) : 0;
        offsets[row] = offset_at(inner, rows_at(matching, row)) - offset_at(outer, row);
    }
    if (outer->kind->reaches)
        return outer->kind->reaches(ctx, outer, predictor, contains);
    *contains = true;
    return is_in_span(ctx, arena, outer, predictor, curved ? 1e-12 : 1e-5, contains) &&
           is_in_span(ctx, arena, outer, offsets, 1e-5, contains);
}

double *span_blind_direction(Context *ctx, Arena *arena, const Model *model) {
    size_t rows = model->frame->count;
    double *direction = arena_make(arena, double, design_of(model)->columns);
    double *column = arena_array(ctx, arena, double, rows);
    const LeastSquares *lsq = column ? regress(ctx, arena, model, model, column) : NULL;
    for (size_t j = 0; lsq && j < design_of(model)->columns; j++) {
        double typical = lsq_column_norm(lsq, j) / sqrt((double)rows);
        direction[j] = lsq->aliased[j] && !(model->bends && model->bends[j])
                           ? arbitrary_weight(j) / (typical > 0 ? typical : 1)
                           : 0;
    }
    if (!lsq || !tall_apply(ctx, design_of(model), direction, column) ||
        !(lsq = regress(ctx, arena, model, model, column)))
        return NULL;
    for (size_t j = 0; j < design_of(model)->columns; j++)
        direction[j] -= lsq->coefficients[j];
    return direction;
}
