#include "support/support.h"

#include "model/report.h"
#include "numeric/sort.h"

#include <stdlib.h>

enum { BEST = 7, MOST_SUBMODELS = 1 << 10 };

/* Correlated numbers with weak effects; `sum` is aliased, `a:b` has an empty cell, and the powers of `year`
 * are ill-conditioned. */
static const char *const DATA =
    "new 90; let x1 = rnorm(); let x2 = x1 + rnorm(); let x3 = x2 + rnorm(); let x4 = rnorm() - x3;"
    "let x5 = rnorm(); let x6 = x5 + rnorm() / 3; let sum = x1 + x3; let year = 1900 + row(); let w = "
    "runif();"
    "let a = factor(row() %% 3); let b = factor(ifelse(row() %% 3 == 0, row() %% 2, rbinom(2, 0.5)));"
    "let c = factor(rbinom(1, 0.5)); let y = x1 / 3 - x4 / 5 + (a == 1) / 2 + rnorm();"
    "let count = rnbinom(3, mu=exp(1 + y / 2)); let level = cut(y, [-99, -0.5, 0.5, 99])";

static const char *const FITS[] = {
    "lm y ~ x1 + x2 + x3 + x4 + x5 + x6 + a + c",
    "lm y ~ (x1 + x2 + a)^3 + x5, weights=w",
    "lm y ~ x1 + x3 + sum + a * b + x4",
    "lm y * 1e200 ~ year + I(year^2) + I(year^3) + I(year^4) + I(year^5) + x1 + x4",
    "lm y ~ 0 + a + c + x1 + x4 + a:x1",
    "lm y ~ x1:x2 + x1:a + x1:c + x4",
    "lm y ~ a / x1 + x4 + offset(x5)",
    "glm count ~ x1 + x3 + sum + x4 * a, family=poisson",
    "glm count ~ x1 + x4 + a + x5, family=negbin",
    "glm count + 1 ~ x1 + x4 + a + x5, family=gamma, link=log",
    "glm y > 0 ~ x1 + x4 + a + x5, family=binomial, firth",
    "multinom level ~ x1 + x3 + sum + x4 * c",
    "ordinal level ~ x1 + x3 + sum + x4 * a + offset(w)",
};

static bool is_hierarchical(const Formula *formula, const bool *kept) {
    for (size_t outer = 0; outer < formula->term_count; outer++)
        for (size_t inner = 0; kept[outer] && inner < outer; inner++)
            if (!kept[inner] && term_contains(formula->terms[outer], formula->terms[inner]))
                return false;
    return true;
}

static size_t fit_every_submodel(const Model *model, Criteria *criteria) {
    Context ctx = test_context();
    size_t terms = model->frame->formula.term_count, count = 0;
    for (size_t bits = 0; bits < (size_t)1 << terms; bits++) {
        g_autoptr(Arena) arena = arena_new();
        bool *kept = arena_make(arena, bool, terms);
        for (size_t t = 0; t < terms; t++)
            kept[t] = bits >> t & 1;
        if (!is_hierarchical(&model->frame->formula, kept))
            continue;
        const Model *refit = model_refit_terms(&ctx, arena, model, kept);
        assert_non_null(refit);
        criteria[count++] = information_criteria(refit->loglik, refit->parameters, (double)refit->n);
    }
    return count;
}

static void check_search(Session *session, const char *fit) {
    static const char *const names[] = {"aic", "aicc", "bic"};
    g_autofree char *statement = g_strdup_printf("m = %s", fit);
    g_autoptr(Result) largest = run_script(session, statement);
    g_autofree Criteria *criteria = g_new(Criteria, MOST_SUBMODELS);
    size_t count = fit_every_submodel(largest->object, criteria);
    for (size_t k = 0; k < G_N_ELEMENTS(names); k++) {
        double wanted[MOST_SUBMODELS];
        for (size_t i = 0; i < count; i++)
            wanted[i] = (double[]){criteria[i].aic, criteria[i].aicc, criteria[i].bic}[k];
        qsort(wanted, count, sizeof *wanted, compare_doubles);
        g_autofree char *search = g_strdup_printf("subsets m, criterion=%s, best=%d", names[k], BEST);
        g_autoptr(Result) found = run_script(session, search);
        const Column *got = table_column(result_find_table(found, "subsets"), names[k]);
        assert_int_equal(got->length, MIN(count, BEST));
        for (size_t i = 0; i < got->length; i++)
            assert_close(got->numbers[i], wanted[i], 1e-10);
    }
}

static void branch_and_bound_finds_what_fitting_all_does(void **state) {
    (void)state;
    for (int seed = 1; seed <= 3; seed++) {
        g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
        g_autofree char *script = g_strdup_printf("seed %d; %s", seed, DATA);
        result_unref(run_script(session, script));
        for (size_t i = 0; i < G_N_ELEMENTS(FITS); i++)
            check_search(session, FITS[i]);
    }
}

/* The criterion that the last step gave is that of the chosen model's own fit, however many moves led there.
 */
static void steps_do_not_drift(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    result_unref(run_script(session, DATA));
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(FITS); i++) {
        g_autofree char *script =
            g_strdup_printf("m = %s; step m, direction=%s", FITS[i / 2], i % 2 ? "both" : "backward");
        g_autoptr(Result) chosen = run_script(session, script);
        const Column *aic = table_column(result_find_table(chosen, "steps"), "aic");
        if (aic->length > 0)
            assert_close(aic->numbers[aic->length - 1], result_find_value(chosen, "aic")->number, 1e-10);
    }
}

static void wide_terms_and_too_many_terms(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    result_unref(run_script(session,
                            "new 600; let g = factor(row() %% 210); let x = rnorm(); let z = rnorm();"
                            "let y = x / 9 + rnorm(); for i in seq(1, 61)\nlet v{i} = rnorm()\nend"));
    check_search(session, "lm y ~ x + g + z");
    g_autofree char *message = run_for_error(session, "select y v*; m = lm y ~ .; subsets m");
    assert_non_null(strstr(message, "60 is the most"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branch_and_bound_finds_what_fitting_all_does),
        cmocka_unit_test(steps_do_not_drift),
        cmocka_unit_test(wide_terms_and_too_many_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
