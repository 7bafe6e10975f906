/* The information is summed on shifted and scaled columns, and factorised by the least-squares solver's two
 * roads: in plain doubles while that keeps ten digits, and in double-double from then on. */
#include "model/levels/newton.h"

#include "numeric/linalg.h"
#include "numeric/wide.h"

#include <string.h>

enum { MOST_HALVINGS = 60 };
static const double MOST_GROWTH = 1e6;

Newton *newton_new(Context *ctx, Arena *arena, const LevelProblem *problem) {
    size_t size = problem->size;
    const LeastSquares *piece = lsq_new(ctx, arena, problem->pieces[0]);
    const LeastSquares *whole = piece ? lsq_new(ctx, arena, &(TallMatrix){.columns = size}) : NULL;
    double *kept =
        whole ? arena_array(ctx, arena, double, problem->kept_arrays * problem->matrix->rows) : NULL;
    double *space =
        kept ? arena_array(ctx, arena, double, 4 * size + 1 + level_expanded_size(problem, problem->matrix))
             : NULL;
    if (!space)
        return NULL;
    Newton *newton = arena_make(arena, Newton, 1);
    *newton = (Newton){problem,
                       .parameters = space,
                       .held = arena_make(arena, bool, size),
                       .step = space + size,
                       .kept = kept,
                       .piece = piece->products,
                       .whole = whole->products,
                       .factors = whole->factors,
                       .previous = space + 2 * size,
                       .units = space + 3 * size,
                       .expanded = space + 4 * size + 1,
                       .arena = arena};
    for (size_t j = 0; j <= size; j++)
        newton->whole.units[j] = 1;
    problem->form->start(problem, newton->parameters);
    return newton;
}

typedef struct {
    const Newton *newton;
    Wide sums[MOST_STRIPES];
} Evaluation;

static void evaluate_block(void *data, size_t stripe, const TallBlock *block) {
    Evaluation *evaluation = data;
    const LevelProblem *problem = evaluation->newton->problem;
    Logits logits = level_logits(problem, problem->matrix, block, evaluation->newton->expanded,
                                 problem->offset, block->scratch);
    wide_accumulate(&evaluation->sums[stripe],
                    problem->form->evaluate(problem, block, logits, evaluation->newton->kept));
}

bool newton_evaluate(Context *ctx, Newton *newton) {
    const LevelProblem *problem = newton->problem;
    Wide total =
        wide_of(problem->form->evaluate_rest ? problem->form->evaluate_rest(problem, newton->parameters) : 0);
    level_expand(problem, problem->matrix, newton->parameters, newton->expanded);
    Evaluation evaluation = {newton};
    TallPass pass = {tall_stripes(problem->matrix, 0), problem->sets, 10 * (double)problem->kept_arrays,
                     evaluate_block, &evaluation};
    if (!isnan(total.high) && !tall_pass(ctx, problem->matrix, pass))
        return false;
    for (size_t stripe = 0; stripe < pass.stripes.count; stripe++)
        wide_accumulate(&total, wide_value(evaluation.sums[stripe]));
    newton->deviance = wide_value(total);
    return true;
}

static size_t piece_width(const Newton *newton) {
    return newton->piece.size - 1;
}

static const size_t *places_of(const Newton *newton, size_t set) {
    return newton->problem->places + set * piece_width(newton);
}

bool newton_take_piece(Context *ctx, Newton *newton, const TallMatrix *matrix,
                       double (*compute)(const void *, const TallBlock *, double *, double *),
                       const void *data) {
    return crossprod_compute(ctx, matrix, &(Responses){.compute = compute, .data = data, .row_work = 2},
                             &newton->piece);
}

static void add_wide(CrossProducts *products, size_t i, size_t j, Wide value) {
    size_t at = MAX(i, j) * products->size + MIN(i, j);
    Wide sum = wide_add((Wide){products->high[at], products->low ? products->low[at] : 0}, value);
    products->high[at] = sum.high;
    if (products->low)
        products->low[at] = sum.low;
}

static Wide piece_at(const Newton *newton, size_t i, size_t j, double sign) {
    size_t at = MAX(i, j) * newton->piece.size + MIN(i, j);
    return (Wide){sign * newton->piece.high[at], newton->piece.low ? sign * newton->piece.low[at] : 0};
}

void newton_add_information(Newton *newton, size_t set, size_t other_set, double sign) {
    const size_t *rows = places_of(newton, set), *columns = places_of(newton, other_set);
    for (size_t j = 0; j < piece_width(newton); j++)
        for (size_t i = 0; i < (set == other_set ? j + 1 : piece_width(newton)); i++)
            add_wide(&newton->whole, rows[i], columns[j], piece_at(newton, i, j, sign));
}

void newton_add_score(Newton *newton, size_t set, double sign) {
    for (size_t i = 0; i < piece_width(newton); i++)
        add_wide(&newton->whole, places_of(newton, set)[i], newton->problem->size,
                 piece_at(newton, i, piece_width(newton), sign));
}

void newton_add_entry(Newton *newton, size_t i, size_t j, double value) {
    add_wide(&newton->whole, i, j, wide_of(value * newton->units[i] * newton->units[j]));
}

/* Shifts are taken up by the intercepts, so there are none if one of those is held. */
static bool choose_basis(Context *ctx, Newton *newton) {
    const LevelProblem *problem = newton->problem;
    bool shifted = problem->matrix->intercept;
    for (size_t set = 0; shifted && set < problem->sets; set++)
        shifted = !newton->held[places_of(newton, set)[0]];
    if (!(newton->piece.low ? crossprod_calibrate : crossprod_centre)(
            ctx, problem->pieces[0], &(Responses){.weights = problem->weights}, shifted, &newton->piece))
        return false;
    newton->piece.units[piece_width(newton)] = newton->units[problem->size] = 1;
    for (size_t at = 0; at < problem->sets * piece_width(newton); at++)
        newton->units[problem->places[at]] = newton->piece.units[at % piece_width(newton)];
    return true;
}

/* From the shifted and scaled columns back to the design's. */
static void restore_basis(const Newton *newton, const double *from, double *to) {
    for (size_t j = 0; j < newton->problem->size; j++)
        to[j] = from[j] * newton->units[j];
    for (size_t set = 0; set < newton->problem->sets; set++) {
        const size_t *places = places_of(newton, set);
        for (size_t j = 1; j < piece_width(newton); j++)
            to[places[0]] -= newton->piece.shifts[j] * to[places[j]];
    }
}

void newton_root(const Newton *newton, double *root) {
    size_t size = newton->problem->size;
    for (size_t k = 0; k < size; k++)
        restore_basis(newton, newton->factors.inverse + k * size, root + k * size);
}

static bool find_step(Context *ctx, Newton *newton) {
    CrossProducts *whole = &newton->whole;
    size_t size = newton->problem->size, cells = whole->size * whole->size;
    memset(whole->high, 0, cells * sizeof(double));
    if (whole->low)
        memset(whole->low, 0, cells * sizeof(double));
    memcpy(newton->factors.aliased, newton->held, size * sizeof(bool));
    if (!newton->problem->form->inform(ctx, newton))
        return false;
    if (!whole->low && !factorise_fast(whole, MOST_GROWTH, false, &newton->factors)) {
        newton->piece.low = arena_array(ctx, newton->arena, double, newton->piece.size * newton->piece.size);
        whole->low = newton->piece.low ? arena_array(ctx, newton->arena, double, cells) : NULL;
        return whole->low && choose_basis(ctx, newton) && find_step(ctx, newton);
    }
    if (whole->low && !factorise_safe(ctx, whole, &newton->factors))
        return false;
    restore_basis(newton, newton->factors.coefficients, newton->step);
    newton->promised = pow(linalg_norm(newton->factors.effects, size, 1), 2);
    return true;
}

/* The size of the logits' terms, weighted, to which their rounding error is in proportion. */
static double size_of_terms(const Newton *newton) {
    double size = 0;
    for (size_t at = 0; at < newton->problem->sets * piece_width(newton); at++) {
        size_t j = newton->problem->places[at], column = at % piece_width(newton),
               intercept = newton->problem->places[at - column];
        size += fabs(newton->parameters[j]) *
                (newton->factors.norms[j] / newton->units[j] + fabs(newton->piece.shifts[column]) *
                                                                   newton->factors.norms[intercept] /
                                                                   newton->units[intercept]);
    }
    return size;
}

static void move(Newton *newton, double length) {
    for (size_t j = 0; j < newton->problem->size; j++)
        newton->parameters[j] = newton->previous[j] + length * newton->step[j];
}

/* Halves the step until the deviance has not risen; it starts short enough to promise no more than there is
 * to lose. `*length` is 0 if none will do. */
static bool take_step(Context *ctx, Newton *newton, double noise, double *length) {
    double allowed = newton->deviance * (1 + 1e-11) + 1e3 * sqrt(noise * newton->deviance);
    *length = MIN(1, 2 * newton->deviance / newton->promised);
    for (int halvings = 0;; halvings++, *length /= 2) {
        *length = halvings < MOST_HALVINGS ? *length : 0;
        move(newton, *length);
        if (!newton_evaluate(ctx, newton))
            return false;
        if (newton->deviance <= allowed || *length == 0)
            return true;
    }
}

typedef struct {
    const Newton *newton;
    atomic_bool found;
} LongMove;

static void look_for_long_move(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    LongMove *search = data;
    const LevelProblem *problem = search->newton->problem;
    Logits moves =
        level_logits(problem, problem->matrix, block, search->newton->expanded, NULL, block->scratch);
    for (size_t k = 0; k + 1 < problem->levels && !search->found; k++)
        for (size_t i = 0; i < block->count; i++)
            if (fabs(level_logit(moves, k, i)) > 0.01)
                search->found = true;
}

/* Near a finite maximum, each step squares what is left to gain. On the way to infinity it gains only a fixed
 * share, and moves some logits by about 1 however little is left. */
static bool find_separation(Context *ctx, Newton *newton, double promised_before) {
    const LevelProblem *problem = newton->problem;
    if (newton->deviance_only || newton->promised < 1e-3 * promised_before)
        return true;
    level_expand(problem, problem->matrix, newton->step, newton->expanded);
    LongMove search = {newton};
    bool ok = tall_pass(ctx, problem->matrix,
                        (TallPass){tall_stripes(problem->matrix, 0), problem->sets, (double)problem->levels,
                                   look_for_long_move, &search});
    newton->separated = search.found;
    return ok;
}

bool newton_run(Context *ctx, Newton *newton, int most_steps) {
    newton->converged = false;
    if (!choose_basis(ctx, newton) || !newton_evaluate(ctx, newton))
        return false;
    newton->first_deviance = newton->deviance;
    newton->promised = INFINITY;
    double tolerance = (newton->deviance_only ? 1e-10 : 1e-15) * MIN(newton->deviance, 1), length = 1;
    for (int steps = 0; steps < most_steps && isfinite(newton->deviance) && length > 0; steps++) {
        double promised_before = newton->promised;
        if (!find_step(ctx, newton))
            return false;
        memcpy(newton->previous, newton->parameters, newton->problem->size * sizeof(double));
        double noise = 1e-30 * pow(size_of_terms(newton), 2);
        if ((newton->converged = newton->promised <= tolerance + noise)) {
            newton->deviance = MAX(newton->deviance - newton->promised, 0);
            move(newton, 1);
            return find_separation(ctx, newton, promised_before);
        }
        if (!take_step(ctx, newton, noise, &length))
            return false;
    }
    return true;
}
