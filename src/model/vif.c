#include "model/vif.h"

#include "frame/builder.h"
#include "model/report.h"
#include "model/suits.h"
#include "numeric/crossprod.h"
#include "numeric/linalg.h"

/* Of the estimates that belong to terms, with those of one term together. */
typedef struct {
    size_t size;
    size_t *starts; /* for each term, and the end */
    double *matrix;
} Correlations;

/* They come from the information, since collinearity is a matter of the design, whatever the errors. */
static bool correlate(Context *ctx, Arena *arena, const Model *model, Correlations *out) {
    size_t p = model->count, terms = model->frame->formula.term_count;
    mem_auto double *unit_rows = mem_new(ctx, double, p *p);
    *out = (Correlations){0, arena_make(arena, size_t, terms + 1), arena_array(ctx, arena, double, p *p)};
    if (!unit_rows || !out->matrix)
        return false;
    const double **rows = arena_make(arena, const double *, p);
    for (size_t t = 0; t < terms; out->starts[++t] = out->size)
        for (size_t j = 0; j < p; j++) {
            if (model->term_of[j] != t)
                continue;
            double length = linalg_norm(model->unscaled_root + j, p, p), *row = unit_rows + out->size * p;
            rows[out->size++] = row;
            for (size_t k = 0; k < p; k++)
                row[k] = model->unscaled_root[k * p + j] / length;
        }
    return crossprod_of_columns(ctx, rows, out->size, p, arena_make(arena, double, p), out->matrix);
}

/* Multiplies each term's VIF, kept as a logarithm, by the determinant of its block. */
static bool add_log_determinants(Context *ctx, Correlations of, size_t terms, Inflation *each) {
    for (size_t t = 0; t < terms; t++) {
        size_t first = of.starts[t], width = of.starts[t + 1] - first;
        mem_auto double *block = mem_new(ctx, double, width *width);
        for (size_t j = 0; block && j < width; j++)
            memcpy(block + j * width, of.matrix + (first + j) * of.size + first, width * sizeof *block);
        if (!block || !linalg_cholesky(block, width))
            return false;
        for (size_t j = 0; j < width; j++)
            each[t].vif += 2 * log(block[j * (width + 1)]);
    }
    return true;
}

/* Of the inverse. Its rounding error, which spreads to every term, goes with its largest entry. */
static bool keeps_four_digits(Correlations of) {
    for (size_t j = 0; j < of.size; j++)
        if (of.matrix[j * (of.size + 1)] > 1e12)
            return false;
    return true;
}

/* The VIF is the determinant of a term's block of the correlations, times that of its block of their inverse.
 */
Inflation *vif_of_terms(Context *ctx, Arena *arena, const Model *model) {
    size_t terms = model->frame->formula.term_count;
    Inflation *each = arena_make(arena, Inflation, terms);
    g_autoptr(Arena) scratch = arena_new();
    Correlations of;
    if (!correlate(ctx, scratch, model, &of) || !add_log_determinants(ctx, of, terms, each) ||
        !linalg_invert_positive(of.matrix, of.size, NULL) || !keeps_four_digits(of) ||
        !add_log_determinants(ctx, of, terms, each))
        return refuse_null(ctx,
                           "the estimates are so nearly dependent that their inflation is beyond measure; "
                           "centre the predictors, use poly() for powers, or drop a term");
    for (size_t t = 0; t < terms; t++) {
        double df = (double)(of.starts[t + 1] - of.starts[t]), logarithm = fmax(each[t].vif, 0);
        each[t] = (Inflation){df, exp(logarithm), exp(logarithm / (2 * df))};
    }
    return each;
}

static void remark(const Model *model, const char *const *serious, size_t count, Result *result) {
    const Formula *formula = &model->frame->formula;
    g_autofree char *list = text_list(serious, count, "", "and");
    if (formula->term_count == 1)
        result_note(result, "With one term, there is nothing for it to overlap with.");
    else if (count == 0)
        result_note(result, "No standard error is widened by more than 3.2 times (a VIF of 10).");
    else
        result_note(result,
                    "The standard errors of %s are over 3.2 times (a VIF of 10) what they would be "
                    "with unrelated terms.",
                    list);
    if (count && formula->terms[formula->term_count - 1].count > 1)
        result_note(result,
                    "An interaction overlaps its own parts by construction, which does no harm. Judge "
                    "the predictors in the model without it.");
    if (!formula->intercept)
        result_note(result, "With no intercept, terms also overlap merely by lying away from zero.");
    report_doubts(model, result);
}

bool vif_report(Context *ctx, const Model *model, Result *result) {
    const Formula *formula = &model->frame->formula;
    size_t count = 0;
    if (!model_require_terms(ctx, model, "vif") || !model_require_filled(ctx, model, "vif") ||
        !model_require(ctx, model, NEED_NO_PENALTY, "vif"))
        return false;
    if (formula->term_count == 0)
        return refuse(ctx, "the model has no terms, so none can be inflated; fit one with two or more");
    if (model->rank < model->count)
        return refuse(ctx,
                      "the model cannot estimate %s, so the inflation is infinite; drop the aliased term, or "
                      "merge levels to fill the empty cell",
                      coefficient_list(result->arena, model, model->aliased, &count));
    const Inflation *each = vif_of_terms(ctx, result->arena, model);
    if (!each)
        return false;
    const char **serious = NULL;
    g_autoptr(Builder) rows = builder_new(ctx, "term:text df vif tolerance se_factor");
    for (size_t t = 0; t < formula->term_count; t++) {
        const char *name = term_name(result->arena, formula, formula->terms[t]);
        builder_text(rows, name);
        builder_numbers(rows, each[t].df, each[t].vif, 1 / each[t].vif, each[t].widening);
        if (each[t].widening > SERIOUS_WIDENING)
            *arena_push(result->arena, serious, count) = name;
    }
    result_heading(result, "Variance inflation: %s", model->frame->text);
    remark(model, serious, count, result);
    return result_show_table(result, "vif", builder_finish(rows),
                             (TableStyle){.headings = "vif=VIF,se_factor=se factor", .own_units = true});
}
