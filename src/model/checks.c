#include "model/checks.h"

#include "frame/builder.h"
#include "frame/groups.h"
#include "model/durbin_watson.h"
#include "model/report.h"
#include "model/suits.h"
#include "numeric/beside.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"
#include "numeric/lsq.h"
#include "stats/normality.h"
#include "stats/shape.h"

/* A departure that accounts for less than this share of the variation is slight, whatever its p. */
#define SLIGHT_SHARE 0.01
#define SLIGHT_DISPERSION 1.2

typedef struct {
    Context *ctx;
    Arena *arena;
    const Model *model;
    size_t rows;
    double *residuals; /* Pearson's, scaled so that their squares sum to `rows` */
    double *weights;   /* the working ones; NULL if all are 1 */
    double *spare[3];
    Checks *out;
} Checker;

static void add_check(const Checker *checker, Check check, bool slight, bool allowed) {
    check.verdict = isnan(check.p)    ? VERDICT_UNTESTED
                    : check.p >= 0.05 ? VERDICT_NO_SIGN
                    : allowed         ? VERDICT_ALLOWED
                    : slight          ? VERDICT_SLIGHT
                                      : VERDICT_DOUBTFUL;
    *arena_push(checker->arena, checker->out->each, checker->out->count) = check;
}

static bool is_robust(const Model *model) {
    return model->settings.errors != ERRORS_USUAL;
}

/* Past the sizes for which Shapiro-Wilk has a p, Jarque and Bera's (1987) test of the moments takes over. */
static bool check_normality(const Checker *checker) {
    double n = (double)checker->rows;
    Sample sample = {NULL, checker->residuals, checker->rows};
    SampleShape shape = shape_of(sample);
    Check check = {"jarque_bera", "normality", n / 6 * (pow(shape.skewness, 2) + pow(shape.kurtosis, 2) / 4)};
    check.p = chisq_upper(check.statistic, 2);
    if (checker->rows <= SHAPIRO_WILK_MOST) {
        Normality normality;
        if (!shapiro_wilk(checker->ctx, sample, &normality))
            return false;
        check = (Check){"shapiro_wilk", check.assumption, normality.statistic, normality.p};
    }
    check.advice = arena_printf(checker->arena, "The residuals are %s. Look at `plot qq`; %s.",
                                shape_words(shape) ? shape_words(shape) : "not quite normal",
                                n >= 200 ? "with this many rows, that matters mainly for prediction intervals"
                                : shape.skewness > 0.5 && checker->model->design && !checker->model->smooths
                                    ? "a log or a root of the response may help (`boxcox`)"
                                    : "`confint, method=bootstrap` does not assume normality");
    add_check(checker, check, n >= 200 && !shape_words(shape), false);
    return true;
}

/* Regresses on the model's columns, but for any `left_out`, and on further ones. */
static const LeastSquares *regress(const Checker *checker, Responses responses, const bool *left_out,
                                   size_t further) {
    const double *const *columns = (const double *const *)checker->spare + 1;
    LeastSquares *lsq = lsq_new(checker->ctx, checker->arena,
                                tall_beside(checker->arena, checker->model->gradient, columns, further));
    if (!lsq)
        return NULL;
    size_t count = checker->model->count;
    if (left_out)
        lsq->left_out =
            memcpy(arena_make(checker->arena, bool, count + further), left_out, count * sizeof(bool));
    lsq->responses = responses;
    lsq->rough_residuals = true;
    return lsq_solve(checker->ctx, lsq) ? lsq : NULL;
}

static const char *variance_advice(const Checker *checker, const double *excess) {
    const double *fitted = checker->model->fitted->numbers;
    double trend = shifted_dot(fitted, array_summary(fitted, checker->rows).mean, excess, checker->rows);
    if (checker->model->smooths)
        return "The scatter varies, so the intervals and tests may mislead. Try another family, `weights=`, "
               "or "
               "a log or a root of the response.";
    if (!model_is_normal(checker->model))
        return arena_printf(
            checker->arena,
            "The scatter %s with the mean than the family allows. Try another family, or `se=hc3`.",
            trend > 0 ? "grows faster" : "grows more slowly");
    return trend > 0 ? "The scatter varies, and is wider at higher fitted values, so the standard errors may "
                       "mislead. Use `se=hc3`, or a log or a root of the response."
                     : "The scatter varies with the predictors, so the standard errors may mislead. Use "
                       "`se=hc3`, or `weights=`.";
}

/* Koenker's (1981) form: n R² of the squared residuals, on the model's columns and a constant. A smooth
 * counts as its straight line. */
static bool check_variance(const Checker *checker) {
    size_t rows = checker->rows, intercept = checker->model->gradient->intercept;
    double *excess = checker->spare[0];
    for (size_t row = 0; row < rows; row++) {
        excess[row] = checker->residuals[row] * checker->residuals[row] - 1;
        checker->spare[1][row] = 1;
    }
    const LeastSquares *lsq =
        regress(checker, (Responses){.response = excess}, checker->model->bends, !intercept);
    if (!lsq || lsq->rank < 2)
        return lsq;
    double total = linalg_norm(excess, rows, 1);
    double share =
        total < 1e-9
            ? 0
            : pow(linalg_norm(lsq->effects + intercept, lsq->matrix->columns - intercept, 1) / total, 2);
    Check check = {"breusch_pagan",
                   model_is_normal(checker->model) ? "equal variances" : "the family's variance",
                   (double)rows * share, chisq_upper((double)rows * share, (double)lsq->rank - 1),
                   .advice = variance_advice(checker, excess)};
    add_check(checker, check, share < SLIGHT_SHARE / 2, is_robust(checker->model));
    return true;
}

static bool check_independence(const Checker *checker) {
    Check check = {"durbin_watson", "independence in row order"};
    if (!durbin_watson(checker->ctx, checker->model, checker->residuals, &check.statistic, &check.p))
        return false;
    double correlation = 1 - check.statistic / 2;
    check.advice = arena_printf(
        checker->arena,
        "Neighbouring rows have similar residuals (correlation about %s). If the rows are in "
        "order of time or place, or in groups, the standard errors are too small%s. If they are sorted by "
        "the response or a predictor, that may be all.",
        ROUNDED(correlation, 2), checker->model->smooths ? ", and the curves too rough" : ": use `cluster=`");
    add_check(checker, check, checker->rows > 400 && correlation < 0.1, checker->model->settings.clustered);
    return true;
}

/* The linear predictor less its offset, in a unit that keeps its cube in range. False if it is constant. */
static bool fill_powers(const Checker *checker) {
    const Model *model = checker->model;
    double *x = checker->spare[1];
    for (size_t row = 0; row < checker->rows; row++)
        x[row] = model->linear[row] - (model->frame->offset ? model->frame->offset[row] : 0);
    ArraySummary summary = array_summary(x, checker->rows);
    double centre = model->gradient->intercept ? summary.mean : 0, unit = summary.high - summary.low;
    if (!(unit > 1e-9 * fmax(fabs(summary.low), fabs(summary.high))))
        return false;
    for (size_t row = 0; row < checker->rows; row++) {
        double z = (x[row] - centre) / unit;
        x[row] = z * z;
        checker->spare[2][row] = z * z * z;
    }
    return true;
}

/* Ramsey's (1969) test adds the square and the cube of the fit. On a GLM's working residuals it is the score
 * test of the same. A model with a mean for each cell leaves them nothing to add. */
static bool check_form(const Checker *checker) {
    const Model *model = checker->model;
    if (!fill_powers(checker))
        return true;
    double *working = checker->spare[0], n = (double)checker->rows;
    for (size_t row = 0; row < checker->rows; row++) {
        double weight = checker->weights ? checker->weights[row] : 1;
        working[row] = weight > 0 ? checker->residuals[row] / sqrt(weight) : 0;
    }
    const LeastSquares *lsq =
        regress(checker, (Responses){.response = working, .weights = checker->weights}, NULL, 2);
    double df = lsq ? !lsq->aliased[model->count] + !lsq->aliased[model->count + 1] : 0;
    if (df == 0 || df >= model->df_residual)
        return lsq;
    double share = fmin(pow(linalg_norm(lsq->effects + model->count, 2, 1), 2) / n, 1);
    Check check = {"reset", "the model's shape", share / df / ((1 - share) / (model->df_residual - df))};
    check.p = f_upper(check.statistic, df, model->df_residual - df);
    if (model->response.binary) {
        check.statistic = share * model->pearson_squares;
        check.p = chisq_upper(check.statistic, df);
    }
    check.advice = model->settings.cells ? "The residuals follow a pattern that the model leaves out. Look "
                                           "at `plot`, and try a further association."
                   : model_is_normal(model) ? "The residuals bend against the fit. Look at `plot residuals`, "
                                              "and try a transformation, a square or an interaction."
                                            : "The residuals bend against the fit. Try another link, or a "
                                              "square, a log or an interaction among the predictors.";
    add_check(checker, check, share < SLIGHT_SHARE / 2, false);
    return true;
}

/* The combinations of levels, if every variable in a term is a factor; otherwise no groups. */
static bool find_cells(const Checker *checker, Grouping *cells) {
    const ModelFrame *frame = checker->model->frame;
    g_autoptr(Table) keys = table_new(checker->rows);
    *cells = (Grouping){0};
    for (size_t t = 0; checker->model->design && t < frame->formula.term_count; t++)
        for (size_t i = 0; i < frame->formula.terms[t].count; i++) {
            const Variable *variable = &frame->variables[frame->formula.terms[t].variables[i]];
            if (!variable_is_factor(variable))
                return true;
            if (!table_set(checker->ctx, keys, variable->name, column_ref(variable->columns[0])))
                return false;
        }
    const Groups *groups = keys->count ? groups_new(checker->ctx, checker->arena, keys) : NULL;
    if (groups)
        *cells = groups->by;
    return groups || keys->count == 0;
}

/* Brown and Forsythe's (1974) form of Levene's test: a one-way F on the distances from the cells' medians. */
static bool check_cells(const Checker *checker) {
    Grouping cells;
    if (!find_cells(checker, &cells))
        return false;
    if (cells.count < 2)
        return true;
    double *distances = checker->spare[0], *centres = checker->spare[1], within = 0, between = 0;
    if (!grouped_quantiles(checker->ctx, cells, checker->residuals, (const double[]){0.5}, 1, &centres))
        return false;
    for (size_t row = 0; row < checker->rows; row++)
        distances[row] = fabs(checker->residuals[row] - centres[cells.ids[row]]);
    if (!grouped_means(checker->ctx, cells, distances, centres, NULL))
        return false;
    double mean = array_summary(distances, checker->rows).mean;
    for (size_t row = 0; row < checker->rows; row++) {
        within += pow(distances[row] - centres[cells.ids[row]], 2);
        between += pow(centres[cells.ids[row]] - mean, 2);
    }
    double df1 = (double)cells.count - 1, df2 = (double)(checker->rows - cells.count);
    Check check = {"levene", "equal variances", NAN, NAN, .advice = "It needs cells of three rows or more."};
    if (within > 1e-20 * (double)checker->rows) {
        check.statistic = between / df1 / (within / df2);
        check.p = f_upper(check.statistic, df1, df2);
        check.advice = "The groups differ in their scatter, so the standard errors may mislead, most of all "
                       "where their sizes differ. Use `se=hc3`, or a log or a root of the response.";
    }
    add_check(checker, check, between < SLIGHT_SHARE * (within + between), is_robust(checker->model));
    return true;
}

bool checks_overdispersed(const Model *model) {
    if (model_lacks(model, NEED_INDEPENDENT_ROWS))
        return false;
    return model->settings.family->fixed_scale && !model->levels && !model->response.binary &&
           !is_robust(model) && model->pearson_squares >= SLIGHT_DISPERSION * model->df_residual &&
           chisq_upper(model->pearson_squares, model->df_residual) < 0.05;
}

static void check_dispersion(const Checker *checker) {
    const Model *model = checker->model;
    const Family *family = model->settings.family;
    Check check = {"dispersion", "the family's scatter", model->pearson_squares / model->df_residual,
                   chisq_upper(model->pearson_squares, model->df_residual)};
    check.advice = arena_printf(
        checker->arena,
        "The data vary %s times as much as the family allows, so the standard errors are too small. Use %s.",
        ROUNDED(check.statistic, 3),
        model->settings.cells                   ? "a model with more associations"
        : family->support == SUPPORT_PROPORTION ? "`family=quasibinomial`"
        : family->has_theta                     ? (model->smooths ? "`family=quasipoisson`" : "`se=hc3`")
                                                : "`family=quasipoisson` or `family=negbin`");
    if (!family->fixed_scale || model->response.binary) {
        check.p = NAN;
        check.advice = model->response.binary ? "With one trial in each row, extra scatter cannot show."
                                              : "The fit estimates the dispersion, and allows for it.";
    }
    add_check(checker, check, check.statistic < SLIGHT_DISPERSION, is_robust(model));
}

/* Each residual has the sign of the working one, which a falling link turns round. */
static void fill_residuals(void *data, Range range) {
    const Checker *checker = data;
    const Model *model = checker->model;
    for (size_t row = range.start; row < range.end; row++) {
        bool counts = response_weight(&model->response, row) > 0;
        CaseResiduals each = counts ? model_case(model, row) : (CaseResiduals){0};
        bool falling =
            !model->kind->least_squares && model->settings.link->invert(model->linear[row]).slope < 0;
        checker->residuals[row] = each.weight > 0 ? (falling ? -each.pearson : each.pearson) : 0;
        if (checker->weights)
            checker->weights[row] = each.weight > 0 ? each.weight : 0;
    }
}

bool checks_run(Context *ctx, Arena *arena, const Model *model, Checks *checks) {
    size_t rows = model->frame->count;
    bool normal = model_is_normal(model), weighted = !normal || model->response.weights;
    mem_auto double *space = mem_new(ctx, double, (4 + weighted) * rows);
    if (!space)
        return false;
    *checks = (Checks){0};
    Checker checker = {ctx,
                       arena,
                       model,
                       rows,
                       space,
                       weighted ? space + 4 * rows : NULL,
                       {space + rows, space + 2 * rows, space + 3 * rows},
                       checks};
    if (!parallel_rows(ctx, rows, normal ? 3 : 30, fill_residuals, &checker))
        return false;
    double unit = linalg_norm(checker.residuals, rows, 1) / sqrt((double)rows);
    for (size_t row = 0; unit > 0 && row < rows; row++)
        checker.residuals[row] /= unit;
    if (normal)
        return check_normality(&checker) && check_variance(&checker) && check_independence(&checker) &&
               check_form(&checker) && check_cells(&checker);
    check_dispersion(&checker);
    const Family *family = model->settings.family;
    return model->separated || ((family->fixed_scale || model->response.binary || check_variance(&checker)) &&
                                check_form(&checker));
}

bool checks_report(Context *ctx, const Model *model, Result *result) {
    static const char *const verdicts[] = {"not tested", "no sign against", "slight departure", "allowed for",
                                           "doubtful"};
    if (!model_require_residuals(ctx, model, "check") ||
        !model_require(ctx, model, NEED_INDEPENDENT_ROWS, "check"))
        return false;
    if (model->settings.errors == ERRORS_SURVEY)
        return refuse(ctx, "the tests of `check` take weights to be precisions, which a survey's are not, "
                           "and its standard errors do not rest on them; look at `plot residuals`");
    if (!model->converged || isnan(model->deviance))
        return refuse(
            ctx, "the fit did not converge, so its residuals say nothing; see the warning that came with it");
    if (!checks_possible(model))
        return refuse(ctx,
                      model->df_residual < 2
                          ? "the model leaves fewer than 2 residual df, too few to check; fit fewer terms"
                          : "the residuals are only rounding error, so there is nothing to check; see "
                            "whether a term restates the response");
    g_autoptr(Arena) arena = arena_new();
    Checks checks;
    if (!checks_run(ctx, arena, model, &checks))
        return false;
    g_autoptr(Builder) rows = builder_new(ctx, "test:text statistic p assumption:text verdict:text");
    for (size_t i = 0; i < checks.count; i++) {
        builder_text(rows, checks.each[i].name);
        builder_numbers(rows, checks.each[i].statistic, checks.each[i].p);
        builder_text(rows, checks.each[i].assumption);
        builder_text(rows, verdicts[checks.each[i].verdict]);
    }
    result_heading(result, "Checks of assumptions: %s", model->frame->text);
    if (!result_show_table(result, "checks", builder_finish(rows), (TableStyle){.own_units = true}))
        return false;
    for (const Check *check = checks.each; check < checks.each + checks.count; check++)
        if (check->verdict == VERDICT_DOUBTFUL || check->verdict == VERDICT_UNTESTED)
            result_say(result, "%s: %s", check->name, check->advice);
    if (model->n < 30)
        result_note(result, "With only %zu rows, these tests would miss all but gross departures.", model->n);
    report_doubts(model, result);
    return true;
}
