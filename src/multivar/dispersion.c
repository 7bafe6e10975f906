#include "multivar/dispersion.h"

#include "frame/builder.h"
#include "numeric/distributions.h"
#include "numeric/grouped.h"

typedef struct {
    const Distances *distances;
    Grouping by;
    double *lengths; /* to the centroids, in the distances' scale */
    double *means, *sizes;
    size_t imaginary; /* rows whose squared distance is negative */
} Spread;

/* A row's squared distance to its centroid is its mean square to its group, less half the mean of those. */
static bool measure(Context *ctx, Spread *spread) {
    Triangle triangle = spread->distances->triangle;
    const int32_t *ids = spread->by.ids;
    double scale = distances_scale(spread->distances), *sums = spread->lengths;
    for (size_t i = 0; i < triangle.size; i++) {
        const double *cells = triangle_row(triangle, i);
        double own = 0;
        for (size_t j = 0; j < i; j++) {
            double cell = cells[j] * scale * (ids[i] == ids[j]);
            own += cell * cell;
            sums[j] += cell * cell;
        }
        sums[i] = own;
        if (!context_progress(ctx, i, triangle.size))
            return false;
    }
    if (!grouped_means(ctx, spread->by, sums, spread->means, spread->sizes))
        return false;
    for (size_t i = 0; i < triangle.size; i++) {
        double excess = sums[i] - spread->means[ids[i]] / 2, rounding = 1e-14 * sums[i];
        spread->imaginary += excess < -rounding;
        spread->lengths[i] = excess > rounding ? sqrt(excess / spread->sizes[ids[i]]) : 0;
    }
    return grouped_means(ctx, spread->by, spread->lengths, spread->means, NULL);
}

static bool test(Context *ctx, const Spread *spread, const char *name, Result *result) {
    Grouping by = spread->by;
    double mean = array_summary(spread->lengths, by.rows).mean, between = 0, within = 0;
    for (size_t i = 0; i < by.rows; i++) {
        between += pow(spread->means[by.ids[i]] - mean, 2);
        within += pow(spread->lengths[i] - spread->means[by.ids[i]], 2);
    }
    if (within <= 1e-24 * (double)by.rows * mean * mean)
        return refuse(ctx,
                      "within each group of `%s`, all rows are equally far from the centroid, so there is "
                      "nothing to test against; use groups of three or more different rows",
                      name);
    double df1 = (double)by.count - 1, df2 = (double)(by.rows - by.count), f = between / df1 / (within / df2);
    result_number(result, "f", f);
    result_number(result, "df1", df1);
    result_number(result, "df2", df2);
    result_number(result, "p", f_upper(f, df1, df2));
    return true;
}

bool dispersion(Context *ctx, const Distances *distances, const Column *groups, const char *name,
                Result *result) {
    Grouping by = {groups->length, (size_t)groups->levels->count, groups->codes};
    if (by.count < 2)
        return refuse(ctx, "`%s` has only one value in these rows; choose a column with two groups or more",
                      name);
    mem_auto double *space = mem_new(ctx, double, 2 * by.count);
    result->aligned = table_keep(result->arena, table_on_rows(ctx, distances->source, distances->rows));
    double *lengths = space && result->aligned ? table_add_numbers(ctx, result->aligned, "distance") : NULL;
    if (!lengths)
        return false;
    Spread spread = {distances, by, lengths, space, space + by.count};
    if (!measure(ctx, &spread) || !test(ctx, &spread, name, result))
        return false;
    double unit = 1 / distances_scale(distances);
    for (size_t i = 0; i < by.rows; i++)
        lengths[i] *= unit;
    g_autoptr(Builder) rows = builder_new(ctx, "group:text n distance");
    for (size_t group = 0; group < by.count; group++) {
        builder_text(rows, levels_text(groups->levels, (int32_t)group));
        builder_numbers(rows, spread.sizes[group], spread.means[group] * unit);
    }
    TableStyle style = {.headings = "distance=mean distance to centroid"};
    if (!result_show_table(result, "groups", builder_finish(rows), style))
        return false;
    result_show_values(result, "F({df1}, {df2}) = {f}, p {=p}");
    if (spread.imaginary)
        result_warn(result, "negative_eigenvalues",
                    "The dissimilarities are not Euclidean, and put %zu row%s at a negative squared distance "
                    "from the centroid, which was taken as 0.",
                    spread.imaginary, spread.imaginary == 1 ? "" : "s");
    return true;
}
