#include "stats/roc.h"

#include "numeric/sort.h"

bool scored_rank(Context *ctx, Arena *arena, ScoredRows *rows) {
    uint32_t *order = arena_array(ctx, arena, uint32_t, rows->scores->length);
    rows->order = order;
    return order && sort_order(ctx, rows->scores->numbers, rows->scores->length, order);
}

ScoreTie scored_next_tie(const ScoredRows *rows, size_t *position) {
    const double *scores = rows->scores->numbers;
    ScoreTie tie = {scores[rows->order[*position]]};
    do {
        size_t row = rows->order[*position];
        double trials = rows->weights ? rows->weights[row] : 1;
        tie.trials += trials;
        tie.successes += trials > 0 ? trials * rows->y[row] : 0;
    } while (++*position < rows->scores->length && scores[rows->order[*position]] == tie.score);
    return tie;
}

double roc_area(const ScoredRows *rows) {
    double successes = 0, failures = 0, concordant = 0;
    for (size_t position = 0; position < rows->scores->length;) {
        ScoreTie tie = scored_next_tie(rows, &position);
        concordant += tie.successes * (failures + (tie.trials - tie.successes) / 2);
        successes += tie.successes;
        failures += tie.trials - tie.successes;
    }
    return concordant / successes / failures;
}

/* From the counts at each score, rising, and then a 0, to the shares that lie above a falling threshold.
 * Returns their total. */
static double accumulate_from_top(Column *column) {
    double *counts = column->numbers;
    size_t last = column->length - 1;
    for (size_t i = 0; i < last - i; i++) {
        double low = counts[i];
        counts[i] = counts[last - i];
        counts[last - i] = low;
    }
    for (size_t i = 1; i <= last; i++)
        counts[i] += counts[i - 1];
    double total = counts[last];
    for (size_t i = 0; i <= last; i++)
        counts[i] /= total;
    return total;
}

bool roc_curve(Context *ctx, Arena *arena, const ScoredRows *rows, Roc *roc) {
    size_t length = rows->scores->length, count = 0;
    Column *across = column_keep(arena, column_new(ctx, TYPE_NUMBER, length + 1));
    Column *up = column_keep(arena, column_new(ctx, TYPE_NUMBER, length + 1));
    if (!across || !up)
        return false;
    for (size_t position = 0; position < length; count++) {
        ScoreTie tie = scored_next_tie(rows, &position);
        across->numbers[count] = tie.trials - tie.successes;
        up->numbers[count] = tie.successes;
    }
    across->numbers[count] = up->numbers[count] = 0;
    across->length = up->length = count + 1;
    double failures = accumulate_from_top(across), successes = accumulate_from_top(up);
    *roc = (Roc){across, up};
    return (successes > 0 && failures > 0) ||
           refuse(ctx, "an ROC curve needs both outcomes, but there are no %s; check the response",
                  successes > 0 ? "failures" : "successes");
}
