/* A matrix of thousands of columns needs millions of p-values, which would take longer than the correlations.
 * But with w^2 = -df log(1 - r^2), the product p exp(w^2 / 2) varies slowly and smoothly with w, so short
 * pieces of Chebyshev series give it to 12 digits. */
#include "stats/correlation_test.h"

#include "numeric/distributions.h"

#include <gsl/gsl_chebyshev.h>
#include <math.h>

enum { LARGEST_W = 36, PIECES_PER_UNIT = 16, PIECES = LARGEST_W * PIECES_PER_UNIT, ORDER = 6 };

struct CorrelationTest {
    double df;
    gsl_cheb_series *pieces[PIECES];
};

static double scaled_p(double w, void *df_pointer) {
    double df = *(double *)df_pointer;
    return t_two_sided(sqrt(df * expm1(w * w / df)), df) * exp(w * w / 2);
}

const CorrelationTest *correlation_test_new(Arena *arena, double n) {
    if (n < 5)
        return NULL;
    CorrelationTest *test = arena_make(arena, CorrelationTest, 1);
    test->df = n - 2;
    for (int k = 0; k < PIECES; k++) {
        test->pieces[k] = arena_own(arena, gsl_cheb_alloc(ORDER), gsl_cheb_free);
        gsl_cheb_init(test->pieces[k], &(gsl_function){scaled_p, &test->df}, (double)k / PIECES_PER_UNIT,
                      (k + 1.0) / PIECES_PER_UNIT);
    }
    return test;
}

double correlation_p(const CorrelationTest *prepared, double r, double n) {
    double df = n - 2, unexplained = (1 - r) * (1 + r);
    if (prepared) {
        double squared = -df * (fabs(r) < 0.5 ? log1p(-r * r) : log(unexplained)), w = sqrt(squared);
        if (w < LARGEST_W)
            return MIN(gsl_cheb_eval(prepared->pieces[(int)(w * PIECES_PER_UNIT)], w) * exp(-squared / 2), 1);
    }
    return t_two_sided(r * sqrt(df / unexplained), df);
}
