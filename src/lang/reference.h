/* Reaching into results: `m`, `m$aic`, `m$fitted`, `m$coefficients`, `m$coefficients["x", "se"]`. */
#pragma once

#include "lang/operand.h"

/* The result that a name (or a text) names. */
Result *reference_result(const Scope *scope, const Node *name);

/* A named table, or a result's table. */
Table *reference_table(const Scope *scope, const Node *node);

/* Whether `m$part` is a column aligned with a table's rows, or a table. */
bool reference_is_column(const Scope *scope, const Node *member);
bool reference_is_table(const Scope *scope, const Node *member);

Operand *reference_operand(const Scope *scope, const Node *node);

/* Everything that can follow `$`; the names are borrowed. */
GPtrArray *reference_parts(const Result *result);
