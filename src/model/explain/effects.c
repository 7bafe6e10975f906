#include "model/explain/effects.h"

#include "model/explain/scale.h"
#include "model/explain/steps.h"

enum {
    MOST_TOLD = 20, /* predictors */
    MOST_LOGITS = 6,
    MOST_LISTED = 6,   /* levels that are told one by one */
    MOST_TESTED = 1000 /* means in one joint test */
};

typedef struct {
    Explanation *out;
    const Model *model;
    Margins margins;
    ResponseScale scale;
    size_t logit;
    Combination *spare;
    bool any_uncertain;
} Teller;

/* One predictor, at each value of another that its effect depends on. */
typedef struct {
    const Predictor *predictor;
    const char **moderators;
    size_t moderator_count;
    Setting within;
    Steps steps;
    size_t values;
    const Combination *means;
    double p; /* of that dependence or, with none, of any difference among its values */
} Effect;

static const Combination *means_at(const Teller *teller, Setting outer, Setting inner) {
    MarginalRows rows;
    if (!inner.values || !margins_rows(&teller->margins, outer, inner, &rows))
        return NULL;
    if (teller->scale.per_exposure)
        memset(rows.offsets, 0, rows.count * sizeof *rows.offsets);
    return margins_means(&teller->margins, rows, teller->logit);
}

/* "3.9 higher at g = b (95% interval 3.1 to 4.8)" */
static const char *change_between(Teller *teller, const Combination *from, const Combination *to,
                                  const char *where) {
    Explanation *out = teller->out;
    Change change;
    switch (scale_change(out, &teller->scale, from, to, teller->spare, &change)) {
    case CHANGE_NONE:
        return phrase(out, "held equal by the model%s", where);
    case CHANGE_UNESTIMABLE:
        return phrase(out, "beyond what the fit can estimate%s", where);
    case CHANGE_UNBOUNDED:
        return phrase(out, "beyond measure%s, as some rows are predicted perfectly", where);
    default:
        teller->any_uncertain |= change.uncertain;
        return phrase(out, "%s%s (%s%s)", change.size, where, change.detail,
                      change.uncertain ? "; the direction is uncertain" : "");
    }
}

static double response_at(const Teller *teller, const Combination *mean) {
    return teller->scale.form == AS_CURVED  ? scale_response(&teller->scale, mean->value)
           : teller->scale.form == AS_RATIO ? mean->value * teller->scale.log_base
                                            : mean->value;
}

static const char *level_change(Teller *teller, const Effect *effect, const Combination *means,
                                size_t level) {
    return change_between(
        teller, means, means + level,
        phrase(teller->out, " at %s", steps_label(teller->out, effect->steps.setting, level)));
}

static const char *against_first(Teller *teller, const Effect *effect, const Combination *means) {
    Explanation *out = teller->out;
    Setting setting = effect->steps.setting;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 1; i < effect->values; i++)
        g_string_append_printf(text, "%s%s",
                               i == 1                   ? ""
                               : i + 1 < effect->values ? ", "
                                                        : ", and ",
                               level_change(teller, effect, means, i));
    return phrase(out, "compared with %s, %s %s %s.", steps_label(out, setting, 0), teller->scale.subject,
                  teller->scale.verb, text->str);
}

/* The extremes were picked for being so, which leaves their difference with no honest interval. */
static const char *extreme_levels(const Teller *teller, const Effect *effect, const Combination *means) {
    Explanation *out = teller->out;
    const Combination *lowest = NULL, *highest = NULL;
    for (const Combination *mean = means; mean < means + effect->values; mean++) {
        if (!combination_estimable(mean))
            continue;
        lowest = !lowest || response_at(teller, mean) < response_at(teller, lowest) ? mean : lowest;
        highest = !highest || response_at(teller, mean) > response_at(teller, highest) ? mean : highest;
    }
    if (lowest == highest)
        return phrase(out, "the fit cannot compare the levels of %s.", effect->predictor->name);
    Change change;
    bool known = scale_change(out, &teller->scale, lowest, highest, teller->spare, &change) == CHANGE_KNOWN;
    return phrase(out, "among the %zu levels of %s, %s %s lowest at %s and highest at %s%s.", effect->values,
                  steps_name(out, effect->predictor), teller->scale.subject, teller->scale.verb,
                  steps_label(out, effect->steps.setting, (size_t)(lowest - means)),
                  steps_label(out, effect->steps.setting, (size_t)(highest - means)),
                  known ? phrase(out, ", where %s %s",
                                 text_equal(teller->scale.verb, "is") ? "it is" : "they are", change.size)
                        : "");
}

/* " The fitted curve peaks near x = 12.", or "" if it is at its highest and lowest at the ends. */
static const char *turning_point(const Teller *teller, const Effect *effect, size_t group) {
    enum { POINTS = 101 };
    Explanation *out = teller->out;
    Setting across = steps_across(out, effect->predictor, effect->steps.low, effect->steps.high, POINTS),
            at = effect->within;
    if (at.predictor && !(at.values = column_keep(out->arena, column_slice(out->ctx, at.values, group, 1))))
        return "";
    const Combination *means = means_at(teller, at, across);
    if (!means) {
        (void)context_recover(out->ctx);
        return "";
    }
    const char *turns[2];
    size_t count = 0;
    for (int side = 1; side >= -1 && !teller->model->separated; side -= 2) {
        size_t best = 0;
        for (size_t i = 1; i < POINTS; i++)
            best =
                side * response_at(teller, means + i) > side * response_at(teller, means + best) ? i : best;
        if (best < 3 || best > POINTS - 4 || means[best].value == means[best + 1].value)
            continue;
        Value x = column_value(across.values, best);
        turns[count++] =
            phrase(out, "%s near %s = %s", side > 0 ? "highest" : "lowest", effect->predictor->name,
                   x.type == TYPE_DATE ? value_label(x, &(NumberText){0})
                                       : phrase_apart(out, x.number, effect->steps.high - effect->steps.low));
    }
    return count ? phrase(out, " The fitted curve is %s.", phrase_list(out, turns, count)) : "";
}

static const char *along_curve(Teller *teller, const Effect *effect, const Combination *means, size_t group) {
    Explanation *out = teller->out;
    const char *parts[2];
    for (size_t i = 0; i < 2; i++)
        parts[i] = change_between(
            teller, means + i, means + i + 1,
            phrase(out, " at %s compared with %s", steps_label(out, effect->steps.setting, i + 1),
                   value_label(column_value(effect->steps.setting.values, i), &(NumberText){0})));
    return phrase(out, "%s %s %s, and %s.%s", teller->scale.subject, teller->scale.verb, parts[0], parts[1],
                  turning_point(teller, effect, group));
}

/* Starts in lower case. */
static const char *sentence_for(Teller *teller, const Effect *effect, size_t group) {
    const Combination *means = effect->means + group * effect->values;
    if (effect->steps.how == BY_LEVELS)
        return effect->values > MOST_LISTED ? extreme_levels(teller, effect, means)
                                            : against_first(teller, effect, means);
    if (effect->steps.how == BY_CURVE)
        return along_curve(teller, effect, means, group);
    return phrase(teller->out, "where %s is %s%s, %s %s %s.", effect->predictor->name, effect->steps.step,
                  teller->scale.form == AS_CURVED ? " than its mean" : "", teller->scale.subject,
                  teller->scale.verb, change_between(teller, means, means + 1, ""));
}

/* Tests that the predictor makes no difference or, with `across`, the same one in every group. The p is
 * missing if that cannot be tested, and df is 0 only if the model itself makes it so. */
static bool test_effect(const Teller *teller, const Effect *effect, bool across, JointTest *test) {
    const Model *model = teller->model;
    size_t groups = setting_size(effect->within), count = 0;
    *test = (JointTest){NAN, NAN, NAN};
    if (model->separated || groups * effect->values > MOST_TESTED)
        return true;
    Combination *parts = combinations_zeroed(&teller->margins.combiner, groups * effect->values);
    for (size_t group = across; parts && group < groups; group++)
        for (size_t i = 1; i < effect->values; i++) {
            const Combination *means = effect->means + group * effect->values;
            combination_subtract(model, means + i, means, &parts[count]);
            combination_subtract(model, effect->means + i, effect->means, teller->spare);
            combination_add(model, &parts[count], across ? -1 : 0, teller->spare);
            if (!combination_estimable(&parts[count]))
                return true;
            count += !combination_cancels(model, &parts[count], means + i);
        }
    if (!parts || !combinations_test(&teller->margins.combiner, parts, count, test))
        return false;
    if (test->contradictory)
        *test = (JointTest){NAN, NAN, NAN};
    return true;
}

/* Such an interaction is told on its own, with its simulated p. */
static bool meet_on_map(const Teller *teller, const Predictor *a, const Predictor *b) {
    for (size_t i = 0; i < a->in_terms; i++)
        if (teller->model->frame->formula.terms[a->terms[i]].distance &&
            predictors_in_term(teller->margins.predictors, a->terms[i], b))
            return true;
    return false;
}

/* The effect is shown at the values of the first predictor that it meets and that has few enough. */
static bool find_moderators(const Teller *teller, Effect *effect) {
    const Predictors *predictors = teller->margins.predictors;
    for (const Predictor *other = predictors->each; other < predictors->each + predictors->count; other++) {
        if (other == effect->predictor || !predictors_meet(predictors, effect->predictor, other))
            continue;
        if (effect->within.predictor || other->typical->length > MOST_LISTED ||
            meet_on_map(teller, effect->predictor, other))
            *arena_push(teller->out->arena, effect->moderators, effect->moderator_count) =
                steps_name(teller->out, other);
        else if (!steps_within(teller->out, other, &effect->within))
            return false;
    }
    return true;
}

/* Two predictors can share a term and yet not interact, as in cbind(x, z); the second is then dropped. */
static bool measure_effect(const Teller *teller, Effect *effect) {
    JointTest test = {.p = NAN};
    if (!(effect->means = means_at(teller, effect->within, effect->steps.setting)) ||
        ((effect->within.predictor || effect->values > 2) &&
         !test_effect(teller, effect, effect->within.predictor, &test)))
        return false;
    effect->p = test.p;
    if (!effect->within.predictor || test.df != 0)
        return true;
    effect->within = (Setting){0};
    return measure_effect(teller, effect);
}

static void introduce(const Teller *teller, const Effect *effect, GString *text) {
    Explanation *out = teller->out;
    const char *name = steps_name(out, effect->predictor);
    double p = effect->p;
    if (effect->steps.how == BY_CURVE)
        g_string_append_printf(text, "The model is curved in %s, so no one slope describes it. ", name);
    if (effect->within.predictor) {
        g_string_append_printf(text, "The model lets the relation with %s vary with %s", name,
                               steps_name(out, effect->within.predictor));
        g_string_append(text, isnan(p) ? ". "
                                       : phrase(out, ", and there is %s that it does (%s). ",
                                                phrase_evidence(p), phrase_p(out, p)));
    } else if (effect->steps.how == BY_LEVELS && !isnan(p)) {
        g_string_append_printf(text, "There is %s that the levels of %s differ (%s). ", phrase_evidence(p),
                               name, phrase_p(out, p));
    }
    if (effect->moderator_count)
        g_string_append_printf(
            text, "The relation with %s may %svary with %s; what follows is for the average of %s. ", name,
            effect->within.predictor ? "also " : "",
            phrase_list(out, effect->moderators, effect->moderator_count),
            effect->moderator_count == 1 ? "that" : "those");
}

/* Whether some level of a factor has no rows that reach the value of the number at which the levels are
 * compared. */
static bool extrapolates(const Teller *teller, const Effect *effect, size_t group) {
    Context *ctx = teller->out->ctx;
    if (!predictor_is_factor(effect->predictor) || predictor_is_factor(effect->within.predictor))
        return false;
    g_autoptr(Column) levels = predictor_values(ctx, effect->predictor);
    g_autoptr(Column) x = levels ? predictor_values(ctx, effect->within.predictor) : NULL;
    size_t count = x ? (size_t)levels->levels->count : 0;
    mem_auto double *lows = x ? mem_new(ctx, double, 2 * count) : NULL;
    if (!lows ||
        !grouped_extremes(ctx, (Grouping){x->length, count, levels->codes}, x->numbers, lows, lows + count))
        return false;
    double at = effect->within.values->numbers[group];
    for (size_t level = 0; level < count; level++)
        if (at < lows[level] || at > lows[count + level])
            return true;
    return false;
}

static bool tell_effect(Teller *teller, const Predictor *predictor) {
    Explanation *out = teller->out;
    Effect effect = {predictor};
    if (!find_moderators(teller, &effect) ||
        !steps_of(out, &teller->margins, predictor, effect.within, &effect.steps))
        return false;
    effect.values = setting_size(effect.steps.setting);
    if (effect.values < 2) {
        explain_say(out, "The predictor %s is the same in every row, so the data say nothing of it.",
                    predictor->name);
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (!measure_effect(teller, &effect))
        return false;
    introduce(teller, &effect, text);
    if (!effect.within.predictor && effect.steps.how == BY_LEVELS && effect.values > 2 &&
        effect.values <= MOST_LISTED) {
        explain_say(out, "%sCompared with %s, %s %s:", text->str, steps_label(out, effect.steps.setting, 0),
                    teller->scale.subject, teller->scale.verb);
        for (size_t level = 1; level < effect.values; level++)
            explain_say(out, "- %s%s", level_change(teller, &effect, effect.means, level),
                        level + 1 < effect.values ? ";" : ".");
        return true;
    }
    if (!effect.within.predictor) {
        const char *sentence = sentence_for(teller, &effect, 0);
        explain_say(out, "%s%c%s", text->str, g_ascii_toupper(*sentence), sentence + 1);
        return !out->ctx->error.message;
    }
    explain_say(out, "%s", g_strchomp(text->str));
    for (size_t group = 0; group < setting_size(effect.within); group++)
        explain_say(out, "- With %s: %s%s", steps_label(out, effect.within, group),
                    sentence_for(teller, &effect, group),
                    extrapolates(teller, &effect, group)
                        ? " Not every level has rows that far out, so this extrapolates."
                        : "");
    return !out->ctx->error.message;
}

/* A predictor that cannot be set to the values chosen costs only its own paragraph. */
static bool tell_logit(Teller *teller, const Predictor *const *in_terms, size_t count) {
    Explanation *out = teller->out;
    if (!scale_of(out, teller->model, teller->logit, &teller->scale))
        return false;
    explain_topic(out, phrase(out, "What goes with %s", teller->scale.subject));
    if (teller->scale.transform.count)
        explain_say(out, "The fit is of %s. Turned back, it gives typical values (%s), not arithmetic means.",
                    teller->model->frame->response.name,
                    teller->scale.form == AS_RATIO ? "geometric means" : "medians");
    if (teller->scale.form == AS_CURVED && count > 1)
        explain_say(out, "In these units, the size of a difference depends on the other predictors. Each is "
                         "given with those at their averages.");
    for (size_t k = 0; k < MIN(count, MOST_TOLD); k++) {
        if (tell_effect(teller, in_terms[k]))
            continue;
        if (!context_recover(out->ctx))
            return false;
        explain_say(out,
                    "The model has no value at typical values of %s; choose some with `predict, at=[...]`.",
                    in_terms[k]->name);
    }
    return true;
}

bool explain_effects(Explanation *out, const Model *model, const Predictors **found) {
    Teller teller = {out, model};
    if (!margins_start(out->ctx, out->arena, model, &teller.margins)) {
        explain_say(out, "Its effects cannot be put into words: %s.", out->ctx->error.message);
        return context_recover(out->ctx);
    }
    if (!(teller.spare = combinations_zeroed(&teller.margins.combiner, 1)))
        return false;
    const Predictors *predictors = *found = teller.margins.predictors;
    const Predictor **in_terms = NULL;
    size_t count = 0, logits = margins_logits(model);
    for (const Predictor *each = predictors->each; each < predictors->each + predictors->count; each++)
        if (each->in_terms)
            *arena_push(out->arena, in_terms, count) = each;
    if (count > 1)
        explain_say(out, "Each comparison below is between rows that are alike in the other predictors.");
    for (teller.logit = 0; teller.logit < MIN(logits, MOST_LOGITS); teller.logit++)
        if (!tell_logit(&teller, in_terms, count))
            return false;
    if (count > MOST_TOLD || logits > MOST_LOGITS)
        explain_say(out, "That covers only the first %s; the table of coefficients has the rest.",
                    count > MOST_TOLD ? phrase(out, "%d of %zu predictors", MOST_TOLD, count)
                                      : phrase(out, "%d of %zu logits", MOST_LOGITS, logits));
    if (teller.any_uncertain)
        explain_say(out, "An uncertain direction does not show that there is no difference: any size within "
                         "the interval fits the data.");
    return true;
}
