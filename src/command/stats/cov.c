#include "command/stats/matrices.h"

static bool run(Call *call) {
    bool sscp = option_flag(call, "sscp");
    Association association = {.kind = sscp ? COMOMENT_SUM : COMOMENT_COVARIANCE};
    double determinant, log_size, trace = 0;
    Result *result = call->result;
    if (!matrix_compute(call, sscp ? "Sums of squares and products about the means" : "Covariances",
                        &association) ||
        !association_determinant(call->ctx, &association, &determinant, &log_size) ||
        !result_show_table(result, "matrix", association_matrix(call->ctx, &association), MATRIX_STYLE))
        return false;
    for (size_t at = 0; at < association.matrix->length; at += association.data->count + 1)
        trace += association.matrix->numbers[at];
    result_number(result, "determinant", determinant);
    result_number(result, "log_determinant", signbit(determinant) ? NAN : log_size);
    result_number(result, "trace", trace);
    if (isinf(trace))
        result_note(result, "A variance is too large to hold; divide its column by a power of ten first.");
    bool out_of_range = isfinite(log_size) && !isnormal(determinant);
    result_show_values(result, out_of_range ? "n = {n}, log determinant = {log_determinant}, trace = {trace}"
                                            : "n = {n}, determinant = {determinant}, trace = {trace}");
    return true;
}

static const Option options[] = {
    {"sscp", OPTION_FLAG, .summary = "sums of squares and products, not divided by n - 1"},
    MISSING_OPTION,
    {0},
};

const Command cov_command = {
    .name = "cov",
    .usage = "[COLUMNS]",
    .summary = "give the matrix of variances and covariances",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
