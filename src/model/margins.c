/* The grid of all the factors' levels can be vast. But the mean of a term's columns depends only on the
 * term's own predictors, so each term has a small grid of its own, and those are stacked. */
#include "model/margins.h"

#include "model/span.h"

enum { OUTER, INNER, SETTINGS };
enum { MOST_IN_WHOLE_GRID = 1000000 };

typedef struct {
    const Margins *margins;
    Setting settings[SETTINGS];
    size_t term_count;
    size_t *starts; /* of each term's grid, of the offsets', and of the end. Row 0 serves those with none. */
    const Design *design;
    double *row; /* of the design */
    size_t term; /* that the pass has reached */
    MarginalRows *out;
} Grids;

bool margins_start(Context *ctx, Arena *arena, const Model *model, Margins *margins) {
    *margins = (Margins){{ctx, arena, model}, predictors_of(ctx, arena, model)};
    return margins->predictors &&
           (model->rank >= model->count || (margins->blind = span_blind_direction(ctx, arena, model)));
}

static const Column *values_of(const Grids *grids, const Predictor *predictor) {
    for (int s = 0; s < SETTINGS; s++)
        if (grids->settings[s].predictor == predictor)
            return grids->settings[s].values;
    return predictor->typical;
}

/* The rows in a term's grid or, given a predictor of it, how many pass before that one changes. 0 for a
 * predictor that the term does not have. */
static double grid_run(const Grids *grids, size_t term, const Predictor *predictor) {
    const Predictors *predictors = grids->margins->predictors;
    PredictorSet set = predictors->of_term[term];
    double run = 1;
    for (size_t i = 0; i < set.count; i++) {
        if (&predictors->each[set.at[i]] == predictor)
            return run;
        run *= (double)values_of(grids, &predictors->each[set.at[i]])->length;
    }
    return predictor ? 0 : run;
}

static bool lay_out(Context *ctx, Arena *arena, Grids *grids) {
    grids->starts = arena_make(arena, size_t, grids->term_count + 2);
    grids->starts[0] = 1;
    for (size_t t = 0; t <= grids->term_count; t++) {
        double rows = grid_run(grids, t, NULL);
        if (!rows_allowed(ctx, (double)grids->starts[t] + rows))
            return false;
        grids->starts[t + 1] = grids->starts[t] + (rows > 1 ? (size_t)rows : 0);
    }
    return true;
}

static Table *stacked_grids(Context *ctx, const Grids *grids) {
    const Predictors *predictors = grids->margins->predictors;
    g_autoptr(Table) table = table_new(grids->starts[grids->term_count + 1]);
    for (size_t k = 0; k < predictors->count; k++) {
        const Predictor *predictor = &predictors->each[k];
        const Column *values = values_of(grids, predictor);
        g_autoptr(Rows) picks = rows_new(ctx, table->rows);
        if (!picks)
            return NULL;
        memset(picks->at, 0, table->rows * sizeof *picks->at);
        for (size_t t = 0; values->length > 1 && t <= grids->term_count; t++) {
            size_t run = (size_t)grid_run(grids, t, predictor);
            for (size_t row = grids->starts[t]; run && row < grids->starts[t + 1]; row++)
                picks->at[row] = (Row)((row - grids->starts[t]) / run % values->length);
        }
        if (!table_set(ctx, table, predictor->name, column_take(ctx, values, picks)))
            return NULL;
    }
    return g_steal_pointer(&table);
}

/* The means that one row of a term's grid counts towards, and its weight in each. */
typedef struct {
    Range of[SETTINGS];
    double weight;
} Share;

static Share share_of(const Grids *grids, size_t term, size_t row) {
    Share share = {.weight = 1 / grid_run(grids, term, NULL)};
    for (int s = 0; s < SETTINGS; s++) {
        Setting setting = grids->settings[s];
        size_t size = setting_size(setting);
        size_t run = setting.predictor ? (size_t)grid_run(grids, term, setting.predictor) : 0;
        share.of[s] = run ? (Range){row / run % size, row / run % size + 1} : (Range){0, size};
        share.weight *= run ? (double)size : 1;
    }
    return share;
}

static void spread(const Grids *grids, Share share, double value, double *means, size_t stride) {
    size_t inner_size = setting_size(grids->settings[INNER]);
    for (size_t outer = share.of[OUTER].start; value != 0 && outer < share.of[OUTER].end; outer++)
        for (size_t inner = share.of[INNER].start; inner < share.of[INNER].end; inner++)
            means[(outer * inner_size + inner) * stride] += share.weight * value;
}

static void add_row(const Grids *grids, size_t term, size_t row_in_term, size_t row) {
    const Design *design = grids->design;
    Share share = share_of(grids, term, row_in_term);
    if (term == grids->term_count) {
        spread(grids, share, design->frame->offset ? design->frame->offset[row] : 0, grids->out->offsets, 1);
        return;
    }
    for (size_t j = design->term_starts[term]; j < design->term_starts[term + 1]; j++)
        spread(grids, share, grids->row[j], grids->out->rows + j, design->matrix.columns);
}

static void read_row(const TallMatrix *matrix, const TallBlock *block, size_t i, double *row) {
    memset(row, 0, matrix->columns * sizeof *row);
    for (size_t j = 0; j < matrix->dense_count; j++)
        row[tall_dense_column(matrix, j)] = block->dense[j][i];
    for (size_t s = 0; s < matrix->slot_count; s++) {
        const Slot *slot = &matrix->slots[s];
        const size_t *starts = slot->starts + block->cells[s][i];
        for (size_t at = starts[0]; at < starts[1]; at++)
            row[slot->entries[at].column] +=
                slot->entries[at].weight * (slot->scaled ? block->scales[s][i] : 1);
    }
}

static void add_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    Grids *grids = data;
    for (size_t i = 0; i < block->count; i++) {
        size_t row = block->start + i;
        read_row(&grids->design->matrix, block, i, grids->row);
        for (size_t t = 0; row == 0 && t <= grids->term_count; t++)
            if (grids->starts[t] == grids->starts[t + 1])
                add_row(grids, t, 0, 0);
        while (row >= grids->starts[grids->term + 1])
            grids->term++;
        if (row > 0)
            add_row(grids, grids->term, row - grids->starts[grids->term], row);
    }
}

/* Takes over the caller's reference, and fails on NULL. */
static const Design *design_on_grid(const Margins *margins, Arena *arena, Table *grid) {
    Context *ctx = margins->combiner.ctx;
    Scope scope = {ctx, arena, .table = table_keep(arena, grid)};
    const ModelFrame *frame = grid ? frame_replay(&scope, arena, &margins->predictors->frame) : NULL;
    if (frame && frame->count < grid->rows)
        return refuse_null(ctx,
                           "a term of the model has no finite value where its columns are at their means; "
                           "choose values with `predict, at=[...]`");
    return frame ? model_design_on(ctx, arena, margins->combiner.model, frame) : NULL;
}

const Design *margins_whole_grid(const Margins *margins, Arena *arena, Setting outer, Setting inner) {
    Context *ctx = margins->combiner.ctx;
    const Predictors *predictors = margins->predictors;
    Grids grids = {margins, {outer, inner}};
    double size = 1;
    for (size_t k = 0; k < predictors->count; k++)
        size *= (double)values_of(&grids, &predictors->each[k])->length;
    if (size > MOST_IN_WHOLE_GRID)
        return refuse_null(
            ctx,
            "the factors' levels have %s combinations to average over, and %d is the most; choose "
            "values with `predict, at=[...]`",
            NUMBER(size), MOST_IN_WHOLE_GRID);
    g_autoptr(Table) grid = table_new((size_t)size);
    for (size_t k = 0, others = 1; k < predictors->count; k++) {
        const Predictor *predictor = &predictors->each[k];
        const char *name = predictor->name;
        const Column *values = values_of(&grids, predictor);
        size_t run =
            grid->rows / setting_size(outer) / (predictor == outer.predictor ? 1 : setting_size(inner));
        if (predictor != outer.predictor && predictor != inner.predictor) {
            run = others;
            others *= values->length;
        }
        g_autoptr(Rows) picks = rows_new(ctx, grid->rows);
        for (size_t row = 0; picks && row < grid->rows; row++)
            picks->at[row] = (Row)(row / run % values->length);
        if (!picks || !table_set(ctx, grid, name, column_take(ctx, values, picks)))
            return NULL;
    }
    return design_on_grid(margins, arena, g_steal_pointer(&grid));
}

bool margins_rows(const Margins *margins, Setting outer, Setting inner, MarginalRows *out) {
    Context *ctx = margins->combiner.ctx;
    const Model *model = margins->combiner.model;
    size_t p = model->design->matrix.columns, count = setting_size(outer) * setting_size(inner);
    g_autoptr(Arena) arena = arena_new();
    *out = (MarginalRows){count, arena_array(ctx, margins->combiner.arena, double, count *p),
                          arena_array(ctx, margins->combiner.arena, double, count)};
    Grids grids = {margins,
                   {outer, inner},
                   model->frame->formula.term_count,
                   .row = arena_make(arena, double, p),
                   .out = out};
    if (!out->rows || !out->offsets || !lay_out(ctx, arena, &grids))
        return false;
    if (!(grids.design = design_on_grid(margins, arena, stacked_grids(ctx, &grids))))
        return false;
    for (size_t i = 0; grids.design->matrix.intercept && i < count; i++)
        out->rows[i * p] = 1;
    return tall_pass(
        ctx, &grids.design->matrix,
        (TallPass){stripes_of(grids.design->matrix.rows, 1), .visit = add_block, .data = &grids});
}

size_t margins_logits(const Model *model) {
    return model->levels ? MAX(model->count / model->design->matrix.columns, 1) : 1;
}

/* The slopes of one logit are the last of its coefficients, in the order of the design's columns. */
static double *weights_for_logit(const Margins *margins, MarginalRows rows, size_t logit) {
    const Model *model = margins->combiner.model;
    size_t columns = model->design->matrix.columns, slopes = columns - model->design->matrix.intercept;
    size_t end = model->count / margins_logits(model) * (logit + 1);
    double *weights =
        arena_array(margins->combiner.ctx, margins->combiner.arena, double, rows.count * model->count);
    for (size_t i = 0; weights && i < rows.count; i++)
        memcpy(weights + i * model->count + end - slopes, rows.rows + (i + 1) * columns - slopes,
               slopes * sizeof *weights);
    return weights;
}

Combination *margins_means(const Margins *margins, MarginalRows rows, size_t logit) {
    const Model *model = margins->combiner.model;
    size_t columns = model->design->matrix.columns;
    const double *weights = model->levels ? weights_for_logit(margins, rows, logit) : rows.rows;
    Combination *means = weights ? combinations_of(&margins->combiner, weights, rows.count) : NULL;
    for (size_t i = 0; means && i < rows.count; i++) {
        means[i].value += rows.offsets[i];
        means[i].blind =
            margins->blind ? shifted_dot(rows.rows + i * columns, 0, margins->blind, columns) : 0;
    }
    return means;
}
