/* A row's observed information, and the slope of that, come from central differences of its score, which
 * serves every family and link alike, and is right to about seven digits. */
#include "model/smooth/laplace.h"

#include "base/simd.h"
#include "numeric/linalg.h"

typedef struct {
    double *expected, *observed, *slopes;
} RowInformation;

enum { ARRAYS = GLM_BLOCK_ARRAYS + 5, ROW_WORK_NS = 15 };

/* Leaves the rows' means and variances at `linear`. */
VECTORISED static void find_scores(const GlmProblem *problem, GlmBlock rows, const double *linear,
                                   double *scores) {
    problem->link->invert_all(linear, rows.fitted);
    glm_block_deviance(problem, rows);
    Support support = problem->family->support;
#pragma GCC ivdep
    for (size_t i = 0; i < rows.fitted.count; i++) {
        Mean fitted = {rows.fitted.mean[i], rows.fitted.rest[i], rows.fitted.slope[i]};
        scores[i] =
            rows.prior[i] * glm_residual(support, rows.y[i], fitted) * fitted.slope / rows.variances[i];
    }
}

VECTORISED static RowInformation inform_rows(const Irls *irls, const TallBlock *block) {
    const GlmProblem *problem = &irls->problem;
    GlmBlock rows = glm_block(problem, block, irls->expanded);
    size_t stride = block->stride, count = block->count;
    double *steps = block->scratch + GLM_BLOCK_ARRAYS * stride, *moved = steps + stride, *at = moved + stride,
           *above = at + stride, *below = above + stride;
    bool unbounded = problem->link->for_proportions || problem->link == link_named("log");
    for (size_t i = 0; i < count; i++)
        steps[i] = 1e-3 * (unbounded ? 1 : fabs(rows.linear[i]));
    for (int side = -1; side <= 1; side += 2) {
        for (size_t i = 0; i < count; i++)
            moved[i] = rows.linear[i] + side * steps[i];
        find_scores(problem, rows, moved, side < 0 ? below : above);
    }
    find_scores(problem, rows, rows.linear, at);
#pragma GCC ivdep
    for (size_t i = 0; i < count; i++) {
        double expected = rows.prior[i] * rows.fitted.slope[i] * (rows.fitted.slope[i] / rows.variances[i]);
        double observed = (below[i] - above[i]) / (2 * steps[i]);
        double slope = (2 * at[i] - above[i] - below[i]) / (steps[i] * steps[i]);
        bool usable = expected + fabs(observed) + fabs(slope) < INFINITY;
        at[i] = usable ? expected : 0;
        above[i] = usable ? observed : 0;
        below[i] = usable ? slope : 0;
    }
    return (RowInformation){at, above, below};
}

/* Cross-products take no negative weights, so the rows with more information than expected, and those with
 * less, are summed apart. */
typedef struct {
    const Irls *irls;
    double sign;
} Excess;

static double weigh_excess(const void *data, const TallBlock *block, double *weights, double *response) {
    const Excess *excess = data;
    RowInformation rows = inform_rows(excess->irls, block);
    for (size_t i = 0; i < block->count; i++) {
        double weight = excess->sign * (rows.observed[i] - rows.expected[i]);
        weights[i] = weight > 0 ? weight : 0;
        response[i] = 0;
    }
    return 0;
}

/* Of the solver's own shifted and scaled columns. */
static bool sum_excess(Context *ctx, const Irls *irls, double *sums) {
    size_t p = irls->problem.matrix->columns;
    CrossProducts products = irls->lsq->products;
    mem_auto double *part = products.high = mem_new(ctx, double, (p + 1) * (p + 1));
    products.low = NULL;
    for (int sign = -1; part && sign <= 1; sign += 2) {
        Responses responses = {.compute = weigh_excess,
                               .data = &(Excess){irls, sign},
                               .scratch_arrays = ARRAYS,
                               .row_work = ROW_WORK_NS};
        if (!crossprod_compute(ctx, irls->problem.matrix, &responses, &products))
            return false;
        for (size_t j = 0; j < p; j++)
            for (size_t i = 0; i <= j; i++)
                sums[j * p + i] += sign * part[j * (p + 1) + i];
    }
    linalg_mirror(sums, p);
    return part;
}

bool laplace_root(Context *ctx, const Irls *irls, double *root) {
    const GlmProblem *problem = &irls->problem;
    const LeastSquares *lsq = irls->lsq;
    size_t p = problem->matrix->columns;
    memcpy(root, lsq->root, p * p * sizeof *root);
    if (problem->link == link_named(problem->family->canonical_link) && isinf(problem->theta))
        return true;
    mem_auto double *relative = mem_new0(ctx, double, 2 * p * p);
    if (!relative || !sum_excess(ctx, irls, relative))
        return false;
    double *half = relative + p * p;
    linalg_multiply(relative, PLAIN, lsq->factors.inverse, PLAIN, p, p, p, half);
    linalg_multiply(lsq->factors.inverse, TRANSPOSED, half, PLAIN, p, p, p, relative);
    for (size_t j = 0; j < p; j++) {
        relative[j * (p + 1)]++;
        memset(relative + j * (p + 1) + 1, 0, (p - j - 1) * sizeof *relative);
    }
    if (linalg_cholesky(relative, p)) {
        linalg_invert_upper(relative, p);
        linalg_multiply(lsq->root, PLAIN, relative, PLAIN, p, p, p, root);
    }
    return true;
}

typedef struct {
    const Irls *irls;
    const double *root; /* expanded */
} Tilting;

static const double *tilt_rows(const void *data, const TallBlock *block) {
    const Tilting *tilting = data;
    const TallMatrix *matrix = tilting->irls->problem.matrix;
    RowInformation rows = inform_rows(tilting->irls, block);
    double *leverages = rows.expected;
    tall_row_squares(matrix, block, tilting->root, matrix->columns, leverages);
    for (size_t i = 0; i < block->count; i++)
        rows.slopes[i] *= leverages[i];
    return rows.slopes;
}

bool laplace_tilts(Context *ctx, const Irls *irls, const double *root, double *tilts) {
    const TallMatrix *matrix = irls->problem.matrix;
    size_t p = matrix->columns;
    mem_auto double *expanded = tall_expand_all(ctx, matrix, root, p);
    mem_auto double *coordinates = expanded ? mem_new(ctx, double, p) : NULL;
    TallVector rows = {tilt_rows, &(Tilting){irls, expanded}, ARRAYS, ROW_WORK_NS + (double)(p * p) / 50};
    if (!coordinates || !tall_apply_transposed(ctx, matrix, rows, tilts))
        return false;
    linalg_multiply(root, TRANSPOSED, tilts, PLAIN, p, p, 1, coordinates);
    linalg_multiply(root, PLAIN, coordinates, PLAIN, p, p, 1, tilts);
    return true;
}
