/* A distance model as a result: the linear model's own report, then the coordinates and the tests of
 * dimensions. */
#include "frame/builder.h"
#include "model/distance/distance.h"
#include "model/loglin/loglin.h"
#include "model/report.h"
#include "numeric/distributions.h"
#include "result/figure.h"
#include "result/map.h"

static const char *term_text(const Model *model, size_t index) {
    const Formula *formula = &model->frame->formula;
    return formula->terms[formula_ordinary_count(formula) + index].distance->name;
}

static Table *coordinates_table(Context *ctx, Arena *arena, const Model *model) {
    const Distances *distances = model->distances;
    g_autoptr(Builder) rows = builder_new(ctx, "term:text factor:text level:text");
    size_t widest = 0;
    for (size_t t = 0; t < distances->likelihood->term_count; t++)
        while (widest < distances->tangents[t].points.dims)
            builder_column(rows, arena_printf(arena, "dim%zu", ++widest), TYPE_NUMBER);
    for (size_t t = 0; t < distances->likelihood->term_count; t++) {
        const Points *points = &distances->tangents[t].points;
        for (size_t set = 0; set < points->sets; set++)
            for (size_t level = 0; level < points_in_set(points, set); level++) {
                builder_text(rows, term_text(model, t));
                builder_text(rows, points->factors[set]->name);
                builder_text(rows, levels_text(points->factors[set]->columns[0]->levels, (int32_t)level));
                for (size_t dim = 0; dim < widest; dim++)
                    builder_numbers(
                        rows, dim < points->dims ? points->at[points_index(points, set, dim) + level] : NAN);
            }
    }
    return builder_finish(rows);
}

/* For a pair of factors, each dimension has its own share of the squares of the fitted interaction. */
static const char *const *axis_titles(Arena *arena, const Points *points) {
    double *squares = arena_make(arena, double, points->dims), total = 0;
    double largest = extent_of(points->at, points_size(points)).high;
    for (size_t dim = 0; dim < points->dims; dim++) {
        for (size_t i = 0; i < points->count; i++)
            squares[dim] += pow(points->at[dim * points->count + i] / largest, 2);
        total += squares[dim] *= squares[dim];
    }
    const char **titles = arena_make(arena, const char *, points->dims);
    for (size_t dim = 0; dim < points->dims; dim++)
        titles[dim] = points->sets == 2 && points->dims > 1 && total > 0
                          ? arena_printf(arena, "dim%zu (%.1f%%)", dim + 1, 100 * squares[dim] / total)
                          : arena_printf(arena, "dim%zu", dim + 1);
    return titles;
}

/* The end of a sentence that starts with some levels. */
static const char *what_is_higher(Arena *arena, const Model *model) {
    if (model->settings.cells)
        return "occur together more than the margins predict.";
    bool rising = model->settings.link->invert(1).slope > 0;
    if (model->settings.family->support == SUPPORT_PROPORTION)
        return "have more successes than their main effects predict.";
    return arena_printf(arena, "have %s %s than their main effects predict.", rising ? "higher" : "lower",
                        model->frame->response.name);
}

static bool offer_map(Context *ctx, const Model *model, size_t term, Result *result) {
    Arena *arena = result->arena;
    const Points *points = &model->distances->tangents[term].points;
    PointSet *sets = arena_make(arena, PointSet, points->sets);
    for (size_t set = 0; set < points->sets; set++) {
        const Levels *levels = points->factors[set]->columns[0]->levels;
        Column *labels = column_keep(arena, column_new_factor(ctx, levels, (size_t)levels->count));
        const double **axes = arena_make(arena, const double *, points->dims);
        if (!labels)
            return false;
        for (int32_t level = 0; level < levels->count; level++)
            labels->codes[level] = level;
        for (size_t dim = 0; dim < points->dims; dim++)
            axes[dim] = points->at + points_index(points, set, dim);
        sets[set] =
            (PointSet){points->factors[set]->name, set == 0 ? SET_OF_POINTS : SET_OF_EITHER, labels, axes};
    }
    const char *meaning = what_is_higher(arena, model);
    result_add_map(result, (Map){term_text(model, term),
                                 points->dims,
                                 axis_titles(arena, points),
                                 sets,
                                 points->sets,
                                 points->form == FORM_BIADD ? VIEW_BIPLOT : VIEW_SCALING,
                                 {[VIEW_SCALING] = arena_printf(arena, "Near levels %s", meaning),
                                  [VIEW_BIPLOT] = arena_printf(arena, "Aligned levels %s", meaning)}});
    return true;
}

bool distance_show_tests(Context *ctx, const Model *model, Result *result, const char *name, Table *tests,
                         const double *simulated, TableStyle style) {
    if (!table_keep(result->arena, tests))
        return false;
    size_t last = tests->count - 1, *before = arena_make(result->arena, size_t, last);
    for (size_t i = 0; i < last; i++)
        before[i] = i;
    g_autoptr(Table) table = table_select(ctx, tests, before, last, NULL);
    if (!table || !table_set(ctx, table, "p_simulated", column_of_numbers(ctx, simulated, tests->rows)) ||
        !table_set(ctx, table, "p", column_ref(tests->columns[last])))
        return false;
    bool any = column_count_missing(table->columns[last]) < table->rows;
    style.headings = arena_printf(result->arena, "%s,p_simulated=simulated p,p=nominal p", style.headings);
    if (!any)
        style.hidden =
            style.hidden ? arena_printf(result->arena, "%s,p_simulated", style.hidden) : "p_simulated";
    if (any)
        result_note(result,
                    "Go by the simulated p, from %zu draws. The nominal p is too small for a dimension, "
                    "which is free "
                    "to fit whatever pattern the noise has.",
                    model->settings.simulations);
    else if (distance_why_unsimulated(model))
        result_note(result,
                    "%s The nominal p of a distance term is too small, and is no evidence for a dimension.",
                    distance_why_unsimulated(model));
    return result_show_table(result, name, g_steal_pointer(&table), style);
}

static bool show_dimensions(Context *ctx, const Model *model, Result *result) {
    const Distances *distances = model->distances;
    bool fixed = model->settings.family->fixed_scale;
    double *simulated = arena_make(result->arena, double, distances->rungs), before = NAN;
    g_autoptr(Builder) rows = builder_new(ctx, "dims deviance df_residual statistic p");
    for (size_t dims = 0; dims < distances->rungs; dims++) {
        Rung rung = distances->ladder[dims];
        double deviance = dims + 1 < distances->rungs
                              ? rung.estimate->deviance + distances->likelihood->within
                              : model->deviance;
        double df = dims > 0 ? (double)rung.rank - (double)distances->ladder[dims - 1].rank : 0;
        bool nothing_left = !fixed && before <= distances_top(distances).estimate->rounding;
        double mean_fall =
            df > 0 && !nothing_left && !model_needs_wald(model) ? fmax(before - deviance, 0) / df : NAN;
        double f = mean_fall / (model->scale * model->scale);
        builder_numbers(rows, (double)dims, deviance, (double)(distances->likelihood->cases - rung.rank),
                        fixed ? f * df : f, f_upper(f, df, model->df_tests));
        simulated[dims] = NAN;
        if (!isnan(f) && !distance_test_dimension(ctx, model, dims, &simulated[dims]))
            return false;
        if (!rung.estimate->converged && dims + 1 < distances->rungs)
            result_note(result,
                        "The fit with %zu dimension%s did not settle, so its deviance may be a little high.",
                        dims, text_plural(dims));
        before = deviance;
    }
    const char *headings = arena_printf(result->arena, "deviance=%s,df_residual=resid df,statistic=%s",
                                        model->kind->least_squares ? "RSS" : "deviance", fixed ? "G²" : "F");
    return distance_show_tests(ctx, model, result, "dimensions", builder_finish(rows), simulated,
                               (TableStyle){"Each dimension, against one fewer", headings});
}

static bool describe_cells(Context *ctx, const Model *model, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    const char *empty = loglin_empty_margins(ctx, arena, model->frame);
    if (empty && *empty)
        result_warn(
            result, "empty_cells",
            "No case has %s, so some estimates are not finite. Merge those levels with others, or leave them "
            "out with `if`.",
            empty);
    return empty && report_coefficients(ctx, model, "Log-linear model", result) &&
           loglin_describe_fit(ctx, model, result);
}

static bool describe_linear_part(Context *ctx, const Model *model, Result *result) {
    if (model->settings.cells)
        return describe_cells(ctx, model, result);
    Model on_tangent = *model;
    on_tangent.solution = model->distances->solution;
    return (model->kind->least_squares ? lm_kind : glm_kind).describe(ctx, &on_tangent, result);
}

/* A level whose main effect is infinite has no say in where its point lies. */
bool distance_is_identified(const Model *model, size_t index) {
    const Formula *formula = &model->frame->formula;
    size_t term = formula_ordinary_count(formula) + index;
    for (size_t j = 0; j < model->count; j++) {
        size_t of = model->term_of[j];
        if (of == term ? model->aliased[j]
                       : of != NO_TERM && model->separated && model->diverging[j] &&
                             term_contains(formula->terms[term], formula->terms[of]))
            return false;
    }
    return true;
}

static void warn_if_not_identified(const Model *model, size_t term, Result *result) {
    if (!distance_is_identified(model, term))
        result_warn(
            result, "aliased",
            "The data do not fix all the points of `%s`, so other maps fit as well. Some level has too few "
            "cells, or only zeros: merge it or leave it out, or use fewer dimensions.",
            term_text(model, term));
}

bool distance_describe(Context *ctx, const Model *model, Result *result) {
    size_t terms = model->distances->likelihood->term_count;
    if (!describe_linear_part(ctx, model, result) ||
        !result_show_table(result, "coordinates", coordinates_table(ctx, result->arena, model),
                           (TableStyle){"Coordinates, which `plot` draws as a map", .keys = 3}))
        return false;
    for (size_t t = 0; t < terms; t++) {
        warn_if_not_identified(model, t, result);
        if (!offer_map(ctx, model, t, result))
            return false;
    }
    return terms > 1 || show_dimensions(ctx, model, result);
}
