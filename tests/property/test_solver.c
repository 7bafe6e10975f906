/* The least-squares solver, on seeded designs, against a plain solution in long double. */
#include "support/support.h"

#include "model/model.h"
#include "numeric/lsq.h"

static const char *const formulas[] = {
    "y ~ x + z",
    "y ~ 0 + a + x",
    "y ~ a * b + x",
    "y ~ a * x + b:z + c",
    "y ~ s * b + poly(x, 3)",
    "y ~ (a + b + c + s)^2 + x:z",
    "y ~ s / x + c:poly(z, 2)",
};

static Session *session_with_data(int seed, int threads, int rows) {
    Session *session = session_new((SessionOptions){.threads = threads});
    g_autofree char *script =
        g_strdup_printf("seed %d; new %d; let x = rnorm(50, 3); let z = rexp(); let w = runif(0.5, 2)\n"
                        "let a = factor(floor(runif(0, 5))); let b = factor(floor(runif(0, 3))); let c = "
                        "factor(floor(runif(0, 2)))\n"
                        "let s = factor(floor(runif(0, 6))); factor s, coding=sum\n"
                        "let y = x / 2 - z + number(a) * number(b) + rnorm(); let k = rpois(exp(z / 4))",
                        seed, rows);
    result_unref(run_script(session, script));
    return session;
}

static Result *fit(Session *session, const char *format, const char *formula) {
    g_autofree char *statement = g_strdup_printf(format, formula);
    return run_script(session, statement);
}

/* The design matrix written out, a column at a time. */
static double *stored_design(const Model *model) {
    Context ctx = test_context();
    size_t rows = model->frame->count;
    double *design = g_new(double, rows * model->count);
    for (size_t j = 0; j < model->count; j++) {
        g_autofree double *unit = g_new0(double, model->count);
        unit[j] = 1;
        assert_true(tall_apply(&ctx, model->gradient, unit, design + j * rows));
    }
    return design;
}

/* Gauss-Jordan on [XᵀWX | I | XᵀWy], which leaves the inverse and the solution. */
static long double *solve_plainly(const Model *model) {
    size_t rows = model->frame->count, p = model->count, width = 2 * p + 1;
    g_autofree double *x = stored_design(model);
    long double *m = g_new0(long double, p *width);
    for (size_t i = 0; i < p; i++) {
        m[i * width + p + i] = 1;
        for (size_t row = 0; row < rows; row++) {
            long double weighted = (long double)x[i * rows + row] * response_weight(&model->response, row);
            for (size_t j = 0; j < p; j++)
                m[i * width + j] += weighted * x[j * rows + row];
            m[i * width + 2 * p] += weighted * model->response.y[row];
        }
    }
    for (size_t k = 0; k < p; k++) {
        for (size_t j = width; j-- > k;)
            m[k * width + j] /= m[k * width + k];
        for (size_t i = 0; i < p; i++)
            for (size_t j = width; i != k && j-- > k;)
                m[i * width + j] -= m[i * width + k] * m[k * width + j];
    }
    return m;
}

static void both_roads_give_the_plain_solution(void **state) {
    (void)state;
    for (size_t f = 0; f < G_N_ELEMENTS(formulas); f++) {
        g_autoptr(Session) session = session_with_data((int)f, 2, 1300);
        g_autoptr(Result) result = fit(session, "lm %s, weights=w", formulas[f]);
        const Model *model = result->object;
        size_t p = model->count;
        assert_int_equal(model->rank, p);
        g_autofree long double *plain = solve_plainly(model);
        g_autoptr(Arena) arena = arena_new();
        Context ctx = test_context();
        LeastSquares *safe = lsq_new(&ctx, arena, model->gradient);
        safe->responses = (Responses){.response = model->response.y, .weights = model->response.weights};
        safe->safe_road = true;
        assert_true(lsq_solve(&ctx, safe));
        for (size_t j = 0; j < p; j++) {
            double se = model->scale * (double)sqrtl(plain[j * (2 * p + 1) + p + j]);
            double estimate = (double)plain[j * (2 * p + 1) + 2 * p];
            assert_close(model_se(model, j), se, 1e-10);
            assert_close((model->coefficients[j] - estimate) / se, 0, 1e-9);
            assert_close((safe->coefficients[j] - model->coefficients[j]) / se, 0, 1e-11);
        }
    }
}

static void ordinary_data_take_the_fast_road(void **state) {
    (void)state;
    g_autoptr(Session) session = session_with_data(1, 2, 500);
    g_autoptr(Result) result = fit(session, "lm %s", "y ~ a * b + x + z");
    assert_false(((const Model *)result->object)->solution->safe_road);
}

static void any_number_of_threads_gives_the_same_bits(void **state) {
    (void)state;
    static const char *const statements[] = {"lm y ~ a * b + x + z, se=hc3",
                                             "glm k ~ a * x + z, family=negbin"};
    g_autoptr(Session) one = session_with_data(3, 1, 50000);
    g_autoptr(Session) three = session_with_data(3, 3, 50000);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        g_autoptr(Result) first = run_script(one, statements[i]);
        g_autoptr(Result) second = run_script(three, statements[i]);
        const Model *a = first->object, *b = second->object;
        assert_memory_equal(a->coefficients, b->coefficients, a->count * sizeof(double));
        assert_memory_equal(a->root, b->root, a->count * a->count * sizeof(double));
        assert_memory_equal(&a->loglik, &b->loglik, sizeof(double));
    }
}

static void units_and_row_order_change_no_test(void **state) {
    (void)state;
    static const char *const changes[] = {"sort -z",           "let x = x * 1e250",  "let x = x * 1e-250",
                                          "let y = y * 1e200", "let y = y * 1e-200", "let x = x + 1e6"};
    static const char *const t_of_x = "m = lm y ~ a + x + z; print m$coefficients[\"x\", \"statistic\"]";
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(Session) session = session_with_data((int)i, 2, 700);
        double before = run_for_number(session, t_of_x);
        result_unref(run_script(session, changes[i]));
        assert_close(run_for_number(session, t_of_x), before, 1e-9);
    }
}

static void a_whole_weight_is_as_many_copies(void **state) {
    (void)state;
    g_autoptr(Session) session = session_with_data(5, 2, 400);
    double weighted =
        run_for_number(session, "let w = 1 + row() %% 3; m = glm k ~ a + z, family=poisson, weights=w\n"
                                "print m$coefficients[\"z\", \"statistic\"] + m$loglik");
    double copied = run_for_number(session, "expand w; m = glm k ~ a + z, family=poisson\n"
                                            "print m$coefficients[\"z\", \"statistic\"] + m$loglik");
    assert_close(weighted, copied, 1e-9);
}

/* A row's dfbetas and studentized residual are what refitting without it gives. */
static void influence_is_that_of_leaving_a_row_out(void **state) {
    (void)state;
    g_autoptr(Session) session = session_with_data(8, 2, 600);
    result_unref(
        run_script(session, "m = lm y ~ a * x + z; d = diagnose m; less = lm y ~ a * x + z if row() != 555"));
    assert_close(run_for_number(session, "print d$dfbetas[555, \"z\"]"),
                 run_for_number(
                     session,
                     "print (m$coefficients[\"z\", \"estimate\"] - less$coefficients[\"z\", \"estimate\"]) / "
                     "(m$coefficients[\"z\", \"se\"] / m$sigma * less$sigma)"),
                 1e-9);
    assert_close(
        run_for_number(session, "print d$cases[555, \"studentized\"]"),
        run_for_number(session,
                       "one = lm y ~ I(row() == 555) + a * x + z; print one$coefficients[2, \"statistic\"]"),
        1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_roads_give_the_plain_solution),
        cmocka_unit_test(ordinary_data_take_the_fast_road),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bits),
        cmocka_unit_test(units_and_row_order_change_no_test),
        cmocka_unit_test(a_whole_weight_is_as_many_copies),
        cmocka_unit_test(influence_is_that_of_leaving_a_row_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
