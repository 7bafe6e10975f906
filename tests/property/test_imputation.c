#include "support/support.h"

#include "model/model.h"
#include "multivar/chained.h"
#include "numeric/em.h"
#include "numeric/linalg.h"
#include "numeric/nearest.h"
#include "numeric/ziggurat.h"

static const char *const ROUND_TRIP =
    "seed 3; new 90; let x = rnorm(); let z = x + rnorm(); let y = x - z + rnorm()\n"
    "let g = cut(z + rnorm(), [-99, -1, 1, 99])\n"
    "let x = ifelse(runif() < 0.3, NA, x); let y = ifelse(runif() < 0.2, NA, y)\n"
    "imp = impute x z y g, method=multiple, m=6\n";

static double cell(const Result *result, const char *table, const char *column, size_t row) {
    return table_column(result_find_table(result, table), column)->numbers[row];
}

static Variables gappy(Arena *arena, size_t count, size_t rows, double steps, double share) {
    Random random = random_stream(count, rows);
    double **columns = arena_make(arena, double *, count);
    for (size_t j = 0; j < count; j++) {
        columns[j] = arena_make(arena, double, rows);
        for (size_t row = 0; row < rows; row++)
            columns[j][row] =
                row > 0 && random_uniform(&random) < share ? NAN : round(random_normal(&random) * steps);
    }
    return (Variables){(const double *const *)columns, count, rows};
}

static void patterns_part_the_rows_exactly(void **state) {
    (void)state;
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    Variables x = gappy(arena, 70, 900, 1, 0.01);
    Patterns patterns;
    assert_true(patterns_find(&ctx, arena, x, &patterns));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    size_t rows = 0;
    for (const Pattern *pattern = patterns.each; pattern < patterns.each + patterns.count; pattern++) {
        char *marks = memset(arena_make(arena, char, x.count + 1), '0', x.count);
        for (size_t a = 0; a < pattern->gap_count; a++)
            marks[pattern->gaps[a]] = '1';
        assert_true(g_hash_table_add(seen, marks));
        for (size_t i = 0; i < pattern->count; i++, rows++)
            for (size_t j = 0; j < x.count; j++)
                assert_true(!isnan(x.columns[j][pattern->rows[i]]) == (marks[j] == '0'));
    }
    assert_int_equal(rows, x.rows);
}

static void the_tree_finds_the_first_nearest_row(void **state) {
    (void)state;
    Context ctx = test_context();
    static const double scales[] = {1, 0.3, 2, 0, 1.1}, steps[] = {1, 1000};
    for (size_t k = 0; k < G_N_ELEMENTS(steps); k++) {
        g_autoptr(Arena) arena = arena_new();
        Variables x = gappy(arena, 5, 2500, steps[k], 0.15);
        Patterns patterns;
        uint32_t *nearest = arena_make(arena, uint32_t, x.rows);
        assert_true(patterns_find(&ctx, arena, x, &patterns));
        assert_true(nearest_complete(&ctx, x, scales, patterns.each[0], nearest));
        for (const Pattern *pattern = patterns.each + 1; pattern < patterns.each + patterns.count; pattern++)
            for (size_t i = 0; i < pattern->count; i++) {
                size_t row = pattern->rows[i], best = 0;
                double least = INFINITY;
                for (size_t c = 0; c < patterns.each[0].count; c++) {
                    size_t other = patterns.each[0].rows[c];
                    double sum = 0;
                    for (size_t j = 0; j < x.count; j++)
                        sum += isnan(x.columns[j][row])
                                   ? 0
                                   : pow((x.columns[j][other] - x.columns[j][row]) * scales[j], 2);
                    best = sum < least ? other : best;
                    least = fmin(sum, least);
                }
                assert_int_equal(nearest[row], best);
            }
    }
}

static void em_fills_to_its_own_means(void **state) {
    (void)state;
    Context ctx = test_context();
    static const size_t counts[] = {1, 7, 8, 30};
    for (size_t k = 0; k < G_N_ELEMENTS(counts); k++) {
        g_autoptr(Arena) arena = arena_new();
        Variables x = gappy(arena, counts[k], 1200, 50, 0.1);
        NormalFit fit;
        assert_true(em_normal(&ctx, arena, x, NULL, &fit, (double *const *)x.columns));
        for (size_t j = 0; j < x.count; j++)
            assert_close(array_summary(x.columns[j], x.rows).mean + 50, fit.means[j] + 50, 1e-9);
    }
}

/* Fits the formula to one imputation, by making that the current table. */
static Result *fit_one(Session *session, const Imputations *imputations, size_t index, const char *fit) {
    Context ctx = test_context();
    g_autoptr(Table) table = imputations_table(&ctx, imputations, index);
    g_autoptr(GString) script = g_string_new("input\nx,z,y,g\n");
    for (size_t row = 0; row < table->rows; row++)
        g_string_append_printf(script, "%.17g,%.17g,%.17g,g%d\n", table->columns[0]->numbers[row],
                               table->columns[1]->numbers[row], table->columns[2]->numbers[row],
                               table->columns[3]->codes[row]);
    g_string_append_printf(script, "end\n%s", fit);
    return run_script(session, script->str);
}

static void pooling_follows_rubins_rules(void **state) {
    (void)state;
    enum { M = 6, P = 5 };
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    g_autoptr(Result) imp = run_script(session, ROUND_TRIP);
    g_autoptr(Result) pooled = run_script(session, "m = lm y ~ x + z + g, data=imp");
    g_autoptr(Result) anova = run_script(session, "anova m");
    g_autoptr(Result) test = run_script(session, "test m x == 0");
    g_autoptr(Result) origin = run_script(session, "predict m, at=[x=0, z=0]");
    double estimates[M][P], mean[P] = {0}, within[P][P] = {{0}}, between[P][P] = {{0}};
    for (size_t k = 0; k < M; k++) {
        g_autoptr(Result) fit = fit_one(session, imp->object, k, "lm y ~ x + z + g");
        const double *root = ((const Model *)fit->object)->root;
        double covariance[P * P];
        linalg_multiply(root, PLAIN, root, TRANSPOSED, P, P, P, covariance);
        for (size_t i = 0; i < P; i++) {
            mean[i] += (estimates[k][i] = model_estimate(fit->object, i)) / M;
            for (size_t j = 0; j < P; j++)
                within[i][j] += covariance[i * P + j] / M;
        }
    }
    for (size_t at = 0; at < (size_t)M * P * P; at++) {
        size_t k = at / P / P, i = at / P % P, j = at % P;
        between[i][j] += (estimates[k][i] - mean[i]) * (estimates[k][j] - mean[j]) / (M - 1) * (1 + 1.0 / M);
    }
    for (size_t j = 0; j < P; j++) {
        double total = within[j][j] + between[j][j], lambda = between[j][j] / total,
               r = between[j][j] / within[j][j];
        double old = (M - 1) / (lambda * lambda), observed = 86.0 / 88 * 85 * (1 - lambda),
               df = old * observed / (old + observed);
        assert_close(cell(pooled, "coefficients", "estimate", j), mean[j], 1e-10);
        assert_close(cell(pooled, "coefficients", "se", j), sqrt(total), 1e-10);
        assert_close(cell(pooled, "coefficients", "df", j), df, 1e-9);
        assert_close(cell(pooled, "coefficients", "fmi", j), (r + 2 / (df + 3)) / (r + 1), 1e-9);
    }
    assert_close(cell(anova, "anova", "p", 0), cell(pooled, "coefficients", "p", 1), 1e-8);
    assert_close(result_find_value(test, "p")->number, cell(pooled, "coefficients", "p", 1), 1e-8);
    assert_close(cell(origin, "predictions", "upper", 0), cell(pooled, "coefficients", "upper", 0), 1e-9);

    double a = within[3][3], b = within[3][4], c = within[4][4], determinant = a * c - b * b;
    double r = (c * between[3][3] - 2 * b * between[3][4] + a * between[4][4]) / determinant / 2;
    double form = (c * mean[3] * mean[3] - 2 * b * mean[3] * mean[4] + a * mean[4] * mean[4]) / determinant;
    assert_close(cell(anova, "anova", "f", 2), form / 2 / (1 + r), 1e-9);
}

static void threads_change_nothing(void **state) {
    (void)state;
    double se[2];
    for (int k = 0; k < 2; k++) {
        g_autoptr(Session) session = session_new((SessionOptions){.threads = 1 + 2 * k});
        result_unref(run_script(session, ROUND_TRIP));
        se[k] = run_for_number(session, "many = impute, method=multiple, m=60; m = lm y ~ x + g, "
                                        "data=many\nprint m$coefficients[\"x\", \"se\"]");
    }
    assert_true(se[0] == se[1]);
}

/* 400 samples: the rate of a 95% interval has a standard error of 0.011. */
static double coverage(const char *sample, const char *term, double truth) {
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    g_autofree char *script =
        g_strdup_printf("seed 11\nr = repeat 400\n%s\n"
                        "collect [hit=m$coefficients[\"%s\", \"lower\"] < %g & m$coefficients[\"%s\", "
                        "\"upper\"] > %g]\nend\nuse r\nprint mean(hit)",
                        sample, term, truth, term, truth);
    return run_for_number(session, script);
}

/* In both, what is missing depends on what is seen, so that the complete rows alone mislead. */
static void pooled_intervals_cover(void **state) {
    (void)state;
    double of_mean = coverage("new 200; let x = rnorm(); let y = 1 + x + rnorm()\n"
                              "let y = ifelse(runif() < invlogit(x - 1), NA, y)\n"
                              "imp = impute, method=multiple, m=10; m = lm y ~ 1, data=imp",
                              "(Intercept)", 1);
    double of_slope = coverage(
        "new 200; let x = rnorm(); let z = x / 2 + rnorm(); let y = x + z + 2 * rnorm()\n"
        "let x = ifelse(runif() < invlogit(y / 3 - 1), NA, x); let z = ifelse(runif() < 0.2, NA, z)\n"
        "imp = impute, method=multiple, m=10, sweeps=4; m = lm y ~ x + z, data=imp",
        "x", 1);
    assert_close(of_mean, 0.95, 0.03);
    assert_close(of_slope, 0.95, 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_part_the_rows_exactly),
        cmocka_unit_test(the_tree_finds_the_first_nearest_row),
        cmocka_unit_test(em_fills_to_its_own_means),
        cmocka_unit_test(pooling_follows_rubins_rules),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(pooled_intervals_cover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
