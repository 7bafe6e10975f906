/* An expression bound to its data. Arithmetic is not done at once: it builds a tree of kernels, which run
 * together on blocks of rows when the values are needed, so `a + b * c` makes no column but its result. */
#pragma once

#include "lang/scope.h"

enum { OPERAND_BLOCK = 1024 };

typedef enum { SHAPE_SINGLE, SHAPE_GROUP, SHAPE_ROW } Shape;

typedef struct Operand Operand;

typedef struct {
    const void *detail;
    size_t start, count; /* `start` is a multiple of OPERAND_BLOCK */
    const double *const *in;
    size_t in_count;
    double *out; /* may be the same array as in[0] */
} KernelBlock;

typedef void (*Kernel)(const KernelBlock *block);

/* Lives in the scope's arena. It is a single number, a column (always, for a factor), or a kernel to run. */
struct Operand {
    ColumnType type;
    Shape shape;
    const Node *node; /* for messages */
    double number;
    Column *column;
    Kernel kernel;
    const void *detail;
    Operand **inputs;
    size_t input_count;
    size_t blocks_needed;
    double cost; /* nanoseconds for a row */
};

/* How many values an operand of this shape has. */
size_t shape_length(const Scope *scope, Shape shape);
/* The shape of a summary: one value for each group, or just one. */
static inline Shape shape_of_summary(const Scope *scope) {
    return scope->groups ? SHAPE_GROUP : SHAPE_SINGLE;
}

Operand *operand_value(const Scope *scope, const Node *node, Value value);
/* Takes over the reference; NULL passes through. */
Operand *operand_column(const Scope *scope, const Node *node, Shape shape, Column *column);
/* A whole column of the scope's table, which outlasts the operand. */
Operand *operand_borrowing(const Scope *scope, const Node *node, const Column *column);

typedef struct {
    Kernel kernel;
    const void *detail; /* must last as long as the scope's arena */
    double cost;        /* nanoseconds for a row, if more than a simple operation's */
    Shape shape;        /* at least; the inputs may widen it */
} Operation;

/* A number computed cell by cell from numbers or dates. NULL if any input is. */
Operand *operand_apply(const Scope *scope, const Node *node, Operation operation, Operand *const *inputs,
                       size_t count);

/* The factor, without its unused levels if they are nearly all: for work that is done for each level. */
const Operand *operand_thinned(const Scope *scope, const Operand *factor);

/* A number for each level of a factor, and missing where it is. `numbers` lives in the scope's arena. */
Operand *operand_look_up(const Scope *scope, const Node *node, const Operand *factor, const double *numbers);

/* Each value's code among `levels`, as a number: -1 if it is not one of them. */
Operand *operand_places(const Scope *scope, const Operand *factor, const Levels *levels);

/* Its values in the given shape, which is no narrower than its own; kept in the scope's arena. */
Column *operand_compute(const Scope *scope, Operand *operand, Shape shape);

Operand *operand_refuse_type(const Scope *scope, const Operand *operand, const char *user);

/* Passes a number through; refuses anything else, naming `user` (an operator or a function). */
static inline Operand *operand_require_number(const Scope *scope, Operand *operand, const char *user) {
    return !operand || operand->type == TYPE_NUMBER ? operand : operand_refuse_type(scope, operand, user);
}

/* The literal NA, which goes with any type. */
static inline bool operand_is_na(const Operand *operand) {
    return operand->type == TYPE_NUMBER && operand->shape == SHAPE_SINGLE && isnan(operand->number);
}
