#include "multivar/explain_maps.h"

#include "base/text.h"
#include "frame/factor.h"
#include "multivar/clustering.h"
#include "multivar/explain_tests.h"
#include "multivar/ordination.h"
#include "multivar/row_names.h"
#include "multivar/scaling.h"
#include "result/explanation.h"

enum { TOLD_AXES = 2, MOST_NAMED = 3 };

/* The points that lie furthest one way along an axis, if at least half as far as any does; or NULL. */
static const char *phrase_end(Explanation *out, const Coordinates *points, size_t dim, double sign) {
    const double *axis = points->axes[dim];
    size_t size = points->names->length, found[MOST_NAMED + 1], count = 0;
    double furthest = 0;
    for (size_t i = 0; i < size; i++)
        furthest = fmax(furthest, fabs(axis[i]));
    for (size_t i = 0; i < size; i++) {
        if (sign * axis[i] <= furthest / 2)
            continue;
        size_t place = MIN(count, MOST_NAMED);
        for (count++; place > 0 && sign * axis[i] > sign * axis[found[place - 1]]; place--)
            found[place] = found[place - 1];
        found[place] = i;
    }
    const char *names[MOST_NAMED + 1];
    for (size_t k = 0; k < MIN(count, MOST_NAMED); k++)
        names[k] =
            arena_text(out->arena, value_label(column_value(points->names, found[k]), &(NumberText){0}));
    if (count > MOST_NAMED)
        names[MOST_NAMED] = phrase(out, "%zu more", count - MOST_NAMED);
    return count ? phrase_list(out, names, MIN(count, MOST_NAMED + 1)) : NULL;
}

static void explain_axes(Explanation *out, const Ordination *ordination) {
    const Coordinates *scores = &ordination->scores;
    for (size_t dim = 0; dim < MIN(scores->dims, TOLD_AXES); dim++) {
        if (dim < ordination->loadings.dims) {
            const char *more = phrase_end(out, &ordination->loadings, dim, 1),
                       *less = phrase_end(out, &ordination->loadings, dim, -1);
            if (more || less)
                explain_say(out, "Rows high on dim%zu have %s%s %s%s%s.", dim + 1,
                            ordination->loadings_are_points ? "in proportion " : "", more ? "more" : "less",
                            more ? more : less, more && less ? ", and less " : "", more && less ? less : "");
            continue;
        }
        size_t low = 0, high = 0;
        for (size_t row = 1; row < scores->names->length; row++) {
            low = scores->axes[dim][row] < scores->axes[dim][low] ? row : low;
            high = scores->axes[dim][row] > scores->axes[dim][high] ? row : high;
        }
        explain_say(out, "dim%zu runs from %s to %s.", dim + 1, row_called(out->arena, scores->names, low),
                    row_called(out->arena, scores->names, high));
    }
}

/* Returns the share of the total that the first axes hold. */
static double explain_shares(Explanation *out, const Ordination *ordination, const char *of) {
    double first = ordination->eigenvalues[0] / ordination->total;
    if (ordination->component_count < 2) {
        explain_say(out, "The one axis holds %s of %s.", phrase_percent(out, first), of);
        return first;
    }
    double second = ordination->eigenvalues[1] / ordination->total;
    explain_say(out, "The first axis holds %s of %s, and the second %s.", phrase_percent(out, first), of,
                phrase_percent(out, second));
    return first + second;
}

/* The grades are Clarke's (1993). */
static void explain_stress(Explanation *out, const Scaling *scaling) {
    double stress = scaling->stress;
    explain_say(out, "The stress is %s, so the map keeps the order of the dissimilarities %s.",
                phrase_number(out, stress),
                stress < 0.05  ? "very well"
                : stress < 0.1 ? "well"
                : stress < 0.2 ? "fairly well: trust its broad pattern, and not its detail"
                               : "poorly, and may mislead");
}

static void explain_scaling(Explanation *out, const Result *subject, const Scaling *scaling) {
    const Ordination *ordination = subject->object;
    explain_say(out, "Rows that lie near each other in the map are alike, by the %s.",
                scaling->distances->title);
    if (scaling->starts)
        explain_stress(out, scaling);
    else
        explain_shares(out, ordination, "the squared dissimilarities");
    explain_axes(out, ordination);
    explain_topic(out, "What to doubt");
    if (scaling->indefinite)
        explain_say(out, "No set of points has just these distances, so the percents overstate the fit.");
    if (scaling->starts && scaling->stress < 1e-3)
        explain_say(out, "With a stress so near 0, quite different maps may fit as well.");
    else if (scaling->starts && (scaling->reached == 1 || !scaling->converged))
        explain_say(out, "The search did not confirm this map, so more `starts` may find a better one.");
    explain_say(out,
                "Only distances count: the map could be turned or mirrored, and fit as well. "
                "`plot shepard` shows which pairs it misplaces, and `envfit` relates it to other columns.");
}

static void explain_discriminants(Explanation *out, const Result *subject) {
    explain_say(out, "Each row, classified by a fit made without it, goes to its own group %s of the time.",
                phrase_percent(out, explain_value(subject, "cv_accuracy")));
    explain_shares(out, subject->object, "the separation of the groups");
    explain_topic(out, "What to doubt");
    explain_say(out,
                "Compare that accuracy with the share of the largest group, which guessing would reach. The "
                "method takes the groups to have the same covariances.");
}

bool explain_ordination(Explanation *out, const Result *subject) {
    const Ordination *ordination = subject->object;
    explain_topic(out, explain_heading(subject));
    if (scaling_of(subject)) {
        explain_scaling(out, subject, scaling_of(subject));
        return true;
    }
    if (result_find_value(subject, "cv_accuracy")) {
        explain_discriminants(out, subject);
        return true;
    }
    if (ordination->constrained)
        explain_terms(out, result_find_table(subject, "anova"), "inertia", ordination->total);
    double held = explain_shares(
        out, ordination,
        ordination->loadings_are_points ? "the differences among the rows' proportions" : "the variance");
    explain_axes(out, ordination);
    explain_topic(out, "What to doubt");
    if (ordination->constrained) {
        explain_say(out,
                    "The axes were chosen to follow the terms, so a plot shows a pattern even by chance.");
        explain_no_cause(out);
    } else if (held < 0.995) {
        explain_say(out,
                    "A plot of the first axes leaves out %s, so rows that are near each other there may "
                    "still differ.",
                    phrase_percent(out, 1 - held));
    }
    return true;
}

/* Of the cuts into a few groups, the one that lasts over the greatest range of heights. */
static size_t clearest_cut(const Clustering *tree) {
    enum { MOST_GROUPS = 10 };
    const double *heights = tree->heights + tree->size;
    ptrdiff_t best = 2;
    for (ptrdiff_t groups = 3; groups <= (ptrdiff_t)MIN(tree->size - 1, MOST_GROUPS); groups++)
        if (heights[-groups] - heights[-groups - 1] > heights[-best] - heights[-best - 1])
            best = groups;
    return (size_t)best;
}

static bool explain_groups(Explanation *out, const Column *groups) {
    mem_auto size_t *sizes = factor_counts(out->ctx, groups);
    if (!sizes || groups->levels->count < 2)
        return sizes;
    size_t least = SIZE_MAX, most = 0;
    for (int32_t group = 0; group < groups->levels->count; group++) {
        least = MIN(least, sizes[group]);
        most = MAX(most, sizes[group]);
    }
    explain_say(out, "Cut into %d groups, the tree puts %s row%s in each.", groups->levels->count,
                least == most ? phrase(out, "%zu", most) : phrase(out, "from %zu to %zu", least, most),
                text_plural(most));
    return true;
}

bool explain_clustering(Explanation *out, const Result *subject) {
    const Clustering *tree = subject->object;
    double cophenetic = explain_value(subject, "cophenetic");
    explain_topic(out, explain_heading(subject));
    explain_say(out, "Rows that join low in the tree are alike, by the %s.", tree->measure);
    if (tree->groups && !explain_groups(out, tree->groups))
        return false;
    if (!isnan(cophenetic)) {
        size_t groups = clearest_cut(tree);
        double low = tree->heights[tree->size - groups - 1], high = tree->heights[tree->size - groups];
        if (low < high)
            explain_say(out,
                        "Of the cuts into ten groups or fewer, that into %zu is the clearest: nothing joins "
                        "between the heights %s and %s.",
                        groups, phrase_apart(out, low, high - low), phrase_apart(out, high, high - low));
        explain_say(out,
                    "The heights at which pairs join have a correlation of %s with their dissimilarities, so "
                    "the tree %s.",
                    phrase_number(out, cophenetic),
                    cophenetic >= 0.8   ? "is a good summary of them"
                    : cophenetic >= 0.6 ? "is a rough summary of them"
                                        : "distorts them");
    }
    explain_topic(out, "What to doubt");
    explain_say(
        out,
        "Any rows can be put in a tree, even if they form no groups, and another `linkage` may group them "
        "otherwise. Testing the groups on the columns that made them proves nothing.");
    return true;
}
