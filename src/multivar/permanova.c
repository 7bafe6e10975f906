/* The sum of squares along a centred unit vector q is -Σ d² q_i q_j over the pairs. Where the model is one
 * factor, the residual is more cheaply had as Σ d² / size over the pairs within groups. Either way many
 * permutations go side by side in the vector lanes, so that a dissimilarity is read once for all of them. */
#include "multivar/permanova.h"

#include "base/simd.h"
#include "frame/builder.h"
#include "frame/factor.h"
#include "multivar/term_basis.h"

enum { WIDTH = 32, HEIGHT = 4 };

typedef double Lanes[WIDTH];

typedef struct {
    Triangle triangle;
    double scale, total;
    TermBasis basis;    /* with no columns for one factor */
    const int32_t *ids; /* of that factor; else NULL */
    const size_t *sizes;
} Analysis;

/* For HEIGHT rows from `first`, their squares against each earlier row, and zeros up to the last of them. */
VECTORISED static void square_rows(const Analysis *analysis, size_t first, double *restrict squares) {
    size_t size = analysis->triangle.size;
    double scale = analysis->scale;
    for (size_t a = 0; a < HEIGHT; a++, squares += size + HEIGHT) {
        size_t count = first + a < size ? first + a : 0;
        const double *cells = triangle_row(analysis->triangle, count);
        for (size_t j = 0; j < count; j++)
            squares[j] = cells[j] * scale * (cells[j] * scale);
        memset(squares + count, 0, (first + HEIGHT - count) * sizeof *squares);
    }
}

/* Takes `width` lanes at a time, so that the sums stay in the registers. */
INLINED void sum_strips(bool within, size_t width, const double *squares, size_t stride, Lanes *values,
                        size_t first, Lanes *out) {
    for (size_t strip = 0; strip < WIDTH; strip += width) {
        Lanes sums[HEIGHT] = {0};
        for (size_t j = 0; j < first + HEIGHT; j++)
#pragma GCC unroll 4
            for (size_t a = 0; a < HEIGHT; a++) {
                double square = squares[a * stride + j];
                const double *own = values[first + a] + strip, *other = values[j] + strip;
#pragma omp simd
                for (size_t lane = 0; lane < width; lane++)
                    sums[a][lane] += !within ? square * other[lane] : other[lane] == own[lane] ? square : 0;
            }
        for (size_t a = 0; a < HEIGHT; a++)
            memcpy(out[a] + strip, sums[a], width * sizeof(double));
    }
}

/* For each of HEIGHT rows, the sum of its squares within its group, or else weighted by the values. */
VECTORISED static void sum_rows(bool within, const double *squares, size_t stride, Lanes *values,
                                size_t first, Lanes *out) {
    if (within && HAS_WIDE_VECTORS)
        sum_strips(true, WIDTH, squares, stride, values, first, out);
    else if (within)
        sum_strips(true, LANES, squares, stride, values, first, out);
    else if (HAS_WIDE_VECTORS)
        sum_strips(false, WIDTH, squares, stride, values, first, out);
    else
        sum_strips(false, LANES, squares, stride, values, first, out);
}

/* In each lane, that factor's residual sum of squares, or else the sum along the lane's vector. */
static bool sum_lanes(Context *ctx, const Analysis *analysis, Lanes *values, double *squares, Lanes totals) {
    size_t size = analysis->triangle.size;
    memset(totals, 0, sizeof(Lanes));
    for (size_t first = 0; first < size; first += HEIGHT) {
        Lanes sums[HEIGHT];
        square_rows(analysis, first, squares);
        sum_rows(analysis->ids, squares, size + HEIGHT, values, first, sums);
        for (size_t a = 0; a < MIN(HEIGHT, size - first); a++)
            for (size_t lane = 0; lane < WIDTH; lane++) {
                double own = values[first + a][lane];
                totals[lane] += analysis->ids ? sums[a][lane] / (double)analysis->sizes[(size_t)own]
                                              : -sums[a][lane] * own;
            }
        if (!context_continue(ctx))
            return false;
    }
    return true;
}

/* The sum of squares of each term, for each permutation. */
static bool sum_terms(Context *ctx, const void *data, const uint32_t *orders, size_t count, double *ss) {
    const Analysis *analysis = data;
    const TermBasis *basis = &analysis->basis;
    size_t size = basis->rows, vectors = analysis->ids ? 1 : basis->rank;
    mem_auto Lanes *values = mem_new0(ctx, Lanes, size + HEIGHT);
    mem_auto double *squares = mem_new(ctx, double, (size + HEIGHT) * HEIGHT);
    if (!values || !squares)
        return false;
    memset(ss, 0, count * basis->term_count * sizeof *ss);
    for (size_t first = 0, term = 0; first < vectors * count; first += WIDTH) {
        size_t used = MIN(WIDTH, vectors * count - first);
        for (size_t lane = 0; lane < used; lane++) {
            const uint32_t *order = orders + (first + lane) % count * size;
            size_t start = (first + lane) / count * size;
            for (size_t i = 0; i < size; i++)
                values[i][lane] = analysis->ids ? analysis->ids[order[i]] : basis->columns[start + order[i]];
        }
        Lanes totals;
        if (!sum_lanes(ctx, analysis, values, squares, totals))
            return false;
        for (size_t lane = 0; lane < used; lane++) {
            while ((first + lane) / count >= basis->starts[term + 1])
                term++;
            ss[(first + lane) % count * basis->term_count + term] +=
                analysis->ids ? analysis->total - totals[lane] : totals[lane];
        }
    }
    return true;
}

static double without_rounding(const Analysis *analysis, double ss) {
    return fabs(ss) > 1e-13 * analysis->total ? ss : 0;
}

static double residual_ss(const Analysis *analysis, const double *ss) {
    double residual = analysis->total;
    for (size_t term = 0; term < analysis->basis.term_count; term++)
        residual -= ss[term];
    return without_rounding(analysis, residual);
}

/* `f` may be `ss`. */
static void find_ratios(const Analysis *analysis, const double *ss, double *f) {
    const TermBasis *basis = &analysis->basis;
    double error = residual_ss(analysis, ss) / (double)residual_df(basis);
    for (size_t term = 0; term < basis->term_count; term++)
        f[term] = without_rounding(analysis, ss[term]) / (double)term_df(basis, term) / error;
}

static bool permuted_ratios(Context *ctx, const void *data, const uint32_t *orders, size_t count, double *f) {
    const Analysis *analysis = data;
    size_t terms = analysis->basis.term_count;
    if (!sum_terms(ctx, data, orders, count, f))
        return false;
    for (size_t k = 0; k < count; k++)
        find_ratios(analysis, f + k * terms, f + k * terms);
    return true;
}

static bool read_design(Context *ctx, Arena *arena, const ModelFrame *frame, Analysis *analysis) {
    TermBasis *basis = &analysis->basis;
    if (frame->formula.variable_count == 1 && variable_is_factor(frame->variables)) {
        const Column *factor = frame->variables->columns[0];
        *basis = (TermBasis){frame->count, (size_t)factor->levels->count - 1, 1, NULL,
                             arena_make(arena, size_t, 2)};
        basis->starts[1] = basis->rank;
        analysis->ids = factor->codes;
        if (!(analysis->sizes = arena_own(arena, factor_counts(ctx, factor), mem_free)))
            return false;
    } else if (!term_basis_new(ctx, arena, frame, basis)) {
        return false;
    }
    if (basis->rank == 0)
        return refuse(ctx, "no term varies among these rows; choose others");
    return residual_df(basis) > 0 ||
           refuse(ctx,
                  "the terms fit all %zu rows exactly, and leave nothing to test them against; use fewer",
                  frame->count);
}

static bool report(Context *ctx, const Analysis *analysis, const Formula *formula, const double *ss,
                   const double *f, const double *p, Result *result) {
    const TermBasis *basis = &analysis->basis;
    double unit = 1 / analysis->scale, residual = residual_ss(analysis, ss);
    g_autoptr(Builder) rows = builder_new(ctx, "term:text df ss r2 f p");
    for (size_t term = 0; term < basis->term_count; term++) {
        const char *name = term_name(result->arena, formula, formula->terms[term]);
        double own = without_rounding(analysis, ss[term]);
        builder_text(rows, name);
        builder_numbers(rows, (double)term_df(basis, term), own * unit * unit, own / analysis->total, f[term],
                        p[term]);
        if (term_df(basis, term) == 0)
            result_warn(result, "aliased", "`%s` adds nothing to the terms before it, so it has no test.",
                        name);
    }
    builder_text(rows, "Residuals");
    builder_numbers(rows, (double)residual_df(basis), residual * unit * unit, residual / analysis->total, NAN,
                    NAN);
    if (residual == 0)
        result_warn(result, "perfect_fit",
                    "The terms account for all of the dissimilarities, so F is infinite.");
    if (residual < 0)
        result_warn(
            result, "negative_eigenvalues",
            "The residual sum of squares is negative, as the dissimilarities are far from Euclidean, so "
            "F means nothing. Use fewer terms, or another measure.");
    return result_show_table(result, "anova", builder_finish(rows),
                             (TableStyle){.headings = "ss=SS,r2=R²,f=F"});
}

bool permanova(Context *ctx, const Distances *distances, const ModelFrame *frame, Permutations permutations,
               Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Analysis analysis = {distances->triangle, distances_scale(distances)};
    if (!read_design(ctx, arena, frame, &analysis) ||
        !distances_total_squares(ctx, distances, &analysis.total))
        return false;
    size_t terms = frame->formula.term_count, vectors = analysis.ids ? 1 : analysis.basis.rank;
    double *ss = arena_make(arena, double, 3 * terms), *f = ss + terms, *p = f + terms;
    PermutationTest test = {sum_terms, &analysis, terms, WIDTH,
                            0.05 * (double)(triangle_cells(frame->count) * vectors)};
    if (!permutation_observe(ctx, test, frame->count, ss))
        return false;
    find_ratios(&analysis, ss, f);
    test.compute = permuted_ratios;
    return permutation_p(ctx, permutations, test, f, p) &&
           report(ctx, &analysis, &frame->formula, ss, f, p, result);
}
