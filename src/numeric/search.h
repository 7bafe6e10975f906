/* Searching the doubles themselves. */
#pragma once

#include <stdbool.h>

/* The least x, from `low` to infinity, that passes a test which all larger ones pass too. It is exact at any
 * scale, and tries at most 64 values. */
double least_passing(double low, bool (*passes)(const void *data, double x), const void *data);
