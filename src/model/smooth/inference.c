/* Degrees of freedom, and Wood's (2013) test that a smooth is zero: a Wald test of its fitted values on their
 * leading directions, of which the last may count in part. */
#include "model/glm.h"
#include "model/smooth/smooths.h"
#include "numeric/decompose.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"
#include "numeric/search.h"

#include <gsl/gsl_integration.h>

typedef struct {
    const double *halving;
    size_t count;
    double df;
} Budgeted;

static bool is_within_df(const void *data, double penalty) {
    const Budgeted *wanted = data;
    double df = 0;
    for (size_t i = 0; i < wanted->count; i++)
        df += wanted->halving[i] > 0 ? wanted->halving[i] / (wanted->halving[i] + penalty) : 0;
    return df <= wanted->df;
}

double penalty_for_df(const double *halving, size_t count, double df) {
    return least_passing(0, is_within_df, &(Budgeted){halving, count, df});
}

/* The upper tail of χ²(whole - 1) + a χ²(1) + b χ²(1), over an estimated scale, where a + b = 1 + part. That
 * is χ²(whole + 1) times a multiplier that depends on an angle, and on the share of the first summand, whose
 * power (whole - 1) / 2 is uniform. Both are integrated out. */
static double fractional_tail(double statistic, size_t whole, double part, double df_scale) {
    enum { ANGLES = 12, SHARES = 12 };
    gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(SHARES);
    double df = (double)whole + 1, half_gap = sqrt(1 - part * part) / 2, tail = 0;
    size_t shares = whole > 1 ? SHARES : 1, angles = ANGLES * SHARES / shares;
    for (size_t i = 0; i < shares; i++) {
        double share = 0, weight = 1, root;
        if (whole > 1) {
            gsl_integration_glfixed_point(0, 1, i, &root, &weight, rule);
            share = pow(root, 8 / (df - 2));
            weight *= 4 * root * root * root;
        }
        for (size_t k = 0; k < angles; k++) {
            double pair = (1 + part) / 2 + half_gap * cos(G_PI * ((double)k + 0.5) / (double)angles);
            tail += weight * f_upper(statistic / df / (share + (1 - share) * pair), df, df_scale);
        }
    }
    gsl_integration_glfixed_table_free(rule);
    return MIN(tail / (double)angles, 1);
}

/* A principal direction has no sign of its own, so each is turned towards one curve: the first of Wood's
 * basis. That is the second of the splines that are 1 at one knot and 0 at the rest, after Householder's
 * reflection has left only the first with a mean. Gives its coefficients. */
static void find_pointer(const NaturalSplines *splines, double *coefficients) {
    size_t knots = splines->knot_count, width = knots - 1;
    g_autofree double *readers = g_new0(double, (knots + 1) * knots);
    double *means = readers + width * knots, *at_start = means + knots;
    readers[0] = -1;
    readers[width] = 1;
    for (size_t j = 1; j < width; j++)
        natural_splines_reader(splines, j - 1, readers + j * knots);
    natural_splines_evaluate(splines, &(double){2 * splines->half_low}, 1, at_start, 1);
    linalg_multiply(readers, PLAIN, at_start, PLAIN, knots, width, 1, means);
    for (size_t i = 0; i < knots; i++)
        means[i] = (i == 0) - means[i];
    double length = copysign(sqrt(shifted_dot(means, 0, means, knots)), means[0]);
    means[0] += length;
    for (size_t j = 0; j < width; j++)
        coefficients[j] = readers[j * knots + 1] -
                          shifted_dot(readers + j * knots, 0, means, knots) * means[1] / (length * means[0]);
}

/* The fitted values along their principal directions, each over its standard error. `*found` directions have
 * one. */
static bool standardise(Context *ctx, const Model *model, const LeastSquares *lsq, const Smooth *smooth,
                        double *scores, size_t *found) {
    size_t p = model->count, width = smooth->splines->bends + 1;
    mem_auto double *squares = mem_new(ctx, double, width *(2 * width + 2 * p + 3));
    if (!squares)
        return false;
    double *root = squares + width * width, *rows = root + width * width, *spread = rows + width * p,
           *fitted = spread + width * p, *variances = fitted + width, *pointer = variances + width;
    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j < width; j++)
            squares[j * width + i] = lsq_product(lsq, smooth->line + i, smooth->line + j);
        for (size_t j = 0; j < p; j++)
            rows[j * width + i] = model->unscaled_root[j * p + smooth->line + i];
    }
    if (!linalg_semidefinite_root(ctx, squares, width, root))
        return false;
    linalg_multiply(root, TRANSPOSED, model->coefficients + smooth->line, PLAIN, width, width, 1, fitted);
    find_pointer(smooth->splines, variances);
    linalg_multiply(root, TRANSPOSED, variances, PLAIN, width, width, 1, pointer);
    linalg_multiply(root, TRANSPOSED, rows, PLAIN, width, width, p, spread);
    linalg_multiply(spread, PLAIN, spread, TRANSPOSED, width, p, width, squares);
    if (!decompose_symmetric(ctx, squares, width, width, variances, root))
        return false;
    for (*found = 0; *found < width && variances[*found] > 1e-14 * variances[0]; ++*found) {
        const double *direction = root + *found * width;
        double error = copysign(sqrt(variances[*found]), shifted_dot(direction, 0, pointer, width));
        scores[*found] = shifted_dot(direction, 0, fitted, width) / error / model->scale;
    }
    return true;
}

/* The last two directions enter with a cross term whose sign is arbitrary. The p is the mean for both signs.
 * A penalised smooth's statistic has the sign that find_pointer gives, and any other leaves the term out. */
static bool test_smooth(Context *ctx, const Model *model, const LeastSquares *lsq, const Smooth *smooth,
                        SmoothFit *fit) {
    g_autofree double *scores = g_new0(double, smooth->splines->bends + 2);
    size_t found;
    if (!standardise(ctx, model, lsq, smooth, scores, &found))
        return false;
    fit->df = fmin(fmax(fit->df, 1), (double)found);
    fit->df2 = model->df_tests;
    fit->statistic = fit->p = NAN;
    if (found == 0)
        return true;
    size_t whole = (size_t)fit->df;
    double part = fit->df - (double)whole, df_scale = model->df_tests;
    double squares = shifted_dot(scores, 0, scores, whole) + part * scores[whole] * scores[whole];
    double cross = sqrt(2 * part * (1 - part)) * scores[whole - 1] * scores[whole];
    fit->statistic = (squares + (smooth->term->smoother == SMOOTHER_PENALISED ? cross : 0)) /
                     (isinf(df_scale) ? 1 : fit->df);
    fit->p = part < 1e-6 ? f_upper(squares / fit->df, fit->df, df_scale)
                         : (fractional_tail(squares + cross, whole, part, df_scale) +
                            fractional_tail(squares - cross, whole, part, df_scale)) /
                               2;
    return true;
}

/* Where a curve can part the successes from the failures, REML lets its penalty vanish. */
static void find_separating_curves(Model *model) {
    if (!model->response.binary || model->separated)
        return;
    for (size_t row = 0; row < model->frame->count; row++)
        if (fabs(model->residuals->numbers[row]) >= 0.5)
            return;
    model->separated = model->converged = true;
    model->diverging = model->bends;
}

bool finish_smooths(Context *ctx, Model *model, const Smooths *smooths, const Irls *irls,
                    const LeastSquares *lsq, SmoothFit *fits) {
    double used = (double)(irls->rank - smooths->bends);
    for (size_t s = 0; s < smooths->count; s++)
        used += smooths->each[s].curve;
    if (!glm_finish(ctx, model, irls, used))
        return false;
    model->parameters += used - (double)model->rank;
    find_separating_curves(model);
    if (model->separated)
        model->trouble = "Merge rare levels, or drop a term.";
    for (size_t s = 0; s < smooths->count; s++)
        if (!test_smooth(ctx, model, lsq, &smooths->each[s], &fits[s]))
            return false;
    return true;
}
