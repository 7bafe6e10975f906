/* Principal axes rebuild their matrix, whatever its shape; and the ordinations agree where they should. */
#include "support/support.h"

#include "base/random.h"
#include "numeric/principal.h"
#include "numeric/tall.h"

/* A sum of `rank` outer products, each a hundred times as small as the last. */
static double **graded_matrix(Context *ctx, Arena *arena, Random *random, Variables shape, size_t rank) {
    double **x = arena_columns(ctx, arena, shape.count, shape.rows);
    double *left = arena_make(arena, double, shape.rows);
    for (size_t k = 0; k < rank; k++) {
        for (size_t i = 0; i < shape.rows; i++)
            left[i] = random_uniform(random) - 0.5;
        for (size_t j = 0; j < shape.count; j++) {
            double right = (random_uniform(random) - 0.5) * pow(0.01, (double)k);
            for (size_t i = 0; i < shape.rows; i++)
                x[j][i] += left[i] * right;
        }
    }
    return x;
}

static void check_axes(Variables x, const PrincipalAxes *axes, size_t rank) {
    for (size_t k = 0; k < axes->count; k++)
        assert_true(k < rank ? axes->values[k] > 0 : axes->values[k] == 0);
    for (size_t k = 0; k < rank; k++) {
        assert_close(shifted_dot(axes->scores[k], 0, axes->scores[k], x.rows), axes->values[k], 1e-5);
        for (size_t l = 0; l <= k; l++)
            assert_close(shifted_dot(axes->vectors[k], 0, axes->vectors[l], x.count), k == l, 1e-5);
    }
    for (size_t j = 0; j < x.count; j++)
        for (size_t i = 0; i < x.rows; i++) {
            double miss = x.columns[j][i];
            for (size_t k = 0; k < axes->dims; k++)
                miss -= axes->scores[k][i] * axes->vectors[k][j];
            assert_close(miss, 0, 1e-12);
        }
}

static void axes_rebuild_their_matrix(void **state) {
    (void)state;
    Context ctx = test_context();
    Random random = random_stream(1, 0);
    for (int trial = 0; trial < 60; trial++) {
        g_autoptr(Arena) arena = arena_new();
        size_t lesser = 6 + random_below(&random, 40), greater = lesser + random_below(&random, 1500);
        Variables x = {NULL, trial % 2 ? lesser : greater, trial % 2 ? greater : lesser};
        size_t rank = 1 + random_below(&random, 4);
        x.columns = (const double *const *)graded_matrix(&ctx, arena, &random, x, rank);
        PrincipalAxes axes = {lesser, arena_make(arena, double, lesser), lesser,
                              arena_columns(&ctx, arena, lesser, x.count),
                              arena_columns(&ctx, arena, lesser, x.rows)};
        assert_true(principal_axes(&ctx, (ScaledMatrix){x}, &axes));
        check_axes(x, &axes, rank);
    }
}

static const char COMMUNITY[] = "seed %d; new %d; let x = rnorm(); let g = factor(row() %%%% 3)\n"
                                "let a = 1 + rpois(exp(x)); let b = rpois(3); let c = rpois(exp(1 - x))\n";

static void methods_agree(void **state) {
    (void)state;
    static const char *const ratios[] = {
        /* A term for each row constrains nothing. */
        "p = pca a:c, matrix=covariance; r = rda cbind(a:c) ~ factor(row()); print sum(p$dim2 * r$dim2) / "
        "sum(p$dim2^2)",
        "k = ca a:c; r = cca cbind(a:c) ~ factor(row()); print abs(sum(k$dim1 * r$dim1)) / sum(k$dim1^2)",
        /* One response is a regression. */
        "r = rda a ~ x + g, permutations=9; m = lm a ~ x + g; print r$r2 / m$r2",
        "p = pca a:c; e = envfit p ~ x, permutations=9; m = lm x ~ p$dim1 + p$dim2; print e$fits[1, \"r2\"] "
        "/ m$r2",
        "p = pca a:c; z = standardize a:c; q = pca a:c, data=z, matrix=covariance; print sum(p$dim3 * "
        "q$dim3) / sum(p$dim3^2)",
    };
    g_autoptr(Session) session = session_new((SessionOptions){0});
    for (int trial = 1; trial <= 8; trial++)
        for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
            g_autofree char *data = g_strdup_printf(COMMUNITY, trial, 8 + 5 * trial);
            g_autofree char *script = g_strconcat(data, ratios[i], NULL);
            assert_close(run_for_number(session, script), 1, 1e-9);
        }
}

static void threads_change_nothing(void **state) {
    (void)state;
    g_autofree char *data = g_strdup_printf(COMMUNITY, 1, 30000);
    g_autofree char *script =
        g_strconcat(data,
                    "let u = runif(); p = pca x a:c; k = cca cbind(a:c) ~ u + g, permutations=19\n"
                    "e = envfit k ~ g, permutations=19; print sum(p$dim2^3 + k$dim1) + k$anova[1, \"p\"] + "
                    "e$fits[1, \"p\"]",
                    NULL);
    g_autoptr(Session) one = session_new((SessionOptions){.threads = 1});
    g_autoptr(Session) three = session_new((SessionOptions){.threads = 3});
    assert_true(run_for_number(one, script) == run_for_number(three, script));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(axes_rebuild_their_matrix),
                                       cmocka_unit_test(methods_agree),
                                       cmocka_unit_test(threads_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
