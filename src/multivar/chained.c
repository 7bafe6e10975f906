#include "multivar/chained.h"

#include "base/random.h"
#include "base/text.h"
#include "frame/factor.h"
#include "multivar/whitening.h"
#include "numeric/lsq.h"
#include "numeric/sort.h"

enum { DONORS = 5 };

const ResultKind imputations_kind = {"multiple imputation", "make one with `imp = impute, method=multiple`"};

/* A column as the regressions see it: itself, or an indicator of each level but the last. */
typedef struct {
    size_t index, width;
    double **numbers;
    Rows *gaps, *seen;
    ImputedColumn *imputed;
} Link;

typedef struct {
    ChainRequest request;
    Link *links; /* by their gaps, fewest first */
    size_t count, complete, width;
} Plan;

/* One imputation in progress. */
typedef struct {
    const Plan *plan;
    Random random;
    double ***numbers; /* for each link */
    double *weights, *predicted, *keys, *sorted;
    Row *sample, *order, *waiting;
} Chain;

static bool start_link(Context *ctx, Arena *arena, const Table *data, size_t index, Link *link) {
    const Column *column = data->columns[index];
    if (column->type == TYPE_FACTOR && !(column = column_keep(arena, factor_drop_unused(ctx, column))))
        return false;
    size_t levels = column->levels ? (size_t)column->levels->count : 0;
    if (levels > MOST_IMPUTED_LEVELS)
        return refuse(ctx,
                      "`%s` has %zu levels, and multiple imputation takes at most %d; leave it out, or merge "
                      "levels with recode()",
                      table_name(data, index), levels, MOST_IMPUTED_LEVELS);
    *link = (Link){index, levels ? levels - 1 : 1};
    link->numbers = levels ? arrays_new(ctx, arena, link->width, data->rows) : (double **)&column->numbers;
    link->gaps = arena_own(arena, rows_new(ctx, column_count_missing(column)), rows_unref);
    link->seen =
        link->gaps ? arena_own(arena, rows_new(ctx, data->rows - link->gaps->count), rows_unref) : NULL;
    if (!link->numbers || !link->seen)
        return false;
    for (size_t row = 0, gaps = 0; row < data->rows; row++) {
        if (column_missing(column, row))
            link->gaps->at[gaps++] = (Row)row;
        else
            link->seen->at[row - gaps] = (Row)row;
        for (size_t k = 0; levels && k < link->width; k++)
            link->numbers[k][row] = column->codes[row] == (int32_t)k;
    }
    return true;
}

/* For each target, the first of the sorted values that is not below it. The searches keep in step and have no
 * branches, so their waits for memory overlap. */
static void find_places(const double *sorted, size_t length, const double *targets, size_t count,
                        size_t *places) {
    memset(places, 0, count * sizeof *places);
    for (; length > 1; length -= length / 2)
        for (size_t i = 0; i < count; i++)
            places[i] += length / 2 * (sorted[places[i] + length / 2 - 1] < targets[i]);
    for (size_t i = 0; i < count; i++)
        places[i] += sorted[places[i]] < targets[i];
}

/* One of the nearest few to the target, whose place is `low`; where it lies in a long run of equals, any of
 * those. */
static size_t pick_donor(Random *random, const double *sorted, size_t count, double target, size_t low) {
    size_t high = low, at = 0;
    for (size_t steps = 1 + random_below(random, (uint32_t)MIN(DONORS, count)); steps > 0; steps--)
        at = high == count || (low > 0 && target - sorted[low - 1] < sorted[high] - target) ? --low : high++;
    double value = sorted[at];
    if (!(at >= DONORS && sorted[at - DONORS] == value) &&
        !(at + DONORS < count && sorted[at + DONORS] == value))
        return at;
    size_t run[2];
    find_places(sorted, count, (double[]){value, nextafter(value, INFINITY)}, 2, run);
    return run[0] + random_below(random, (uint32_t)(MAX(run[1], run[0] + 1) - run[0]));
}

static void pick_donors(Chain *chain, size_t sampled, const Rows *gaps, size_t waiting, Row *donors) {
    enum { AT_ONCE = 32 };
    for (size_t start = 0; start < waiting; start += AT_ONCE) {
        const Row *batch = chain->waiting + start;
        size_t count = MIN(AT_ONCE, waiting - start), places[AT_ONCE];
        double targets[AT_ONCE];
        for (size_t i = 0; i < count; i++)
            targets[i] = chain->predicted[gaps->at[batch[i]]];
        find_places(chain->sorted, sampled, targets, count, places);
        for (size_t i = 0; i < count; i++)
            places[i] = pick_donor(&chain->random, chain->sorted, sampled, targets[i], places[i]);
        for (size_t i = 0; i < count; i++)
            donors[batch[i]] = chain->sample[chain->order[places[i]]];
    }
}

/* Regresses `response` on the sample, and gives each waiting gap a donor from it whose prediction is near its
 * own. */
static bool match(Context *ctx, Chain *chain, const TallMatrix *matrix, const double *response,
                  size_t sampled, const Rows *gaps, size_t waiting, Row *donors) {
    g_autoptr(Arena) arena = arena_new();
    LeastSquares *lsq = lsq_new(ctx, arena, matrix);
    if (!lsq)
        return false;
    memset(chain->weights, 0, matrix->rows * sizeof *chain->weights);
    for (size_t i = 0; i < sampled; i++)
        chain->weights[chain->sample[i]]++;
    lsq->responses = (Responses){response, chain->weights};
    lsq->rough_residuals = true;
    if (!lsq_solve(ctx, lsq) || !tall_apply(ctx, matrix, lsq->coefficients, chain->predicted))
        return false;
    for (size_t i = 0; i < sampled; i++)
        chain->keys[i] = chain->predicted[chain->sample[i]];
    if (!sort_order(ctx, chain->keys, sampled, chain->order))
        return false;
    for (size_t i = 0; i < sampled; i++)
        chain->sorted[i] = chain->keys[chain->order[i]];
    pick_donors(chain, sampled, gaps, waiting, donors);
    return true;
}

/* An intercept, and the first `usable` links but one. */
static const TallMatrix *predictors(Arena *arena, const Chain *chain, size_t usable, size_t but) {
    const double **columns = arena_make(arena, const double *, chain->plan->width + 1);
    size_t count = 1;
    for (size_t i = 0; i < usable; i++)
        for (size_t k = 0; i != but && k < chain->plan->links[i].width; k++)
            columns[count++] = chain->numbers[i][k];
    return tall_of_columns(arena, columns, count, chain->plan->request.data->rows);
}

/* A factor is settled one level at a time: that level or a later one, among the rows that are at neither of
 * the earlier ones. Its levels then need no order. */
static bool redraw(Context *ctx, Chain *chain, size_t index, size_t usable, Row *donors) {
    g_autoptr(Arena) arena = arena_new();
    const Link *link = &chain->plan->links[index];
    const TallMatrix *matrix = predictors(arena, chain, usable, index);
    size_t sampled = link->seen->count, waiting = link->gaps->count;
    for (size_t i = 0; i < sampled; i++)
        chain->sample[i] = link->seen->at[random_below(&chain->random, (uint32_t)sampled)];
    for (size_t i = 0; i < waiting; i++) {
        chain->waiting[i] = (Row)i;
        donors[i] = chain->sample[0];
    }
    for (size_t k = 0; k < link->width && waiting > 0; k++) {
        const double *response = chain->numbers[index][k];
        if (!match(ctx, chain, matrix, response, sampled, link->gaps, waiting, donors))
            return false;
        size_t still_sampled = 0, still_waiting = 0;
        for (size_t i = 0; k + 1 < link->width && i < sampled; i++)
            if (response[chain->sample[i]] == 0)
                chain->sample[still_sampled++] = chain->sample[i];
        for (size_t i = 0; k + 1 < link->width && i < waiting; i++)
            if (response[donors[chain->waiting[i]]] == 0)
                chain->waiting[still_waiting++] = chain->waiting[i];
        sampled = still_sampled;
        waiting = still_waiting;
    }
    for (size_t k = 0; k < link->width; k++)
        for (size_t i = 0; i < link->gaps->count; i++)
            chain->numbers[index][k][link->gaps->at[i]] = link->numbers[k][donors[i]];
    return context_continue(ctx);
}

static bool start_chain(Context *ctx, Arena *arena, Chain *chain) {
    const Plan *plan = chain->plan;
    size_t rows = plan->request.data->rows;
    if (!(chain->weights = arena_array(ctx, arena, double, 4 * rows)) ||
        !(chain->sample = arena_array(ctx, arena, Row, 3 * rows)))
        return false;
    chain->predicted = chain->weights + rows;
    chain->keys = chain->predicted + rows;
    chain->sorted = chain->keys + rows;
    chain->order = chain->sample + rows;
    chain->waiting = chain->order + rows;
    chain->numbers = arena_make(arena, double **, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const Link *link = &plan->links[i];
        if (!(chain->numbers[i] = link->imputed ? arrays_new(ctx, arena, link->width, rows) : link->numbers))
            return false;
        for (size_t k = 0; link->imputed && k < link->width; k++)
            for (size_t row = 0; row < rows; row++) /* a gap has no weight in its own regression */
                chain->numbers[i][k][row] =
                    link->numbers[k][isnan(link->numbers[k][row]) ? link->seen->at[0] : row];
    }
    return true;
}

/* The first sweep fills each column from those before it. That is already right where the gaps are nested,
 * and spares columns that are close to each other, and missing together, a long drift from a random start. */
static bool run_chain(Context *ctx, void *data, size_t index) {
    const Plan *plan = data;
    g_autoptr(Arena) arena = arena_new();
    Chain chain = {plan, random_stream(plan->request.random_key, index)};
    if (!start_chain(ctx, arena, &chain))
        return false;
    size_t sweeps = plan->count - plan->complete > 1 ? plan->request.sweeps : 1;
    for (size_t sweep = 0; sweep < sweeps; sweep++)
        for (size_t i = plan->complete; i < plan->count; i++) {
            const Link *link = &plan->links[i];
            Row *donors = link->imputed->donors + index * link->gaps->count;
            if (!redraw(ctx, &chain, i, sweep == 0 ? i : plan->count, donors))
                return false;
            for (size_t gap = 0; sweep + 1 == sweeps && gap < link->gaps->count; gap++)
                donors[gap] = rows_at(plan->request.rows, donors[gap]);
        }
    return true;
}

static int by_gaps(const void *a, const void *b) {
    const Link *first = a, *second = b;
    if (first->gaps->count != second->gaps->count)
        return first->gaps->count < second->gaps->count ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

static bool add_imputed(Context *ctx, Arena *arena, const Plan *plan, Link *link, Imputations *imputations) {
    const char *name = table_name(plan->request.data, link->index);
    size_t coefficients = 1 + plan->width - link->width;
    if (link->seen->count <= coefficients)
        return refuse(
            ctx,
            "`%s` has %zu value%s, too few for a regression with %zu coefficient%s; choose fewer columns",
            name, link->seen->count, text_plural(link->seen->count), coefficients, text_plural(coefficients));
    link->imputed = &imputations->columns[imputations->column_count++];
    *link->imputed =
        (ImputedColumn){table_find(imputations->source, name),
                        arena_own(arena, rows_within(ctx, plan->request.rows, link->gaps), rows_unref),
                        arena_array(ctx, arena, Row, imputations->count * link->gaps->count)};
    return link->imputed->gaps && link->imputed->donors;
}

Imputations *imputations_draw(Context *ctx, Arena *arena, ChainRequest request) {
    g_autoptr(Arena) scratch = arena_new();
    const Table *data = request.data;
    Plan plan = {request, arena_make(scratch, Link, data->count), data->count};
    for (size_t j = 0; j < plan.count; j++) {
        if (!start_link(ctx, scratch, data, j, &plan.links[j]))
            return NULL;
        plan.width += plan.links[j].width;
        plan.complete += plan.links[j].gaps->count == 0;
    }
    qsort(plan.links, plan.count, sizeof *plan.links, by_gaps);
    Imputations *imputations = arena_make(arena, Imputations, 1);
    *imputations =
        (Imputations){table_keep(arena, table_ref(request.source)), table_keep(arena, table_ref(data)),
                      request.count, arena_make(arena, ImputedColumn, plan.count)};
    for (size_t i = plan.complete; i < plan.count; i++)
        if (!add_imputed(ctx, arena, &plan, &plan.links[i], imputations))
            return NULL;
    double steps = (double)request.count * (double)(request.sweeps * imputations->column_count);
    return parallel_for(ctx, request.count, steps * (5e3 + 50.0 * (double)data->rows), run_chain, &plan)
               ? imputations
               : NULL;
}

Table *imputations_table(Context *ctx, const Imputations *imputations, size_t index) {
    const Table *source = imputations->source;
    g_autoptr(Table) table = table_take(ctx, source, NULL);
    g_autoptr(Rows) from = table ? rows_new(ctx, source->rows) : NULL;
    for (size_t j = 0; from && j < imputations->column_count; j++) {
        ImputedColumn imputed = imputations->columns[j];
        for (size_t row = 0; row < source->rows; row++)
            from->at[row] = (Row)row;
        for (size_t i = 0; i < imputed.gaps->count; i++)
            from->at[imputed.gaps->at[i]] = imputed.donors[index * imputed.gaps->count + i];
        if (!table_set(ctx, table, table_name(source, imputed.position),
                       column_take(ctx, source->columns[imputed.position], from)))
            return NULL;
    }
    return from ? g_steal_pointer(&table) : NULL;
}

bool imputations_fill(const Imputations *imputations, const char *column) {
    size_t position = table_find(imputations->source, column);
    for (size_t j = 0; j < imputations->column_count; j++)
        if (imputations->columns[j].position == position)
            return true;
    return false;
}
