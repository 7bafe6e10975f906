/* Distance terms: whether the map is more than noise, and only then what it shows. */
#include "model/distance/distance.h"
#include "model/explain/effects.h"
#include "model/explain/scale.h"

typedef struct {
    size_t sets[2], levels[2];
    double interaction; /* on the link's scale, centred over the two factors */
} Pair;

/* The pair of levels whose interaction, times `sign`, is the greatest. */
static Pair extreme_pair(const Points *points, size_t a, size_t b, double sign) {
    Pair best = {.interaction = -sign * INFINITY};
    for (size_t i = 0; i < points_in_set(points, a); i++)
        for (size_t j = 0; j < points_in_set(points, b); j++) {
            double product = 0;
            for (size_t dim = 0; dim < points->dims; dim++)
                product += points->at[points_index(points, a, dim) + i] *
                           points->at[points_index(points, b, dim) + j];
            product *= points->form == FORM_BIADD ? 1 : 2;
            if (sign * product > sign * best.interaction)
                best = (Pair){{a, b}, {i, j}, product};
        }
    return best;
}

static const char *phrase_pair(Explanation *out, const Points *points, Pair pair) {
    const char *parts[2];
    for (size_t side = 0; side < 2; side++) {
        const Variable *factor = points->factors[pair.sets[side]];
        parts[side] = phrase(out, "%s = %s", factor->name,
                             levels_text(factor->columns[0]->levels, (int32_t)pair.levels[side]));
    }
    return phrase_list(out, parts, 2);
}

static const char *phrase_excess(Explanation *out, const ResponseScale *scale, double interaction) {
    if (scale->form == AS_RATIO)
        return phrase(out, "%s times what", phrase_number(out, exp(scale->log_base * interaction)));
    bool rising = scale->form == AS_DIFFERENCE || scale_response(scale, 2) > scale_response(scale, 1);
    const char *direction = (interaction > 0) == rising ? "higher" : "lower";
    return scale->form == AS_DIFFERENCE
               ? phrase(out, "%s %s than", phrase_number(out, fabs(interaction)), direction)
               : phrase(out, "%s than", direction);
}

static bool say_pattern(Explanation *out, const Model *model, const Points *points) {
    ResponseScale scale;
    if (!scale_of(out, model, 0, &scale))
        return false;
    explain_say(out,
                "Levels that lie %s go together more than their main effects predict; `plot` draws them.",
                points->form == FORM_BIADD ? "in the same direction on its biplot" : "close on its map");
    for (size_t a = 0; a < points->sets; a++)
        for (size_t b = a + 1; b < points->sets; b++) {
            Pair most = extreme_pair(points, a, b, 1), least = extreme_pair(points, a, b, -1);
            explain_say(out, "- With %s, %s %s %s the main effects predict; with %s, %s they predict.",
                        phrase_pair(out, points, most), model->settings.cells ? "the count" : scale.subject,
                        model->settings.cells ? "is" : scale.verb,
                        phrase_excess(out, &scale, most.interaction), phrase_pair(out, points, least),
                        phrase_excess(out, &scale, least.interaction));
        }
    explain_say(out, "Those pairs were picked as the extremes, so their sizes tend to be overstated.");
    return true;
}

static void say_test(Explanation *out, double p, const char *claim) {
    explain_say(out, "There is %s %s (simulated %s).", phrase_evidence(p), claim, phrase_p(out, p));
}

/* Goes up to the first dimension that could be noise, and gives the p of the very first. */
static double say_dimensions(Explanation *out, const Table *dimensions) {
    for (size_t dims = 1; dims < dimensions->rows; dims++) {
        double p = explain_cell(dimensions, "p_simulated", dims);
        if (isnan(p))
            break;
        say_test(out, p,
                 dims == 1 ? "of an interaction, by its first dimension"
                           : phrase(out, "for dimension %zu", dims));
        if (p >= 0.05 && explain_cell(dimensions, "p", dims) < 0.05)
            explain_say(
                out,
                "Its nominal p is below 0.05, but takes no account of a dimension's freedom to fit noise.");
        if (p >= 0.05 && dims > 1)
            explain_say(out, "So %zu dimension%s may be enough.", dims - 1, text_plural(dims - 1));
        if (p >= 0.05)
            break;
    }
    return explain_cell(dimensions, "p_simulated", 1);
}

static bool explain_term(Explanation *out, const Result *subject, size_t term) {
    const Model *model = subject->object;
    const Formula *formula = &model->frame->formula;
    size_t index = term - formula_ordinary_count(formula);
    explain_topic(out, phrase(out, "The interaction %s", formula->terms[term].distance->name));
    const Table *dimensions = result_find_table(subject, "dimensions");
    double p = dimensions ? say_dimensions(out, dimensions) : NAN;
    if (!dimensions && !distance_test_term(out->ctx, model, term, false, &p))
        return false;
    if (!dimensions && !isnan(p))
        say_test(out, p, "of this interaction, beyond the other terms");
    if (isnan(p))
        explain_say(out,
                    "It has no simulated p, and the nominal one is too small, so nothing here shows that the "
                    "pattern is more than noise.");
    if (p >= 0.05)
        explain_say(
            out, "Its map may show only noise, so read no pattern into it. That does not show that there is "
                 "no interaction.");
    else if (!distance_is_identified(model, index))
        explain_say(out, "The data do not fix all its points, so its map is only one of many.");
    else
        return say_pattern(out, model, &model->distances->tangents[index].points);
    return true;
}

bool explain_distances(Explanation *out, const Result *subject) {
    const Formula *formula = &((const Model *)subject->object)->frame->formula;
    for (size_t term = formula_ordinary_count(formula);
         formula_has_distances(formula) && term < formula->term_count; term++)
        if (!explain_term(out, subject, term))
            return false;
    return true;
}
