#include "frame/rows.h"

#include <math.h>

bool rows_allowed(Context *ctx, double count) {
    return count <= (double)MOST_ROWS ||
           refuse(ctx, "that would be %.15g rows; a table holds at most %zu", count, MOST_ROWS);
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

Rows *rows_where(Context *ctx, const double *condition, size_t count) {
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++)
        chosen += fabs(condition[i]) > 0;
    Rows *rows = rows_new(ctx, chosen);
    for (size_t i = 0, next = 0; rows && next < chosen; i++) {
        rows->at[next] = (Row)i;
        next += fabs(condition[i]) > 0;
    }
    return rows;
}
