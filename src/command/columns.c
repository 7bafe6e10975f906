#include "command/columns.h"

#include "base/parallel.h"
#include "frame/empty.h"
#include "numeric/comoments.h"
#include "numeric/grouped.h"

const Table *by_columns(const Scope *scope, const Node *by) {
    size_t count;
    const Node *const *items = list_items(&by, &count);
    if (count == 0)
        return refuse_null_at(scope->ctx, by->span, "`by` is empty; name a column to group by");
    return choice_table(scope, items, count, ANY_TYPE, "by");
}

const Table *chosen_columns(const Call *call, unsigned suits) {
    const Table *data = call_columns(call, suits);
    const Node *by = option_node(call, "by");
    if (!data || !by || call->argument_count > 0)
        return data;
    const Table *keys = call->scope.groups ? call->scope.groups->keys : by_columns(&call->scope, by);
    Choice rest = {arena_make(call->arena, size_t, data->count), 0};
    for (size_t i = 0; keys && i < data->count; i++)
        if (table_find(keys, table_name(data, i)) == NO_COLUMN)
            rest.at[rest.count++] = i;
    return keys ? table_keep(call->arena, table_select(call->ctx, data, rest.at, rest.count, NULL)) : NULL;
}

const Table *chosen_numbers(const Call *call) {
    const Table *data = chosen_columns(call, NUMBERS_ONLY);
    return data && require_finite(call, data) ? data : NULL;
}

const Table *complete_rows(Call *call, const Table *data) {
    bool *lacking = NULL;
    for (size_t i = 0; i < data->count; i++) {
        if (column_count_missing(data->columns[i]) == 0)
            continue;
        if (!lacking && !(lacking = arena_array(call->ctx, call->arena, bool, data->rows)))
            return NULL;
        for (size_t row = 0; row < data->rows; row++)
            lacking[row] |= column_missing(data->columns[i], row);
    }
    result_number(call->result, "dropped", 0);
    if (!lacking)
        return data;
    g_autoptr(Rows) kept = table_require_values(call->ctx, data) ? rows_new(call->ctx, data->rows) : NULL;
    if (!kept)
        return NULL;
    kept->count = 0;
    for (size_t row = 0; row < data->rows; row++) {
        kept->at[kept->count] = (Row)row;
        kept->count += !lacking[row];
    }
    result_dropped_from(call->result, data->rows - kept->count, data);
    return table_keep(call->arena, table_take(call->ctx, data, kept));
}

bool require_finite(const Call *call, const Table *data) {
    for (size_t i = 0; i < data->count; i++) {
        double low = 0, high = 0;
        if (data->columns[i]->type == TYPE_NUMBER &&
            !grouped_extremes(call->ctx, one_group(data->rows), data->columns[i]->numbers, &low, &high))
            return false;
        if (isinf(low) || isinf(high))
            return refuse(call->ctx,
                          "`%s` has an infinite value; leave such rows out with `if abs(%s) < Inf`",
                          table_name(data, i), table_name(data, i));
    }
    return true;
}

typedef struct {
    const Table *table;
    atomic_bool clean;
} Survey;

static bool check_column(Context *ctx, void *data, size_t j) {
    (void)ctx;
    Survey *survey = data;
    if (survey->clean && !all_finite(survey->table->columns[j]->numbers, survey->table->rows))
        survey->clean = false;
    return true;
}

const Table *usable_rows(Call *call, const Table *data, unsigned wanted) {
    Survey survey = {data, true};
    if (!parallel_for(call->ctx, data->count, 0.5 * (double)(data->count * data->rows), check_column,
                      &survey))
        return NULL;
    if (!survey.clean && wanted & WANT_COMPLETE)
        data = complete_rows(call, data);
    return data && (survey.clean || !(wanted & WANT_FINITE) || require_finite(call, data)) ? data : NULL;
}

bool put_chosen_rows(const Scope *scope, Table *table, const char *name, const Column *cells) {
    if (!scope->rows)
        return table_set(scope->ctx, table, name, column_ref(cells));
    const Column *old = table_column(table, name);
    g_autoptr(Column) base =
        old ? column_ref(old) : column_filled(scope->ctx, value_number(NAN), table->rows);
    return base && table_set(scope->ctx, table, name, column_put(scope->ctx, base, scope->rows, cells));
}
