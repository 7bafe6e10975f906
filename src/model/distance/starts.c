#include "model/distance/starts.h"

#include "numeric/decompose.h"
#include "numeric/draws.h"
#include "numeric/linalg.h"

typedef struct {
    const double *weights, *scores;
    size_t rows;
} Unexplained;

/* For each point: its share of the weight, and its mean residual. Returns the mean of all. */
static double take_margins(const Points *points, Unexplained left, double *shares, double *means) {
    double weight = 0, score = 0;
    for (size_t row = 0; row < left.rows; row++) {
        weight += left.weights[row];
        score += left.scores[row];
        for (size_t set = 0; set < points->sets; set++) {
            size_t point = points->first[set] + (size_t)points_codes(points, set)[row];
            shares[point] += left.weights[row];
            means[point] += left.scores[row];
        }
    }
    for (size_t point = 0; point < points->count; point++) {
        means[point] = shares[point] > 0 ? means[point] / shares[point] : 0;
        shares[point] = shares[point] > 1e-9 * weight ? shares[point] / weight : INFINITY;
    }
    return weight > 0 ? score / weight : 0;
}

/* The symmetric matrix whose blocks are the two-way tables of scores, centred and standardised as in
 * correspondence analysis. With two sets, its eigenvectors are the singular vectors of the one table. */
static void take_tables(const Points *points, Unexplained left, const double *shares, const double *means,
                        double mean, double *tables) {
    size_t count = points->count;
    for (size_t b = 1; b < points->sets; b++)
        for (size_t a = 0; a < b; a++)
            for (size_t row = 0; row < left.rows; row++) {
                size_t i = points->first[a] + (size_t)points_codes(points, a)[row];
                size_t j = points->first[b] + (size_t)points_codes(points, b)[row];
                tables[j * count + i] += left.scores[row] - left.weights[row] * (means[i] + means[j] - mean);
            }
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < j; i++)
            tables[j * count + i] /= sqrt(shares[i] * shares[j]);
}

/* Stretches one dimension by least squares. It is never left at zero, from where no climb could move it. */
static void stretch(const Points *points, double *axis, Unexplained left) {
    double slope = 0, squares = 0;
    for (size_t row = 0; row < left.rows; row++) {
        double products = 0, sum = 0;
        for (size_t set = 0; set < points->sets; set++) {
            double at = axis[points->first[set] + (size_t)points_codes(points, set)[row]];
            products += at * sum;
            sum += at;
        }
        slope += left.scores[row] * products;
        squares += left.weights[row] * products * products;
    }
    double length = squares > 0 ? sqrt(fabs(slope) / squares) : 0;
    for (size_t i = 0; i < points->count; i++)
        axis[i] *= length;
}

static bool grow_term(Context *ctx, const Points *points, size_t from, Unexplained left) {
    size_t count = points->count, added = points->dims - from;
    mem_auto double *tables = mem_new0(ctx, double, (count + 3) * count);
    if (!tables)
        return false;
    double *shares = tables + count * count, *means = shares + count, *values = means + count;
    take_tables(points, left, shares, means, take_margins(points, left, shares, means), tables);
    double *axes = points->at + from * count;
    if (!decompose_symmetric(ctx, tables, count, added, values, axes))
        return false;
    for (double *axis = axes; axis < axes + added * count; axis += count) {
        for (size_t i = 0; i < count; i++)
            axis[i] /= sqrt(shares[i]);
        stretch(points, axis, left);
    }
    return true;
}

bool start_by_growing(Context *ctx, const Likelihood *likelihood, const DistanceEstimate *smaller,
                      const double *weights, const double *scores, DistanceEstimate *start) {
    estimate_copy(likelihood, smaller, start);
    for (size_t t = 0; t < likelihood->term_count; t++)
        if (start->terms[t].dims > smaller->terms[t].dims &&
            !grow_term(ctx, &start->terms[t], smaller->terms[t].dims,
                       (Unexplained){weights, scores, likelihood->rows}))
            return false;
    return true;
}

bool start_from_responses(Context *ctx, const Climber *linear, DistanceEstimate *start) {
    const Likelihood *likelihood = linear->likelihood;
    mem_auto double *residuals = mem_new(ctx, double, 2 * likelihood->rows);
    if (!residuals || !climber_predictor(ctx, linear, residuals))
        return false;
    double *weights = residuals + likelihood->rows;
    for (size_t row = 0; row < likelihood->rows; row++) {
        double prior = response_weight(&likelihood->response, row);
        double residual = likelihood->link->of(
                              family_start(likelihood->family->support, likelihood->response.y[row], prior)) -
                          residuals[row];
        weights[row] = prior > 0 && isfinite(residual);
        residuals[row] = weights[row] > 0 ? residual : 0;
    }
    return start_by_growing(ctx, likelihood, linear->estimate, weights, residuals, start);
}

void start_at_random(const Likelihood *likelihood, const DistanceEstimate *linear,
                     const DistanceEstimate *like, size_t number, DistanceEstimate *start) {
    estimate_copy(likelihood, linear, start);
    Random random = random_stream(0, number);
    for (size_t t = 0; t < likelihood->term_count; t++) {
        size_t size = points_size(&start->terms[t]);
        double spread = size ? linalg_norm(like->terms[t].at, size, 1) / sqrt((double)size) : 0;
        draw_many(&random, (Distribution){DISTRIBUTION_NORMAL, 0, spread / 2}, start->terms[t].at, size);
        points_centre(&start->terms[t]);
    }
}
