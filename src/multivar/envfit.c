#include "multivar/envfit.h"

#include "multivar/site_variables.h"

enum { DIMS = 2 };

typedef struct {
    const ModelFrame *frame;
    const double *weights;
    double **scores, **axes; /* as they are; and as z-scores, times the weights */
    double *roots;           /* of the weights */
    double sds[DIMS], correlation;
    double root_total, root_sums[DIMS]; /* of the roots, and of the z-scores times them */
    double **numbers;                   /* for each variable, its z-scores; NULL for a factor */
    size_t most_levels;
} Fitting;

/* R² of a number on the axes; `slopes` receives a vector in the direction in which it grows fastest. As in
 * vegan, it is the square of a plain correlation between the fitted and the centred values, each times the
 * root of its weight. With unequal weights, those products have means, which the correlation takes off. */
static double fit_number(const Fitting *fitting, const double *z, const uint32_t *order, double *slopes) {
    double mean = 0, squares = 0, sum = 0, a = 0, b = 0, rho = fitting->correlation;
    for (size_t i = 0; i < fitting->frame->count; i++) {
        double x = z[order ? order[i] : i];
        mean += fitting->weights[i] * x;
        squares += fitting->weights[i] * x * x;
        sum += fitting->roots[i] * x;
        a += fitting->axes[0][i] * x;
        b += fitting->axes[1][i] * x;
    }
    double first = (a - rho * b) / (1 - rho * rho), second = (b - rho * a) / (1 - rho * rho);
    slopes[0] = first / fitting->sds[0];
    slopes[1] = second / fitting->sds[1];
    sum -= mean * fitting->root_total;
    double n = (double)fitting->frame->count, explained = first * a + second * b;
    double fitted_sum = first * fitting->root_sums[0] + second * fitting->root_sums[1];
    double products = explained - fitted_sum * sum / n;
    double spreads = (explained - fitted_sum * fitted_sum / n) * (squares - mean * mean - sum * sum / n);
    return spreads > 0 ? fmin(products * products / spreads, 1) : 0;
}

typedef struct {
    double mass, a, b;
} LevelSums;

/* The share of the scores' sum of squares that lies between a factor's levels. */
static double fit_factor(const Fitting *fitting, const Column *factor, const uint32_t *order,
                         LevelSums *sums) {
    memset(sums, 0, (size_t)factor->levels->count * sizeof *sums);
    for (size_t i = 0; i < fitting->frame->count; i++) {
        LevelSums *level = &sums[factor->codes[order ? order[i] : i]];
        level->mass += fitting->weights[i];
        level->a += fitting->axes[0][i];
        level->b += fitting->axes[1][i];
    }
    double first_share = pow(fitting->sds[0] / hypot(fitting->sds[0], fitting->sds[1]), 2), between = 0;
    for (const LevelSums *level = sums; level < sums + factor->levels->count; level++)
        between +=
            (first_share * level->a * level->a + (1 - first_share) * level->b * level->b) / level->mass;
    return fmin(between, 1);
}

static bool permuted_fits(Context *ctx, const void *data, const uint32_t *orders, size_t count, double *r2) {
    const Fitting *fitting = data;
    const ModelFrame *frame = fitting->frame;
    mem_auto LevelSums *sums = mem_new(ctx, LevelSums, fitting->most_levels + 1);
    for (; sums && count > 0; count--, orders += frame->count)
        for (size_t v = 0; v < frame->formula.variable_count; v++)
            *r2++ = fitting->numbers[v] ? fit_number(fitting, fitting->numbers[v], orders, (double[DIMS]){0})
                                        : fit_factor(fitting, frame->variables[v].columns[0], orders, sums);
    return sums;
}

static bool prepare_axes(Context *ctx, Arena *arena, const Ordination *ordination, const Rows *picked,
                         Fitting *fitting) {
    size_t rows = picked->count;
    if (ordination->scores.dims < DIMS)
        return refuse(ctx, "`envfit` needs two axes, and there is only one; make the ordination with "
                           "`dims=2`, or model `dim1`");
    if (!(fitting->weights = site_weights(ctx, arena, ordination, picked)) ||
        !(fitting->roots = arena_array(ctx, arena, double, rows)) ||
        !(fitting->scores = arena_columns(ctx, arena, DIMS, rows)) ||
        !(fitting->axes = arena_columns(ctx, arena, DIMS, rows)))
        return false;
    for (size_t k = 0; k < DIMS; k++) {
        for (size_t i = 0; i < rows; i++)
            fitting->scores[k][i] = ordination->scores.axes[k][picked->at[i]];
        fitting->sds[k] = weighted_z(fitting->scores[k], fitting->weights, rows, fitting->axes[k]);
    }
    for (size_t i = 0; i < rows; i++) {
        fitting->correlation += fitting->weights[i] * fitting->axes[0][i] * fitting->axes[1][i];
        fitting->root_total += fitting->roots[i] = sqrt(fitting->weights[i]);
        for (size_t k = 0; k < DIMS; k++) {
            fitting->root_sums[k] += fitting->roots[i] * fitting->axes[k][i];
            fitting->axes[k][i] *= fitting->weights[i];
        }
    }
    return (fitting->sds[0] > 0 && fitting->sds[1] > 0 && fabs(fitting->correlation) < 1 - 1e-10) ||
           refuse(ctx, "the rows used lie on one line of the map, so no direction can be fitted; model "
                       "`dim1` instead");
}

static bool prepare_variables(Context *ctx, Arena *arena, Fitting *fitting) {
    const ModelFrame *frame = fitting->frame;
    fitting->numbers = arena_make(arena, double *, frame->formula.variable_count);
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const Variable *variable = &frame->variables[v];
        const Column *column = variable->columns[0];
        if (column->type == TYPE_FACTOR) {
            fitting->most_levels = MAX(fitting->most_levels, (size_t)column->levels->count);
            continue;
        }
        if (!(fitting->numbers[v] = arena_array(ctx, arena, double, frame->count)))
            return false;
        if (weighted_z(column->numbers, fitting->weights, frame->count, fitting->numbers[v]) == 0)
            return refuse_at(ctx, variable->span,
                             "`%s` is the same in all the rows used, so it has no direction; leave it out",
                             variable->name);
    }
    return true;
}

/* An arrow has its variable's direction, and is as long as its multiple correlation. */
static bool report_fits(Context *ctx, const Fitting *fitting, Permutations permutations,
                        const Coordinates *arrows, Result *result) {
    const ModelFrame *frame = fitting->frame;
    size_t count = frame->formula.variable_count;
    g_autoptr(Table) table = table_new(count);
    if (!table_set(ctx, table, "term", column_of_texts(ctx, frame->formula.names, count)))
        return false;
    double *r2 = table_add_numbers(ctx, table, "r2"), *p = table_add_numbers(ctx, table, "p");
    double *directions[DIMS] = {table_add_numbers(ctx, table, "dim1"), table_add_numbers(ctx, table, "dim2")};
    PermutationTest test = {permuted_fits, fitting, count, 1, 2.0 * (double)(count * frame->count)};
    if (!r2 || !p || !directions[0] || !directions[1] || !permutation_observe(ctx, test, frame->count, r2) ||
        !permutation_p(ctx, permutations, test, r2, p))
        return false;
    for (size_t v = 0, arrow = 0; v < count; v++) {
        if (!fitting->numbers[v])
            continue;
        double slopes[DIMS];
        fit_number(fitting, fitting->numbers[v], NULL, slopes);
        for (size_t k = 0; k < DIMS; k++) {
            directions[k][v] = slopes[k] / hypot(slopes[0], slopes[1]);
            arrows->axes[k][arrow] = r2[v] > 0 ? directions[k][v] * sqrt(r2[v]) : 0;
        }
        arrow++;
    }
    TableStyle style = {.headings = "r2=R²", .hidden = arrows->dims ? NULL : "dim1,dim2"};
    return result_show_table(result, "fits", table_ref(table), style);
}

bool envfit(Context *ctx, const Ordination *ordination, const ModelFrame *frame, const Rows *picked,
            Permutations permutations, Result *result) {
    g_autoptr(Arena) scratch = arena_new();
    Arena *arena = result->arena;
    Fitting fitting = {frame};
    Ordination overlaid = *ordination;
    overlaid.scores.dims = DIMS;
    overlaid.loadings.dims = 0;
    overlaid.constrained = false;
    bool fitted =
        prepare_axes(ctx, scratch, ordination, picked, &fitting) &&
        prepare_variables(ctx, scratch, &fitting) &&
        start_site_points(ctx, arena, frame, false, DIMS, &overlaid.predictors) &&
        place_levels(ctx, arena, frame, fitting.weights, fitting.scores, DIMS, &overlaid) &&
        report_fits(ctx, &fitting, permutations, &overlaid.predictors, result) &&
        coordinates_report(ctx, &overlaid.centroids, (TableStyle){"Centroids of the levels"}, result);
    if (fitted)
        ordination_offer_map(&overlaid, result);
    return fitted;
}
