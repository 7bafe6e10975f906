#include "model/select/step.h"

#include "frame/builder.h"
#include "model/anova.h"
#include "model/sandwich.h"
#include "model/select/submodels.h"
#include "numeric/distributions.h"

static const char *const criterion_names[] = {"aic", "aicc", "bic", "p"};
static const char *const criterion_titles[] = {"AIC", "AICc", "BIC", "p"};

/* A change in a criterion that is smaller than this may be rounding error. */
static const double LEAST_GAIN = 1e-7;

typedef struct {
    double df, statistic, p;
} MoveTest;

typedef struct {
    Submodels *submodels;
    StepRequest request;
    Candidate at, spare;
    Move *moves;
    MoveTest *tests;     /* by term */
    GHashTable *visited; /* of GBytes: tests can lead round in a circle */
    Builder *steps;
    size_t step_count;
} Walk;

/* On the error of the larger of the two models. */
static MoveTest test_by_deviance(const Walk *walk, Move move) {
    const Model *model = walk->submodels->model;
    bool dropping = walk->at.kept[move.term];
    Score large = dropping ? walk->at.score : move.score, small = dropping ? move.score : walk->at.score;
    double df = score_df(large) - score_df(small), df_error = (double)model->n - score_df(large);
    if (df <= 0)
        return (MoveTest){df, NAN, NAN};
    if (model->settings.family->fixed_scale) {
        double g2 = MAX(2 * (large.loglik - small.loglik), 0);
        return (MoveTest){df, g2, chisq_upper(g2, df)};
    }
    double rise = model->kind->least_squares
                      ? (submodels_squares_ratio(walk->submodels, small, large) - 1) * df_error
                      : (small.deviance - large.deviance) / large.dispersion;
    double f = MAX(rise, 0) / df;
    return (MoveTest){df, f, f_upper(f, df, df_error)};
}

/* From the covariance of the larger of the two models. */
static bool test_by_wald(Context *ctx, const Walk *walk, size_t term, MoveTest *test) {
    g_autoptr(Arena) arena = arena_new();
    bool *kept = arena_make(arena, bool, walk->submodels->term_count);
    size_t position = 0;
    for (size_t t = 0; t < walk->submodels->term_count; t++) {
        kept[t] = walk->at.kept[t] || t == term;
        position += kept[t] && t < term;
    }
    const Model *larger = model_refit_terms(ctx, arena, walk->submodels->given, kept);
    *test = (MoveTest){test->df, NAN, NAN};
    if (!larger)
        return context_recover(ctx);
    if (larger->satterthwaite || model_smooth(larger, position)) {
        JointTest joint = {0};
        bool ok = anova_wald_test(ctx, larger, ANOVA_MARGINAL, position, &joint);
        *test = (MoveTest){joint.df, joint.statistic, joint.p};
        return ok;
    }
    bool *marked = arena_make(arena, bool, larger->count);
    for (size_t j = 0; j < larger->count; j++)
        marked[j] = larger->term_of[j] == position;
    double statistic;
    size_t df;
    if (!wald_statistic(ctx, larger, marked, &statistic, &df))
        return false;
    double f = statistic / (double)df;
    *test = isinf(larger->df_tests) ? (MoveTest){(double)df, statistic, chisq_upper(statistic, (double)df)}
                                    : (MoveTest){(double)df, f, f_upper(f, (double)df, larger->df_tests)};
    return true;
}

static bool test_move(Context *ctx, const Walk *walk, Move move) {
    MoveTest *test = &walk->tests[move.term];
    *test = test_by_deviance(walk, move);
    return walk->request.criterion != STEP_BY_P || !model_terms_need_wald(walk->submodels->model) ||
           test_by_wald(ctx, walk, move.term, test);
}

static double criterion_of(const Walk *walk, Score score) {
    Criteria criteria = submodels_criteria(walk->submodels, score);
    return (double[]){criteria.aic, criteria.aicc, criteria.bic}[walk->request.criterion];
}

/* Moves are taken in the order of these, and never at NO_MOVE. */
typedef struct {
    enum { IDLE_TERM, EARLY, LATE, NO_MOVE } turn;
    double value, tie_break;
} Merit;

static Merit merit_of(const Walk *walk, Move move) {
    const Model *model = walk->submodels->model;
    bool dropping = walk->at.kept[move.term];
    bool saturated = score_df(move.score) >= (double)model->n && !model->settings.family->fixed_scale;
    if (saturated || isnan(move.score.deviance))
        return (Merit){NO_MOVE};
    if (move.score.rank == walk->at.score.rank && walk->submodels->nested)
        return (Merit){dropping ? IDLE_TERM : NO_MOVE, -(double)move.term};
    if (walk->request.criterion == STEP_BY_P) {
        MoveTest test = walk->tests[move.term];
        if (dropping)
            return (Merit){test.p > walk->request.remove ? EARLY : NO_MOVE, -test.p};
        /* The smallest p all round to zero. */
        double fall = walk->at.score.deviance - move.score.deviance;
        return (Merit){test.p < walk->request.enter ? LATE : NO_MOVE, test.p, -fall};
    }
    double now = criterion_of(walk, walk->at.score), then = criterion_of(walk, move.score);
    /* With too few rows for AICc, AIC leads the way down to a model that has it. */
    if (isnan(now) && dropping)
        return isnan(then) ? (Merit){LATE, submodels_criteria(walk->submodels, move.score).aic}
                           : (Merit){EARLY, then};
    return (Merit){then < now - LEAST_GAIN ? EARLY : NO_MOVE, then};
}

static bool comes_before(Merit a, Merit b) {
    return a.turn != b.turn     ? a.turn < b.turn
           : a.value != b.value ? a.value < b.value
                                : a.tie_break < b.tie_break;
}

/* `*best` is NULL when no move is worth making. */
static bool find_move(Context *ctx, Walk *walk, const Move **best) {
    size_t count = 0;
    for (size_t t = 0; t < walk->submodels->term_count; t++)
        if (walk->request.direction != (walk->at.kept[t] ? STEP_FORWARD : STEP_BACKWARD) &&
            !submodels_always_keep(walk->submodels, t) &&
            submodels_may_move(walk->submodels, walk->at.kept, t))
            walk->moves[count++].term = t;
    if (!submodels_try(ctx, walk->submodels, &walk->at, walk->moves, count))
        return false;
    Merit leading = {NO_MOVE};
    *best = NULL;
    for (const Move *move = walk->moves; move < walk->moves + count; move++) {
        if (!test_move(ctx, walk, *move))
            return false;
        Merit merit = merit_of(walk, *move);
        if (merit.turn != NO_MOVE && comes_before(merit, leading)) {
            leading = merit;
            *best = move;
        }
    }
    return true;
}

static void record(Arena *arena, Walk *walk, Move move) {
    const Formula *formula = &walk->submodels->model->frame->formula;
    MoveTest test = walk->tests[move.term];
    walk->step_count++;
    builder_numbers(walk->steps, (double)walk->step_count);
    builder_text(walk->steps, walk->at.kept[move.term] ? "drop" : "add");
    builder_text(walk->steps, term_name(arena, formula, formula->terms[move.term]));
    if (walk->request.criterion == STEP_BY_P)
        builder_numbers(walk->steps, test.df, test.statistic, test.p);
    else
        builder_numbers(walk->steps, test.df, criterion_of(walk, move.score));
}

static bool run_walk(Context *ctx, Arena *arena, Walk *walk, Result *result) {
    size_t terms = walk->submodels->term_count;
    while (g_hash_table_add(walk->visited, g_bytes_new(walk->at.kept, terms * sizeof(bool)))) {
        const Move *move;
        if (!context_progress(ctx, MIN(walk->step_count, terms), terms) || !find_move(ctx, walk, &move))
            return false;
        if (!move)
            return true;
        record(arena, walk, *move);
        if (!submodels_move(ctx, walk->submodels, &walk->at, *move, NULL, &walk->spare))
            return false;
        Candidate left = walk->at;
        walk->at = walk->spare;
        walk->spare = left;
    }
    result_note(result, "The steps came back to an earlier model, and stopped there.");
    return true;
}

static bool check_request(Context *ctx, const Model *model, StepRequest request) {
    if (request.criterion != STEP_BY_P && isnan(model_loglik(model)))
        return refuse(ctx, "the model has no likelihood, and so no %s; use criterion=p",
                      criterion_titles[request.criterion]);
    if (request.direction == STEP_BACKWARD && model->df_residual == 0 && !model->settings.family->fixed_scale)
        return refuse(ctx, "the model has as many coefficients as rows, so there is no error to judge its "
                           "terms by; use direction=forward");
    return true;
}

static void say_start(const Walk *walk, Result *result) {
    static const char *const directions[] = {"Backward", "Forward", "Stepwise"};
    StepRequest request = walk->request;
    const ModelFrame *frame = walk->submodels->model->frame;
    result_heading(result, "%s selection by %s: %s", directions[request.direction],
                   criterion_titles[request.criterion], frame->text);
    const char *start = request.direction == STEP_BACKWARD       ? "all the terms"
                        : walk->submodels->model->settings.cells ? "the main effects"
                                                                 : "no terms";
    if (request.criterion != STEP_BY_P)
        result_say(result, "It starts with %s, at %s %s.", start, criterion_titles[request.criterion],
                   ROUNDED(criterion_of(walk, walk->at.score), 4));
    else if (request.direction == STEP_BOTH)
        result_say(result, "It starts with %s. One enters at p < %s, and leaves at p > %s.", start,
                   NUMBER(request.enter), NUMBER(request.remove));
    else
        result_say(result, "It starts with %s. One %s %s.", start,
                   request.direction == STEP_FORWARD ? "enters at p <" : "leaves at p >",
                   NUMBER(request.direction == STEP_FORWARD ? request.enter : request.remove));
}

static bool show_steps(const Walk *walk, Result *result) {
    if (walk->step_count == 0) {
        result_say(result, "No term is worth %s.",
                   walk->request.direction == STEP_BACKWARD ? "dropping" : "adding");
        return result_table(result, "steps", builder_finish(walk->steps));
    }
    const Model *model = walk->submodels->model;
    TableStyle style = {.headings = arena_printf(result->arena, "aic=AIC,aicc=AICc,bic=BIC,statistic=%s",
                                                 !isinf(model->df_tests)        ? "F"
                                                 : model_terms_need_wald(model) ? "χ²"
                                                                                : "G²")};
    return result_show_table(result, "steps", builder_finish(walk->steps), style);
}

bool step_report(Context *ctx, const Model *model, StepRequest request, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Submodels *submodels = submodels_new(ctx, arena, model, "step");
    if (!submodels || !check_request(ctx, model, request))
        return false;
    g_autoptr(GHashTable) visited =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(Builder) steps = builder_new(ctx, "step action:text term:text df");
    if (request.criterion == STEP_BY_P)
        builder_column(steps, "statistic", TYPE_NUMBER);
    builder_column(steps, criterion_names[request.criterion], TYPE_NUMBER);
    Walk walk = {submodels,
                 request,
                 submodels->largest,
                 .visited = visited,
                 .steps = steps,
                 .moves = arena_make(arena, Move, submodels->term_count),
                 .tests = arena_make(arena, MoveTest, submodels->term_count)};
    if (!submodels_reserve(ctx, arena, submodels, &walk.spare) ||
        (request.direction != STEP_BACKWARD && !submodels_smallest(ctx, arena, submodels, &walk.at)))
        return false;
    say_start(&walk, result);
    if (!run_walk(ctx, arena, &walk, result) || !show_steps(&walk, result))
        return false;
    const Model *chosen = model_refit_terms(ctx, result->arena, model, walk.at.kept);
    if (!chosen || !model_report(ctx, chosen, result))
        return false;
    result_set(result, "terms", value_text(formula_terms_text(arena, &chosen->frame->formula)));
    submodels_report_doubts(submodels, result);
    if (walk.step_count && chosen->frame->formula.term_count)
        result_note(result, "The terms were chosen on these same rows, so their p are too small, and their "
                            "intervals too narrow.");
    return true;
}
