#include "model/satterthwaite.h"

#include "numeric/linalg.h"

double satterthwaite_df(const Model *model, const double *v, size_t stride) {
    const Satterthwaite *of = model->satterthwaite;
    size_t rank = model->rank;
    double length = linalg_norm(v, rank, stride), spread = 2 / of->scale_df;
    g_autofree double *unit = g_new(double, rank);
    for (size_t j = 0; j < rank; j++)
        unit[j] = v[j * stride] / length;
    for (size_t k = 0; length > 0 && k < of->count; k++) {
        double change = 0;
        for (size_t j = 0; j < rank; j++) {
            const double *column = of->changes + (k * rank + j) * rank;
            change += unit[j] * (2 * shifted_dot(column, 0, unit, j) + column[j] * unit[j]);
        }
        spread += change * change;
    }
    return 2 / spread;
}

/* It matches the mean of F, which has none if any part has 2 df or fewer. */
double satterthwaite_joint_df(const double *dfs, size_t count) {
    double excess = 0, mean = 0, least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        excess += 2 / (dfs[i] - 2);
        mean += dfs[i] / (double)count;
        least = fmin(least, dfs[i]);
    }
    return least > 2 ? 2 + 2 * (double)count / excess : fmin(mean, 2);
}
