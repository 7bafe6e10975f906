/* The squared canonical correlations are e / (1 + e), for the eigenvalues e of the test of all the terms at
 * once. */
#include "frame/builder.h"
#include "multivar/manova.h"
#include "multivar/responses.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"

enum { PRINTED_DIMS = 4 };

typedef struct {
    ResponsesFit fit;
    size_t dims;
    double *eigenvalues;
    double *of_responses, *of_terms; /* the coefficients, a column for each pair of variates */
} Canonical;

static bool find_variates(Context *ctx, Arena *arena, Canonical *canonical) {
    const ResponsesFit *fit = &canonical->fit;
    size_t p = fit->columns, q = fit->count, least = MIN(p, q);
    double *effects = arena_array(ctx, arena, double, p *q + (2 * (p + q) + 1) * least);
    if (!effects)
        return false;
    double *left = effects + p * q, *right = left + p * least;
    canonical->of_terms = right + q * least;
    canonical->of_responses = canonical->of_terms + p * least;
    canonical->eigenvalues = canonical->of_responses + q * least;
    for (size_t k = 0; k < q; k++) /* the intercept's stays 0 */
        memcpy(effects + k * p + 1, fit->effects + k * p + 1, (p - 1) * sizeof *effects);
    if (!decompose_singular(ctx, effects, p, q, canonical->eigenvalues, left, right))
        return false;
    linalg_multiply(fit->root, PLAIN, left, PLAIN, p, p, least, canonical->of_terms);
    linalg_multiply(fit->whitening, PLAIN, right, PLAIN, q, q, least, canonical->of_responses);
    double spread = sqrt((double)fit->residuals.rows - 1);
    for (size_t k = 0; k < canonical->dims; k++) {
        double *responses = canonical->of_responses + k * q, length = hypot(1, canonical->eigenvalues[k]);
        canonical->eigenvalues[k] *= canonical->eigenvalues[k];
        for (size_t j = 0; j < q; j++)
            responses[j] *= spread / length / fit->residuals.placings[j].unit;
        double sign = axis_sign(responses, q);
        for (size_t j = 0; j < q; j++)
            responses[j] *= sign;
        for (size_t j = 0; j < p; j++)
            canonical->of_terms[k * p + j] *= sign * spread;
    }
    return true;
}

static Table *loadings_table(Context *ctx, Arena *arena, const Canonical *canonical, size_t dims) {
    const ResponsesFit *fit = &canonical->fit;
    g_autoptr(Builder) rows = builder_new(ctx, "side:text column:text");
    for (size_t k = 0; k < dims; k++)
        builder_column(rows, arena_printf(arena, "dim%zu", k + 1), TYPE_NUMBER);
    for (size_t j = 0; j < fit->count; j++) {
        builder_text(rows, "left");
        builder_text(rows, fit->residuals.names[j]);
        for (size_t k = 0; k < dims; k++)
            builder_numbers(rows, canonical->of_responses[k * fit->count + j]);
    }
    for (size_t j = 1; j < fit->columns; j++) {
        builder_text(rows, "right");
        builder_text(rows, fit->design->names[j]);
        for (size_t k = 0; k < dims; k++)
            builder_numbers(rows, canonical->of_terms[k * fit->columns + j]);
    }
    return builder_finish(rows);
}

bool cancor_report(Context *ctx, const ModelFrame *frame, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Canonical canonical;
    const ResponsesFit *fit = &canonical.fit;
    if (!frame_require_plain_terms(ctx, frame, true, "cancor") ||
        !responses_fit(ctx, arena, frame, false, "cancor", &canonical.fit))
        return false;
    for (size_t j = 1; j < fit->columns; j++)
        if (fit->aliased[j])
            return refuse(ctx,
                          "`%s` is constant, or follows from the terms before it, so the covariance is "
                          "singular; leave it out",
                          fit->design->names[j]);
    size_t dims = canonical.dims = MIN(fit->count, fit->columns - 1);
    if (!find_variates(ctx, arena, &canonical))
        return false;
    double p = (double)fit->count, q = (double)fit->columns - 1,
           balance = (double)frame->count - (p + q + 3) / 2;
    g_autoptr(Builder) rows = builder_new(ctx, "component correlation wilks f df1 df2 p");
    for (size_t k = 0; k < dims; k++) {
        const double *rest = canonical.eigenvalues + k;
        Approximation test = wilks_test(rest, dims - k, p - (double)k, q - (double)k, balance);
        builder_numbers(rows, (double)k + 1, sqrt(*rest / (1 + *rest)), test.statistic, test.f, test.df1,
                        test.df2, test.p);
    }
    frame_report_rows(frame, result);
    result_heading(result, "Canonical correlations: %s", frame->text);
    result_show_values(result, "n = {n}. Each row tests that its correlation and all later ones are zero.");
    TableStyle loadings = {"Coefficients of the variates, which have variance 1", .keys = 2,
                           .own_units = true};
    return result_show_table(result, "components", builder_finish(rows), (TableStyle){.headings = "f=F"}) &&
           result_table(result, "loadings", loadings_table(ctx, arena, &canonical, dims)) &&
           result_show_table(result, NULL, loadings_table(ctx, arena, &canonical, MIN(dims, PRINTED_DIMS)),
                             loadings);
}
