#include "model/gee/equations.h"

#include "base/simd.h"
#include "numeric/linalg.h"

#include <string.h>

/* Whole clusters are taken together, until they have this many rows. */
enum { BATCH_ROWS = 1024 };

static bool put_in_order(Context *ctx, Arena *arena, const Model *model, const Rows *order,
                         GlmProblem *problem) {
    const ModelFrame *frame = frame_take(ctx, arena, model->frame, order);
    const Design *design = frame ? model_design_on(ctx, arena, model, frame) : NULL;
    Response *response = arena_make(arena, Response, 1);
    if (!design || !response_read(ctx, arena, frame, problem->family, model->settings.success, response))
        return false;
    problem->matrix = &design->matrix;
    problem->response = response;
    problem->offset = frame->offset;
    return true;
}

Equations *equations_new(Context *ctx, Arena *arena, const Model *model, Working *working) {
    const Clusters *clusters = working->clusters;
    size_t p = model->count, rows = clusters->rows;
    Equations *equations = arena_make(arena, Equations, 1);
    *equations = (Equations){{model->gradient, model->settings.family, model->settings.link, model->theta,
                              &model->response, model->frame->offset},
                             working,
                             model->unscaled_root};
    double *space = arena_array(ctx, arena, double, 3 * rows + p * (2 * p + 1));
    if (!space || (clusters->order && !put_in_order(ctx, arena, model, clusters->order, &equations->problem)))
        return NULL;
    equations->slopes = space;
    equations->pearson = space + rows;
    equations->weighted = space + 2 * rows;
    equations->score = space + 3 * rows;
    equations->information = equations->score + p;
    equations->score_products = equations->information + p * p;
    return equations;
}

typedef struct {
    const Equations *equations;
    const double *expanded;
    struct {
        double deviance, squares, weight;
    } totals[MOST_STRIPES];
} ResidualPass;

VECTORISED static void take_residuals(void *data, size_t stripe, const TallBlock *block) {
    ResidualPass *pass = data;
    const GlmProblem *problem = &pass->equations->problem;
    GlmBlock rows = glm_block(problem, block, pass->expanded);
    problem->link->invert_all(rows.linear, rows.fitted);
    pass->totals[stripe].deviance += glm_block_deviance(problem, rows);
    double *slopes = pass->equations->slopes + block->start,
           *pearson = pass->equations->pearson + block->start,
           *weighted = pass->equations->weighted + block->start, *roots = rows.deviances;
    Support support = problem->family->support;
    size_t count = block->count;
#pragma GCC ivdep
    for (size_t i = 0; i < count; i++) {
        roots[i] = sqrt(rows.prior[i]);
        double precision = roots[i] / sqrt(rows.variances[i]);
        slopes[i] = rows.fitted.slope[i] * precision;
        pearson[i] =
            glm_residual(support, rows.y[i], (Mean){rows.fitted.mean[i], rows.fitted.rest[i], 1}) * precision;
        weighted[i] = pearson[i] * roots[i];
    }
    pass->totals[stripe].squares += shifted_dot(pearson, 0, pearson, count);
    pass->totals[stripe].weight += shifted_dot(roots, 0, roots, count);
}

bool equations_residuals(Context *ctx, Equations *equations, const double *coefficients) {
    const TallMatrix *matrix = equations->problem.matrix;
    mem_auto double *expanded = tall_expand_all(ctx, matrix, coefficients, 1);
    ResidualPass residuals = {equations, expanded};
    TallPass pass = {tall_stripes(matrix, 3), GLM_BLOCK_ARRAYS, 8, take_residuals, &residuals};
    if (!expanded || !tall_pass(ctx, matrix, pass))
        return false;
    double weight = equations->deviance = equations->pearson_squares = 0;
    for (size_t stripe = 0; stripe < pass.stripes.count; stripe++) {
        equations->deviance += residuals.totals[stripe].deviance;
        equations->pearson_squares += residuals.totals[stripe].squares;
        weight += residuals.totals[stripe].weight;
    }
    equations->working->scale = equations->pearson_squares / weight;
    return true;
}

typedef struct {
    const Equations *equations;
    const double *basis;             /* expanded */
    size_t firsts[MOST_STRIPES + 1]; /* each task's first cluster */
    WorkingHealth health[MOST_STRIPES];
    double *sums;
} SumPass;

/* Some whole clusters. */
typedef struct {
    const SumPass *pass;
    Range clusters;
    size_t start, rows;
    double *derivatives, *solved; /* rows by coefficients: D, and R⁻¹ D */
    double *scores, *product;
} Batch;

static void load_from_start(const void *source, TallBlock *block) {
    const Batch *batch = source;
    const TallMatrix *matrix = batch->pass->equations->problem.matrix;
    block->start += batch->start;
    matrix->load(matrix->source, block);
    block->start -= batch->start;
}

VECTORISED static void take_derivatives(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Batch *batch = data;
    const TallMatrix *matrix = batch->pass->equations->problem.matrix;
    const double *slopes = batch->pass->equations->slopes + batch->start + block->start;
    size_t size = tall_expanded_size(matrix), count = block->count;
    for (size_t j = 0; j < matrix->columns; j++) {
        if (j % TALL_PANEL == 0)
            tall_multiply_all(matrix, block, batch->pass->basis + j * size,
                              MIN(matrix->columns - j, TALL_PANEL), block->panel);
        const double *column = block->panel + j % TALL_PANEL * block->stride;
        double *out = batch->derivatives + j * batch->rows + block->start;
        for (size_t i = 0; i < count; i++)
            out[i] = column[i] * slopes[i];
    }
}

/* Adds aᵀ b, where each has a column for each coefficient. */
static void add_product(const Batch *batch, const double *a, const double *b, size_t inner, double *sums) {
    size_t p = batch->pass->equations->problem.matrix->columns;
    linalg_multiply(a, TRANSPOSED, b, PLAIN, p, inner, p, batch->product);
    for (size_t at = 0; at < p * p; at++)
        sums[at] += batch->product[at];
}

static bool add_batch(Context *ctx, Batch *batch, WorkingSolver *solver, double *sums) {
    const Equations *equations = batch->pass->equations;
    const Clusters *clusters = equations->working->clusters;
    TallMatrix part = *equations->problem.matrix;
    part.rows = batch->rows;
    part.load = load_from_start;
    part.source = batch;
    if (!tall_pass(ctx, &part,
                   (TallPass){stripes_of(part.rows, 1), .visit = take_derivatives, .data = batch}))
        return false;
    size_t p = part.columns, count = batch->clusters.end - batch->clusters.start;
    for (size_t c = 0; c < count; c++) {
        size_t first = clusters->starts[batch->clusters.start + c], offset = first - batch->start;
        ClusterColumns at = {batch->derivatives + offset, batch->solved + offset,
                             cluster_size(clusters, batch->clusters.start + c), p, batch->rows};
        if (!working_solve(ctx, solver, clusters->times + first, at))
            return false;
        for (size_t j = 0; j < p; j++) {
            double score = 0;
            for (size_t i = 0; i < at.rows; i++)
                score += at.out[j * at.stride + i] * equations->pearson[first + i];
            sums[j] += batch->scores[j * count + c] = score;
        }
    }
    add_product(batch, batch->derivatives, batch->solved, batch->rows, sums + p);
    add_product(batch, batch->scores, batch->scores, count, sums + p + p * p);
    return true;
}

static bool sum_stripe(Context *ctx, void *data, size_t stripe) {
    SumPass *pass = data;
    const Clusters *clusters = pass->equations->working->clusters;
    size_t p = pass->equations->problem.matrix->columns, last = pass->firsts[stripe + 1];
    size_t stripe_rows = clusters->starts[last] - clusters->starts[pass->firsts[stripe]];
    size_t most_rows = MIN(BATCH_ROWS + clusters->largest, stripe_rows);
    g_autoptr(Arena) arena = arena_new();
    WorkingSolver solver;
    mem_auto double *space = mem_new(ctx, double, p *(2 * most_rows + MIN(most_rows, BATCH_ROWS) + p));
    if (!space || !working_solver(ctx, arena, pass->equations->working, &solver))
        return false;
    Batch batch = {pass, {.end = pass->firsts[stripe]}, .product = space, .derivatives = space + p * p};
    batch.solved = batch.derivatives + p * most_rows;
    batch.scores = batch.solved + p * most_rows;
    while (batch.clusters.end < last) {
        batch.clusters.start = batch.clusters.end;
        batch.start = clusters->starts[batch.clusters.start];
        for (batch.rows = 0; batch.clusters.end < last && batch.rows < BATCH_ROWS; batch.clusters.end++)
            batch.rows += cluster_size(clusters, batch.clusters.end);
        if (!add_batch(ctx, &batch, &solver, pass->sums + stripe * p * (2 * p + 1)))
            return false;
    }
    pass->health[stripe] = solver.health;
    return true;
}

static void share_clusters(SumPass *pass, Stripes stripes) {
    const Clusters *clusters = pass->equations->working->clusters;
    for (size_t stripe = 0, cluster = 0; stripe < stripes.count; pass->firsts[++stripe] = cluster)
        while (clusters->starts[cluster] < stripe_range(stripes, stripe).end)
            cluster++;
}

bool equations_sum(Context *ctx, Equations *equations) {
    const TallMatrix *matrix = equations->problem.matrix;
    size_t p = matrix->columns, size = p * (2 * p + 1);
    Stripes stripes = tall_stripes(matrix, size);
    mem_auto double *basis = tall_expand_all(ctx, matrix, equations->basis, p);
    mem_auto double *sums = basis ? mem_new0(ctx, double, stripes.count *size) : NULL;
    SumPass pass = {equations, basis, .sums = sums};
    share_clusters(&pass, stripes);
    double work = (double)matrix->rows * (double)p * (3 + (double)p / 8);
    if (!sums || !parallel_for(ctx, stripes.count, work, sum_stripe, &pass))
        return false;
    memset(equations->score, 0, size * sizeof(double));
    equations->health = WORKING_PROPER;
    for (size_t stripe = 0; stripe < stripes.count; stripe++) {
        equations->health = MAX(equations->health, pass.health[stripe]);
        for (size_t at = 0; at < size; at++)
            equations->score[at] += sums[stripe * size + at];
    }
    return true;
}

/* Leaves in `sums` what each row of X is multiplied by in the score: its slope, times R⁻¹ of the residuals.
 */
static bool weigh_stripe(Context *ctx, void *data, size_t stripe) {
    const SumPass *pass = data;
    const Equations *equations = pass->equations;
    const Clusters *clusters = equations->working->clusters;
    g_autoptr(Arena) arena = arena_new();
    WorkingSolver solver;
    if (!working_solver(ctx, arena, equations->working, &solver))
        return false;
    for (size_t cluster = pass->firsts[stripe]; cluster < pass->firsts[stripe + 1]; cluster++) {
        size_t first = clusters->starts[cluster], rows = cluster_size(clusters, cluster);
        ClusterColumns at = {equations->pearson + first, pass->sums + first, rows, 1, rows};
        if (!working_solve(ctx, &solver, clusters->times + first, at))
            return false;
        for (size_t i = 0; i < rows; i++)
            at.out[i] *= equations->slopes[first + i];
    }
    return true;
}

static const double *part_in_block(const void *values, const TallBlock *block) {
    return (const double *)values + block->start;
}

bool equations_rough_score(Context *ctx, Equations *equations) {
    const TallMatrix *matrix = equations->problem.matrix;
    size_t p = matrix->columns;
    Stripes stripes = stripes_of(matrix->rows, MOST_STRIPES);
    mem_auto double *multiples = mem_new(ctx, double, matrix->rows + p);
    SumPass pass = {equations, .sums = multiples};
    share_clusters(&pass, stripes);
    if (!multiples || !parallel_for(ctx, stripes.count, 5 * (double)matrix->rows, weigh_stripe, &pass) ||
        !tall_apply_transposed(ctx, matrix, (TallVector){part_in_block, multiples}, multiples + matrix->rows))
        return false;
    linalg_multiply(equations->basis, TRANSPOSED, multiples + matrix->rows, PLAIN, p, p, 1, equations->score);
    return true;
}
