#include "stats/counts/odds.h"

#include "base/text.h"
#include "frame/builder.h"
#include "numeric/distributions.h"

enum { MOST_RATIOS = 1000000 };

typedef struct {
    const Counts *counts;
    bool correct;
    double critical;
    size_t corrected;
} Odds;

static void add_ratio(Odds *odds, Builder *out, const Layer *layer, const size_t rows[2],
                      const size_t columns[2]) {
    double n[4];
    bool zero = false;
    for (size_t i = 0; i < 4; i++)
        zero |= (n[i] = layer_cell(layer, rows[i / 2], columns[i % 2])) == 0;
    odds->corrected += zero;
    double variance = 0;
    for (size_t i = 0; i < 4; i++) {
        n[i] += zero || odds->correct ? 0.5 : 0;
        variance += 1 / n[i];
        builder_text(out, i < 2 ? counts_level(odds->counts, ROW_FACTOR, rows[i])
                                : counts_level(odds->counts, COLUMN_FACTOR, columns[i - 2]));
    }
    double ratio = n[0] * n[3] / (n[1] * n[2]);
    double margin = odds->critical * sqrt(variance);
    builder_numbers(out, ratio, sqrt(variance), ratio * exp(-margin), ratio * exp(margin));
}

/* `level` starts each line, if it is given. */
static void add_layer(Odds *odds, Builder *out, const Layer *layer, const char *level) {
    size_t rows[2];
    size_t columns[2];
    for (rows[0] = 0; rows[0] < layer->rows; rows[0]++)
        for (rows[1] = rows[0] + 1; rows[1] < layer->rows; rows[1]++)
            for (columns[0] = 0; columns[0] < layer->columns; columns[0]++)
                for (columns[1] = columns[0] + 1; columns[1] < layer->columns; columns[1]++) {
                    if (level)
                        builder_text(out, level);
                    add_ratio(odds, out, layer, rows, columns);
                }
}

static Table *ratios_table(Context *ctx, Odds *odds, bool by_layer) {
    static const char *const names[] = {"row1",  "row2", "column1", "column2",
                                        "ratio", "se",   "lower",   "upper"};
    const Counts *counts = odds->counts;
    g_autoptr(Builder) out = builder_new(ctx, "");
    if (by_layer)
        builder_column(out, counts->names[LAYER_FACTOR], TYPE_FACTOR);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        builder_column(out, names[i], i < 4 ? TYPE_FACTOR : TYPE_NUMBER);
    if (!by_layer)
        add_layer(odds, out, &counts->marginal, NULL);
    for (size_t k = 0; by_layer && k < counts->layer_count; k++)
        add_layer(odds, out, &counts->layers[k], counts_level(counts, LAYER_FACTOR, k));
    return builder_finish(out);
}

static double pairs_among(size_t count) {
    return (double)count * ((double)count - 1) / 2;
}

bool counts_odds(Context *ctx, const Counts *counts, bool correct, double level, Result *result) {
    double count = pairs_among(counts->rows) * pairs_among(counts->columns) * (double)counts->layer_count;
    if (count == 0)
        return refuse(ctx, "an odds ratio needs two rows and two columns; make a table of two factors, each "
                           "with two levels or more");
    if (count > MOST_RATIOS)
        return refuse(
            ctx, "the table has %s odds ratios, and the most is %d; merge levels, or choose some with `if`",
            NUMBER(count), MOST_RATIOS);
    Odds odds = {counts, correct, t_critical(level, INFINITY)};
    bool layered = counts->factor_count == 3;
    TableStyle style = {
        .caption = layered ? arena_printf(result->arena, "Within each level of %s", counts->names[2]) : NULL,
        .headings = arena_printf(result->arena, "se=se of log,%s", interval_headings(result->arena, level)),
        .keys = 1 + layered,
        .own_units = true};
    result_heading(result, "Odds ratios of %s by %s", counts->names[0], counts->names[1]);
    if (!result_show_table(result, "ratios", ratios_table(ctx, &odds, layered), style))
        return false;
    if (layered) {
        style.caption = arena_printf(result->arena, "Summed over %s", counts->names[2]);
        style.keys = 1;
        if (!result_show_table(result, "marginal", ratios_table(ctx, &odds, false), style))
            return false;
    }
    result_note(result, "A ratio is the odds of column1 against column2 in row1, over those in row2.");
    if (correct)
        result_note(result, "0.5 was added to every cell.");
    else if (odds.corrected)
        result_note(result, "0.5 was added to the cells of %zu subtable%s with a zero.", odds.corrected,
                    text_plural(odds.corrected));
    return true;
}
