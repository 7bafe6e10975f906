/* Filling each gap once. */
#pragma once

#include "frame/table.h"
#include "numeric/em.h"

typedef enum { IMPUTE_MEAN, IMPUTE_REGRESSION, IMPUTE_HOTDECK, IMPUTE_EM, IMPUTE_MULTIPLE } ImputeMethod;

typedef struct {
    const Table *data; /* finite numbers; each column has a value */
    /* The rest is filled in, in the arena. */
    Column **filled;
    size_t complete_rows; /* that regression and the hot deck draw on */
    NormalFit normal;     /* from EM */
} Imputation;

bool impute_once(Context *ctx, Arena *arena, ImputeMethod method, Imputation *imputation);
