/* The tree finds the row that trying every one finds: with ties, and with differences too fine for a float.
 */
#include "support/support.h"

#include "numeric/nearest.h"

enum { ROWS = 2500, COLUMNS = 4 };

static uint32_t nearest_by_trial(Variables x, const double *scales, Pattern complete, size_t row) {
    double least = INFINITY;
    uint32_t best = 0;
    for (size_t i = 0; i < complete.count; i++) {
        double sum = 0;
        for (size_t j = 0; j < x.count; j++) {
            double gap = (x.columns[j][complete.rows[i]] - x.columns[j][row]) * scales[j];
            sum += isnan(gap) ? 0 : gap * gap;
        }
        best = sum < least ? complete.rows[i] : best;
        least = fmin(least, sum);
    }
    return best;
}

static void agrees_with_trial(void **state) {
    (void)state;
    static const double scales[COLUMNS] = {1, 0.3, 7, 0};
    static const struct {
        int steps;
        double noise;
    } shapes[] = {{1, 1}, {3, 0}, {12, 0}, {2, 1e-9}, {2, 1e-6}};
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 2});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t shape = 0; shape < G_N_ELEMENTS(shapes); shape++) {
        g_autoptr(Arena) arena = arena_new();
        Context ctx = session_context(session);
        double *cells = arena_make(arena, double, (size_t)ROWS *COLUMNS);
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
            cells[i] = g_rand_double(random) < 0.1 ? NAN
                                                   : g_rand_int_range(random, 0, shapes[shape].steps) +
                                                         shapes[shape].noise * g_rand_double(random);
        const double *columns[COLUMNS];
        for (size_t j = 0; j < COLUMNS; j++)
            columns[j] = cells + j * ROWS;
        Variables x = {columns, COLUMNS, ROWS};
        Patterns patterns;
        uint32_t nearest[ROWS];
        assert_true(patterns_find(&ctx, arena, x, &patterns));
        assert_true(nearest_complete(&ctx, x, scales, patterns.each[0], nearest));
        for (const Pattern *lacking = patterns.each + 1; lacking < patterns.each + patterns.count; lacking++)
            for (size_t i = 0; i < lacking->count; i++)
                assert_int_equal(nearest[lacking->rows[i]],
                                 nearest_by_trial(x, scales, patterns.each[0], lacking->rows[i]));
    }
}

/* The last box of each tier may be full, or hold one part. */
static void any_number_of_donors_is_searched(void **state) {
    (void)state;
    static const size_t counts[] = {1, 2, 15, 16, 17, 255, 256, 257, 4096, 4097};
    enum { QUERIES = 50 };
    Context ctx = test_context();
    Random random = random_stream(1, 0);
    for (size_t k = 0; k < G_N_ELEMENTS(counts); k++) {
        g_autoptr(Arena) arena = arena_new();
        size_t rows = counts[k] + QUERIES;
        double *cells = arena_make(arena, double, 3 * rows);
        for (size_t i = 0; i < 3 * rows; i++)
            cells[i] = i < QUERIES ? NAN : random_uniform(&random);
        Variables x = {(const double *[]){cells, cells + rows, cells + 2 * rows}, 3, rows};
        const double scales[] = {1, 1, 1};
        Patterns patterns;
        uint32_t *nearest = arena_make(arena, uint32_t, rows);
        assert_true(patterns_find(&ctx, arena, x, &patterns));
        assert_true(nearest_complete(&ctx, x, scales, patterns.each[0], nearest));
        for (size_t row = 0; row < QUERIES; row++)
            assert_int_equal(nearest[row], nearest_by_trial(x, scales, patterns.each[0], row));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_trial),
                                       cmocka_unit_test(any_number_of_donors_is_searched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
