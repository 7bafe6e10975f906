#include "model/pool.h"

#include "model/satterthwaite.h"
#include "numeric/comoments.h"
#include "numeric/decompose.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

/* Beyond this, t is the normal distribution for any purpose. */
static const double MOST_DF = 1e7;

static double small_sample_df(double complete, double share, double large_sample_df) {
    double observed = isinf(complete) ? INFINITY : (complete + 1) / (complete + 3) * complete * (1 - share);
    double df = 1 / (1 / large_sample_df + 1 / observed);
    return df > MOST_DF && isinf(complete) ? INFINITY : df;
}

static double pooled_df(const Pool *pool, double complete, double share) {
    return small_sample_df(complete, share, (double)(pool->count - 1) / (share * share));
}

double pool_df(const Pool *pool, double share) {
    return pooled_df(pool, pool->df_complete, share);
}

static double shared_complete_df(const Model *model) {
    return model->pool ? model->pool->df_complete : model->df_tests;
}

static double complete_df(const Model *model, const double *v, size_t stride) {
    if (!model->satterthwaite || !model->pool)
        return model->satterthwaite ? satterthwaite_df(model, v, stride) : shared_complete_df(model);
    size_t p = model->count;
    g_autofree double *of_first = g_new0(double, p);
    for (size_t at = 0; at < p * p; at++)
        of_first[at % p] += model->pool->to_first[at] * v[at / p * stride];
    return satterthwaite_df(model->pool->first, of_first, 1);
}

double model_joint_df(const Model *model, const double *const *vs, size_t count) {
    if (!model->satterthwaite || count == 0)
        return shared_complete_df(model);
    g_autofree double *dfs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        dfs[i] = complete_df(model, vs[i], 1);
    return satterthwaite_joint_df(dfs, count);
}

static double share_missing(const Model *model, const double *v, size_t stride) {
    double length = linalg_norm(v, model->count, stride), share = 0;
    for (size_t k = 0; k < model->pool->count; k++) {
        double part = 0;
        for (size_t j = 0; j < model->count; j++)
            part += v[j * stride] / length * model->pool->between[k * model->count + j];
        share += part * part;
    }
    return share < 1e-20 ? 0 : share;
}

double pool_share_missing(const Model *model, size_t coefficient) {
    return share_missing(model, model->root + coefficient, model->count);
}

static double df_of(const Model *model, const double *v, size_t stride) {
    double complete = complete_df(model, v, stride);
    return model->pool ? pooled_df(model->pool, complete, share_missing(model, v, stride)) : complete;
}

double model_df_of(const Model *model, const double *v) {
    return df_of(model, v, 1);
}

double model_coefficient_df(const Model *model, size_t coefficient) {
    return df_of(model, model->root + coefficient, model->count);
}

/* In these coordinates the total covariance is the identity, so that within imputations is I less that
 * between. */
bool pool_test(Context *ctx, const Model *model, const double *const *vs, const double *values, size_t count,
               double *f, double *df2) {
    const Pool *pool = model->pool;
    size_t m = pool->count;
    mem_auto double *parts = mem_new(ctx, double, count *(m + count));
    if (!parts)
        return false;
    double *within = parts + count * m, k = (double)count, form = 0, increase = -1;
    for (size_t at = 0; at < count * m; at++)
        parts[at] = shifted_dot(vs[at % count], 0, pool->between + at / count * model->count, model->count);
    linalg_multiply(parts, PLAIN, parts, TRANSPOSED, count, m, count, within);
    for (size_t at = 0; at < count * count; at++)
        within[at] = (at % (count + 1) == 0) - within[at];
    *f = *df2 = NAN;
    if (!linalg_invert_positive(within, count, NULL))
        return true;
    for (size_t i = 0; i < count; i++) {
        increase += within[i * (count + 1)] / k;
        form += values[i] * shifted_dot(within + i * count, 0, values, count);
    }
    increase = increase < 1e-14 ? 0 : increase;
    double t = k * (double)(m - 1);
    double large = count > 1 && t > 4 ? 4 + (t - 4) * pow(1 + (1 - 2 / t) / increase, 2)
                                      : t * (1 + 1 / k) * pow(1 + 1 / increase, 2) / 2;
    *f = form / (k * (1 + increase));
    *df2 = small_sample_df(model_joint_df(model, vs, count), increase / (1 + increase), large);
    return true;
}

bool pool_require_fixed_terms(Context *ctx, const Model *model, const char *user) {
    if (model->pool && model->pool->moving_terms && model->smooths)
        return refuse(
            ctx,
            "`%s` needs terms that mean the same in every imputation, and a smooth, poly() or scale() "
            "of an imputed column does not; look at the fit to one imputation, with data=NAME$first",
            user);
    return !model->pool || !model->pool->moving_terms ||
           refuse(ctx,
                  "`%s` needs terms that mean the same in every imputation, and poly(), scale() or a summary "
                  "of an imputed "
                  "column does not; write the constants out, as in I(x - 40)",
                  user);
}

static double sum_of_constants(const Node *node) {
    double sum = node->kind == NODE_VALUE && isfinite(node->value.number) ? node->value.number : 0;
    for (size_t i = 0; i < node->count; i++)
        sum += (double)(i + 1) * sum_of_constants(node->children[i]);
    return sum;
}

/* Changes with the constants that a frame's terms took from their rows. */
static double signature(const ModelFrame *frame) {
    double sum = 0;
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const Variable *variable = &frame->variables[v];
        sum += variable->polynomial && !variable->polynomial->raw ? variable->polynomial->mean : 0;
        for (size_t i = 0; i < variable->part_count; i++)
            sum += sum_of_constants(variable->parts[i]);
    }
    for (const Term *term = frame->formula.terms; term < frame->formula.terms + frame->formula.term_count;
         term++)
        if (term->smooth)
            sum += linalg_norm(frame->variables[term->variables[0]].columns[0]->numbers, frame->count, 1);
    return sum;
}

static bool require_alike(Context *ctx, const Model *first, const Model *fit, size_t index) {
    if (fit->n != first->n)
        return refuse(
            ctx,
            "the model has %zu rows in imputation 1 and %zu in imputation %zu, so its fits cannot be pooled; "
            "look for a term or a weight that some imputed values make missing",
            first->n, fit->n, index + 1);
    for (size_t j = 0; j < MAX(first->count, fit->count); j++)
        if (j >= MIN(first->count, fit->count) || !text_equal(fit->names[j], first->names[j]) ||
            fit->aliased[j] != first->aliased[j])
            return refuse(ctx,
                          "`%s` has an estimate in only some of the imputations, so the fits cannot be "
                          "pooled; merge rare levels, or drop the term",
                          (j < first->count ? first : fit)->names[j]);
    return all_finite(fit->root, fit->count * fit->count) ||
           refuse(ctx, "the model has no standard errors, so its fits cannot be pooled; use fewer terms");
}

/* The fits' roots, and then their scaled departures from the mean, lie side by side in a wide root of the
 * total covariance. Its singular vectors make that square, and tell which part of it lies between the fits.
 */
static bool pool_covariance(Context *ctx, Result *const *fits, Pool *pool, Model *pooled) {
    size_t p = pooled->count, m = pool->count, width = m * (p + 1);
    double *mean = arena_array(ctx, pooled->arena, double, p *(1 + 2 * p + m) + 1);
    mem_auto double *wide = mean ? mem_new(ctx, double, 2 * p * (width + 1) + 1) : NULL;
    if (!wide)
        return false;
    double *root = mean + p, *between = root + p * p, *right = wide + p * width, *values = right + p * width,
           *units = values + p;
    for (size_t j = 0; j < p; j++) {
        for (size_t k = 0; k < m; k++)
            mean[j] +=
                (((const Model *)fits[k]->object)->coefficients[j] - pooled->coefficients[j]) / (double)m;
        mean[j] += pooled->coefficients[j];
    }
    for (size_t k = 0; k < m; k++) {
        const Model *fit = fits[k]->object;
        for (size_t at = 0; at < p * p; at++)
            wide[k * p * p + at] = fit->root[at] / sqrt((double)m);
        for (size_t j = 0; j < p; j++)
            wide[(m * p + k) * p + j] =
                (fit->coefficients[j] - mean[j]) * sqrt((1 + 1.0 / (double)m) / (double)(m - 1));
    }
    for (size_t j = 0; j < p; j++) {
        units[j] = linalg_norm(wide + j, width, p);
        for (size_t k = 0; units[j] > 0 && k < width; k++)
            wide[k * p + j] /= units[j];
    }
    if (p > 0 && !decompose_singular(ctx, wide, p, width, values, root, right))
        return false;
    for (size_t j = 0; j < p; j++) {
        for (size_t k = 0; k < p; k++)
            root[k * p + j] *= units[j] * values[k];
        for (size_t k = 0; k < m; k++)
            between[k * p + j] = right[j * width + m * p + k];
    }
    double *to_first = between + p * m;
    for (size_t j = 0; j < p; j++)
        memcpy(to_first + j * p, right + j * width, p * sizeof *to_first);
    pool->to_first = to_first;
    pooled->coefficients = mean;
    pooled->root = pooled->unscaled_root = root;
    pool->between = between;
    return true;
}

/* The tests are combined by the rule of Li, Meng, Raghunathan and Rubin (1991), which needs only their
 * statistics, and so holds even where the knots differ. */
static SmoothFit pool_smooth(Result *const *fits, size_t count, size_t index) {
    SmoothFit pooled = {0};
    double m = (double)count, roots = 0, squares = 0, complete = ((const Model *)fits[0]->object)->df_tests;
    for (size_t k = 0; k < count; k++) {
        SmoothFit fit = ((const Model *)fits[k]->object)->smooths[index];
        double wald = isinf(fit.df2) ? fit.statistic : fit.statistic * fit.df;
        pooled.edf += fit.edf / m;
        pooled.df += fit.df / m;
        roots += sqrt(wald) / m;
        squares += wald / m;
    }
    double increase = (m + 1) / (m - 1) * fmax(squares - roots * roots, 0);
    double large = pow(pooled.df, -3 / m) * (m - 1) * pow(1 + 1 / increase, 2);
    pooled.statistic = MAX(0, squares / pooled.df - (m + 1) / (m - 1) * increase) / (1 + increase);
    pooled.df2 = small_sample_df(complete, increase / (1 + increase), large);
    pooled.p = f_upper(pooled.statistic, pooled.df, pooled.df2);
    return pooled;
}

Model *pool_models(Context *ctx, Arena *arena, Result *const *fits, size_t count) {
    const Model *first = fits[0]->object;
    if (!model_require(ctx, first, NEED_FIXED_COEFFICIENTS, "data="))
        return NULL;
    Model *pooled = arena_make(arena, Model, 1);
    Pool *pool = arena_make(arena, Pool, 1);
    bool *diverging = arena_make(arena, bool, first->count);
    *pooled = *first;
    /* With z tests too, the complete data have only their residual df, as in R's mice. */
    bool by_residuals = isinf(first->df_tests) && first->df_residual > 0;
    *pool = (Pool){count, by_residuals ? first->df_residual : first->df_tests, .first = first};
    pooled->scale = 0;
    for (size_t k = 0; k < count; k++) {
        const Model *fit = fits[k]->object;
        if (!require_alike(ctx, first, fit, k))
            return NULL;
        pool->moving_terms |= signature(fit->frame) != signature(first->frame);
        pooled->scale = hypot(pooled->scale, fit->scale / sqrt((double)count));
        pooled->converged &= fit->converged;
        pooled->separated |= fit->separated;
        for (size_t j = 0; fit->separated && j < fit->count; j++)
            diverging[j] |= fit->diverging[j];
    }
    const Formula *formula = &first->frame->formula;
    size_t smooth_count = first->smooths ? formula->term_count - formula_ordinary_count(formula) : 0;
    SmoothFit *smooths = arena_make(arena, SmoothFit, smooth_count);
    for (size_t s = 0; s < smooth_count; s++)
        smooths[s] = pool_smooth(fits, count, s);
    pooled->smooths = smooth_count ? smooths : NULL;
    pooled->arena = arena;
    pooled->pool = pool;
    pooled->diverging = diverging;
    pooled->loglik = pooled->deviance = NAN;
    pooled->solution = NULL;
    return pool_covariance(ctx, fits, pool, pooled) ? pooled : NULL;
}
