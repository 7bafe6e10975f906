#include "support/support.h"

#include "numeric/em.h"
#include "numeric/ziggurat.h"
#include "stats/correlation_test.h"
#include "stats/rank_correlation.h"

enum { COLUMNS = 11, CELLS = COLUMNS * COLUMNS };

/* Correlated columns; later ones are rounded more coarsely, and have more gaps. */
static Variables random_variables(Arena *arena, size_t rows, uint64_t seed) {
    Random random = random_stream(seed, rows);
    double **columns = arena_make(arena, double *, COLUMNS);
    for (size_t j = 0; j < COLUMNS; j++)
        columns[j] = arena_make(arena, double, rows);
    for (size_t row = 0; row < rows; row++) {
        double common = random_normal(&random);
        for (size_t j = 0; j < COLUMNS; j++) {
            double value = round((common + random_normal(&random)) * pow(3, COLUMNS - 1.0 - (double)j)) + 50;
            columns[j][row] = random_uniform(&random) < 0.04 * (double)j ? NAN : value;
        }
    }
    return (Variables){(const double *const *)columns, COLUMNS, rows};
}

static double sign_of(double x) {
    return (x > 0) - (x < 0);
}

/* Pearson's r and Kendall's tau-b are one formula over all pairs of rows (Daniels 1944). */
static double by_definition(const double *a, const double *b, size_t rows, bool signs) {
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < i; j++)
            if (!isnan(a[i] + a[j] + b[i] + b[j])) {
                double da = signs ? sign_of(a[i] - a[j]) : a[i] - a[j],
                       db = signs ? sign_of(b[i] - b[j]) : b[i] - b[j];
                ab += da * db;
                aa += da * da;
                bb += db * db;
            }
    return ab / sqrt(aa * bb);
}

static void pairwise_matches_the_definition(void **state) {
    (void)state;
    Context ctx = test_context();
    static const size_t sizes[] = {2, 3, 7, 22, 200, 2100};
    for (size_t k = 0; k < G_N_ELEMENTS(sizes); k++) {
        g_autoptr(Arena) arena = arena_new();
        Variables x = random_variables(arena, sizes[k], 1);
        double r[CELLS], tau[CELLS], counts[CELLS], kendall_counts[CELLS], p[CELLS];
        assert_true(comoments_pairwise(&ctx, x, COMOMENT_CORRELATION, r, counts));
        assert_true(kendall_pairwise(&ctx, x, tau, kendall_counts, p));
        assert_memory_equal(counts, kendall_counts, sizeof counts);
        for (size_t at = 0; at<CELLS; at += x.rows> 500 ? 19 : 1) {
            const double *a = x.columns[at / COLUMNS], *b = x.columns[at % COLUMNS];
            assert_close(2 + r[at], 2 + by_definition(a, b, x.rows, false), 1e-11);
            assert_close(2 + tau[at], 2 + by_definition(a, b, x.rows, true), 1e-14);
        }
    }
}

static void prepared_p_values_keep_their_digits(void **state) {
    (void)state;
    static const double sizes[] = {5, 6, 12, 100, 5000, 1e7};
    Random random = random_stream(2, 0);
    for (size_t k = 0; k < G_N_ELEMENTS(sizes); k++) {
        g_autoptr(Arena) arena = arena_new();
        double n = sizes[k];
        const CorrelationTest *test = correlation_test_new(arena, n);
        assert_non_null(test);
        for (int i = 0; i < 5000; i++) {
            double r = i < 3 ? i - 1 : tanh(random_normal(&random) * (i % 30) / sqrt(n));
            assert_close(correlation_p(test, r, n), correlation_p(NULL, r, n), 1e-12);
        }
    }
}

/* With gaps in only one of two columns, the maximum has a closed form (Anderson 1957). */
static void em_matches_the_closed_form(void **state) {
    (void)state;
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    const double x[] = {1, 2, 3, 4, 10, NAN}, y[] = {2, 1, 4, 3, NAN, NAN};
    double filled_x[6] = {0}, filled_y[6] = {0};
    NormalFit fit;
    assert_true(em_normal(&ctx, arena, (Variables){(const double *[]){x, y}, 2, 6}, NULL, &fit,
                          (double *[]){filled_x, filled_y}));
    assert_true(fit.converged);
    assert_int_equal(fit.rows, 5);
    /* On the complete rows y = 1 + 0.6 x, with residual variance 0.8; x has mean 4 and variance 10. */
    assert_close(fit.means[1], 3.4, 1e-7);
    assert_close(fit.sds[0], sqrt(10), 1e-12);
    assert_close(fit.sds[1], sqrt(4.4), 1e-7);
    assert_close(fit.correlation[1], 6 / sqrt(44), 1e-7);
    assert_close(filled_y[4], 7, 1e-7);
    assert_close(filled_x[5], 4, 1e-12);
}

static void threads_change_nothing(void **state) {
    (void)state;
    g_autoptr(Arena) arena = arena_new();
    Variables x = random_variables(arena, 12000, 3);
    NormalFit fits[2];
    double r[2][CELLS], counts[CELLS];
    for (int k = 0; k < 2; k++) {
        Context ctx = test_context();
        ctx.threads = 1 + 2 * k;
        assert_true(em_normal(&ctx, arena, x, NULL, &fits[k], NULL));
        assert_true(comoments_pairwise(&ctx, x, COMOMENT_COVARIANCE, r[k], counts));
    }
    assert_memory_equal(fits[0].correlation, fits[1].correlation, sizeof r[0]);
    assert_memory_equal(r[0], r[1], sizeof r[0]);
    assert_close(fits[0].correlation[5], 0.5, 0.06);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairwise_matches_the_definition),
        cmocka_unit_test(prepared_p_values_keep_their_digits),
        cmocka_unit_test(em_matches_the_closed_form),
        cmocka_unit_test(threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
