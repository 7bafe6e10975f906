#include "multivar/discriminant.h"

#include "base/text.h"
#include "numeric/grouped.h"
#include "numeric/linalg.h"

/* The design's columns but the intercept. */
static bool read_columns(Context *ctx, Arena *arena, const Design *design, Variables *x) {
    size_t p = design->matrix.columns;
    double **columns = arrays_new(ctx, arena, p - 1, design->matrix.rows);
    double *identity = columns ? arena_array(ctx, arena, double, p *p) : NULL;
    for (size_t j = 1; identity && j < p; j++)
        identity[j * (p + 1)] = 1;
    *x = (Variables){(const double *const *)columns, p - 1, design->matrix.rows};
    return identity && tall_apply_all(ctx, &design->matrix, identity + p, p - 1, columns);
}

typedef struct {
    const Discriminant *fit;
    const Scaled *within;
    double *means; /* groups by size */
} Centring;

static bool centre_in_groups(Context *ctx, void *data, size_t j) {
    const Centring *job = data;
    const Discriminant *fit = job->fit;
    double *column = job->within->columns[j], *means = job->means + j * fit->groups;
    if (!grouped_means(ctx, (Grouping){job->within->rows, fit->groups, fit->codes}, column, means, NULL))
        return false;
    for (size_t row = 0; row < job->within->rows; row++)
        column[row] -= means[fit->codes[row]];
    fit->centre[j] = shifted_dot(means, 0, fit->priors, fit->groups);
    for (size_t k = 0; k < fit->groups; k++)
        means[k] -= fit->centre[j];
    return true;
}

bool discriminant_fit(Context *ctx, Arena *arena, Arena *scratch, const ModelFrame *frame, Discriminant *fit,
                      Scaled *within) {
    const Design *design = design_new(ctx, arena, frame, false);
    if (!design)
        return false;
    size_t p = fit->size = design->matrix.columns - 1, g = fit->groups, n = frame->count;
    if (n < p + g)
        return refuse(
            ctx, "%zu column%s and %zu groups need at least %zu rows, and there are %zu; use fewer of either",
            p, text_plural(p), g, p + g, n);
    g_autoptr(Arena) raw = arena_new();
    Variables x;
    fit->names = design->names + 1;
    if (!read_columns(ctx, raw, design, &x) || !scaled_new(ctx, scratch, x, fit->names, within) ||
        !(fit->means = arena_array(ctx, arena, double, 2 * p * g + p + g)))
        return false;
    fit->slopes = fit->means + p * g;
    fit->centre = fit->slopes + p * g;
    fit->halves = fit->centre + p;
    fit->placings = memcpy(arena_make(arena, Placing, p), within->placings, p * sizeof(Placing));
    Centring centring = {fit, within, arena_array(ctx, raw, double, p *g)};
    if (!centring.means || !parallel_for(ctx, p, 3.0 * (double)(p * n), centre_in_groups, &centring) ||
        !(fit->whitening = whitening_of(ctx, arena, within, " within the groups")))
        return false;
    for (size_t at = 0; at < p * p; at++)
        fit->whitening[at] *= sqrt((double)(n - g));
    linalg_multiply(fit->whitening, TRANSPOSED, centring.means, TRANSPOSED, p, p, g, fit->means);
    linalg_multiply(fit->whitening, PLAIN, fit->means, PLAIN, p, p, g, fit->slopes);
    for (size_t k = 0; k < g; k++)
        fit->halves[k] = shifted_dot(fit->means + k * p, 0, fit->means + k * p, p) / 2;
    return true;
}

typedef struct {
    const Discriminant *fit;
    const TallMatrix *matrix;
    const double *whitening, *slopes; /* expanded */
    const double *apart;              /* the squared distances between the means */
    const double *penalties;          /* -2 log prior */
    int32_t *fitted, *left_out;
} Classifying;

/* Leaving a row out moves its group's mean, and takes a matrix of rank one from the covariance, so the new
 * distances follow from the old (Lachenbruch 1967). `own` is the row's squared distance from its group's
 * mean, and `dots`, `stride` apart, are that difference times each mean. */
static void classify_row(const Classifying *job, size_t row, double own, const double *dots, size_t stride) {
    const Discriminant *fit = job->fit;
    size_t group = (size_t)fit->codes[row];
    double df = (double)(job->matrix->rows - fit->groups), count = fit->counts[group];
    double growth = count > 1 ? count / (count - 1) : 0, room = 1 - growth * own / df;
    double shrinkage = count > 1 ? (df - 1) / df : 1, least = INFINITY, least_without = INFINITY;
    job->left_out[row] = NO_LEVEL;
    for (size_t k = 0; k < fit->groups; k++) {
        double lean = dots[group * stride] - dots[k * stride], cross = own + lean;
        double distance = own + 2 * lean + job->apart[group * fit->groups + k];
        double without = k != group  ? distance + growth / df * cross * cross / room
                         : count > 1 ? growth * growth * own / room
                                     : INFINITY;
        distance += job->penalties[k];
        without = shrinkage * without + job->penalties[k];
        if (distance < least) {
            least = distance;
            job->fitted[row] = (int32_t)k;
        }
        if (without < least_without && room > 1e-10) {
            least_without = without;
            job->left_out[row] = (int32_t)k;
        }
    }
}

static void classify_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Classifying *job = data;
    double *own = block->scratch, *dots = own + block->stride;
    tall_row_squares(job->matrix, block, job->whitening, job->fit->size, own);
    tall_multiply_all(job->matrix, block, job->slopes, job->fit->groups, dots);
    for (size_t i = 0; i < block->count; i++)
        classify_row(job, block->start + i, own[i], dots + i, block->stride);
}

bool discriminant_classify(Context *ctx, const Discriminant *fit, const Scaled *within, int32_t *fitted,
                           int32_t *left_out) {
    g_autoptr(Arena) arena = arena_new();
    size_t p = fit->size, g = fit->groups;
    const TallMatrix *matrix = scaled_matrix(arena, within);
    mem_auto double *whitening = tall_expand_all(ctx, matrix, fit->whitening, p);
    mem_auto double *slopes = whitening ? tall_expand_all(ctx, matrix, fit->slopes, g) : NULL;
    mem_auto double *apart = slopes ? mem_new0(ctx, double, g *(g + 1)) : NULL;
    if (!apart)
        return false;
    for (size_t a = 0; a < g; a++) {
        apart[g * g + a] = -2 * log(fit->priors[a]);
        for (size_t b = 0; b < g; b++)
            for (size_t j = 0; j < p; j++)
                apart[a * g + b] += pow(fit->means[a * p + j] - fit->means[b * p + j], 2);
    }
    Classifying job = {fit, matrix, whitening, slopes, apart, apart + g * g};
    job.fitted = fitted;
    job.left_out = left_out;
    double work = (double)(p * (p + g)) / 16 + 4 * (double)g;
    return tall_pass(ctx, matrix,
                     (TallPass){stripes_for_writing(matrix->rows, work), g + 1, work, classify_block, &job});
}

/* From logs of chances, up to a constant. The largest is set against the sum of the rest, to keep its digits.
 */
static void to_logits(double *scores, size_t count) {
    size_t top = 0;
    for (size_t k = 1; k < count; k++)
        top = scores[k] > scores[top] ? k : top;
    double highest = scores[top], rest = 0;
    for (size_t k = 0; k < count; k++)
        rest += k == top ? 0 : exp(scores[k] - highest);
    for (size_t k = 0; k < count; k++)
        scores[k] = k == top ? -log(rest) : scores[k] - highest - log1p(rest - exp(scores[k] - highest));
}

bool discriminant_logits(Context *ctx, const Discriminant *fit, const ModelFrame *frame, double *logits) {
    g_autoptr(Arena) arena = arena_new();
    const Design *design = design_new(ctx, arena, frame, false);
    Variables x;
    if (!design || !read_columns(ctx, arena, design, &x))
        return false;
    double *z = arena_make(arena, double, fit->size), *constants = arena_make(arena, double, fit->groups);
    for (size_t k = 0; k < fit->groups; k++)
        constants[k] = log(fit->priors[k]) - fit->halves[k];
    for (size_t row = 0; row < x.rows && context_continue(ctx); row++, logits += fit->groups) {
        for (size_t j = 0; j < fit->size; j++)
            z[j] = (x.columns[j][row] - fit->placings[j].centre) / fit->placings[j].unit - fit->centre[j];
        for (size_t k = 0; k < fit->groups; k++)
            logits[k] = constants[k] + shifted_dot(z, 0, fit->slopes + k * fit->size, fit->size);
        to_logits(logits, fit->groups);
    }
    return !ctx->error.message;
}
