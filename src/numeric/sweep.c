#include "numeric/sweep.h"

#include "base/simd.h"

typedef enum { OUT, IN, WAITING } Standing;

typedef struct {
    size_t column;
    Standing standing;
    double norm;
    double hidden_size; /* of its combination of the columns that are in, but were not extracted */
} Member;

struct Sweep {
    size_t columns;     /* of the whole problem */
    bool deficient;     /* only then can a column be aliased */
    size_t count, rank; /* the response stands at position `count` */
    Member *members;
    size_t *positions;  /* of each column that is a member */
    double *high, *low; /* the upper triangle, packed by columns */
    double *pivot_high, *pivot_low;
};

static size_t packed_at(size_t i, size_t j) {
    return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
}

static Wide get(const Sweep *sweep, size_t i, size_t j) {
    return (Wide){sweep->high[packed_at(i, j)], sweep->low[packed_at(i, j)]};
}

static void put(Sweep *sweep, size_t i, size_t j, Wide value) {
    sweep->high[packed_at(i, j)] = value.high;
    sweep->low[packed_at(i, j)] = value.low;
}

Sweep *sweep_like(Context *ctx, Arena *arena, const Sweep *like) {
    size_t size = like->count + 1, triangle = size * (size + 1) / 2;
    double *space = arena_array(ctx, arena, double, 2 * (triangle + size));
    if (!space)
        return NULL;
    Sweep *sweep = arena_make(arena, Sweep, 1);
    *sweep = (Sweep){.columns = like->columns,
                     .deficient = like->deficient,
                     .count = like->count,
                     .members = arena_make(arena, Member, size),
                     .positions = arena_make(arena, size_t, like->columns + 1),
                     .high = space,
                     .low = space + triangle,
                     .pivot_high = space + 2 * triangle,
                     .pivot_low = space + 2 * triangle + size};
    return sweep;
}

Sweep *sweep_new(Context *ctx, Arena *arena, const LeastSquares *lsq) {
    const CrossProducts *products = &lsq->products;
    size_t p = lsq->matrix->columns;
    Sweep *sweep = sweep_like(ctx, arena, &(Sweep){.columns = p, .deficient = lsq->rank < p, .count = p});
    for (size_t j = 0; sweep && j <= p; j++) {
        sweep->members[j] = (Member){j, OUT, lsq->factors.norms[j], 0};
        sweep->positions[j] = j;
        for (size_t i = 0, at = j * products->size; i <= j; i++, at++)
            put(sweep, i, j, (Wide){products->high[at], products->low ? products->low[at] : 0});
    }
    return sweep;
}

static bool is_member(const Sweep *sweep, size_t column) {
    size_t position = sweep->positions[column];
    return position < sweep->count && sweep->members[position].column == column;
}

/* How large the terms are of a column's regression on those that are in, but for any that `but` has. */
static double combination_size(const Sweep *sweep, size_t k, const Sweep *but) {
    double size = sweep->members[k].hidden_size;
    for (size_t i = 0; i < sweep->count; i++)
        if (sweep->members[i].standing == IN && !(but && is_member(but, sweep->members[i].column)))
            size += fabs(get(sweep, i, k).high) * sweep->members[i].norm;
    return size;
}

static void enrol(Sweep *sweep, Member member) {
    sweep->positions[member.column] = sweep->count;
    sweep->members[sweep->count++] = member;
}

void sweep_extract(const Sweep *from, const Range *ranges, size_t count, Sweep *to) {
    to->count = 0;
    to->rank = from->rank;
    for (size_t r = 0; r < count; r++)
        for (size_t column = ranges[r].start; column < ranges[r].end; column++)
            enrol(to, from->members[from->positions[column]]);
    for (size_t k = 0; from->deficient && k < from->count; k++)
        if (from->members[k].standing == WAITING && !is_member(to, from->members[k].column))
            enrol(to, from->members[k]);
    to->members[to->count] = from->members[from->count];
    for (size_t j = 0; j <= to->count; j++) {
        size_t source = j < to->count ? from->positions[to->members[j].column] : from->count;
        for (size_t i = 0; i < j; i++)
            put(to, i, j, get(from, from->positions[to->members[i].column], source));
        put(to, j, j, get(from, source, source));
        if (from->deficient && j < to->count && to->members[j].standing != IN)
            to->members[j].hidden_size = combination_size(from, source, to);
    }
}

/* Sweeping a column in and sweeping it out differ only in the sign of its row. */
VECTORISED static void pivot(Sweep *sweep, size_t k) {
    bool entering = sweep->members[k].standing != IN;
    double *row_high = sweep->pivot_high, *row_low = sweep->pivot_low;
    for (size_t i = 0; i <= sweep->count; i++) {
        row_high[i] = get(sweep, i, k).high;
        row_low[i] = get(sweep, i, k).low;
    }
    Wide reciprocal = wide_divide(wide_of(-1), get(sweep, k, k));
    for (size_t j = 0; j <= sweep->count; j++) {
        Wide times = wide_multiply((Wide){row_high[j], row_low[j]}, reciprocal);
        double *high = sweep->high + packed_at(0, j), *low = sweep->low + packed_at(0, j);
        size_t length = j == k || times.high == 0 ? 0 : j + 1;
#pragma omp simd
        for (size_t i = 0; i < length; i++) {
            Wide sum =
                wide_add((Wide){high[i], low[i]}, wide_multiply((Wide){row_high[i], row_low[i]}, times));
            high[i] = sum.high;
            low[i] = sum.low;
        }
        put(sweep, k, j, j == k ? reciprocal : entering ? wide_negate(times) : times);
    }
    sweep->members[k].standing = entering ? IN : OUT;
    sweep->rank = entering ? sweep->rank + 1 : sweep->rank - 1;
}

static void enter(Sweep *sweep, size_t k) {
    double size = sweep->deficient ? sweep->members[k].norm + combination_size(sweep, k, NULL) : 0;
    if (sweep->deficient && !(get(sweep, k, k).high > pow(ALIASED_WITHIN * size, 2)))
        sweep->members[k].standing = WAITING;
    else
        pivot(sweep, k);
}

bool sweep_add(Context *ctx, Sweep *sweep, Range columns) {
    for (size_t column = columns.start; column < columns.end && context_continue(ctx); column++)
        enter(sweep, sweep->positions[column]);
    return context_continue(ctx);
}

bool sweep_remove(Context *ctx, Sweep *sweep, Range columns) {
    for (size_t column = columns.start; column < columns.end && context_continue(ctx); column++) {
        size_t k = sweep->positions[column];
        if (sweep->members[k].standing == IN)
            pivot(sweep, k);
        sweep->members[k].standing = OUT;
    }
    for (size_t k = 0; sweep->deficient && k < sweep->count; k++)
        if (sweep->members[k].standing == WAITING)
            enter(sweep, k);
    return context_continue(ctx);
}

/* Columns leave at a cost of bᵀV⁻¹b. By Gershgorin's theorem, V is no larger than its own diagonal times each
 * row's sum of absolute correlations, which makes the cost a sum over the columns. */
VECTORISED size_t sweep_least_rises(Sweep *sweep, double *rises) {
    double *scales = sweep->pivot_high, *sums = sweep->pivot_low;
    size_t count = 0;
    if (sweep->deficient)
        return 0;
    for (size_t j = 0; j < sweep->count; j++) {
        const double *column = sweep->high + packed_at(0, j);
        scales[j] = sweep->members[j].standing == IN ? 1 / sqrt(-column[j]) : 0;
        double sum = 1;
        for (size_t i = 0; i < j; i++) {
            double correlation = fabs(column[i]) * scales[i] * scales[j];
            sums[i] += correlation;
            sum += correlation;
        }
        sums[j] = sum;
    }
    for (size_t j = 0; j < sweep->count; j++) {
        if (scales[j] == 0)
            continue;
        double alone = get(sweep, j, sweep->count).high * scales[j], rise = alone * alone / sums[j];
        size_t at = count++;
        for (; at > 0 && rises[at - 1] > rise; at--)
            rises[at] = rises[at - 1];
        rises[at] = rise;
    }
    return count;
}

size_t sweep_rank(const Sweep *sweep) {
    return sweep->rank;
}

Wide sweep_residual_squares(const Sweep *sweep) {
    return get(sweep, sweep->count, sweep->count);
}
