#include "model/gee/gee.h"

#include "frame/factor.h"
#include "model/gee/fit.h"
#include "model/report.h"
#include "model/sandwich.h"
#include "numeric/distributions.h"

enum { MOST_TIMES_KEPT = 500, FEW_CLUSTERS = 30 };

const char *working_form_name(size_t form) {
    static const char *const names[] = {[WORKING_INDEPENDENCE] = "independence",
                                        [WORKING_EXCHANGEABLE] = "exchangeable",
                                        [WORKING_AR1] = "ar1",
                                        [WORKING_UNSTRUCTURED] = "unstructured",
                                        [WORKING_FIXED] = "fixed"};
    return form < G_N_ELEMENTS(names) ? names[form] : NULL;
}

static Value time_at(const Clusters *clusters, size_t time) {
    return clusters->distinct_times ? column_value(clusters->distinct_times, time)
                                    : value_number((double)time + 1);
}

static Table *working_table(Context *ctx, const Working *working) {
    const Clusters *clusters = working->clusters;
    size_t size = clusters->time_count;
    g_autoptr(Table) table = table_new(size);
    Column *times =
        clusters->distinct_times ? column_ref(clusters->distinct_times) : column_new(ctx, TYPE_NUMBER, size);
    for (size_t i = 0; times && !clusters->distinct_times && i < size; i++)
        times->numbers[i] = time_at(clusters, i).number;
    if (!table_add(ctx, table, "time", times))
        return NULL;
    for (size_t j = 0; j < size; j++) {
        double *column = table_add_numbers(ctx, table, value_label(time_at(clusters, j), &(NumberText){0}));
        if (!column)
            return NULL;
        for (size_t i = 0; i < size; i++)
            column[i] = working_between(working, i, j);
    }
    return g_steal_pointer(&table);
}

/* With the times as levels it prints as a square matrix, whose columns share their decimals. */
static bool show_working(Context *ctx, const Table *working, Result *result) {
    g_autoptr(Table) shown = table_take(ctx, working, NULL);
    return shown && table_set(ctx, shown, "time", factor_of(ctx, working->columns[0])) &&
           result_show_table(result, NULL, g_steal_pointer(&shown),
                             (TableStyle){"Working correlation", .show_missing = true, .each_group = true});
}

static bool report_working(Context *ctx, const Working *working, Result *result) {
    if (working->form == WORKING_EXCHANGEABLE)
        result_show_values(result, "Working correlation {alpha} between any two rows of a cluster");
    if (working->form == WORKING_AR1)
        result_show_values(result,
                           "Working correlation {alpha} one step apart, and its kth power at k steps");
    if (!working->matrix && working->clusters->time_count > MOST_TIMES_KEPT)
        return true;
    Table *table = working_table(ctx, working);
    return result_table(result, "working", table) && (!working->matrix || show_working(ctx, table, result));
}

static void warn(const Model *model, Result *result) {
    if (((const GeeFit *)model->state)->indefinite)
        result_warn(
            result, "singular_fit",
            "The estimated working correlation is not positive definite, so no data could have it, and "
            "the estimates may be erratic. Try a simpler one.");
}

static void remark(const Model *model, Result *result) {
    const GeeFit *fit = model->state;
    WorkingForm asked = ((const GeeSettings *)model->settings.own)->form;
    if (fit->working.form != asked)
        result_note(result,
                    "With rows that are fitted exactly, correlation=%s cannot be used, so this is the fit "
                    "under independence.",
                    working_form_name(asked));
    else if (asked >= WORKING_AR1 && !fit->clusters.distinct_times)
        result_note(result,
                    "With no `time=`, each cluster's rows are taken in the table's order, with no gaps.");
    if (model->clusters < FEW_CLUSTERS)
        result_note(result, "With only %zu clusters, robust standard errors tend to be too small.",
                    model->clusters);
    warn(model, result);
}

static bool test_all_terms(Context *ctx, const Model *model, Result *result) {
    double statistic, df = (double)(model->rank - model->gradient->intercept);
    if (!wald_overall(ctx, model, &statistic))
        return false;
    result_number(result, "wald", statistic);
    result_number(result, "df_model", df);
    result_number(result, "p", df > 0 ? chisq_upper(statistic, df) : NAN);
    if (df > 0)
        result_show_values(result, "Against the null model, Wald χ²({df_model}) = {wald}, p {=p}");
    return true;
}

static bool describe(Context *ctx, const Model *model, Result *result) {
    const GeeFit *fit = model->state;
    const Family *family = model->settings.family;
    bool has_alpha = fit->working.form == WORKING_EXCHANGEABLE || fit->working.form == WORKING_AR1;
    result_number(result, "clusters", (double)model->clusters);
    result_number(result, "largest_cluster", (double)fit->clusters.largest);
    result_number(result, "scale", fit->working.scale);
    result_number(result, "dispersion", model->scale * model->scale);
    result_number(result, "alpha", has_alpha ? fit->working.alpha : NAN);
    remark(model, result);
    const char *title = arena_printf(result->arena, "%s GEE, %s link, %s", family->title,
                                     model->settings.link->name, working_form_name(fit->working.form));
    if (!report_coefficients(ctx, model, title, result))
        return false;
    result_show_values(
        result, model->response.weights
                    ? "n = {n}, in {clusters} clusters of up to {largest_cluster}; dispersion {dispersion}"
                    : "n = {n}, in {clusters} clusters of up to {largest_cluster}; scale {scale}");
    if (family->has_theta) {
        result_number(result, "theta", model->theta);
        result_show_values(result, "Theta {theta}, held at its estimate under independence");
    }
    return test_all_terms(ctx, model, result) && report_working(ctx, &fit->working, result);
}

const ModelKind gee_kind = {
    gee_fit,
    describe,
    linear_model_linearise,
    .warn = warn,
    .lacks =
        {[NEED_LIKELIHOOD] = "a GEE has none, as it models only the means; test terms with `anova` or `test`",
         [NEED_DEVIANCE_TESTS] = "that of a GEE ignores its clusters; use `anova` for Wald tests",
         [NEED_INDEPENDENT_ROWS] = "the rows of a GEE are correlated within clusters; look at `plot "
                                   "residuals`, and judge terms with `anova`",
         [NEED_LEVERAGE] =
             "a GEE weighs whole clusters and not single rows; to judge a cluster, fit again without it"},
    .noun = "a model of the population's averages (a GEE)",
};
