/* Exact and simulated tests of tables, against a plain enumeration of every table with the same margins. */
#include "support/support.h"

#include "numeric/fisher.h"
#include "stats/counts/independence.h"

enum { MOST_SIDE = 5 };

typedef struct {
    Layer observed;
    double cells[MOST_SIDE * MOST_SIDE], rows_left[MOST_SIDE], columns_left[MOST_SIDE];
    double total, as_rare, as_far; /* chances, up to one factor */
} Enumeration;

static double weight_of(const double *cells, size_t count) {
    double weight = 1;
    for (size_t i = 0; i < count; i++)
        weight /= tgamma(cells[i] + 1);
    return weight;
}

static void enumerate(Enumeration *all, size_t cell) {
    Layer table = all->observed;
    size_t count = table.rows * table.columns;
    if (cell == count) {
        table.cells = all->cells;
        double weight = weight_of(all->cells, count);
        all->total += weight;
        all->as_rare += weight <= weight_of(all->observed.cells, count) * (1 + 1e-9) ? weight : 0;
        all->as_far += layer_discrepancy(&table).pearson >= layer_discrepancy(&all->observed).pearson - 1e-9
                           ? weight
                           : 0;
        return;
    }
    double *row = &all->rows_left[cell % table.rows];
    double *column = &all->columns_left[cell / table.rows];
    for (int n = (cell + 1) % table.rows ? 0 : (int)*column; n <= fmin(*row, *column); n++) {
        all->cells[cell] = n;
        *row -= n;
        *column -= n;
        enumerate(all, cell + 1);
        *row += n;
        *column += n;
    }
}

static void small_tables_agree_with_enumeration(void **state) {
    (void)state;
    Context ctx = test_context();
    Random random = random_stream(7, 0);
    for (int trial = 0; trial < 150; trial++) {
        g_autoptr(Arena) arena = arena_new();
        size_t rows = 2 + random_below(&random, 4);
        size_t columns = 2 + random_below(&random, rows > 3 ? 3 : 4);
        double cells[MOST_SIDE * MOST_SIDE] = {0};
        for (size_t i = 0; i < MOST_SIDE; i++)
            cells[i % columns * rows + i % rows]++;
        for (size_t n = 0; n < 130 / (rows * columns); n++)
            cells[random_below(&random, (uint32_t)(rows * columns))]++;
        const Counts *counts = counts_of_cells(&ctx, arena, cells, rows, columns);
        Enumeration all = {counts->marginal};
        memcpy(all.rows_left, all.observed.row_totals, rows * sizeof(double));
        memcpy(all.columns_left, all.observed.column_totals, columns * sizeof(double));
        enumerate(&all, 0);
        double p;
        assert_true(fisher_exact(&ctx, cells, rows, columns, &p));
        assert_close(p, all.as_rare / all.total, 1e-11);
        assert_true(counts_simulate(&ctx, counts, 4000, &random, &p));
        double wanted = all.as_far / all.total;
        assert_true(fabs(p - wanted) <= 4.5 * sqrt(wanted * fmax(1 - wanted, 0) / 4000) + 1e-3);
    }
}

static void any_number_of_threads_gives_the_same_p(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "t = table [[9, 4, 7, 5], [3, 8, 6, 9], [7, 7, 2, 8], [5, 9, 8, 3]], exact; print "
        "t$tests[\"fisher\", \"p\"]",
        "t = table [[90, 70, 81], [73, 88, 69]], simulations=20000; print t$tests[\"simulated\", \"p\"]"};
    g_autoptr(Session) one = session_new((SessionOptions){.threads = 1});
    g_autoptr(Session) three = session_new((SessionOptions){.threads = 3});
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        assert_true(run_for_number(one, scripts[i]) == run_for_number(three, scripts[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_tables_agree_with_enumeration),
        cmocka_unit_test(any_number_of_threads_gives_the_same_p),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
