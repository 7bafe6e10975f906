#include "model/influence.h"

#include "base/simd.h"
#include "numeric/linalg.h"
#include "numeric/tiles.h"

enum {
    STANDARDIZED,
    STUDENTIZED,
    LEVERAGE,
    COOK,
    DFFITS,
    PEARSON,
    DEVIANCE,
    DELTA_CHISQ,
    DELTA_DEVIANCE,
    DELTA_BETA,
    MEASURES
};

static const char *const measure_names[MEASURES] = {
    "standardized", "studentized", "leverage",    "cook",           "dffits",
    "pearson",      "deviance",    "delta_chisq", "delta_deviance", "delta_beta"};

typedef struct {
    const Model *model;
    const TallMatrix *matrix;  /* whose rows pull on the coefficients */
    const double *root;        /* expanded; the identity, for a model with instruments */
    const double *sensitivity; /* expanded, or NULL */
    const double *changes; /* expanded: each coefficient's row of the covariance, over its standard error */
    double *measures[MEASURES];
    size_t measure_count;
    double *dfbetas; /* one column after another, `spacing` apart */
    size_t spacing;
    const double *from_whitened; /* see dfbetas_from_panel; may be NULL */
} Influence;

enum { WEIGHTS = MEASURES, PULLS, BLOCK_ARRAYS };

/* Each measure of a block, from its weights, its two residuals and its unweighted leverages; and in PULLS
 * what its dfbetas are multiplied by. A row that the model fits exactly, at a leverage of 1, has none. */
VECTORISED static void measure_rows(const Model *model, double *const *arrays, size_t count) {
    double per_scale = 1 / model->scale, dispersion = model->scale * model->scale,
           per_coefficient = 1 / model_df_used(model);
    double all = model->kind->least_squares ? model->df_residual : model->deviance / dispersion;
    double per_df = model->df_residual > 1 ? 1 / (model->df_residual - 1) : NAN;

    double *a[BLOCK_ARRAYS];
    memcpy(a, arrays, sizeof a);
    double inflations[TALL_BLOCK], squares_left[TALL_BLOCK], per_sds_without[TALL_BLOCK];
    /* The choices are made first, as the compiler would branch round the roots that they settle. */
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double leverage = a[WEIGHTS][i] * a[LEVERAGE][i], d = a[DEVIANCE][i] * per_scale;
        double inflation = 1 / (1 - leverage), left = all - d * d * inflation;
        bool exact = leverage > 1 - 1e-10;
        a[LEVERAGE][i] = exact ? 1 : leverage;
        inflations[i] = exact ? NAN : inflation;
        /* Far below zero is no rounding error: the one-step approximation has failed. */
        squares_left[i] = left < -1e-4 * all ? NAN : left < 0 ? 0 : left;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double leverage = a[LEVERAGE][i], inflation = inflations[i];
        double r = a[PEARSON][i] * per_scale, d = a[DEVIANCE][i] * per_scale;
        double per_sd_without = 1 / sqrt(squares_left[i] * per_df);
        double delta_deviance = d * d + r * r * leverage * inflation,
               delta_beta = r * r * leverage * inflation * inflation;
        double pull = d * inflation * per_sd_without;
        a[STANDARDIZED][i] = d * sqrt(inflation);
        a[STUDENTIZED][i] = copysign(sqrt(delta_deviance), d);
        a[COOK][i] = delta_beta * per_coefficient;
        a[DFFITS][i] = pull * sqrt(leverage);
        a[DELTA_CHISQ][i] = r * r * inflation * dispersion;
        a[DELTA_DEVIANCE][i] = delta_deviance * dispersion;
        a[DELTA_BETA][i] = delta_beta * dispersion;
        a[PULLS][i] = pull * sqrt(a[WEIGHTS][i]);
        per_sds_without[i] = per_sd_without;
    }
    for (size_t i = 0; !model->settings.family->fixed_scale && i < count; i++)
        a[STUDENTIZED][i] *= per_sds_without[i];
}

/* How far each row's own response moves its linear predictor. `spare` is overwritten. */
static void find_leverages(const Influence *influence, const TallBlock *block, double *spare, double *out) {
    const Model *model = influence->model;
    if (!influence->sensitivity) {
        tall_row_squares(model->gradient, block, influence->root, model->count, out);
        return;
    }
    size_t size = tall_expanded_size(influence->matrix), own_size = tall_expanded_size(model->gradient);
    memset(out, 0, block->count * sizeof *out);
    for (size_t j = 0; j < model->count; j++) {
        if (j % TALL_PANEL == 0)
            tall_multiply_all(influence->matrix, block, influence->sensitivity + j * size,
                              MIN(model->count - j, TALL_PANEL), block->panel);
        tall_multiply(model->gradient, block, influence->root + j * own_size, NULL, spare);
        for (size_t i = 0; i < block->count; i++)
            out[i] += spare[i] * block->panel[j % TALL_PANEL * block->stride + i];
    }
}

enum { STREAMED_FROM = 1 << 22 }; /* numbers */

/* If all of X T fits in the panel, the leverages leave it there, and the dfbetas are one more triangle away.
 * Its columns are taken last first, which puts the triangle's zeros where they cost nothing. */
VECTORISED static void dfbetas_from_panel(const Influence *influence, const TallBlock *block,
                                          const double *pulls) {
    size_t p = influence->model->count, count = block->count;
    const double *whitened[TALL_PANEL];
    for (size_t k = 0; k < p; k++) {
        double *column = block->panel + k * block->stride;
        for (size_t i = 0; i < count; i++)
            column[i] *= pulls[i];
        whitened[p - 1 - k] = column;
    }
    tiles_multiply((Multiplication){whitened, influence->from_whitened, influence->dfbetas + block->start,
                                    count, p, model_reported(influence->model), p, influence->spacing,
                                    .streaming = influence->spacing * p > STREAMED_FROM});
}

VECTORISED static void measure_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Influence *influence = data;
    const Model *model = influence->model;
    size_t count = block->count, size = tall_expanded_size(influence->matrix);
    double *arrays[BLOCK_ARRAYS];
    for (size_t m = 0; m < BLOCK_ARRAYS; m++)
        arrays[m] = m < influence->measure_count ? influence->measures[m] + block->start
                                                 : block->scratch + m * block->stride;
    for (size_t i = 0; i < count; i++) {
        CaseResiduals residuals = model_case(model, block->start + i);
        arrays[WEIGHTS][i] = residuals.weight;
        arrays[PEARSON][i] = residuals.pearson;
        arrays[DEVIANCE][i] = isnan(residuals.pearson) ? NAN : residuals.deviance; /* no trials */
    }
    find_leverages(influence, block, arrays[PULLS], arrays[LEVERAGE]);
    measure_rows(model, arrays, count);
    if (influence->from_whitened) {
        dfbetas_from_panel(influence, block, arrays[PULLS]);
        return;
    }
    for (size_t j = 0; influence->dfbetas && j < model_reported(model); j++) {
        if (j % TALL_PANEL == 0)
            tall_multiply_all(influence->matrix, block, influence->changes + j * size,
                              MIN(model->count - j, TALL_PANEL), block->panel);
        const double *changes = block->panel + j % TALL_PANEL * block->stride, *pulls = arrays[PULLS];
        double *out = influence->dfbetas + j * influence->spacing + block->start,
               present = model->aliased[j] ? NAN : 1;
        for (size_t i = 0; i < count; i++)
            out[i] = changes[i] * pulls[i] * present;
    }
}

/* Rows of the root are scaled to unit length before they are multiplied, which keeps the products in range.
 */
static double *scaled_changes(Context *ctx, const Model *model) {
    size_t p = model->count;
    mem_auto double *unit_rows = mem_new(ctx, double, 2 * p * p);
    if (!unit_rows)
        return NULL;
    for (size_t j = 0; j < p; j++) {
        double length = linalg_norm(model->unscaled_root + j, p, p);
        for (size_t k = 0; k < p; k++)
            unit_rows[k * p + j] = length > 0 ? model->unscaled_root[k * p + j] / length : 0;
    }
    linalg_multiply(model->unscaled_root, PLAIN, unit_rows, TRANSPOSED, p, p, p, unit_rows + p * p);
    return tall_expand_all(ctx, model->gradient, unit_rows + p * p, p);
}

static double *scaled_sensitivity(Context *ctx, const Model *model) {
    size_t p = model->count, size = tall_expanded_size(model->instruments);
    double *changes = tall_expand_all(ctx, model->instruments, model->sensitivity, p);
    for (size_t j = 0; changes && j < p; j++) {
        double length = linalg_norm(model->unscaled_root + j, p, p);
        for (size_t k = 0; length > 0 && k < size; k++)
            changes[j * size + k] /= length;
    }
    return changes;
}

static void expand_pulls(Context *ctx, Arena *arena, Influence *influence) {
    const Model *model = influence->model;
    size_t p = model->count;
    const double *root = model->unscaled_root;
    influence->matrix = model->instruments ? model->instruments : model->gradient;
    if (model->instruments) {
        double *identity = arena_array(ctx, arena, double, p *p);
        for (size_t j = 0; identity && j < p; j++)
            identity[j * (p + 1)] = 1;
        root = identity;
        influence->sensitivity =
            arena_own(arena, tall_expand_all(ctx, model->instruments, model->sensitivity, p), mem_free);
    }
    influence->root =
        root ? arena_own(arena, tall_expand_all(ctx, model->gradient, root, p), mem_free) : NULL;
}

static double *add_unfilled(Context *ctx, Table *table, const char *name) {
    Column *column = column_new(ctx, TYPE_NUMBER, table->rows);
    return table_add(ctx, table, name, column) ? column->numbers : NULL;
}

static const double *reversed_unit_rows(Arena *arena, const Model *model) {
    size_t p = model->count;
    double *rows = arena_make(arena, double, p *p);
    for (size_t j = 0; j < p; j++) {
        double length = linalg_norm(model->unscaled_root + j, p, p);
        for (size_t k = 0; k < p; k++)
            rows[j * p + p - 1 - k] = model->aliased[j] ? NAN
                                      : length > 0      ? model->unscaled_root[k * p + j] / length
                                                        : 0;
    }
    return rows;
}

/* The columns share one block, so that a product can be written straight into them. They are an odd number of
 * cache lines apart. */
static void add_dfbetas(Context *ctx, Arena *arena, Table *table, Influence *influence) {
    const Model *model = influence->model;
    size_t spacing = influence->spacing = ((table->rows / LANES + 1) | 1) * LANES;
    g_autoptr(Column) all = column_new(ctx, TYPE_NUMBER, spacing * model_reported(model));
    for (size_t j = 0; j < model_reported(model) && !ctx->error.message; j++)
        table_add(ctx, table, model->names[j], column_slice(ctx, all, j * spacing, table->rows));
    influence->dfbetas = all ? all->numbers : NULL;
    if (model->count <= TALL_PANEL && !model->instruments)
        influence->from_whitened = reversed_unit_rows(arena, model);
}

typedef struct {
    const Rows *rows;
    double *numbers;
} Numbering;

static void number_rows(void *data, Range range) {
    Numbering numbering = *(Numbering *)data;
    for (size_t row = range.start; row < range.end; row++)
        numbering.numbers[row] = (int32_t)rows_at(numbering.rows, row) + 1.0;
}

static Table *start_table(Context *ctx, const ModelFrame *frame) {
    g_autoptr(Table) table = table_on_rows(ctx, frame->source, frame->rows);
    double *numbers = table ? add_unfilled(ctx, table, "row") : NULL;
    return numbers && parallel_rows(ctx, frame->count, 2, number_rows, &(Numbering){frame->rows, numbers})
               ? g_steal_pointer(&table)
               : NULL;
}

static bool add_fit(Context *ctx, const Model *model, Table *cases) {
    return table_set(ctx, cases, "fitted", column_ref(model->fitted)) &&
           table_set(ctx, cases, "residual", column_ref(model->residuals));
}

Table *residual_cases(Context *ctx, const Model *model) {
    g_autoptr(Table) cases = start_table(ctx, model->frame);
    double *pearson = cases && add_fit(ctx, model, cases) ? add_unfilled(ctx, cases, "pearson") : NULL;
    double *scaled = pearson ? add_unfilled(ctx, cases, "scaled") : NULL;
    for (size_t row = 0; scaled && row < cases->rows; row++) {
        pearson[row] = response_weight(&model->response, row) > 0 ? model_case(model, row).pearson : NAN;
        scaled[row] = pearson[row] / model->scale;
    }
    return scaled ? g_steal_pointer(&cases) : NULL;
}

Table *influence_cases(Context *ctx, const Model *model, Table **dfbetas) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Table) cases = start_table(ctx, model->frame);
    g_autoptr(Table) changes = cases && dfbetas ? table_take(ctx, cases, NULL) : NULL;
    if (!cases || (dfbetas && !changes) || !add_fit(ctx, model, cases))
        return NULL;
    Influence influence = {.model = model, .measure_count = model->kind->least_squares ? PEARSON : MEASURES};
    expand_pulls(ctx, arena, &influence);
    for (size_t m = 0; m < influence.measure_count; m++)
        influence.measures[m] = add_unfilled(ctx, cases, measure_names[m]);
    if (dfbetas) {
        influence.changes = arena_own(
            arena, (model->instruments ? scaled_sensitivity : scaled_changes)(ctx, model), mem_free);
        add_dfbetas(ctx, arena, changes, &influence);
    }
    double work = 20 + (double)model->count *
                           (double)(model->gradient->dense_count + 8 * model->gradient->slot_count) / 8;
    TallPass pass = {stripes_for_writing(model->frame->count, work / 10), BLOCK_ARRAYS, work, measure_block,
                     &influence};
    if (ctx->error.message || !tall_pass(ctx, influence.matrix, pass))
        return NULL;
    if (dfbetas)
        *dfbetas = g_steal_pointer(&changes);
    return g_steal_pointer(&cases);
}
