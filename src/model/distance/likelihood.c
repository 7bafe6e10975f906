#include "model/distance/likelihood.h"

#include "frame/groups.h"

#include <string.h>

/* Numbers each row's pool in the order first seen, and lists the first row of each. */
static Rows *find_pools(Context *ctx, Arena *arena, const ModelFrame *frame, Row *pools) {
    g_autoptr(Table) keys = table_new(frame->count);
    for (size_t v = 0; v < frame->formula.variable_count + frame->formula.offset_count; v++)
        for (size_t i = 0; i < frame->variables[v].width; i++)
            if (!table_add(ctx, keys, "key", column_ref(frame->variables[v].columns[i])))
                return NULL;
    Grouping by;
    Row *seen = groups_number(ctx, arena, keys, false, &by) ? arena_array(ctx, arena, Row, by.count) : NULL;
    Rows *firsts = seen ? arena_own(arena, rows_new(ctx, frame->count), rows_unref) : NULL;
    if (!firsts)
        return NULL;
    firsts->count = 0;
    for (size_t row = 0; row < frame->count; row++) {
        Row *number = &seen[by.ids ? by.ids[row] : 0];
        if (*number == 0) {
            firsts->at[firsts->count] = (Row)row;
            *number = (Row)++firsts->count;
        }
        pools[row] = *number - 1;
    }
    return firsts;
}

/* Each mean is updated row by row, so that equal responses give it exactly. */
static bool pool_responses(Context *ctx, Arena *arena, Likelihood *likelihood, const Row *pools,
                           size_t rows) {
    Response all = likelihood->response;
    double *means = arena_array(ctx, arena, double, 2 * likelihood->rows);
    if (!means)
        return false;
    double *weights = means + likelihood->rows;
    for (size_t row = 0; row < rows; row++) {
        double weight = response_weight(&all, row);
        if (weight > 0)
            means[pools[row]] +=
                (all.y[row] - means[pools[row]]) * (weight / (weights[pools[row]] += weight));
    }
    for (size_t row = 0; row < rows; row++)
        if (response_weight(&all, row) > 0 && all.y[row] != means[pools[row]])
            likelihood->within +=
                response_weight(&all, row) *
                likelihood->family->deviance(all.y[row], mean_of(means[pools[row]]), INFINITY);
    likelihood->response = (Response){means, weights};
    return true;
}

static const ModelFrame *pool_rows(Context *ctx, Arena *arena, const ModelFrame *frame,
                                   Likelihood *likelihood) {
    g_autoptr(Arena) scratch = arena_new();
    Row *pools = arena_array(ctx, scratch, Row, frame->count);
    const Rows *firsts = pools ? find_pools(ctx, scratch, frame, pools) : NULL;
    if (!firsts || firsts->count == frame->count)
        return firsts ? frame : NULL;
    likelihood->rows = firsts->count;
    return pool_responses(ctx, arena, likelihood, pools, frame->count) ? frame_take(ctx, arena, frame, firsts)
                                                                       : NULL;
}

Likelihood *likelihood_new(Context *ctx, Arena *arena, const ModelFrame *frame, ModelSettings settings,
                           Response response) {
    Likelihood *likelihood = arena_make(arena, Likelihood, 1);
    *likelihood = (Likelihood){settings.family, settings.link, .response = response, .rows = frame->count};
    for (size_t row = 0; row < frame->count; row++)
        likelihood->cases += response_weight(&response, row) > 0;
    /* Theta, and the dispersion of a positive family, are estimated from the rows themselves. */
    bool poolable = !settings.family->has_theta && settings.family->support != SUPPORT_POSITIVE;
    if ((poolable && !(frame = pool_rows(ctx, arena, frame, likelihood))) ||
        !(likelihood->design = design_new(ctx, arena, frame, settings.sum_to_zero)))
        return NULL;
    Points *terms = NULL;
    size_t count = 0;
    for (size_t t = formula_ordinary_count(&frame->formula); t < frame->formula.term_count; t++)
        *arena_push(arena, terms, count) = points_of_term(frame, frame->formula.terms[t]);
    likelihood->terms = terms;
    likelihood->term_count = count;
    return likelihood;
}

size_t *likelihood_dims(Arena *arena, const Likelihood *likelihood) {
    size_t *dims = arena_make(arena, size_t, likelihood->term_count);
    for (size_t t = 0; t < likelihood->term_count; t++)
        dims[t] = likelihood->terms[t].dims;
    return dims;
}

DistanceEstimate *estimate_new(Context *ctx, Arena *arena, const Likelihood *likelihood,
                               const DistanceEstimate *like, const size_t *dims) {
    size_t columns = likelihood->design->matrix.columns;
    DistanceEstimate *estimate = arena_make(arena, DistanceEstimate, 1);
    *estimate = like ? *like : (DistanceEstimate){.theta = INFINITY};
    estimate->size = columns;
    estimate->terms = arena_make(arena, Points, likelihood->term_count);
    for (size_t t = 0; t < likelihood->term_count; t++) {
        estimate->terms[t] = likelihood->terms[t];
        estimate->terms[t].dims = dims ? dims[t] : like ? like->terms[t].dims : 0;
        estimate->size += points_size(&estimate->terms[t]);
    }
    estimate->held = arena_make(arena, bool, estimate->size);
    if (!(estimate->parameters = arena_array(ctx, arena, double, estimate->size)))
        return NULL;
    for (size_t t = 0, next = columns; t < likelihood->term_count; next += points_size(&estimate->terms[t++]))
        estimate->terms[t].at = estimate->parameters + next;
    if (like) {
        memcpy(estimate->held, like->held, columns * sizeof(bool));
        estimate_copy(likelihood, like, estimate);
    }
    return estimate;
}

void estimate_copy(const Likelihood *likelihood, const DistanceEstimate *from, DistanceEstimate *to) {
    memset(to->parameters, 0, to->size * sizeof(double));
    memcpy(to->parameters, from->parameters, likelihood->design->matrix.columns * sizeof(double));
    for (size_t t = 0; t < likelihood->term_count; t++)
        memcpy(to->terms[t].at, from->terms[t].at,
               MIN(points_size(&from->terms[t]), points_size(&to->terms[t])) * sizeof(double));
    to->theta = from->theta;
    to->deviance = from->deviance;
    to->rounding = from->rounding;
    to->converged = from->converged;
}
