/* The fast methods on dissimilarities against their definitions, on random rows of awkward sizes. */
#include "support/support.h"

#include "multivar/linkage.h"
#include "multivar/mantel.h"
#include "multivar/scaling.h"
#include "multivar/stress.h"
#include "numeric/decompose.h"

static const size_t sizes[] = {4, 7, 16, 17, 33, 130};
#define EACH_SIZE(size) for (size_t at_ = 0, size; at_ < G_N_ELEMENTS(sizes) && (size = sizes[at_]); at_++)

static Distances *empty_distances(Context *ctx, Arena *arena, size_t size) {
    g_autoptr(Table) source = table_new(size);
    g_autoptr(Rows) rows = rows_new(ctx, size);
    for (Row row = 0; row < size; row++)
        rows->at[row] = row;
    return distances_new(ctx, arena, source, rows);
}

/* Far from Euclidean. With few `levels`, most are tied. */
static Distances *random_distances(Context *ctx, Arena *arena, size_t size, uint32_t levels, uint64_t seed) {
    Random random = random_stream(seed, size);
    Distances *distances = empty_distances(ctx, arena, size);
    for (size_t k = 0; k < triangle_cells(size); k++)
        distances->triangle.cells[k] = 1 + random_below(&random, levels);
    assert_true(distances_summarise(ctx, distances));
    return distances;
}

static void distances_hold_at_any_scale(void **state) {
    (void)state;
    Context ctx = test_context();
    static const double units[] = {1, 1e300, 1e-300};
    for (size_t u = 0; u < G_N_ELEMENTS(units); u++)
        EACH_SIZE(size) {
            g_autoptr(Arena) arena = arena_new();
            g_autoptr(Table) data = table_new(size);
            double *x = table_add_numbers(&ctx, data, "x"), *y = table_add_numbers(&ctx, data, "y");
            Random random = random_stream(1, size);
            for (size_t i = 0; i < size; i++)
                x[i] = units[u] * random_below(&random, 9), y[i] = units[u] * random_below(&random, 9);
            Triangle square = empty_distances(&ctx, arena, size)->triangle;
            Triangle cube = empty_distances(&ctx, arena, size)->triangle;
            assert_true(dissimilarities_compute(&ctx, data, NULL, measure_named("euclidean"), 0, square));
            assert_true(dissimilarities_compute(&ctx, data, NULL, measure_named("minkowski"), 3, cube));
            for (size_t i = 0; i < size; i++)
                for (size_t j = 0; j < i; j++) {
                    double a = fabs(x[i] - x[j]) / units[u], b = fabs(y[i] - y[j]) / units[u];
                    assert_close(triangle_at(square, i, j) / units[u], hypot(a, b), 1e-14);
                    assert_close(triangle_at(cube, i, j) / units[u], cbrt(a * a * a + b * b * b), 1e-14);
                }
        }
}

/* Between the rows that have each label. */
static double gap_by_definition(Triangle triangle, const uint32_t *labels, uint32_t a, uint32_t b,
                                Linkage linkage) {
    double least = INFINITY, most = 0, sum = 0, count = 0;
    for (size_t i = a; i < triangle.size; i++)
        for (size_t j = b; labels[i] == a && j < triangle.size; j++)
            if (labels[j] == b) {
                double d = triangle_at(triangle, i, j);
                least = fmin(least, d), most = fmax(most, d), sum += d, count++;
            }
    return linkage == LINKAGE_SINGLE ? least : linkage == LINKAGE_COMPLETE ? most : sum / count;
}

static void each_merge_joins_the_closest_clusters(void **state) {
    (void)state;
    enum { SIZE = 23 };
    Context ctx = test_context();
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autoptr(Arena) arena = arena_new();
        const Distances *distances = random_distances(&ctx, arena, SIZE, 1U << seed / 3, seed);
        Linkage linkage = (Linkage)(seed % 3);
        Merge merges[SIZE];
        uint32_t labels[SIZE];
        assert_true(linkage_merges(&ctx, distances, linkage, merges));
        for (uint32_t row = 0; row < SIZE; row++)
            labels[row] = row;
        for (const Merge *merge = merges; merge < merges + SIZE - 1; merge++) {
            uint32_t first = labels[merge->first], second = labels[merge->second];
            assert_int_not_equal(first, second);
            assert_close(merge->height,
                         gap_by_definition(distances->triangle, labels, first, second, linkage), 1e-13);
            for (uint32_t a = 0; a < SIZE; a++)
                for (uint32_t b = 0; labels[a] == a && b < a; b++)
                    assert_true(labels[b] != b || gap_by_definition(distances->triangle, labels, a, b,
                                                                    linkage) > merge->height * (1 - 1e-13));
            for (size_t row = 0; row < SIZE; row++)
                labels[row] = labels[row] == MAX(first, second) ? MIN(first, second) : labels[row];
        }
    }
}

static void check_against_all_eigenvalues(Context *ctx, Arena *arena, const Distances *distances,
                                          size_t dims) {
    size_t size = distances->triangle.size;
    double *centred = arena_make(arena, double, size *size), *means = arena_make(arena, double, size),
           mean = 0;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++) {
            double cell = centred[i * size + j] = -pow(triangle_at(distances->triangle, i, j), 2) / 2;
            means[i] += cell / (double)size;
            mean += cell / (double)(size * size);
        }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            centred[i * size + j] += mean - means[i] - means[j];
    Scaling scaling = {distances, dims};
    assert_true(scaling_classical(ctx, arena, &scaling));
    for (size_t d = 0; d < scaling.dims; d++)
        for (size_t i = 0; i < size; i++) {
            const double *axis = scaling.scores + d * size;
            double image = 0;
            for (size_t j = 0; j < size; j++)
                image += centred[i * size + j] * axis[j];
            assert_close(image / scaling.eigenvalues[d] - axis[i], 0, 1e-8 * distances->max);
        }
    assert_true(decompose_symmetric(ctx, centred, size, size, means, NULL));
    for (size_t d = 0; d < dims; d++)
        assert_close((d < scaling.dims ? scaling.eigenvalues[d] : 0) + means[0], fmax(means[d], 0) + means[0],
                     1e-11);
    assert_int_equal(scaling.indefinite, means[size - 1] < -1e-8 * means[0]);
}

/* Points round a circle have two equal eigenvalues, and no more; points all equally far apart have only equal
 * ones. */
static void classical_scaling_finds_the_largest_eigenvalues(void **state) {
    (void)state;
    Context ctx = test_context();
    EACH_SIZE(size) {
        g_autoptr(Arena) arena = arena_new();
        check_against_all_eigenvalues(&ctx, arena, random_distances(&ctx, arena, size, 100, 2), 2);
        check_against_all_eigenvalues(&ctx, arena, random_distances(&ctx, arena, size, 100, 3), size - 1);
        check_against_all_eigenvalues(&ctx, arena, random_distances(&ctx, arena, size, 1, 4), 3);
        Distances *circle = empty_distances(&ctx, arena, size);
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < i; j++)
                triangle_row(circle->triangle, i)[j] = sin(G_PI * (double)(i - j) / (double)size);
        assert_true(distances_summarise(&ctx, circle));
        check_against_all_eigenvalues(&ctx, arena, circle, 3);
    }
}

/* The fit at i is the greatest, over starts up to i, of the least mean of a stretch from there through i. */
static void pools_match_the_minimax_formula(void **state) {
    (void)state;
    enum { COUNT = 600 };
    Random random = random_stream(5, 0);
    double values[COUNT], sums[COUNT + 1], fit[COUNT];
    uint32_t starts[COUNT + 1];
    for (size_t count = 1; count <= COUNT; count += 1 + count / 3) {
        for (size_t i = 0; i < count; i++)
            values[i] = (double)i + random_below(&random, 1U << count % 9), fit[i] = -INFINITY;
        for (size_t start = 0; start < count; start++) {
            double sum = 0, least = INFINITY;
            for (size_t i = start; i < count; i++)
                sum += values[i];
            for (size_t end = count; end > start; sum -= values[--end]) {
                least = fmin(least, sum / (double)(end - start));
                fit[end - 1] = fmax(fit[end - 1], least);
            }
        }
        Pools pools = {0, starts, sums};
        isotonic_pool(values, count, &pools);
        assert_int_equal(starts[pools.count], count);
        for (size_t k = 0; k < pools.count; k++)
            for (size_t i = starts[k]; i < starts[k + 1]; i++)
                assert_close(pool_mean(&pools, k), fit[i], 1e-13);
    }
}

static void stress_has_the_gradient_that_it_gives(void **state) {
    (void)state;
    enum { SIZE = 40, MOST_DIMS = 4 };
    Context ctx = test_context();
    for (size_t dims = 1; dims <= MOST_DIMS; dims++) {
        g_autoptr(Arena) arena = arena_new();
        Ranking ranking;
        assert_true(ranking_new(&ctx, arena, random_distances(&ctx, arena, SIZE, 1U << 2 * dims, 6)->triangle,
                                &ranking));
        Stress *stress = stress_new(&ctx, arena, &ranking, dims);
        double points[SIZE * MOST_DIMS], gradient[SIZE * MOST_DIMS], spare[SIZE * MOST_DIMS], value, moved;
        Random random = random_stream(7, dims);
        for (size_t k = 0; k < SIZE * dims; k++)
            points[k] = random_uniform(&random);
        for (size_t k = 0; k < SIZE * dims; k += 7) {
            assert_true(stress_evaluate(&ctx, stress, points, &value, gradient));
            points[k] += 1e-7;
            assert_true(stress_evaluate(&ctx, stress, points, &moved, spare));
            assert_close((moved - value) / 1e-7 - gradient[k], 0, 1e-6);
        }
    }
}

static bool permuted_products(Context *ctx, const void *data, const uint32_t *orders, size_t count,
                              double *r) {
    (void)ctx, (void)count;
    const Distances *x = ((const MantelRequest *)data)->distances[0],
                    *y = ((const MantelRequest *)data)->distances[1];
    double xy = 0, xx = 0, yy = 0;
    for (size_t i = 0; i < x->triangle.size; i++)
        for (size_t j = 0; j < i; j++) {
            double a = triangle_at(x->triangle, orders[i], orders[j]) - x->mean;
            double b = triangle_at(y->triangle, i, j) - y->mean;
            xy += a * b, xx += a * a, yy += b * b;
        }
    *r = xy / sqrt(xx * yy);
    return true;
}

static void mantel_matches_plain_loops_on_the_same_permutations(void **state) {
    (void)state;
    Context ctx = test_context();
    EACH_SIZE(size) {
        g_autoptr(Arena) arena = arena_new();
        MantelRequest request = {
            {random_distances(&ctx, arena, size, 9, 8), random_distances(&ctx, arena, size, 9, 9)},
            .count = 2};
        Permutations permutations = {one_group(size), size < 100 ? 1100 : 99, 10};
        PermutationTest plain = {permuted_products, &request, 1, 1};
        double r, p, plain_r, plain_p;
        assert_true(mantel(&ctx, request, permutations, &r, &p));
        assert_true(permutation_observe(&ctx, plain, size, &plain_r));
        assert_true(permutation_p(&ctx, permutations, plain, &plain_r, &plain_p));
        assert_close(r - plain_r, 0, 1e-14);
        assert_close(p, plain_p, 0);
    }
}

static void threads_do_not_change_a_nonmetric_map(void **state) {
    (void)state;
    enum { SIZE = 30 };
    Context ctx = test_context();
    g_autoptr(Arena) arena = arena_new();
    Scaling parallel = {random_distances(&ctx, arena, SIZE, 50, 11), 2, .starts = 5}, serial = parallel;
    assert_true(scaling_nonmetric(&ctx, arena, &parallel, 12));
    ctx.threads = 1;
    assert_true(scaling_nonmetric(&ctx, arena, &serial, 12));
    assert_memory_equal(parallel.scores, serial.scores, sizeof(double[2 * SIZE]));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances_hold_at_any_scale),
                                       cmocka_unit_test(each_merge_joins_the_closest_clusters),
                                       cmocka_unit_test(classical_scaling_finds_the_largest_eigenvalues),
                                       cmocka_unit_test(pools_match_the_minimax_formula),
                                       cmocka_unit_test(stress_has_the_gradient_that_it_gives),
                                       cmocka_unit_test(mantel_matches_plain_loops_on_the_same_permutations),
                                       cmocka_unit_test(threads_do_not_change_a_nonmetric_map)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
