/* What the simple tests share: reading their samples from the arguments, and reporting. */
#pragma once

#include "command/call.h"
#include "stats/test.h"

typedef enum {
    DESIGN_ONE,     /* y */
    DESIGN_PAIRED,  /* a b, paired: one sample, of the differences */
    DESIGN_COLUMNS, /* a b */
    DESIGN_GROUPS,  /* y ~ g */
} SampleDesign;

typedef struct {
    SampleDesign design;
    const char *subject; /* "y", "a and b" or "y by g" */
    const Table *data;   /* the columns used, on the complete rows */
    Sample *each;
    size_t count;
} Samples;

/* What a test can take. */
typedef struct {
    const char *forms; /* "`y ~ g` or `a b`" */
    bool paired;
    size_t most_samples;
    const char *way_out; /* for more groups than that */
    bool needs_finite;
} SampleRules;

/* `extra` (may be NULL) is one more column that a row must have. It becomes the last of `data`. */
bool samples_read(Call *call, SampleRules rules, const Column *extra, Samples *samples);

/* The sample's name in a message: "`y`", or "`y` where `g` is `a`". */
const char *samples_mention(const Call *call, const Samples *samples, size_t index);

/* Two samples in a sentence, with `link` between them: "a - b", or "group 0 - group 1". */
const char *samples_both(const Call *call, const Samples *samples, const char *link);

/* Shows the table `groups`: each sample's size and quartiles, and `mean_ranks` unless that is NULL. */
bool samples_show_quartiles(Call *call, const Samples *samples, const double *mean_ranks);

#define ALTERNATIVE_OPTION                                                                                   \
    {                                                                                                        \
        "alternative", OPTION_WORD, "the side on which the estimate may lie",                                \
            .words = "two_sided|less|greater"                                                                \
    }

/* From `mu=`, `alternative=` and `level=`. */
bool hypothesis_read(const Call *call, Hypothesis *hypothesis);
/* Says what is tested about `what`. */
void hypothesis_say(Call *call, Hypothesis hypothesis, const char *what);
/* Gives and shows the values `estimate`, `lower` and `upper`. `label` is a literal. */
void show_estimate(Call *call, const char *label, Hypothesis hypothesis, TestOutcome outcome);
