#include "multivar/manova.h"

#include "frame/builder.h"
#include "multivar/responses.h"
#include "numeric/decompose.h"
#include "numeric/distributions.h"
#include "numeric/linalg.h"

static const double DEPENDENT_BELOW = 1e-9;

/* The design's columns in the orthonormal basis of its effects. Every submodel is a small problem there. */
typedef struct {
    ResponsesFit fit;
    double *columns; /* upper triangular */
    double *basis, *hypothesis, *eigenvalues;
} Manova;

/* An aliased column is not in the solver's root, so its place comes from a regression on the others. */
static bool place_columns(Context *ctx, Arena *arena, Manova *manova) {
    const ResponsesFit *fit = &manova->fit;
    const TallMatrix *matrix = &fit->design->matrix;
    size_t p = fit->columns;
    double *columns = memcpy(manova->columns, fit->root, p * p * sizeof *columns);
    for (size_t j = 0; j < p; j++)
        columns[j * (p + 1)] += fit->aliased[j];
    linalg_invert_upper(columns, p);
    if (fit->rank == p)
        return true;
    LeastSquares *lsq = lsq_new(ctx, arena, matrix);
    double *unit = lsq ? arena_array(ctx, arena, double, p + matrix->rows) : NULL;
    for (size_t j = 0; unit && j < p; j++) {
        if (!fit->aliased[j])
            continue;
        unit[j] = 1;
        lsq->responses.response = unit + p;
        if (!tall_apply(ctx, matrix, unit, unit + p) || !lsq_solve(ctx, lsq))
            return false;
        unit[j] = 0;
        memset(columns + j * p, 0, p * sizeof *columns);
        memcpy(columns + j * p, lsq->effects, j * sizeof *columns);
    }
    return unit;
}

/* Adds to the basis what is new in a term's columns, by Gram-Schmidt done twice. The coordinates before
 * `from` are those of terms that are in already. */
static bool extend_basis(Context *ctx, const Manova *manova, size_t term, size_t from, size_t *rank) {
    const Design *design = manova->fit.design;
    size_t p = manova->fit.columns, length = p - from, constant = design->matrix.intercept;
    for (size_t j = design->term_starts[term]; j < design->term_starts[term + 1]; j++) {
        double *next =
            memcpy(manova->basis + *rank * length, manova->columns + j * p + from, length * sizeof *next);
        for (size_t k = 0; k < 2 * *rank; k++) {
            const double *earlier = manova->basis + k % *rank * length;
            double share = shifted_dot(next, 0, earlier, length);
            for (size_t i = 0; i < length; i++)
                next[i] -= share * earlier[i];
        }
        double left = linalg_norm(next, length, 1),
               whole = linalg_norm(manova->columns + j * p + constant, p - constant, 1);
        for (size_t i = 0; i < length; i++)
            next[i] /= left;
        *rank += left > (manova->fit.rank < p ? DEPENDENT_BELOW * whole : 0);
        if (!context_continue(ctx))
            return false;
    }
    return true;
}

/* Leaves a root of H, `df` by the responses, in `hypothesis`. */
static bool find_hypothesis(Context *ctx, const Manova *manova, size_t term, AnovaType type, size_t *df) {
    const ResponsesFit *fit = &manova->fit;
    const Formula *formula = &fit->design->frame->formula;
    size_t p = fit->columns, from = fit->design->term_starts[term], to = fit->design->term_starts[term + 1],
           before = 0;
    for (size_t other = term + 1; other < formula->term_count; other++)
        if (!anova_leaves_out(formula, type, term, other) && !extend_basis(ctx, manova, other, from, &before))
            return false;
    if (before == 0) {
        *df = 0;
        for (size_t j = from; j < to; j++)
            *df += !fit->aliased[j];
        for (size_t k = 0, at = 0; k < fit->count; k++)
            for (size_t j = from; j < to; j++)
                if (!fit->aliased[j])
                    manova->hypothesis[at++] = fit->effects[k * p + j];
        return true;
    }
    size_t rank = before;
    if (!extend_basis(ctx, manova, term, from, &rank))
        return false;
    *df = rank - before;
    for (size_t k = 0, at = 0; k < fit->count; k++)
        for (size_t i = before; i < rank; i++)
            manova->hypothesis[at++] =
                shifted_dot(manova->basis + i * (p - from), 0, fit->effects + k * p + from, p - from);
    return true;
}

static Approximation approximation(double statistic, double ratio, double df1, double df2) {
    double f = df2 > 0 ? ratio * df2 / df1 : NAN;
    return (Approximation){statistic, f, df1, df2 > 0 ? df2 : NAN, f_upper(f, df1, df2)};
}

/* For `p` responses, `q` df for the term, and `error` for the residuals. */
static void add_tests(Builder *rows, const char *term, const double *eigenvalues, double p, double q,
                      double error) {
    static const char *const names[] = {"pillai", "wilks", "hotelling", "roy"};
    double s = fmin(p, q), most = fmax(p, q), pillai = 0, unexplained = 0, trace = 0;
    for (size_t k = 0; k < (size_t)s; k++) {
        pillai += eigenvalues[k] / (1 + eigenvalues[k]);
        unexplained += 1 / (1 + eigenvalues[k]);
        trace += eigenvalues[k];
    }
    Approximation tests[] = {approximation(pillai, pillai / unexplained, p * q, s * (error - p + s)),
                             wilks_test(eigenvalues, (size_t)s, p, q, error - (p - q + 1) / 2),
                             approximation(trace, trace / s, p * q, s * (error - p - 1) + 2),
                             approximation(eigenvalues[0], eigenvalues[0], most, error - most + q)};
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        builder_text(rows, term);
        builder_text(rows, names[i]);
        if (q > 0)
            builder_numbers(rows, tests[i].statistic, tests[i].f, tests[i].df1, tests[i].df2, tests[i].p);
        else
            builder_end_row(rows);
    }
}

static bool start(Context *ctx, Arena *arena, const ModelFrame *frame, AnovaType type, Manova *manova) {
    bool recoded = type == ANOVA_PARTIAL && formula_is_crossed(&frame->formula);
    if (!frame_require_plain_terms(ctx, frame, false, "manova") ||
        !responses_fit(ctx, arena, frame, recoded, "manova", &manova->fit))
        return false;
    size_t p = manova->fit.columns, q = manova->fit.count;
    if (recoded && manova->fit.rank < p)
        return anova_refuse_partial(ctx);
    if (!(manova->columns = arena_array(ctx, arena, double, p *(2 * p + 1) + (p + 1) * q)))
        return false;
    manova->basis = manova->columns + p * p;
    manova->hypothesis = manova->basis + p * (p + 1);
    manova->eigenvalues = manova->hypothesis + p * q;
    return type == ANOVA_SEQUENTIAL || frame->formula.term_count == 1 || place_columns(ctx, arena, manova);
}

bool manova_report(Context *ctx, const ModelFrame *frame, AnovaType type, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Manova manova;
    if (!start(ctx, arena, frame, type, &manova))
        return false;
    const Formula *formula = &frame->formula;
    size_t count = manova.fit.count;
    double error = (double)(frame->count - manova.fit.rank);
    bool bounded = false;
    frame_report_rows(frame, result);
    g_autoptr(Builder) rows = builder_new(ctx, "term:text test:text statistic f df1 df2 p");
    for (size_t t = 0, df; t < formula->term_count; t++) {
        const char *name = term_name(arena, formula, formula->terms[t]);
        if (!context_progress(ctx, t, formula->term_count) || !find_hypothesis(ctx, &manova, t, type, &df) ||
            (df > 0 &&
             !decompose_singular(ctx, manova.hypothesis, df, count, manova.eigenvalues, NULL, NULL)))
            return false;
        for (size_t k = 0; k < MIN(df, count); k++)
            manova.eigenvalues[k] *= manova.eigenvalues[k];
        add_tests(rows, name, manova.eigenvalues, (double)count, (double)df, error);
        bounded |= MIN(df, count) > 1;
        if (df == 0)
            result_note(result, "`%s` adds nothing to the terms that it is tested after.", name);
    }
    result_number(result, "df_residual", error);
    result_heading(result, "Multivariate analysis of variance: %s", frame->text);
    if (formula->term_count > 1)
        result_say(result, "Type %d: %s.", type, anova_meaning(type));
    if (!result_show_table(result, "tests", builder_finish(rows),
                           (TableStyle){.headings = "f=F", .keys = 2, .show_missing = true}))
        return false;
    result_show_values(result, "n = {n}; {df_residual} residual df");
    if (bounded)
        result_say(result, "Where the four differ, Roy's F is an upper bound, so its p is too small.");
    return true;
}
