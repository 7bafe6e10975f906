#include "support/support.h"

#include "model/model.h"

#include <math.h>

static const double *numbers_of(const Result *result, const char *table, const char *column) {
    return table_column(result_find_table(result, table), column)->numbers;
}

static Result *run_formatted(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
static Result *run_formatted(Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_script(session, script);
}

typedef struct {
    double curve, slope, rejected;
} Rates;

/* How often the intervals hold the true linear predictor, across the rows, and the true slope; and how often
 * a smooth of noise has p below 0.05. */
static Rates simulate(const char *response, const char *fit, size_t samples) {
    enum { ROWS = 200 };
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 1});
    result_unref(run_script(session, "seed 1"));
    Rates rates = {0};
    for (size_t sample = 0; sample < samples; sample++) {
        g_autoptr(Result) data = run_formatted(session,
                                               "new %d; let x = runif(); let z = rnorm(); let noise = "
                                               "runif(); let truth = sin(6 * x) + 0.5 * z; "
                                               "let y = %s",
                                               ROWS, response);
        g_autoptr(Result) model = run_formatted(session, "m = gam y ~ z + %s", fit);
        g_autoptr(Result) predicted = run_script(session, "predict m, scale=link");
        const double *truth = table_column(data->data, "truth")->numbers;
        for (size_t row = 0; row < ROWS; row++)
            rates.curve += numbers_of(predicted, "predictions", "lower")[row] < truth[row] &&
                           truth[row] < numbers_of(predicted, "predictions", "upper")[row];
        rates.slope += numbers_of(model, "coefficients", "lower")[1] < 0.5 &&
                       0.5 < numbers_of(model, "coefficients", "upper")[1];
        assert_true(((const Model *)model->object)->converged);
        rates.rejected += ((const Model *)model->object)->smooths[1].p < 0.05;
    }
    double count = (double)samples;
    return (Rates){rates.curve / count / ROWS, rates.slope / count, rates.rejected / count};
}

/* A rate of 0.95 from 300 samples has a standard error of 0.013. */
static void intervals_cover_and_tests_keep_their_size(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"truth + rnorm()", "s(x) + s(noise)"},
        {"rpois(exp(truth))", "s(x) + s(noise), family=poisson"},
        {"rbinom(5, invlogit(truth)) / 5", "s(x) + s(noise), family=binomial, weights=5"},
        {"truth + rnorm()", "s(x, df=6) + lo(noise)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Rates rates = simulate(cases[i][0], cases[i][1], 300);
        print_message("%s: curve %.3f, slope %.3f, false alarms %.3f\n", cases[i][1], rates.curve,
                      rates.slope, rates.rejected);
        assert_true(rates.curve > 0.92 && rates.curve < 0.98);
        assert_true(rates.slope > 0.91 && rates.slope < 0.99);
        assert_true(rates.rejected > 0.01 && rates.rejected < 0.09);
    }
}

/* Yes-or-no rows often leave the curve straight, with too narrow a band. On these same samples, the bands of
 * mgcv 1.9 cover 0.9088. */
static void binary_bands_cover_as_those_of_mgcv_do(void **state) {
    (void)state;
    Rates rates = simulate("rbinom(1, invlogit(truth))", "s(x) + s(noise), family=binomial", 300);
    print_message("curve %.3f, slope %.3f, false alarms %.3f\n", rates.curve, rates.slope, rates.rejected);
    assert_close(rates.curve, 0.9088, 1e-3);
    assert_true(rates.slope > 0.91 && rates.slope < 0.99);
}

/* With its smoothers fixed, a normal fit is linear in the responses. */
static void a_row_pulls_as_its_leverage_and_dfbetas_say(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 1});
    const char *terms = "z + g + lo(x) + s(v, df=3), weights=w";
    result_unref(run_script(session,
                            "seed 2; new 90; let x = exp(rnorm()); let v = runif(); let z = rnorm() + x; "
                            "let g = factor(row() %% 6); let w = runif(1, 3); let y = sin(x) + rnorm()"));
    g_autoptr(Result) fit = run_formatted(session, "m = gam y ~ %s", terms);
    g_autoptr(Result) cases = run_script(session, "diagnose m");
    const Model *model = fit->object;
    for (size_t row = 0; row < 90; row += 22) {
        g_autoptr(Result) refit = run_formatted(session, "gam y + (row() == %zu) ~ %s", row + 1, terms);
        const Model *moved = refit->object;
        double leverage = numbers_of(cases, "cases", "leverage")[row];
        assert_close(leverage, moved->fitted->numbers[row] - model->fitted->numbers[row], 1e-8);
        double without =
            numbers_of(cases, "cases", "dffits")[row] / sqrt(leverage * model->response.weights[row]);
        assert_close(numbers_of(cases, "dfbetas", "z")[row],
                     (moved->coefficients[1] - model->coefficients[1]) * without * model->scale /
                         model_se(model, 1),
                     1e-7);
    }
}

static void a_fit_does_not_depend_on_units_order_or_threads(void **state) {
    (void)state;
    static const char *const smooths[][2] = {
        {"s(x)", "s(1e9 - 1e3 * x)"}, {"s(x, df=4)", "s(1e9 + 1e3 * x, df=4)"}, {"lo(x)", "lo(1e-200 * x)"}};
    const char *data = "seed 3; new 9000; let x = rnorm(); let y = rpois(exp(sin(x)))";
    for (size_t i = 0; i < G_N_ELEMENTS(smooths); i++) {
        g_autoptr(Session) one = session_new((SessionOptions){.threads = 1});
        g_autoptr(Session) three = session_new((SessionOptions){.threads = 3});
        g_autofree char *script =
            g_strdup_printf("%s; m = gam y ~ %s, family=poisson; print m$deviance", data, smooths[i][0]);
        g_autofree char *changed =
            g_strdup_printf("sort y; m = gam y ~ %s, family=poisson; print m$deviance", smooths[i][1]);
        double deviance = run_for_number(one, script);
        assert_true(run_for_number(three, script) == deviance);
        assert_close(run_for_number(one, changed), deviance, 1e-7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(intervals_cover_and_tests_keep_their_size),
                                       cmocka_unit_test(binary_bands_cover_as_those_of_mgcv_do),
                                       cmocka_unit_test(a_row_pulls_as_its_leverage_and_dfbetas_say),
                                       cmocka_unit_test(a_fit_does_not_depend_on_units_order_or_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
