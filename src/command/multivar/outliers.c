#include "multivar/outliers.h"
#include "command/multivar/ordinations.h"
#include "multivar/explain_tests.h"

static bool run(Call *call) {
    call->result->kind = &outliers_kind;
    const Table *data;
    const Ordination *chosen = ordination_of_columns(call, "Mahalanobis distances from the centroid", &data);
    return chosen && outliers_report(call->ctx, data, chosen->source, chosen->rows, call->result);
}

const Command outliers_command = {
    .name = "outliers",
    .usage = "[COLUMNS]",
    .summary = "find the rows that lie far from the rest, by Mahalanobis distance",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | EACH_GROUP,
    .takes = TAKES_COLUMNS,
    .run = run,
};
