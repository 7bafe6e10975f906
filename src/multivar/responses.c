#include "multivar/responses.h"

#include "base/text.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"
#include "numeric/lsq.h"

void frame_report_rows(const ModelFrame *frame, Result *result) {
    result_number(result, "n", (double)frame->count);
    result_dropped(result, frame->dropped, frame->incomplete, frame->incomplete_count);
}

bool frame_require_plain_terms(Context *ctx, const ModelFrame *frame, bool intercept, const char *user) {
    if (frame->offset)
        return refuse_at(ctx, frame->offsets[0].span, "an offset has no meaning in `%s`; remove it", user);
    if (frame->formula.term_count == 0)
        return refuse(ctx, "`%s` needs a term after the `~`; add one", user);
    return frame->formula.intercept || !intercept ||
           refuse(ctx, "`%s` works about the means, so it needs the intercept; remove the `0` or `- 1`",
                  user);
}

/* Without an intercept the means matter, so they are put back. */
static bool read_responses(Context *ctx, Arena *arena, const ModelFrame *frame, const char *user,
                           Scaled *scaled) {
    const Variable *response = &frame->response;
    if (response->width == 0 || variable_is_factor(response))
        return refuse_at(ctx, response->span,
                         "`%s` needs columns of numbers before the `~`; write %s cbind(a, b) ~ x", user,
                         user);
    const double **columns = arena_make(arena, const double *, response->width);
    for (size_t j = 0; j < response->width; j++)
        columns[j] = response->columns[j]->numbers;
    if (!scaled_new(ctx, arena, (Variables){columns, response->width, frame->count},
                    response->labels ? response->labels : &response->name, scaled))
        return false;
    for (size_t j = 0; !frame->formula.intercept && j < scaled->count; j++)
        for (size_t row = 0; scaled->lengths[j] > 0 && row < scaled->rows; row++)
            scaled->columns[j][row] = columns[j][row] / scaled->placings[j].unit;
    return true;
}

bool responses_fit(Context *ctx, Arena *arena, const ModelFrame *frame, bool sum_to_zero, const char *user,
                   ResponsesFit *fit) {
    *fit = (ResponsesFit){0};
    if (!read_responses(ctx, arena, frame, user, &fit->residuals) ||
        !(fit->design = design_new(ctx, arena, frame, sum_to_zero)))
        return false;
    size_t p = fit->columns = fit->design->matrix.columns, q = fit->count = fit->residuals.count;
    LeastSquares *lsq = lsq_new(ctx, arena, &fit->design->matrix);
    double *effects = lsq ? arena_array(ctx, arena, double, 2 * p * q) : NULL;
    double **spare = effects ? arrays_new(ctx, arena, 2, frame->count) : NULL;
    if (!spare)
        return false;
    for (size_t j = 0; j < q; j++) {
        double *response = fit->residuals.columns[j];
        lsq->responses.response = response;
        if (!lsq_solve(ctx, lsq) || !lsq_residuals(ctx, lsq, spare[0], spare[1]))
            return false;
        if (frame->count < lsq->rank + q)
            return refuse(ctx,
                          "%zu response%s and %zu coefficient%s need at least %zu rows, and there are %zu; "
                          "use fewer of either",
                          q, text_plural(q), lsq->rank, text_plural(lsq->rank), lsq->rank + q, frame->count);
        memcpy(effects + j * p, lsq->effects, p * sizeof *effects);
        fit->residuals.columns[j] = spare[1];
        spare[1] = response;
    }
    if (!(fit->whitening = whitening_of(ctx, arena, &fit->residuals, " once the terms are allowed for")))
        return false;
    linalg_multiply(effects, PLAIN, fit->whitening, PLAIN, p, q, q, effects + p * q);
    fit->effects = effects + p * q;
    fit->rank = lsq->rank;
    fit->aliased = lsq->aliased;
    fit->root = lsq->root;
    return true;
}

Approximation wilks_test(const double *eigenvalues, size_t count, double p, double q, double balance) {
    double logs = 0, s = p * p + q * q > 5 ? sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) : 1;
    for (size_t k = 0; k < count; k++)
        logs += log1p(eigenvalues[k]);
    double df1 = p * q, df2 = balance * s - df1 / 2 + 1, f = expm1(logs / s) * df2 / df1;
    return (Approximation){exp(-logs), f, df1, df2, f_upper(f, df1, df2)};
}
