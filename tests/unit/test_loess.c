#include "support/support.h"

#include "numeric/loess.h"

/* The expected values are R's: predict(loess(dist ~ speed, cars, ...)) at these speeds. */
static void check_cars(double span, int degree, bool weighted, const double *expected) {
    static const double speeds[] = {4, 9.5, 15, 21, 25};
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Session) session = session_new((SessionOptions){0});
    g_autoptr(Result) result = run_script(session, "use cars; let w = 1 / speed");
    const Table *cars = result->data;
    Loess *loess = loess_new(&ctx, arena, table_column(cars, "speed")->numbers, cars->rows, span, degree);
    assert_true(loess_fit(&ctx, loess, table_column(cars, "dist")->numbers,
                          weighted ? table_column(cars, "w")->numbers : NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(speeds); i++)
        assert_close(loess_at(loess, speeds[i]), expected[i], 1e-11);
    assert_true(isnan(loess_at(loess, 25.5)));
}

static void agrees_with_r(void **state) {
    (void)state;
    check_cars(0.75, 2, false,
               (double[]){5.893627990292, 20.14651270142, 41.20522619776, 61.95972888414, 95.32404743689});
    check_cars(0.4, 1, false,
               (double[]){5.687378651851, 19.5706608545, 39.92997584046, 59.63464127991, 93.92438926796});
    check_cars(2, 2, false,
               (double[]){6.045890653993, 20.52842693384, 38.96247695675, 65.58952623383, 88.34848528868});
    check_cars(0.75, 2, true,
               (double[]){6.062658938658, 19.87634187004, 41.9096453523, 62.20005493007, 94.7733166309});
}

static void gives_the_means_where_x_is_heavily_tied(void **state) {
    (void)state;
    const double x[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1};
    const double y[] = {1, 2, 3, 4, 5, 6, 7, 8, 20, 30};
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    Loess *loess = loess_new(&ctx, arena, x, G_N_ELEMENTS(x), 0.75, 2);
    assert_true(loess_fit(&ctx, loess, y, NULL));
    assert_close(loess_at(loess, 0), 4.5, 1e-3);
    assert_close(loess_at(loess, 1), 25, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_r),
                                       cmocka_unit_test(gives_the_means_where_x_is_heavily_tied)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
