#include "support/support.h"

#include "numeric/permute.h"

enum { ROWS = 6, DRAWS = 40000 };

/* Whether row 0 stays, whether rows 0 and 2 change places, and a constant blurred by rounding. */
static bool events(Context *ctx, const void *data, const uint32_t *orders, size_t count, double *out) {
    const int32_t *strata = data;
    for (const uint32_t *order = orders; order < orders + count * ROWS; order += ROWS) {
        unsigned seen = 0;
        for (size_t i = 0; i < ROWS; i++)
            seen |= (unsigned)(!strata || strata[order[i]] == strata[i]) << order[i];
        if (seen != (1U << ROWS) - 1)
            return refuse(ctx, "not a permutation within the strata");
        *out++ = order[0] == 0;
        *out++ = order[0] == 2 && order[2] == 0;
        *out++ = 1 - 1e-15 * order[1];
    }
    return true;
}

static void chances(Grouping strata, int threads, size_t batch, double *p) {
    Context ctx = test_context();
    ctx.threads = threads;
    PermutationTest test = {events, strata.ids, 3, batch, 100};
    assert_true(permutation_p(&ctx, (Permutations){strata, DRAWS, 7}, test, (double[]){1, 1, 1}, p));
}

static void orders_are_equally_likely(void **state) {
    (void)state;
    double p[3];
    chances(one_group(ROWS), 2, 16, p);
    assert_close(p[0], 1.0 / 6, 0.05);
    assert_close(p[1], 1.0 / 30, 0.1);
    assert_close(p[2], 1, 0);
    chances((Grouping){ROWS, 3, (int32_t[]){0, 1, 0, 2, 1, 0}}, 2, 16, p);
    assert_close(p[0], 1.0 / 3, 0.03);
    assert_close(p[1], 1.0 / 6, 0.05);
}

static void threads_and_batches_change_nothing(void **state) {
    (void)state;
    double serial[3], parallel[3];
    chances(one_group(ROWS), 1, 1, serial);
    chances(one_group(ROWS), 3, 37, parallel);
    assert_memory_equal(serial, parallel, sizeof serial);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(orders_are_equally_likely),
                                       cmocka_unit_test(threads_and_batches_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
