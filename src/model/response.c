#include "model/response.h"

static bool refuse_value(Context *ctx, const ModelFrame *frame, size_t part, size_t row, const char *rule) {
    const Variable *variable = &frame->response;
    return refuse_at(ctx, variable->span, "`%s` is %s in row %u, but %s",
                     variable->labels ? variable->labels[part] : variable->name,
                     NUMBER(variable->columns[part]->numbers[row]), rows_at(frame->rows, row) + 1, rule);
}

static bool is_whole(double value) {
    return fabs(value - nearbyint(value)) <= 1e-9 * MAX(1, fabs(value));
}

static bool read_factor(Context *ctx, Arena *arena, const ModelFrame *frame, const char *success,
                        Response *response) {
    const Variable *variable = &frame->response;
    const Column *factor = variable->columns[0];
    if (factor->levels->count != 2)
        return refuse_at(ctx, variable->span,
                         "a binomial response has two levels, but `%s` has %d in the rows of the fit; %s",
                         variable->name, factor->levels->count,
                         factor->levels->count > 2
                             ? arena_printf(arena, "compare with one, as in (%s == \"%s\") ~ ...",
                                            variable->name, levels_text(factor->levels, 0))
                             : "check any `if`");
    int32_t code = success ? levels_require(ctx, factor->levels, success, variable->name, "level") : 1;
    double *y = code == NO_LEVEL ? NULL : arena_array(ctx, arena, double, frame->count);
    if (!y)
        return false;
    for (size_t row = 0; row < frame->count; row++)
        y[row] = factor->codes[row] == code;
    *response = (Response){y,
                           response->weights,
                           NULL,
                           levels_text(factor->levels, code),
                           levels_text(factor->levels, 1 - code),
                           true};
    return true;
}

static bool read_counts(Context *ctx, Arena *arena, const ModelFrame *frame, const Family *family,
                        Response *response) {
    double *y = arena_array(ctx, arena, double, 3 * frame->count);
    if (!y)
        return false;
    double *trials = y + frame->count, *weights = trials + frame->count;
    for (size_t row = 0; row < frame->count; row++) {
        for (size_t part = 0; part < 2; part++) {
            double count = frame->response.columns[part]->numbers[row];
            if (count < 0 || (!family->quasi && !is_whole(count)))
                return refuse_value(
                    ctx, frame, part, row,
                    count < 0 ? "counts cannot be negative; cbind() takes the successes and the failures"
                              : "counts are whole numbers; family=quasibinomial takes fractions");
            trials[row] += count;
        }
        y[row] = trials[row] > 0 ? frame->response.columns[0]->numbers[row] / trials[row] : 0;
        weights[row] = trials[row] * response_weight(response, row);
    }
    *response = (Response){y, weights, trials, .binary = false};
    return true;
}

static bool check_numbers(Context *ctx, const ModelFrame *frame, const Family *family, Response *response) {
    const double *y = response->y;
    response->binary = family->support == SUPPORT_PROPORTION;
    for (size_t row = 0; family->support != SUPPORT_REAL && row < frame->count; row++) {
        const char *rule = NULL;
        if (family->support == SUPPORT_POSITIVE && y[row] <= 0)
            rule =
                "this family needs a response above zero; choose another, or leave such rows out with `if`";
        else if (family->support == SUPPORT_COUNT && y[row] < 0)
            rule = "counts cannot be negative; choose another family";
        else if (family->support == SUPPORT_COUNT && !family->quasi &&
                 y[row] != (double)(int64_t)MIN(y[row], 0x1p62) && !is_whole(y[row]))
            rule = "counts are whole numbers; family=quasipoisson takes fractions, and offset(log(exposure)) "
                   "makes a rate";
        else if (family->support == SUPPORT_PROPORTION && (y[row] < 0 || y[row] > 1))
            rule = "a binomial response is from 0 to 1; for counts, write cbind(successes, failures) ~ ...";
        else if (family->support == SUPPORT_PROPORTION && y[row] * (1 - y[row]) != 0) {
            response->binary = false;
            if (!family->quasi && !response->weights)
                rule = "a proportion needs its number of trials; give that as weights=, or use "
                       "family=quasibinomial";
        }
        if (rule)
            return refuse_value(ctx, frame, 0, row, rule);
    }
    return true;
}

bool response_read(Context *ctx, Arena *arena, const ModelFrame *frame, const Family *family,
                   const char *success, Response *response) {
    const Variable *variable = &frame->response;
    if (variable->width == 0)
        return refuse(ctx, "the formula has no response; write one before the `~`");
    bool proportion = family->support == SUPPORT_PROPORTION;
    *response = (Response){.y = variable->columns[0]->numbers, .weights = frame_weights(frame)};
    if (success && !(proportion && variable_is_factor(variable)))
        return refuse(ctx, "`success` names a level of a factor response under family=binomial; remove it");
    if (variable_is_factor(variable))
        return proportion ? read_factor(ctx, arena, frame, success, response)
                          : refuse_at(ctx, variable->span,
                                      "the response `%s` is a factor, but this model needs numbers; for two "
                                      "levels, use `glm` with family=binomial",
                                      variable->name);
    if (proportion && variable->width == 2)
        return read_counts(ctx, arena, frame, family, response);
    if (variable->width > 1)
        return refuse_at(
            ctx, variable->span,
            "the response `%s` has %zu columns; give one, or successes and failures under family=binomial",
            variable->name, variable->width);
    return check_numbers(ctx, frame, family, response);
}
