/* With this included, a vectorised loop calls glibc's vector exp and log, where there are such. They are
 * within four units in the last place, so a value may differ that much between two positions of an array. */
#pragma once

#include <math.h>

#if defined(HAVE_LIBMVEC) && defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
#endif
