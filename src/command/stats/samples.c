#include "command/stats/samples.h"

#include "command/columns.h"
#include "frame/builder.h"
#include "frame/factor.h"

static bool refuse_form(const Call *call, SampleRules rules) {
    Span span = {call->arguments[0]->span.start, call->arguments[call->argument_count - 1]->span.end};
    return refuse_at(call->ctx, span, "`%s` cannot test these; give it %s", call->statement->command->name,
                     rules.forms);
}

/* The response and the groups of `y ~ g`. */
static Table *formula_columns(const Call *call, const Node *formula, SampleRules rules) {
    const char *command = call->statement->command->name;
    const Node *by = formula->children[formula->count - 1];
    if (call->argument_count > 1 || formula->count != 2 || rules.most_samples < 2 || node_is(by, OP_ADD) ||
        node_is(by, OP_MULTIPLY) || choice_is_plural(by)) {
        refuse_form(call, rules);
        return NULL;
    }
    if (rules.paired)
        return refuse_null_at(
            call->ctx, option_span(call, "paired"),
            "`paired` needs each pair on one row; write `%s a b, paired`, after `wide` if need be", command);
    Table *data = choice_table(&call->scope, formula->children, 1, NUMBERS_ONLY, command);
    if (data && data->count != 1) {
        refuse_form(call, rules);
        return NULL;
    }
    const Table *groups = data ? choice_table(&call->scope, &by, 1, ANY_TYPE, command) : NULL;
    return groups &&
                   table_add(call->ctx, data, table_name(groups, 0), factor_of(call->ctx, groups->columns[0]))
               ? data
               : NULL;
}

static bool split_by_group(const Call *call, SampleRules rules, Samples *samples) {
    const Table *data = samples->data;
    const Column *groups = column_keep(call->arena, factor_drop_unused(call->ctx, data->columns[1]));
    if (!groups)
        return false;
    size_t count = samples->count = (size_t)groups->levels->count;
    if (count == 1)
        return refuse(
            call->ctx,
            "`%s` has only the group `%s` in these rows, and none to compare it with; check any `if`",
            table_name(data, 1), levels_text(groups->levels, 0));
    if (count > rules.most_samples)
        return refuse(call->ctx, "`%s` has %zu groups, but `%s` compares two; choose them with `if`, %s",
                      table_name(data, 1), count, call->statement->command->name, rules.way_out);
    mem_auto size_t *next = factor_counts(call->ctx, groups);
    double *values = next ? arena_array(call->ctx, call->arena, double, data->rows) : NULL;
    if (!values || !(samples->each = arena_array(call->ctx, call->arena, Sample, count)))
        return false;
    for (size_t k = 0, start = 0; k < count; start += samples->each[k++].count) {
        samples->each[k] = (Sample){levels_text(groups->levels, (int32_t)k), values + start, next[k]};
        next[k] = start;
    }
    for (size_t row = 0; row < data->rows; row++)
        values[next[groups->codes[row]]++] = data->columns[0]->numbers[row];
    return true;
}

static bool take_differences(const Call *call, Samples *samples) {
    const Sample *pair = samples->each;
    const char *name = arena_printf(call->arena, "%s - %s", pair[0].name, pair[1].name);
    double *differences = arena_array(call->ctx, call->arena, double, pair->count);
    for (size_t i = 0; differences && i < pair->count; i++)
        if (isnan(differences[i] = pair[0].values[i] - pair[1].values[i]))
            return refuse(call->ctx,
                          "`%s` is undefined where both are infinite; leave such rows out with `if`", name);
    samples->each[0] = (Sample){name, differences, pair->count};
    samples->count = 1;
    return differences;
}

bool samples_read(Call *call, SampleRules rules, const Column *extra, Samples *samples) {
    const Node *first = call->arguments[0];
    bool grouped = (first->kind == NODE_UNARY || first->kind == NODE_BINARY) && first->op == OP_TILDE;
    Table *chosen = grouped ? formula_columns(call, first, rules) : call_columns(call, NUMBERS_ONLY);
    if (!chosen)
        return false;
    size_t count = chosen->count;
    if (count == 0 || count > MIN(rules.most_samples, 2) || (rules.paired && count == 1))
        return refuse_form(call, rules);
    const Table *data =
        !extra || table_add(call->ctx, chosen, "cdf", column_ref(extra)) ? complete_rows(call, chosen) : NULL;
    if (!data || (rules.needs_finite && !require_finite(call, data)))
        return false;
    *samples = (Samples){.data = data, .count = count, .subject = table_name(data, 0)};
    samples->design = grouped        ? DESIGN_GROUPS
                      : rules.paired ? DESIGN_PAIRED
                      : count == 2   ? DESIGN_COLUMNS
                                     : DESIGN_ONE;
    if (count == 2)
        samples->subject = arena_printf(call->arena, "%s %s %s", table_name(data, 0), grouped ? "by" : "and",
                                        table_name(data, 1));
    if (data->rows == 0)
        return refuse(call->ctx, "no row is left for a test of %s; check `if`, and the missing values",
                      samples->subject);
    result_number(call->result, "n", (double)data->rows);
    if (grouped)
        return split_by_group(call, rules, samples);
    samples->each = arena_make(call->arena, Sample, count);
    for (size_t k = 0; k < count; k++)
        samples->each[k] = (Sample){table_name(data, k), data->columns[k]->numbers, data->rows};
    return !rules.paired || take_differences(call, samples);
}

const char *samples_mention(const Call *call, const Samples *samples, size_t index) {
    if (samples->design != DESIGN_GROUPS)
        return arena_printf(call->arena, "`%s`", samples->each[index].name);
    return arena_printf(call->arena, "`%s` where `%s` is `%s`", table_name(samples->data, 0),
                        table_name(samples->data, 1), samples->each[index].name);
}

const char *samples_both(const Call *call, const Samples *samples, const char *link) {
    const Sample *each = samples->each;
    const char *noun =
        samples->design == DESIGN_GROUPS && number_parse(each->name, &(double){0}) ? "group " : "";
    return arena_printf(call->arena, "%s%s %s %s%s", noun, each[0].name, link, noun, each[1].name);
}

bool samples_show_quartiles(Call *call, const Samples *samples, const double *mean_ranks) {
    static const double probabilities[] = {0.25, 0.5, 0.75};
    g_autoptr(Builder) rows = builder_new(call->ctx, mean_ranks ? "group:text n q1 median q3 mean_rank"
                                                                : "group:text n q1 median q3");
    mem_auto double *scratch = mem_new(call->ctx, double, samples->data->rows);
    for (size_t k = 0; scratch && k < samples->count; k++) {
        Sample sample = samples->each[k];
        double quartiles[3];
        quantiles_in_place(memcpy(scratch, sample.values, sample.count * sizeof *scratch), sample.count,
                           probabilities, 3, quartiles);
        builder_text(rows, sample.name);
        builder_numbers(rows, (double)sample.count, quartiles[0], quartiles[1], quartiles[2]);
        if (mean_ranks)
            builder_numbers(rows, mean_ranks[k]);
    }
    TableStyle style = {.headings = "group=,mean_rank=mean rank", .own_units = true};
    return scratch && result_show_table(call->result, "groups", builder_finish(rows), style);
}

bool hypothesis_read(const Call *call, Hypothesis *hypothesis) {
    *hypothesis = (Hypothesis){option_number(call, "mu"), (Alternative)option_choice(call, "alternative"),
                               option_number(call, "level")};
    return isfinite(hypothesis->null_value) ||
           refuse_at(call->ctx, option_span(call, "mu"), "`mu` is infinite; give a finite number");
}

void hypothesis_say(Call *call, Hypothesis hypothesis, const char *what) {
    static const char *const relations[] = {"differs from", "is less than", "is greater than"};
    result_say(call->result, "Tests whether %s %s %s.", what, relations[hypothesis.alternative],
               NUMBER(hypothesis.null_value));
}

void show_estimate(Call *call, const char *label, Hypothesis hypothesis, TestOutcome outcome) {
    Result *result = call->result;
    result_number(result, "estimate", outcome.estimate);
    result_number(result, "lower", outcome.lower);
    result_number(result, "upper", outcome.upper);
    result_show_values(result,
                       arena_printf(result->arena, "%s = {estimate}, %s%% interval {lower} to {upper}", label,
                                    NUMBER(100 * hypothesis.level)));
}
