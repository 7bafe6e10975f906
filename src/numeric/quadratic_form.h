/* The distribution of a weighted sum of independent χ² values, each of one df. */
#pragma once

#include <stddef.h>

/* The chance that it is below zero, with its digits kept far into that tail. */
double quadratic_form_below_zero(const double *weights, size_t count);
