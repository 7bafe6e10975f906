#include "stats/counts/counts.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "frame/factor.h"
#include "numeric/grouped.h"
#include "stats/counts/sentences.h"

enum { BLOCK_ROWS = 1024 };

const ResultKind counts_kind = {"table of counts", "make one with `table a b`", explain_counts};

/* Works out the margins of `cells`, which it borrows. */
static bool layer_of_cells(Context *ctx, Arena *arena, const double *cells, size_t rows, size_t columns,
                           Layer *layer) {
    double *totals = arena_array(ctx, arena, double, rows + columns);
    if (!totals)
        return false;
    *layer = (Layer){rows, columns, cells, totals, totals + rows, 0};
    for (size_t column = 0; column < columns; column++) {
        for (size_t row = 0; row < rows; row++) {
            totals[row] += layer_cell(layer, row, column);
            totals[rows + column] += layer_cell(layer, row, column);
        }
        layer->total += totals[rows + column];
    }
    return true;
}

bool layer_trim(Context *ctx, Arena *arena, const Layer *layer, const Layer *guide, Layer *trimmed) {
    double *cells = arena_array(ctx, arena, double, layer->rows * layer->columns);
    size_t count = 0;
    size_t columns = 0;
    for (size_t column = 0; cells && column < layer->columns; column++) {
        if (guide->column_totals[column] == 0)
            continue;
        columns++;
        for (size_t row = 0; row < layer->rows; row++)
            if (guide->row_totals[row] > 0)
                cells[count++] = layer_cell(layer, row, column);
    }
    return cells && layer_of_cells(ctx, arena, cells, columns ? count / columns : 0, columns, trimmed);
}

static size_t level_count(const Counts *counts, size_t factor) {
    return factor < counts->factor_count ? (size_t)counts->levels[factor]->count : 1;
}

/* Given the levels and cells, works out the rest. */
static Counts *add_margins(Context *ctx, Arena *arena, Counts *counts) {
    size_t rows = counts->rows = level_count(counts, ROW_FACTOR);
    size_t columns = counts->columns = level_count(counts, COLUMN_FACTOR);
    counts->layer_count = level_count(counts, LAYER_FACTOR);
    Layer *layers = arena_array(ctx, arena, Layer, counts->layer_count);
    double *sums = arena_array(ctx, arena, double, rows *columns);
    if (!(counts->layers = layers) || !sums)
        return NULL;
    counts->whole = true;
    for (size_t k = 0; k < counts->layer_count; k++) {
        const double *cells = counts->cells + k * rows * columns;
        if (!layer_of_cells(ctx, arena, cells, rows, columns, &layers[k]))
            return NULL;
        for (size_t cell = 0; cell < rows * columns; cell++) {
            sums[cell] += cells[cell];
            counts->whole &= cells[cell] == floor(cells[cell]);
        }
    }
    if (!layer_of_cells(ctx, arena, sums, rows, columns, &counts->marginal))
        return NULL;
    if (counts->marginal.total == 0)
        return refuse_null(ctx, "there is nothing to count, as %s",
                           rows ? "every count is 0; check the counts"
                                : "no row has all its values; check `if`, and the missing values");
    if (counts->marginal.total > 0x1p53)
        return refuse_null(ctx, "the counts add up to more than 9e15; check that they are counts");
    return counts;
}

static Levels *numbered_levels(Context *ctx, Arena *arena, size_t count) {
    Levels *levels = arena_own(arena, levels_new(), levels_unref);
    for (size_t i = 0; i < count; i++)
        if (levels_add(ctx, levels, NUMBER((double)i + 1)) == NO_LEVEL)
            return NULL;
    return levels;
}

Counts *counts_of_cells(Context *ctx, Arena *arena, const double *cells, size_t rows, size_t columns) {
    Counts *counts = arena_make(arena, Counts, 1);
    *counts = (Counts){.factor_count = 2,
                       .names = {"row", "column"},
                       .levels = {numbered_levels(ctx, arena, rows), numbered_levels(ctx, arena, columns)},
                       .cells = cells};
    return counts->levels[0] && counts->levels[1] ? add_margins(ctx, arena, counts) : NULL;
}

/* One pass that indexes the cells by the factors' codes. */
typedef struct {
    const int32_t *codes[MOST_FACTORS];
    int32_t strides[MOST_FACTORS]; /* 0 for a factor that is not there */
    size_t cell_count;
    Stripes stripes;
    uint32_t *tallies; /* for each stripe: the rows with a missing value, then each cell */
    size_t tally_room;
    int32_t *row_cells;
} Tally;

/* The cell of each row, or -1. */
VECTORISED static void find_cells(const Tally *tally, Range range, int32_t *restrict cells) {
    const int32_t *a = tally->codes[0] + range.start;
    const int32_t *b = tally->codes[1] + range.start;
    const int32_t *c = tally->codes[2] + range.start;
    int32_t b_stride = tally->strides[1];
    int32_t c_stride = tally->strides[2];
    for (size_t i = 0; i < range.end - range.start; i++)
        cells[i] = (a[i] | b[i] | c[i]) < 0 ? -1 : a[i] + b[i] * b_stride + c[i] * c_stride;
}

static bool tally_stripe(Context *ctx, void *data, size_t index) {
    (void)ctx;
    const Tally *tally = data;
    Range range = stripe_range(tally->stripes, index);
    uint32_t *tallies = tally->tallies + index * tally->tally_room + 1;
    int32_t cells[BLOCK_ROWS];
    for (size_t start = range.start; start < range.end; start += BLOCK_ROWS) {
        size_t count = MIN(BLOCK_ROWS, range.end - start);
        find_cells(tally, (Range){start, start + count}, cells);
        for (size_t i = 0; i < count; i++)
            tallies[cells[i]]++;
    }
    return true;
}

static bool tally_rows(Context *ctx, Tally *tally, size_t rows, double *cells) {
    tally->stripes = stripes_of(rows, CLAMP(rows / (8 * tally->cell_count + 1), 1, MOST_STRIPES));
    tally->tally_room = tally->cell_count + 33; /* no two threads write to one cache line */
    mem_auto uint32_t *tallies = tally->tallies =
        mem_new0(ctx, uint32_t, tally->stripes.count * tally->tally_room);
    if (!tallies || !parallel_for(ctx, tally->stripes.count, (double)rows, tally_stripe, tally))
        return false;
    for (size_t stripe = 0; stripe < tally->stripes.count; stripe++)
        for (size_t cell = 0; cell < tally->cell_count; cell++)
            cells[cell] += tallies[stripe * tally->tally_room + 1 + cell];
    return true;
}

static void find_row_cells(void *data, Range range) {
    const Tally *tally = data;
    find_cells(tally, range, tally->row_cells + range.start);
}

static bool tally_weights(Context *ctx, Tally *tally, size_t rows, const double *weights, double *cells,
                          double *present) {
    mem_auto int32_t *row_cells = tally->row_cells = mem_new(ctx, int32_t, rows);
    return row_cells && parallel_rows(ctx, rows, 1, find_row_cells, tally) &&
           grouped_sums(ctx, (Grouping){rows, tally->cell_count, row_cells}, weights, cells, present);
}

static double cell_count(const Counts *counts) {
    return (double)level_count(counts, 0) * (double)level_count(counts, 1) * (double)level_count(counts, 2);
}

static bool prepare_tally(Context *ctx, Arena *scratch, const Table *factors, bool keep_unused,
                          Counts *counts, Tally *tally) {
    g_assert(factors->count >= 1 && factors->count <= MOST_FACTORS);
    const Column *columns[MOST_FACTORS];
    for (size_t i = 0; i < factors->count; i++) {
        if (!(columns[i] = column_keep(scratch, factor_of(ctx, factors->columns[i]))))
            return false;
        counts->levels[i] = columns[i]->levels;
    }
    bool sparse = !keep_unused && cell_count(counts) > (double)MIN(factors->rows, MOST_CELLS);
    for (size_t i = 0; sparse && i < factors->count; i++) {
        if (!(columns[i] = column_keep(scratch, factor_drop_unused(ctx, columns[i]))))
            return false;
        counts->levels[i] = columns[i]->levels;
    }
    if (cell_count(counts) > MOST_CELLS)
        return refuse(ctx,
                      "the table would have %s cells, and the most is %d; merge levels with `cut` or "
                      "`recode`, or count the combinations that occur with `aggregate`",
                      NUMBER(cell_count(counts)), MOST_CELLS);
    tally->cell_count = 1;
    for (size_t i = 0; i < MOST_FACTORS; i++) {
        tally->codes[i] = columns[i < factors->count ? i : 0]->codes;
        tally->strides[i] = i < factors->count ? (int32_t)tally->cell_count : 0;
        tally->cell_count *= level_count(counts, i);
    }
    return true;
}

/* Keeps the levels that some row has, and packs their cells together. */
static bool drop_unused(Context *ctx, Arena *arena, Counts *counts, const Tally *tally, const double *present,
                        double *cells) {
    g_autoptr(Arena) scratch = arena_new();
    bool *unwanted = arena_array(ctx, scratch, bool, tally->cell_count);
    for (size_t factor = 0; unwanted && factor < counts->factor_count; factor++) {
        size_t count = level_count(counts, factor);
        uint32_t stride = (uint32_t)tally->strides[factor];
        bool *used = arena_array(ctx, scratch, bool, count);
        if (!used)
            return false;
        for (uint32_t cell = 0; cell < tally->cell_count; cell++)
            used[cell / stride % (uint32_t)count] |= present[cell] > 0;
        for (uint32_t cell = 0; cell < tally->cell_count; cell++)
            unwanted[cell] |= !used[cell / stride % (uint32_t)count];
        Levels *levels = arena_own(arena, levels_new(), levels_unref);
        for (size_t level = 0; level < count; level++)
            if (used[level] && levels_add(ctx, levels, counts_level(counts, factor, level)) == NO_LEVEL)
                return false;
        counts->levels[factor] = levels;
    }
    for (size_t cell = 0, kept = 0; unwanted && cell < tally->cell_count; cell++)
        if (!unwanted[cell])
            cells[kept++] = cells[cell];
    return unwanted;
}

Counts *counts_of_rows(Context *ctx, Arena *arena, const Table *factors, const double *weights,
                       bool keep_unused) {
    g_autoptr(Arena) scratch = arena_new();
    Counts *counts = arena_make(arena, Counts, 1);
    counts->factor_count = factors->count;
    Tally tally = {0};
    if (!prepare_tally(ctx, scratch, factors, keep_unused, counts, &tally))
        return NULL;
    double *cells = arena_array(ctx, arena, double, tally.cell_count);
    double *present = weights ? arena_array(ctx, scratch, double, tally.cell_count) : cells;
    if (!(counts->cells = cells) || !present ||
        !(weights ? tally_weights(ctx, &tally, factors->rows, weights, cells, present)
                  : tally_rows(ctx, &tally, factors->rows, cells)))
        return NULL;
    counts->dropped = factors->rows;
    for (size_t cell = 0; cell < tally.cell_count; cell++)
        counts->dropped -= (size_t)present[cell];
    for (size_t i = 0; i < factors->count; i++) {
        counts->names[i] = arena_text(arena, table_name(factors, i));
        arena_own(arena, levels_ref(counts->levels[i]), levels_unref);
    }
    return keep_unused || drop_unused(ctx, arena, counts, &tally, present, cells)
               ? add_margins(ctx, arena, counts)
               : NULL;
}
