#include "stats/counts/posthoc.h"

#include "base/text.h"
#include "frame/builder.h"
#include "numeric/distributions.h"
#include "stats/counts/independence.h"

enum { MOST_COMPARED_ROWS = 2000 };

/* `scratch` has three places for each column. */
static Discrepancy compare_rows(const Layer *layer, size_t a, size_t b, double *scratch) {
    double *column_totals = scratch + 2 * layer->columns;
    double row_totals[] = {layer->row_totals[a], layer->row_totals[b]};
    for (size_t column = 0; column < layer->columns; column++) {
        scratch[2 * column] = layer_cell(layer, a, column);
        scratch[2 * column + 1] = layer_cell(layer, b, column);
        column_totals[column] = scratch[2 * column] + scratch[2 * column + 1];
    }
    return layer_discrepancy(
        &(Layer){2, layer->columns, scratch, row_totals, column_totals, row_totals[0] + row_totals[1]});
}

static Table *pairs_table(Context *ctx, const Counts *counts, size_t *doubtful) {
    const Layer *layer = &counts->marginal;
    g_autoptr(Builder) pairs = builder_new(ctx, "a:text b:text statistic df p");
    mem_auto double *scratch = mem_new(ctx, double, 3 * layer->columns);
    for (size_t a = 0; a < layer->rows; a++) {
        if (!scratch || !context_progress(ctx, a, layer->rows))
            return NULL;
        for (size_t b = a + 1; b < layer->rows; b++) {
            if (layer->row_totals[a] == 0 || layer->row_totals[b] == 0)
                continue;
            Discrepancy test = compare_rows(layer, a, b, scratch);
            *doubtful += 5 * test.small_cells > test.cells;
            builder_text(pairs, counts_level(counts, ROW_FACTOR, a));
            builder_text(pairs, counts_level(counts, ROW_FACTOR, b));
            builder_numbers(pairs, test.pearson, test.df, chisq_upper(test.pearson, test.df));
        }
    }
    return builder_finish(pairs);
}

bool counts_posthoc(Context *ctx, const Counts *counts, Adjustment adjustment, Result *result) {
    if (counts->factor_count != 2)
        return refuse(
            ctx, "`posthoc` needs a table of two factors, and this one has %zu; make one with `table a b`",
            counts->factor_count);
    if (counts->rows < 2 || counts->rows > MOST_COMPARED_ROWS)
        return refuse(
            ctx,
            "`posthoc` compares from 2 to %d rows, and `%s` has %zu; put another factor first in `table`",
            MOST_COMPARED_ROWS, counts->names[ROW_FACTOR], counts->rows);
    size_t doubtful = 0;
    g_autoptr(Table) pairs = pairs_table(ctx, counts, &doubtful);
    double *adjusted = pairs ? table_add_numbers(ctx, pairs, "p_adjusted") : NULL;
    if (!adjusted ||
        !adjust_p_values(ctx, adjustment, table_column(pairs, "p")->numbers, pairs->rows, adjusted))
        return false;
    result_heading(result, "Each two levels of %s, compared on %s", counts->names[0], counts->names[1]);
    if (doubtful)
        result_warn(
            result, "small_expected",
            "In %zu comparison%s of %zu, over a fifth of the expected counts are below 5, so p may be "
            "off; test those two rows alone with `table ... if ..., exact`.",
            doubtful, text_plural(doubtful), pairs->rows);
    TableStyle style = {.keys = 2,
                        .headings = adjustment == ADJUST_HOLM ? "statistic=χ²,p_adjusted=p (Holm)"
                                                              : "statistic=χ²,p_adjusted=p (Bonferroni)"};
    return result_show_table(result, "pairs", g_steal_pointer(&pairs), style);
}
