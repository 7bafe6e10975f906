/* The predicted effects of a mixed model's groups, in rising order with their intervals: a caterpillar plot.
 */
#include "numeric/distributions.h"
#include "numeric/sort.h"
#include "plot/models.h"

enum { MOST_PANELS = 9, MOST_NAMED = 10 };

/* The rows of the table for one effect of one term, which stand together. */
static Range effect_from(const Table *blups, size_t start) {
    const int32_t *groups = table_column(blups, "group")->codes, *terms = table_column(blups, "term")->codes;
    size_t end = start;
    while (end < blups->rows && groups[end] == groups[start] && terms[end] == terms[start])
        end++;
    return (Range){start, end};
}

static const char *effect_name(Plot *plot, const Table *blups, Range effect) {
    return arena_printf(plot->arena, "%s: %s", column_value(table_column(blups, "group"), effect.start).text,
                        column_value(table_column(blups, "term"), effect.start).text);
}

/* Their levels, from the highest effect down. */
static const Column *names_in_order(Plot *plot, const Table *blups, Range effect, const double *ranks) {
    size_t count = effect.end - effect.start;
    const char **names = arena_make(plot->scratch, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[count - (size_t)ranks[i]] = column_value(table_column(blups, "level"), effect.start + i).text;
    return column_keep(plot->arena, column_of_texts(plot->ctx, names, count));
}

/* A few groups each have a named line. More would not fit a pane, so they stand side by side, and only the
 * two ends are named. */
static bool draw_effect(Plot *plot, Panel *panel, const Table *blups, Range effect, double *ranks) {
    size_t count = effect.end - effect.start;
    const double *estimates = table_column(blups, "estimate")->numbers + effect.start,
                 *errors = table_column(blups, "se")->numbers + effect.start;
    mem_auto uint32_t *order = mem_new(plot->ctx, uint32_t, count);
    double *lower = order ? plot_numbers(plot, 3 * count, NULL) : NULL;
    if (!lower || !sort_order(plot->ctx, estimates, count, order))
        return false;
    double *upper = lower + count, *lines = upper + count, reach = t_critical(plot->level, INFINITY);
    for (size_t i = 0; i < count; i++) {
        ranks[order[i]] = (double)i + 1;
        lines[order[i]] = (double)(count - 1 - i);
        lower[i] = estimates[i] - reach * errors[i];
        upper[i] = estimates[i] + reach * errors[i];
    }
    panel->title = effect_name(plot, blups, effect);
    if (count <= MOST_NAMED) {
        Variate groups = {"group", names_in_order(plot, blups, effect, ranks)};
        if (!groups.column || !plot_axis(plot, &panel->x, 'x', (Variate){"effect"}) ||
            !plot_axis(plot, &panel->y, 'y', groups))
            return false;
        panel->y.label = plot->y.label ? panel->y.label : NULL;
        panel_add(plot->arena, panel, (Marks){MARK_RULES, 1, .x = COORDINATES(plot, 0), .guide = true});
        panel_add(plot->arena, panel, (Marks){MARK_SEGMENTS, count, lower, lines, upper, lines});
        panel_add(plot->arena, panel, (Marks){MARK_POINTS, count, estimates, lines, .strong = true});
        return true;
    }
    size_t ends[] = {order[0], order[count - 1]};
    const Column *levels = table_column(blups, "level");
    const char *names[] = {column_value(levels, effect.start + ends[0]).text,
                           column_value(levels, effect.start + ends[1]).text};
    const Column *labels = column_keep(plot->arena, column_of_texts(plot->ctx, names, 2));
    if (!labels || !plot_axis(plot, &panel->x, 'x', (Variate){"rank"}) ||
        !plot_axis(plot, &panel->y, 'y', (Variate){"effect"}))
        return false;
    panel_add(plot->arena, panel, (Marks){MARK_RULES, 1, .y = COORDINATES(plot, 0), .guide = true});
    panel_add(plot->arena, panel, (Marks){MARK_SEGMENTS, count, ranks, lower, ranks, upper});
    panel_add(plot->arena, panel, (Marks){MARK_POINTS, count, ranks, estimates, .strong = true});
    panel_add(plot->arena, panel,
              (Marks){MARK_LABELS, 2, COORDINATES(plot, 1, (double)count),
                      COORDINATES(plot, estimates[ends[0]], estimates[ends[1]]), .labels = labels});
    return true;
}

bool plot_blups(Plot *plot, const Model *model) {
    if (plot->x.log || plot->y.log)
        return refuse(plot->ctx,
                      "random effects lie on both sides of 0, so they have no log scale; leave out `log=`");
    const Table *blups = table_keep(plot->arena, model->kind->blups(plot->ctx, model));
    if (!blups)
        return false;
    size_t count = 0;
    for (size_t start = 0; start < blups->rows; start = effect_from(blups, start).end)
        count++;
    if (count > MOST_PANELS)
        result_note(plot->result,
                    "Only the first %d of the %zu effects are drawn; the table `blups` has them all.",
                    MOST_PANELS, count);
    count = MIN(count, MOST_PANELS);
    Panel *panels = figure_set_panels(plot->arena, plot->figure, count, count == 4 ? 2 : MIN(count, 3));
    Cases cases = {0, {"effect"}, {"rank"}, {"effect"}};
    Column *names = column_keep(plot->arena, column_new(plot->ctx, TYPE_FACTOR, blups->rows));
    double *ranks = names ? plot_numbers(plot, blups->rows, &cases.y) : NULL;
    for (size_t k = 0; k < count; k++) {
        Range effect = effect_from(blups, cases.count);
        if (!ranks || !draw_effect(plot, &panels[k], blups, effect, ranks + effect.start))
            return false;
        for (; cases.count < effect.end; cases.count++)
            if (!column_set(plot->ctx, names, cases.count, value_text(panels[k].title)))
                return false;
    }
    title_for_model(plot, "Random effects", model);
    plot_caption(plot, "Lines: %s%% intervals, given the fixed effects and the variances.",
                 NUMBER(100 * plot->level));
    const Column *all[] = {table_column(blups, "estimate"), cases.y.column, names,
                           table_column(blups, "level")};
    const Column **drawn[] = {&cases.x.column, &cases.y.column, &cases.group.column, &cases.labels};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (!(*drawn[i] = column_keep(plot->arena, column_slice(plot->ctx, all[i], 0, cases.count))))
            return false;
    plot->x.limited = plot->y.limited =
        false; /* the panels need not face the same way, so the table is whole */
    return plot_report(plot, &cases);
}
