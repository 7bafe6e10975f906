/* Vector code chosen at run time. */
#pragma once

/* A function marked VECTORISED is compiled for AVX-512, AVX2 and the baseline, and the loader picks one.
 * The compiler never reorders or fuses arithmetic here, so all three give the same bits. */
#if defined(HAVE_TARGET_CLONES) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* Sums are kept in this many interleaved parts, which is what lets them vectorise in a fixed order. */
enum { LANES = 8 };
