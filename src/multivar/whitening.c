#include "multivar/whitening.h"

#include "numeric/linalg.h"
#include "numeric/lsq.h"

#include <math.h>

/* What is left of a column below this share of its length is rounding, in the data or here. */
static const double NOTHING_BELOW = 1e-9;

double **arrays_new(Context *ctx, Arena *arena, size_t count, size_t length) {
    double **arrays = arena_make(arena, double *, count);
    double *cells = arena_own(arena, mem_new(ctx, double, count *length + 1), mem_free);
    for (size_t j = 0; cells && j < count; j++)
        arrays[j] = cells + j * length;
    return cells ? arrays : NULL;
}

typedef struct {
    Variables x;
    const Scaled *scaled;
} Scaling;

static bool scale_column(Context *ctx, void *data, size_t j) {
    const Scaling *job = data;
    const Scaled *scaled = job->scaled;
    if (!centre_and_scale(ctx, job->x.columns[j], scaled->rows, scaled->columns[j], &scaled->placings[j]))
        return false;
    scaled->lengths[j] = linalg_norm(scaled->columns[j], scaled->rows, 1);
    return true;
}

bool scaled_new(Context *ctx, Arena *arena, Variables x, const char *const *names, Scaled *scaled) {
    *scaled = (Scaled){x.count,
                       x.rows,
                       arrays_new(ctx, arena, x.count, x.rows),
                       names,
                       arena_make(arena, Placing, x.count),
                       arena_make(arena, double, x.count)};
    return scaled->columns &&
           parallel_for(ctx, x.count, 5.0 * (double)(x.count * x.rows), scale_column, &(Scaling){x, scaled});
}

double *whitening_of(Context *ctx, Arena *arena, const Scaled *scaled, const char *where) {
    LeastSquares *lsq = lsq_new(ctx, arena, scaled_matrix(arena, scaled));
    if (!lsq || !lsq_solve(ctx, lsq))
        return NULL;
    for (size_t j = 0; j < scaled->count; j++) {
        double least = NOTHING_BELOW * scaled->lengths[j];
        if (!lsq->aliased[j] && fabs(lsq->root[j * (scaled->count + 1)]) * least < 1)
            continue;
        bool constant = linalg_norm(scaled->columns[j], scaled->rows, 1) <= least;
        return refuse_null(ctx, "`%s` %s%s, so the covariance is singular; leave it out", scaled->names[j],
                           constant ? "is constant" : "follows from the columns before it",
                           scaled->lengths[j] > 0 ? where : "");
    }
    return lsq->root;
}
