#include "stats/summary.h"

#include "numeric/sort.h"

enum { N, MISSING, MEAN, SD, SE, MINIMUM, Q1, MEDIAN, Q3, MAXIMUM, STATISTICS };

static const char *const statistic_names[] = {"n",   "missing", "mean",   "sd", "se",
                                              "min", "q1",      "median", "q3", "max"};

/* `body` behind the keys of each row's group. A key that has the name of a statistic gives way. */
static Table *behind_keys(Context *ctx, const Table *body, const Groups *groups, const Rows *group_of_row) {
    if (!groups)
        return table_ref(body);
    g_autoptr(Table) table = table_new(body->rows);
    for (size_t i = 0; i < groups->keys->count; i++) {
        const char *name = table_name(groups->keys, i);
        g_autofree char *free_name = g_strconcat(table_column(body, name) ? "by_" : "", name, NULL);
        if (!table_add(ctx, table, free_name, column_take(ctx, groups->keys->columns[i], group_of_row)))
            return NULL;
    }
    for (size_t i = 0; i < body->count; i++)
        if (!table_set(ctx, table, table_name(body, i), column_ref(body->columns[i])))
            return NULL;
    return g_steal_pointer(&table);
}

typedef struct {
    size_t count; /* of columns */
    double *out[STATISTICS];
} Summaries;

static void summarise(void *data, Portion portion) {
    const Summaries *job = data;
    ArraySummary moments = array_summary(portion.values, portion.length);
    double found[STATISTICS] = {[N] = (double)portion.length,
                                [MISSING] = (double)portion.missing,
                                [MEAN] = moments.mean,
                                [SD] = moments.sd,
                                [SE] = moments.sd / sqrt((double)portion.length),
                                [MINIMUM] = moments.low,
                                [MAXIMUM] = moments.high};
    quantiles_in_place(portion.values, portion.length, (const double[]){0.25, 0.5, 0.75}, 3, found + Q1);
    for (size_t k = 0; k < STATISTICS; k++)
        job->out[k][portion.group * job->count + portion.array] = found[k];
}

Table *summary_of_values(Context *ctx, const Table *data, ColumnType type, const Groups *groups) {
    g_autofree const double **columns = g_new(const double *, data->count);
    Grouping by = groups ? groups->by : one_group(data->rows);
    Summaries job = {0};
    g_autoptr(Levels) names = levels_new();
    for (size_t i = 0; i < data->count; i++)
        if (data->columns[i]->type == type) {
            columns[job.count++] = data->columns[i]->numbers;
            if (levels_add(ctx, names, table_name(data, i)) == NO_LEVEL)
                return NULL;
        }
    g_autoptr(Table) body = table_new(by.count * job.count);
    g_autoptr(Rows) group_of_row = rows_new(ctx, body->rows);
    if (!group_of_row || !table_set(ctx, body, "column", column_new_factor(ctx, names, body->rows)))
        return NULL;
    for (size_t group = 0, row = 0; group < by.count; group++)
        for (size_t i = 0; i < job.count; i++, row++) {
            group_of_row->at[row] = (Row)group;
            body->columns[0]->codes[row] = (int32_t)i;
        }
    for (size_t k = 0; k < STATISTICS; k++) {
        Column *column = column_new(ctx, k == MEAN || k >= MINIMUM ? type : TYPE_NUMBER, body->rows);
        if (!table_set(ctx, body, statistic_names[k], column))
            return NULL;
        job.out[k] = column->numbers;
    }
    if (!partition_visit(ctx, by, columns, job.count, summarise, &job))
        return NULL;
    return behind_keys(ctx, body, groups, group_of_row);
}

/* Rows of group column level n percent, for one factor. */
static Table *count_levels(Context *ctx, const char *name, const Column *factor, const Groups *groups) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Table) keys = table_new(factor->length);
    if (groups) {
        Column *ids = column_new(ctx, TYPE_NUMBER, factor->length);
        if (!table_set(ctx, keys, "group", ids))
            return NULL;
        for (size_t row = 0; row < ids->length; row++)
            ids->numbers[row] = groups->by.ids[row] < 0 ? NAN : (double)groups->by.ids[row];
    }
    const Groups *cells =
        table_set(ctx, keys, "level", column_ref(factor)) ? groups_new(ctx, arena, keys) : NULL;
    double *totals = cells ? arena_array(ctx, arena, double, groups ? groups->by.count : 1) : NULL;
    if (!totals)
        return NULL;
    const double *group_of = groups ? cells->keys->columns[0]->numbers : NULL;
    for (size_t cell = 0; cell < cells->by.count; cell++)
        totals[groups ? (size_t)group_of[cell] : 0] += (double)cells->sizes[cell];
    g_autoptr(Table) table = table_new(cells->by.count);
    double *counts, *percents;
    if (!table_set(ctx, table, "column", column_filled(ctx, value_text(name), table->rows)) ||
        !table_set(ctx, table, "level", column_ref(table_column(cells->keys, "level"))) ||
        !(counts = table_add_numbers(ctx, table, "n")) ||
        !(percents = table_add_numbers(ctx, table, "percent")) ||
        (groups && !table_set(ctx, table, "group", column_ref(cells->keys->columns[0]))))
        return NULL;
    for (size_t cell = 0; cell < table->rows; cell++) {
        counts[cell] = (double)cells->sizes[cell];
        percents[cell] = 100 * counts[cell] / totals[groups ? (size_t)group_of[cell] : 0];
    }
    return g_steal_pointer(&table);
}

Table *summary_of_levels(Context *ctx, const Table *data, const Groups *groups) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)table_unref);
    for (size_t i = 0; i < data->count; i++)
        if (data->columns[i]->type == TYPE_FACTOR) {
            Table *part = count_levels(ctx, table_name(data, i), data->columns[i], groups);
            if (!part)
                return NULL;
            g_ptr_array_add(parts, part);
        }
    g_autoptr(Table) stacked = table_stack(ctx, (Table **)parts->pdata, parts->len);
    if (!stacked || !groups)
        return g_steal_pointer(&stacked);
    const double *group_of = table_column(stacked, "group")->numbers;
    g_autoptr(Rows) order = rows_new(ctx, stacked->rows);
    if (!order || !sort_order(ctx, group_of, stacked->rows, order->at))
        return NULL;
    g_autoptr(Table) body = table_select(ctx, stacked, (const size_t[]){0, 1, 2, 3}, 4, order);
    g_autoptr(Rows) group_of_row = body ? rows_new(ctx, body->rows) : NULL;
    for (size_t row = 0; group_of_row && row < body->rows; row++)
        group_of_row->at[row] = (Row)group_of[order->at[row]];
    return group_of_row ? behind_keys(ctx, body, groups, group_of_row) : NULL;
}
