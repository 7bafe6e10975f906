#include "multivar/site_variables.h"

#include "numeric/grouped.h"
#include "numeric/tall.h"

double weighted_z(const double *x, const double *weights, size_t rows, double *z) {
    ArrayExtremes ends = array_extremes(x, rows);
    double size = ends.high / 2 - ends.low / 2, squares = 0;
    for (size_t i = 0; i < rows; i++)
        z[i] = size > 0 ? (x[i] / 2 - ends.low / 2) / size : 0;
    double mean = shifted_dot(z, 0, weights, rows);
    for (size_t i = 0; i < rows; i++)
        squares += weights[i] * (z[i] - mean) * (z[i] - mean);
    for (size_t i = 0; size > 0 && i < rows; i++)
        z[i] = (z[i] - mean) / sqrt(squares);
    return 2 * sqrt(squares) * size;
}

double *site_weights(Context *ctx, Arena *arena, const Ordination *ordination, const Rows *picked) {
    size_t count = picked ? picked->count : ordination->scores.names->length;
    double *weights = arena_array(ctx, arena, double, count), total = 0;
    for (size_t i = 0; weights && i < count; i++)
        total += weights[i] = ordination->weights ? ordination->weights[rows_at(picked, i)] : 1;
    for (size_t i = 0; weights && i < count; i++)
        weights[i] /= total;
    return weights;
}

bool start_site_points(Context *ctx, Arena *arena, const ModelFrame *frame, bool factors, size_t dims,
                       Coordinates *points) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const Variable *variable = &frame->variables[v];
        const Levels *levels = variable->columns[0]->levels;
        if (variable_is_factor(variable) != factors)
            continue;
        for (size_t i = 0; i < (factors ? (size_t)levels->count : variable->width); i++) {
            const char *part = factors            ? levels_text(levels, (int32_t)i)
                               : variable->labels ? variable->labels[i]
                                                  : NULL;
            g_ptr_array_add(names, part ? g_strdup_printf("%s[%s]", variable->name, part)
                                        : g_strdup(variable->name));
        }
    }
    points->names = column_keep(arena, column_of_texts(ctx, (const char *const *)names->pdata, names->len));
    return points->names && ordination_add_axes(ctx, arena, points, names->len ? dims : 0);
}

bool place_levels(Context *ctx, Arena *arena, const ModelFrame *frame, const double *weights,
                  double *const *axes, size_t dims, Ordination *ordination) {
    Coordinates *centroids = &ordination->centroids;
    if (!start_site_points(ctx, arena, frame, true, dims, centroids))
        return false;
    mem_auto double *masses = mem_new0(ctx, double, centroids->names->length + 1);
    if (!masses)
        return false;
    for (size_t k = 0; k < centroids->dims; k++)
        memset(centroids->axes[k], 0, centroids->names->length * sizeof(double));
    for (size_t v = 0, first = 0; v < frame->formula.variable_count; v++) {
        const Column *factor = frame->variables[v].columns[0];
        if (factor->type != TYPE_FACTOR)
            continue;
        for (size_t i = 0; i < frame->count; i++)
            masses[first + (size_t)factor->codes[i]] += weights[i];
        for (size_t k = 0; k < dims; k++)
            for (size_t i = 0; i < frame->count; i++)
                centroids->axes[k][first + (size_t)factor->codes[i]] += weights[i] * axes[k][i];
        first += (size_t)factor->levels->count;
    }
    coordinates_divide(centroids, masses);
    return true;
}

bool place_numbers(Context *ctx, Arena *arena, const ModelFrame *frame, const double *weights,
                   double *const *axes, size_t dims, Ordination *ordination) {
    size_t rows = frame->count, point = 0;
    mem_auto double *z = mem_new(ctx, double, rows);
    if (!z || !start_site_points(ctx, arena, frame, false, dims, &ordination->predictors))
        return false;
    for (size_t k = 0; k < dims; k++)
        weighted_z(axes[k], weights, rows, axes[k]);
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const Variable *variable = &frame->variables[v];
        for (size_t j = 0; !variable_is_factor(variable) && j < variable->width; j++, point++) {
            weighted_z(variable->columns[j]->numbers, weights, rows, z);
            for (size_t i = 0; i < rows; i++)
                z[i] *= weights[i];
            for (size_t k = 0; k < dims; k++)
                ordination->predictors.axes[k][point] = shifted_dot(z, 0, axes[k], rows);
        }
    }
    return true;
}
