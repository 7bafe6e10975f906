/* Multiple imputation by chained equations (van Buuren 2018), with predictive mean matching on bootstrap
 * samples (Heitjan and Little 1991). Every gap gets a value that its column has, whatever its type. */
#pragma once

#include "result/result.h"

enum { MOST_IMPUTED_LEVELS = 50 };

typedef struct {
    size_t position; /* in the source */
    const Rows *gaps;
    Row *donors; /* for each imputation in turn, the row that each gap copies */
} ImputedColumn;

typedef struct Imputations {
    const Table *source;
    const Table *model; /* names the columns that took part */
    size_t count;
    ImputedColumn *columns; /* those with gaps */
    size_t column_count;
} Imputations;

/* A result of this kind has Imputations as its object. */
extern const ResultKind imputations_kind;

typedef struct {
    const Table *source;
    const Rows *rows;  /* in the source */
    const Table *data; /* the chosen columns on those rows: finite, and each with a value */
    size_t count, sweeps;
    uint64_t random_key;
} ChainRequest;

/* They live in the arena. */
Imputations *imputations_draw(Context *ctx, Arena *arena, ChainRequest request);

/* The source with the gaps filled by one of them. */
Table *imputations_table(Context *ctx, const Imputations *imputations, size_t index);

bool imputations_fill(const Imputations *imputations, const char *column);
