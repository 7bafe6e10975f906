/* A scaling as an ordination. */
#include "base/text.h"
#include "multivar/ordination.h"
#include "multivar/scaling.h"

static void describe_stress(const Scaling *scaling, Result *result) {
    result_number(result, "stress", scaling->stress);
    result_number(result, "starts", (double)scaling->starts);
    result_number(result, "reached", (double)scaling->reached);
    result_show_values(result, scaling->starts > 1
                                   ? "Stress {stress}, reached from {reached} of {starts} starts"
                                   : "Stress {stress}");
    if (scaling->stress > 0.2)
        result_warn(result, "high_stress",
                    "The stress is above 0.2, so the map may mislead. Try dims=%zu, and see `plot shepard`.",
                    scaling->dims + 1);
    if (scaling->stress < 1e-3)
        result_note(result,
                    "The stress is nearly 0, so other maps may fit as well: there may be too few rows, "
                    "or groups that lie wholly apart. Compare method=classical.");
    else if (scaling->reached == 1)
        result_note(result, "Only one start came to this stress; more `starts` may find a better map.");
    if (!scaling->converged)
        result_warn(result, "not_converged", "The stress was still falling when the search stopped.");
}

bool scaling_report(Context *ctx, const Scaling *scaling, Result *result) {
    const Distances *distances = scaling->distances;
    size_t size = distances->triangle.size;
    if (!scaling->starts && !(isnormal(scaling->trace) && isnormal(scaling->eigenvalues[0])))
        return refuse(ctx, "the squares of the dissimilarities are out of the range of numbers; multiply the "
                           "columns by a constant that brings them nearer to 1");
    const char *title = scaling->starts ? "Nonmetric scaling" : "Classical scaling";
    Ordination *ordination = ordination_new(ctx, result, title, distances->source, distances->rows);
    double **axes =
        ordination ? ordination_add_axes(ctx, result->arena, &ordination->scores, scaling->dims) : NULL;
    if (!axes)
        return false;
    for (size_t d = 0; d < scaling->dims; d++)
        memcpy(axes[d], scaling->scores + d * size, size * sizeof **axes);
    ordination->eigenvalues = scaling->eigenvalues;
    ordination->component_count = scaling->eigenvalues ? scaling->dims : 0;
    ordination->total = scaling->trace;
    ordination->scaling = scaling;
    ordination_orient(ordination, false);
    result_heading(result, "%s in %zu dimension%s", title, scaling->dims, text_plural(scaling->dims));
    result_say(result, "%s among %zu rows", distances->title, size);
    result_number(result, "n", (double)size);
    if (scaling->starts)
        describe_stress(scaling, result);
    if (scaling->indefinite)
        result_warn(result, "negative_eigenvalues",
                    "Some eigenvalues are negative, as no set of points has just these distances. They lower "
                    "the total, so the percents overstate the fit; method=nonmetric does not need them.");
    return ordination_report(ctx, ordination, result);
}

const Scaling *scaling_of(const Result *result) {
    return ordination_of(result) ? ordination_of(result)->scaling : NULL;
}
