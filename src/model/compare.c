#include "model/compare.h"

#include "frame/builder.h"
#include "model/distance/distance.h"
#include "model/explain/explain.h"
#include "model/report.h"
#include "model/span.h"
#include "numeric/distributions.h"
#include "numeric/sort.h"

static Row row_id(const ModelFrame *frame, size_t row) {
    return rows_at(frame->source->ids, rows_at(frame->rows, row));
}

static uint32_t *order_by_id(Context *ctx, Arena *arena, const ModelFrame *frame) {
    mem_auto double *ids = mem_new(ctx, double, frame->count);
    uint32_t *order = ids ? arena_array(ctx, arena, uint32_t, frame->count) : NULL;
    for (size_t row = 0; order && row < frame->count; row++)
        ids[row] = row_id(frame, row);
    return order && sort_order(ctx, ids, frame->count, order) ? order : NULL;
}

static bool refuse_rows(Context *ctx, NamedModel a, NamedModel b) {
    return refuse(ctx,
                  "`%s` (%zu rows) and `%s` (%zu rows) were fitted to different rows, so they cannot be "
                  "compared; fit both to the same rows, as with `if complete(...)`",
                  a.name, a.model->frame->count, b.name, b.model->frame->count);
}

/* For each row of a, the same row of b; NULL if they are in one order. Rows of unrelated tables go by
 * position. */
static bool match_rows(Context *ctx, Arena *arena, NamedModel a, NamedModel b, const Rows **matching) {
    const ModelFrame *first = a.model->frame, *second = b.model->frame;
    *matching = NULL;
    if (first->count != second->count)
        return refuse_rows(ctx, a, b);
    bool in_order = true;
    for (size_t row = 0; in_order && first->source->origin == second->source->origin && row < first->count;
         row++)
        in_order = row_id(first, row) == row_id(second, row);
    if (in_order)
        return true;
    const uint32_t *first_order = order_by_id(ctx, arena, first),
                   *second_order = order_by_id(ctx, arena, second);
    Rows *rows =
        first_order && second_order ? arena_own(arena, rows_new(ctx, first->count), rows_unref) : NULL;
    for (size_t i = 0; rows && i < first->count; i++) {
        if (row_id(first, first_order[i]) != row_id(second, second_order[i]))
            return refuse_rows(ctx, a, b);
        rows->at[first_order[i]] = second_order[i];
    }
    return (*matching = rows);
}

/* NULL is all ones. */
static bool same_values(const double *a, const double *b, const Rows *matching, size_t count) {
    for (size_t row = 0; (a || b) && row < count; row++) {
        double x = a ? a[row] : 1, y = b ? b[rows_at(matching, row)] : 1;
        if (fabs(x - y) > 1e-12 * fabs(x))
            return false;
    }
    return true;
}

static bool is_discrete(const Family *family) {
    return family->support == SUPPORT_COUNT || family->support == SUPPORT_PROPORTION;
}

typedef struct {
    double df, statistic, p;
    const Model *outer, *inner; /* where there is a test */
} NestedTest;

/* A smooth may use fewer df in a model with more terms. */
static bool is_larger(const Model *a, const Model *b) {
    return (a->smooths || b->smooths) && a->rank != b->rank ? a->rank > b->rank
                                                            : a->parameters > b->parameters;
}

static bool chose_smoothness(const Model *model) {
    const Formula *formula = &model->frame->formula;
    return model->smooths && formula->terms[formula->term_count - 1].smooth->smoother == SMOOTHER_PENALISED;
}

/* Each smooth counts for the df of its own test. */
static double parameters_tested(const Model *model) {
    double parameters = model->parameters;
    for (size_t t = 0; model->smooths && t < model->frame->formula.term_count; t++)
        if (model_smooth(model, t))
            parameters += model_smooth(model, t)->df - model_smooth(model, t)->edf;
    return parameters;
}

/* A smooth that was free to bend costs at least one df, however straight it came out. */
static double df_between(const Model *outer, const Model *inner) {
    double df = parameters_tested(outer) - parameters_tested(inner);
    return chose_smoothness(outer) && (df > 0.01 || (df > -0.01 && outer->rank > inner->rank)) ? fmax(df, 1)
                                                                                               : df;
}

/* A Poisson model is the limit of a negative binomial one. */
static bool family_contains(const Model *outer, const Model *inner) {
    const Family *large = outer->settings.family, *small = inner->settings.family;
    return outer->settings.link == inner->settings.link &&
           (large == small || (large->has_theta && small->support == SUPPORT_COUNT && small->fixed_scale));
}

static bool has_no_test(const Model *model) {
    return model_needs_wald(model) && !model->kind->by_likelihood;
}

/* With `by_ratio`, even an estimated scale is tested by the likelihood ratio. */
static bool test_pair(Context *ctx, NamedModel a, NamedModel b, const Model *largest, bool by_ratio,
                      NestedTest *test, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    bool a_outer = is_larger(a.model, b.model);
    const Model *outer = a_outer ? a.model : b.model, *inner = a_outer ? b.model : a.model;
    const Rows *matching;
    size_t rows = outer->frame->count;
    if (!match_rows(ctx, arena, a_outer ? a : b, a_outer ? b : a, &matching))
        return false;
    bool same_weights = same_values(outer->response.weights, inner->response.weights, matching, rows);
    if (!same_values(outer->response.y, inner->response.y, matching, rows) ||
        (!same_weights && is_discrete(outer->settings.family)))
        return refuse(
            ctx,
            "`%s` and `%s` have different responses%s, so they cannot be compared; fit both to the same one",
            a.name, b.name, same_weights ? "" : " or weights");
    if (is_discrete(outer->settings.family) != is_discrete(inner->settings.family))
        result_note(result,
                    "One of `%s` and `%s` has probabilities and the other densities, so their criteria are "
                    "not on one scale.",
                    a.name, b.name);
    *test = (NestedTest){NAN, NAN, NAN};
    double df = df_between(outer, inner);
    bool nested = (df > 0 || (outer->smooths && outer->rank > inner->rank)) && same_weights &&
                  family_contains(outer, inner);
    if (nested && !span_contains(ctx, outer, inner, matching, &nested))
        return false;
    if (nested && inner->kind->lies_within && !inner->kind->lies_within(ctx, inner, outer, matching, &nested))
        return false;
    if (!nested && df > 0 && outer->kind->reaches) {
        result_note(result,
                    "No parameters were found that make `%s` the same curve as `%s`, so there is no test "
                    "between them.",
                    (a_outer ? a : b).name, (a_outer ? b : a).name);
    } else if (!nested) {
        result_note(
            result,
            "Neither of `%s` and `%s` is a smaller case of the other, so there is no test between them.",
            a.name, b.name);
    } else if (!(df > 0)) {
        result_note(result,
                    "The smooths of `%s` use so many fewer df that it is no larger than `%s`, so there is no "
                    "test between them; use `anova` on it.",
                    (a_outer ? a : b).name, (a_outer ? b : a).name);
    } else if (has_no_test(outer) || has_no_test(inner)) {
        result_note(result,
                    "The deviances of `%s` and `%s` do not test them, with their kind of fit or errors; use "
                    "`anova` or `test` on the larger.",
                    a.name, b.name);
    } else if (by_ratio || isinf(outer->df_tests)) {
        double statistic = fmax(2 * (outer->loglik - inner->loglik), 0);
        *test = (NestedTest){df, statistic, chisq_upper(statistic, df), outer, inner};
        if (outer->settings.family != inner->settings.family)
            result_note(result, "A Poisson lies at the edge of the negative binomials, so that p is too "
                                "large: by half, for the same terms.");
        if (outer->kind->by_likelihood && df > (double)outer->rank - (double)inner->rank)
            result_note(result,
                        "`%s` adds random effects, and no variance can be below zero, so its p is too large: "
                        "by up to half.",
                        (a_outer ? a : b).name);
    } else {
        const Model *scaled_by = largest->settings.family == outer->settings.family ? largest : outer;
        double statistic = fmax(inner->deviance - outer->deviance, 0) / df / pow(scaled_by->scale, 2);
        *test = (NestedTest){df, statistic, f_upper(statistic, df, scaled_by->df_tests), outer, inner};
    }
    return true;
}

static double criterion_of(const Model *model, Criterion criterion, double inflation) {
    if (criterion == CRITERION_QAIC)
        return 2 * (model->parameters + model->settings.family->fixed_scale - model->loglik / inflation);
    Criteria criteria = information_criteria(model_loglik(model), model->parameters, (double)model->n);
    return criterion == CRITERION_AIC    ? criteria.aic
           : criterion == CRITERION_AICC ? criteria.aicc
                                         : criteria.bic;
}

static Table *comparison_table(Context *ctx, const NamedModel *models, size_t count, const NestedTest *tests,
                               Criterion criterion, double inflation, bool by_ratio) {
    double best = INFINITY, total = 0;
    for (size_t i = 0; i < count; i++)
        best = fmin(best, criterion_of(models[i].model, criterion, inflation));
    for (size_t i = 0; i < count; i++)
        total += fmax(exp((best - criterion_of(models[i].model, criterion, inflation)) / 2), 0);
    g_autoptr(Builder) rows = builder_new(ctx, "model:text df_residual deviance loglik aic bic");
    bool extra = criterion == CRITERION_AICC || criterion == CRITERION_QAIC;
    if (extra)
        builder_column(rows, criterion == CRITERION_AICC ? "aicc" : "qaic", TYPE_NUMBER);
    for (const char *const *name = (const char *const[]){"delta_aic", "weight", "df", "statistic", "p", NULL};
         *name; name++)
        builder_column(rows, *name, TYPE_NUMBER);
    for (size_t i = 0; i < count; i++) {
        const Model *model = models[i].model;
        double value = criterion_of(model, criterion, inflation);
        builder_text(rows, models[i].name);
        builder_numbers(rows, model->df_residual, by_ratio ? -2 * model_loglik(model) : model->deviance,
                        model_loglik(model), criterion_of(model, CRITERION_AIC, 1),
                        criterion_of(model, CRITERION_BIC, 1));
        if (extra)
            builder_numbers(rows, value);
        builder_numbers(rows, value - best, exp((best - value) / 2) / total, tests[i].df, tests[i].statistic,
                        tests[i].p);
    }
    return builder_finish(rows);
}

static TableStyle comparison_style(Arena *arena, const Model *largest, Criterion criterion, bool by_ratio) {
    bool quasi = largest->settings.family->quasi && criterion != CRITERION_QAIC;
    const char *hidden = quasi                        ? "loglik,aic,aicc,bic,delta_aic,weight"
                         : criterion == CRITERION_AIC ? "loglik,bic"
                         : criterion == CRITERION_BIC ? "loglik,aic"
                                                      : "loglik,aic,bic";
    const char *headings = arena_printf(
        arena,
        "df_residual=resid df,deviance=%s,aic=AIC,aicc=AICc,bic=BIC,qaic=QAIC,delta_aic=delta,statistic=%s",
        by_ratio                       ? "-2 loglik"
        : largest->kind->least_squares ? "RSS"
                                       : "deviance",
        by_ratio || isinf(largest->df_tests) ? "G²" : "F");
    return (TableStyle){.headings = headings, .hidden = hidden};
}

static bool show_comparison(Context *ctx, const NestedTest *tests, const bool *of_dimensions, Table *table,
                            TableStyle style, Result *result) {
    const Model *with_distances = NULL;
    double *simulated = arena_make(result->arena, double, table ? table->rows : 0);
    bool ok = true;
    for (size_t i = 0; ok && table && i < table->rows; i++) {
        simulated[i] = NAN;
        if (of_dimensions[i])
            ok = distance_test_nested(ctx, with_distances = tests[i].outer, tests[i].inner, &simulated[i]);
    }
    if (!with_distances)
        return result_show_table(result, "comparison", table, style);
    return distance_show_tests(ctx, with_distances, result, "comparison", table, simulated, style) && ok;
}

/* The same models, with any that was fitted by REML fitted again by ML. */
static const NamedModel *comparable(Context *ctx, Arena *arena, const NamedModel *models, size_t count,
                                    Result *result) {
    NamedModel *fits = arena_make(arena, NamedModel, count);
    const char **refitted = NULL;
    size_t refits = 0;
    for (size_t i = 0; i < count; i++) {
        fits[i] = models[i];
        if (!(fits[i].model = model_by_likelihood(ctx, arena, models[i].model)))
            return NULL;
        if (fits[i].model != models[i].model)
            *arena_push(arena, refitted, refits) = models[i].name;
    }
    g_autofree char *list = text_list(refitted, refits, "`", "and");
    if (refits)
        result_note(result,
                    "%s %s fitted again by ML for this table, as REML cannot compare different fixed terms.",
                    list, refits == 1 ? "was" : "were");
    return fits;
}

bool compare_report(Context *ctx, const NamedModel *models, size_t count, Criterion criterion,
                    Result *result) {
    g_autoptr(Arena) arena = arena_new();
    if (!(models = comparable(ctx, arena, models, count, result)))
        return false;
    const Model *largest = models[0].model;
    bool by_ratio = false;
    result_heading(result, "Comparison of models");
    for (size_t i = 0; i < count; i++) {
        const Model *model = models[i].model;
        const Family *family = model->settings.family;
        if (!model_require(ctx, model, NEED_LIKELIHOOD, "compare"))
            return false;
        by_ratio |= model->kind->by_likelihood != NULL;
        if (model->df_residual < largest->df_residual)
            largest = model;
        if (criterion == CRITERION_QAIC && (!is_discrete(family) || family->has_theta || model->levels))
            return refuse(ctx,
                          "qaic is for Poisson and binomial models, and `%s` is neither; use criterion=aic",
                          models[i].name);
        if (!model->converged)
            result_warn(result, "not_converged", "`%s` did not converge, so its row cannot be trusted.",
                        models[i].name);
        if (model->kind->least_squares || model->satterthwaite)
            result_say(result, "%s: %s", models[i].name, model->frame->text);
        else
            result_say(result, "%s: %s (%s, %s)", models[i].name, model->frame->text, family->name,
                       model->settings.link->name);
    }
    NestedTest *tests = arena_make(result->arena, NestedTest, count);
    tests[0] = (NestedTest){NAN, NAN, NAN};
    for (size_t i = 1; i < count; i++)
        if (!test_pair(ctx, models[i - 1], models[i], largest, by_ratio, &tests[i], result))
            return false;
    bool approximate = false;
    for (size_t i = 1; i < count; i++)
        approximate |= tests[i].outer && chose_smoothness(tests[i].outer);
    if (approximate)
        result_note(result, "The data chose the smoothness, so a test takes more df than the edf (at least "
                            "1), and its p may still be too small.");
    double inflation = fmax(largest->pearson_squares / largest->df_residual, 1);
    if (criterion == CRITERION_QAIC)
        result_note(result, "QAIC allows for a dispersion of %s, from the largest model.",
                    ROUNDED(inflation, 4));
    bool *of_dimensions = arena_make(result->arena, bool, count);
    for (size_t i = 1; i < count; i++)
        of_dimensions[i] = tests[i].outer && distance_adds_dimensions(tests[i].outer, tests[i].inner);
    explainable_comparison(result, (const char *[]){"AIC", "AICc", "BIC", "QAIC"}[criterion], of_dimensions);
    return show_comparison(ctx, tests, of_dimensions,
                           comparison_table(ctx, models, count, tests, criterion, inflation, by_ratio),
                           comparison_style(result->arena, largest, criterion, by_ratio), result);
}
