/* What the random part of a mixed model means. */
#include "model/mixed/mixed.h"

enum { FEW_GROUPS = 6 };

static void say_term(Explanation *out, const Model *model, const EffectTerm *term) {
    double sds[MOST_EFFECTS], correlations[MOST_EFFECTS * MOST_EFFECTS];
    mixed_spread(model, term, sds, correlations);
    const char *group = term->written->group;
    const char *scale = model->settings.family->fixed_scale
                            ? phrase(out, " on the %s scale", model->settings.link->name)
                            : "";
    for (size_t j = 0; j < term->width; j++) {
        const char *what =
            j > 0 || !term->written->effects.intercept ? phrase(out, "the coefficient of %s", term->names[j])
            : term->width > 1 || *scale                ? "the intercept"
                                        : phrase(out, "the level of %s", model->frame->response.name);
        if (sds[j] == 0)
            explain_say(out,
                        "The groups of %s differ in %s no more than chance would make them, which does not "
                        "show that they are alike.",
                        group, what);
        else
            explain_say(out,
                        "From one group of %s to another, %s varies with an SD of %s%s, so most groups lie "
                        "within %s of the average.",
                        group, what, phrase_number(out, sds[j]), scale, phrase_number(out, 2 * sds[j]));
    }
    if (term->width == 2 && !isnan(correlations[1]))
        explain_say(out, "The correlation of the two is %s.", ROUNDED(correlations[1], 2));
}

/* With a random slope, the shares would depend on its predictor. */
static void say_shares(Explanation *out, const Model *model) {
    const Mixed *mixed = model->state;
    double total = 1;
    EACH_TERM (term, mixed->effects) {
        if (term->columns || model->settings.family->fixed_scale || model->response.weights)
            return;
        total += pow(mixed->lambda[term->square_start], 2);
    }
    const char **shares = arena_make(out->arena, const char *, mixed->effects->count);
    for (size_t t = 0; t < mixed->effects->count; t++)
        shares[t] = phrase(out, "%s lies between the groups of %s",
                           phrase_percent(out, pow(mixed->lambda[t], 2) / total),
                           mixed->effects->terms[t].written->group);
    explain_say(out, "Of the variance that the fixed terms leave, %s%s.",
                phrase_list(out, shares, mixed->effects->count),
                mixed->effects->count == 1 ? " (the intraclass correlation)" : "");
}

void mixed_explain(Explanation *out, const Model *model) {
    const Mixed *mixed = model->state;
    explain_topic(out, "How the groups differ");
    explain_say(out, "The rows fall in %s.%s", mixed_groups_text(out->arena, model),
                model->settings.family->fixed_scale
                    ? " What is said above holds for a typical group, not for an average over the groups."
                    : "");
    for (size_t t = 0; t < mixed->effects->count; t++) {
        const EffectTerm *term = &mixed->effects->terms[t];
        say_term(out, model, term);
        if (mixed->singular[t] && term->width > 1)
            explain_say(
                out,
                "The data cannot show all the variances and correlations of %s, so read little into them.",
                term->written->text);
        else if (term->groups->by.count < FEW_GROUPS)
            explain_say(out, "With only %zu groups, that is a rough estimate.", term->groups->by.count);
    }
    say_shares(out, model);
    if (!model->settings.family->fixed_scale && !model->response.weights)
        explain_say(
            out,
            "Single values of %s typically lie about %s from the fit for their own group (the residual SD).",
            model->frame->response.name, phrase_number(out, model->scale));
}
