#include "support/support.h"

#include "numeric/draws.h"
#include "numeric/ziggurat.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const Distribution examples[] = {
    {DISTRIBUTION_NORMAL, 3, 2},
    {DISTRIBUTION_T, 4},
    {DISTRIBUTION_T, 0.6},
    {DISTRIBUTION_CHISQ, 0.7},
    {DISTRIBUTION_F, 3, 9},
    {DISTRIBUTION_F, 2, INFINITY},
    {DISTRIBUTION_UNIFORM, -1, 4},
    {DISTRIBUTION_EXPONENTIAL, 3},
    {DISTRIBUTION_GAMMA, 2.5, 4},
    {DISTRIBUTION_BETA, 0.5, 0.8},
    {DISTRIBUTION_BINOMIAL, 1, 0.2},
    {DISTRIBUTION_BINOMIAL, 300, 0.7},
    {DISTRIBUTION_POISSON, 3},
    {DISTRIBUTION_POISSON, 10},
    {DISTRIBUTION_POISSON, 1e12},
    {DISTRIBUTION_BINOMIAL, 20, 0.5},
    {DISTRIBUTION_BINOMIAL, 6, 0.6},
    {DISTRIBUTION_BINOMIAL, 1e12, 2e-12},
    {DISTRIBUTION_POISSON, 5000},
    {DISTRIBUTION_NEGBIN, 2.5, 0.3},
    {DISTRIBUTION_NEGBIN_MEAN, 0.5, 8},
};

/* The share of draws up to each of several quantiles is within five standard errors of its chance. */
static void draws_follow_their_distribution(void **state) {
    (void)state;
    static const double cuts[] = {0.0001, 0.01, 0.1, 0.3, 0.5, 0.8, 0.99, 0.9999};
    for (size_t k = 0; k < G_N_ELEMENTS(examples); k++) {
        size_t count = k == 0 ? 4000000 : 50000;
        g_autofree double *draws = g_new(double, count);
        Random random = random_stream(1, k);
        draw_many(&random, examples[k], draws, count);
        for (size_t c = 0; c < G_N_ELEMENTS(cuts); c++) {
            double x = distribution_quantile(examples[k], cuts[c], false);
            double p = distribution_probability(examples[k], x, false);
            double below = 0;
            for (size_t i = 0; i < count; i++)
                below += draws[i] <= x;
            assert_true(fabs(below - (double)count * p) <= 5 * sqrt((double)count * p * (1 - p)));
        }
        random = random_stream(1, k);
        for (size_t i = 0; i < 500; i++)
            assert_true(draw_one(&random, examples[k]) == draws[i]);
    }
}

static void ziggurat_layers_have_one_area(void **state) {
    (void)state;
    const double *edges = ziggurat_edges;
    double area = edges[1] * normal_density(edges[1]) + normal_upper(edges[1]);
    assert_close(edges[0] * normal_density(edges[1]), area, 1e-12);
    for (int i = 1; i < ZIGGURAT_LAYERS; i++)
        assert_close(edges[i] * (normal_density(edges[i + 1]) - normal_density(edges[i])), area, 1e-12);
}

static void awkward_arguments_print_nothing(void **state) {
    (void)state;
    static const double values[] = {NAN, -1,  0,   5e-324, 1e-300, 1e-12,   0.3,
                                    1,   2.5, 1e9, 1e15,   1e300,  INFINITY};
    const size_t count = G_N_ELEMENTS(values);
    FILE *capture = tmpfile();
    assert_int_equal(fflush(stdout), 0);
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    Random random = random_stream(2, 0);
    for (DistributionKind kind = 0; kind <= DISTRIBUTION_NEGBIN_MEAN; kind++)
        for (size_t i = 0; i < count * count * count; i++) {
            Distribution distribution = {kind, values[i % count], values[i / count % count]};
            double x = values[i / count / count];
            distribution_density(distribution, x);
            distribution_probability(distribution, x, i % 2);
            distribution_quantile(distribution, x, i % 2);
            draw_one(&random, distribution);
        }
    assert_int_equal(fflush(stdout), 0);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_int_equal(lseek(fileno(capture), 0, SEEK_END), 0);
    assert_int_equal(fclose(capture), 0);
}

/* From R: ptukey (and its root), qt and qf. */
static void quantiles_match_r(void **state) {
    (void)state;
    assert_close(tukey_upper(3.5, 3, 12), 0.0699954852754, 1e-10);
    assert_close(tukey_critical(0.95, 4, 20), 3.9582935609641, 1e-10);
    assert_close(t_quantile(0.975, 9), 2.2621571627982, 1e-12);
    assert_close(t_quantile(0.2, 0.5), -2.5127179536659, 1e-11);
    assert_close(distribution_quantile((Distribution){DISTRIBUTION_F, 4, 17}, 0.95, false), 2.9647081100411,
                 1e-12);
    assert_close(distribution_quantile((Distribution){DISTRIBUTION_F, 0.1, 7}, 0.9, false), 1.7798401936639,
                 1e-11);
}

/* From R's pchisq; then the sum for whole df against the incomplete gamma function. */
static void chisq_tails_match_r(void **state) {
    (void)state;
    assert_close(chisq_upper(3.84, 1), 0.050043521248705224, 2e-14);
    assert_close(chisq_upper(0.5, 7), 0.99944648139042513, 2e-14);
    assert_close(chisq_upper(30, 10), 0.00085664121077530053, 2e-14);
    assert_close(chisq_upper(99, 3), 2.549781738071578e-21, 2e-14);
    assert_close(chisq_upper(150, 4), 2.0357640909741394e-31, 2e-14);
    for (int df = 1; df <= 61; df++)
        for (int step = -40; step <= 21; step++) {
            double x = pow(1.25, step);
            assert_close(chisq_upper(x, df),
                         distribution_probability((Distribution){DISTRIBUTION_CHISQ, df}, x, true), 5e-14);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_follow_their_distribution),
        cmocka_unit_test(ziggurat_layers_have_one_area),
        cmocka_unit_test(awkward_arguments_print_nothing),
        cmocka_unit_test(quantiles_match_r),
        cmocka_unit_test(chisq_tails_match_r),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
