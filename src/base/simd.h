/* Vector code chosen at run time. */
#pragma once

/* A function marked VECTORISED is compiled for AVX-512, AVX2 and the baseline, and the loader picks one.
 * The compiler never reorders or fuses arithmetic here, so all three give the same bits. */
#if defined(HAVE_TARGET_CLONES) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* For the parts of such a function, which must be compiled within each of its forms, with their constants. */
#define INLINED static inline __attribute__((always_inline))

/* Whether the registers hold 32 vectors of LANES doubles. With AVX2 they hold a quarter as much. */
#ifdef __x86_64__
#define HAS_WIDE_VECTORS __builtin_cpu_supports("avx512f")
#else
#define HAS_WIDE_VECTORS 0
#endif

/* Sums are kept in this many interleaved parts, which is what lets them vectorise in a fixed order. */
enum { LANES = 8 };

/* The widest vector type to write by hand: on AVX2, the compiler takes a wider one apart through memory. */
enum { QUAD = 4 };
typedef double Quad __attribute__((vector_size(QUAD * sizeof(double)), aligned(8), may_alias));
