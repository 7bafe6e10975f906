#include "model/component.h"

static const double *ones(const void *data, const TallBlock *block) {
    (void)data;
    return block->dense[0];
}

/* Keeps the marked terms' elements of a vector, and has the intercept take off their mean. */
static void isolate(const Model *model, const bool *terms, const double *sums, const double *from,
                    double *to) {
    for (size_t j = 0; j < model->count; j++)
        if (model->term_of[j] != NO_TERM && terms[model->term_of[j]]) {
            to[j] = from[j];
            if (model->design->matrix.intercept)
                to[0] -= sums[j] / sums[0] * from[j];
        }
}

bool component_start(Context *ctx, Arena *arena, const Model *model, const bool *terms,
                     Component *component) {
    const TallMatrix *matrix = &model->design->matrix;
    size_t p = model->count;
    double *sums = arena_make(arena, double, p);
    *component = (Component){model, arena_make(arena, double, p), arena_array(ctx, arena, double, p *p)};
    if (!component->root ||
        (matrix->intercept && !tall_apply_transposed(ctx, matrix, (TallVector){ones}, sums)))
        return false;
    isolate(model, terms, sums, model->coefficients, component->coefficients);
    for (size_t k = 0; k < p; k++)
        isolate(model, terms, sums, model->root + k * p, component->root + k * p);
    return true;
}

typedef struct {
    const TallMatrix *matrix;
    const double *root; /* expanded */
    double *errors;
} Errors;

static void find_errors(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Errors *pass = data;
    double *errors = pass->errors + block->start;
    tall_row_squares(pass->matrix, block, pass->root, pass->matrix->columns, errors);
    for (size_t i = 0; i < block->count; i++)
        errors[i] = sqrt(errors[i]);
}

bool component_at(Context *ctx, const Component *component, const ModelFrame *frame, double *values,
                  double *errors) {
    g_autoptr(Arena) arena = arena_new();
    const Design *design = model_design_on(ctx, arena, component->model, frame);
    if (!design || !tall_apply(ctx, &design->matrix, component->coefficients, values))
        return false;
    if (!errors)
        return true;
    mem_auto double *root = tall_expand_all(ctx, &design->matrix, component->root, design->matrix.columns);
    return root && tall_pass(ctx, &design->matrix,
                             (TallPass){stripes_of(frame->count, 1), .visit = find_errors,
                                        .data = &(Errors){&design->matrix, root, errors}});
}
