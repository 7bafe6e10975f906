/* What a model makes of one predictor: its fitted curve over the data, and partial residuals. */
#include "base/text.h"
#include "model/component.h"
#include "model/predict.h"
#include "numeric/distributions.h"
#include "numeric/sort.h"
#include "plot/columns.h"
#include "plot/models.h"
#include "plot/ticks.h"

enum { MOST_FITTED_CURVES = 12 };

typedef struct {
    const Table *table;
    const char *name;
    bool reads_it, reads_others;
} Reading;

static void note_column(const Node *node, void *data) {
    Reading *reading = data;
    if (table_column(reading->table, node->name))
        *(text_equal(node->name, reading->name) ? &reading->reads_it : &reading->reads_others) = true;
}

/* How one of the formula's variables depends on a column. */
static Reading reading_of(const ModelFrame *frame, size_t variable, const char *name) {
    Reading reading = {frame->source, name};
    for (size_t i = 0; i < frame->variables[variable].part_count; i++)
        node_each_name(frame->variables[variable].parts[i], note_column, &reading);
    return reading;
}

static bool model_reads(const Model *model, const char *name, bool as_factor) {
    const ModelFrame *frame = model->frame;
    for (size_t v = 0; name && v < frame->formula.variable_count; v++)
        if (reading_of(frame, v, name).reads_it && (!as_factor || variable_is_factor(&frame->variables[v])))
            return true;
    return false;
}

/* Enough of the cases to draw a curve through, from left to right, no two at one place. */
static Rows *spaced_cases(Plot *plot, const Axis *axis, Variate x) {
    const double *places = plot_places(plot, x);
    size_t count = x.column->length;
    Rows *rows = places ? arena_own(plot->scratch, rows_new(plot->ctx, count), rows_unref) : NULL;
    if (!rows || !sort_order(plot->ctx, places, count, rows->at))
        return NULL;
    Extent range = {scale_forward(axis->scale, places[rows->at[0]]),
                    scale_forward(axis->scale, places[rows->at[count - 1]])};
    double gap = extent_part(range, 2 * CURVE_POINTS);
    double last = range.low;
    rows->count = 1;
    for (size_t i = 1; i < count; i++) {
        double place = scale_forward(axis->scale, places[rows->at[i]]);
        if (place > last + gap || (i + 1 == count && place > last)) {
            rows->at[rows->count++] = rows->at[i];
            last = place;
        }
    }
    return rows;
}

static Column *even_grid(Plot *plot, const Axis *axis, Variate x) {
    Column *grid = column_keep(plot->arena, column_new_like(plot->ctx, x.column, CURVE_POINTS));
    if (!grid)
        return NULL;
    Extent range = extent_of(x.column->numbers, x.column->length);
    extent_divide((Extent){scale_forward(axis->scale, range.low), scale_forward(axis->scale, range.high)},
                  CURVE_POINTS, grid->numbers);
    for (size_t i = 0; i < CURVE_POINTS; i++)
        grid->numbers[i] = fmax(range.low, fmin(scale_back(axis->scale, grid->numbers[i]), range.high));
    return grid;
}

/* Where to predict: evenly over the range of x or, if the model has a level for each, at values that occur.
 */
static const Column *grid_along(Plot *plot, const Model *model, const Axis *axis, Variate x) {
    if (x.column->type != TYPE_FACTOR && !model_reads(model, x.name, true))
        return even_grid(plot, axis, x);
    const Rows *rows = spaced_cases(plot, axis, x);
    return rows ? column_keep(plot->arena, column_take(plot->ctx, x.column, rows)) : NULL;
}

static bool has_intervals(const Model *model) {
    return model->converged && !model->separated && model->df_tests != 0;
}

typedef struct {
    Plot *plot;
    Panel *panel;
    const Scope *scope;
    const Model *model;
    FitInterval interval;
    size_t unestimable;
    bool own_effects; /* each curve is that of a group with random effects */
} FitView;

/* Every `step`th prediction from `first`: those of one curve. */
static const double *curve_values(Plot *plot, const Column *all, size_t first, size_t step) {
    size_t count = all->length / step;
    double *values = arena_make(plot->arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = all->numbers[first + i * step];
    return values;
}

/* A curve for the group or, where the response is one of several levels, for each of those. */
static bool draw_predictions(FitView *view, const double *x, const Predictions *predicted, int32_t group) {
    Plot *plot = view->plot;
    size_t step = predicted->per_row, count = predicted->fit->length / step;
    for (size_t k = 0; k < step; k++) {
        int32_t own = predicted->levels ? (int32_t)k : group;
        if (view->interval != INTERVAL_NONE)
            panel_add(plot->arena, view->panel,
                      (Marks){MARK_BAND, count, x, curve_values(plot, predicted->lower, k, step),
                              .y2 = curve_values(plot, predicted->upper, k, step),
                              .groups = plot_one_group(plot, own), .one_group = true});
        if (!plot_add_curve(plot, view->panel, x, curve_values(plot, predicted->fit, k, step), count, own))
            return false;
    }
    view->unestimable += predicted->unestimable;
    return true;
}

/* For the cases of one group, or for all with NO_GROUP. */
static bool draw_fitted_curve(FitView *view, const Cases *cases, int32_t group) {
    Plot *plot = view->plot;
    GridAxis at[] = {{cases->x.name, grid_along(plot, view->model, &view->panel->x, cases->x)},
                     {cases->group.name}};
    if (group != NO_GROUP)
        at[1].values =
            column_keep(plot->scratch, column_filled(plot->ctx, column_value(cases->group.column, 0), 1));
    if (!at[0].values || (group != NO_GROUP && !at[1].values))
        return false;
    g_autoptr(Table) grid =
        model_grid(plot->ctx, view->model, at, group == NO_GROUP ? 1 : 2, group > 0 ? NULL : plot->result);
    Scope scope = scope_on(view->scope, grid, NULL);
    scope.arena = plot->arena;
    PredictOptions options = {.for_new_row = view->interval == INTERVAL_PREDICTION,
                              .level = plot->level,
                              .typical_group = !view->own_effects};
    Predictions at_grid;
    const double *x = plot_places(plot, (Variate){.column = at[0].values});
    return grid && x && model_predict(&scope, view->model, options, &at_grid) &&
           draw_predictions(view, x, &at_grid, group);
}

static bool has_few_random_groups(const Model *model, const Cases *cases) {
    g_autoptr(GPtrArray) keys = frame_group_inputs(model->frame, NULL);
    return cases->group.column && cases->group.column->levels->count <= MOST_FITTED_CURVES &&
           !text_equal(cases->group.name, cases->x.name) &&
           g_ptr_array_find_with_equal_func(keys, cases->group.name, g_str_equal, NULL);
}

static bool draw_fitted_curves(FitView *view, const Cases *cases) {
    Plot *plot = view->plot;
    view->own_effects = has_few_random_groups(view->model, cases);
    if (!(view->own_effects || model_reads(view->model, cases->group.name, false)) ||
        text_equal(cases->group.name, cases->x.name))
        return draw_fitted_curve(view, cases, NO_GROUP);
    Split split;
    if (!split_by(plot, cases->group.column, cases->count, &split))
        return false;
    if (split.count > MOST_FITTED_CURVES)
        return refuse(plot->ctx, "`%s` has %zu values, and at most %d can have a curve each; leave out `by=`",
                      cases->group.name, split.count, MOST_FITTED_CURVES);
    for (size_t group = 0; group < split.count; group++) {
        g_autoptr(Rows) members = rows_new(plot->ctx, split_size(&split, group));
        Cases some = {cases->count, cases->x, .group = cases->group};
        if (!members)
            return false;
        memcpy(members->at, split.order->at + split.starts[group], members->count * sizeof(Row));
        if (!cases_take(plot, &some, members) || !draw_fitted_curve(view, &some, (int32_t)group))
            return false;
    }
    return true;
}

static bool observe_response(Plot *plot, const Model *model, Cases *cases) {
    const Response *response = &model->response;
    const char *name = model->frame->response.name;
    cases->y.name = response->success ? arena_printf(plot->arena, "%s = %s", name, response->success) : name;
    double *y = plot_numbers(plot, cases->count, &cases->y);
    for (size_t row = 0; y && row < cases->count; row++)
        y[row] = response_weight(response, row) > 0 ? response->y[row] : NAN;
    if (y && response->weights)
        return (cases->weights = column_keep(plot->scratch,
                                             column_of_numbers(plot->ctx, response->weights, cases->count)));
    return y;
}

/* The curves of a response of levels have the legend, and no points lie under them. */
static bool start_chances(Plot *plot, const Model *model, Cases *cases) {
    const char *name = model->frame->response.name;
    if (cases->group.column)
        return refuse(plot->ctx, "each level of `%s` has a curve, so groups can have none; leave out `by=`",
                      name);
    if (model->levels->count > MOST_FITTED_CURVES)
        return refuse(plot->ctx,
                      "`%s` has %d levels, and at most %d can have a curve each; `predict` with `at=` lists "
                      "their chances",
                      name, model->levels->count, MOST_FITTED_CURVES);
    plot->figure->groups = model->levels;
    plot->figure->legend = name;
    cases->y.name = "chance";
    return true;
}

bool plot_fit(Plot *plot, const Scope *scope, const Model *model, Cases cases, FitInterval interval) {
    bool binned =
        !model->levels && model->response.binary && model->settings.family->support == SUPPORT_PROPORTION;
    if (plot->bins && !binned)
        return refuse(plot->ctx,
                      "`bins` is for the fit of a yes-or-no response; leave it out, or try `plot binned`");
    if (binned && plot->y.log)
        return refuse(plot->ctx, "proportions may be 0, so they have no log scale; leave out `log=y`");
    if (!(model->levels ? start_chances : observe_response)(plot, model, &cases) ||
        !cases_complete(plot, &cases) ||
        (cases.x.column->type == TYPE_FACTOR && !plot_as_factor(plot, &cases.x)))
        return false;
    if (!has_intervals(model))
        interval = INTERVAL_NONE;
    FitView view = {plot, plot_panel(plot, &cases), scope, model, interval};
    title_for_model(plot, "Fit", model);
    if (!view.panel || !draw_fitted_curves(&view, &cases))
        return false;
    if (!model->levels && !(binned ? draw_binned_means : plot_points)(plot, view.panel, &cases, false))
        return false;
    if (view.unestimable)
        result_warn(plot->result, "aliased",
                    "Some of the curve is missing, as it needs an aliased coefficient.");
    if (model->frame->random_count && !view.own_effects)
        plot_caption(plot, "The fit is for a typical group.");
    if (binned)
        plot_caption(plot, "Points: observed proportions.");
    if (interval != INTERVAL_NONE)
        plot_caption(plot, "Band: the %s%% %s interval.", NUMBER(100 * plot->level),
                     interval == INTERVAL_PREDICTION ? "prediction" : "confidence");
    return true;
}

/* Whether the term is a smooth of just what is plotted. */
static bool smooths_just(Term term, const char *name) {
    return term.smooth && (text_equal(term.smooth->predictor, name) || text_equal(term.smooth->name, name));
}

/* Marks the terms that are functions of `name` alone. */
static bool isolate_terms(Context *ctx, const ModelFrame *frame, const char *name, bool *marked) {
    g_autoptr(Arena) arena = arena_new();
    bool found = false;
    for (size_t t = 0; t < frame->formula.term_count; t++) {
        Term term = frame->formula.terms[t];
        bool has_others = false;
        for (size_t i = 0; i < term.count; i++) {
            Reading reading = reading_of(frame, term.variables[i], name);
            bool is_it =
                text_equal(frame->variables[term.variables[i]].name, name) || smooths_just(term, name);
            marked[t] |= is_it || reading.reads_it;
            has_others |= !is_it && reading.reads_others;
        }
        if (marked[t] && has_others)
            return refuse(ctx,
                          "`%s` has no effect of its own to show, as it is part of `%s`; `plot fit` with "
                          "`by=` draws an interaction",
                          name, term_name(arena, &frame->formula, term));
        found |= marked[t];
    }
    return found ||
           refuse(ctx, "`%s` is in no term of the model, so it has no partial residuals; choose a predictor",
                  name);
}

/* The model's frame at the places where the effect is drawn, which `*x` receives: evenly for a lone smooth,
 * which may bend between its rows, and otherwise at cases. Their `extra` is their positions in the frame. */
static const ModelFrame *frame_along(Plot *plot, const Model *model, const bool *terms, const Axis *axis,
                                     const Cases *cases, Variate *x) {
    const Formula *formula = &model->frame->formula;
    size_t count = 0, last = 0;
    for (size_t t = 0; t < formula->term_count; t++) {
        count += terms[t];
        last = terms[t] ? t : last;
    }
    bool even = count == 1 && smooths_just(formula->terms[last], cases->x.name);
    Rows *rows = even ? arena_own(plot->scratch, rows_new(plot->ctx, CURVE_POINTS), rows_unref)
                      : spaced_cases(plot, axis, cases->x);
    Column *places = !rows  ? NULL
                     : even ? even_grid(plot, axis, cases->x)
                            : column_keep(plot->arena, column_take(plot->ctx, cases->x.column, rows));
    for (size_t i = 0; places && i < rows->count; i++)
        rows->at[i] = even ? 0 : (Row)cases->extra->numbers[rows->at[i]];
    ModelFrame *frame = places ? frame_take(plot->ctx, plot->scratch, model->frame, rows) : NULL;
    if (frame && even)
        frame->variables[formula->terms[last].variables[0]].columns[0] = places;
    x->column = places;
    return frame;
}

static bool draw_component(Plot *plot, Panel *panel, const Component *component, const bool *terms,
                           const Cases *cases, bool banded) {
    Variate x = {0};
    const ModelFrame *frame = frame_along(plot, component->model, terms, &panel->x, cases, &x);
    const double *places = frame ? plot_places(plot, x) : NULL;
    double *values = places ? plot_numbers(plot, 3 * frame->count, &(Variate){0}) : NULL;
    if (!values)
        return false;
    double *lower = values + frame->count, *upper = lower + frame->count;
    if (!component_at(plot->ctx, component, frame, values, banded ? upper : NULL))
        return false;
    double critical = t_critical(plot->level, component->model->df_tests);
    for (size_t i = 0; banded && i < frame->count; i++) {
        lower[i] = values[i] - critical * upper[i];
        upper[i] = values[i] + critical * upper[i];
    }
    if (banded)
        panel_add(plot->arena, panel, (Marks){MARK_BAND, frame->count, places, lower, .y2 = upper});
    panel_add(plot->arena, panel,
              (Marks){MARK_LINE, frame->count, places, values, .guide = plot->smooth != SMOOTH_NONE});
    plot_caption(plot, "%s: the fitted effect.", plot->smooth == SMOOTH_NONE ? "Line" : "Dotted");
    if (banded)
        plot_caption(plot, "Band: its %s%% confidence interval.", NUMBER(100 * plot->level));
    return true;
}

bool plot_partial(Plot *plot, const Model *model, Cases cases, FitInterval interval) {
    if (!model_require_linear(plot->ctx, model, "plot partial"))
        return false;
    if (interval == INTERVAL_PREDICTION)
        return refuse(plot->ctx,
                      "one term's effect predicts no rows; use interval=confidence, or `plot fit`");
    bool *terms = arena_make(plot->scratch, bool, model->frame->formula.term_count);
    Variate own_rows = {0};
    double *positions = plot_numbers(plot, cases.count, &own_rows);
    double *partial = positions ? plot_numbers(plot, cases.count, &cases.y) : NULL;
    Component component;
    if (!partial || !isolate_terms(plot->ctx, model->frame, cases.x.name, terms) ||
        !component_start(plot->ctx, plot->scratch, model, terms, &component) ||
        !component_at(plot->ctx, &component, model->frame, partial, NULL))
        return false;
    for (size_t row = 0; row < cases.count; row++) {
        partial[row] +=
            model->residuals->numbers[row] / model->settings.link->invert(model->linear[row]).slope;
        positions[row] = (double)row;
    }
    cases.extra = own_rows.column;
    cases.y.name = "component + residual";
    title_for_model(plot, "Partial residuals", model);
    if (!cases_complete(plot, &cases) ||
        (cases.x.column->type == TYPE_FACTOR && !plot_as_factor(plot, &cases.x)))
        return false;
    bool banded = interval == INTERVAL_CONFIDENCE && has_intervals(model);
    Panel *panel = plot_panel(plot, &cases);
    return panel && draw_component(plot, panel, &component, terms, &cases, banded) &&
           plot_points(plot, panel, &cases, false) && draw_smooth(plot, panel, &cases);
}
