#include "model/confint.h"

#include "frame/builder.h"
#include "frame/groups.h"
#include "model/combination.h"
#include "model/report.h"
#include "model/sandwich.h"
#include "numeric/draws.h"
#include "numeric/linalg.h"

#include <string.h>

typedef struct {
    const Model *model;
    IntervalRequest request;
    double *ends;      /* lower and upper, for each coefficient */
    double *estimates; /* by coefficient, then replicate */
    atomic_size_t failed;
    const Groups *clusters; /* which are drawn whole; NULL to draw rows */
    const Rows *by_cluster;
    const size_t *cluster_starts;
} Intervals;

/* One end of one profile interval. */
typedef struct {
    const Model *model;
    size_t held;
    double sign;
    double *start;
    double *trend; /* how the coefficients move with the one that is held */
} Profile;

/* The root of the scaled rise in deviance, at a distance from the estimate. */
static bool profile_at(Context *ctx, const Profile *profile, double distance, double *root) {
    const Model *model = profile->model;
    double move =
        model->coefficients[profile->held] + profile->sign * distance - profile->start[profile->held];
    for (size_t j = 0; j < model->count; j++)
        profile->start[j] += move * (j == profile->held ? 1 : profile->trend[j]);
    double rise;
    if (!model->kind->profile(ctx, model, profile->held, profile->start, &rise))
        return false;
    *root = sqrt(rise < 0 ? 0 : rise) / model->scale;
    return true;
}

/* The root is nearly linear in the distance, so the secant method needs few fits. It is kept inside a
 * bracket, and goes outward at most threefold at a time; a profile that never rises enough gives an infinite
 * end. */
static bool find_end(Context *ctx, const Profile *profile, double target, double *distance) {
    const Model *model = profile->model;
    double size = fabs(model->coefficients[profile->held]);
    bool unbounded = model->separated && model->diverging[profile->held];
    double inside = 0, outside = INFINITY, last = 0, last_root = 0;
    double at = unbounded ? size / 2 : target * model_se(model, profile->held),
           farthest = (unbounded ? 8 : 1e6) * at;
    for (int tries = 0; tries < 100 && at > 0 && at < farthest; tries++) {
        double root;
        if (!profile_at(ctx, profile, at, &root))
            return false;
        if (isnan(root))
            break;
        *(root < target ? &inside : &outside) = at;
        double next = at + (target - root) * (at - last) / (root - last_root);
        if (fabs(root - target) < 1e-6 * target || outside - inside < 1e-10 * inside) {
            *distance = next >= inside && next <= outside ? next : at;
            return true;
        }
        last = at;
        last_root = root;
        bool usable = next > inside && next < MIN(outside, 3 * at) && (tries < 10 || tries % 2);
        at = usable ? next : isinf(outside) ? 3 * at : (inside + outside) / 2;
    }
    *distance = at >= farthest && at > 0 ? INFINITY : at == 0 ? 0 : NAN;
    return true;
}

static bool profile_end(Context *ctx, void *data, size_t index) {
    const Intervals *intervals = data;
    const Model *model = intervals->model;
    size_t p = model->count, held = index / 2;
    intervals->ends[index] = NAN;
    if (model->aliased[held])
        return true;
    mem_auto double *space = mem_new(ctx, double, 3 * p);
    if (!space)
        return false;
    Profile profile = {model, held, index % 2 ? 1 : -1, memcpy(space, model->coefficients, p * sizeof *space),
                       space + p};
    double *row = space + 2 * p, length = linalg_norm(model->unscaled_root + held, p, p);
    for (size_t k = 0; k < p; k++)
        row[k] = model->separated ? 0 : model->unscaled_root[k * p + held] / length / length;
    linalg_multiply(model->unscaled_root, PLAIN, row, PLAIN, p, p, 1, profile.trend);
    double distance, df = model->kind->least_squares ? model->df_tests : INFINITY;
    if (!find_end(ctx, &profile, t_critical(intervals->request.level, df), &distance))
        return false;
    intervals->ends[index] = model->coefficients[held] + profile.sign * distance;
    return true;
}

/* Positions among `count`, with replacement. */
static Rows *draw(Context *ctx, const Intervals *intervals, size_t count, size_t replicate) {
    Rows *drawn = rows_new(ctx, count);
    Random random = random_stream(intervals->request.random_key, replicate);
    for (size_t i = 0; drawn && i < count; i++)
        drawn->at[i] = random_below(&random, (uint32_t)count);
    return drawn;
}

/* A cluster that is drawn twice becomes two clusters. */
static const Model *refit_drawn_clusters(Context *ctx, Arena *arena, const Intervals *intervals,
                                         size_t replicate) {
    const Model *model = intervals->model;
    const size_t *sizes = intervals->clusters->sizes;
    g_autoptr(Rows) drawn = draw(ctx, intervals, intervals->clusters->by.count, replicate);
    size_t size = 0;
    for (size_t i = 0; drawn && i < drawn->count; i++)
        size += sizes[drawn->at[i]];
    g_autoptr(Rows) rows = drawn ? rows_new(ctx, size) : NULL;
    Column *ids = rows ? column_keep(arena, column_new(ctx, TYPE_NUMBER, size)) : NULL;
    for (size_t i = 0, next = 0; ids && i < drawn->count; i++)
        for (size_t k = 0; k < sizes[drawn->at[i]]; k++, next++) {
            rows->at[next] = intervals->by_cluster->at[intervals->cluster_starts[drawn->at[i]] + k];
            ids->numbers[next] = (double)i;
        }
    ModelFrame *frame = ids ? frame_take(ctx, arena, model->frame, rows) : NULL;
    if (!frame)
        return NULL;
    *(frame->extras[0].columns = arena_make(arena, Column *, 1)) = ids;
    return model_fit(ctx, arena, model->kind, frame, model->settings);
}

static bool rows_count_cases(const Model *model) {
    return model->settings.cells || (model->levels && model->response.weights);
}

/* Draws the cases that the rows count: a multinomial sample, as one binomial after another. */
static const Model *refit_drawn_cases(Context *ctx, Arena *arena, const Intervals *intervals,
                                      size_t replicate) {
    const Model *model = intervals->model;
    const double *weights = model->settings.cells ? model->response.y : model->response.weights;
    Column *counts = column_keep(arena, column_new(ctx, TYPE_NUMBER, model->frame->count));
    if (!counts)
        return NULL;
    double weight_left = 0, cases_left = (double)model->n;
    for (size_t row = counts->length; row-- > 0;)
        counts->numbers[row] = weight_left += weights[row];
    Random random = random_stream(intervals->request.random_key, replicate);
    for (size_t row = 0; row < counts->length; cases_left -= counts->numbers[row++])
        counts->numbers[row] = weights[row] == 0
                                   ? 0
                                   : draw_one(&random, (Distribution){DISTRIBUTION_BINOMIAL, cases_left,
                                                                      weights[row] / counts->numbers[row]});
    ModelFrame *recounted = arena_make(arena, ModelFrame, 1);
    *recounted = *model->frame;
    Variable *redrawn = model->settings.cells ? &recounted->response : &recounted->weights;
    *(redrawn->columns = arena_make(arena, Column *, 1)) = counts;
    if (model->settings.cells)
        return model_fit(ctx, arena, model->kind, recounted, model->settings);
    g_autoptr(Rows) rows = rows_where(ctx, counts->numbers, counts->length);
    const ModelFrame *frame = rows ? frame_take(ctx, arena, recounted, rows) : NULL;
    return frame ? model_fit(ctx, arena, model->kind, frame, model->settings) : NULL;
}

static const Model *refit_drawn_rows(Context *ctx, Arena *arena, const Intervals *intervals,
                                     size_t replicate) {
    g_autoptr(Rows) rows = draw(ctx, intervals, intervals->model->frame->count, replicate);
    return rows ? model_refit_rows(ctx, arena, intervals->model, rows) : NULL;
}

static bool find_clusters(Context *ctx, Arena *arena, Intervals *intervals) {
    g_autoptr(Table) keys = table_new(intervals->model->frame->count);
    if (!table_set(ctx, keys, "cluster", sandwich_clusters(ctx, intervals->model)) ||
        !(intervals->clusters = groups_new(ctx, arena, keys)))
        return false;
    size_t *starts = arena_array(ctx, arena, size_t, intervals->clusters->by.count);
    for (size_t i = 1; starts && i < intervals->clusters->by.count; i++)
        starts[i] = starts[i - 1] + intervals->clusters->sizes[i - 1];
    intervals->cluster_starts = starts;
    return starts &&
           (intervals->by_cluster = arena_own(arena, groups_order(ctx, intervals->clusters->by), rows_unref));
}

/* A sample that cannot estimate all that the model does gives nothing: its coefficients would mean other
 * things. */
static bool resample(Context *ctx, void *data, size_t replicate) {
    Intervals *intervals = data;
    const Model *model = intervals->model;
    g_autoptr(Arena) arena = arena_new();
    const Model *refit = (rows_count_cases(model) ? refit_drawn_cases
                          : intervals->clusters   ? refit_drawn_clusters
                                                  : refit_drawn_rows)(ctx, arena, intervals, replicate);
    if (!refit && !context_recover(ctx))
        return false;
    bool usable =
        refit && refit->converged &&
        memcmp(refit->aliased, model->aliased, model->smooths ? model_reported(model) : model->count) == 0;
    intervals->failed += !usable;
    for (size_t j = 0; j < model_reported(model); j++) {
        double estimate = usable ? model_estimate(refit, j) : NAN;
        if (usable && refit->separated && refit->diverging[j])
            estimate = copysign(INFINITY, estimate);
        intervals->estimates[j * intervals->request.replicates + replicate] = estimate;
    }
    return true;
}

static bool bootstrap(Context *ctx, Intervals *intervals, Result *result) {
    const Model *model = intervals->model;
    size_t replicates = intervals->request.replicates;
    g_autoptr(Arena) arena = arena_new();
    if (model->settings.clustered && !find_clusters(ctx, arena, intervals))
        return false;
    mem_auto double *estimates = intervals->estimates = mem_new(ctx, double, replicates * model->count);
    if (!estimates ||
        !parallel_for(ctx, replicates, (double)replicates * model_fit_work(model), resample, intervals))
        return false;
    double tail = (1 - intervals->request.level) / 2;
    for (size_t j = 0; j < model_reported(model); j++)
        if (!grouped_quantiles(ctx, one_group(replicates), estimates + j * replicates,
                               (double[]){tail, 1 - tail}, 2,
                               (double *[]){&intervals->ends[2 * j], &intervals->ends[2 * j + 1]}))
            return false;
    if (intervals->failed)
        result_note(result, "%zu of the samples could not estimate every coefficient, and were left out.",
                    (size_t)intervals->failed);
    result_say(result, "Percentiles of %zu samples of the %s.", replicates,
               model->settings.clustered ? "clusters"
               : rows_count_cases(model) ? "cases"
                                         : "rows");
    return true;
}

static bool find_intervals(Context *ctx, Intervals *intervals, Result *result) {
    const Model *model = intervals->model;
    if (intervals->request.method == INTERVAL_BOOTSTRAP && model->pool)
        return refuse(
            ctx, "a bootstrap of a pooled model would have to impute every sample again; use method=wald");
    if (intervals->request.method == INTERVAL_BOOTSTRAP)
        return model_require(ctx, model, NEED_RESAMPLING, "method=bootstrap") &&
               bootstrap(ctx, intervals, result);
    if (intervals->request.method == INTERVAL_PROFILE && model->kind->profile && !model_needs_wald(model)) {
        result_say(result, "By profile %s.", model->kind->least_squares ? "sums of squares" : "likelihood");
        double work =
            6 * (double)model->count * model_fit_work(model); /* an upper bound, as refits start warm */
        return parallel_for(ctx, 2 * model_reported(model), work > 2e6 ? work : 0, profile_end, intervals);
    }
    for (size_t j = 0; j < model->count; j++) {
        Estimate each = coefficient_estimate(model, j, intervals->request.level);
        intervals->ends[2 * j] = each.lower;
        intervals->ends[2 * j + 1] = each.upper;
    }
    if (model->pool)
        result_say(result, "By Rubin's rules, from the t distribution on each coefficient's own df.");
    else if (model->satterthwaite)
        result_say(result, "From the t distribution, on each coefficient's own Satterthwaite df.");
    else if (isinf(model->df_tests))
        result_say(result, "Wald intervals, from the normal distribution.");
    else
        result_say(result, "From the t distribution on %s df.", NUMBER(round(10 * model->df_tests) / 10));
    return true;
}

bool confint_report(Context *ctx, const Model *model, IntervalRequest request, Result *result) {
    Intervals intervals = {
        .model = model, .request = request, .ends = arena_make(result->arena, double, 2 * model->count)};
    result_heading(result, "Confidence intervals: %s", model->frame->text);
    if (!find_intervals(ctx, &intervals, result))
        return false;
    if (!model->separated || request.method != INTERVAL_PROFILE || model_needs_wald(model))
        report_doubts(model, result);
    if (model->smooths)
        result_note(result, "A smooth's interval is a band, which `plot partial` draws.");
    g_autoptr(Builder) rows = builder_new(ctx, "term:text estimate lower upper");
    for (size_t j = 0; j < model_reported(model); j++) {
        builder_text(rows, model->names[j]);
        builder_numbers(rows, model_estimate(model, j), intervals.ends[2 * j], intervals.ends[2 * j + 1]);
    }
    TableStyle style = {
        .headings = interval_headings(result->arena, request.level), .own_units = true, .show_missing = true};
    return result_show_table(result, "intervals", builder_finish(rows), style);
}
