#include "numeric/conditional.h"

#include "numeric/linalg.h"

enum { BLOCK_ROWS = 128, FILL_STRIPES = 32, LAPACK_FROM = 24 };

bool conditional_start(Context *ctx, Arena *arena, Variables x, const Placing *placings,
                       Conditional *normal) {
    *normal = (Conditional){x, placings, .width = (x.count / LANES + 1) * LANES};
    normal->pulls = arena_array(ctx, arena, double, x.count * normal->width);
    return normal->pulls && patterns_find(ctx, arena, x, &normal->patterns);
}

void conditional_set(const Conditional *normal, const double *mean, const double *precision) {
    size_t size = normal->x.count;
    for (size_t j = 0; j < size; j++) {
        double *pulls = memcpy(normal->pulls + j * normal->width, precision + j * size, size * sizeof *pulls);
        pulls[size] = 0;
        for (size_t i = 0; i < size; i++)
            pulls[size] -= pulls[i] * mean[i];
    }
}

/* Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix. */
static void invert_small(double *matrix, size_t size) {
    for (size_t k = 0; k < size; k++) {
        double *pivot = matrix + k * size, scale = 1 / pivot[k];
        pivot[k] = 1;
        for (size_t j = 0; j < size; j++)
            pivot[j] *= scale;
        for (size_t i = 0; i < size; i++) {
            if (i == k)
                continue;
            double *row = matrix + i * size, times = row[k];
            row[k] = 0;
            for (size_t j = 0; j < size; j++)
                row[j] -= times * pivot[j];
        }
    }
}

void conditional_covariance(const Conditional *normal, Pattern pattern, double *covariance) {
    size_t m = pattern.gap_count;
    for (size_t a = 0; a < m; a++)
        for (size_t b = 0; b < m; b++)
            covariance[a * m + b] = normal->pulls[pattern.gaps[a] * normal->width + pattern.gaps[b]];
    if (m < LAPACK_FROM)
        invert_small(covariance, m);
    else
        linalg_invert_positive(covariance, m, NULL);
}

void conditional_load(const Conditional *normal, Pattern pattern, Range rows, double *out, size_t row_step,
                      size_t column_step) {
    size_t count = rows.end - rows.start, size = normal->x.count;
    const uint32_t *at = pattern.rows + rows.start;
    for (size_t j = 0, next = 0; j <= size; j++, out += column_step) {
        bool gap = next < pattern.gap_count && pattern.gaps[next] == j;
        next += gap;
        if (gap || j == size) {
            for (size_t i = 0; i < count; i++)
                out[i * row_step] = !gap;
            continue;
        }
        const double *column = normal->x.columns[j];
        double scale = 1 / normal->placings[j].unit, shift = normal->placings[j].centre * scale;
        for (size_t i = 0; i < count; i++)
            out[i * row_step] = column[at[i]] * scale - shift;
    }
}

typedef struct {
    const Conditional *normal;
    double *const *filled;
} Filling;

VECTORISED static void fill_block(const Filling *filling, Pattern pattern, Range rows,
                                  const double *covariance, double *block, double *means) {
    const Conditional *normal = filling->normal;
    conditional_load(normal, pattern, rows, block, normal->width, 1);
    for (size_t i = rows.start; i < rows.end; i++, block += normal->width) {
        conditional_means(normal, pattern, covariance, block, means);
        for (size_t a = 0; a < pattern.gap_count; a++) {
            Placing placing = normal->placings[pattern.gaps[a]];
            filling->filled[pattern.gaps[a]][pattern.rows[i]] = placing.centre + means[a] * placing.unit;
        }
    }
}

static bool fill_stripe(Context *ctx, void *data, size_t stripe) {
    const Filling *filling = data;
    const Conditional *normal = filling->normal;
    size_t most = normal->patterns.most_gaps;
    mem_auto double *block = mem_new0(ctx, double, BLOCK_ROWS * normal->width + most * (most + 2));
    if (!block)
        return false;
    double *means = block + BLOCK_ROWS * normal->width, *covariance = means + 2 * most;
    Range share = patterns_share(normal->patterns, stripe, FILL_STRIPES);
    for (size_t k = share.start; k < share.end && context_continue(ctx); k++) {
        Pattern pattern = normal->patterns.each[k];
        conditional_covariance(normal, pattern, covariance);
        for (size_t start = 0; pattern.gap_count && start < pattern.count; start += BLOCK_ROWS)
            fill_block(filling, pattern, (Range){start, MIN(start + BLOCK_ROWS, pattern.count)}, covariance,
                       block, means);
    }
    return !ctx->error.message;
}

bool conditional_fill(Context *ctx, const Conditional *normal, double *const *filled) {
    size_t rows = normal->x.rows - patterns_complete_rows(normal->patterns);
    return parallel_for(ctx, FILL_STRIPES, 4.0 * (double)(rows * normal->width), fill_stripe,
                        &(Filling){normal, filled});
}
