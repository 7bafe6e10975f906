/* An ordination as a result: the rows of a table as points on a few axes, and perhaps its columns too.
 *
 *     Ordination *ordination = ordination_new(ctx, result, "Classical scaling", source, rows);
 *     double **scores = ordination_add_axes(ctx, result->arena, &ordination->scores, dims);
 *     ... fill them in, and set any eigenvalues ...
 *     ordination_orient(ordination, false);
 *     ordination_report(ctx, ordination, result); */
#pragma once

#include "numeric/principal.h"
#include "result/result.h"

/* Named points. */
typedef struct {
    const char *key, *table; /* what the result calls their names, and their table: "row", "scores" */
    const char *legend;      /* and what a plot calls them */
    const Column *names;
    size_t dims;
    Column **columns;
    double **axes; /* the cells of those columns */
} Coordinates;

/* It lives in the arena of its result. */
typedef struct {
    const char *title;
    const Table *source; /* NULL if the points are not rows, as for a table of counts */
    const Rows *rows;    /* in the source */
    Coordinates scores;
    Coordinates loadings;      /* with no dims, if there are none */
    Coordinates predictors;    /* numbers from outside the ordination, as directions */
    Coordinates centroids;     /* and levels, as points */
    bool constrained;          /* by those */
    bool loadings_are_points;  /* among the rows, rather than directions */
    const double *weights;     /* of the rows, summing to 1; NULL if they are equal */
    const double *eigenvalues; /* largest first; NULL if the axes have none */
    size_t component_count;
    double total; /* of which an eigenvalue is a percent */
    /* As much of a model as predicts the chance of each level, if the axes tell groups apart. */
    const struct Model *classifier;
    const struct Scaling *scaling; /* if the points follow dissimilarities */
} Ordination;

extern const ResultKind ordination_kind;

/* NULL for any other result. */
static inline const Ordination *ordination_of(const Result *result) {
    return result->kind == &ordination_kind ? result->object : NULL;
}

/* With the scores named after those rows of the source, which may be NULL. */
Ordination *ordination_new(Context *ctx, Result *result, const char *title, const Table *source,
                           const Rows *rows);

/* Gives named points their axes, and returns them to be filled in. `dims` may be lowered afterwards. */
double **ordination_add_axes(Context *ctx, Arena *arena, Coordinates *points, size_t dims);

/* Gives it the principal axes of a matrix: `count` eigenvalues, which are returned, and at most `dims` axes
 * of scores and of loadings. Both must have their names. */
double *ordination_decompose(Context *ctx, Arena *arena, ScaledMatrix z, size_t count, size_t dims,
                             Ordination *ordination);

/* Divides each point's coordinates by its own number. */
void coordinates_divide(const Coordinates *points, const double *divisors);

/* Gives the result the points' table, if they have any axes. It is printed if the style has a caption. */
bool coordinates_report(Context *ctx, const Coordinates *points, TableStyle style, Result *result);

/* Names the loadings after the table's columns. */
bool ordination_name_loadings(Context *ctx, Arena *arena, Ordination *ordination, const Table *data);

/* Signs each axis so that its largest loading, or else score, is positive. */
void ordination_orient(Ordination *ordination, bool by_loadings);

/* Makes the result the ordination's own, with its tables and aligned columns. It prints the components and
 * the loadings or, where there are none, the first scores. */
bool ordination_report(Context *ctx, const Ordination *ordination, Result *result);

/* Lets `plot` draw the result as this ordination. Reporting one does so too. */
void ordination_offer_map(const Ordination *ordination, Result *result);

/* "dim1 (62.0%)", from 0. */
const char *ordination_axis_title(Arena *arena, const Ordination *ordination, size_t dim);
