#include "multivar/term_basis.h"

#include "numeric/grouped.h"
#include "numeric/lsq.h"

/* With T Tᵀ = (XᵀX)⁻¹ and T upper triangular, the columns of X T are those that Gram and Schmidt give. */
bool term_basis_new(Context *ctx, Arena *arena, const ModelFrame *frame, TermBasis *basis) {
    g_autoptr(Arena) scratch = arena_new();
    const Design *design = design_new(ctx, scratch, frame, false);
    LeastSquares *lsq = design ? lsq_new(ctx, scratch, &design->matrix) : NULL;
    if (!lsq)
        return false;
    lsq->safe_road = lsq->rough_residuals = true;
    if (!lsq_solve(ctx, lsq))
        return false;
    size_t rows = frame->count, terms = frame->formula.term_count;
    *basis = (TermBasis){rows, 0, terms, arena_array(ctx, arena, double, rows * lsq->rank),
                         arena_make(arena, size_t, terms + 1)};
    for (size_t term = 0; basis->columns && term < terms; term++) {
        for (size_t j = design->term_starts[term]; j < design->term_starts[term + 1]; j++) {
            if (lsq->aliased[j])
                continue;
            double *column = basis->columns + basis->rank++ * rows;
            if (!tall_apply(ctx, &design->matrix, lsq->root + j * design->matrix.columns, column))
                return false;
            double mean = array_summary(column, rows).mean;
            for (size_t row = 0; row < rows; row++)
                column[row] -= mean;
        }
        basis->starts[term + 1] = basis->rank;
    }
    return basis->columns;
}
