/* Inverts the moment generating function M along the vertical line through the saddle point of M(s)/s, where
 * the integrand hardly oscillates (Rice 1980), by the trapezoid rule after t = width × sinh(u). */
#include "numeric/quadratic_form.h"

#include "numeric/search.h"

#include <complex.h>
#include <glib.h>
#include <math.h>

typedef struct {
    const double *weights;
    size_t count;
    double least;
} Form;

/* Whether the point -x lies beyond the saddle point. */
static bool is_past_saddle(const void *data, double x) {
    const Form *form = data;
    if (1 + 2 * x * form->least <= 0)
        return true;
    double slope = 1 / x;
    for (size_t i = 0; i < form->count; i++)
        slope += form->weights[i] / (1 + 2 * x * form->weights[i]);
    return slope <= 0;
}

double quadratic_form_below_zero(const double *weights, size_t count) {
    enum { STEPS = 600 };
    const double step = 0.1;
    Form form = {weights, count, 0};
    for (size_t i = 0; i < count; i++)
        form.least = fmin(form.least, weights[i]);
    if (form.least == 0)
        return 0;
    double saddle = -least_passing(0, is_past_saddle, &form), curvature = 1 / (saddle * saddle), sum = 0;
    for (size_t i = 0; i < count; i++)
        curvature += 2 * pow(weights[i] / (1 - 2 * saddle * weights[i]), 2);
    double width = 1 / sqrt(curvature);
    for (int k = 0; k < STEPS; k++) {
        double complex s = saddle + I * width * sinh(k * step), log_moment = 0;
        for (size_t i = 0; i < count; i++)
            log_moment -= clog(1 - 2 * s * weights[i]) / 2;
        double complex term = cexp(log_moment) / -s * cosh(k * step);
        sum += creal(term) * (k ? 1 : 0.5);
        if (cabs(term) < 1e-17 * sum)
            break;
    }
    return fmin(sum * width * step / G_PI, 1);
}
