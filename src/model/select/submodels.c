#include "model/select/submodels.h"

#include <float.h>
#include <string.h>

/* With a wider term, factorising again through LAPACK is faster than sweeping. */
enum { MOST_SWEPT_WIDTH = 200 };

static Range columns_of(const Submodels *submodels, size_t term) {
    const size_t *starts = submodels->model->design->term_starts;
    return (Range){starts[term], starts[term + 1]};
}

/* A factor in an interaction is coded by contrasts if the rest of the term lies within an earlier one. That
 * holds in every submodel only if the rest is itself a term. */
static bool borrows_margin(const Formula *formula, size_t term, size_t variable) {
    bool borrowed = false;
    for (size_t earlier = 0; earlier < term && formula->terms[term].count > 1; earlier++)
        if (term_contains_but(formula->terms[earlier], formula->terms[term], variable)) {
            if (formula->terms[earlier].count < formula->terms[term].count)
                return false;
            borrowed = true;
        }
    return borrowed;
}

static void choose_scoring(Submodels *submodels) {
    const Model *model = submodels->model;
    const Formula *formula = &model->frame->formula;
    size_t factors = 0, widest = 0;
    submodels->nested = !model->smooths;
    for (size_t t = 0; t < formula->term_count; t++) {
        widest = MAX(widest, columns_of(submodels, t).end - columns_of(submodels, t).start);
        for (size_t i = 0; i < formula->terms[t].count; i++) {
            size_t variable = formula->terms[t].variables[i];
            if (variable_is_factor(&model->frame->variables[variable])) {
                factors++;
                submodels->nested &= !borrows_margin(formula, t, variable);
            }
        }
    }
    const Family *family = model->settings.family;
    bool same_columns = submodels->nested && !model->distances && (formula->intercept || factors < 2);
    bool follows_deviance =
        model->kind->without && !model_lacks(model, NEED_DEVIANCE_TESTS) &&
        (model->solution || (family->fixed_scale && !family->has_theta && !model->settings.firth));
    submodels->scoring = !same_columns || !follows_deviance              ? BY_FITTING_ANEW
                         : model->solution && widest <= MOST_SWEPT_WIDTH ? BY_SWEEPING
                                                                         : BY_LEAVING_OUT;
}

static Score score_of_model(const Model *model) {
    return (Score){model->loglik, model->deviance,  model->scale * model->scale,
                   model->rank,   model->converged, (double)model->rank - model_df_used(model)};
}

static double response_unit(const Submodels *submodels) {
    return submodels->model->solution->products.units[submodels->model->count];
}

/* The rise is in the units of the cross-products. Fits that are all perfect tie, so the smallest is chosen.
 */
static Score score_of_squares(const Submodels *submodels, double rise, size_t rank) {
    const LeastSquares *lsq = submodels->model->solution;
    double unit = response_unit(submodels), n = (double)submodels->model->n;
    double least = lsq->perfect_fit ? MAX(1e-13 * lsq->factors.norms[submodels->model->count], sqrt(DBL_MIN))
                                    : lsq->residual_norm * unit;
    double squares = least * least + (lsq->perfect_fit && rise < least * least ? 0 : MAX(rise, 0));
    double deviance = squares / unit / unit;
    return (Score){submodels->loglik_at_one - n / 2 * log(squares), deviance, deviance / (n - (double)rank),
                   rank, true};
}

static double rise_of_sweep(const Submodels *submodels, const Sweep *sweep) {
    return wide_add(sweep_residual_squares(sweep), wide_negate(submodels->least_squares)).high;
}

static Score score_of_sweep(const Submodels *submodels, const Sweep *sweep) {
    return score_of_squares(submodels, rise_of_sweep(submodels, sweep), sweep_rank(sweep));
}

static bool score_by_fitting(Context *ctx, const Submodels *submodels, const bool *kept, Score *score) {
    const Model *model = submodels->model;
    g_autoptr(Arena) arena = arena_new();
    if (submodels->scoring == BY_FITTING_ANEW) {
        const Model *refit = model_refit_terms(ctx, arena, model, kept);
        *score = refit ? score_of_model(refit) : (Score){NAN, NAN, NAN, 0, false};
        return refit || context_recover(ctx);
    }
    bool *dropped = arena_make(arena, bool, model->count);
    for (size_t j = 0; j < model->count; j++)
        dropped[j] = model->term_of[j] != NO_TERM && !kept[model->term_of[j]];
    Submodel fit;
    if (!model->kind->without(ctx, model, dropped, &fit))
        return false;
    if (model->solution)
        *score = score_of_squares(submodels, pow(sqrt(fit.rise) * response_unit(submodels), 2), fit.rank);
    else
        *score =
            (Score){model->loglik - fit.rise / 2, model->deviance + fit.rise, 1, fit.rank, fit.converged};
    return true;
}

/* With the intercept alone. */
static Sweep *start_sweep(Context *ctx, Arena *arena, const Submodels *submodels) {
    Sweep *sweep = sweep_new(ctx, arena, submodels->model->solution);
    return sweep && sweep_add(ctx, sweep, (Range){0, submodels->model->gradient->intercept}) ? sweep : NULL;
}

static bool sweep_largest(Context *ctx, Arena *arena, Submodels *submodels) {
    const Model *model = submodels->model;
    Sweep *sweep = submodels->largest.sweep = start_sweep(ctx, arena, submodels);
    if (!sweep || !sweep_add(ctx, sweep, (Range){model->gradient->intercept, model->count}))
        return false;
    submodels->least_squares = sweep_residual_squares(sweep);
    submodels->rises = arena_make(arena, double, model->count);
    submodels->ranges = arena_make(arena, Range, submodels->term_count);
    return (submodels->trial = sweep_like(ctx, arena, sweep));
}

Submodels *submodels_new(Context *ctx, Arena *arena, const Model *model, const char *user) {
    if (!model_require_terms(ctx, model, user) || !model_require(ctx, model, NEED_FEWER_TERMS, user))
        return NULL;
    const Model *given = model;
    if (!(model = model_by_likelihood(ctx, arena, given)))
        return NULL;
    if (!model->converged)
        return refuse_null(ctx, "the model did not converge, so `%s` cannot start from it; fit a simpler one",
                           user);
    size_t count = model->frame->formula.term_count;
    Submodels *submodels = arena_make(arena, Submodels, 1);
    *submodels =
        (Submodels){model, given, count, .largest = {arena_make(arena, bool, count), score_of_model(model)}};
    for (size_t t = 0; t < count; t++)
        submodels->largest.kept[t] = true;
    choose_scoring(submodels);
    if (model->solution && submodels->scoring != BY_FITTING_ANEW) {
        submodels->loglik_at_one = least_squares_loglik(model, 1 / response_unit(submodels));
        submodels->largest.score = score_of_squares(submodels, 0, model->rank);
    }
    return submodels->scoring != BY_SWEEPING || sweep_largest(ctx, arena, submodels) ? submodels : NULL;
}

bool submodels_smallest(Context *ctx, Arena *arena, Submodels *submodels, Candidate *out) {
    *out = (Candidate){arena_make(arena, bool, submodels->term_count)};
    for (size_t t = 0; t < submodels->term_count; t++)
        out->kept[t] = submodels_always_keep(submodels, t);
    if (submodels->scoring != BY_SWEEPING)
        return score_by_fitting(ctx, submodels, out->kept, &out->score);
    if ((out->sweep = start_sweep(ctx, arena, submodels)))
        out->score = score_of_sweep(submodels, out->sweep);
    return out->sweep;
}

bool submodels_reserve(Context *ctx, Arena *arena, const Submodels *submodels, Candidate *out) {
    *out = (Candidate){arena_make(arena, bool, submodels->term_count)};
    return submodels->scoring != BY_SWEEPING ||
           (out->sweep = sweep_like(ctx, arena, submodels->largest.sweep));
}

/* Terms are in order of degree, so a term's margins are at the start, and those that contain it at the end.
 */
bool submodels_may_move(const Submodels *submodels, const bool *kept, size_t term) {
    const Term *terms = submodels->model->frame->formula.terms;
    for (size_t t = 0; !kept[term] && terms[t].count < terms[term].count; t++)
        if (!kept[t] && term_contains(terms[term], terms[t]))
            return false;
    for (size_t t = submodels->term_count - 1;
         kept[term] && t > term &&
         (terms[t].distance || terms[t].smooth || terms[t].count > terms[term].count);
         t--)
        if (kept[t] && term_contains(terms[t], terms[term]))
            return false;
    return true;
}

typedef struct {
    const Submodels *submodels;
    const Candidate *from;
    Move *moves;
} Trials;

static bool fit_move(Context *ctx, void *data, size_t index) {
    const Trials *trials = data;
    Move *move = &trials->moves[index];
    g_autofree bool *kept = g_memdup2(trials->from->kept, trials->submodels->term_count * sizeof *kept);
    kept[move->term] = !kept[move->term];
    return score_by_fitting(ctx, trials->submodels, kept, &move->score);
}

static bool sweep_term(Context *ctx, const Submodels *submodels, const Candidate *from, size_t term,
                       Sweep *sweep) {
    return (from->kept[term] ? sweep_remove : sweep_add)(ctx, sweep, columns_of(submodels, term));
}

bool submodels_try(Context *ctx, Submodels *submodels, const Candidate *from, Move *moves, size_t count) {
    if (submodels->scoring != BY_SWEEPING) {
        if (!parallel_for(ctx, count, (double)count * model_fit_work(submodels->model), fit_move,
                          &(Trials){submodels, from, moves}))
            return false;
        for (size_t i = 0; i < count; i++)
            submodels->unconverged += !moves[i].score.converged;
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        Range columns = columns_of(submodels, moves[i].term);
        sweep_extract(from->sweep, &columns, 1, submodels->trial);
        if (!sweep_term(ctx, submodels, from, moves[i].term, submodels->trial))
            return false;
        moves[i].score = score_of_sweep(submodels, submodels->trial);
    }
    return true;
}

bool submodels_move(Context *ctx, const Submodels *submodels, const Candidate *from, Move move,
                    const bool *fixed, Candidate *to) {
    memcpy(to->kept, from->kept, submodels->term_count * sizeof *to->kept);
    to->kept[move.term] = !from->kept[move.term];
    to->score = move.score;
    if (submodels->scoring != BY_SWEEPING)
        return true;
    size_t count = 0;
    for (size_t t = 0; t < submodels->term_count; t++)
        if (!fixed || !fixed[t])
            submodels->ranges[count++] = columns_of(submodels, t);
    sweep_extract(from->sweep, submodels->ranges, count, to->sweep);
    return sweep_term(ctx, submodels, from, move.term, to->sweep);
}

size_t submodels_bounds(const Submodels *submodels, const Candidate *from, Score *bounds) {
    if (submodels->scoring != BY_SWEEPING)
        return 0;
    size_t count = sweep_least_rises(from->sweep, submodels->rises);
    double rise = rise_of_sweep(submodels, from->sweep);
    for (size_t k = 0; k < count; k++)
        bounds[k] = score_of_squares(submodels, rise += submodels->rises[k], from->score.rank - k - 1);
    return count;
}

Criteria submodels_criteria(const Submodels *submodels, Score score) {
    const Model *model = submodels->model;
    return information_criteria(score.loglik, model->parameters - model_df_used(model) + score_df(score),
                                (double)model->n);
}

void submodels_report_doubts(const Submodels *submodels, Result *result) {
    if (submodels->model != submodels->given)
        result_note(result, "Any criteria in the search are those of fits by ML, as REML cannot compare "
                            "different fixed terms.");
    if (submodels->unconverged)
        result_warn(result, "not_converged",
                    "%zu of the submodels did not converge, so the best may have been passed over.",
                    submodels->unconverged);
}
