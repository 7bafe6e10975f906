/* The order of a sparse factor, and its pattern. */
#include "numeric/sparse/factor.h"

#include <string.h>

/* A taller block is left to CHOLMOD, which may do better to eliminate it late. */
enum { TALLEST_PEELED = 400 };

bool factor_check_status(Context *ctx, const SparseFactor *factor) {
    ctx->error.fatal |= factor->common.status < CHOLMOD_OK;
    return factor->common.status >= CHOLMOD_OK ||
           refuse(ctx, "not enough memory for a sparse factorisation; use fewer rows or levels");
}

static bool peel(Context *ctx, SparseFactor *factor) {
    SparsePattern pattern = factor->pattern;
    mem_auto size_t *heights = mem_new0(ctx, size_t, pattern.size);
    if (!heights)
        return false;
    for (int64_t at = pattern.starts[pattern.leading]; at < pattern.starts[pattern.size]; at++)
        heights[pattern.rows[at]]++;
    for (size_t j = 0; j < pattern.leading; j++)
        factor->peeled += heights[j] <= TALLEST_PEELED;
    uint32_t next[] = {(uint32_t)factor->peeled, 0};
    for (size_t j = 0; j < pattern.size; j++)
        factor->position[j] = next[j < pattern.leading && heights[j] <= TALLEST_PEELED]++;
    return true;
}

/* Turns counts, each one place late, into starts. */
static void accumulate(size_t *starts, size_t count) {
    for (size_t j = 0; j < count; j++)
        starts[j + 1] += starts[j];
}

/* Two counting sorts, by row and then by column. */
static bool arrange(Context *ctx, SparseFactor *factor) {
    SparsePattern pattern = factor->pattern;
    Triangle matrix = factor->matrix;
    size_t size = pattern.size, bytes = (size + 1) * sizeof(size_t);
    mem_auto size_t *next = mem_new(ctx, size_t, size + 1);
    if (!next)
        return false;
    memset(matrix.starts, 0, bytes);
    memset(matrix.row_starts, 0, bytes);
    for (int filling = 0; filling < 2; filling++) {
        for (size_t j = 0; j < size; j++)
            for (int64_t at = pattern.starts[j]; at < pattern.starts[j + 1]; at++) {
                size_t a = factor->position[pattern.rows[at]], b = factor->position[j];
                if ((size_t)pattern.rows[at] > j)
                    continue;
                if (filling)
                    matrix.in_rows[next[MAX(a, b)]++] = (struct InRow){MIN(a, b), (size_t)at};
                matrix.starts[MIN(a, b) + 1] += filling;
                matrix.row_starts[MAX(a, b) + 1] += !filling;
            }
        accumulate(filling ? matrix.starts : matrix.row_starts, size);
        memcpy(next, filling ? matrix.starts : matrix.row_starts, bytes);
    }
    for (size_t row = 0; row < size; row++)
        for (size_t k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; k++) {
            size_t at = next[matrix.in_rows[k].column]++;
            matrix.rows[at] = (uint32_t)row;
            matrix.sources[at] = matrix.in_rows[k].at;
            matrix.in_rows[k].at = at;
        }
    return true;
}

/* Marks the rows of a column of the core: its own, and those of the peeled columns that reach it. Lists them
 * once each, and returns how many there are. `rows` needs room for one more. */
static size_t list_core_column(const SparseFactor *factor, size_t j, uint32_t *marks, int64_t *rows) {
    Triangle matrix = factor->matrix;
    size_t count = 0;
    for (size_t k = matrix.row_starts[j]; k < matrix.row_starts[j + 1]; k++) {
        struct InRow from = matrix.in_rows[k];
        if (from.column >= factor->peeled && from.column != j)
            continue;
        for (size_t at = from.at, end = matrix.starts[from.column + 1]; at < end; at++) {
            rows[count] = (int64_t)(matrix.rows[at] - factor->peeled);
            count += marks[matrix.rows[at]] != j + 1;
            marks[matrix.rows[at]] = (uint32_t)j + 1;
        }
    }
    return count;
}

/* The rows' block is the caller's to free. `room` is a guess at its size. */
static int64_t *list_core(Context *ctx, SparseFactor *factor, size_t room) {
    size_t size = factor->core.ncol, count = 0;
    int64_t *starts = factor->core.p;
    mem_auto uint32_t *marks = mem_new0(ctx, uint32_t, factor->pattern.size);
    mem_auto int64_t *rows = marks ? mem_new(ctx, int64_t, room += size + 1) : NULL;
    for (size_t j = 0; rows && j < size; starts[++j] = (int64_t)count) {
        int64_t *larger = count + size < room ? rows : mem_resize(ctx, rows, room *= 2, sizeof *rows);
        if (!larger)
            return NULL;
        rows = larger;
        count += list_core_column(factor, factor->peeled + j, marks, rows + count);
        if (!context_continue(ctx))
            return NULL;
    }
    factor->core.nzmax = count;
    return factor->core.i = g_steal_pointer(&rows);
}

static bool analyse_core(Context *ctx, SparseFactor *factor, int ordering) {
    cholmod_common *common = &factor->common;
    mem_auto void *charge =
        factor_charge(ctx, 5.0 * (double)factor->core.nzmax + 30.0 * (double)factor->core.ncol);
    if (!charge)
        return false;
    common->method[0].ordering = ordering;
    common->postorder = ordering != CHOLMOD_NATURAL;
    common->supernodal = ordering == CHOLMOD_NATURAL ? CHOLMOD_AUTO : CHOLMOD_SIMPLICIAL;
    cholmod_l_free_factor(&factor->core_factor, common);
    factor->core_factor = cholmod_l_analyze(&factor->core, common);
    return factor_check_status(ctx, factor);
}

static bool reorder_core(Context *ctx, SparseFactor *factor) {
    mem_auto int64_t *rows = list_core(ctx, factor, factor->matrix.starts[factor->pattern.size]);
    mem_auto uint32_t *moved = rows ? mem_new(ctx, uint32_t, factor->core.ncol) : NULL;
    if (!moved || !analyse_core(ctx, factor, CHOLMOD_AMD))
        return false;
    for (size_t j = 0; j < factor->core.ncol; j++)
        moved[((const int64_t *)factor->core_factor->Perm)[j]] = (uint32_t)(factor->peeled + j);
    for (size_t j = 0; j < factor->pattern.size; j++)
        if (factor->position[j] >= factor->peeled)
            factor->position[j] = moved[factor->position[j] - factor->peeled];
    return true;
}

static void release(void *data) {
    SparseFactor *factor = data;
    cholmod_l_free_factor(&factor->core_factor, &factor->common);
    cholmod_l_finish(&factor->common);
}

/* The core is laid out again in its new order, so that no factorisation has to permute it. */
static bool start_core(Context *ctx, SparseFactor *factor) {
    size_t size = factor->pattern.size - factor->peeled;
    cholmod_common *common = &factor->common;
    cholmod_l_start(common);
    arena_own(factor->arena, factor, release);
    common->print = 0;
    common->nmethods = 1; /* METIS, which it might try next, prints and exits when memory runs out */
    common->final_ll = true;
    common->grow2 = 0;
    factor->core = (cholmod_sparse){size,
                                    size,
                                    .p = arena_array(ctx, factor->arena, int64_t, size + 1),
                                    .stype = -1,
                                    .itype = CHOLMOD_LONG,
                                    .xtype = CHOLMOD_PATTERN,
                                    .dtype = CHOLMOD_DOUBLE,
                                    .packed = true};
    return factor->core.p && reorder_core(ctx, factor) && arrange(ctx, factor) &&
           arena_own(factor->arena, list_core(ctx, factor, factor->core.nzmax), mem_free) &&
           analyse_core(ctx, factor, CHOLMOD_NATURAL);
}

SparseFactor *sparse_new(Context *ctx, Arena *arena, SparsePattern pattern) {
    SparseFactor *factor = arena_make(arena, SparseFactor, 1);
    size_t size = pattern.size, count = (size_t)pattern.starts[size];
    *factor =
        (SparseFactor){arena,
                       pattern,
                       arena_array(ctx, arena, uint32_t, size),
                       {arena_array(ctx, arena, size_t, size + 1), arena_array(ctx, arena, size_t, size + 1),
                        arena_array(ctx, arena, uint32_t, count), arena_array(ctx, arena, size_t, count),
                        arena_array(ctx, arena, struct InRow, count)},
                       .columns = arena_array(ctx, arena, FactorColumn, size),
                       .work = arena_array(ctx, arena, double, size)};
    if (ctx->error.message || !peel(ctx, factor) || !arrange(ctx, factor) ||
        (factor->peeled < size && !start_core(ctx, factor)))
        return NULL;
    const size_t *starts = factor->matrix.starts;
    for (size_t j = 0; j < factor->peeled; j++)
        factor->columns[j] =
            (FactorColumn){factor->matrix.rows + starts[j], starts[j], (uint32_t)(starts[j + 1] - starts[j])};
    return (factor->peeled_values = arena_array(ctx, arena, double, starts[factor->peeled])) ? factor : NULL;
}

double sparse_operations(const SparseFactor *factor) {
    double operations = factor->core_factor ? factor->common.fl : 0;
    for (size_t j = 0; j < factor->peeled; j++)
        operations += (double)factor->columns[j].count * factor->columns[j].count;
    return operations;
}
