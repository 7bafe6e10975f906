/* Numbers as text, alike in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Room for any number or date that this module or date.h writes. */
typedef struct {
    char text[48];
} NumberText;

enum { LONGEST_NUMBER = 24 }; /* -2.2250738585072014e-308 */

/* Text that reads back as the same double, and but for a few powers of two the shortest that does: 0.1, 12,
 * 1e-07, 1e+15, Inf, NA. Zero has no sign. */
const char *number_exact(NumberText *out, double value);
/* The same, with no NUL, returning its end. It may use as much room as a NumberText has. */
char *number_append(char *at, double value);

/* As a label: 15 significant digits, so that 0.1 + 0.2 is 0.3. */
const char *number_label(NumberText *out, double value);

/* For reading: `digits` significant ones, whole numbers in full, an exponent only at the extremes. */
const char *number_rounded(NumberText *out, double value, int digits);

/* With exactly this many decimals, and never "-0.00". Last bits do not tip a short midpoint. */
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
