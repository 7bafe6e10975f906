#include "stats/shape.h"

#include "numeric/grouped.h"

SampleShape shape_of(Sample sample) {
    ArraySummary summary = array_summary(sample.values, sample.count);
    double n = (double)sample.count, squares = 0, cubes = 0, fourths = 0;
    for (size_t i = 0; i < sample.count; i++) {
        double z = (sample.values[i] - summary.mean) / summary.sd;
        squares += z * z;
        cubes += z * z * z;
        fourths += z * z * z * z;
    }
    return (SampleShape){cubes / n / pow(squares / n, 1.5), n * fourths / (squares * squares) - 3};
}

const char *shape_words(SampleShape shape) {
    if (fabs(shape.skewness) > 0.5)
        return shape.skewness > 0 ? "skewed to the right" : "skewed to the left";
    return shape.kurtosis > 1      ? "heavy-tailed, with some far from the rest"
           : shape.kurtosis < -0.8 ? "short-tailed"
                                   : NULL;
}
