/* Choosing columns: `a b c`, `a:e`, `sp*`, `-id`. */
#pragma once

#include "lang/scope.h"

/* Positions in the scope's table, in the order asked for, each once. */
typedef struct {
    size_t *at;
    size_t count;
} Choice;

#define TYPE_BIT(type) (1U << (type))
enum {
    ANY_TYPE = TYPE_BIT(TYPE_NUMBER) | TYPE_BIT(TYPE_FACTOR) | TYPE_BIT(TYPE_DATE),
    NUMBERS_ONLY = TYPE_BIT(TYPE_NUMBER),
};

/* With no nodes, or only exclusions, it starts from all the columns whose type is in `suits`. A column of
 * another type that is asked for is refused, naming `user`. */
bool choice_resolve(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                    const char *user, Choice *choice);

/* The same as a table on the scope's rows, kept in its arena. Here an expression, such as log(x) or m$fitted,
 * may stand among the choices, and gives a column named as it was written. */
Table *choice_table(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                    const char *user);

typedef struct {
    const Node **at;
    size_t count;
} ChosenNodes;

/* What choice_table would evaluate: the name of each chosen column, and each expression as it is. */
bool choice_spell_out(const Scope *scope, const Node *const *nodes, size_t count, unsigned suits,
                      const char *user, ChosenNodes *chosen);

/* Whether the node is a range, a pattern or an exclusion, and so may stand for several columns. */
bool choice_is_plural(const Node *node);
