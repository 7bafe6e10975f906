/* What a result means, in plain sentences. A kind of result brings its own through ResultKind.explain, with
 * the phrases here, so that all speak alike. They claim no cause, and never that a large p shows no effect.
 */
#pragma once

#include "frame/builder.h"
#include "result/result.h"

struct Explanation {
    Context *ctx;
    Arena *arena; /* holds the phrases */
    Result *result;
    Builder *sentences;
    const char *topic;
    bool topic_shown;
};

/* Gives `result` the sentences of `subject`'s kind, printed and as the table `sentences`: topic text. */
bool explanation_report(Context *ctx, const Result *subject, Result *result);

/* A topic is shown with its first paragraph, so one with none leaves no trace. */
void explain_topic(Explanation *out, const char *topic);
/* One paragraph. */
void explain_say(Explanation *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Its first heading, which says what was done. */
const char *explain_heading(const Result *subject);
/* NaN if the result has no such value, or the table no such column. */
double explain_value(const Result *subject, const char *name);
double explain_cell(const Table *table, const char *column, size_t row);
const char *explain_label(Explanation *out, const Table *table, size_t column, size_t row);

#define phrase(out, ...) ((const char *)arena_printf((out)->arena, __VA_ARGS__))

/* To three digits. */
const char *phrase_number(Explanation *out, double value);
/* To three digits, or as many more as tell apart numbers that differ by `gap`. */
const char *phrase_apart(Explanation *out, double value, double gap);
/* "12%", for 0.12. A share short of the whole is never "100%". */
const char *phrase_percent(Explanation *out, double share);
/* "a, b and c", cut short when it is long. */
const char *phrase_list(Explanation *out, const char *const *items, size_t count);
/* "p = 0.012" */
const char *phrase_p(Explanation *out, double p);
/* From "very strong evidence" to "no clear evidence". */
const char *phrase_evidence(double p);

typedef struct {
    double value, lower, upper; /* an end may be infinite */
    double level;
} Interval;

/* "95% interval 3.1 to 4.8" */
const char *phrase_interval(Explanation *out, Interval interval);

typedef struct {
    const char *size;   /* "3.9 higher", "12% lower", "2.5 times as high" */
    const char *detail; /* "95% interval 3.1 to 4.8" */
    bool uncertain;     /* the interval holds no change */
} Change;

Change phrase_difference(Explanation *out, Interval difference);
/* From the logarithm of a ratio. With a `name`, the detail gives the ratio; without, percentages. */
Change phrase_ratio(Explanation *out, Interval log_ratio, const char *name);

/* "There is strong evidence that `claim` (p = 0.003).", with the caution that a large p needs. */
void explain_evidence(Explanation *out, double p, const char *claim);
/* That an association is not a cause. */
void explain_no_cause(Explanation *out);
