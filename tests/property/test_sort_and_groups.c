/* Sorting and grouped summaries agree with plain versions, on awkward data of many sizes. */
#include "support/support.h"

#include "numeric/grouped.h"
#include "numeric/sort.h"

#include <stdlib.h>
#include <string.h>

enum { SHAPES = 9 };

static const size_t SIZES[] = {0, 1, 2, 3, 24, 25, 100, 1000, 5000, 70000};

static double draw_value(Random *random, int shape, size_t row) {
    static const double odd[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 5e-324, -1e300, 1e300, 1};
    double u = random_uniform(random);
    switch (shape) {
    case 0:
        return u - 0.5;
    case 1:
        return u < 0.1 ? NAN : floor(7 * u);
    case 2:
        return odd[random_below(random, G_N_ELEMENTS(odd))];
    case 3:
        return u < 0.01 ? -1e200 : 1 + 0x1p-52 * floor(1000 * u);
    case 4:
        return (double)row;
    case 5:
        return -floor((double)row / 3);
    case 6:
        return 1e9 + u;
    case 7:
        return exp(600 * (u - 0.5));
    default:
        return 2.5;
    }
}

static double *draw_values(Random *random, int shape, size_t rows) {
    double *x = g_new(double, rows + 1);
    for (size_t row = 0; row < rows; row++)
        x[row] = draw_value(random, shape, row);
    return x;
}

/* Scattered, or in runs; a few rows are in no group. */
static int32_t *draw_ids(Random *random, size_t rows, uint32_t count, bool runs) {
    int32_t *ids = g_new(int32_t, rows + 1);
    for (size_t row = 0; row < rows; row++)
        ids[row] = runs && row > 0 && random_below(random, 60) ? ids[row - 1]
                   : random_below(random, 20) == 0             ? -1
                                                               : (int32_t)random_below(random, count);
    return ids;
}

static int compare_on(SortKey key, size_t a, size_t b) {
    double x = key.codes ? (key.codes[a] < 0 ? NAN : (double)key.codes[a]) : key.numbers[a];
    double y = key.codes ? (key.codes[b] < 0 ? NAN : (double)key.codes[b]) : key.numbers[b];
    if (isnan(x) || isnan(y))
        return !!isnan(x) - !!isnan(y);
    return key.falling ? (x < y) - (x > y) : (x > y) - (x < y);
}

static int compare_rows(const void *a, const void *b, void *data) {
    const SortKey *keys = data;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = compare_on(keys[0], first, second);
    order = order ? order : compare_on(keys[1], first, second);
    return order ? order : (first > second) - (first < second);
}

static void sort_is_the_stable_order(void **state) {
    (void)state;
    Context ctx = test_context();
    Random random = random_stream(1, 0);
    for (size_t size = 0; size < G_N_ELEMENTS(SIZES); size++)
        for (int shape = 0; shape < SHAPES + 3; shape++) {
            size_t rows = SIZES[size];
            g_autofree double *x = draw_values(&random, shape, rows);
            g_autofree double *y = draw_values(&random, (int)random_below(&random, SHAPES), rows);
            g_autofree int32_t *codes = draw_ids(&random, rows, shape % 2 ? 5 : 100000, false);
            SortKey keys[] = {{x, NULL, random_below(&random, 2)}, {y, NULL, random_below(&random, 2)}};
            if (shape >= SHAPES)
                keys[0] = (SortKey){NULL, codes, keys[0].falling};
            g_autofree uint32_t *got = g_new(uint32_t, rows + 1);
            g_autofree uint32_t *want = g_new(uint32_t, rows + 1);
            for (size_t row = 0; row < rows; row++)
                want[row] = (uint32_t)row;
            g_qsort_with_data(want, (int)rows, sizeof *want, compare_rows, keys);
            assert_true(sort_rows(&ctx, keys, 2, rows, got));
            assert_true(memcmp(got, want, rows * sizeof *got) == 0);
        }
}

static void distinct_values_code_every_row(void **state) {
    (void)state;
    Context ctx = test_context();
    Random random = random_stream(2, 0);
    for (size_t size = 0; size < G_N_ELEMENTS(SIZES); size++)
        for (int shape = 0; shape < SHAPES; shape++) {
            size_t rows = SIZES[size], count;
            g_autofree double *x = draw_values(&random, shape, rows);
            g_autofree int32_t *codes = g_new(int32_t, rows + 1);
            mem_auto double *values = sort_distinct(&ctx, x, rows, codes, &count);
            g_autofree bool *used = g_new0(bool, count + 1);
            for (size_t row = 0; row < rows; row++) {
                assert_true(isnan(x[row]) ? codes[row] == -1 : values[codes[row]] == x[row]);
                used[codes[row] + 1] = true;
            }
            for (size_t i = 0; i < count; i++)
                assert_true(used[i + 1] && (i == 0 || values[i - 1] < values[i]));
        }
}

static const double PROBABILITIES[] = {0, 0.0625, 0.25, 0.5, 0.5, 0.75, 0.96875, 1};
enum { QUANTILES = G_N_ELEMENTS(PROBABILITIES), SUM = QUANTILES, MEAN, SD, LOW, HIGH, OUTPUTS };

static double plain_quantile(const double *sorted, size_t n, double probability) {
    double place = (double)(n - 1) * probability, fraction = place - floor(place);
    double below = sorted[(size_t)place], above = sorted[(size_t)ceil(place)];
    return below == above ? below : (1 - fraction) * below + fraction * above;
}

/* `values` are one group's, none missing. Sums are of differences from the median, in long double. */
static void check_group(double *values, size_t n, double *const *out, size_t group) {
    qsort(values, n, sizeof *values, compare_doubles);
    for (size_t k = 0; k < QUANTILES; k++)
        assert_close(out[k][group], n ? plain_quantile(values, n, PROBABILITIES[k]) : NAN, 0);
    assert_close(out[LOW][group], n ? values[0] : NAN, 0);
    assert_close(out[HIGH][group], n ? values[n - 1] : NAN, 0);
    if (n == 0 || isinf(values[0]) || isinf(values[n - 1])) {
        assert_true(isnan(out[SD][group]) && !isfinite(out[MEAN][group]));
        return;
    }
    long double middle = values[n / 2], sum = 0, size = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        sum += values[i] - middle;
        size += fabs(values[i]);
    }
    for (size_t i = 0; i < n; i++)
        squares += (values[i] - middle - sum / n) * (values[i] - middle - sum / n);
    assert_true(fabsl(out[SUM][group] - (sum + middle * n)) <= 1e-15L * size);
    assert_true(fabsl(out[MEAN][group] - (sum / n + middle)) <= 1e-15L * size / n + 5e-324);
    double sd = n > 1 ? (double)sqrtl(squares / (n - 1)) : NAN;
    assert_close(out[SD][group], sd, 4e-15);
    assert_close(array_summary(values, n).sd, sd, 4e-15);
    assert_close(array_summary(values, n).mean, out[MEAN][group],
                 fabs(out[MEAN][group]) > size / n / 4 ? 1e-15 : 1e-9);
}

static void summarise(int threads, Grouping by, const double *x, double *room, double **out) {
    Context ctx = test_context();
    ctx.threads = threads;
    for (size_t k = 0; k < OUTPUTS; k++)
        out[k] = room + k * by.count;
    assert_true(grouped_quantiles(&ctx, by, x, PROBABILITIES, QUANTILES, out) &&
                grouped_sums(&ctx, by, x, out[SUM], NULL) && grouped_means(&ctx, by, x, out[MEAN], NULL) &&
                grouped_spreads(&ctx, by, x, false, out[SD]) &&
                grouped_extremes(&ctx, by, x, out[LOW], out[HIGH]));
}

static void check_summaries(Grouping by, const double *x) {
    g_autofree double *alone = g_new(double, OUTPUTS *by.count);
    g_autofree double *together = g_new(double, OUTPUTS *by.count);
    g_autofree double *values = g_new(double, by.rows + 1);
    double *out[OUTPUTS];
    summarise(1, by, x, alone, out);
    summarise(2, by, x, together, out);
    assert_memory_equal(alone, together, OUTPUTS * by.count * sizeof *alone);
    for (size_t group = 0; group < by.count; group++) {
        size_t n = 0;
        for (size_t row = 0; row < by.rows; row++)
            if ((!by.ids || by.ids[row] == (int32_t)group) && !isnan(x[row]))
                values[n++] = x[row];
        check_group(values, n, out, group);
    }
}

static void summaries_agree_with_plain_ones(void **state) {
    (void)state;
    Random random = random_stream(3, 0);
    for (size_t size = 0; size < G_N_ELEMENTS(SIZES); size++)
        for (int shape = 0; shape < SHAPES; shape++) {
            size_t rows = SIZES[size] > 5000 && shape == 0 ? 250000 : SIZES[size];
            g_autofree double *x = draw_values(&random, shape, rows);
            check_summaries(one_group(rows), x);
            for (int runs = 0; runs < 2; runs++) {
                uint32_t count = 1 + random_below(&random, 12);
                g_autofree int32_t *ids = draw_ids(&random, rows, count, runs);
                check_summaries((Grouping){rows, count, ids}, x);
            }
        }
}

static void rows_in_no_group_leave_nothing(void **state) {
    (void)state;
    Context ctx = test_context();
    double untouched = 7;
    assert_true(grouped_spreads(&ctx, (Grouping){3, 0, (int32_t[]){-1, -1, -1}}, (double[]){1, 2, 4}, false,
                                &untouched));
    assert_true(untouched == 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sort_is_the_stable_order),
        cmocka_unit_test(distinct_values_code_every_row),
        cmocka_unit_test(summaries_agree_with_plain_ones),
        cmocka_unit_test(rows_in_no_group_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
