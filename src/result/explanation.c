#include "result/explanation.h"

#include "base/text.h"

bool explanation_report(Context *ctx, const Result *subject, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Builder) sentences = builder_new(ctx, "topic:text text:text");
    Explanation out = {ctx, arena, result, sentences};
    return subject->kind->explain(&out, subject) &&
           result_table(result, "sentences", builder_finish(sentences));
}

void explain_topic(Explanation *out, const char *topic) {
    out->topic = topic;
    out->topic_shown = false;
}

void explain_say(Explanation *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(out->arena, format, arguments);
    va_end(arguments);
    if (!out->topic_shown)
        result_heading(out->result, "%s", out->topic);
    out->topic_shown = true;
    result_say(out->result, "%s", text);
    builder_text(out->sentences, out->topic);
    builder_text(out->sentences, text);
}

const char *explain_heading(const Result *subject) {
    return result_first_heading(subject, subject->command);
}

double explain_value(const Result *subject, const char *name) {
    const Value *value = result_find_value(subject, name);
    return value ? value->number : NAN;
}

double explain_cell(const Table *table, const char *column, size_t row) {
    const Column *cells = table_column(table, column);
    return cells ? column_value(cells, row).number : NAN;
}

const char *explain_label(Explanation *out, const Table *table, size_t column, size_t row) {
    return arena_text(out->arena, value_label(column_value(table->columns[column], row), &(NumberText){0}));
}

const char *phrase_number(Explanation *out, double value) {
    return phrase_apart(out, value, 0);
}

const char *phrase_apart(Explanation *out, double value, double gap) {
    double needed = 2 + floor(log10(fabs(value))) - floor(log10(fabs(gap)));
    return arena_text(out->arena, ROUNDED(value, isfinite(needed) ? (int)CLAMP(needed, 3, 10) : 3));
}

const char *phrase_percent(Explanation *out, double share) {
    double size = fabs(share), percent = 100 * share;
    if (size > 0.99 && size < 1)
        return size > 0.9995 ? "over 99.9%" : phrase(out, "%.1f%%", percent);
    return size >= 0.0995 ? phrase(out, "%.0f%%", percent) : phrase(out, "%s%%", ROUNDED(percent, 2));
}

const char *phrase_list(Explanation *out, const char *const *items, size_t count) {
    return arena_own(out->arena, text_list(items, count, "", "and"), g_free);
}

const char *phrase_p(Explanation *out, double p) {
    if (p < 1e-4)
        return "p < 0.0001";
    /* Rounding must not carry it across the usual line. */
    return phrase(out, "p = %s",
                  number_fixed(&(NumberText){0}, p,
                               p < 0.01 || fabs(p - 0.05) < 0.001 ? 4
                               : p < 0.1                          ? 3
                                                                  : 2));
}

const char *phrase_evidence(double p) {
    return p < 0.001  ? "very strong evidence"
           : p < 0.01 ? "strong evidence"
           : p < 0.05 ? "some evidence"
           : p < 0.1  ? "only weak evidence"
                      : "no clear evidence";
}

static const char *interval_of(Explanation *out, double level, const char *from, const char *to) {
    return phrase(out, "%s%% interval %s to %s", NUMBER(100 * level), from, to);
}

const char *phrase_interval(Explanation *out, Interval interval) {
    double width = interval.upper - interval.lower;
    if (isnan(width))
        return "no interval";
    if (isfinite(interval.lower) != isfinite(interval.upper))
        return phrase(out, "%s%% interval: %s or %s", NUMBER(100 * interval.level),
                      phrase_number(out, isfinite(interval.lower) ? interval.lower : interval.upper),
                      isfinite(interval.lower) ? "more" : "less");
    return interval_of(out, interval.level, phrase_apart(out, interval.lower, width),
                       phrase_apart(out, interval.upper, width));
}

static const char *direction(double value) {
    return value < 0 ? "lower" : "higher";
}

static bool holds_zero(Interval interval) {
    return interval.lower <= 0 && interval.upper >= 0;
}

Change phrase_difference(Explanation *out, Interval difference) {
    double lower = difference.lower, upper = difference.upper, width = upper - lower;
    Change change = {difference.value == 0
                         ? "no higher"
                         : phrase(out, "%s %s", phrase_apart(out, fabs(difference.value), width),
                                  direction(difference.value)),
                     phrase_interval(out, difference), holds_zero(difference)};
    if (upper < 0)
        change.detail =
            phrase(out, "%s lower", phrase_interval(out, (Interval){0, -upper, -lower, difference.level}));
    else if (change.uncertain)
        change.detail = interval_of(
            out, difference.level,
            isinf(lower) ? "any amount lower" : phrase(out, "%s lower", phrase_number(out, -lower)),
            isinf(upper) ? "any amount higher" : phrase(out, "%s higher", phrase_number(out, upper)));
    return change;
}

/* With the digits to tell it from 1, and from the other end of an interval that is `width` wide on the log
 * scale. */
static const char *ratio_itself(Explanation *out, double logarithm, double width) {
    return phrase_apart(out, exp(logarithm), exp(logarithm) * fmin(width, fmax(10 * fabs(logarithm), 1e-4)));
}

static const char *ratio_percent(Explanation *out, double logarithm, double width) {
    double share = fmin(fabs(expm1(logarithm)), 1 - 1e-9 * (logarithm < 0)), gap = exp(logarithm) * width;
    return gap < share / 10 && share < 0.99 ? phrase(out, "%s%%", phrase_apart(out, 100 * share, 100 * gap))
                                            : phrase_percent(out, share);
}

static const char *ratio_size(Explanation *out, double logarithm, double width) {
    return logarithm >= G_LN2
               ? phrase(out, "%s times as high", ratio_itself(out, logarithm, width))
               : phrase(out, "%s %s", ratio_percent(out, logarithm, width), direction(logarithm));
}

Change phrase_ratio(Explanation *out, Interval log_ratio, const char *name) {
    double value = log_ratio.value, lower = log_ratio.lower, upper = log_ratio.upper, width = upper - lower;
    Change change = {
        fabs(value) < 1e-12 ? "no higher" : ratio_size(out, value, width),
        interval_of(out, log_ratio.level, ratio_itself(out, lower, width), ratio_itself(out, upper, width)),
        holds_zero(log_ratio)};
    if (value >= G_LN2)
        return change;
    if (name)
        change.detail = phrase(out, "%s %s, %s", name, ratio_itself(out, value, width), change.detail);
    else if (change.uncertain || upper >= G_LN2)
        change.detail =
            interval_of(out, log_ratio.level, ratio_size(out, lower, width), ratio_size(out, upper, width));
    else
        change.detail =
            interval_of(out, log_ratio.level, ratio_percent(out, upper < 0 ? upper : lower, width),
                        ratio_size(out, upper < 0 ? lower : upper, width));
    return change;
}

void explain_evidence(Explanation *out, double p, const char *claim) {
    if (isnan(p))
        explain_say(out, "The data allow no test of whether %s.", claim);
    else
        explain_say(out, "There is %s that %s (%s).%s", phrase_evidence(p), claim, phrase_p(out, p),
                    p < 0.05 ? ""
                             : " That does not show the opposite, only that these data cannot settle it.");
}

void explain_no_cause(Explanation *out) {
    explain_say(out, "This describes association. Whether one thing causes another depends on how the data "
                     "were gathered, as by random assignment, and the numbers alone cannot say.");
}
