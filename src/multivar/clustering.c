#include "multivar/clustering.h"

#include "base/simd.h"
#include "frame/builder.h"
#include "frame/factor.h"
#include "multivar/explain_maps.h"
#include "numeric/partition.h"

const ResultKind clustering_kind = {"clustering", "make one with `cluster`", explain_clustering};

static uint32_t find_root(uint32_t *parents, uint32_t row) {
    while (parents[row] != row)
        row = parents[row] = parents[parents[row]];
    return row;
}

/* Each merge puts its second cluster's leaves after those of its first. Undoing them in turn places all. */
static void lay_out(Clustering *tree, Merge *merges) {
    size_t size = tree->size;
    g_autoptr(Arena) arena = arena_new();
    uint32_t *parents = arena_make(arena, uint32_t, size), *sizes = arena_make(arena, uint32_t, size);
    for (uint32_t row = 0; row < size; row++)
        parents[row] = row, sizes[row] = 1;
    for (Merge *merge = merges; merge < merges + size - 1; merge++) {
        uint32_t a = find_root(parents, merge->first), b = find_root(parents, merge->second);
        *merge = (Merge){MIN(a, b), MAX(a, b), merge->height};
        parents[merge->second] = merge->first;
        sizes[merge->first] += sizes[merge->second];
    }
    for (size_t step = size - 1; step-- > 0;) {
        Merge merge = merges[step];
        uint32_t start = tree->places[merge.first];
        tree->stretches[step] = (Range){start, start + sizes[merge.first]};
        sizes[merge.first] -= sizes[merge.second];
        tree->seams[step] = tree->places[merge.second] = start + sizes[merge.first];
        tree->leaves[tree->seams[step]] = merge.second;
        tree->heights[step] = merge.height;
    }
}

typedef struct {
    const Clustering *tree;
    const Distances *distances;
    double scale, mean; /* the mean of the scaled joining heights */
    double *sums;       /* of products, for each band */
} Cophenetic;

VECTORISED static double sum_products(const double *cells, size_t count, double mean, double scale,
                                      const double *joins, const uint32_t *places) {
    double sums[LANES] = {0}, total = 0;
    size_t j = 0;
    for (; j + LANES <= count; j += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += (cells[j + lane] - mean) * scale * joins[places[j + lane]];
    for (; j < count; j++)
        total += (cells[j] - mean) * scale * joins[places[j]];
    for (size_t lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

/* The height at which the leaf at `place` joins each other, less the mean. */
VECTORISED static void fill_joins(const Cophenetic *job, size_t place, double *joins) {
    const Clustering *tree = job->tree;
    for (size_t step = 0; step < tree->size - 1; step++) {
        Range whole = tree->stretches[step];
        if (place - whole.start >= whole.end - whole.start)
            continue;
        size_t seam = tree->seams[step];
        Range other = place < seam ? (Range){seam, whole.end} : (Range){whole.start, seam};
        double join = tree->heights[step] * job->scale - job->mean;
        for (size_t k = other.start; k < other.end; k++)
            joins[k] = join;
    }
}

static bool correlate_band(Context *ctx, void *data, size_t band, Range rows) {
    const Cophenetic *job = data;
    mem_auto double *joins = mem_new(ctx, double, job->tree->size);
    for (size_t i = rows.start; joins && i < rows.end; i++) {
        fill_joins(job, job->tree->places[i], joins);
        job->sums[band] += sum_products(triangle_row(job->distances->triangle, i), i, job->distances->mean,
                                        job->scale, joins, job->tree->places);
    }
    return joins;
}

static double pairs_joined(const Clustering *tree, size_t step) {
    return (double)(tree->seams[step] - tree->stretches[step].start) *
           (double)(tree->stretches[step].end - tree->seams[step]);
}

/* The correlation, over the pairs, of the dissimilarity with the height at which the two rows join. */
static bool find_cophenetic(Context *ctx, const Clustering *tree, const Distances *distances, double *r) {
    size_t steps = tree->size - 1, bands = triangle_band_count(tree->size);
    double pairs = (double)triangle_cells(tree->size), squares = 0, products = 0, sd;
    mem_auto double *sums = mem_new0(ctx, double, bands);
    Cophenetic job = {tree, distances, distances_scale(distances), 0, sums};
    for (size_t step = 0; step < steps; step++)
        job.mean += pairs_joined(tree, step) / pairs * tree->heights[step] * job.scale;
    for (size_t step = 0; step < steps; step++)
        squares += pairs_joined(tree, step) * pow(tree->heights[step] * job.scale - job.mean, 2);
    if (!sums || !distances_sd(ctx, distances, &sd) ||
        !triangle_each_band(ctx, tree->size, 2, correlate_band, &job))
        return false;
    for (size_t band = 0; band < bands; band++)
        products += sums[band];
    bool defined = sd > 0 && tree->heights[0] < tree->heights[steps - 1];
    *r = defined ? fmin(products / (sqrt(squares * (pairs - 1)) * sd * job.scale), 1) : NAN;
    return true;
}

/* Each row's group, numbered from 1 as first seen, once the last merges are undone. */
static Column *cut_tree(Context *ctx, const Clustering *tree, size_t groups) {
    g_autoptr(Arena) arena = arena_new();
    uint32_t *pieces = arena_make(arena, uint32_t, tree->size);
    for (size_t step = tree->size - groups; step < tree->size - 1; step++)
        pieces[tree->seams[step]] = 1;
    for (size_t place = 1; place < tree->size; place++)
        pieces[place] += pieces[place - 1];
    double *numbers = arena_make(arena, double, groups), seen = 0;
    Column *column = column_new(ctx, TYPE_NUMBER, tree->size);
    for (size_t row = 0; column && row < tree->size; row++) {
        double *number = &numbers[pieces[tree->places[row]]];
        column->numbers[row] = *number = *number > 0 ? *number : ++seen;
    }
    return column;
}

/* Each group's size, and as many of its rows as fit on a line. */
static Table *describe_groups(Context *ctx, const Clustering *tree) {
    enum { ROOM = 56 };
    g_autoptr(Arena) arena = arena_new();
    Grouping by = {tree->size, (size_t)tree->groups->levels->count, tree->groups->codes};
    uint32_t *order = arena_make(arena, uint32_t, tree->size);
    mem_auto uint32_t *starts = partition_rows(ctx, by, order);
    g_autoptr(Builder) rows = builder_new(ctx, "group:text n rows:text");
    for (size_t group = 0; starts && group < by.count; group++) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (size_t k = starts[group]; k < starts[group + 1]; k++) {
            const char *name =
                arena_text(arena, value_label(column_value(tree->names, order[k]), &(NumberText){0}));
            if (list->len && list->len + strlen(name) > ROOM) {
                g_string_append(list, ", ...");
                break;
            }
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
        }
        builder_text(rows, levels_text(tree->groups->levels, (int32_t)group));
        builder_numbers(rows, starts[group + 1] - starts[group]);
        builder_text(rows, list->str);
    }
    return starts ? builder_finish(rows) : NULL;
}

static bool report_groups(Context *ctx, Clustering *tree, const Distances *distances, size_t groups,
                          Result *result) {
    g_autoptr(Column) numbers = cut_tree(ctx, tree, groups);
    Table *table = numbers ? distances_row_table(ctx, distances) : NULL;
    if (!result_table(result, "groups", table) || !table_set(ctx, table, "group", column_ref(numbers)) ||
        !(tree->groups = column_keep(result->arena, factor_of(ctx, numbers))) ||
        !(result->aligned = table_keep(result->arena, table_on_rows(ctx, tree->source, tree->rows))) ||
        !table_set(ctx, result->aligned, "group", column_ref(tree->groups)))
        return false;
    size_t kept = tree->size - groups;
    if (groups > 1 && kept > 0 && tree->heights[kept] <= tree->heights[kept - 1] * (1 + 1e-12))
        result_note(
            result,
            "The cut falls among merges of equal height, so the order of the rows decided these groups.");
    return result_show_table(result, NULL, describe_groups(ctx, tree), (TableStyle){0});
}

static bool report_merges(Context *ctx, const Clustering *tree, Result *result) {
    enum { SHOWN = 8 };
    size_t steps = tree->size - 1;
    g_autoptr(Builder) all = builder_new(ctx, "step height");
    g_autoptr(Builder) last = builder_new(ctx, "groups height joins:text");
    for (size_t step = 0; step < steps; step++)
        builder_numbers(all, (double)step + 1, tree->heights[step]);
    for (size_t step = steps; step-- > steps - MIN(steps, SHOWN);) {
        builder_numbers(last, (double)(steps - step), tree->heights[step]);
        builder_text(last,
                     arena_printf(result->arena, "%zu + %zu", tree->seams[step] - tree->stretches[step].start,
                                  tree->stretches[step].end - tree->seams[step]));
    }
    TableStyle style = {.caption = "The last merges", .headings = "groups=groups left,joins=rows joined"};
    return result_table(result, "merges", builder_finish(all)) &&
           result_show_table(result, NULL, builder_finish(last), style);
}

bool clustering_report(Context *ctx, const Distances *distances, Linkage linkage, size_t groups,
                       Result *result) {
    static const char *const titles[] = {"average linkage", "single linkage", "complete linkage",
                                         "Ward's method"};
    Arena *arena = result->arena;
    size_t size = distances->triangle.size;
    Clustering *tree = arena_make(arena, Clustering, 1);
    *tree = (Clustering){.source = table_keep(arena, table_ref(distances->source)),
                         .rows = arena_own(arena, rows_ref(distances->rows), rows_unref),
                         .names = column_keep(arena, column_ref(distances->names)),
                         .title = titles[linkage],
                         .measure = arena_text(arena, distances->title),
                         .size = size,
                         .leaves = arena_make(arena, uint32_t, size),
                         .places = arena_make(arena, uint32_t, size),
                         .seams = arena_make(arena, uint32_t, size),
                         .stretches = arena_make(arena, Range, size),
                         .heights = arena_make(arena, double, size)};
    mem_auto Merge *merges = mem_new(ctx, Merge, size);
    if (!merges || !linkage_merges(ctx, distances, linkage, merges))
        return false;
    lay_out(tree, merges);
    double cophenetic;
    if (!find_cophenetic(ctx, tree, distances, &cophenetic))
        return false;
    result->kind = &clustering_kind;
    result->object = tree;
    result_number(result, "n", (double)size);
    result_number(result, "cophenetic", cophenetic);
    result_heading(result, "Hierarchical clustering by %s", tree->title);
    result_say(result, "%s", tree->measure);
    result_show_values(result, "{n} rows; cophenetic correlation {cophenetic}");
    return report_merges(ctx, tree, result) &&
           (groups == 0 || report_groups(ctx, tree, distances, groups, result));
}
