#include "model/range.h"

#include "numeric/grouped.h"

#include <float.h>

static double largest_size(const Column *column) {
    ArrayExtremes extremes = array_extremes(column->numbers, column->length);
    return fmax(fabs(extremes.low), fabs(extremes.high));
}

bool range_check_response(Context *ctx, const ModelFrame *frame, ModelSettings settings) {
    const Variable *response = &frame->response;
    const Family *family = settings.family;
    if (!family || family->fixed_scale || response->width != 1 || response->columns[0]->type != TYPE_NUMBER ||
        (family->support == SUPPORT_REAL && settings.link == link_named("identity")))
        return true;
    /* A quasi family starts from means of 0.1 or more. The others take up to the third power of a mean. */
    double size = largest_size(response->columns[0]), least = family->quasi ? 1e-12 : 1e-100;
    if (size == 0 || (size >= least && (family->quasi || size <= 1e100)))
        return true;
    return refuse_at(ctx, response->span, "`%s` is too %s for this family and link, at up to %s; rescale it",
                     response->name, size < least ? "small" : "large", ROUNDED(size, 3));
}

static bool is_beyond_range(const Model *model) {
    for (size_t j = 0; j < model->count; j++)
        if (!isfinite(model->coefficients[j]) && !model->separated && model->converged)
            return true;
    if (model->settings.family->fixed_scale || !(model->df_residual > 0) || !model->residuals)
        return false;
    bool underflowed = model->scale == 0 &&
                       largest_size(model->residuals) > 1e-6 * largest_size(model->fitted) &&
                       !model->frame->unweighted;
    return underflowed || isinf(model->scale);
}

bool range_check_fit(Context *ctx, const Model *model, Result *result) {
    if (is_beyond_range(model))
        return refuse(
            ctx,
            "the fit is out of the range of numbers; rescale `%s`, the predictors or the weights to "
            "be nearer to 1",
            model->frame->response.name);
    double squares = model->scale * model->scale * (double)model->n;
    if (model->scale > 0 && !model->perfect && (isinf(squares) || squares < DBL_MIN))
        result_note(result,
                    "The sums of squares are out of the range of numbers, so measures that need them are "
                    "missing; rescale `%s`.",
                    model->frame->response.name);
    return true;
}
