#include "model/predict.h"

#include "model/pool.h"
#include "model/span.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

typedef struct {
    const Scope *scope;
    const Model *model;
    PredictOptions options;
    Linearised at;
    GroupParts groups;                    /* all NULL without random effects */
    const Rows *rows;                     /* where the frame's rows go in the output */
    const double *root, *between, *blind; /* expanded */
    double reach;
    Predictions *out;
    atomic_size_t unestimable;
} Predictor;

/* An end of the interval that the link cannot take (a negative square root) lies at the edge of the means. */
static double mean_at_end(const Link *link, Mean centre, double linear, double end) {
    double mean = link->invert(end).mean;
    bool rising = (end > linear) == (centre.slope > 0);
    if (isnan(end) || isnan(centre.mean) || (rising ? mean >= centre.mean : mean <= centre.mean))
        return mean;
    return rising ? INFINITY : isnan(mean) ? 0 : -INFINITY;
}

static void predict_row(const Predictor *predictor, size_t row, double linear, double se, double critical,
                        double unknown) {
    const Model *model = predictor->model;
    double fit = linear, reach = critical * se;
    double ends[] = {linear - reach, linear + reach};
    if (!predictor->options.on_link_scale) {
        Mean centre = model->settings.link->invert(linear);
        fit = centre.mean;
        se *= fabs(centre.slope);
        for (int i = 0; i < 2; i++)
            ends[i] = mean_at_end(model->settings.link, centre, linear, ends[i]);
    }
    if (predictor->options.for_new_row) {
        reach = critical * hypot(hypot(se, model->scale), sqrt(unknown));
        ends[0] = fit - reach;
        ends[1] = fit + reach;
    }
    predictor->out->fit->numbers[row] = fit;
    predictor->out->se->numbers[row] = se;
    predictor->out->lower->numbers[row] = ends[ends[0] > ends[1]];
    predictor->out->upper->numbers[row] = ends[!(ends[0] > ends[1])];
}

/* A pooled model's df depend on how much of the variance lies between its imputations. */
static double pooled_reach(const Predictor *predictor, double variance, double between) {
    const Model *model = predictor->model;
    double total = variance + (predictor->options.for_new_row ? model->scale * model->scale : 0);
    return t_critical(predictor->options.level, pool_df(model->pool, total > 0 ? between / total : 0));
}

/* On the df of the row's fixed part, whose root is in the columns of `roots`. */
static double own_reach(const Predictor *predictor, const TallBlock *block, const double *roots, size_t i) {
    size_t count = predictor->model->count;
    g_autofree double *root = g_new(double, count);
    for (size_t j = 0; j < count; j++)
        root[j] = roots[j * block->stride + i];
    return t_critical(predictor->options.level, model_df_of(predictor->model, root));
}

static void predict_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    Predictor *predictor = data;
    double *variances = block->scratch, *spare = variances + block->stride, *between = spare + block->stride;
    tall_row_squares(predictor->at.gradient, block, predictor->root, predictor->model->count, variances);
    if (predictor->between)
        tall_row_squares(predictor->at.gradient, block, predictor->between, predictor->model->pool->count,
                         between);
    if (predictor->blind)
        tall_multiply(predictor->at.gradient, block, predictor->blind, NULL, spare);
    double *roots = between + block->stride;
    bool own_df = predictor->model->satterthwaite;
    if (own_df)
        tall_multiply_all(predictor->at.gradient, block, predictor->root, predictor->model->count, roots);
    GroupParts groups = predictor->groups;
    for (size_t i = 0, at = block->start; i < block->count; i++, at++) {
        size_t row = rows_at(predictor->rows, at);
        if (!predictor->blind || fabs(spare[i]) <= BLIND_BEYOND)
            predict_row(predictor, row, predictor->at.linear[at],
                        sqrt(groups.variances ? groups.variances[at] : variances[i]),
                        own_df               ? own_reach(predictor, block, roots, i)
                        : predictor->between ? pooled_reach(predictor, variances[i], between[i])
                                             : predictor->reach,
                        groups.unknown ? groups.unknown[at] : 0);
        else if (predictor->model->blind)
            predictor->out->fit->numbers[row] = predictor->options.on_link_scale ? -INFINITY : 0;
        else
            predictor->unestimable++;
    }
}

/* The positions among the scope's rows of those that the frame kept; both lists rise. */
static const Rows *positions_in_scope(const Scope *scope, const ModelFrame *frame) {
    if (!scope->rows)
        return frame->rows;
    Rows *positions = arena_own(scope->arena, rows_new(scope->ctx, frame->count), rows_unref);
    for (size_t i = 0, at = 0; positions && i < frame->count; positions->at[i++] = (Row)at++)
        while (scope->rows->at[at] != frame->rows->at[i])
            at++;
    return positions;
}

static bool add_groups(Arena *arena, Predictor *predictor, const ModelFrame *frame) {
    const Model *model = predictor->model;
    Scope scope = scope_on(predictor->scope, frame->source, frame->rows);
    scope.arena = arena;
    if (!model->kind->predict_groups(&scope, model, frame, predictor->at, predictor->options.typical_group,
                                     &predictor->groups))
        return false;
    predictor->at.linear = predictor->groups.linear;
    predictor->out->in_known_groups = predictor->groups.known;
    return !model->pool || (!predictor->groups.known && !predictor->options.for_new_row) ||
           refuse(
               scope.ctx,
               "random effects are not pooled over imputations, so only the mean of a typical group can be "
               "predicted; use `at=` without the groups, and interval=confidence");
}

static bool predict_by_gradient(Context *ctx, Arena *arena, Predictor *predictor, const ModelFrame *frame,
                                const double *blind) {
    const Model *model = predictor->model;
    if (!model->kind->linearise(ctx, arena, model, frame, &predictor->at) ||
        (model->kind->predict_groups && !add_groups(arena, predictor, frame)))
        return false;
    const TallMatrix *gradient = predictor->at.gradient;
    predictor->blind = blind ? arena_own(arena, tall_expand_all(ctx, gradient, blind, 1), mem_free) : NULL;
    predictor->root = arena_own(arena, tall_expand_all(ctx, gradient, model->root, model->count), mem_free);
    double *between = model->pool ? arena_array(ctx, arena, double, model->count * model->pool->count) : NULL;
    if (between) {
        linalg_multiply(model->root, PLAIN, model->pool->between, PLAIN, model->count, model->count,
                        model->pool->count, between);
        predictor->between =
            arena_own(arena, tall_expand_all(ctx, gradient, between, model->pool->count), mem_free);
    }
    double work = 20 +
                  (double)model->count * (double)(gradient->dense_count + 8 * gradient->slot_count) / 16 +
                  (model->satterthwaite ? 1000 : 0);
    return !ctx->error.message && tall_pass(ctx, gradient,
                                            (TallPass){stripes_for_writing(frame->count, work),
                                                       3 + (model->satterthwaite ? model->count : 0), work,
                                                       predict_block, predictor});
}

typedef struct {
    Predictor *predictor;
    double *logits, *errors;
    double *blindness; /* may be NULL */
} LevelRows;

static void predict_level_rows(void *data, Range range) {
    const LevelRows *rows = data;
    Predictor *predictor = rows->predictor;
    size_t per_row = predictor->out->per_row;
    for (size_t row = range.start; row < range.end; row++)
        if (rows->blindness && fabs(rows->blindness[row]) > BLIND_BEYOND)
            predictor->unestimable++;
        else
            for (size_t k = 0; k < per_row; k++)
                predict_row(predictor, rows_at(predictor->rows, row) * per_row + k,
                            rows->logits[row * per_row + k], rows->errors[row * per_row + k],
                            predictor->reach, 0);
}

static bool predict_by_level(Context *ctx, Arena *arena, Predictor *predictor, const ModelFrame *frame,
                             const double *blind) {
    const Model *model = predictor->model;
    size_t count = frame->count * predictor->out->per_row;
    double *space = arena_array(ctx, arena, double, 2 * count + (blind ? frame->count : 0));
    if (!space)
        return false;
    LevelRows rows = {predictor, space, space + count, blind ? space + 2 * count : NULL};
    const Design *design = blind ? design_new(ctx, arena, frame, model->settings.sum_to_zero) : NULL;
    return (!blind || (design && tall_apply(ctx, &design->matrix, blind, rows.blindness))) &&
           model->kind->predict_levels(ctx, model, frame, predictor->options.on_link_scale, rows.logits,
                                       rows.errors) &&
           parallel_rows(ctx, frame->count, 30 * (double)predictor->out->per_row, predict_level_rows, &rows);
}

static bool start_predictions(const Scope *scope, const Model *model, PredictOptions options,
                              Predictions *out) {
    *out = (Predictions){.per_row = model->levels ? (size_t)model->levels->count - options.on_link_scale : 1};
    const char **levels = model->levels ? arena_make(scope->arena, const char *, out->per_row) : NULL;
    for (size_t k = 0; levels && k < out->per_row; k++)
        levels[k] = options.on_link_scale ? model->logit_names[k] : levels_text(model->levels, (int32_t)k);
    out->levels = levels;
    size_t count = scope_rows(scope) * out->per_row;
    Column **columns[] = {&out->fit, &out->se, &out->lower, &out->upper};
    for (size_t i = 0; i < G_N_ELEMENTS(columns) && rows_allowed(scope->ctx, (double)count); i++)
        *columns[i] = column_keep(scope->arena, column_filled(scope->ctx, value_number(NAN), count));
    return !scope->ctx->error.message;
}

bool model_predict(const Scope *scope, const Model *model, PredictOptions options, Predictions *out) {
    Context *ctx = scope->ctx;
    if (options.for_new_row && (model->settings.family->support != SUPPORT_REAL ||
                                (options.on_link_scale && model->settings.link != link_named("identity"))))
        return refuse(ctx,
                      "a prediction interval needs normal errors on the response's scale, which this %s "
                      "model does not give; use interval=confidence",
                      model->settings.family->name);
    if (model->pool && model->levels)
        return refuse(ctx, "the chances of several levels are not pooled over imputations; fit one level "
                           "against the others with `glm`, or fit without the imputations");
    if (!pool_require_fixed_terms(ctx, model, "predict"))
        return false;
    g_autoptr(Arena) arena = arena_new();
    Predictor predictor = {.scope = scope,
                           .model = model,
                           .options = options,
                           .reach = t_critical(options.level, model->df_tests),
                           .out = out};
    const ModelFrame *frame = frame_replay(scope, arena, model->frame);
    const double *blind =
        frame && model->rank < model->count ? span_blind_direction(ctx, arena, model) : model->blind;
    predictor.rows = frame ? positions_in_scope(scope, frame) : NULL;
    if (!frame || ctx->error.message || !start_predictions(scope, model, options, out) ||
        !(model->levels ? predict_by_level : predict_by_gradient)(ctx, arena, &predictor, frame, blind))
        return false;
    out->unestimable = predictor.unestimable;
    return true;
}
