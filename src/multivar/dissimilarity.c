#include "multivar/dissimilarity.h"

#include "base/simd.h"
#include "base/text.h"
#include "multivar/pair_sums.h"
#include "numeric/grouped.h"

typedef enum { AS_THEY_ARE, AS_PRESENCE, AS_PROFILES, AS_SHARE_OF_RANGE } Preparation;

/* Turns a row's sums into dissimilarities, given its total and those of the other rows. */
typedef void (*Finish)(double *sums, size_t count, double total, const double *totals);

VECTORISED static void over_both_totals(double *sums, size_t count, double total, const double *totals) {
    for (size_t j = 0; j < count; j++)
        sums[j] /= total + totals[j];
}

VECTORISED static void over_union(double *sums, size_t count, double total, const double *totals) {
    for (size_t j = 0; j < count; j++)
        sums[j] /= (total + totals[j] + sums[j]) / 2;
}

VECTORISED static void mean_unshared(double *sums, size_t count, double total, const double *totals) {
    for (size_t j = 0; j < count; j++)
        sums[j] = 1 - (sums[j] / total + sums[j] / totals[j]) / 2;
}

struct Measure {
    const char *name, *title;
    PairSum sum;
    Finish finish;
    Preparation preparation;
    bool of_amounts;    /* no value may be negative */
    uint8_t most_empty; /* rows of zeros that such a measure can take before it is 0/0 */
};

static const Measure measures[] = {
    {"euclidean", "Euclidean distances", root_of_squares, NULL, AS_THEY_ARE},
    {"manhattan", "Manhattan distances", sum_gaps, NULL, AS_THEY_ARE},
    {"minkowski", "Minkowski distances", root_of_powers, NULL, AS_THEY_ARE},
    {"canberra", "Canberra dissimilarities", mean_relative_gap, NULL, AS_THEY_ARE, true, 1},
    {"bray", "Bray-Curtis dissimilarities", sum_gaps, over_both_totals, AS_THEY_ARE, true, 1},
    {"kulczynski", "Kulczynski dissimilarities", sum_lessers, mean_unshared, AS_THEY_ARE, true, 0},
    {"chisq", "Chi-square distances", root_of_squares, NULL, AS_PROFILES, true, 0},
    {"jaccard", "Jaccard dissimilarities", sum_gaps, over_union, AS_PRESENCE, true, 1},
    {"sorensen", "Sorensen dissimilarities", sum_gaps, over_both_totals, AS_PRESENCE, true, 1},
    {"gower", "Gower dissimilarities", mean_capped_gap, NULL, AS_SHARE_OF_RANGE},
};

const char *measure_name_at(size_t index) {
    return index < G_N_ELEMENTS(measures) ? measures[index].name : NULL;
}

const Measure *measure_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        if (text_equal(measures[i].name, name))
            return &measures[i];
    return NULL;
}

const char *measure_title(const Measure *measure) {
    return measure->title;
}

bool measure_is_euclidean(const Measure *measure) {
    return measure->sum == root_of_squares;
}

bool measure_has_power(const Measure *measure) {
    return measure->sum == root_of_powers;
}

bool measure_takes_anything(const Measure *measure) {
    return measure->preparation == AS_SHARE_OF_RANGE;
}

size_t measure_empty_row(const Measure *measure, const Table *data) {
    for (size_t row = 0; measure->most_empty && row < data->rows; row++) {
        size_t column = 0;
        while (column < data->count && data->columns[column]->numbers[row] == 0)
            column++;
        if (column == data->count)
            return row;
    }
    return NO_ROW;
}

typedef struct {
    Arena *arena;
    const Table *data;
    const Column *names;
    const Measure *measure;
    double power;
    double *totals, grand_total;
    double *panels;
    Triangle triangle;
} Job;

static double *cell_of(const Job *job, size_t row, size_t column) {
    return job->panels + (row / PANEL_ROWS * job->data->count + column) * PANEL_ROWS + row % PANEL_ROWS;
}

static bool total_amounts(Context *ctx, Job *job) {
    const Table *data = job->data;
    for (size_t column = 0; column < data->count; column++)
        for (size_t row = 0; row < data->rows; row++) {
            double x = data->columns[column]->numbers[row];
            if (x < 0)
                return refuse(ctx,
                              "`%s` is %s in %s, and %s need amounts that are not negative; correct it, or "
                              "use method=euclidean or gower",
                              table_name(data, column), NUMBER(x), row_called(job->arena, job->names, row),
                              job->measure->title);
            job->totals[row] += job->measure->preparation == AS_PRESENCE ? x > 0 : x;
        }
    for (size_t row = 0; row < data->rows; row++)
        job->grand_total += job->totals[row];
    return isfinite(job->grand_total) ||
           refuse(ctx, "the amounts are too large to add up; divide them all by a constant");
}

static bool check_empty_rows(Context *ctx, const Job *job) {
    const char *earlier = NULL;
    for (size_t row = 0; row < job->data->rows; row++) {
        if (job->totals[row] > 0)
            continue;
        const char *mention = row_called(job->arena, job->names, row);
        if (earlier || job->measure->most_empty == 0)
            return refuse(ctx,
                          "%s %s all zeros, which makes %s 0/0; leave such rows out with `if rowsum(COLUMNS) "
                          "> 0`",
                          earlier ? arena_printf(job->arena, "%s and %s", earlier, mention) : mention,
                          earlier ? "are" : "is", job->measure->title);
        earlier = mention;
    }
    return true;
}

/* Codes that differ do so by at least 1, at which Gower's terms are capped. */
static void pack_factor(const Job *job, size_t column) {
    const int32_t *codes = job->data->columns[column]->codes;
    for (size_t row = 0; row < job->data->rows; row++)
        *cell_of(job, row, column) = codes[row] == NO_LEVEL ? NAN : (double)codes[row];
}

static void pack_numbers(const Job *job, size_t column) {
    const double *x = job->data->columns[column]->numbers;
    size_t rows = job->data->rows;
    Preparation preparation = job->measure->preparation;
    double low = 0, unit = 0;
    if (preparation == AS_SHARE_OF_RANGE) {
        ArrayExtremes extremes = array_extremes(x, rows);
        low = extremes.low / 2; /* halves, since a whole range may overflow */
        unit = extremes.high / 2 - low;
    } else if (preparation == AS_PROFILES) {
        unit = sqrt(array_summary(x, rows).mean * (double)rows) / sqrt(job->grand_total);
    }
    unit = unit > 0 ? unit : 1;
    for (size_t row = 0; row < rows; row++)
        *cell_of(job, row, column) = preparation == AS_THEY_ARE   ? x[row]
                                     : preparation == AS_PRESENCE ? x[row] > 0
                                     : preparation == AS_PROFILES ? x[row] / job->totals[row] / unit
                                                                  : (x[row] / 2 - low) / unit;
}

/* The rows of one panel against all earlier rows. The longest tasks come first. */
static bool fill_panel(Context *ctx, void *data, size_t index) {
    (void)ctx;
    const Job *job = data;
    size_t size = job->triangle.size, start = ((size - 1) / PANEL_ROWS - index) * PANEL_ROWS;
    size_t end = MIN(start + PANEL_ROWS, size);
    PairTile tile = {.columns = job->data->count, .power = job->power};
    for (size_t j = 0; j < end; j += PANEL_ROWS)
        for (size_t i = start; i < end; i += TILE_ROWS) {
            tile.left = cell_of(job, i, 0);
            tile.right = cell_of(job, j, 0);
            job->measure->sum(&tile);
            for (size_t row = i; row < MIN(i + TILE_ROWS, end); row++) {
                double *cells = triangle_row(job->triangle, row) + j;
                if (j < start)
                    memcpy(cells, tile.values[row - i], sizeof *tile.values);
                else
                    memcpy(cells, tile.values[row - i], (row - j) * sizeof *cells);
            }
        }
    for (size_t row = start; job->measure->finish && row < end; row++)
        job->measure->finish(triangle_row(job->triangle, row), row, job->totals[row], job->totals);
    return true;
}

bool dissimilarities_compute(Context *ctx, const Table *data, const Column *names, const Measure *measure,
                             double power, Triangle triangle) {
    if (measure_has_power(measure) && (power == 1 || power == 2))
        measure = measure_named(power == 1 ? "manhattan" : "euclidean");
    g_autoptr(Arena) arena = arena_new();
    size_t panels = (data->rows + PANEL_ROWS - 1) / PANEL_ROWS;
    Job job = {arena, data, names, measure, power, .triangle = triangle};
    if (!(job.totals = arena_array(ctx, arena, double, data->rows)) ||
        (job.measure->of_amounts && !(total_amounts(ctx, &job) && check_empty_rows(ctx, &job))) ||
        !(job.panels = arena_array(ctx, arena, double, panels *PANEL_ROWS * data->count)))
        return false;
    for (size_t column = 0; column < data->count; column++)
        (data->columns[column]->type == TYPE_FACTOR ? pack_factor : pack_numbers)(&job, column);
    double work = (double)triangle_cells(data->rows) * (1 + 0.1 * (double)data->count);
    return parallel_for(ctx, panels, work, fill_panel, &job);
}
