#include "numeric/tall.h"

#include "base/simd.h"
#include "numeric/tiles.h"

#include <string.h>

typedef struct {
    TallMatrix matrix;
    const double *const *columns;
} Stored;

static void load_stored(const void *source, TallBlock *block) {
    const Stored *stored = source;
    for (size_t j = 0; j < stored->matrix.columns; j++)
        block->dense[j] = stored->columns[j] ? stored->columns[j] + block->start : block->number_space;
    for (size_t i = 0; stored->matrix.intercept && i < block->count; i++)
        block->number_space[i] = 1;
}

TallMatrix *tall_of_columns(Arena *arena, const double *const *columns, size_t count, size_t rows) {
    Stored *stored = arena_make(arena, Stored, 1);
    stored->columns = memcpy(arena_make(arena, const double *, count), columns, count * sizeof *columns);
    stored->matrix =
        (TallMatrix){rows, count, count > 0 && !columns[0], count, .load = load_stored, .source = stored};
    return &stored->matrix;
}

size_t tall_expanded_size(const TallMatrix *matrix) {
    size_t size = matrix->dense_count;
    for (size_t s = 0; s < matrix->slot_count; s++)
        size += matrix->slots[s].cells;
    return size;
}

typedef struct {
    const TallMatrix *matrix;
    TallPass pass;
} Pass;

static bool visit_stripe(Context *ctx, void *data, size_t stripe) {
    const TallMatrix *matrix = ((const Pass *)data)->matrix;
    TallPass pass = ((const Pass *)data)->pass;
    Range range = stripe_range(pass.stripes, stripe);
    size_t dense = matrix->dense_count, slots = matrix->slot_count;
    size_t stride = (MIN(range.end - range.start, TALL_BLOCK) + LANES - 1) / LANES * LANES + LANES;
    size_t doubles = (pass.scratch_arrays + TALL_PANEL + dense + 2 * slots) * stride + dense + 2 * slots;
    _Alignas(64) double small[4096];
    mem_auto double *large = doubles > G_N_ELEMENTS(small) ? mem_new(ctx, double, doubles) : NULL;
    if (doubles > G_N_ELEMENTS(small) && !large)
        return false;
    TallBlock block = {.stride = stride, .scratch = large ? large : small};
    block.panel = block.scratch + pass.scratch_arrays * stride;
    block.number_space = block.panel + TALL_PANEL * stride;
    block.cell_space = (int32_t *)(block.number_space + (dense + slots) * stride);
    block.dense = (const double **)(block.number_space + (dense + 2 * slots) * stride);
    block.scales = block.dense + dense;
    block.cells = (const int32_t **)(block.scales + slots);
    for (block.start = range.start; block.start < range.end; block.start += TALL_BLOCK) {
        block.count = MIN(range.end - block.start, TALL_BLOCK);
        matrix->load(matrix->source, &block);
        pass.visit(pass.data, stripe, &block);
        if (!context_progress(ctx, block.start, matrix->rows))
            return false;
    }
    return true;
}

bool tall_pass(Context *ctx, const TallMatrix *matrix, TallPass pass) {
    double row_work = pass.row_work + 0.25 * (double)matrix->dense_count + (double)matrix->slot_count;
    return parallel_for(ctx, pass.stripes.count, row_work * (double)pass.stripes.rows, visit_stripe,
                        &(Pass){matrix, pass});
}

Stripes tall_stripes(const TallMatrix *matrix, size_t doubles) {
    enum { USUAL = 16, SMALL_SUMS = 1 << 19, LARGEST_SUMS = 1 << 24, COSTLY_FROM_COLUMNS = 256 };
    size_t most = doubles > LARGEST_SUMS ? 1 : CLAMP(SMALL_SUMS / (doubles + 1), 2, USUAL);
    bool costly = matrix->dense_count >= COSTLY_FROM_COLUMNS;
    return (costly ? stripes_of_costly : stripes_of)(matrix->rows, most > 1 ? most / 2 * 2 : 1);
}

void tall_expand(const TallMatrix *matrix, const double *coefficients, double *expanded) {
    for (size_t j = 0; j < matrix->dense_count; j++)
        *expanded++ = coefficients[tall_dense_column(matrix, j)];
    for (size_t s = 0; s < matrix->slot_count; s++) {
        const Slot *slot = &matrix->slots[s];
        for (size_t cell = 0; cell < slot->cells; cell++) {
            double sum = 0;
            for (size_t at = slot->starts[cell]; at < slot->starts[cell + 1]; at++)
                sum += slot->entries[at].weight * coefficients[slot->entries[at].column];
            *expanded++ = sum;
        }
    }
}

void tall_collapse(const TallMatrix *matrix, const double *expanded, double *sums) {
    memset(sums, 0, matrix->columns * sizeof *sums);
    for (size_t j = 0; j < matrix->dense_count; j++)
        sums[tall_dense_column(matrix, j)] = *expanded++;
    for (size_t s = 0; s < matrix->slot_count; s++) {
        const Slot *slot = &matrix->slots[s];
        for (size_t cell = 0; cell < slot->cells; cell++, expanded++)
            for (size_t at = slot->starts[cell]; at < slot->starts[cell + 1]; at++)
                sums[slot->entries[at].column] += slot->entries[at].weight * *expanded;
    }
}

enum { FUSED = 4 };

typedef struct {
    const double *x[FUSED];
    double shift[FUSED], times[FUSED];
} Columns;

VECTORISED static void add_columns(const Columns *columns, size_t count, double *restrict out) {
    Columns c = *columns;
    for (size_t i = 0; i < count; i++)
        out[i] += ((c.x[0][i] - c.shift[0]) * c.times[0] + (c.x[1][i] - c.shift[1]) * c.times[1]) +
                  ((c.x[2][i] - c.shift[2]) * c.times[2] + (c.x[3][i] - c.shift[3]) * c.times[3]);
}

void tall_add_slots(const TallMatrix *matrix, const TallBlock *block, const double *expanded, double *out) {
    expanded += matrix->dense_count;
    for (size_t s = 0; s < matrix->slot_count; expanded += matrix->slots[s++].cells) {
        const int32_t *cells = block->cells[s];
        const double *scales = block->scales[s];
        for (size_t i = 0; i < block->count; i++)
            out[i] += scales ? scales[i] * expanded[cells[i]] : expanded[cells[i]];
    }
}

void tall_multiply(const TallMatrix *matrix, const TallBlock *block, const double *expanded,
                   const double *shifts, double *out) {
    memset(out, 0, block->count * sizeof *out);
    for (size_t j = 0; j < matrix->dense_count;) {
        Columns columns = {0};
        size_t used = 0;
        for (; j < matrix->dense_count && used < FUSED; j++)
            if (expanded[j] != 0) {
                columns.x[used] = block->dense[j];
                columns.shift[used] = shifts ? shifts[tall_dense_column(matrix, j)] : 0;
                columns.times[used++] = expanded[j];
            }
        for (size_t spare = used; spare < FUSED; spare++)
            columns.x[spare] = columns.x[0];
        if (used > 0)
            add_columns(&columns, block->count, out);
    }
    tall_add_slots(matrix, block, expanded, out);
}

VECTORISED double shifted_dot(const double *x, double shift, const double *y, size_t count) {
    double sums[2 * LANES] = {0};
    size_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < 2 * LANES; lane++)
            sums[lane] += (x[i + lane] - shift) * y[i + lane];
    }
    double rest = 0;
    for (; i < count; i++)
        rest += (x[i] - shift) * y[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sums[lane] += sums[lane + LANES];
    return (((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))) + rest;
}

void tall_add_transposed(const TallMatrix *matrix, const TallBlock *block, const double *v,
                         const double *shifts, double *expanded) {
    for (size_t j = 0; j < matrix->dense_count; j++)
        *expanded++ +=
            shifted_dot(block->dense[j], shifts ? shifts[tall_dense_column(matrix, j)] : 0, v, block->count);
    for (size_t s = 0; s < matrix->slot_count; expanded += matrix->slots[s++].cells) {
        const int32_t *cells = block->cells[s];
        const double *scales = block->scales[s];
        for (size_t i = 0; i < block->count; i++)
            expanded[cells[i]] += scales ? scales[i] * v[i] : v[i];
    }
}

double *tall_expand_all(Context *ctx, const TallMatrix *matrix, const double *coefficients, size_t count) {
    size_t size = tall_expanded_size(matrix);
    double *expanded = mem_new(ctx, double, size *count);
    for (size_t k = 0; expanded && k < count; k++)
        tall_expand(matrix, coefficients + k * matrix->columns, expanded + k * size);
    return expanded;
}

typedef struct {
    const TallMatrix *matrix;
    const double *expanded, *shifts;
    double *out;
} Product;

static void multiply_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Product *product = data;
    tall_multiply(product->matrix, block, product->expanded, product->shifts, product->out + block->start);
}

bool tall_apply_shifted(Context *ctx, const TallMatrix *matrix, const double *coefficients,
                        const double *shifts, double *out) {
    mem_auto double *expanded = tall_expand_all(ctx, matrix, coefficients, 1);
    TallPass pass = {stripes_for_writing(matrix->rows, 1), .visit = multiply_block,
                     .data = &(Product){matrix, expanded, shifts, out}};
    return expanded && tall_pass(ctx, matrix, pass);
}

bool tall_apply(Context *ctx, const TallMatrix *matrix, const double *coefficients, double *out) {
    return tall_apply_shifted(ctx, matrix, coefficients, NULL, out);
}

typedef struct {
    const TallMatrix *matrix;
    TallVector v;
    size_t size; /* of one stripe's sums */
    double *sums;
} Transposed;

static void add_transposed_block(void *data, size_t stripe, const TallBlock *block) {
    const Transposed *pass = data;
    tall_add_transposed(pass->matrix, block, pass->v.of(pass->v.data, block), NULL,
                        pass->sums + stripe * pass->size);
}

bool tall_apply_transposed(Context *ctx, const TallMatrix *matrix, TallVector v, double *out) {
    enum { CACHE_GAP = 16 };
    size_t size = tall_expanded_size(matrix) + CACHE_GAP;
    Stripes stripes = tall_stripes(matrix, size);
    mem_auto double *sums = mem_new0(ctx, double, size *stripes.count);
    if (!sums || !tall_pass(ctx, matrix,
                            (TallPass){stripes, v.scratch_arrays, v.row_work, add_transposed_block,
                                       &(Transposed){matrix, v, size, sums}}))
        return false;
    for (size_t at = size; at < size * stripes.count; at++)
        sums[at % size] += sums[at];
    tall_collapse(matrix, sums, out);
    return true;
}

void tall_multiply_all(const TallMatrix *matrix, const TallBlock *block, const double *expanded, size_t count,
                       double *out) {
    size_t size = tall_expanded_size(matrix), stride = block->stride;
    tiles_multiply((Multiplication){block->dense, expanded, out, block->count, matrix->dense_count, count,
                                    size, stride});
    for (size_t k = 0; k < count; k++)
        tall_add_slots(matrix, block, expanded + k * size, out + k * stride);
}

VECTORISED void tall_row_squares(const TallMatrix *matrix, const TallBlock *block, const double *expanded,
                                 size_t count, double *out) {
    size_t size = tall_expanded_size(matrix), rows = block->count;
    memset(out, 0, rows * sizeof *out);
    for (size_t k = 0; k < count; k++) {
        if (k % TALL_PANEL == 0)
            tall_multiply_all(matrix, block, expanded + k * size, MIN(count - k, TALL_PANEL), block->panel);
        const double *column = block->panel + k % TALL_PANEL * block->stride;
        for (size_t i = 0; i < rows; i++)
            out[i] += column[i] * column[i];
    }
}

typedef struct {
    const TallMatrix *matrix;
    const double *expanded;
    size_t count;
    double *const *out;
} Products;

static void multiply_block_all(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Products *product = data;
    size_t size = tall_expanded_size(product->matrix);
    for (size_t k = 0; k < product->count; k++) {
        if (k % TALL_PANEL == 0)
            tall_multiply_all(product->matrix, block, product->expanded + k * size,
                              MIN(product->count - k, TALL_PANEL), block->panel);
        memcpy(product->out[k] + block->start, block->panel + k % TALL_PANEL * block->stride,
               block->count * sizeof(double));
    }
}

bool tall_apply_all(Context *ctx, const TallMatrix *matrix, const double *coefficients, size_t count,
                    double *const *out) {
    mem_auto double *expanded = tall_expand_all(ctx, matrix, coefficients, count);
    double work = (double)count * (1 + (double)matrix->dense_count / 8);
    return expanded && tall_pass(ctx, matrix,
                                 (TallPass){stripes_for_writing(matrix->rows, work), 0, work,
                                            multiply_block_all, &(Products){matrix, expanded, count, out}});
}
