/* Plots that check a model. They follow R's plot.lm. */
#include "model/influence.h"
#include "plot/columns.h"
#include "plot/models.h"
#include "plot/ticks.h"
#include "stats/largest.h"
#include "stats/roc.h"

enum { WORST_CASES = 3 };

void title_for_model(Plot *plot, const char *what, const Model *model) {
    plot->figure->title = arena_printf(plot->arena, "%s: %s", what, model->frame->text);
}

static void draw_zero_line(Plot *plot, Panel *panel) {
    panel_add(plot->arena, panel, (Marks){MARK_RULES, 1, .y = COORDINATES(plot, 0), .guide = true});
}

/* Each case's label, or its row number if it has none. */
static const Column *names_of(Plot *plot, const Cases *cases) {
    Column *names = column_keep(plot->arena, column_new(plot->ctx, TYPE_FACTOR, cases->count));
    for (size_t i = 0; names && i < cases->count; i++) {
        bool labelled = cases->labels && !column_missing(cases->labels, i);
        Value name = labelled ? column_value(cases->labels, i) : value_number(cases->rows->at[i] + 1.0);
        if (!column_set(plot->ctx, names, i, value_text(value_label(name, &(NumberText){0}))))
            return NULL;
    }
    return names;
}

/* Draws the cases, with those that are furthest from 0 on `badness` standing out and named. The others are
 * named only if the user asked for it. */
static bool draw_with_worst(Plot *plot, Panel *panel, const Cases *cases, const double *badness) {
    Context *ctx = plot->ctx;
    mem_auto double *sizes = mem_new(ctx, double, cases->count);
    for (size_t i = 0; sizes && i < cases->count; i++)
        sizes[i] = badness[i] != 0 ? fabs(badness[i]) : NAN;
    g_autoptr(Rows) picked =
        sizes ? largest_rows(ctx, sizes, cases->count, MIN(WORST_CASES, cases->count / 2)) : NULL;
    Cases worst = *cases;
    Marks all, named;
    if (!picked || !cases_take(plot, &worst, picked) || !plot_point_marks(plot, cases, &all) ||
        !plot_point_marks(plot, &worst, &named) || !(named.labels = names_of(plot, &worst)))
        return false;
    all.labels = NULL;
    if (plot->label_all) {
        g_autoptr(Column) blanks = column_filled(ctx, value_number(NAN), picked->count);
        if (!blanks ||
            !(all.labels = column_keep(plot->arena, column_put(ctx, cases->labels, picked, blanks))))
            return false;
    }
    named.strong = true;
    panel_add(plot->arena, panel, all);
    panel_add(plot->arena, panel, named);
    return plot_report(plot, cases) && draw_smooth(plot, panel, cases);
}

bool plot_residuals(Plot *plot, const Model *model, Cases cases) {
    cases.x = (Variate){"fitted value", model->fitted};
    cases.y = (Variate){"residual", model->residuals};
    if (!model->kind->least_squares) {
        cases.x.name = "linear predictor";
        cases.y.name = "Pearson residual";
        double *linear = plot_numbers(plot, cases.count, &cases.x);
        double *pearson = linear ? plot_numbers(plot, cases.count, &cases.y) : NULL;
        if (!pearson)
            return false;
        for (size_t row = 0; row < cases.count; row++) {
            linear[row] = model->linear[row];
            pearson[row] = response_weight(&model->response, row) > 0 ? model_case(model, row).pearson : NAN;
        }
    }
    title_for_model(plot, "Residuals", model);
    Panel *panel = cases_complete(plot, &cases) ? plot_panel(plot, &cases) : NULL;
    if (!panel)
        return false;
    draw_zero_line(plot, panel);
    return draw_with_worst(plot, panel, &cases, cases.y.column->numbers);
}

static const Table *measure_influence(Plot *plot, const Model *model) {
    const Table *measures = table_keep(plot->scratch, influence_cases(plot->ctx, model, NULL));
    if (measures && column_count_missing(table_column(measures, "standardized")) == measures->rows)
        return refuse_null(plot->ctx,
                           "the model fits every row exactly, so it has no standardized residuals; "
                           "fit fewer terms, or more rows");
    return measures;
}

static Variate measure(Plot *plot, const Table *measures, const char *column, const char *name) {
    return (Variate){name, column_keep(plot->arena, column_ref(table_column(measures, column)))};
}

bool plot_residual_quantiles(Plot *plot, const Model *model, Cases cases) {
    bool standardized = !model_lacks(model, NEED_LEVERAGE);
    const Table *measures = standardized ? measure_influence(plot, model)
                                         : table_keep(plot->scratch, residual_cases(plot->ctx, model));
    if (!measures)
        return false;
    cases.y = !standardized ? measure(plot, measures, "scaled", "scaled Pearson residual")
                            : measure(plot, measures, "standardized",
                                      model->kind->least_squares ? "standardized residual"
                                                                 : "standardized deviance residual");
    title_for_model(plot, "Normal quantiles", model);
    Panel *panel = cases_complete(plot, &cases) ? start_quantiles(plot, &cases) : NULL;
    return panel && draw_with_worst(plot, panel, &cases, cases.y.column->numbers);
}

/* Cook's distance is r² h / (p (1 - h)), for a standardized Pearson residual r at leverage h. */
static void draw_cook_contours(Plot *plot, Panel *panel, const Cases *cases, double rank) {
    enum { STEPS = 100 };
    const double distance = 0.5;
    Extent residuals = extent_of(cases->y.column->numbers, cases->count);
    double reach = 1.3 * MAX(-residuals.low, residuals.high);
    double *residual = arena_make(plot->arena, double, STEPS);
    double *leverage = arena_make(plot->arena, double, STEPS);
    extent_divide((Extent){-reach, reach}, STEPS, residual);
    for (size_t i = 0; i < STEPS; i++)
        leverage[i] = distance * rank / (distance * rank + residual[i] * residual[i]);
    panel_add(plot->arena, panel, (Marks){MARK_LINE, STEPS, leverage, residual, .guide = true});
    plot_caption(plot, "Named: the largest Cook's distances.");
    if (leverage[0] < panel->x.range.high)
        plot_caption(plot, "Beyond a dotted curve it is over %s.", NUMBER(distance));
}

bool plot_influence(Plot *plot, const Model *model, Cases cases) {
    if (!model_require(plot->ctx, model, NEED_LEVERAGE, "plot influence"))
        return false;
    const Table *measures = measure_influence(plot, model);
    double *residuals = measures ? plot_numbers(plot, cases.count, &cases.y) : NULL;
    if (!residuals)
        return false;
    const double *leverages = table_column(measures, "leverage")->numbers;
    cases.x = measure(plot, measures, "leverage", "leverage");
    cases.y.name = model->kind->least_squares ? "standardized residual" : "standardized Pearson residual";
    for (size_t row = 0; row < cases.count; row++) {
        double leverage = leverages[row];
        bool measurable = leverage < 1 && response_weight(&model->response, row) > 0;
        residuals[row] =
            measurable ? model_case(model, row).pearson / model->scale / sqrt(1 - leverage) : NAN;
    }
    cases.extra = table_column(measures, "cook");
    title_for_model(plot, "Influence", model);
    Panel *panel = cases_complete(plot, &cases) ? plot_panel(plot, &cases) : NULL;
    if (!panel || !draw_with_worst(plot, panel, &cases, cases.extra->numbers))
        return false;
    axis_include(&panel->x, (double[]){0}, 1);
    draw_zero_line(plot, panel);
    draw_cook_contours(plot, panel, &cases, model_df_used(model));
    return true;
}

bool plot_roc(Plot *plot, const Model *model, Cases cases) {
    if (model->settings.family->support != SUPPORT_PROPORTION)
        return refuse(plot->ctx,
                      "an ROC curve needs a yes-or-no response, but this model's family is %s; fit one with "
                      "`glm ..., family=binomial`",
                      model->settings.family->name);
    ScoredRows rows = {model->fitted, model->response.y, model->response.weights};
    Roc roc;
    if (!scored_rank(plot->ctx, plot->scratch, &rows) || !roc_curve(plot->ctx, plot->arena, &rows, &roc))
        return false;
    double area = roc_area(&rows);
    cases =
        (Cases){roc.true_positive->length, .x = {"false positive rate (1 − specificity)", roc.false_positive},
                .y = {"true positive rate (sensitivity)", roc.true_positive}};
    Panel *panel = plot_panel(plot, &cases);
    if (!panel)
        return false;
    double *chance = arena_make(plot->arena, double, CURVE_POINTS);
    extent_divide((Extent){0, 1}, CURVE_POINTS, chance);
    panel_add(plot->arena, panel, (Marks){MARK_LINE, CURVE_POINTS, chance, chance, .guide = true});
    title_for_model(plot, "ROC curve", model);
    plot_caption(plot, "Area under the curve: %s. Dotted: chance.", number_fixed(&(NumberText){0}, area, 3));
    result_number(plot->result, "auc", area);
    return plot_add_curve(plot, panel, cases.x.column->numbers, cases.y.column->numbers, cases.count,
                          NO_GROUP) &&
           plot_report(plot, &cases);
}
