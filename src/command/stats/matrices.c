#include "command/stats/matrices.h"

#include "command/columns.h"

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

bool matrix_compute(Call *call, const char *title, Association *association) {
    static const char *const rules[] = {"", ", each pair on the rows that it has", ", estimated by EM"};
    Result *result = call->result;
    association->missing = (MissingRule)option_choice(call, "missing");
    const Table *data = chosen_columns(call, NUMBERS_ONLY);
    size_t fewest = association->kind == COMOMENT_CORRELATION ? 2 : 1;
    if (data && data->count < fewest)
        return refuse(call->ctx, "`%s` needs at least %s; `describe` lists the columns and their types",
                      result->command, fewest == 1 ? "one number column" : "two number columns");
    size_t rows = data ? data->rows : 0;
    unsigned wanted = (association->missing == MISSING_LISTWISE ? WANT_COMPLETE : 0) |
                      (association->method == METHOD_PEARSON ? WANT_FINITE : 0);
    if (!data || !(data = usable_rows(call, data, wanted)))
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
