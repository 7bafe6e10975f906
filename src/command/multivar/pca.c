#include "multivar/pca.h"
#include "command/multivar/ordinations.h"

static bool run(Call *call) {
    bool standardised = option_choice(call, "matrix") == 0;
    const Table *data;
    Ordination *ordination = ordination_of_columns(call,
                                                   standardised ? "Principal components of the correlations"
                                                                : "Principal components of the covariances",
                                                   &data);
    return ordination &&
           pca(call->ctx, call->result->arena, data, standardised, option_dims(call), ordination) &&
           ordination_finish(call, ordination);
}

static const Option options[] = {
    {"matrix", OPTION_WORD, "give the columns equal weight, or leave them in their units",
     .words = "correlation|covariance"},
    DIMS_OPTION,
    {0},
};

const Command pca_command = {
    .name = "pca",
    .usage = "[COLUMNS]",
    .summary = "find principal components",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
