#include "stats/counts/cross_table.h"

#include "stats/counts/independence.h"

/* The row or column after the last is the margin. */
static double count_at(const Layer *layer, size_t row, size_t column) {
    if (row == layer->rows)
        return column == layer->columns ? layer->total : layer->column_totals[column];
    return column == layer->columns ? layer->row_totals[row] : layer_cell(layer, row, column);
}

static double content_at(const Counts *counts, CrossContent content, size_t row, size_t column, size_t k) {
    const Layer *layer = &counts->layers[k];
    double count = count_at(layer, row, column);
    switch (content) {
    case CROSS_COUNTS:
        return count;
    case CROSS_EXPECTED:
        return layer_expected(layer, row, column);
    case CROSS_RESIDUALS:
        return counts_cell_fit(counts, row, column, k).adjusted;
    default:
        return 100 * count /
               count_at(layer, content == CROSS_ROW_PERCENT ? row : layer->rows,
                        content == CROSS_COLUMN_PERCENT ? column : layer->columns);
    }
}

static const char *level_or_total(const Counts *counts, size_t factor, size_t level) {
    return level < (size_t)counts->levels[factor]->count ? counts_level(counts, factor, level) : "Total";
}

static bool add_key(Context *ctx, Table *table, const Counts *counts, size_t factor, size_t height) {
    size_t count = (size_t)counts->levels[factor]->count;
    g_autoptr(Levels) levels = levels_copy(ctx, counts->levels[factor]);
    bool has_total = factor != LAYER_FACTOR && height > count;
    int32_t total = levels && has_total ? levels_add(ctx, levels, "Total") : 0;
    Column *key = levels && total != NO_LEVEL ? column_new_factor(ctx, levels, table->rows) : NULL;
    for (size_t line = 0; key && line < table->rows; line++) {
        size_t level = factor == LAYER_FACTOR ? line / height : line % height;
        key->codes[line] = level < count ? (int32_t)level : total;
    }
    return table_add(ctx, table, counts->names[factor], key);
}

bool cross_table_show(Context *ctx, const Counts *counts, CrossContent content, Result *result) {
    static const char *const captions[] = {"Percent of each row",
                                           "Percent of each column",
                                           "Percent of the total",
                                           NULL,
                                           "Expected counts, if independent",
                                           "Adjusted residuals (beyond ±2 is unusual)"};
    bool margins = content <= CROSS_COUNTS;
    size_t height = counts->rows + margins;
    g_autoptr(Table) table = table_new(height * counts->layer_count);
    if ((counts->factor_count == 3 && !add_key(ctx, table, counts, LAYER_FACTOR, height)) ||
        !add_key(ctx, table, counts, ROW_FACTOR, height))
        return false;
    for (size_t column = 0; column < counts->columns + margins; column++) {
        Column *cells = column_new(ctx, TYPE_NUMBER, table->rows);
        for (size_t line = 0; cells && line < table->rows; line++)
            cells->numbers[line] = content_at(counts, content, line % height, column, line / height);
        if (!table_add(ctx, table, level_or_total(counts, COLUMN_FACTOR, column), cells))
            return false;
    }
    TableStyle style = {.caption = captions[content],
                        .keys = counts->factor_count - 1,
                        .total_row = margins,
                        .spanner = counts->names[COLUMN_FACTOR],
                        .total_column = margins,
                        .each_group = true};
    return result_show_table(result, NULL, g_steal_pointer(&table), style);
}

bool frequency_table_show(Context *ctx, const Counts *counts, Result *result) {
    g_autoptr(Table) table = table_new(counts->rows + 1);
    if (!add_key(ctx, table, counts, ROW_FACTOR, table->rows))
        return false;
    double *count = table_add_numbers(ctx, table, "count"),
           *percent = table_add_numbers(ctx, table, "percent");
    double *expected = table_add_numbers(ctx, table, "expected");
    double *residual = table_add_numbers(ctx, table, "residual");
    if (!count || !percent || !expected || !residual)
        return false;
    double total = counts->marginal.total;
    for (size_t row = 0; row < counts->rows; row++) {
        CellFit fit = counts_cell_fit(counts, row, 0, 0);
        count[row] = fit.observed;
        percent[row] = 100 * fit.observed / total;
        expected[row] = fit.expected;
        residual[row] = fit.adjusted;
    }
    count[counts->rows] = expected[counts->rows] = total;
    percent[counts->rows] = 100;
    return result_show_table(result, NULL, g_steal_pointer(&table),
                             (TableStyle){.total_row = true, .each_group = true});
}
