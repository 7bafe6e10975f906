/* Matrices of correlations or covariances, and their tables. */
#pragma once

#include "frame/table.h"
#include "numeric/comoments.h"

typedef enum { METHOD_PEARSON, METHOD_SPEARMAN, METHOD_KENDALL } CorrelationMethod;
typedef enum { MISSING_LISTWISE, MISSING_PAIRWISE, MISSING_EM } MissingRule;

typedef struct {
    const Table *data; /* number columns; for listwise, only the complete rows */
    Comoment kind;
    CorrelationMethod method;
    MissingRule missing;
    /* The rest is filled in, in the arena. */
    Column *matrix;
    double *counts; /* the rows behind each cell; NULL if that is all of them */
    double *p;      /* NULL unless the method gives its own */
    size_t rows;    /* that were used */
    bool unconverged;
} Association;

bool association_compute(Context *ctx, Arena *arena, Association *association);

/* `column`, then one for each. */
Table *association_matrix(Context *ctx, const Association *association);

/* `a b n r p` for each two columns, with Fisher's `lower upper` at `level` for Pearson's r. EM gives no
 * tests. */
Table *association_pairs(Context *ctx, const Association *association, double level);

/* `log_size` is the logarithm of its absolute value, which stays in range where the determinant does not. */
bool association_determinant(Context *ctx, const Association *association, double *determinant,
                             double *log_size);
