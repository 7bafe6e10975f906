#include "model/loglin/meaning.h"

enum { MOST_DIMENSIONS = 32, MOST_CLAUSES = 4 };

typedef struct {
    Arena *arena;
    const ModelFrame *cells;
    const Dimensions *margins;
    size_t margin_count;
    Dimensions present;                     /* the factors that have a term */
    Dimensions neighbours[MOST_DIMENSIONS]; /* each is among its own */
} Graph;

static size_t size_of(Dimensions set) {
    return (size_t)__builtin_popcount(set);
}

static const char *listed(Arena *arena, const char *const *items, size_t count) {
    return arena_own(arena, text_list(items, count, "", "and"), g_free);
}

static const char *names_of(const Graph *graph, Dimensions set) {
    const char *names[MOST_DIMENSIONS];
    size_t count = 0;
    for (size_t d = 0; set >> d; d++)
        if (set >> d & 1)
            names[count++] = graph->cells->extras[d].name;
    return listed(graph->arena, names, count);
}

/* The connected parts of the graph on `within`; returns how many. */
static size_t find_parts(const Graph *graph, Dimensions within, Dimensions *parts) {
    size_t count = 0;
    for (; within; within &= ~parts[count++]) {
        Dimensions part = within & -within;
        for (Dimensions before = 0; part != before;) {
            before = part;
            for (size_t d = 0; before >> d; d++)
                part |= before >> d & 1 ? graph->neighbours[d] & within : 0;
        }
        parts[count] = part;
    }
    return count;
}

static const char *independence_of(const Graph *graph, const Dimensions *parts, size_t count) {
    if (count == 2 && (size_of(parts[0]) == 1) != (size_of(parts[1]) == 1)) {
        bool lone = size_of(parts[1]) == 1;
        return arena_printf(graph->arena, "%s is independent of %s jointly", names_of(graph, parts[lone]),
                            names_of(graph, parts[!lone]));
    }
    const char *names[MOST_DIMENSIONS];
    for (size_t i = 0; i < count; i++)
        names[i] =
            arena_printf(graph->arena, size_of(parts[i]) > 1 ? "(%s)" : "%s", names_of(graph, parts[i]));
    return arena_printf(graph->arena, "%s are %sindependent", listed(graph->arena, names, count),
                        count > 2 ? "mutually " : "");
}

/* Each factor is independent of those that it is not joined to, given those that it is. The most telling of
 * these statements come first, until every pair that is not joined has been named. */
static const char *local_independences(const Graph *graph) {
    const char *claim = NULL;
    Dimensions unsaid[MOST_DIMENSIONS] = {0};
    size_t count = graph->cells->extra_count;
    for (size_t d = 0; d < count; d++)
        unsaid[d] = graph->present >> d & 1 ? graph->present & ~graph->neighbours[d] : 0;
    for (int clauses = 0;; clauses++) {
        size_t best = 0;
        for (size_t d = 1; d < count; d++)
            best = size_of(unsaid[d]) > size_of(unsaid[best]) ? d : best;
        if (!unsaid[best])
            return claim;
        if (clauses == MOST_CLAUSES)
            return "any two factors that share no term are independent given the rest";
        Dimensions self = 1U << best;
        claim = arena_printf(graph->arena, "%s%s%s is independent of %s given %s", claim ? claim : "",
                             claim ? "; " : "", names_of(graph, self),
                             names_of(graph, graph->present & ~graph->neighbours[best]),
                             names_of(graph, graph->neighbours[best] & ~self));
        unsaid[best] = 0;
        for (size_t d = 0; d < count; d++)
            unsaid[d] &= ~self;
    }
}

/* Whether some fitted margin could take in one more factor without joining a new pair. The graph then does
 * not tell the whole of the model. */
static bool lacks_interactions(const Graph *graph) {
    for (size_t m = 0; m < graph->margin_count; m++)
        for (size_t d = 0; d < graph->cells->extra_count; d++)
            if (!(graph->margins[m] >> d & 1) && !(graph->margins[m] & ~graph->neighbours[d]))
                return true;
    return false;
}

static size_t highest_order(const Graph *graph) {
    return size_of(graph->margins[graph->margin_count - 1]);
}

/* Every two factors are joined. */
static Meaning complete_meaning(const Graph *graph) {
    const char *all = names_of(graph, graph->present);
    size_t count = size_of(graph->present), order = highest_order(graph);
    if (count == 1)
        return (Meaning){"Saturated", arena_printf(graph->arena, "each level of %s has its own share", all)};
    if (order == count)
        return (Meaning){"Saturated", arena_printf(graph->arena, "%s may be associated in any way", all)};
    if (order == 2)
        return (Meaning){
            "Homogeneous association",
            arena_printf(graph->arena,
                         "each two of %s are associated, in the same way at every level of the %s", all,
                         count == 3 ? "third" : "others")};
    return (Meaning){"No independence",
                     arena_printf(graph->arena, "each two of %s are associated, but no %zu of them interact",
                                  all, order + 1)};
}

static Meaning graph_meaning(const Graph *graph) {
    Dimensions parts[MOST_DIMENSIONS] = {0}, hubs = 0, joined = 0;
    for (size_t d = 0; d < graph->cells->extra_count; d++) {
        hubs |= graph->neighbours[d] == graph->present ? 1U << d : 0;
        joined |= size_of(graph->neighbours[d]) > 1 ? 1U << d : 0;
    }
    if (hubs == graph->present)
        return complete_meaning(graph);
    size_t count = find_parts(graph, graph->present & ~hubs, parts);
    Meaning meaning = {"Conditional independence"};
    if (count == 1)
        meaning.claim = local_independences(graph);
    else if (hubs)
        meaning.claim = arena_printf(graph->arena, "%s given %s", independence_of(graph, parts, count),
                                     names_of(graph, hubs));
    else
        meaning = (Meaning){joined      ? "Joint independence"
                            : count > 2 ? "Mutual independence"
                                        : "Independence",
                            independence_of(graph, parts, count)};
    for (size_t i = 0; count > 1 && i < count; i++) {
        Graph inner = *graph;
        inner.present = parts[i];
        const char *more = local_independences(&inner);
        if (more)
            meaning.claim = arena_printf(graph->arena, "%s; %s", meaning.claim, more);
    }
    if (lacks_interactions(graph))
        meaning.claim =
            highest_order(graph) == 2
                ? arena_printf(graph->arena, "%s; no association depends on a third factor", meaning.claim)
                : arena_printf(graph->arena, "%s; factors interact only within the terms given",
                               meaning.claim);
    return meaning;
}

Meaning loglin_meaning(Arena *arena, const ModelFrame *cells) {
    Graph graph = {arena, cells};
    graph.margins = cell_margins(arena, cells, NULL, &graph.margin_count);
    for (size_t m = 0; m < graph.margin_count; m++) {
        graph.present |= graph.margins[m];
        for (size_t d = 0; d < cells->extra_count; d++)
            graph.neighbours[d] |= graph.margins[m] >> d & 1 ? graph.margins[m] : 0;
    }
    if (!graph.present)
        return (Meaning){"Uniform", "every cell is equally likely"};
    Meaning meaning = graph_meaning(&graph);
    Dimensions absent = ((1U << cells->extra_count) - 1) & ~graph.present;
    if (!absent)
        return meaning;
    return (Meaning){"Partly uniform",
                     arena_printf(arena, "%s; within that, the levels of %s are equally likely",
                                  meaning.claim, names_of(&graph, absent))};
}
