/* Cross-products of small whole numbers are exact, so tiles, bands and stripes must give just the plain sums.
 */
#include "support/support.h"

#include "numeric/crossprod.h"

enum { ROWS = 2101 };

static double plain_sum(const double *x, double x_centre, const double *y, double y_centre) {
    double sum = 0;
    for (size_t row = 0; row < ROWS; row++)
        sum += (x[row] - x_centre) * (y[row] - y_centre);
    return sum;
}

static void agrees_with_plain_sums(void **state) {
    (void)state;
    static const size_t widths[] = {1, 47, 48, 49, 98, 259};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t w = 0; w < G_N_ELEMENTS(widths); w++) {
        size_t count = widths[w];
        g_autoptr(Arena) arena = arena_new();
        Context ctx = test_context();
        const double **columns = arena_make(arena, const double *, count);
        double *centres = arena_make(arena, double, count), *sums = arena_make(arena, double, count *count);
        for (size_t j = 0; j < count; j++) {
            double *column = arena_make(arena, double, ROWS);
            for (size_t row = 0; row < ROWS; row++)
                column[row] = g_rand_int_range(random, -50, 50);
            columns[j] = column;
            centres[j] = g_rand_int_range(random, -5, 5);
        }
        assert_true(crossprod_of_columns(&ctx, columns, count, ROWS, centres, sums));
        for (size_t j = 0; j < count; j++)
            for (size_t i = 0; i < count; i++)
                assert_close(sums[j * count + i], plain_sum(columns[i], centres[i], columns[j], centres[j]),
                             0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_plain_sums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
