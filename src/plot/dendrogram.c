/* A tree on its side, with a line of the page for each leaf. Where there are too many rows for that, the
 * leaves are whole branches. */
#include "plot/dendrogram.h"

enum { MOST_WHOLE = 60, USUAL_BRANCHES = 30, TRIM_ROWS = 6 };

typedef struct Dendrogram {
    const Clustering *tree;
    Cases cases;
    AxisWish x, y;
    Range places;   /* of the rows that are drawn */
    size_t leaves;  /* that those are merged into */
    size_t *starts; /* the first place of each leaf, and then the end of the last */
} Dendrogram;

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

/* The place at which a merge's first cluster starts; SIZE_MAX unless some of both clusters are drawn. */
static size_t merge_start(const Dendrogram *drawn, size_t step) {
    size_t seam = drawn->tree->seams[step];
    return seam > drawn->places.start && seam < drawn->places.end
               ? MAX(drawn->tree->stretches[step].start, drawn->places.start)
               : SIZE_MAX;
}

/* The stem of the cluster that starts at each place, once the merges within leaves are made. Returns the next
 * step. */
static size_t grow_stems(const Dendrogram *drawn, Stem *stems, uint32_t *sizes) {
    const Clustering *tree = drawn->tree;
    const Column *groups = drawn->cases.group.column;
    for (size_t place = 0; place < tree->size; place++) {
        stems[place].group = groups ? groups->codes[tree->leaves[place]] : NO_GROUP;
        sizes[place] = 1;
    }
    size_t step = 0;
    for (size_t left = drawn->places.end - drawn->places.start; left > drawn->leaves; step++) {
        size_t start = merge_start(drawn, step), seam = tree->seams[step];
        if (start == SIZE_MAX)
            continue;
        stems[start].group = stems[start].group == stems[seam].group ? stems[start].group : NO_GROUP;
        sizes[start] += sizes[seam];
        left--;
    }
    return step;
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

static void draw_branches(Plot *plot, Panel *panel, const Dendrogram *drawn, size_t step, Stem *stems) {
    const Clustering *tree = drawn->tree;
    size_t room = 3 * (drawn->leaves - 1);
    double *space = arena_make(plot->arena, double, 4 * room);
    Branches branches = {
        0, space, space + room, space + 2 * room, space + 3 * room, arena_make(plot->arena, int32_t, room)};
    for (; step < tree->size - 1; step++) {
        if (merge_start(drawn, step) == SIZE_MAX)
            continue;
        Stem *first = &stems[merge_start(drawn, step)], second = stems[tree->seams[step]];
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
    if (height > panel->x.range.high && !panel->x.fixed) /* all that is drawn is of one group */
        return;
    panel_add(plot->arena, panel, (Marks){MARK_RULES, 1, .x = COORDINATES(plot, height), .guide = true});
    plot_caption(plot, "The dotted line cuts %zu groups.", groups);
}

/* Narrows the cases to the first row of each leaf, at height 0, and gives the stems their places. */
static bool choose_leaves(Plot *plot, const Dendrogram *drawn, Cases *cases, Stem *stems,
                          const uint32_t *sizes) {
    const Clustering *tree = drawn->tree;
    size_t count = drawn->leaves;
    drawn->starts[count] = drawn->places.end;
    g_autoptr(Rows) firsts = rows_new(plot->ctx, count), unmixed = rows_new(plot->ctx, count);
    if (!firsts || !unmixed)
        return false;
    for (size_t place = drawn->places.start, leaf = 0; leaf < count; place += sizes[place], leaf++) {
        drawn->starts[leaf] = place;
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

static bool draw(Plot *plot, Dendrogram wanted) {
    const Clustering *tree = wanted.tree;
    Dendrogram *drawn = arena_make(plot->arena, Dendrogram, 1);
    *drawn = wanted;
    drawn->starts = arena_make(plot->arena, size_t, drawn->leaves + 1);
    Stem *stems = arena_make(plot->scratch, Stem, tree->size);
    uint32_t *sizes = arena_make(plot->scratch, uint32_t, tree->size);
    size_t step = grow_stems(drawn, stems, sizes);
    Cases cases = drawn->cases;
    Panel *panel = choose_leaves(plot, drawn, &cases, stems, sizes) ? plot_panel(plot, &cases) : NULL;
    if (!panel)
        return false;
    panel->tree = drawn;
    draw_branches(plot, panel, drawn, step, stems);
    draw_cut(plot, panel, tree);
    if (drawn->leaves < drawn->places.end - drawn->places.start)
        plot_caption(plot, "+n is a branch's other rows.");
    plot->x.limited = false; /* limits on the heights cut the branches, but leave every row named */
    return mark_leaves(plot, panel, cases) && plot_report(plot, &cases);
}

static AxisWish keep_wish(Plot *plot, AxisWish wish) {
    wish.label = arena_text(plot->arena, wish.label);
    return wish;
}

bool plot_dendrogram(Plot *plot, const Clustering *tree, Cases cases) {
    if (plot->x.log)
        return refuse(plot->ctx,
                      "a dendrogram's heights start at 0, which a log scale lacks; leave out `log`");
    if (!cases.group.column && tree->groups)
        cases.group = (Variate){"group", tree->groups};
    plot->figure->title = arena_printf(plot->arena, "Dendrogram: %s, %s", tree->title, tree->measure);
    return draw(plot, (Dendrogram){tree,
                                   cases,
                                   keep_wish(plot, plot->x),
                                   keep_wish(plot, plot->y),
                                   {0, tree->size},
                                   count_leaves(plot, tree)});
}

size_t dendrogram_size(const Dendrogram *dendrogram) {
    return dendrogram->tree->size;
}

const Figure *dendrogram_refit(Context *ctx, Arena *arena, const Figure *figure, Range places, size_t lines) {
    Dendrogram wanted = *figure->panels->tree;
    wanted.places = places;
    wanted.leaves = CLAMP(lines, 1, places.end - places.start);
    Result *result = arena_own(arena, result_new("plot"), result_unref);
    Figure *copy = arena_make(arena, Figure, 1);
    *copy = (Figure){figure->title, .table = figure->table};
    return draw(&(Plot){ctx, result, result->arena, arena, copy, wanted.x, wanted.y}, wanted) ? copy : NULL;
}

Range dendrogram_leaf(const Panel *panel, size_t leaf) {
    return (Range){panel->tree->starts[leaf], panel->tree->starts[leaf + 1]};
}
