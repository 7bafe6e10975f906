#include "command/stats/matrices.h"

#include "base/parallel.h"
#include "command/stats/samples.h"

/* Unless they were asked for, the columns that make the groups are left out: within one they are constant. */
static const Table *chosen_columns(const Call *call) {
    const Table *data = call_columns(call, NUMBERS_ONLY);
    const Node *by = option_node(call, "by");
    if (!data || !by || call->argument_count > 0)
        return data;
    size_t count;
    const Node *const *items = list_items(&by, &count);
    const Table *keys = choice_table(&call->scope, items, count, ANY_TYPE, "by");
    Choice rest = {arena_make(call->arena, size_t, data->count), 0};
    for (size_t i = 0; keys && i < data->count; i++)
        if (table_find(keys, table_name(data, i)) == NO_COLUMN)
            rest.at[rest.count++] = i;
    return keys ? table_keep(call->arena, table_select(call->ctx, data, rest.at, rest.count, NULL)) : NULL;
}

static void note_undefined(const Call *call, const Association *association) {
    const Table *data = association->data;
    if (column_count_missing(association->matrix) == 0)
        return;
    const char **names = NULL;
    size_t named = 0;
    for (size_t j = 0; j < data->count; j++) {
        double low = 0, high = 1;
        if (grouped_extremes(call->ctx, one_group(data->rows), data->columns[j]->numbers, &low, &high) &&
            !(low < high))
            *arena_push(call->arena, names, named) = table_name(data, j);
    }
    g_autofree char *list = text_list(names, named, "`", "and");
    if (named && association->kind == COMOMENT_CORRELATION)
        result_note(call->result, "%s %s not vary, so some correlations are undefined.", list,
                    named == 1 ? "does" : "do");
    else
        result_note(call->result, "NA marks pairs that share too few rows%s.",
                    association->kind == COMOMENT_CORRELATION ? ", or do not vary in them" : "");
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

/* The rows to use. Most data have nothing missing or infinite, and one pass shows that. */
static const Table *usable_rows(Call *call, const Table *data, const Association *association) {
    Survey survey = {data, true};
    if (!parallel_for(call->ctx, data->count, 0.5 * (double)(data->count * data->rows), check_column,
                      &survey))
        return NULL;
    if (!survey.clean && association->missing == MISSING_LISTWISE)
        data = complete_rows(call, data);
    return data && (survey.clean || association->method != METHOD_PEARSON || require_finite(call, data))
               ? data
               : NULL;
}

const Table *chosen_numbers(const Call *call) {
    const Table *data = chosen_columns(call);
    return data && require_finite(call, data) ? data : NULL;
}

const Table *matrix_columns(Call *call) {
    const Table *data = chosen_columns(call);
    result_number(call->result, "dropped", 0);
    return data ? usable_rows(call, data,
                              &(Association){.method = METHOD_PEARSON, .missing = MISSING_LISTWISE})
                : NULL;
}

bool matrix_compute(Call *call, const char *title, Association *association) {
    static const char *const rules[] = {"", ", each pair on the rows that it has", ", estimated by EM"};
    Result *result = call->result;
    association->missing = (MissingRule)option_choice(call, "missing");
    const Table *data = chosen_columns(call);
    size_t fewest = association->kind == COMOMENT_CORRELATION ? 2 : 1;
    if (data && data->count < fewest)
        return refuse(call->ctx, "`%s` needs at least %s; `describe` lists the columns and their types",
                      result->command, fewest == 1 ? "one number column" : "two number columns");
    size_t rows = data ? data->rows : 0;
    if (!data || !(data = usable_rows(call, data, association)))
        return false;
    if (data->rows < 2)
        return refuse(call->ctx, "`%s` needs at least two rows, but has %zu%s", result->command, data->rows,
                      rows > data->rows ? " with every value; choose fewer columns, or use `missing=pairwise`"
                                        : "; check `if`");
    association->data = data;
    if (!association_compute(call->ctx, call->arena, association))
        return false;
    result_heading(result, "%s%s", title, rules[association->missing]);
    result_number(result, "n", (double)association->rows);
    result_number(result, "dropped", (double)(rows - association->rows));
    if (association->rows < data->rows)
        result_note(result, "%zu row%s had no value at all.", rows - association->rows,
                    text_plural(rows - association->rows));
    if (association->unconverged)
        result_warn(result, "not_converged",
                    "EM had not settled when it stopped, as so much is missing. Try fewer columns.");
    note_undefined(call, association);
    return !call->ctx->error.message;
}
