/* The functions of expressions. Each file under functions/ holds a table of them. */
#pragma once

#include "lang/operand.h"

enum { MOST_PARAMETERS = 6 };

typedef struct Function Function;

typedef struct {
    const Scope *scope;
    const Function *function;
    const Node *node;
    /* By parameter, NULL where not given. A variadic function finds only its named parameters here. */
    const Node *arguments[MOST_PARAMETERS];
} FunctionCall;

struct Function {
    const char *name;
    Operand *(*bind)(const FunctionCall *call);
    const char *parameters[MOST_PARAMETERS];
    size_t required;
    bool variadic; /* takes any number of arguments, `required` or more, before its named parameters */
    bool one_for_all_rows; /* a summary: a formula keeps its value from the fit */
    unsigned chooses;      /* if its arguments choose columns, the types that suit: see choice.h */
    const void *detail;
    const char *worded; /* the parameter, if any, for which a bare word stands for itself */
};

/* All the functions in turn; NULL past the last. */
const Function *function_at(size_t index);
const Function *function_find(const char *name);

Operand *function_call(const Scope *scope, const Node *node);

/* Matches a call's arguments to parameters, by name and then by position. */
bool function_match(const Scope *scope, const Node *node, const Function *function, const Node **arguments);

/* The argument as a number operand, or `fallback` if it was not given. */
Operand *function_number(const FunctionCall *call, size_t index, double fallback);

/* Sets `flag` from the argument, if that was given. */
bool function_flag(const FunctionCall *call, size_t index, bool *flag);

/* The argument's value on each row, for a function of the whole column. Dates pass if `dates` is set. */
Column *function_column(const FunctionCall *call, size_t index, bool dates);

/* Each ends in {0}. */
extern const Function math_functions[], logic_functions[], summary_functions[], convert_functions[],
    sequence_functions[], random_functions[], distribution_functions[], text_functions[], across_functions[],
    cut_functions[];
