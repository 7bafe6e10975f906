#include "support/support.h"

static const char *const SAMPLE =
    "new 24; let g = row() %% 3; let x = g + rnorm(); let y = x + rnorm(); let z = rnorm() - g / 2\n";

/* The closed form against 24 real fits, in samples small enough for a row to matter. */
static void leaving_one_out_is_refitting(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    for (int seed = 1; seed <= 12; seed++) {
        g_autofree char *start = g_strdup_printf(
            "seed %d; %slet id = row(); m = lda g ~ x + y + z, prior=[0.2, 0.3, 0.5]\nprint m$cv_accuracy",
            seed, SAMPLE);
        double closed = run_for_number(session, start), right = 0;
        for (int row = 1; row <= 24; row++) {
            g_autofree char *refit = g_strdup_printf(
                "m = lda g ~ x + y + z if id != %d, prior=[0.2, 0.3, 0.5]; predict m if id == %d", row, row);
            g_autoptr(Result) result = run_script(session, refit);
            const double *chances = table_column(result_find_table(result, "predictions"), "fit")->numbers;
            right += chances[row % 3] >= fmax(chances[0], fmax(chances[1], chances[2]));
        }
        assert_close(closed, right / 24, 1e-12);
    }
}

static void units_do_not_matter(void **state) {
    (void)state;
    static const char *const measures[] = {
        "r = lda g ~ x + y + z; print r$components[1, \"eigenvalue\"]",
        "r = manova cbind(x, y) ~ z + factor(g); print r$tests[5, \"statistic\"]",
        "r = cancor cbind(x, z) ~ y + g; print r$components[2, \"correlation\"]",
        "r = outliers x y z; print r$cases[7, \"d2\"]",
    };
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        result_unref(run_script(session, SAMPLE));
        double plain = run_for_number(session, measures[i]);
        result_unref(run_script(session, "let x = x * 1e300; let y = y * 1e-300; let z = z + 1e6"));
        assert_close(run_for_number(session, measures[i]), plain, 1e-7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(leaving_one_out_is_refitting),
                                       cmocka_unit_test(units_do_not_matter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
