#include "model/gee/clusters.h"

#include "numeric/sort.h"

static double key_at(const Column *column, size_t row) {
    return column->type == TYPE_FACTOR ? column->codes[row] : column->numbers[row];
}

static bool is_in_order(const ModelFrame *frame, const Response *response) {
    const Column *id = frame->extras[0].columns[0], *time = frame->extras[frame->extra_count - 1].columns[0];
    for (size_t row = 1; row < frame->count; row++) {
        const Column *deciding = key_at(id, row) == key_at(id, row - 1) ? time : id;
        if (key_at(deciding, row) < key_at(deciding, row - 1))
            return false;
    }
    return !response->trials;
}

static const Rows *sorted_rows(Context *ctx, Arena *arena, const ModelFrame *frame,
                               const Response *response) {
    SortKey keys[2];
    for (size_t k = 0; k < frame->extra_count; k++) {
        const Column *column = frame->extras[k].columns[0];
        keys[k] =
            column->type == TYPE_FACTOR ? (SortKey){.codes = column->codes} : (SortKey){column->numbers};
    }
    Rows *order = arena_own(arena, rows_new(ctx, frame->count), rows_unref);
    if (!order || !sort_rows(ctx, keys, frame->extra_count, frame->count, order->at))
        return NULL;
    order->count = 0;
    for (size_t i = 0; i < frame->count; i++)
        if (response_weight(response, order->at[i]) > 0)
            order->at[order->count++] = order->at[i];
    return order;
}

static bool starts_cluster(const Column *id, const Rows *order, size_t i) {
    return i == 0 || key_at(id, rows_at(order, i)) != key_at(id, rows_at(order, i - 1));
}

static bool find_starts(Context *ctx, Arena *arena, const Variable *id, Clusters *out) {
    for (size_t i = 0; i < out->rows; i++)
        out->count += starts_cluster(id->columns[0], out->order, i);
    if (out->count < 2)
        return refuse_at(ctx, id->span,
                         "`%s` has only one cluster in the rows of the fit, and robust errors come from how "
                         "clusters differ; give `id=` the subject or site that each row belongs to",
                         id->name);
    if (out->count == out->rows)
        return refuse_at(ctx, id->span,
                         "`%s` has as many clusters as rows, so no two rows are correlated; give `id=` the "
                         "subject or site that rows share, or use `glm` with se=hc0",
                         id->name);
    size_t *starts = arena_array(ctx, arena, size_t, out->count + 1);
    if (!(out->starts = starts))
        return false;
    for (size_t i = 0; i < out->rows; i++)
        if (starts_cluster(id->columns[0], out->order, i))
            *starts++ = i;
    *starts = out->rows;
    for (size_t cluster = 0; cluster < out->count; cluster++)
        out->largest = MAX(out->largest, cluster_size(out, cluster));
    return true;
}

static bool rank_times(Context *ctx, Arena *arena, const Column *time, int32_t *places, Clusters *out) {
    mem_auto double *keys = mem_new(ctx, double, out->rows);
    for (size_t i = 0; keys && i < out->rows; i++)
        keys[i] = key_at(time, rows_at(out->order, i));
    mem_auto double *distinct = keys ? sort_distinct(ctx, keys, out->rows, places, &out->time_count) : NULL;
    g_autoptr(Rows) examples = distinct ? rows_new(ctx, out->time_count) : NULL;
    for (size_t i = 0; examples && i < out->rows; i++)
        examples->at[places[i]] = rows_at(out->order, i);
    return examples && (out->distinct_times = column_keep(arena, column_take(ctx, time, examples)));
}

static bool refuse_repeat(Context *ctx, const ModelFrame *frame, Row first, Row second) {
    const Variable *id = &frame->extras[0], *time = &frame->extras[1];
    return refuse_at(
        ctx, time->span,
        "rows %u and %u both have `%s` = %s and `%s` = %s, but a cluster has one row at each time; "
        "correct or average them, or use correlation=exchangeable without `time=`",
        rows_at(frame->rows, first) + 1, rows_at(frame->rows, second) + 1, id->name,
        value_label(column_value(id->columns[0], first), &(NumberText){0}), time->name,
        value_label(column_value(time->columns[0], first), &(NumberText){0}));
}

bool clusters_find(Context *ctx, Arena *arena, const ModelFrame *frame, const Response *response,
                   Clusters *out) {
    for (size_t k = 0; k < frame->extra_count; k++)
        if (frame->extras[k].width != 1)
            return refuse_at(ctx, frame->extras[k].span,
                             "`%s` is several columns; give one, or join them with paste()",
                             frame->extras[k].name);
    *out = (Clusters){0};
    if (!is_in_order(frame, response) && !(out->order = sorted_rows(ctx, arena, frame, response)))
        return false;
    out->rows = out->order ? out->order->count : frame->count;
    int32_t *times = arena_array(ctx, arena, int32_t, out->rows);
    bool timed = frame->extra_count > 1;
    if (!(out->times = times) || !find_starts(ctx, arena, &frame->extras[0], out) ||
        (timed && !rank_times(ctx, arena, frame->extras[1].columns[0], times, out)))
        return false;
    if (!timed)
        out->time_count = out->largest;
    for (size_t cluster = 0; cluster < out->count; cluster++)
        for (size_t i = out->starts[cluster] + 1; i < out->starts[cluster + 1]; i++)
            if (!timed)
                times[i] = times[i - 1] + 1;
            else if (times[i] == times[i - 1])
                return refuse_repeat(ctx, frame, rows_at(out->order, i - 1), rows_at(out->order, i));
    return true;
}
