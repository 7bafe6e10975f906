#include "model/gof.h"

#include "frame/builder.h"
#include "model/report.h"
#include "model/suits.h"
#include "numeric/distributions.h"
#include "stats/roc.h"

static ScoredRows fitted_chances(const Model *model) {
    return (ScoredRows){model->fitted, model->response.y, model->response.weights};
}

bool gof_auc(Context *ctx, const Model *model, double *auc) {
    g_autoptr(Arena) arena = arena_new();
    ScoredRows rows = fitted_chances(model);
    if (!scored_rank(ctx, arena, &rows))
        return false;
    *auc = roc_area(&rows);
    return true;
}

typedef struct {
    double trials, observed, expected;
} RiskGroup;

/* A tie goes to the first group whose upper end is not below it. By quantiles, group k of g ends at the
 * sorted trial number 1 + floor((n - 1) k / g). */
static void fill_groups(const ScoredRows *ranked, size_t count, GroupCut cut, RiskGroup *groups) {
    size_t rows = ranked->scores->length;
    double before = 0, trials = 0, g = (double)count;
    for (size_t row = 0; row < rows; row++)
        trials += ranked->weights ? ranked->weights[row] : 1;
    for (size_t position = 0, k = 1; position < rows;) {
        ScoreTie tie = scored_next_tie(ranked, &position);
        while (k < count && (cut == CUT_FIXED ? tie.score > (double)k / g
                                              : before >= 1 + floor((trials - 1) * (double)k / g)))
            k++;
        groups[k - 1].trials += tie.trials;
        groups[k - 1].observed += tie.successes;
        groups[k - 1].expected += tie.trials * tie.score;
        before += tie.trials;
    }
}

/* The tests compare with the family's own variance, so they need that to be the one that the fit uses. */
static bool is_testable(const Model *model) {
    return model->settings.family->fixed_scale && model->settings.errors != ERRORS_SURVEY;
}

static void add_test(Builder *tests, const Model *model, const char *name, double statistic, double df) {
    builder_text(tests, name);
    builder_numbers(tests, statistic, df, is_testable(model) && df > 0 ? chisq_upper(statistic, df) : NAN);
}

static Table *hosmer_lemeshow(Context *ctx, const Model *model, size_t count, GroupCut cut, Builder *tests,
                              Result *result) {
    g_autoptr(Arena) arena = arena_new();
    RiskGroup *groups = arena_make(arena, RiskGroup, count);
    ScoredRows ranked = fitted_chances(model);
    if (!scored_rank(ctx, arena, &ranked))
        return NULL;
    double auc = roc_area(&ranked);
    result_number(result, "auc", auc);
    if (isnan(auc))
        result_note(result, "Every row has the same outcome, so there is no ROC curve.");
    fill_groups(&ranked, count, cut, groups);
    g_autoptr(Builder) rows = builder_new(ctx, "group n observed expected");
    double statistic = 0, filled = 0;
    for (size_t k = 0; k < count; k++) {
        RiskGroup group = groups[k];
        if (group.trials == 0)
            continue;
        builder_numbers(rows, (double)k + 1, group.trials, group.observed, group.expected);
        if (group.observed != group.expected)
            statistic += pow(group.observed - group.expected, 2) /
                         (group.expected * (1 - group.expected / group.trials));
        filled++;
    }
    add_test(tests, model, "hosmer_lemeshow", statistic, fmax(filled - 2, 0));
    if (filled < 3)
        result_note(result,
                    "The fitted values fall in fewer than three groups, so Hosmer-Lemeshow has no df.");
    return builder_finish(rows);
}

/* McFadden's, against the model with only the intercept and the offset. */
static bool add_likelihood_r2(Context *ctx, const Model *model, Result *result) {
    result_number(result, "r2_l", NAN);
    if (!is_testable(model))
        return true;
    g_autoptr(Arena) arena = arena_new();
    const Model *null =
        model_refit_terms(ctx, arena, model, arena_make(arena, bool, model->frame->formula.term_count));
    if (null)
        result_number(result, "r2_l", 1 - model_loglik(model) / model_loglik(null));
    return null || context_recover(ctx);
}

/* The share of the rows at which fewer than five of an outcome are expected. */
static double share_sparse(const Model *model) {
    bool proportions = model->settings.family->support == SUPPORT_PROPORTION;
    size_t sparse = 0;
    for (size_t row = 0; row < model->frame->count; row++) {
        double mean = model->fitted->numbers[row];
        sparse += response_weight(&model->response, row) * (proportions ? MIN(mean, 1 - mean) : mean) < 5;
    }
    return (double)sparse / (double)model->frame->count;
}

static void remark(const Model *model, Result *result) {
    if (!is_testable(model))
        result_note(result,
                    "The fit takes its variance from the data, not from the family, so the statistics have "
                    "no p.");
    else if (model->response.binary)
        result_note(result,
                    "With one trial in each row, pearson and deviance do not follow χ², and the dispersion "
                    "says nothing. Go by hosmer_lemeshow.");
    else if (share_sparse(model) > 0.2)
        result_note(result,
                    "Over a fifth of the rows have an expected count below 5, so the p of pearson and "
                    "deviance is rough.");
    report_doubts(model, result);
}

bool gof_report(Context *ctx, const Model *model, size_t groups, GroupCut cut, Result *result) {
    if (!model_require_residuals(ctx, model, "gof") ||
        !model_require(ctx, model, NEED_INDEPENDENT_ROWS, "gof"))
        return false;
    if (model_is_normal(model))
        return refuse(ctx,
                      "`gof` compares the scatter with what a family allows, and a least-squares fit allows "
                      "any; use `check`");
    g_autoptr(Builder) tests = builder_new(ctx, "test:text statistic df p");
    add_test(tests, model, "pearson", model->pearson_squares, model->df_residual);
    add_test(tests, model, "deviance", model->deviance, model->df_residual);
    result_number(result, "dispersion",
                  model->df_residual > 0 ? model->pearson_squares / model->df_residual : NAN);
    result_heading(result, "Goodness of fit: %s", model->frame->text);
    bool proportions = model->settings.family->support == SUPPORT_PROPORTION;
    TableStyle style = {cut == CUT_FIXED ? "Successes, in equal bands of fitted probability"
                                         : "Successes, in groups from the lowest fitted probabilities up",
                        .keys = 1};
    if ((proportions && !result_show_table(result, "groups",
                                           hosmer_lemeshow(ctx, model, groups, cut, tests, result), style)) ||
        !add_likelihood_r2(ctx, model, result) ||
        !result_show_table(
            result, "tests", builder_finish(tests),
            (TableStyle){is_testable(model) ? "A small p says that the model does not fit" : NULL,
                         "statistic=χ²"}))
        return false;
    result_show_values(result, arena_printf(result->arena, "Dispersion {dispersion}%s%s",
                                            is_testable(model) ? "; McFadden's R² {r2_l}" : "",
                                            proportions ? "; area under the ROC curve {auc}" : ""));
    remark(model, result);
    return true;
}
