#include "model/sandwich.h"

#include "base/simd.h"
#include "frame/factor.h"
#include "numeric/linalg.h"
#include "numeric/tiles.h"

#include <string.h>

/* The filling of the sandwich is summed where the information is the identity (on X T, not X), so that its
 * rounding is not magnified by the square of the condition number. */
typedef struct {
    const Model *model;
    const double *root; /* expanded */
    const int32_t *clusters;
    double *sums; /* a matrix for each stripe; or with clusters, expanded scores for each */
    double unit;
} Filling;

/* Scores are in these units, so that their products stay in range. As a power of two, it rounds nothing. */
static double score_unit(const Model *model) {
    return isnormal(model->scale) ? ldexp(1, ilogb(model->scale)) : 1;
}

static double score_of(const Filling *filling, size_t row) {
    const Model *model = filling->model;
    CaseResiduals residuals = model_case(model, row);
    double direction = model->settings.link->invert(model->linear[row]).slope < 0 ? -1 : 1;
    return residuals.weight > 0 ? direction * sqrt(residuals.weight) * (residuals.pearson / filling->unit)
                                : 0;
}

/* A row that is fitted exactly has no residual to enlarge. */
static double leverage_factor(const Model *model, size_t row, double unweighted_leverage) {
    double room = 1 - model_case(model, row).weight * unweighted_leverage;
    return room < 1e-10 ? 0 : model->settings.errors == ERRORS_HC2 ? 1 / sqrt(room) : 1 / room;
}

VECTORISED static void add_rows(void *data, size_t stripe, const TallBlock *block) {
    const Filling *filling = data;
    const Model *model = filling->model;
    size_t p = model->count, count = block->count, padded = (count + LANES - 1) / LANES * LANES;
    double *scores = block->scratch, *whitened = scores + block->stride;
    memset(scores, 0, count * sizeof *scores);
    tall_multiply_all(model->gradient, block, filling->root, p, whitened);
    for (size_t k = 0; k < p; k++) {
        double *column = whitened + k * block->stride;

        memset(column + count, 0, (padded - count) * sizeof *column);
        for (size_t i = 0; i < count; i++)
            scores[i] += column[i] * column[i];
    }
    bool by_leverage = model->settings.errors == ERRORS_HC2 || model->settings.errors == ERRORS_HC3;
    for (size_t i = 0; i < count; i++)
        scores[i] = score_of(filling, block->start + i) *
                    (by_leverage ? leverage_factor(model, block->start + i, scores[i]) : 1);
    for (size_t k = 0; k < p; k++)
        for (size_t i = 0; i < count; i++)
            whitened[k * block->stride + i] *= scores[i];
    tiles_add((Packed){whitened, padded, p, block->stride}, filling->sums + stripe * p * p);
}

static bool fill_by_rows(Context *ctx, const Model *model, double *filling) {
    size_t p = model->count;
    Stripes stripes = tall_stripes(model->gradient, p * p);
    mem_auto double *root = tall_expand_all(ctx, model->gradient, model->unscaled_root, p);
    mem_auto double *sums = root ? mem_new0(ctx, double, stripes.count *p *p) : NULL;
    TallPass pass = {stripes, p + 1, 10 + (double)(p * p) / 16, add_rows,
                     &(Filling){model, root, NULL, sums, score_unit(model)}};
    if (!sums || !tall_pass(ctx, model->gradient, pass))
        return false;
    for (size_t at = 0; at < stripes.count * p * p; at++)
        filling[at % (p * p)] += sums[at];
    return true;
}

static void add_to_clusters(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Filling *filling = data;
    const TallMatrix *matrix = filling->model->gradient;
    size_t size = tall_expanded_size(matrix);
    for (size_t i = 0; i < block->count; i++) {
        double score = score_of(filling, block->start + i);
        double *sums = filling->sums + (size_t)filling->clusters[block->start + i] * size;
        for (size_t j = 0; j < matrix->dense_count; j++)
            *sums++ += score * block->dense[j][i];
        for (size_t s = 0; s < matrix->slot_count; sums += matrix->slots[s++].cells)
            sums[block->cells[s][i]] += block->scales[s] ? score * block->scales[s][i] : score;
    }
}

static bool fill_by_clusters(Context *ctx, const Model *model, const Column *clusters, double *filling) {
    size_t p = model->count, count = (size_t)clusters->levels->count,
           size = tall_expanded_size(model->gradient);
    mem_auto double *sums = mem_new0(ctx, double, count *(size + p));
    TallPass pass = {stripes_of(model->frame->count, 1), .visit = add_to_clusters,
                     .data = &(Filling){model, NULL, clusters->codes, sums, score_unit(model)}};
    if (!sums || !tall_pass(ctx, model->gradient, pass))
        return false;
    double *scores = sums + count * size, *whitened = sums;
    for (size_t cluster = 0; cluster < count; cluster++)
        tall_collapse(model->gradient, sums + cluster * size, scores + cluster * p);
    linalg_multiply(model->unscaled_root, TRANSPOSED, scores, PLAIN, p, p, count, whitened);
    linalg_multiply(whitened, PLAIN, whitened, TRANSPOSED, p, count, p, filling);
    return true;
}

Column *sandwich_clusters(Context *ctx, const Model *model) {
    g_autoptr(Column) factor = factor_of(ctx, model->frame->extras[0].columns[0]);
    return factor ? factor_drop_unused(ctx, factor) : NULL;
}

/* The small-sample corrections of R's sandwich and survey packages. */
static double correct_for_size(Model *model, double units) {
    ModelSettings settings = model->settings;
    double n = (double)model->n;
    if (settings.errors == ERRORS_SURVEY)
        model->df_tests = MAX(units - (double)model->rank, 0);
    else if (settings.clustered && isfinite(model->df_tests))
        model->df_tests = units - 1;
    if (settings.errors == ERRORS_SURVEY || settings.clustered)
        return units / (units - 1) * (settings.errors == ERRORS_HC1 ? (n - 1) / model->df_residual : 1);
    return settings.errors == ERRORS_HC1 ? n / model->df_residual : 1;
}

bool sandwich_is_singular(const Model *model, const double *whitened, double usual, size_t units) {
    size_t p = model->count, directions = 0;
    double longest = 1;
    for (size_t k = 0; k < p; k++) {
        double squares = 0;
        for (size_t j = 0; j < p; j++)
            squares += pow(whitened[k * p + j] / usual, 2);
        longest = fmax(longest, squares);
        directions += squares > 1e-13 * longest;
    }
    /* The scores sum to zero, which takes one direction. */
    return directions < MIN(model->rank, units - 1);
}

bool sandwich_apply(Context *ctx, Model *model) {
    if (model->settings.errors == ERRORS_USUAL)
        return true;
    size_t p = model->count;
    g_autoptr(Column) clusters = model->settings.clustered ? sandwich_clusters(ctx, model) : NULL;
    mem_auto double *filling = mem_new0(ctx, double, 2 * p * p);
    double *root = arena_array(ctx, model->arena, double, p *p);
    if (ctx->error.message)
        return false;
    if (clusters && clusters->levels->count < 2)
        return refuse_at(ctx, model->frame->extras[0].span,
                         "`%s` has only one cluster in the rows of the fit, and clustered errors need many; "
                         "choose another column, or remove `cluster`",
                         model->frame->extras[0].name);
    if (!(clusters ? fill_by_clusters(ctx, model, clusters, filling) : fill_by_rows(ctx, model, filling)) ||
        !linalg_semidefinite_root(ctx, filling, p, filling + p * p))
        return false;
    linalg_multiply(model->unscaled_root, PLAIN, filling + p * p, PLAIN, p, p, p, root);
    model->clusters = clusters ? (size_t)clusters->levels->count : 0;
    size_t units = clusters ? model->clusters : model->n;
    model->errors_singular = sandwich_is_singular(model, filling + p * p, 1, units);
    double factor = sqrt(correct_for_size(model, (double)units)) * score_unit(model);
    for (size_t at = 0; at < p * p; at++)
        root[at] *= model->df_residual > 0 ? factor : NAN;
    model->root = root;
    return true;
}

bool wald_statistic(Context *ctx, const Model *model, const bool *marked, double *statistic, size_t *df) {
    size_t p = model->count;
    mem_auto size_t *tested = mem_new(ctx, size_t, p);
    *df = 0;
    for (size_t j = 0; tested && j < p; j++)
        if (marked[j] && !model->aliased[j])
            tested[(*df)++] = j;
    if (!tested || !linalg_root_form(ctx, model->root, p, model->coefficients, tested, *df, statistic))
        return false;
    if (model->clusters && *df >= model->clusters)
        *statistic = NAN;
    return true;
}

bool wald_overall(Context *ctx, const Model *model, double *statistic) {
    mem_auto bool *marked = mem_new(ctx, bool, model->count);
    for (size_t j = 0; marked && j < model->count; j++)
        marked[j] = j > 0 || !model->gradient->intercept;
    size_t df;
    return marked && wald_statistic(ctx, model, marked, statistic, &df);
}

const char *sandwich_description(Arena *arena, const Model *model) {
    ModelSettings settings = model->settings;
    if (settings.errors == ERRORS_USUAL)
        return NULL;
    const char *clusters = settings.clustered ? arena_printf(arena, "%zu clusters of %s", model->clusters,
                                                             model->frame->extras[0].name)
                                              : NULL;
    const char *df =
        isfinite(model->df_tests) ? arena_printf(arena, "; t has %s df", NUMBER(model->df_tests)) : "";
    if (settings.errors == ERRORS_SURVEY)
        return arena_printf(arena, "Standard errors are for a survey%s%s%s.", clusters ? " of " : "",
                            clusters ? clusters : "", df);
    if (clusters)
        return arena_printf(arena, "Standard errors allow for %s%s.", clusters, df);
    return arena_printf(arena, "Standard errors are robust to unequal variances (HC%d).",
                        (int)settings.errors - ERRORS_HC0);
}
