/* Numbers as text, alike in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Room for any number or date that this module or date.h writes. */
typedef struct {
    char text[48];
} NumberText;

/* Short text that reads back as the same double: 0.1, 12, 1e-07, Inf, NA. */
const char *number_exact(NumberText *out, double value);

/* As a label: 15 significant digits, so that 0.1 + 0.2 is 0.3. */
const char *number_label(NumberText *out, double value);

/* For reading: `digits` significant ones, whole numbers in full, an exponent only at the extremes. */
const char *number_rounded(NumberText *out, double value, int digits);

/* With exactly this many decimals, and never "-0.00". */
const char *number_fixed(NumberText *out, double value, int decimals);

/* A p-value: four decimals, or "<0.0001"; never 0. More `digits` than four give more decimals. */
const char *number_p(NumberText *out, double p, int digits);

/* The decimals that show `value` to `digits` significant digits, trailing zeros not counted. */
int number_decimals(double value, int digits);

/* Reads a whole text as one decimal number, or Inf or -Inf; spaces round it are allowed. */
bool number_parse(const char *text, double *value);

/* In a printf argument list: `refuse(ctx, "%s is too large", NUMBER(x))`. */
#define NUMBER(value) number_label(&(NumberText){0}, value)
#define ROUNDED(value, digits) number_rounded(&(NumberText){0}, value, digits)
