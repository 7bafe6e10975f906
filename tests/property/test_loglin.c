/* Log-linear models on seeded tables, against the Poisson GLM, which takes no proportional fitting. */
#include "support/support.h"

#include "model/anova.h"

static const char *const formulas[] = {
    "a + b + c + d",     "d * a + c * b",     "a * b + b * c + c * d + a * d",
    "(d + b + a + c)^2", "(a + b + c + d)^3", "c * b * a + d * a",
};

/* A complete table with lengths that differ, in no order, whose counts are about `size`. */
static Session *session_with_table(int seed, int threads, int length, double size) {
    Session *session = session_new((SessionOptions){.threads = threads});
    g_autofree char *script = g_strdup_printf(
        "seed %d; new %d * 30; let i = row() - 1\n"
        "let a = factor(i %%%% 2); let b = factor(floor(i / 2) %%%% 5); let c = factor(floor(i / 10) %%%% "
        "3)\n"
        "let d = factor(floor(i / 30)); factor a, coding=sum; factor b, coding=sum; factor c, coding=sum\n"
        "factor d, coding=sum; let k = rpois(%g * exp(rnorm() / 2 + number(a) * number(c) / 3))\n"
        "let u = runif(); sort u",
        seed, length, size);
    result_unref(run_script(session, script));
    return session;
}

static Result *fit(Session *session, const char *format, const char *formula) {
    g_autofree char *statement = g_strdup_printf(format, formula);
    return run_script(session, statement);
}

static void assert_same_tests(const Model *got, const Model *want) {
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    const TermTest *tests = anova_tests(&ctx, arena, got, ANOVA_MARGINAL);
    const TermTest *wanted = anova_tests(&ctx, arena, want, ANOVA_MARGINAL);
    for (size_t t = 0; t < got->frame->formula.term_count; t++) {
        assert_close(tests[t].df, wanted[t].df, 0);
        assert_close(tests[t].deviance - wanted[t].deviance, 0, 1e-6);
    }
}

/* The sparser tables have empty margins, and some have no finite maximum for other reasons. */
static void it_is_the_poisson_model(void **state) {
    (void)state;
    static const double sizes[] = {1e6, 30, 1, 0.2};
    size_t undetermined = 0;
    for (int seed = 0; seed < 8; seed++) {
        g_autoptr(Session) session = session_with_table(seed, 1, 2 + seed % 3, sizes[seed % 4]);
        for (size_t f = 0; f < G_N_ELEMENTS(formulas); f++) {
            g_autoptr(Result) ours = fit(session, "loglin k ~ %s", formulas[f]);
            g_autoptr(Result) glm = fit(session, "glm k ~ %s, family=poisson", formulas[f]);
            const Model *got = ours->object, *want = glm->object;
            assert_true(got->converged);
            assert_close(1 + got->deviance, 1 + want->deviance, 1e-9);
            assert_close(got->loglik, want->loglik, 1e-9);
            assert_close(got->df_residual, want->df_residual, 0);
            for (size_t j = 0; j < got->count; j++) {
                undetermined += got->aliased[j];
                bool known = model_se(got, j) < 1e3;
                assert_int_equal(known, model_se(want, j) < 1e3);
                if (!known)
                    continue;
                assert_close(model_estimate(got, j) - model_estimate(want, j), 0, 1e-7);
                assert_close(model_se(got, j), model_se(want, j), 1e-6);
            }
            if (sizes[seed % 4] < 100)
                assert_same_tests(got, want);
        }
    }
    assert_true(undetermined > 0);
}

static void counts_and_cases_give_the_same_bits_on_any_threads(void **state) {
    (void)state;
    g_autoptr(Session) one = session_with_table(1, 1, 40, 100);
    g_autoptr(Session) three = session_with_table(1, 3, 40, 100);
    g_autoptr(Result) counted = run_script(one, "loglin k ~ (a + b + c + d)^2");
    g_autoptr(Result) raw = run_script(three, "expand k; loglin ~ (a + b + c + d)^2");
    const Model *first = counted->object, *second = raw->object;
    assert_int_equal(first->n, second->n);
    assert_memory_equal(first->coefficients, second->coefficients, first->count * sizeof(double));
    assert_memory_equal(first->root, second->root, first->count * first->count * sizeof(double));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_the_poisson_model),
                                       cmocka_unit_test(counts_and_cases_give_the_same_bits_on_any_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
