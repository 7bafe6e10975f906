#include "support/support.h"

#include "model/curve/curve.h"
#include "model/model.h"

/* Between them they use every rule, at a = 0.3 and b = 1.7, for x from 0.1 to 0.9. */
static const char *const CURVES[] = {
    "+a - b * x / (a + x) + -b",
    "(a + x)^b + x^a + (b * x)^2 + (a - x)^3 + (b - x)^-1.5",
    "abs(a - x) * sqrt(b + x) + I(exp(a * x))",
    "log(a * x) + log2(b + x) * log10(a + x) + log(x, b) + log(base=3, b * x)",
    "sin(a * x) * cos(b * x) + tan(a + x) + asin(a * x)",
    "logit(a * x) + invlogit(b - x)",
    "pnorm(x, a, b) + pnorm(a * x, upper=true) + dnorm(x, a, sd=b) + dnorm(b * x)",
    "ifelse(x < a | !(x <= 2 * a) & x > 0.8, b * x, a * sqrt(x - a)) + b * (x >= a)",
    "a * scale(x) + b * (g == \"1\") * pi + a * round(x, 1) / mean(x)",
};

static const Column *by_the_evaluator(Session *session, Arena *arena, const char *curve, double a, double b) {
    g_autofree char *script = g_strdup_printf("let a = %.17g; let b = %.17g; let y = %s", a, b, curve);
    const Result *result = arena_own(arena, run_script(session, script), result_unref);
    return table_column(result->data, "y");
}

static void derivatives_match_differences(void **state) {
    (void)state;
    Context ctx = test_context();
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    result_unref(run_script(session, "new 300; let x = runif(0.1, 0.9); let g = factor(row() %% 2)"));
    for (size_t c = 0; c < G_N_ELEMENTS(CURVES); c++) {
        g_autoptr(Arena) arena = arena_new();
        const double a = 0.3, b = 1.7, h = 1e-6;
        const Column *ends[2][2];
        for (int side = 0; side < 2; side++) {
            ends[0][side] = by_the_evaluator(session, arena, CURVES[c], side ? a + h : a - h, b);
            ends[1][side] = by_the_evaluator(session, arena, CURVES[c], a, side ? b + h : b - h);
        }
        const Column *values = by_the_evaluator(session, arena, CURVES[c], a, b);
        g_autofree char *script = g_strdup_printf("nls y ~ %s, start=[a=0.3, b=1.69]", CURVES[c]);
        g_autoptr(Result) fit = run_script(session, script);
        const Model *model = fit->object;
        assert_true(model->converged);
        assert_close(model->coefficients[0], a, 1e-12);
        assert_close(model->coefficients[1], b, 1e-12);
        CurveRows *rows = curve_rows_new(&ctx, arena, model->settings.curve, model->frame);
        assert_true(rows && curve_evaluate(&ctx, rows, (double[]){a, b}));
        for (size_t row = 0; row < values->length; row++) {
            assert_close(rows->values[row] - values->numbers[row], 0, 1e-13);
            for (size_t j = 0; j < 2; j++) {
                double slope = (ends[j][1]->numbers[row] - ends[j][0]->numbers[row]) / (2 * h);
                assert_close((rows->derivatives[j][row] - slope) / (1 + fabs(slope)), 0, 1e-6);
            }
        }
    }
}

static void any_number_of_threads_gives_the_same_bits(void **state) {
    (void)state;
    static const char *const fits[] = {"nls y ~ a * exp(b * x), start=[a=1, b=0]", "multinom level ~ x + g",
                                       "ordinal level ~ x + g"};
    double estimates[2][G_N_ELEMENTS(fits)];
    for (int run = 0; run < 2; run++) {
        g_autoptr(Session) session = session_new((SessionOptions){.threads = 1 + 2 * run});
        result_unref(run_script(session,
                                "new 30000; let x = runif(); let y = exp(x) + rnorm();"
                                "let g = factor(row() %% 7); let level = cut(y, [-99, 1, 2, 3, 99])"));
        for (size_t i = 0; i < G_N_ELEMENTS(fits); i++) {
            g_autoptr(Result) fit = run_script(session, fits[i]);
            estimates[run][i] = ((const Model *)fit->object)->coefficients[1];
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fits); i++)
        assert_true(estimates[0][i] == estimates[1][i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derivatives_match_differences),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
