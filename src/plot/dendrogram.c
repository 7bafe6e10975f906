/* A tree on its side, with a line of the page for each leaf. Where there are too many rows for that, the
 * leaves are whole branches. */
#include "plot/dissimilarities.h"

enum { MOST_WHOLE = 60, USUAL_BRANCHES = 30, TRIM_ROWS = 6 };

/* Where a cluster's line starts, and the group of all its rows, if they share one. */
typedef struct {
    double height, place;
    int32_t group;
} Stem;

static size_t count_leaves(const Plot *plot, const Clustering *tree) {
    if (plot->figure->height)
        return MIN(MAX(plot->figure->height, TRIM_ROWS + 2) - TRIM_ROWS, tree->size);
    size_t groups = tree->groups ? (size_t)tree->groups->levels->count : 0;
    return tree->size <= MOST_WHOLE ? tree->size : CLAMP(groups, USUAL_BRANCHES, MOST_WHOLE);
}

/* The stem of the cluster that starts at each place, once the first `steps` merges are made. */
static void grow_stems(const Clustering *tree, const Cases *cases, size_t steps, Stem *stems,
                       uint32_t *sizes) {
    for (size_t place = 0; place < tree->size; place++) {
        stems[place].group = cases->group.column ? cases->group.column->codes[tree->leaves[place]] : NO_GROUP;
        sizes[place] = 1;
    }
    for (size_t step = 0; step < steps; step++) {
        size_t start = tree->stretches[step].start, seam = tree->seams[step];
        stems[start].group = stems[start].group == stems[seam].group ? stems[start].group : NO_GROUP;
        sizes[start] += sizes[seam];
    }
}

/* A level for each leaf, in order: its first row's name, and how many more rows it has. */
static Column *name_leaves(Plot *plot, const Clustering *tree, const Column *labels, const Rows *firsts,
                           const uint32_t *sizes, bool numbered) {
    Column *names = column_keep(plot->arena, column_new(plot->ctx, TYPE_FACTOR, firsts->count));
    for (size_t leaf = 0; names && leaf < firsts->count; leaf++) {
        Row row = firsts->at[leaf];
        Value label = column_value(labels && !column_missing(labels, row) ? labels : tree->names, row);
        g_autoptr(GString) name = g_string_new(value_label(label, &(NumberText){0}));
        if (numbered)
            g_string_append_printf(name, " (%u)", tree->rows->at[row] + 1);
        if (sizes[tree->places[row]] > 1)
            g_string_append_printf(name, " +%u", sizes[tree->places[row]] - 1);
        if (!column_set(plot->ctx, names, leaf, value_text(name->str)))
            return NULL;
    }
    bool distinct = !names || (size_t)names->levels->count == firsts->count;
    return distinct || numbered ? names : name_leaves(plot, tree, labels, firsts, sizes, true);
}

typedef struct {
    size_t count;
    double *x, *y, *x2, *y2;
    int32_t *groups;
} Branches;

static void add_branch(Branches *branches, Stem from, double height, double place) {
    size_t k = branches->count++;
    branches->x[k] = from.height;
    branches->y[k] = from.place;
    branches->x2[k] = height;
    branches->y2[k] = place;
    branches->groups[k] = from.group;
}

static void draw_branches(Plot *plot, Panel *panel, const Clustering *tree, size_t leaves, Stem *stems) {
    size_t room = 3 * (leaves - 1);
    double *space = arena_make(plot->arena, double, 4 * room);
    Branches branches = {
        0, space, space + room, space + 2 * room, space + 3 * room, arena_make(plot->arena, int32_t, room)};
    for (size_t step = tree->size - leaves; step < tree->size - 1; step++) {
        Stem *first = &stems[tree->stretches[step].start], second = stems[tree->seams[step]];
        Stem joined = {tree->heights[step], first->place,
                       first->group == second.group ? second.group : NO_GROUP};
        add_branch(&branches, *first, joined.height, first->place);
        add_branch(&branches, second, joined.height, second.place);
        add_branch(&branches, joined, joined.height, second.place);
        joined.place = (first->place + second.place) / 2;
        *first = joined;
    }
    panel_add(plot->arena, panel,
              (Marks){MARK_SEGMENTS, room, branches.x, branches.y, branches.x2, branches.y2,
                      .groups = branches.groups, .joined = true});
}

static void draw_cut(Plot *plot, Panel *panel, const Clustering *tree) {
    size_t groups = tree->groups ? (size_t)tree->groups->levels->count : 0, kept = tree->size - groups;
    if (groups < 2)
        return;
    double height = (kept ? tree->heights[kept - 1] / 2 : 0) + tree->heights[kept] / 2;
    panel_add(plot->arena, panel, (Marks){MARK_RULES, 1, .x = COORDINATES(plot, height), .guide = true});
    plot_caption(plot, "The dotted line cuts %zu groups.", groups);
}

/* Narrows the cases to the first row of each leaf, at height 0, and gives the stems their places. */
static bool choose_leaves(Plot *plot, const Clustering *tree, Cases *cases, Stem *stems) {
    size_t count = count_leaves(plot, tree);
    uint32_t *sizes = arena_make(plot->scratch, uint32_t, tree->size);
    grow_stems(tree, cases, tree->size - count, stems, sizes);
    g_autoptr(Rows) firsts = rows_new(plot->ctx, count), unmixed = rows_new(plot->ctx, count);
    if (!firsts || !unmixed)
        return false;
    for (size_t place = 0, leaf = 0; place < tree->size; place += sizes[place], leaf++) {
        stems[place].place = (double)leaf;
        firsts->at[leaf] = tree->leaves[place];
        unmixed->at[leaf] = stems[place].group == NO_GROUP ? NO_ROW : firsts->at[leaf];
    }
    const Column *groups = cases->group.column;
    if (!(cases->rows = arena_own(plot->arena, rows_within(plot->ctx, cases->rows, firsts), rows_unref)) ||
        (groups &&
         !(cases->group.column = column_keep(plot->arena, column_take(plot->ctx, groups, unmixed)))))
        return false;
    cases->x =
        (Variate){"height", column_keep(plot->arena, column_filled(plot->ctx, value_number(0), count))};
    cases->y = (Variate){"", name_leaves(plot, tree, cases->labels, firsts, sizes, false)};
    cases->labels = cases->y.column;
    cases->count = count;
    return cases->x.column && cases->y.column;
}

/* A leaf whose rows are not all of one group has no marker. */
static bool mark_leaves(Plot *plot, Panel *panel, Cases leaves) {
    g_autoptr(Rows) marked = rows_new(plot->ctx, leaves.count);
    if (!marked)
        return false;
    marked->count = 0;
    for (Row leaf = 0; leaf < leaves.count; leaf++)
        if (!leaves.group.column || !column_missing(leaves.group.column, leaf))
            marked->at[marked->count++] = leaf;
    leaves.labels = NULL;
    Marks marks;
    if (!cases_take(plot, &leaves, marked) || !plot_point_marks(plot, &leaves, &marks))
        return false;
    panel_add(plot->arena, panel, marks);
    return true;
}

bool plot_dendrogram(Plot *plot, const Clustering *tree, Cases cases) {
    if (plot->x.log)
        return refuse(plot->ctx,
                      "a dendrogram's heights start at 0, which a log scale lacks; leave out `log`");
    if (!cases.group.column && tree->groups)
        cases.group = (Variate){"group", tree->groups};
    Stem *stems = arena_make(plot->scratch, Stem, tree->size);
    Panel *panel = choose_leaves(plot, tree, &cases, stems) ? plot_panel(plot, &cases) : NULL;
    if (!panel)
        return false;
    plot->figure->title = arena_printf(plot->arena, "Dendrogram: %s, %s", tree->title, tree->measure);
    draw_cut(plot, panel, tree);
    draw_branches(plot, panel, tree, cases.count, stems);
    if (cases.count < tree->size)
        plot_caption(plot, "+n is a branch's other rows.");
    plot->x.limited = false; /* limits on the heights cut the branches, but leave every row named */
    return mark_leaves(plot, panel, cases) && plot_report(plot, &cases);
}
