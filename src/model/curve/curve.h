/* An expression in columns and parameters, compiled to a list of steps that gives its value and, by a pass
 * backward through the list, its exact derivatives. */
#pragma once

#include "formula/model_frame.h"
#include "model/curve/rules.h"
#include "numeric/tall.h"

enum { MOST_CURVE_PARAMETERS = 500 };

typedef struct {
    const char *name;
    double start;
    Span span;
} CurveParameter;

typedef struct {
    enum { CURVE_CONSTANT, CURVE_PARAMETER, CURVE_VARIABLE, CURVE_RULE } kind;
    double constant;
    size_t index; /* of the parameter, or of the frame's variable */
    const Rule *rule;
    size_t operands[MOST_OPERANDS]; /* earlier steps, which no other step reads */
    bool has_parameter;
} CurveStep;

typedef struct Curve {
    size_t count; /* of parameters */
    const char **names;
    double *start;
    CurveStep *steps;
    size_t step_count;
} Curve;

/* Compiles the right-hand side of `request.formula`, where a parameter hides a column or scalar of its name.
 * `frame` receives the response, the weights and the variables that the curve reads; it has no terms. */
Curve *curve_compile(const Scope *scope, Arena *arena, FrameRequest request, const CurveParameter *parameters,
                     size_t count, ModelFrame **frame);

/* A curve on a frame's rows. */
typedef struct {
    const Curve *curve;
    const ModelFrame *frame;
    double *values;
    double *residuals; /* NULL unless the caller gives it room, and a response */
    const double *response;
    double **derivatives; /* by each parameter */
    const TallMatrix *jacobian;
    size_t first_flaw; /* the first row where any of them is not finite, or SIZE_MAX */
} CurveRows;

CurveRows *curve_rows_new(Context *ctx, Arena *arena, const Curve *curve, const ModelFrame *frame);
bool curve_evaluate(Context *ctx, CurveRows *rows, const double *parameters);
