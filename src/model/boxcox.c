#include "model/boxcox.h"

#include "frame/builder.h"
#include "model/distance/distance.h"
#include "model/projection.h"
#include "model/suits.h"
#include "numeric/distributions.h"
#include "numeric/grouped.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_min.h>
#include <gsl/gsl_roots.h>

/* The search goes no further than its ends. Those from -2 to 2 are the usual choices. */
static const double ladder[] = {-32, -16, -8, -4, -2, -1, -0.5, 0, 0.5, 1, 2, 4, 8, 16, 32};
enum {
    RUNGS = G_N_ELEMENTS(ladder),
    FIRST_USUAL = 4,
    LOG_RUNG = 7,
    PLAIN_RUNG = 9,
    LAST_USUAL = 10,
    MOST_STEPS = 60
};

typedef struct {
    Context *ctx;
    const Model *model;
    double *logs; /* of the response over its geometric mean, which makes the Jacobian 1 */
    double *powered, *spare, *coordinates;
    double lambda;
    double on_ladder[RUNGS]; /* the deviance there; NaN until it is needed */
    double least, reach; /* the deviance at the best power, and the root of its rise to an interval's end */
} Profile;

static void raise_rows(void *data, Range range) {
    const Profile *profile = data;
    double lambda = profile->lambda;
    for (size_t row = range.start; row < range.end; row++) {
        double x = lambda * profile->logs[row];
        double z = lambda == 0 ? profile->logs[row] : (fabs(lambda) < 0.01 ? expm1(x) : exp(x) - 1) / lambda;
        profile->powered[row] = z;
        profile->spare[row] = z * response_weight(&profile->model->response, row);
    }
}

/* Of `powered`, once `spare` holds it times the weights. NaN on an error. */
static double residual_squares(const Profile *profile) {
    const Model *model = profile->model;
    if (model->distances)
        return distance_residual_squares(profile->ctx, model, profile->powered);
    if (!projection_coordinates(profile->ctx, model, profile->spare, profile->coordinates) ||
        !projection_vector(profile->ctx, model, profile->coordinates, profile->spare))
        return NAN;
    double squares = 0;
    for (size_t row = 0; row < model->frame->count; row++) {
        double residual = profile->powered[row] - profile->spare[row];
        squares += response_weight(&model->response, row) * residual * residual;
    }
    return squares;
}

static double squares_at(Profile *profile, double lambda) {
    profile->lambda = lambda;
    size_t rows = profile->model->frame->count;
    return parallel_rows(profile->ctx, rows, 8, raise_rows, profile) ? residual_squares(profile) : NAN;
}

/* Minus twice the log-likelihood, but for a constant. Overflow counts as the worst of fits. */
static double deviance_at(double lambda, void *data) {
    Profile *profile = data;
    for (size_t rung = 0; rung < RUNGS; rung++)
        if (ladder[rung] == lambda && !isnan(profile->on_ladder[rung]))
            return profile->on_ladder[rung];
    return (double)profile->model->frame->count *
           log(fmax(fmin(squares_at(profile, lambda), DBL_MAX), DBL_MIN));
}

static double deviance_on(Profile *profile, size_t rung) {
    return profile->on_ladder[rung] = deviance_at(ladder[rung], profile);
}

/* A search by values finds a minimum only to the root of their rounding error. A step of Newton's, on
 * differences far wider than that, restores the digits. */
static double polished(Profile *profile, double lambda) {
    ArrayExtremes logs = array_extremes(profile->logs, profile->model->frame->count);
    double gap = 0.01 / MAX(-logs.low, logs.high), rises[2], sums[2];
    for (int k = 0; k < 2; k++) {
        double below = squares_at(profile, lambda - (k + 1) * gap),
               above = squares_at(profile, lambda + (k + 1) * gap);
        rises[k] = above - below;
        sums[k] = above + below;
    }
    double better = lambda - gap * (8 * rises[0] - rises[1]) / (4 * (sums[1] - sums[0]));
    return isfinite(better) && deviance_at(better, profile) < profile->least + 1e-6 ? better : lambda;
}

/* Walks down the ladder to a bracket, then uses Brent's method. NaN if the walk falls off the end. */
static double best_power(Profile *profile) {
    size_t rung = FIRST_USUAL;
    for (size_t usual = FIRST_USUAL; usual <= LAST_USUAL; usual++)
        rung = deviance_on(profile, usual) < deviance_on(profile, rung) ? usual : rung;
    while (rung > 0 && deviance_on(profile, rung - 1) < deviance_on(profile, rung))
        rung--;
    while (rung + 1 < RUNGS && deviance_on(profile, rung + 1) < deviance_on(profile, rung))
        rung++;
    if (rung == 0 || rung + 1 == RUNGS)
        return NAN;
    gsl_min_fminimizer *search = gsl_min_fminimizer_alloc(gsl_min_fminimizer_brent);
    gsl_function deviance = {deviance_at, profile};
    int status = gsl_min_fminimizer_set(search, &deviance, ladder[rung], ladder[rung - 1], ladder[rung + 1]);
    for (int step = 0;
         status == GSL_SUCCESS && step < MOST_STEPS && search->x_upper - search->x_lower > 1e-7 &&
         fmax(search->f_lower, search->f_upper) - search->f_minimum > 1e-8;
         step++)
        status = gsl_min_fminimizer_iterate(search);
    double best = status == GSL_SUCCESS ? search->x_minimum : NAN;
    profile->least = status == GSL_SUCCESS ? search->f_minimum : NAN;
    gsl_min_fminimizer_free(search);
    return isnan(best) ? NAN : polished(profile, best);
}

/* The root of the rise is nearly straight in the power, so its zero is found in a few steps. */
static double beyond_interval(double lambda, void *data) {
    const Profile *profile = data;
    return sqrt(fmax(deviance_at(lambda, data) - profile->least, 0)) - profile->reach;
}

/* Infinite if it lies beyond the ladder. */
static double interval_end(Profile *profile, double best, int side) {
    size_t rung = side > 0 ? 0 : RUNGS - 1;
    while (rung < RUNGS && ((ladder[rung] - best) * side <= 0 ||
                            deviance_on(profile, rung) - profile->least < profile->reach * profile->reach))
        rung += (size_t)side;
    if (rung >= RUNGS)
        return side > 0 ? INFINITY : -INFINITY;
    gsl_root_fsolver *search = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_function beyond = {beyond_interval, profile};
    int status = gsl_root_fsolver_set(search, &beyond, fmin(best, ladder[rung]), fmax(best, ladder[rung]));
    double end = NAN, last;
    for (int step = 0; status == GSL_SUCCESS && step < MOST_STEPS; step++) {
        status = gsl_root_fsolver_iterate(search);
        last = end;
        end = search->root;
        if (search->x_upper - search->x_lower < 1e-7 || (end != last && fabs(end - last) < 1e-7))
            break;
    }
    gsl_root_fsolver_free(search);
    return end;
}

static bool start_profile(Context *ctx, Arena *arena, const Model *model, Profile *profile) {
    size_t rows = model->frame->count;
    const char *name = model->frame->response.name;
    double *space = arena_array(ctx, arena, double, 3 * rows), centre, weight = 0;
    if (!space)
        return false;
    *profile =
        (Profile){ctx, model, space, space + rows, space + 2 * rows, arena_make(arena, double, model->count)};
    for (size_t rung = 0; rung < RUNGS; rung++)
        profile->on_ladder[rung] = NAN;
    for (size_t row = 0; row < rows; row++) {
        if (model->response.y[row] <= 0)
            return refuse(ctx,
                          "`%s` holds %s, and powers need values above 0; add a constant to it and fit again",
                          name, ROUNDED(model->response.y[row], 6));
        profile->logs[row] = log(model->response.y[row]);
        profile->powered[row] = 1;
        weight += profile->spare[row] = response_weight(&model->response, row);
    }
    if (!model->gradient->intercept && residual_squares(profile) > 1e-16 * weight)
        return refuse(
            ctx,
            "without an intercept, the best power would depend on the units of `%s`; fit the model with one",
            name);
    if (!grouped_means(ctx, one_group(rows), profile->logs, &centre, NULL))
        return false;
    for (size_t row = 0; row < rows; row++)
        profile->logs[row] -= centre;
    return true;
}

static const char *response_under(Arena *arena, const Node *response, size_t rung) {
    static const char *const forms[][2] = {{"I(1/", "^2)"}, {"I(1/", ")"}, {"I(1/sqrt(", "))"}, {"log(", ")"},
                                           {"sqrt(", ")"},  {"", ""},      {"I(", "^2)"}};
    const char *const *form = forms[rung - FIRST_USUAL];
    bool loose = response->kind == NODE_BINARY || response->kind == NODE_UNARY;
    bool bracketed = loose && (g_str_has_suffix(form[0], "/") || *form[1] == '^');
    return arena_printf(arena, bracketed ? "%s(%s)%s" : "%s%s%s", form[0], node_text(arena, response),
                        form[1]);
}

/* Of the usual powers within the interval, no change is the simplest, then the logarithm. */
static void advise(const Profile *profile, const Node *response, Result *result) {
    double bound = profile->least + profile->reach * profile->reach;
    size_t choice = FIRST_USUAL;
    for (size_t rung = FIRST_USUAL; rung <= LAST_USUAL; rung++)
        choice = profile->on_ladder[rung] < profile->on_ladder[choice] ? rung : choice;
    choice = profile->on_ladder[LOG_RUNG] <= bound ? LOG_RUNG : choice;
    if (profile->on_ladder[PLAIN_RUNG] <= bound)
        result_say(result, "The interval holds 1, so the data do not call for a change of scale.");
    else
        result_say(result,
                   profile->on_ladder[choice] <= bound
                       ? "The interval holds %s, which suggests the response %s."
                       : "The interval holds none of the usual powers. The best of them is %s, for %s.",
                   NUMBER(ladder[choice]), response_under(result->arena, response, choice));
}

static Table *usual_powers(Context *ctx, Arena *arena, const Profile *profile, const Node *response) {
    g_autoptr(Builder) rows = builder_new(ctx, "response:text lambda statistic p");
    for (size_t rung = FIRST_USUAL; rung <= LAST_USUAL; rung++) {
        double rise = fmax(profile->on_ladder[rung] - profile->least, 0);
        builder_text(rows, response_under(arena, response, rung));
        builder_numbers(rows, ladder[rung], rise, chisq_upper(rise, 1));
    }
    return builder_finish(rows);
}

bool boxcox_report(Context *ctx, const Model *model, double level, Result *result) {
    const ModelFrame *frame = model->frame;
    if (!model_require_normal(ctx, model, "boxcox", "try another link, and `compare` the fits") ||
        !model_require(ctx, model, NEED_LIKELIHOOD, "boxcox"))
        return false;
    if (frame->offset)
        return refuse(ctx,
                      "an offset is in the response's own units, which a power would change; fit without it");
    if (model->settings.errors == ERRORS_SURVEY || model->df_residual < 1)
        return refuse(ctx, "`boxcox` needs a likelihood, which a fit %s does not have; fit it %s",
                      model->df_residual < 1 ? "with no residual df" : "to a survey",
                      model->df_residual < 1 ? "with fewer terms" : "without `sampling`");
    g_autoptr(Arena) arena = arena_new();
    Profile profile;
    if (!start_profile(ctx, arena, model, &profile))
        return false;
    profile.reach = t_critical(level, INFINITY);
    double best = best_power(&profile);
    if (isnan(best))
        return refuse(ctx,
                      "no power from -32 to 32 is best for `%s`, which may vary too little for its size; "
                      "leave it as it is, or subtract a constant",
                      frame->response.name);
    result_number(result, "lambda", best);
    result_number(result, "lower", interval_end(&profile, best, -1));
    result_number(result, "upper", interval_end(&profile, best, 1));
    const Node *response = frame->response.parts[0];
    result_heading(result, "Box-Cox power: %s", frame->text);
    if (ctx->error.message ||
        !result_show_table(result, "powers", usual_powers(ctx, arena, &profile, response),
                           (TableStyle){"Each usual power, tested against the best", "statistic=G²"}))
        return false;
    result_show_values(result,
                       arena_printf(result->arena, "Lambda = {lambda}, %s%% interval {lower} to {upper}",
                                    NUMBER(100 * level)));
    advise(&profile, response, result);
    return true;
}
