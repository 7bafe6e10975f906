#include "support/support.h"

#include "numeric/decompose.h"

#include <math.h>

/* Its Gram matrix is [[25, 20], [20, 25]], whose eigenvalues are 45 and 5. */
static const double TALL[] = {3, 4, 0, 0, 5, 0};

static void singular_vectors_rebuild_the_matrix(void **state) {
    (void)state;
    Context ctx = test_context();
    double matrix[6], values[2], left[6], right[4];
    memcpy(matrix, TALL, sizeof matrix);
    assert_true(decompose_singular(&ctx, matrix, 3, 2, values, left, right));
    assert_close(values[0], sqrt(45), 1e-14);
    assert_close(values[1], sqrt(5), 1e-14);
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 2; j++)
            assert_close(left[i] * values[0] * right[j] + left[3 + i] * values[1] * right[2 + j],
                         TALL[3 * j + i], 1e-14);
    assert_true(decompose_singular(&ctx, (double[]){3, 0, 4, 5, 0, 0}, 2, 3, values, NULL, NULL));
    assert_close(values[1], sqrt(5), 1e-14);
}

/* The second difference on three points has eigenvalues 2 + √2, 2 and 2 - √2. */
static void eigenvalues_come_largest_first(void **state) {
    (void)state;
    Context ctx = test_context();
    double matrix[] = {2, NAN, NAN, -1, 2, NAN, 0, -1, 2}, values[2], vectors[6];
    assert_true(decompose_symmetric(&ctx, matrix, 3, 2, values, vectors));
    assert_close(values[0], 2 + sqrt(2), 1e-14);
    assert_close(values[1], 2, 1e-14);
    assert_close(axis_sign(vectors, 3) * vectors[0], -0.5, 1e-14);
    assert_close(axis_sign(vectors + 3, 3) * vectors[3], sqrt(0.5), 1e-14);
}

static void infinities_are_refused(void **state) {
    (void)state;
    Context ctx = test_context();
    double value;
    assert_false(decompose_singular(&ctx, (double[]){1, INFINITY}, 2, 1, &value, NULL, NULL));
    assert_false(decompose_symmetric(&ctx, (double[]){NAN}, 1, 1, &value, NULL));
    error_clear(&ctx.error);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(singular_vectors_rebuild_the_matrix),
                                       cmocka_unit_test(eigenvalues_come_largest_first),
                                       cmocka_unit_test(infinities_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
