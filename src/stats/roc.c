#include "stats/roc.h"

#include "numeric/sort.h"

bool roc_curve(Context *ctx, Arena *arena, const Column *scores, const double *y, const double *weights,
               Roc *roc) {
    size_t rows = scores->length;
    mem_auto uint32_t *order = mem_new(ctx, uint32_t, rows);
    *roc = (Roc){column_keep(arena, column_new(ctx, TYPE_NUMBER, rows + 1)),
                 column_keep(arena, column_new(ctx, TYPE_NUMBER, rows + 1)), 0};
    if (!order || !roc->false_positive || !roc->true_positive ||
        !sort_order(ctx, scores->numbers, rows, order))
        return false;
    double *across = roc->false_positive->numbers;
    double *up = roc->true_positive->numbers;
    double failures = across[0] = 0;
    double successes = up[0] = 0;
    size_t count = 1;
    for (size_t rank = rows; rank-- > 0;) {
        size_t row = order[rank];
        double trials = weights ? weights[row] : 1;
        successes += trials * y[row];
        failures += trials * (1 - y[row]);
        if (rank > 0 && scores->numbers[order[rank - 1]] == scores->numbers[row])
            continue;
        roc->area += (failures - across[count - 1]) * (successes + up[count - 1]) / 2;
        across[count] = failures;
        up[count++] = successes;
    }
    if (successes == 0 || failures == 0)
        return refuse(ctx, "an ROC curve needs both outcomes, but there are no %s; check the response",
                      successes == 0 ? "successes" : "failures");
    for (size_t i = 0; i < count; i++) {
        across[i] /= failures;
        up[i] /= successes;
    }
    roc->false_positive->length = roc->true_positive->length = count;
    roc->area /= successes * failures;
    return true;
}
