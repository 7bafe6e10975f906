/* A sparse factor against dense arithmetic, on patterns that take each of its roads. */
#include "support/support.h"

#include "numeric/linalg.h"
#include "numeric/sparse/sparse.h"

typedef struct {
    size_t leading, rest; /* columns */
    size_t links;         /* of each leading column to the rest */
    bool banded;          /* they lie near each other, which keeps the core sparse */
} Shape;

/* Adds a a' for a vector with two elements, which keeps the matrix positive semidefinite. */
static void link_columns(double *dense, size_t size, size_t i, size_t j, Random *random) {
    double a = random_uniform(random) + 0.1, b = random_uniform(random) - 1.1;
    dense[i * (size + 1)] += a * a;
    dense[j * (size + 1)] += b * b;
    dense[j * size + i] += a * b;
    dense[i * size + j] += a * b;
}

static double *dense_matrix(Arena *arena, Shape shape) {
    size_t size = shape.leading + shape.rest;
    double *dense = arena_make(arena, double, size *size);
    Random random = random_stream(1, size);
    for (size_t j = 0; j < size; j++)
        dense[j * (size + 1)] = 0.5;
    for (size_t i = 0; shape.rest && i < shape.leading; i++)
        for (size_t k = 0; k < (i == 0 && !shape.banded ? 4 * shape.rest : shape.links); k++) {
            size_t j = shape.banded ? (i * shape.rest / shape.leading + k) % shape.rest
                                    : random_below(&random, (uint32_t)shape.rest);
            link_columns(dense, size, i, shape.leading + j, &random);
        }
    return dense;
}

static SparsePattern pattern_of(Arena *arena, const double *dense, Shape shape, double **values) {
    size_t size = shape.leading + shape.rest;
    int64_t *starts = arena_make(arena, int64_t, size + 1), *rows = arena_make(arena, int64_t, size * size),
            count = 0;
    *values = arena_make(arena, double, size *size);
    for (size_t j = 0; j < size; starts[++j] = count)
        for (size_t i = j + 1; i-- > 0;)
            if (dense[j * size + i] != 0) {
                (*values)[count] = dense[j * size + i];
                rows[count++] = (int64_t)i;
            }
    return (SparsePattern){size, starts, rows, shape.leading};
}

static void check_shape(Shape shape) {
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    size_t size = shape.leading + shape.rest;
    double *dense = dense_matrix(arena, shape), *values, want, got;
    SparsePattern pattern = pattern_of(arena, dense, shape, &values);
    for (size_t j = 0; j < size; j++)
        dense[j * (size + 1)] += 1;
    assert_true(linalg_invert_positive(dense, size, &want));

    SparseFactor *factor = sparse_new(&ctx, arena, pattern);
    double *entries = arena_make(arena, double, size *size), *column = arena_make(arena, double, size);
    assert_non_null(factor);
    values[pattern.starts[size - 1]] -= 1e6;
    assert_true(sparse_factorise(&ctx, factor, values, &got) && isnan(got));
    values[pattern.starts[size - 1]] += 1e6;
    assert_true(sparse_factorise(&ctx, factor, values, &got) && sparse_invert(&ctx, factor, entries));
    assert_close(got, want, 1e-10);
    column[size / 2] = 1;
    sparse_solve(factor, column, 1);
    for (size_t j = 0; j < size; j++) {
        assert_close(column[j] - dense[size / 2 * size + j], 0, 1e-10);
        for (int64_t at = pattern.starts[j]; at < pattern.starts[j + 1]; at++)
            assert_close(entries[at] - dense[j * size + (size_t)pattern.rows[at]], 0, 1e-10);
        for (size_t i = 0; i < size; i++)
            assert_false(fabs(sparse_inverse_at(factor, i, j) - dense[j * size + i]) > 1e-10);
    }
}

static void agrees_with_dense_arithmetic(void **state) {
    (void)state;
    static const Shape shapes[] = {
        {30, 0}, {1, 1, 1}, {60, 20, 2, true}, {100, 40, 3}, {120, 300, 70, true}, {150, 450, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        check_shape(shapes[i]);
}

/* Whatever the budget, it is a refusal or a factor, and all is given back. */
static void keeps_to_the_budget(void **state) {
    (void)state;
    g_autoptr(Arena) arena = arena_new();
    Shape shape = {100, 200, 10};
    double *values, log_determinant;
    SparsePattern pattern = pattern_of(arena, dense_matrix(arena, shape), shape, &values);
    bool ok = false;
    size_t limit = 10000;
    for (; !ok; limit += limit / 4) {
        Budget budget = {limit};
        Context ctx = test_context();
        ctx.budget = &budget;
        Arena *own = arena_new();
        SparseFactor *factor = sparse_new(&ctx, own, pattern);
        ok = factor && sparse_factorise(&ctx, factor, values, &log_determinant);
        assert_true(ok != ctx.error.fatal);
        error_clear(&ctx.error);
        arena_free(own);
        assert_int_equal(budget.used, 0);
    }
    assert_true(limit > shape.rest * shape.rest * sizeof(double)); /* CHOLMOD's dense core alone */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_dense_arithmetic),
                                       cmocka_unit_test(keeps_to_the_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
