#include "model/anova.h"

#include "frame/builder.h"
#include "model/distance/distance.h"
#include "model/explain/explain.h"
#include "model/report.h"
#include "model/sandwich.h"
#include "model/satterthwaite.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

#include <string.h>

/* Tests share their submodels, so each is fitted once. */
typedef struct {
    Context *ctx;
    const Model *model;
    Arena *arena;
    GHashTable *fitted; /* from a text of 0 and 1 for the terms, to a Submodel */
    bool *columns;
} Submodels;

/* Where tests must come from the covariance, the Wald statistic stands in for the rise in deviance. */
static bool fit_without(Context *ctx, const Model *model, const bool *dropped, Submodel *fit) {
    if (!model_terms_need_wald(model))
        return model->kind->without(ctx, model, dropped, fit);
    size_t df = 0;
    bool ok = wald_statistic(ctx, model, dropped, &fit->rise, &df);
    fit->rank -= df;
    return ok;
}

static const Submodel *submodel(Submodels *known, const char *dropped_terms) {
    const Model *model = known->model;
    Submodel *fit = g_hash_table_lookup(known->fitted, dropped_terms);
    if (fit)
        return fit;
    fit = arena_make(known->arena, Submodel, 1);
    *fit = (Submodel){0, model->rank, true};
    for (size_t j = 0; j < model->count; j++)
        known->columns[j] = model->term_of[j] != NO_TERM && dropped_terms[model->term_of[j]] == '1';
    if (strchr(dropped_terms, '1') && !fit_without(known->ctx, model, known->columns, fit))
        return NULL;
    g_hash_table_insert(known->fitted, arena_text(known->arena, dropped_terms), fit);
    return fit;
}

bool anova_leaves_out(const Formula *formula, AnovaType type, size_t term, size_t other) {
    return other > term &&
           (type == ANOVA_SEQUENTIAL ||
            (type == ANOVA_MARGINAL && term_contains(formula->terms[other], formula->terms[term])));
}

const char *anova_meaning(AnovaType type) {
    static const char *const meanings[] = {"each term after those above it",
                                           "each term after all that do not contain it",
                                           "each term after all the others, with effects that sum to zero"};
    return meanings[type - 1];
}

bool anova_refuse_partial(Context *ctx) {
    return refuse(
        ctx, "type 3 tests have no one meaning in a model with an empty cell or an aliased term; use type=2");
}

static const Model *coded_to_sum(Context *ctx, Arena *arena, const Model *model) {
    if (!formula_is_crossed(&model->frame->formula) || model->settings.sum_to_zero)
        return model;
    if (model->rank < model->count) {
        anova_refuse_partial(ctx);
        return NULL;
    }
    ModelSettings settings = model->settings;
    settings.sum_to_zero = true;
    return model_fit(ctx, arena, model->kind, model->frame, settings);
}

TermTest *anova_tests(Context *ctx, Arena *arena, const Model *model, AnovaType type) {
    g_autoptr(Arena) scratch = arena_new();
    if (!model_require_terms(ctx, model, "anova") ||
        (type == ANOVA_PARTIAL && !(model = coded_to_sum(ctx, scratch, model))))
        return NULL;
    const Formula *formula = &model->frame->formula;
    g_autoptr(GHashTable) fitted = g_hash_table_new(g_str_hash, g_str_equal);
    Submodels known = {ctx, model, scratch, fitted, arena_make(scratch, bool, model->count)};
    char *dropped = arena_make(scratch, char, formula->term_count + 1);
    TermTest *tests = arena_make(arena, TermTest, formula->term_count);
    for (size_t t = 0; t < formula->term_count; t++) {
        if (model_smooth(model, t))
            continue;
        for (size_t other = 0; other < formula->term_count; other++)
            dropped[other] = anova_leaves_out(formula, type, t, other) ? '1' : '0';
        const Submodel *with = submodel(&known, dropped);
        dropped[t] = '1';
        const Submodel *without = with ? submodel(&known, dropped) : NULL;
        if (!without || !context_progress(ctx, t, formula->term_count))
            return NULL;
        double df = (double)with->rank - (double)without->rank;
        tests[t] = (TermTest){df, df > 0 ? fmax(without->rise - with->rise, 0) : NAN,
                              with->converged && without->converged};
        if (isnan(without->rise - with->rise))
            tests[t].deviance = NAN;
    }
    return tests;
}

static Table *wald_table(Context *ctx, Arena *arena, const Model *model, const TermTest *tests) {
    const Formula *formula = &model->frame->formula;
    bool fixed = isinf(model->df_tests);
    g_autoptr(Builder) rows = builder_new(ctx, fixed ? "term:text df statistic p" : "term:text df df2 f p");
    for (size_t t = 0; t < formula->term_count; t++) {
        double df = tests[t].df, statistic = tests[t].deviance;
        builder_text(rows, term_name(arena, formula, formula->terms[t]));
        const SmoothFit *smooth = model_smooth(model, t);
        if (smooth && fixed)
            builder_numbers(rows, smooth->df, smooth->statistic, smooth->p);
        else if (smooth)
            builder_numbers(rows, smooth->df, smooth->df2, smooth->statistic, smooth->p);
        else if (fixed)
            builder_numbers(rows, df, statistic, chisq_upper(statistic, df));
        else
            builder_numbers(rows, df, model->df_tests, statistic / df,
                            f_upper(statistic / df, df, model->df_tests));
    }
    return builder_finish(rows);
}

static bool show_tests(Context *ctx, const Model *model, AnovaType type, Table *tests, TableStyle style,
                       Result *result) {
    if (!tests || !model->distances)
        return result_show_table(result, "anova", tests, style);
    double *simulated = arena_make(result->arena, double, tests->rows);
    bool ok = true;
    for (size_t row = 0; ok && row < tests->rows; row++)
        ok = distance_test_term(ctx, model, row, type == ANOVA_SEQUENTIAL, &simulated[row]);
    return distance_show_tests(ctx, model, result, "anova", tests, simulated, style) && ok;
}

/* Clears each row of the weights of those before it, as if the rows of the data were independent. So a term
 * of a mixed model is tested by the hypothesis that it has in a linear one, which the estimated variances
 * cannot change. */
static bool clear_by_design(Context *ctx, const Model *model, double *weights, size_t count) {
    size_t p = model->count;
    mem_auto double *roots = mem_new(ctx, double, count *p);
    if (roots)
        linalg_multiply(model->satterthwaite->design_root, TRANSPOSED, weights, PLAIN, p, p, count, roots);
    for (size_t k = 0; roots && k < count; k++) {
        double length = linalg_norm(roots + k * p, p, 1);
        for (size_t j = 0; j < p; j++)
            roots[k * p + j] /= length;
        for (size_t i = k + 1; i < count; i++) {
            double share = shifted_dot(roots + i * p, 0, roots + k * p, p);
            for (size_t j = 0; j < p; j++) {
                roots[i * p + j] -= share * roots[k * p + j];
                weights[i * p + j] -= share / length * weights[k * p + j];
            }
        }
    }
    return roots && context_continue(ctx);
}

bool anova_wald_test(Context *ctx, const Model *model, AnovaType type, size_t term, JointTest *test) {
    const SmoothFit *smooth = model_smooth(model, term);
    if (smooth) {
        *test = (JointTest){smooth->statistic, smooth->df, smooth->df2, smooth->p};
        return true;
    }
    g_autoptr(Arena) arena = arena_new();
    double *weights = arena_array(ctx, arena, double, model->count * model->count);
    size_t p = model->count, count = 0, given = 0;
    if (!weights)
        return false;
    for (int tested = 0; tested < 2; tested++) {
        given = count;
        for (size_t j = p; j-- > 0;)
            if (!model->aliased[j] && model->term_of[j] != NO_TERM &&
                (tested ? model->term_of[j] == term
                        : anova_leaves_out(&model->frame->formula, type, term, model->term_of[j])))
                weights[count++ * p + j] = 1;
    }
    size_t first = 0;
    if (model->satterthwaite &&
        (given > 0 || type == ANOVA_SEQUENTIAL || model->frame->formula.term_count == 1)) {
        if (!clear_by_design(ctx, model, weights, count))
            return false;
        first = given;
    }
    Combiner combiner = {ctx, arena, model};
    Combination *each = combinations_of(&combiner, weights + first * p, count - first);
    return each && combinations_test_given(&combiner, each, given - first, count - first, test);
}

static bool show_own_df(Context *ctx, const Model *model, AnovaType type, const char *title, Result *result) {
    const Formula *formula = &model->frame->formula;
    g_autoptr(Builder) rows = builder_new(ctx, "term:text df df2 f p");
    for (size_t t = 0; t < formula->term_count; t++) {
        JointTest test;
        if (!anova_wald_test(ctx, model, type, t, &test))
            return false;
        builder_text(rows, term_name(result->arena, formula, formula->terms[t]));
        builder_numbers(rows, test.df, test.df2, test.statistic, test.p);
    }
    result_heading(result, "%s: %s", title, model->frame->text);
    result_say(result, "Type %d: %s.", type, anova_meaning(type));
    report_doubts(model, result);
    return result_show_table(result, "anova", builder_finish(rows),
                             (TableStyle){.headings = "f=F", .show_missing = true});
}

static bool report_satterthwaite(Context *ctx, const Model *model, AnovaType type, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    const Model *coded = type == ANOVA_PARTIAL ? coded_to_sum(ctx, arena, model) : model;
    explainable_anova(result, model, type);
    return coded && show_own_df(ctx, coded, type, "F tests on Satterthwaite's df", result);
}

static bool report_pooled(Context *ctx, const Model *model, AnovaType type, Result *result) {
    const Formula *formula = &model->frame->formula;
    if (!model_require_terms(ctx, model, "anova"))
        return false;
    for (size_t v = 0; type == ANOVA_PARTIAL && formula_is_crossed(formula) && v < formula->variable_count;
         v++)
        if (model->design->contrasted[v] && !model->settings.sum_to_zero &&
            model->frame->variables[v].columns[0]->coding != CODING_SUM)
            return refuse(ctx,
                          "a pooled model cannot be fitted again with effects that sum to zero; use type=2, "
                          "or run `factor %s, coding=sum` before `impute`",
                          formula->names[v]);
    return show_own_df(ctx, model, type, "Pooled Wald tests", result);
}

bool anova_report(Context *ctx, const Model *model, AnovaType type, Result *result) {
    if (model->smooths && type == ANOVA_SEQUENTIAL)
        return refuse(ctx, "type 1 tests split the fit into steps, but a smooth takes another shape at each; "
                           "use type=2, or fit the smaller models and `compare` them");
    if (model->pool)
        return report_pooled(ctx, model, type, result);
    if (model->satterthwaite)
        return report_satterthwaite(ctx, model, type, result);
    const Formula *formula = &model->frame->formula;
    const TermTest *tests = anova_tests(ctx, result->arena, model, type);
    if (!tests)
        return false;
    if (model_terms_need_wald(model)) {
        result_heading(result, "Wald tests: %s", model->frame->text);
        result_say(result, "Type %d: %s.", type, anova_meaning(type));
        report_doubts(model, result);
        explainable_anova(result, model, type);
        return show_tests(ctx, model, type, wald_table(ctx, result->arena, model, tests),
                          (TableStyle){.headings = "statistic=χ²,f=F", .show_missing = true}, result);
    }
    bool squares = model->kind->least_squares, fixed = isinf(model->df_tests);
    double dispersion = model->scale * model->scale;
    g_autoptr(Builder) rows = builder_new(ctx, squares ? "term:text df ss ms f p"
                                               : fixed ? "term:text df deviance p"
                                                       : "term:text df deviance f p");
    for (size_t t = 0; t < formula->term_count; t++) {
        const char *name = term_name(result->arena, formula, formula->terms[t]);
        double df = tests[t].df, mean = tests[t].deviance / df;
        builder_text(rows, name);
        builder_numbers(rows, df, tests[t].deviance);
        if (squares)
            builder_numbers(rows, mean);
        if (fixed)
            builder_numbers(rows, chisq_upper(tests[t].deviance, df));
        else
            builder_numbers(rows, mean / dispersion, f_upper(mean / dispersion, df, model->df_tests));
        if (!tests[t].converged)
            result_warn(result, "not_converged",
                        "A fit for the test of `%s` did not converge, so that test cannot be trusted.", name);
        if (df == 0)
            result_note(result, "`%s` adds nothing to the terms that it is tested after.", name);
    }
    if (squares) {
        builder_text(rows, "Residuals");
        builder_numbers(rows, model->df_residual, model->deviance, dispersion);
    }
    result_heading(result, "Analysis of %s: %s", squares ? "variance" : "deviance", model->frame->text);
    result_say(result, "Type %d: %s.", type, anova_meaning(type));
    if (!model->separated) /* which leaves differences in deviance sound */
        report_doubts(model, result);
    explainable_anova(result, model, type);
    return show_tests(ctx, model, type, builder_finish(rows),
                      (TableStyle){.headings = fixed ? "deviance=G²" : "ss=SS,ms=MS,f=F"}, result);
}
