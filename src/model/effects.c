#include "model/effects.h"

#include "frame/builder.h"
#include "model/anova.h"
#include "model/levels/chances.h"
#include "model/report.h"
#include "model/suits.h"
#include "numeric/beside.h"
#include "numeric/linalg.h"
#include "numeric/lsq.h"

/* The weighted cross-products of the design and of the response less its offset, with a constant column. */
typedef struct {
    const LeastSquares *lsq;
    size_t constant, response;
} Spreads;

static bool measure_spreads(Context *ctx, Arena *arena, const Model *model, Spreads *out) {
    const ModelFrame *frame = model->frame;
    const TallMatrix *matrix = model->gradient;
    size_t constant = matrix->intercept ? 0 : matrix->columns;
    if (!matrix->intercept) {
        const Column *ones = column_keep(arena, column_filled(ctx, value_number(1), frame->count));
        if (!ones)
            return false;
        matrix = tall_beside(arena, matrix, (const double *[]){ones->numbers}, 1);
    }
    const double *response = model_response_less_offset(ctx, arena, model);
    LeastSquares *lsq = response ? lsq_new(ctx, arena, matrix) : NULL;
    if (!lsq)
        return false;
    lsq->responses = (Responses){.response = response, .weights = model->response.weights};
    *out = (Spreads){lsq, constant, matrix->columns};
    return lsq_solve(ctx, lsq);
}

/* The root of a column's sum of squares about its mean. */
static double spread_of(Spreads spreads, size_t column) {
    const CrossProducts *products = &spreads.lsq->products;
    size_t size = products->size, constant = spreads.constant;
    double sum = products->high[MAX(column, constant) * size + MIN(column, constant)];
    double squares =
        products->high[column * (size + 1)] - sum * (sum / products->high[constant * (size + 1)]);
    return sqrt(fmax(squares, 0)) / products->units[column];
}

static Table *coefficient_sizes(Context *ctx, const Model *model, Spreads spreads) {
    g_autoptr(Builder) rows = builder_new(ctx, "term:text estimate standardized partial_r2");
    double error = model->scale * sqrt(model->df_residual);
    for (size_t j = model->gradient->intercept; j < model_reported(model); j++) {
        double estimate = model_estimate(model, j);
        double own = estimate / linalg_norm(model->unscaled_root + j, model->count, model->count);
        builder_text(rows, model->names[j]);
        builder_numbers(rows, estimate,
                        estimate * spread_of(spreads, j) / spread_of(spreads, spreads.response),
                        pow(own / hypot(own, error), 2));
    }
    return builder_finish(rows);
}

/* Shares of the variation do not depend on how the standard errors are found. */
static Table *term_sizes(Context *ctx, Arena *arena, const Model *model, Spreads spreads) {
    const Formula *formula = &model->frame->formula;
    Model plain = *model;
    plain.settings.errors = ERRORS_USUAL;
    const TermTest *tests = anova_tests(ctx, arena, &plain, ANOVA_MARGINAL);
    double total = formula->intercept ? spread_of(spreads, spreads.response)
                                      : lsq_column_norm(spreads.lsq, spreads.response);
    g_autoptr(Builder) rows = builder_new(ctx, "term:text df eta2 partial_eta2");
    for (size_t t = 0; tests && t < formula->term_count; t++) {
        double squares = isfinite(model->deviance + tests[t].deviance) ? tests[t].deviance : NAN;
        builder_text(rows, term_name(arena, formula, formula->terms[t]));
        builder_numbers(rows, tests[t].df, squares / total / total, squares / (squares + model->deviance));
    }
    return tests ? builder_finish(rows) : NULL;
}

bool effects_report(Context *ctx, const Model *model, double level, Result *result) {
    if (!model->levels &&
        !model_require_normal(ctx, model, "effects",
                              model_ratio_name(model) ? "use `odds` for the sizes of its effects"
                                                      : "use `explain` for the sizes of its effects"))
        return false;
    if (model->frame->formula.term_count == 0)
        return refuse(ctx, "the model has no terms, so it has no effects; fit one with a predictor");
    if (model->levels)
        return chances_report(ctx, model, level, result);
    g_autoptr(Arena) arena = arena_new();
    Spreads spreads;
    if (!measure_spreads(ctx, arena, model, &spreads))
        return false;
    result_heading(result, "Effect sizes: %s", model->frame->text);
    if (!model->frame->formula.intercept)
        result_note(result,
                    "With no intercept, eta² is a share of the squares about zero, not about the mean.");
    report_doubts(model, result);
    return result_show_table(
               result, "coefficients", coefficient_sizes(ctx, model, spreads),
               (TableStyle){.headings = "partial_r2=partial R²", .own_units = true, .show_missing = true}) &&
           result_show_table(result, "terms", term_sizes(ctx, arena, model, spreads),
                             (TableStyle){"Shares of the variation, by type 2 sums of squares",
                                          "eta2=eta²,partial_eta2=partial eta²", .show_missing = true});
}
