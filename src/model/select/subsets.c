/* The tree is Furnival and Wilson's (1974). A node is a submodel, some of whose terms are fixed. Its children
 * each drop one free term, the most needed first, and fix those that their elder siblings dropped. Nothing
 * below a node fits better than it does, or has fewer coefficients than its fixed terms: that is the bound.
 * A linear model has a second one, for what the free terms would cost to drop. */
#include "model/select/subsets.h"

#include "frame/builder.h"
#include "model/select/submodels.h"
#include "numeric/distributions.h"

#include <string.h>

/* The most free terms of one degree, k of which make 2^k submodels. */
enum { MOST_SWEPT = 60, MOST_FITTED = 30, MOST_UNBOUNDED = 14 };

static const char *const ranking_titles[] = {"AIC", "AICc", "BIC", "Mallows's Cp", "adjusted R²"};

typedef struct {
    double value;
    size_t size;
    Score score;
    size_t term_count;
    bool kept[];
} Found;

typedef struct {
    Candidate candidate;
    bool *fixed; /* in or out */
    Move *moves;
    size_t *least_ranks; /* below each move */
    size_t *fixed_from;  /* for each free term, the first move under which it is fixed */
} Level;

typedef struct {
    Submodels *submodels;
    SubsetsRequest request;
    Arena *arena;
    Score empty;     /* of the model with no terms, for R² */
    size_t *ranks;   /* what each term adds at least */
    Level *levels;   /* by depth, made when first reached */
    GSequence *best; /* of Found */
    double to_beat;
    Score *bounds;
} Search;

static double adjusted_r2(const Search *search, Score score) {
    double n = (double)search->submodels->model->n;
    return 1 - submodels_squares_ratio(search->submodels, score, search->empty) *
                   (n - (double)search->empty.rank) / (n - (double)score.rank);
}

static double mallows_cp(const Search *search, Score score) {
    const Model *model = search->submodels->model;
    double ratio = submodels_squares_ratio(search->submodels, score, search->submodels->largest.score);
    return ratio * model->df_residual + 2 * (double)score.rank - (double)model->n;
}

/* Less is better. It rises with the rank, and falls as the fit improves. */
static double value_of(const Search *search, Score score) {
    Ranking ranking = search->request.ranking;
    if (ranking == RANK_BY_CP || ranking == RANK_BY_ADJ_R2)
        return ranking == RANK_BY_CP ? mallows_cp(search, score) : -adjusted_r2(search, score);
    Criteria criteria = submodels_criteria(search->submodels, score);
    double value = (double[]){criteria.aic, criteria.aicc, criteria.bic}[ranking];
    return isnan(value) && !isnan(criteria.aic) ? INFINITY : value;
}

/* Ties go to fewer terms, and then to earlier ones. */
static int compare_found(const void *first, const void *second, void *unused) {
    (void)unused;
    const Found *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(b->kept, a->kept, a->term_count);
}

static GSequenceIter *last_found(const Search *search) {
    return g_sequence_iter_prev(g_sequence_get_end_iter(search->best));
}

/* The submodel is `kept` without `dropped`, which may be NO_TERM. */
static bool offer(Context *ctx, Search *search, const bool *kept, size_t dropped, Score score) {
    double value = value_of(search, score);
    if (!(value <= search->to_beat && value < INFINITY))
        return true;
    size_t count = search->submodels->term_count;
    Found *found = mem_alloc(ctx, 1, sizeof *found + count * sizeof(bool));
    if (!found)
        return false;
    *found = (Found){value, 0, score, count};
    for (size_t t = 0; t < count; t++)
        found->size += found->kept[t] = kept[t] && t != dropped;
    g_sequence_insert_sorted(search->best, found, compare_found, NULL);
    if ((size_t)g_sequence_get_length(search->best) > search->request.best)
        g_sequence_remove(last_found(search));
    if ((size_t)g_sequence_get_length(search->best) == search->request.best)
        search->to_beat = ((const Found *)g_sequence_get(last_found(search)))->value;
    return true;
}

static Level *level_at(Context *ctx, Search *search, size_t depth) {
    Level *level = &search->levels[depth];
    size_t count = search->submodels->term_count;
    if (level->fixed)
        return level;
    level->fixed = arena_make(search->arena, bool, count + 1);
    level->moves = arena_make(search->arena, Move, count);
    level->least_ranks = arena_make(search->arena, size_t, count + 1);
    level->fixed_from = arena_make(search->arena, size_t, count);
    return depth == 0 || submodels_reserve(ctx, search->arena, search->submodels, &level->candidate) ? level
                                                                                                     : NULL;
}

static void sort_worst_first(Move *moves, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Move move = moves[i];
        size_t at = i;
        for (; at > 0 && moves[at - 1].score.loglik > move.score.loglik; at--)
            moves[at] = moves[at - 1];
        moves[at] = move;
    }
}

/* A term that is fixed in the model fixes its margins too. */
static void plan_children(const Search *search, Level *level, size_t move_count) {
    const Term *terms = search->submodels->model->frame->formula.terms;
    for (size_t t = 0; t < search->submodels->term_count; t++)
        level->fixed_from[t] = level->fixed[t] ? 0 : SIZE_MAX;
    for (size_t i = 0; i < move_count; i++) {
        size_t term = level->moves[i].term;
        level->fixed_from[term] = i + 1;
        level->least_ranks[i + 1] = level->least_ranks[i] + search->ranks[term];
        for (size_t t = 0; terms[t].count < terms[term].count; t++)
            if (level->fixed_from[t] == SIZE_MAX && term_contains(terms[term], terms[t])) {
                level->fixed_from[t] = i + 1;
                level->least_ranks[i + 1] += search->ranks[t];
            }
    }
}

static bool is_hopeless(const Search *search, Score score, size_t least_rank) {
    score.rank = least_rank;
    double bound = value_of(search, score);
    return search->submodels->nested && score.converged && (bound > search->to_beat || bound == INFINITY);
}

static bool all_below_are_hopeless(const Search *search, const Candidate *candidate) {
    size_t count = submodels_bounds(search->submodels, candidate, search->bounds);
    for (size_t k = count; k-- > 0;)
        if (!is_hopeless(search, search->bounds[k], search->bounds[k].rank))
            return false;
    return count > 0;
}

/* Scores the terms that can be dropped from a node, the most needed first. */
static bool try_drops(Context *ctx, Search *search, Level *level, size_t *count) {
    *count = 0;
    for (size_t t = 0; t < search->submodels->term_count; t++)
        if (!level->fixed[t] && submodels_may_move(search->submodels, level->candidate.kept, t))
            level->moves[(*count)++].term = t;
    if (!submodels_try(ctx, search->submodels, &level->candidate, level->moves, *count))
        return false;
    sort_worst_first(level->moves, *count);
    return true;
}

/* Makes the node below, whose `fixed` the caller has set but for the term that is dropped. */
static bool descend(Context *ctx, const Search *search, const Level *level, Move move, Level *child) {
    bool ok =
        submodels_move(ctx, search->submodels, &level->candidate, move, child->fixed, &child->candidate);
    child->fixed[move.term] = true;
    return ok;
}

/* Backward elimination meets enough good submodels to set a value to beat. The search will meet them again,
 * perhaps with other rounding, so only that value is kept. */
static bool set_first_target(Context *ctx, Search *search) {
    for (size_t depth = 0, count;; depth++) {
        Level *level = &search->levels[depth];
        if (!try_drops(ctx, search, level, &count))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!offer(ctx, search, level->candidate.kept, level->moves[i].term, level->moves[i].score))
                return false;
        if (count == 0)
            break;
        Level *child = level_at(ctx, search, depth + 1);
        if (!child)
            return false;
        memcpy(child->fixed, level->fixed, search->submodels->term_count * sizeof(bool));
        if (!descend(ctx, search, level, level->moves[count - 1], child))
            return false;
    }
    g_sequence_remove_range(g_sequence_get_begin_iter(search->best), g_sequence_get_end_iter(search->best));
    search->submodels->unconverged = 0;
    search->to_beat += 1e-6 + 1e-10 * fabs(search->to_beat);
    return true;
}

/* Offers everything below a node.  */
static bool explore(Context *ctx, Search *search, size_t depth) {
    Submodels *submodels = search->submodels;
    Level *level = &search->levels[depth];
    size_t count, free_count = 0;
    for (size_t t = 0; t < submodels->term_count; t++)
        free_count += !level->fixed[t];
    if (!try_drops(ctx, search, level, &count))
        return false;
    plan_children(search, level, count);
    for (size_t i = count; i-- > 0;) {
        Move move = level->moves[i];
        if (depth == 0 && !context_progress(ctx, count - 1 - i, count))
            return false;
        if (is_hopeless(search, move.score, level->least_ranks[i]))
            continue;
        if (!offer(ctx, search, level->candidate.kept, move.term, move.score))
            return false;
        if (i + 1 == free_count)
            continue;
        Level *child = level_at(ctx, search, depth + 1);
        if (!child)
            return false;
        for (size_t t = 0; t < submodels->term_count; t++)
            child->fixed[t] = level->fixed_from[t] <= i;
        child->least_ranks[0] = level->least_ranks[i];
        if (!descend(ctx, search, level, move, child) ||
            (!all_below_are_hopeless(search, &child->candidate) && !explore(ctx, search, depth + 1)))
            return false;
    }
    return true;
}

static bool check_size(Context *ctx, const Submodels *submodels, const bool *fixed) {
    const Term *terms = submodels->model->frame->formula.terms;
    size_t most = !submodels->nested                  ? MOST_UNBOUNDED
                  : submodels->scoring == BY_SWEEPING ? MOST_SWEPT
                                                      : MOST_FITTED;
    size_t widest = 0;
    for (size_t t = 0, run = 0; t < submodels->term_count; t++) {
        run = (t > 0 && terms[t].count == terms[t - 1].count ? run : 0) + !fixed[t];
        widest = MAX(widest, run);
    }
    return widest <= most ||
           refuse(ctx,
                  "%zu terms that may each be in or out make too many submodels to search, and %zu is the "
                  "most for this model; fix some with `keep=`, or use `step`",
                  widest, most);
}

/* Columns that are not aliased in the largest model are not aliased in any. */
static bool start_search(Context *ctx, Search *search) {
    Submodels *submodels = search->submodels;
    const Model *model = submodels->model;
    const Term *terms = model->frame->formula.terms;
    Level *root = level_at(ctx, search, 0);
    root->candidate = submodels->largest;
    for (size_t t = 0; t < submodels->term_count; t++)
        root->fixed[t] = submodels_always_keep(submodels, t);
    for (size_t outer = 0; outer < submodels->term_count; outer++)
        for (size_t t = 0; search->request.keep[outer] && t <= outer; t++)
            root->fixed[t] |= term_contains(terms[outer], terms[t]);
    for (size_t j = 0; j < model->count; j++) {
        size_t term = model->term_of[j];
        bool free = term != NO_TERM && !root->fixed[term];
        *(free ? &search->ranks[term] : &root->least_ranks[0]) += !model->aliased[j];
    }
    Candidate empty = {0};
    if (!check_size(ctx, submodels, root->fixed) ||
        (model->kind->least_squares && !submodels_smallest(ctx, search->arena, submodels, &empty)))
        return false;
    search->empty = empty.score;
    return set_first_target(ctx, search) &&
           offer(ctx, search, root->candidate.kept, NO_TERM, root->candidate.score);
}

static Table *found_table(Context *ctx, const Search *search) {
    const Model *model = search->submodels->model;
    bool squares = model->kind->least_squares;
    g_autoptr(Builder) rows =
        builder_new(ctx, squares                 ? "terms:text size aic aicc bic delta r2 adj_r2 cp"
                         : model->settings.cells ? "terms:text size aic aicc bic delta g2 df p aic_g2"
                                                 : "terms:text size aic aicc bic delta deviance");
    const Found *first = g_sequence_get(g_sequence_get_begin_iter(search->best));
    for (GSequenceIter *at = g_sequence_get_begin_iter(search->best); !g_sequence_iter_is_end(at);
         at = g_sequence_iter_next(at)) {
        g_autoptr(Arena) arena = arena_new();
        const Found *found = g_sequence_get(at);
        Formula formula = formula_keeping(arena, &model->frame->formula, found->kept, NULL);
        Criteria criteria = submodels_criteria(search->submodels, found->score);
        builder_text(rows, formula_terms_text(arena, &formula));
        builder_numbers(rows, (double)found->size, criteria.aic, criteria.aicc, criteria.bic,
                        found->value - first->value);
        if (squares)
            builder_numbers(rows, 1 - submodels_squares_ratio(search->submodels, found->score, search->empty),
                            adjusted_r2(search, found->score), mallows_cp(search, found->score));
        else
            builder_numbers(rows, found->score.deviance);
        double df = (double)model->frame->count - (double)found->score.rank;
        if (model->settings.cells)
            builder_numbers(rows, df, df > 0 ? chisq_upper(found->score.deviance, df) : NAN,
                            found->score.deviance - 2 * df);
    }
    return builder_finish(rows);
}

static bool check_request(Context *ctx, const Model *model, Ranking ranking) {
    if (ranking >= RANK_BY_CP && !model->kind->least_squares)
        return refuse(ctx, "%s is for linear models; use criterion=aic", ranking_titles[ranking]);
    if (isnan(model_loglik(model)))
        return refuse(
            ctx,
            "the model has no likelihood, so its submodels cannot be ranked; use `step` with criterion=p");
    if (!model->settings.family->fixed_scale &&
        (model->df_residual == 0 || (model->solution && model->perfect)))
        return refuse(ctx, "the model fits every row exactly, so there is no error to rank its submodels by; "
                           "use `step` with direction=forward");
    return true;
}

bool subsets_report(Context *ctx, const Model *model, SubsetsRequest request, Result *result) {
    static const char *const hidden[] = {"aicc,bic,adj_r2,cp", "aic,bic,adj_r2,cp", "aic,aicc,adj_r2,cp",
                                         "aic,aicc,bic,adj_r2,delta", "aic,aicc,bic,cp,delta"};
    g_autoptr(Arena) arena = arena_new();
    Submodels *submodels = submodels_new(ctx, arena, model, "subsets");
    if (!submodels || !check_request(ctx, model, request.ranking))
        return false;
    g_autoptr(GSequence) best = g_sequence_new(mem_free);
    Search search = {submodels,
                     request,
                     arena,
                     .best = best,
                     .to_beat = INFINITY,
                     .ranks = arena_make(arena, size_t, submodels->term_count),
                     .bounds = arena_make(arena, Score, model->count),
                     .levels = arena_make(arena, Level, submodels->term_count + 1)};
    if (!start_search(ctx, &search) || !explore(ctx, &search, 0))
        return false;
    if (g_sequence_is_empty(best))
        return refuse(ctx, "no submodel has enough rows for %s; use criterion=aic",
                      ranking_titles[request.ranking]);
    result_heading(result, "Best subsets by %s: %s", ranking_titles[request.ranking], model->frame->text);
    submodels_report_doubts(submodels, result);
    TableStyle style = {.headings = "aic=AIC,aicc=AICc,bic=BIC,r2=R²,adj_r2=adjusted,cp=Cp,g2=G²",
                        .hidden = arena_printf(arena, "aic_g2,%s", hidden[request.ranking])};
    return result_show_table(result, "subsets", found_table(ctx, &search), style);
}
