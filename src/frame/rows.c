#include "frame/rows.h"

#include "base/parallel.h"
#include "base/simd.h"

#include <math.h>

bool rows_allowed(Context *ctx, double count) {
    return count <= (double)MOST_ROWS ||
           refuse(ctx, "that would be %.15g rows, and a table holds at most %zu; ask for fewer", count,
                  MOST_ROWS);
}

Rows *rows_new(Context *ctx, size_t count) {
    Rows *rows =
        rows_allowed(ctx, (double)count) ? mem_alloc(ctx, sizeof(Rows) + count * sizeof(Row), 1) : NULL;
    if (rows) {
        atomic_init(&rows->refs, 1);
        rows->count = count;
    }
    return rows;
}

Rows *rows_ref(const Rows *rows) {
    if (rows)
        refs_acquire(&rows->refs);
    return (Rows *)rows;
}

void rows_unref(Rows *rows) {
    if (rows && refs_release(&rows->refs))
        mem_free(rows);
}

Rows *rows_within(Context *ctx, const Rows *outer, const Rows *inner) {
    if (!outer)
        return rows_ref(inner);
    Rows *rows = rows_new(ctx, inner->count);
    for (size_t i = 0; rows && i < inner->count; i++)
        rows->at[i] = inner->at[i] == NO_ROW ? NO_ROW : outer->at[inner->at[i]];
    return rows;
}

typedef struct {
    const double *condition;
    Stripes stripes;
    size_t starts[MOST_STRIPES + 1];
    Row *at;
} Sieve;

VECTORISED static bool count_chosen(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    Sieve *sieve = data;
    Range range = stripe_range(sieve->stripes, stripe);
    size_t chosen = 0;
    for (size_t i = range.start; i < range.end; i++)
        chosen += fabs(sieve->condition[i]) > 0;
    sieve->starts[stripe + 1] = chosen;
    return true;
}

static bool list_chosen(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const Sieve *sieve = data;
    size_t next = sieve->starts[stripe], end = sieve->starts[stripe + 1];
    for (size_t i = stripe_range(sieve->stripes, stripe).start; next < end; i++) {
        sieve->at[next] = (Row)i;
        next += fabs(sieve->condition[i]) > 0;
    }
    return true;
}

Rows *rows_where(Context *ctx, const double *condition, size_t count) {
    Sieve sieve = {condition, stripes_for_writing(count, 0.5)};
    size_t stripes = sieve.stripes.count;
    if (!parallel_for(ctx, stripes, 0.25 * (double)count, count_chosen, &sieve))
        return NULL;
    for (size_t stripe = 0; stripe < stripes; stripe++)
        sieve.starts[stripe + 1] += sieve.starts[stripe];
    g_autoptr(Rows) rows = rows_new(ctx, sieve.starts[stripes]);
    if (!rows)
        return NULL;
    sieve.at = rows->at;
    return parallel_for(ctx, stripes, 0.5 * (double)count, list_chosen, &sieve) ? g_steal_pointer(&rows)
                                                                                : NULL;
}
