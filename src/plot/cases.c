/* Choosing and grouping the cases of a plot. */
#include "plot/plot.h"

#include "frame/empty.h"
#include "frame/factor.h"
#include "frame/groups.h"

static bool take_column(Plot *plot, const Column **column, const Rows *picked) {
    return !*column || (*column = column_keep(plot->arena, column_take(plot->ctx, *column, picked)));
}

bool cases_take(Plot *plot, Cases *cases, const Rows *picked) {
    if (picked->count == cases->count)
        return true;
    cases->count = picked->count;
    return take_column(plot, &cases->x.column, picked) && take_column(plot, &cases->y.column, picked) &&
           take_column(plot, &cases->group.column, picked) && take_column(plot, &cases->labels, picked) &&
           take_column(plot, &cases->weights, picked) && take_column(plot, &cases->extra, picked) &&
           (!cases->rows ||
            (cases->rows = arena_own(plot->arena, rows_within(plot->ctx, cases->rows, picked), rows_unref)));
}

/* Why a case cannot be drawn; the gravest reason counts. */
typedef enum { FLAW_NONE, FLAW_NOT_POSITIVE, FLAW_INFINITE, FLAW_MISSING, FLAW_COUNT } Flaw;

static void find_flaws(const Column *column, bool log, uint8_t *flaws) {
    for (size_t i = 0; column && i < column->length; i++) {
        Flaw flaw = column_missing(column, i)        ? FLAW_MISSING
                    : column->type == TYPE_FACTOR    ? FLAW_NONE
                    : isinf(column->numbers[i])      ? FLAW_INFINITE
                    : log && column->numbers[i] <= 0 ? FLAW_NOT_POSITIVE
                                                     : FLAW_NONE;
        flaws[i] = MAX(flaws[i], flaw);
    }
}

static void note_missing(Plot *plot, const Cases *cases, size_t dropped) {
    const Variate variates[] = {cases->x, cases->y, cases->group, {"weights", cases->weights}};
    const char *names[G_N_ELEMENTS(variates)];
    size_t count = 0;
    for (size_t i = 0; dropped && i < G_N_ELEMENTS(variates); i++)
        if (variates[i].name && variates[i].column && column_count_missing(variates[i].column))
            names[count++] = variates[i].name;
    result_dropped(plot->result, dropped, names, count);
}

static bool require_values(Context *ctx, Variate variate) {
    return !variate.name || !variate.column || column_require_values(ctx, variate.column, variate.name);
}

bool cases_complete(Plot *plot, Cases *cases) {
    static const char *const reasons[FLAW_COUNT] = {[FLAW_NOT_POSITIVE] =
                                                        "a value that is not above 0, on a log scale",
                                                    [FLAW_INFINITE] = "an infinite value",
                                                    [FLAW_MISSING] = "a missing value"};
    if (cases->count == 0)
        return refuse(plot->ctx, "there are no rows to plot; check the table, and any `if`");
    if (!require_values(plot->ctx, cases->x) || !require_values(plot->ctx, cases->y) ||
        !require_values(plot->ctx, cases->group))
        return false;
    mem_auto uint8_t *flaws = mem_new0(plot->ctx, uint8_t, cases->count);
    g_autoptr(Rows) kept = flaws ? rows_new(plot->ctx, cases->count) : NULL;
    if (!kept)
        return false;
    find_flaws(cases->x.column, plot->x.log, flaws);
    find_flaws(cases->y.column, plot->y.log, flaws);
    find_flaws(cases->group.column, false, flaws);
    find_flaws(cases->weights, false, flaws);
    size_t counts[FLAW_COUNT] = {0};
    kept->count = 0;
    for (size_t i = 0; i < cases->count; i++)
        if (flaws[i])
            counts[flaws[i]]++;
        else
            kept->at[kept->count++] = (Row)i;
    if (kept->count == 0)
        return refuse(plot->ctx,
                      "no row can be plotted, as each has %s; `summary` shows what the columns hold",
                      counts[flaws[0]] == cases->count ? reasons[flaws[0]]
                                                       : "a value that is missing or off the scale");
    result_number(plot->result, "n", (double)kept->count);
    note_missing(plot, cases, counts[FLAW_MISSING]);
    for (Flaw flaw = FLAW_INFINITE; flaw > FLAW_NONE; flaw--)
        if (counts[flaw])
            result_note(plot->result, "%zu row%s left out for %s.", counts[flaw],
                        counts[flaw] == 1 ? " was" : "s were", reasons[flaw]);
    result_number(plot->result, "dropped", (double)(cases->count - kept->count));
    return cases_take(plot, cases, kept) && (!cases->group.column || plot_as_factor(plot, &cases->group));
}

bool plot_as_factor(Plot *plot, Variate *variate) {
    g_autoptr(Column) factor = factor_of(plot->ctx, variate->column);
    return factor && (variate->column = column_keep(plot->arena, factor_drop_unused(plot->ctx, factor)));
}

bool plot_needs_numbers(Plot *plot, Variate variate, const char *kind, const char *way_out) {
    if (variate.column->type != TYPE_FACTOR)
        return true;
    return refuse(plot->ctx, "%s needs numbers, but `%s` is a factor; %s", kind, variate.name,
                  variate.column->mixed
                      ? "it has stray text among its numbers, which `number()` makes missing"
                      : way_out);
}

bool split_by(Plot *plot, const Column *factor, size_t cases, Split *split) {
    size_t count = factor ? (size_t)factor->levels->count : 1;
    size_t *starts = arena_array(plot->ctx, plot->scratch, size_t, count + 1);
    *split = (Split){count, starts, NULL};
    if (!starts)
        return false;
    starts[count] = cases;
    if (!factor)
        return true;
    mem_auto size_t *sizes = factor_counts(plot->ctx, factor);
    for (size_t group = 1; sizes && group < count; group++)
        starts[group] = starts[group - 1] + sizes[group - 1];
    return sizes &&
           (split->order = arena_own(
                plot->scratch, groups_order(plot->ctx, (Grouping){cases, count, factor->codes}), rows_unref));
}

double *split_values(Plot *plot, const Split *split, const double *values) {
    size_t count = split->starts[split->count];
    double *ordered = arena_array(plot->ctx, plot->scratch, double, count);
    for (size_t i = 0; ordered && i < count; i++)
        ordered[i] = values[rows_at(split->order, i)];
    return ordered;
}

static bool name_combinations(Context *ctx, const Table *keys, Levels *levels) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t group = 0; group < keys->rows; group++) {
        g_string_truncate(name, 0);
        for (size_t i = 0; i < keys->count; i++)
            g_string_append(g_string_append(name, i ? ", " : ""),
                            value_label(column_value(keys->columns[i], group), &(NumberText){0}));
        /* "a, b" with "c" must not merge with "a" with "b, c". */
        while (levels_find(levels, name->str) != NO_LEVEL)
            g_string_append_c(name, '\'');
        if (levels_add(ctx, levels, name->str) == NO_LEVEL)
            return false;
    }
    return true;
}

bool plot_cross(Plot *plot, const Table *keys, Variate *crossed) {
    const char *name = table_name(keys, 0);
    for (size_t i = 1; i < keys->count; i++)
        name = arena_printf(plot->arena, "%s, %s", name, table_name(keys, i));
    *crossed = (Variate){arena_text(plot->arena, name), keys->columns[0]};
    if (keys->count == 1)
        return plot_as_factor(plot, crossed);
    const Groups *groups = groups_new(plot->ctx, plot->scratch, keys);
    Column *factor = groups ? column_keep(plot->arena, column_new(plot->ctx, TYPE_FACTOR, keys->rows)) : NULL;
    if (!factor || !name_combinations(plot->ctx, groups->keys, factor->levels))
        return false;
    for (size_t row = 0; row < keys->rows; row++)
        factor->codes[row] = groups->by.ids ? groups->by.ids[row] : 0;
    crossed->column = factor;
    return true;
}
