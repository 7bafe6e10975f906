#include "multivar/constrained.h"

#include "base/text.h"
#include "multivar/correspondence.h"
#include "multivar/pca.h"
#include "multivar/site_variables.h"
#include "multivar/term_basis.h"
#include "numeric/linalg.h"

/* A smaller share of the inertia is rounding. */
static const double NEGLIGIBLE = 1e-13;

typedef struct {
    Departures y;
    TermBasis basis;
} Problem;

/* The responses about their means, over √(n - 1), so that the inertia is the sum of their variances. */
static bool plain_departures(Context *ctx, Arena *arena, const Table *responses, Departures *departures) {
    size_t rows = responses->rows;
    Centred centred;
    double **z = arena_columns(ctx, arena, responses->count, rows), scale = 1 / sqrt((double)rows - 1);
    if (!z || !centre_columns(ctx, arena, responses, false, &centred))
        return false;
    for (size_t j = 0; j < responses->count; j++)
        for (size_t i = 0; i < rows; i++)
            z[j][i] = (centred.z.x.columns[j][i] - centred.z.centres[j]) * scale;
    *departures = (Departures){{(const double *const *)z, responses->count, rows}, centred.variance};
    return true;
}

static void remove_part_along(const double *unit, size_t rows, double *restrict x) {
    double along = shifted_dot(x, 0, unit, rows);
#pragma omp simd
    for (size_t i = 0; i < rows; i++)
        x[i] -= along * unit[i];
}

/* The basis with its rows in an order, which may be NULL. Weights stay with the responses, so where there are
 * any the columns are made orthonormal again (modified Gram-Schmidt). */
static void arrange_basis(const Problem *problem, const uint32_t *order, double *out) {
    const double *roots = problem->y.row_roots;
    size_t rows = problem->basis.rows;
    for (size_t k = 0; k < problem->basis.rank; k++) {
        double *column = out + k * rows;
        for (size_t i = 0; i < rows; i++)
            column[i] = problem->basis.columns[k * rows + (order ? order[i] : i)] * (roots ? roots[i] : 1);
        if (!roots)
            continue;
        remove_part_along(roots, rows, column);
        for (size_t earlier = 0; earlier < k; earlier++)
            remove_part_along(out + earlier * rows, rows, column);
        double scale = 1 / sqrt(shifted_dot(column, 0, column, rows));
        for (size_t i = 0; i < rows; i++)
            column[i] *= scale;
    }
}

/* From the effects YᵀQ. Returns the inertia that is left. */
static double split_inertia(const Problem *problem, const double *effects, double *inertias) {
    const TermBasis *basis = &problem->basis;
    double left = problem->y.inertia;
    for (size_t term = 0; term < basis->term_count; term++) {
        const double *own = effects + basis->starts[term] * problem->y.z.count;
        left -= inertias[term] = shifted_dot(own, 0, own, term_df(basis, term) * problem->y.z.count);
    }
    return left > NEGLIGIBLE * problem->y.inertia ? left : 0;
}

static double f_ratio(const Problem *problem, size_t term, double inertia, double left) {
    double df = (double)term_df(&problem->basis, term), df_left = (double)residual_df(&problem->basis);
    return df > 0 && df_left > 0 ? inertia / df / (fmax(left, NEGLIGIBLE * problem->y.inertia) / df_left)
                                 : NAN;
}

static bool permuted_ratios(Context *ctx, const void *data, const uint32_t *orders, size_t count,
                            double *ratios) {
    const Problem *problem = data;
    size_t rows = problem->basis.rows, rank = problem->basis.rank, width = problem->y.z.count;
    mem_auto double *bases = mem_new(ctx, double, (rows + width) * rank * count);
    if (!bases)
        return false;
    double *effects = bases + rows * rank * count;
    for (size_t i = 0; i < count; i++)
        arrange_basis(problem, orders + i * rows, bases + i * rows * rank);
    linalg_multiply(problem->y.z.columns[0], TRANSPOSED, bases, PLAIN, width, rows, rank * count, effects);
    for (size_t i = 0; i < count; i++, ratios += problem->basis.term_count) {
        double left = split_inertia(problem, effects + i * width * rank, ratios);
        for (size_t term = 0; term < problem->basis.term_count; term++)
            ratios[term] = f_ratio(problem, term, ratios[term], left);
    }
    return true;
}

/* Many columns at once make the product efficient, but they should not outgrow both the cache and the
 * responses. */
static size_t batch_size(const Problem *problem) {
    enum { MOST_COLUMNS = 64, CACHED_CELLS = 1 << 16 };
    size_t columns = MAX(CACHED_CELLS / problem->basis.rows, problem->y.z.count);
    return MIN(columns, MOST_COLUMNS) / problem->basis.rank + 1;
}

static Column *term_names(Context *ctx, Arena *arena, const Problem *problem, const Formula *formula,
                          Result *result) {
    size_t terms = formula->term_count, aliased_count = 0;
    const char **names = arena_make(arena, const char *, terms + 1), **aliased = NULL;
    for (size_t term = 0; term < terms; term++) {
        names[term] = term_name(arena, formula, formula->terms[term]);
        if (term_df(&problem->basis, term) == 0)
            *arena_push(arena, aliased, aliased_count) = names[term];
    }
    names[terms] = "Residuals";
    g_autofree char *list = text_list(aliased, aliased_count, "`", "and");
    if (aliased_count)
        result_warn(result, "aliased", "%s add%s nothing to the earlier terms.", list,
                    aliased_count == 1 ? "s" : "");
    return column_of_texts(ctx, names, terms + 1);
}

static bool test_terms(Context *ctx, Arena *arena, const Problem *problem, Constraining request,
                       const double *effects, Result *result) {
    const TermBasis *basis = &problem->basis;
    size_t terms = basis->term_count;
    g_autoptr(Table) table = table_new(terms + 1);
    if (!table_set(ctx, table, "term", term_names(ctx, arena, problem, &request.frame->formula, result)))
        return false;
    double *df = table_add_numbers(ctx, table, "df"), *inertia = table_add_numbers(ctx, table, "inertia");
    double *f = table_add_numbers(ctx, table, "f"), *p = table_add_numbers(ctx, table, "p");
    if (!df || !inertia || !f || !p)
        return false;
    df[terms] = (double)residual_df(basis);
    inertia[terms] = split_inertia(problem, effects, inertia);
    double constrained = 0;
    for (size_t term = 0; term < terms; term++) {
        df[term] = (double)term_df(basis, term);
        f[term] = f_ratio(problem, term, inertia[term], inertia[terms]);
        constrained += inertia[term];
    }
    PermutationTest test = {permuted_ratios, problem, terms, batch_size(problem),
                            (double)(basis->rows * basis->rank) * (1 + (double)problem->y.z.count / 20)};
    if (residual_df(basis) > 0 && !permutation_p(ctx, request.permutations, test, f, p))
        return false;
    for (size_t term = 0; inertia[terms] == 0 && term < terms; term++)
        f[term] = NAN;
    if (inertia[terms] == 0)
        result_warn(result, "perfect_fit",
                    "The terms fit the responses exactly, so they constrain nothing. Use fewer terms.");
    result_number(result, "inertia", problem->y.inertia);
    result_number(result, "constrained", constrained);
    result_number(result, "r2", fmin(constrained / problem->y.inertia, 1));
    result_show_values(result, "Of the inertia {inertia}, the terms account for {constrained}: R² = {r2}");
    TableStyle style = {terms > 1 ? "Each term after those above it" : NULL, .headings = "f=F"};
    return result_show_table(result, "anova", table_ref(table), style);
}

/* The fitted values are Q Eᵀ for the effects E, so they have the axes of Eᵀ. `fitted` receives the places of
 * its rows on them. */
static bool find_axes(Context *ctx, Arena *arena, Arena *scratch, const Problem *problem,
                      const double *effects, Ordination *ordination, double ***fitted) {
    size_t rank = problem->basis.rank, width = problem->y.z.count, count = MIN(rank, width);
    double **transposed = arena_columns(ctx, scratch, width, rank);
    double **vectors = transposed ? arena_columns(ctx, scratch, count, width) : NULL;
    if (!vectors || !(*fitted = arena_columns(ctx, scratch, count, rank)))
        return false;
    for (size_t k = 0; k < rank; k++)
        for (size_t j = 0; j < width; j++)
            transposed[j][k] = effects[k * width + j];
    PrincipalAxes axes = {count, arena_make(arena, double, count), count, vectors, *fitted};
    if (!principal_axes(ctx, (ScaledMatrix){{(const double *const *)transposed, width, rank}}, &axes))
        return false;
    while (count > 0 && axes.values[count - 1] <= NEGLIGIBLE * NEGLIGIBLE * problem->y.inertia)
        count--;
    if (count == 0)
        return refuse(ctx, "the terms account for none of the responses, so there are no axes; try others");
    if (!ordination_add_axes(ctx, arena, &ordination->loadings, count) ||
        !ordination_add_axes(ctx, arena, &ordination->scores, count))
        return false;
    for (size_t k = 0; k < count; k++)
        memcpy(ordination->loadings.axes[k], vectors[k], width * sizeof(double));
    ordination->eigenvalues = axes.values;
    ordination->component_count = count;
    ordination->total = problem->y.inertia;
    return scaled_multiply(ctx, (ScaledMatrix){problem->y.z}, vectors[0], count, ordination->scores.axes);
}

/* Takes the weights out of the coordinates, and places the terms among them. */
static bool place_all(Context *ctx, Arena *arena, const Problem *problem, const ModelFrame *frame,
                      const double *basis, const double *fitted, Ordination *ordination) {
    g_autoptr(Arena) scratch = arena_new();
    size_t rows = frame->count, dims = ordination->scores.dims;
    const double *weights = site_weights(ctx, scratch, ordination, NULL);
    double *roots = arena_array(ctx, scratch, double, rows);
    Coordinates combinations = {
        .names = ordination->scores.names, .dims = dims, .axes = arena_columns(ctx, scratch, dims, rows)};
    if (!weights || !roots || !combinations.axes)
        return false;
    for (size_t i = 0; i < rows; i++)
        roots[i] = problem->y.row_roots ? problem->y.row_roots[i] : 1 / sqrt((double)rows - 1);
    linalg_multiply(basis, PLAIN, fitted, PLAIN, rows, problem->basis.rank, dims, combinations.axes[0]);
    coordinates_divide(&combinations, roots);
    coordinates_divide(&ordination->scores, roots);
    if (problem->y.column_roots)
        coordinates_divide(&ordination->loadings, problem->y.column_roots);
    return place_numbers(ctx, arena, frame, weights, combinations.axes, dims, ordination) &&
           place_levels(ctx, arena, frame, weights, ordination->scores.axes, dims, ordination);
}

bool constrain(Context *ctx, Constraining request, Ordination *ordination, Result *result) {
    g_autoptr(Arena) scratch = arena_new();
    Arena *arena = result->arena;
    Problem problem;
    bool prepared =
        request.of_counts
            ? chi_square_departures(ctx, scratch, request.responses, ordination, result, &problem.y)
            : plain_departures(ctx, scratch, request.responses, &problem.y) &&
                  ordination_name_loadings(ctx, arena, ordination, request.responses);
    if (!prepared || !term_basis_new(ctx, scratch, request.frame, &problem.basis))
        return false;
    size_t rows = problem.basis.rows, rank = problem.basis.rank, width = problem.y.z.count;
    if (rank == 0)
        return refuse(ctx, "the terms are the same in all the rows used; choose some that vary");
    double *basis = arena_array(ctx, scratch, double, (rows + width) * rank), **fitted;
    if (!basis)
        return false;
    double *effects = basis + rows * rank;
    arrange_basis(&problem, NULL, basis);
    linalg_multiply(problem.y.z.columns[0], TRANSPOSED, basis, PLAIN, width, rows, rank, effects);
    if (!find_axes(ctx, arena, scratch, &problem, effects, ordination, &fitted) ||
        !place_all(ctx, arena, &problem, request.frame, basis, fitted[0], ordination))
        return false;
    ordination->constrained = true;
    ordination_orient(ordination, true);
    return test_terms(ctx, scratch, &problem, request, effects, result);
}
