#include "model/combination.h"

#include "base/random.h"
#include "model/pool.h"
#include "numeric/decompose.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

#include <string.h>

Combination *combinations_zeroed(const Combiner *combiner, size_t count) {
    size_t p = combiner->model->count;
    Combination *all = arena_array(combiner->ctx, combiner->arena, Combination, count);
    double *roots = all ? arena_array(combiner->ctx, combiner->arena, double, count *p) : NULL;
    for (size_t i = 0; roots && i < count; i++)
        all[i].root = roots + i * p;
    return roots ? all : NULL;
}

/* Arbitrary weights, so that two such coefficients do not cancel. */
static double *unbounded_direction(const Combiner *combiner) {
    const Model *model = combiner->model;
    double *direction = arena_make(combiner->arena, double, model->count);
    Random random = random_stream(0, 0);
    for (size_t j = 0; j < model->count; j++)
        direction[j] = isinf(model_se(model, j)) ? 0.5 + random_uniform(&random) : 0;
    return direction;
}

Combination *combinations_of(const Combiner *combiner, const double *weights, size_t count) {
    const Model *model = combiner->model;
    size_t p = model->count;
    Combination *all = combinations_zeroed(combiner, count);
    if (!all || count == 0)
        return all;
    linalg_multiply(model->root, TRANSPOSED, weights, PLAIN, p, p, count, all->root);
    const double *unbounded = model->separated ? unbounded_direction(combiner) : NULL;
    for (size_t i = 0; i < count; i++) {
        const double *row = weights + i * p;
        all[i].value = shifted_dot(row, 0, model->coefficients, p);
        all[i].unbounded = unbounded ? shifted_dot(row, 0, unbounded, p) : 0;
    }
    return all;
}

void combination_add(const Model *model, Combination *sum, double times, const Combination *part) {
    sum->value += times * part->value;
    sum->blind += times * part->blind;
    sum->unbounded += times * part->unbounded;
    for (size_t j = 0; j < model->count; j++)
        sum->root[j] += times * part->root[j];
}

void combination_subtract(const Model *model, const Combination *a, const Combination *b, Combination *out) {
    *out = (Combination){a->value - b->value, a->blind - b->blind, a->unbounded - b->unbounded, out->root};
    for (size_t j = 0; j < model->count; j++)
        out->root[j] = a->root[j] - b->root[j];
}

bool combination_cancels(const Model *model, const Combination *difference, const Combination *part) {
    double se = linalg_norm(part->root, model->count, 1);
    return combination_estimable(difference) &&
           linalg_norm(difference->root, model->count, 1) <= 1e-12 * se &&
           fabs(difference->value) <= 1e-9 * (fabs(part->value) + se);
}

static Estimate wald_estimate(double value, double se, double df, double level) {
    double reach = level > 0 ? t_critical(level, df) * se : NAN;
    return (Estimate){value, se, value / se, df, t_two_sided(value / se, df), value - reach, value + reach};
}

static bool is_unbounded(const Combination *combination) {
    return fabs(combination->unbounded) > 1e-9;
}

Estimate combination_estimate(const Model *model, const Combination *combination, double level) {
    if (!combination_estimable(combination))
        return wald_estimate(NAN, NAN, model->df_tests, 0);
    double se = is_unbounded(combination) ? INFINITY : linalg_norm(combination->root, model->count, 1);
    return wald_estimate(combination->value, se, model_df_of(model, combination->root), level);
}

Estimate coefficient_estimate(const Model *model, size_t coefficient, double level) {
    return wald_estimate(model_estimate(model, coefficient), model_se(model, coefficient),
                         model_coefficient_df(model, coefficient), level);
}

/* Satterthwaite's df for several combinations depend a little on which independent ones stand for them. As in
 * SAS and lmerTest, those are the principal axes of the ones that were asked for, whose roots are the columns
 * of `asked`. */
static const Combination *on_principal_axes(const Combiner *combiner, const Combination *orthonormal,
                                            size_t count, const double *asked, size_t asked_count) {
    size_t p = combiner->model->count;
    Combination *axes = combinations_zeroed(combiner, count);
    mem_auto double *shares =
        axes ? mem_new(combiner->ctx, double, count *(2 * asked_count + count + 1)) : NULL;
    if (!shares)
        return NULL;
    double *right = shares + count * asked_count, *left = right + count * asked_count,
           *values = left + count * count;
    for (size_t at = 0; at < count * asked_count; at++)
        shares[at] = shifted_dot(orthonormal[at % count].root, 0, asked + at / count * p, p);
    if (!decompose_singular(combiner->ctx, shares, count, asked_count, values, left, right))
        return NULL;
    for (size_t at = 0; at < count * count; at++)
        combination_add(combiner->model, &axes[at / count], left[at], &orthonormal[at % count]);
    return axes;
}

static bool test_orthonormal(const Combiner *combiner, const Combination *combinations, size_t count,
                             JointTest *test) {
    const Model *model = combiner->model;
    const double **roots = arena_make(combiner->arena, const double *, count);
    double *values = arena_make(combiner->arena, double, count), squares = 0;
    for (size_t i = 0; i < count; i++) {
        roots[i] = combinations[i].root;
        values[i] = combinations[i].value;
        squares += values[i] * values[i];
    }
    bool chi_squared = isinf(model->df_tests) && !model->pool;
    test->df = (double)count;
    test->df2 = model_joint_df(model, roots, count);
    test->statistic = count == 0 ? NAN : chi_squared ? squares : squares / test->df;
    if (model->pool && count > 0 &&
        !pool_test(combiner->ctx, model, roots, values, count, &test->statistic, &test->df2))
        return false;
    test->p =
        chi_squared ? chisq_upper(test->statistic, test->df) : f_upper(test->statistic, test->df, test->df2);
    return true;
}

bool combinations_test(const Combiner *combiner, Combination *combinations, size_t count, JointTest *test) {
    return combinations_test_given(combiner, combinations, 0, count, test);
}

/* Modified Gram-Schmidt on the roots turns the combinations into independent standard normal ones, without
 * forming their covariance, which would square its condition. */
bool combinations_test_given(const Combiner *combiner, Combination *combinations, size_t given, size_t count,
                             JointTest *test) {
    const Model *model = combiner->model;
    size_t p = model->count, rank = 0, given_rank = 0;
    /* A sandwich's root comes from sums of squares, so only half of its digits can show a dependence. */
    double dependent_within = model->settings.errors == ERRORS_USUAL ? 1e-11 : 1e-6;
    *test = (JointTest){0};
    mem_auto double *asked =
        model->satterthwaite ? mem_new(combiner->ctx, double, (count - given) * p) : NULL;
    if (model->satterthwaite && !asked)
        return false;
    for (size_t i = given; asked && i < count; i++)
        memcpy(asked + (i - given) * p, combinations[i].root, p * sizeof *asked);
    for (size_t i = 0; i < count; i++) {
        Combination next = combinations[i];
        if (!combination_estimable(&next) || is_unbounded(&next))
            continue;
        double length = linalg_norm(next.root, p, 1), size = fabs(next.value);
        for (size_t k = 0; k < rank; k++) {
            double share = shifted_dot(next.root, 0, combinations[k].root, p);
            size += fabs(share * combinations[k].value);
            combination_add(model, &next, -share, &combinations[k]);
        }
        double left = linalg_norm(next.root, p, 1);
        if (left <= dependent_within * length) {
            test->contradictory |= fabs(next.value) > 1e-7 * (size + length);
            continue;
        }
        for (size_t j = 0; j < p; j++)
            next.root[j] /= left;
        combinations[rank++] = (Combination){next.value / left, .root = next.root};
        given_rank += i < given;
        if (!context_progress(combiner->ctx, i, count))
            return false;
    }
    const Combination *tested = combinations + given_rank;
    if (asked && rank - given_rank > 1)
        tested = on_principal_axes(combiner, tested, rank - given_rank, asked, count - given);
    return tested && test_orthonormal(combiner, tested, rank - given_rank, test);
}
