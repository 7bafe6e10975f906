#include "stats/counts/independence.h"

#include "base/parallel.h"
#include "numeric/draws.h"
#include "numeric/hypergeometric.h"

#include <string.h>

static double pearson_term(double observed, double expected) {
    return expected > 0 ? (observed - expected) * (observed - expected) / expected : 0;
}

static void add_cell(Discrepancy *sum, double observed, double expected) {
    if (expected == 0)
        return;
    double gap = observed - expected;
    double corrected = fmax(fabs(gap) - 0.5, 0);
    sum->pearson += pearson_term(observed, expected);
    sum->yates += corrected * corrected / expected;
    /* The gaps sum to 0; taking each from its own term leaves nothing large to cancel. */
    double log_ratio = fabs(gap) < expected / 2 ? log1p(gap / expected) : log(observed / expected);
    sum->likelihood_ratio += 2 * fmax((observed > 0 ? observed * log_ratio : 0) - gap, 0);
    sum->cells++;
    sum->small_cells += expected < 5 - 1e-9;
}

static double free_totals(const double *totals, size_t count) {
    double filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += totals[i] > 0;
    return fmax(filled - 1, 0);
}

static void add_layer(Discrepancy *sum, const Layer *layer) {
    for (size_t column = 0; column < layer->columns; column++)
        for (size_t row = 0; row < layer->rows; row++)
            add_cell(sum, layer_cell(layer, row, column), layer_expected(layer, row, column));
    sum->df +=
        free_totals(layer->row_totals, layer->rows) * free_totals(layer->column_totals, layer->columns);
}

Discrepancy layer_discrepancy(const Layer *layer) {
    Discrepancy sum = {0};
    add_layer(&sum, layer);
    return sum;
}

Discrepancy counts_discrepancy(const Counts *counts) {
    Discrepancy sum = {0};
    if (counts->shares) {
        for (size_t row = 0; row < counts->rows; row++)
            add_cell(&sum, counts->cells[row], counts->shares[row] * counts->marginal.total);
        sum.df = (double)counts->rows - 1;
    } else {
        for (size_t k = 0; k < counts->layer_count; k++)
            add_layer(&sum, &counts->layers[k]);
    }
    return sum;
}

CellFit counts_cell_fit(const Counts *counts, size_t row, size_t column, size_t layer) {
    const Layer *in = &counts->layers[layer];
    double total = in->total;
    double observed = layer_cell(in, row, column);
    double expected = counts->shares ? counts->shares[row] * total : layer_expected(in, row, column);
    double variance = counts->shares ? 1 - counts->shares[row]
                                     : (total - in->row_totals[row]) * (total - in->column_totals[column]) /
                                           (total * total);
    double pearson = (observed - expected) / sqrt(expected);
    return (CellFit){observed, expected, pearson, variance > 0 ? pearson / sqrt(variance) : NAN};
}

static bool add_factor_columns(Context *ctx, Table *table, const Counts *counts) {
    for (size_t factor = 0, stride = 1; factor < counts->factor_count; factor++) {
        size_t count = (size_t)counts->levels[factor]->count;
        Column *column = column_new_factor(ctx, counts->levels[factor], table->rows);
        for (size_t cell = 0; column && cell < table->rows; cell++)
            column->codes[cell] = (int32_t)(cell / stride % count);
        if (!table_add(ctx, table, counts->names[factor], column))
            return false;
        stride *= count;
    }
    return true;
}

Table *counts_cells_table(Context *ctx, const Counts *counts) {
    static const char *const names[] = {"observed", "expected",    "pearson",
                                        "adjusted", "row_percent", "column_percent"};
    g_autoptr(Table) table = table_new(counts->rows * counts->columns * counts->layer_count);
    double *out[G_N_ELEMENTS(names)];
    if (!add_factor_columns(ctx, table, counts))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!table_add(ctx, table, names[i], column_new(ctx, TYPE_NUMBER, table->rows)))
            return NULL;
        out[i] = table->columns[table->count - 1]->numbers;
    }
    for (size_t k = 0, cell = 0; k < counts->layer_count; k++)
        for (size_t column = 0; column < counts->columns; column++)
            for (size_t row = 0; row < counts->rows; row++, cell++) {
                CellFit fit = counts_cell_fit(counts, row, column, k);
                out[0][cell] = fit.observed;
                out[1][cell] = fit.expected;
                out[2][cell] = fit.pearson;
                out[3][cell] = fit.adjusted;
                out[4][cell] = 100 * fit.observed / counts->layers[k].row_totals[row];
                out[5][cell] = 100 * fit.observed / counts->layers[k].column_totals[column];
            }
    return g_steal_pointer(&table);
}

typedef struct {
    const Counts *counts;
    LogFactorials factorials;
    uint64_t key;
    size_t simulations, batch;
    double threshold;
    atomic_size_t as_large;
} Simulation;

/* `left` is scratch space, one for each row. */
static double random_layer_statistic(const Layer *layer, Random *random, LogFactorials factorials,
                                     double *left) {
    memcpy(left, layer->row_totals, layer->rows * sizeof *left);
    double statistic = 0;
    double unplaced = layer->total;
    for (size_t column = 0; column < layer->columns; column++) {
        Urn urn = {.unmarked = unplaced, .drawn = layer->column_totals[column]};
        unplaced -= urn.drawn;
        for (size_t row = 0; row < layer->rows; row++) {
            urn.marked = left[row];
            urn.unmarked -= left[row];
            double cell = hypergeometric_draw(random, urn, factorials);
            left[row] -= cell;
            urn.drawn -= cell;
            statistic += pearson_term(cell, layer_expected(layer, row, column));
        }
    }
    return statistic;
}

static double random_shares_statistic(const Counts *counts, Random *random) {
    double statistic = 0;
    double unplaced = counts->marginal.total;
    double share_left = 1;
    for (size_t row = 0; row < counts->rows; row++) {
        double share = counts->shares[row];
        Distribution binomial = {DISTRIBUTION_BINOMIAL, unplaced, share / fmax(share_left, share)};
        double cell = row + 1 < counts->rows ? draw_one(random, binomial) : unplaced;
        statistic += pearson_term(cell, share * counts->marginal.total);
        unplaced -= cell;
        share_left -= share;
    }
    return statistic;
}

static bool simulate_batch(Context *ctx, void *data, size_t index) {
    Simulation *simulation = data;
    const Counts *counts = simulation->counts;
    mem_auto double *left = mem_new(ctx, double, counts->rows);
    size_t end = MIN((index + 1) * simulation->batch, simulation->simulations);
    size_t as_large = 0;
    for (size_t replicate = index * simulation->batch; left && replicate < end; replicate++) {
        Random random = random_stream(simulation->key, replicate);
        double statistic = counts->shares ? random_shares_statistic(counts, &random) : 0;
        for (size_t k = 0; !counts->shares && k < counts->layer_count; k++)
            statistic += random_layer_statistic(&counts->layers[k], &random, simulation->factorials, left);
        as_large += statistic >= simulation->threshold;
    }
    simulation->as_large += as_large;
    return left;
}

bool counts_simulate(Context *ctx, const Counts *counts, size_t simulations, Random *random, double *p) {
    g_autoptr(Arena) arena = arena_new();
    double cells = (double)(counts->rows * counts->columns * counts->layer_count);
    double work = 50 * cells + 4 * sqrt(cells * counts->marginal.total);
    Simulation simulation = {.counts = counts,
                             .key = random_bits(random),
                             .simulations = simulations,
                             .batch = (size_t)ceil(1e5 / work),
                             .threshold = counts_discrepancy(counts).pearson * (1 - 1e-11) - 1e-20};
    if (!log_factorials_up_to(ctx, arena, counts->marginal.total, &simulation.factorials) ||
        !parallel_for(ctx, (simulations + simulation.batch - 1) / simulation.batch,
                      work * (double)simulations, simulate_batch, &simulation))
        return false;
    *p = (1.0 + (double)simulation.as_large) / (1.0 + (double)simulations);
    return true;
}
