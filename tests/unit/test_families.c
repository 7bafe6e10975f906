#include "support/support.h"

#include "model/family.h"

#include <math.h>

/* Simulated p values rest on these draws. The variances and skewnesses are the textbook's, for the mean of
 * `weight` rows. */
static void draws_have_the_moments_of_their_family(void **state) {
    (void)state;
    enum { DRAWS = 200000 };
    const double mean = 0.4, weight = 3, theta = 0.8, dispersion = 0.5, rate = mean / theta;
    const struct {
        const char *name;
        double variance, third_cumulant; /* at a weight of 1 */
    } known[] = {
        {"gaussian", dispersion, 0},
        {"binomial", mean * (1 - mean), mean * (1 - mean) * (1 - 2 * mean)},
        {"poisson", mean, mean},
        {"negbin", mean * (1 + rate), mean * (1 + rate) * (1 + 2 * rate)},
        {"gamma", dispersion * pow(mean, 2), 2 * pow(dispersion, 2) * pow(mean, 3)},
        {"inverse_gaussian", dispersion * pow(mean, 3), 3 * pow(dispersion, 2) * pow(mean, 5)},
    };
    Observation row = {.weight = weight, .fitted = mean_of(mean), .theta = theta, .dispersion = dispersion};
    for (size_t k = 0; k < G_N_ELEMENTS(known); k++) {
        const Family *family = family_named(known[k].name);
        Random random = random_stream(1, k);
        double sd = sqrt(known[k].variance / weight), moments[3] = {0};
        for (int i = 0; i < DRAWS; i++) {
            double z = (family->draw(&random, &row) - mean) / sd;
            moments[0] += z / DRAWS;
            moments[1] += z * z / DRAWS;
            moments[2] += z * z * z / DRAWS;
        }
        assert_close(moments[0], 0, 0.01);
        assert_close(moments[1], 1, 0.02);
        assert_close(moments[2] - known[k].third_cumulant / pow(weight, 2) / pow(sd, 3), 0, 0.08);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(draws_have_the_moments_of_their_family)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
