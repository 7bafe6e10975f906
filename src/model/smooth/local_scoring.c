/* Loess and smoothing splines by local scoring (Hastie and Tibshirani 1990). Backfitting stops where each
 * smooth is the smoother of its own partial residuals. Those are linear equations, Zᵀ W e = P c, for the
 * working residuals e and the bends' coefficients c, so each step solves them at once. For a spline, Z is its
 * bends and P their ridge. For a loess, Zᵀ W reads the bends off the local fits at its knots, and P is what
 * that leaves of the bends themselves. */
#include "base/simd.h"
#include "model/glm.h"
#include "model/negbin.h"
#include "model/smooth/smooths.h"
#include "numeric/beside.h"
#include "numeric/comoments.h"
#include "numeric/decompose.h"
#include "numeric/linalg.h"
#include "numeric/loess.h"

enum { MOST_STEPS = 200, MOST_HALVINGS = 30 };

/* The columns after the design's: a constant, and the kernel at each knot of each loess. */
typedef struct {
    const Smooths *smooths;
    const ModelFrame *frame;
    LoessKernel **kernels; /* for each smooth; NULL for a spline */
} Kernels;

typedef struct {
    Context *ctx;
    Model *model;
    Smooths *smooths;
    Irls *irls;
    Kernels *kernels;
    Loess **loesses;
    double *weights;   /* the working ones, if there is a loess */
    LeastSquares *lsq; /* of the working residuals on the straight columns, with the products of all */
    size_t first_steps;
    size_t wide, size; /* how many columns that has; and how many bends */
    /* The bends B, then Z, then e, as combinations of those columns and the response. */
    double *picks;
    double *straight;  /* the coordinates of their fits on the straight columns */
    double *products;  /* their cross-products, and then those of what that fit leaves */
    double *restraint; /* P */
    double *inverse;   /* of Zᵀ W B + P */
    double *scratch;
} Scorer;

static size_t pick_count(const Scorer *scorer) {
    return 2 * scorer->size + 1;
}

static double product_of(const Scorer *scorer, size_t a, size_t b) {
    return scorer->products[a * pick_count(scorer) + b];
}

static void evaluate_kernels(const void *data, const TallBlock *block, double *out) {
    const Kernels *source = data;
    for (size_t i = 0; i < block->count; i++)
        out[i] = 1;
    for (size_t s = 0; s < source->smooths->count; s++) {
        const Smooth *smooth = &source->smooths->each[s];
        const double *x = smooth_values(smooth, source->frame) + block->start;
        double places[TALL_BLOCK];
        for (size_t i = 0; i < block->count; i++)
            places[i] = natural_splines_place(smooth->splines, x[i]);
        for (size_t k = 0; source->kernels[s] && k < smooth->splines->knot_count; k++)
            loess_kernel_evaluate(source->kernels[s][k], places, block->count, out += block->stride);
    }
}

static bool start_loess(Scorer *scorer, Arena *arena, size_t s) {
    const Smooth *smooth = &scorer->smooths->each[s];
    const SmoothTerm *term = smooth->term;
    size_t rows = scorer->model->frame->count;
    if ((double)rows * term->span + 1e-5 < term->degree + 3)
        return refuse(scorer->ctx,
                      "with span=%s, `%s` has under %d rows in each local fit; give a larger span",
                      NUMBER(term->span), term->name, term->degree + 3);
    mem_auto double *places = mem_new(scorer->ctx, double, rows);
    for (size_t row = 0; places && row < rows; row++)
        places[row] =
            natural_splines_place(smooth->splines, smooth_values(smooth, scorer->model->frame)[row]);
    scorer->kernels->kernels[s] = arena_make(scorer->model->arena, LoessKernel, smooth->splines->knot_count);
    scorer->wide += smooth->splines->knot_count;
    return places && (scorer->weights || (scorer->weights = arena_array(scorer->ctx, arena, double, rows))) &&
           (scorer->loesses[s] = loess_new(scorer->ctx, arena, places, rows, term->span, term->degree));
}

static void choose_picks(Scorer *scorer) {
    size_t height = scorer->wide + 1, kernel = scorer->model->count + 1;
    for (size_t s = 0; s < scorer->smooths->count; s++) {
        const Smooth *smooth = &scorer->smooths->each[s];
        for (size_t i = smooth->bends.start; i < smooth->bends.end; i++) {
            double *z = scorer->picks + (scorer->size + i) * height;
            scorer->picks[i * height + scorer->smooths->columns[i]] = 1;
            if (scorer->loesses[s])
                natural_splines_reader(smooth->splines, i - smooth->bends.start, z + kernel);
            else
                z[scorer->smooths->columns[i]] = 1;
        }
        kernel += scorer->loesses[s] ? smooth->splines->knot_count : 0;
    }
    scorer->picks[pick_count(scorer) * height - 1] = 1;
}

/* It starts from the fit with straight lines, which also settles which columns are aliased. */
static bool start(Scorer *scorer, Arena *arena) {
    Context *ctx = scorer->ctx;
    Model *model = scorer->model;
    for (size_t s = 0; s < scorer->smooths->count; s++)
        if (scorer->smooths->each[s].term->smoother == SMOOTHER_LOESS && !start_loess(scorer, arena, s))
            return false;
    size_t wide = scorer->wide, picks = pick_count(scorer), size = scorer->size, most = MAX(wide + 1, picks);
    model->instruments = tall_beside_computed(model->arena, model->gradient, wide - model->count,
                                              evaluate_kernels, scorer->kernels);
    scorer->lsq = lsq_new(ctx, arena, model->instruments);
    scorer->picks = arena_array(ctx, arena, double, (wide + 1) * picks);
    scorer->straight = arena_array(ctx, arena, double, wide *picks);
    scorer->products = arena_array(ctx, arena, double, picks *picks);
    scorer->restraint = arena_array(ctx, arena, double, size *size);
    scorer->inverse = arena_array(ctx, arena, double, size *size);
    scorer->scratch = arena_array(ctx, arena, double, 2 * most * most);
    if (ctx->error.message)
        return false;
    choose_picks(scorer);
    Irls *irls = scorer->irls;
    for (size_t i = 0; i < size; i++)
        irls->held[scorer->smooths->columns[i]] = true;
    irls->deviance_only = true;
    if (!irls_run(ctx, irls))
        return false;
    irls->deviance_only = false;
    scorer->first_steps = irls->iterations;
    bool *left_out = arena_make(arena, bool, wide);
    for (size_t j = 0; j < wide; j++)
        left_out[j] = j >= model->count || irls->held[j];
    for (size_t i = 0; i < size; i++)
        irls->held[scorer->smooths->columns[i]] = false;
    irls->rank += size;
    scorer->lsq->left_out = left_out;
    scorer->lsq->responses = irls->lsq->responses;
    scorer->lsq->rough_residuals = true;
    return true;
}

static void store_weights(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Scorer *scorer = data;
    const Responses *responses = &scorer->lsq->responses;
    responses->compute(responses->data, block, scorer->weights + block->start, block->panel);
}

/* The pass over the rows, which sets the deviance. */
static bool evaluate(Scorer *scorer) {
    Irls *irls = scorer->irls;
    const TallMatrix *matrix = irls->problem.matrix;
    tall_expand(matrix, irls->coefficients, irls->expanded);
    TallPass pass = {stripes_for_writing(matrix->rows, 20), GLM_BLOCK_ARRAYS, 20, store_weights, scorer};
    if (scorer->weights && !tall_pass(scorer->ctx, matrix, pass))
        return false;
    for (size_t s = 0; s < scorer->smooths->count; s++) {
        const NaturalSplines *splines = scorer->smooths->each[s].splines;
        if (scorer->loesses[s] &&
            !loess_kernels(scorer->ctx, scorer->loesses[s], scorer->weights, splines->knots,
                           splines->knot_count, scorer->kernels->kernels[s]))
            return false;
    }
    if (!lsq_accumulate(scorer->ctx, scorer->lsq))
        return false;
    irls->deviance = scorer->lsq->products.objective;
    return true;
}

/* The ridge at which the spline's own smoother, with its constant and its line, has the trace asked for. */
static bool restrain_spline(Scorer *scorer, Smooth *smooth) {
    const LeastSquares *lsq = scorer->lsq;
    size_t bends = smooth->splines->bends, size = bends + 2;
    double *squares = scorer->scratch, *root = squares + size * size;
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i < size; i++)
            squares[j * size + i] = lsq_product(lsq, i <= bends ? smooth->line + i : scorer->model->count,
                                                j <= bends ? smooth->line + j : scorer->model->count);
    for (size_t pivot = size - 1, done = 0; done < 2; pivot = 0, done++)
        for (size_t j = 0; j <= bends; j++)
            for (size_t i = 0; j != pivot && i <= bends; i++)
                squares[j * size + i] -= i == pivot ? 0
                                                    : squares[pivot * size + i] * squares[j * size + pivot] /
                                                          squares[pivot * (size + 1)];
    for (size_t j = 0; j < bends; j++)
        memmove(squares + j * bends, squares + (j + 1) * size + 1, bends * sizeof *squares);
    if (!linalg_semidefinite_root(scorer->ctx, squares, bends, root))
        return false;
    for (size_t at = 0; at < bends * bends; at++)
        root[at] /= sqrt(smooth->splines->roughness[at % bends]);
    double *halving = squares;
    if (!decompose_singular(scorer->ctx, root, bends, bends, halving, NULL, NULL))
        return false;
    for (size_t i = 0; i < bends; i++)
        halving[i] *= halving[i];
    smooth->curve = smooth->term->df - 1;
    double penalty = penalty_for_df(halving, bends, smooth->curve);
    for (size_t i = 0; i < bends; i++)
        scorer->restraint[(smooth->bends.start + i) * (scorer->size + 1)] =
            penalty * smooth->splines->roughness[i];
    return true;
}

static void restrain_loess(Scorer *scorer, Smooth *smooth) {
    smooth->curve = 0;
    for (size_t j = smooth->bends.start; j < smooth->bends.end; j++) {
        smooth->curve += product_of(scorer, scorer->size + j, j);
        for (size_t i = smooth->bends.start; i < smooth->bends.end; i++)
            scorer->restraint[j * scorer->size + i] = (i == j) - product_of(scorer, scorer->size + i, j);
    }
}

/* out = a b, where most of b is zero. */
VECTORISED static void multiply_sparse(const double *a, const double *b, size_t rows, size_t inner,
                                       size_t columns, double *restrict out) {
    memset(out, 0, rows * columns * sizeof *out);
    for (size_t k = 0; k < columns; k++)
        for (size_t j = 0; j < inner; j++) {
            double times = b[k * inner + j];
            if (times == 0)
                continue;
            for (size_t i = 0; i < rows; i++)
                out[k * rows + i] += a[j * rows + i] * times;
        }
}

/* Sets up the equations, with the straight columns eliminated. */
static bool set_up(Scorer *scorer, bool *singular) {
    size_t wide = scorer->wide, height = wide + 1, picks = pick_count(scorer), size = scorer->size;
    if (!lsq_factorise(scorer->ctx, scorer->lsq))
        return false;
    double *all = scorer->scratch, *picked = all + MAX(height, picks) * MAX(height, picks);
    for (size_t j = 0; j < height; j++)
        for (size_t i = 0; i <= j; i++)
            all[j * height + i] = all[i * height + j] = lsq_product(scorer->lsq, i, j);
    multiply_sparse(all, scorer->picks, height, height, picks, picked);
    linalg_transpose(picked, height, picks, all);
    multiply_sparse(all, scorer->picks, picks, height, picks, scorer->products);
    multiply_sparse(all, scorer->lsq->root, picks, wide, wide, picked);
    linalg_transpose(picked, picks, wide, scorer->straight);
    *singular = !all_finite(scorer->products, picks * picks);
    for (size_t s = 0; !*singular && s < scorer->smooths->count; s++)
        if (scorer->loesses[s])
            restrain_loess(scorer, &scorer->smooths->each[s]);
        else if (!restrain_spline(scorer, &scorer->smooths->each[s]))
            return false;
    linalg_transpose(scorer->straight, wide, picks, picked);
    multiply_sparse(picked, scorer->straight, picks, wide, picks, all);
    for (size_t at = 0; at < picks * picks; at++)
        scorer->products[at] -= all[at];
    for (size_t at = 0; at < size * size; at++)
        scorer->inverse[at] = product_of(scorer, size + at % size, at / size) + scorer->restraint[at];
    return *singular || decompose_invert(scorer->ctx, scorer->inverse, size, singular);
}

/* Sets the step, and returns the weighted squares by which it moves the linear predictor. */
static double find_step(Scorer *scorer) {
    Irls *irls = scorer->irls;
    size_t size = scorer->size, wide = scorer->wide, residual = 2 * size;
    double *unmet = scorer->scratch, *change = unmet + size, *rest = change + size, *step = rest + wide;
    for (size_t i = 0; i < size; i++) {
        unmet[i] = product_of(scorer, residual, size + i);
        for (size_t j = 0; j < size; j++)
            unmet[i] -= scorer->restraint[j * size + i] * irls->coefficients[scorer->smooths->columns[j]];
    }
    linalg_multiply(scorer->inverse, PLAIN, unmet, PLAIN, size, size, 1, change);
    const double *own = scorer->straight + residual * wide;
    linalg_multiply(scorer->straight, PLAIN, change, PLAIN, wide, size, 1, rest);
    for (size_t j = 0; j < wide; j++)
        rest[j] = own[j] - rest[j];
    linalg_multiply(scorer->lsq->root, PLAIN, rest, PLAIN, wide, wide, 1, step);
    double squares = shifted_dot(own, 0, own, wide);
    for (size_t i = 0; i < size; i++) {
        step[scorer->smooths->columns[i]] = change[i];
        squares += change[i] * shifted_dot(scorer->products + i * pick_count(scorer), 0, change, size);
    }
    memcpy(irls->step, step, scorer->model->count * sizeof *step);
    memcpy(irls->previous, irls->coefficients, scorer->model->count * sizeof *step);
    return squares;
}

/* Halves the step until the means are possible, and the deviance has not run away. */
static bool take_step(Scorer *scorer, double length) {
    Irls *irls = scorer->irls;
    double allowed = 2 * irls->deviance + (irls->problem.family->fixed_scale ? 10 : 0);
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++, length /= 2) {
        irls_move(irls, halvings < MOST_HALVINGS ? length : 0);
        if (!evaluate(scorer))
            return false;
        if (irls->deviance <= allowed)
            break;
    }
    return true;
}

/* There is no criterion to descend, so steps are damped whenever they stop shrinking. */
static bool score(Context *ctx, void *data) {
    Scorer *scorer = data;
    Irls *irls = scorer->irls;
    double length = 1, last = INFINITY, rows = (double)scorer->model->n;
    irls->iterations = 0;
    if (!evaluate(scorer))
        return false;
    for (size_t steps = 1;; steps++, irls->iterations++) {
        bool singular;
        if (!set_up(scorer, &singular))
            return false;
        if (singular)
            return refuse(ctx, "the smooths follow the rows so closely that they cannot be told apart; give "
                               "larger spans or fewer df, or drop a term");
        double squares = find_step(scorer);
        double scale = irls->problem.family->fixed_scale ? 1 : irls->deviance / rows;
        irls->converged = squares <= 1e-13 * scale + 1e4 * irls_noise_floor(irls, scorer->lsq);
        if (irls->converged || steps == MOST_STEPS)
            return true;
        if (irls->deviance_only &&
            squares < 1) { /* theta is still moving, and can take turns with small steps */
            irls_move(irls, 1);
            return true;
        }
        length = squares < 0.9 * last ? MIN(1.2 * length, 1) : MAX(length / 2, 0.1);
        last = squares;
        if (!take_step(scorer, length))
            return false;
    }
}

static void find_rises(Scorer *scorer) {
    const double *coefficients = scorer->irls->coefficients;
    for (size_t s = 0; s < scorer->smooths->count; s++) {
        Smooth *smooth = &scorer->smooths->each[s];
        const double *own = coefficients + smooth->line + 1;
        for (size_t i = smooth->bends.start; i < smooth->bends.end; i++) {
            const double *row = scorer->products + i * pick_count(scorer);
            smooth->rise += own[i - smooth->bends.start] *
                            (2 * row[2 * scorer->size] +
                             shifted_dot(row + smooth->bends.start, 0, own, smooth->splines->bends));
        }
    }
}

/* With B and Z less their straight fits, the coefficients are (T Tᵀ + B A⁻¹ Zᵀ) times the weighted columns'
 * products with the working response. Its two parts are uncorrelated, which gives the covariance's root. */
static bool find_covariance(Scorer *scorer) {
    Model *model = scorer->model;
    size_t wide = scorer->wide, size = scorer->size, p = model->count;
    double *sensitivity = arena_array(scorer->ctx, model->arena, double, wide *wide);
    mem_auto double *left = sensitivity ? mem_new(scorer->ctx, double, 3 * wide * size) : NULL;
    if (!left)
        return false;
    const double *straight_root = scorer->lsq->root;
    double *solved = left + 2 * wide * size, *square = scorer->scratch, *root = scorer->irls->lsq->root;
    linalg_multiply(straight_root, PLAIN, scorer->straight, PLAIN, wide, wide, 2 * size, left);
    for (size_t at = 0; at < 2 * wide * size; at++)
        left[at] = scorer->picks[at / wide * (wide + 1) + at % wide] - left[at];
    linalg_multiply(left, PLAIN, scorer->inverse, PLAIN, wide, size, size, solved);
    linalg_multiply(left + wide * size, PLAIN, solved, TRANSPOSED, wide, size, wide, sensitivity);
    linalg_multiply(straight_root, PLAIN, straight_root, TRANSPOSED, wide, wide, wide, square);
    for (size_t at = 0; at < wide * wide; at++)
        sensitivity[at] += square[at];
    model->sensitivity = sensitivity;

    for (size_t at = 0; at < size * size; at++)
        square[at] = product_of(scorer, size + at / size, size + at % size);
    if (!linalg_semidefinite_root(scorer->ctx, square, size, square + size * size))
        return false;
    linalg_multiply(solved, PLAIN, square + size * size, PLAIN, wide, size, size, left);
    for (size_t j = 0; j < p; j++)
        memcpy(root + j * p, straight_root + j * wide, p * sizeof *root);
    for (size_t i = 0; i < size; i++) {
        memcpy(root + scorer->smooths->columns[i] * p, left + i * wide, p * sizeof *root);
        scorer->irls->lsq->aliased[scorer->smooths->columns[i]] = false;
    }
    return true;
}

static bool finish(Scorer *scorer, SmoothFit *fits) {
    Model *model = scorer->model;
    double used = (double)(scorer->irls->rank - scorer->size);
    for (size_t s = 0; s < scorer->smooths->count; s++) {
        const Smooth *smooth = &scorer->smooths->each[s];
        fits[s].edf = fits[s].df = smooth->curve + !scorer->irls->held[smooth->line];
        used += smooth->curve;
    }
    if (used > (double)model->n - 0.5)
        return refuse(scorer->ctx,
                      "the terms use %s df, and there are only %zu rows; give larger spans or fewer df, or "
                      "drop a term",
                      ROUNDED(used, 3), model->n);
    if (!scorer->irls->converged)
        model->trouble = "Part of a curve may be running off without bound: try larger spans, or fewer df.";
    scorer->irls->iterations += scorer->first_steps;
    find_rises(scorer);
    return find_covariance(scorer) &&
           finish_smooths(scorer->ctx, model, scorer->smooths, scorer->irls, scorer->lsq, fits);
}

bool fit_by_local_scoring(Context *ctx, Model *model, Smooths *smooths, SmoothFit *fits) {
    g_autoptr(Arena) arena = arena_new();
    Scorer scorer = {ctx,
                     model,
                     smooths,
                     irls_new(ctx, model->arena, glm_problem_of(model)),
                     arena_make(model->arena, Kernels, 1),
                     arena_make(arena, Loess *, smooths->count),
                     .wide = model->count + 1,
                     .size = smooths->bends};
    *scorer.kernels =
        (Kernels){smooths, model->frame, arena_make(model->arena, LoessKernel *, smooths->count)};
    if (!scorer.irls || !start(&scorer, arena))
        return false;
    if (!isfinite(scorer.irls->deviance))
        return glm_finish(ctx, model, scorer.irls, 0); /* which says why there is no fit */
    return (model->settings.family->has_theta ? negbin_alternate(ctx, scorer.irls, score, &scorer)
                                              : score(ctx, &scorer)) &&
           finish(&scorer, fits);
}
