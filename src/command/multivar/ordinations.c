#include "command/multivar/ordinations.h"

#include "base/text.h"
#include "command/columns.h"

Ordination *ordination_of_columns(Call *call, const char *title, const Table **data) {
    Context *ctx = call->ctx;
    Result *result = call->result;
    const Table *chosen = chosen_columns(call, NUMBERS_ONLY);
    result_number(result, "dropped", 0);
    if (!chosen || !(*data = chosen = usable_rows(call, chosen, WANT_COMPLETE | WANT_FINITE)))
        return NULL;
    if (chosen->count == 0)
        return refuse_null(ctx, "`%s` needs number columns; `describe` lists the columns and their types",
                           result->command);
    bool whole = chosen->rows == scope_rows(&call->scope);
    if (chosen->rows < 2)
        return refuse_null(ctx, "`%s` needs at least two rows, but has %zu%s", result->command, chosen->rows,
                           whole ? "; check `if`" : " with every value; choose fewer columns, or `impute`");
    g_autoptr(Rows) rows =
        whole ? rows_ref(call->scope.rows) : table_match_rows(ctx, chosen, NULL, call->scope.table);
    if (!whole && !rows)
        return NULL;
    result_heading(result, "%s", title);
    result_number(result, "n", (double)chosen->rows);
    result_say(result, "%zu rows, %zu column%s", chosen->rows, chosen->count, text_plural(chosen->count));
    return ordination_new(ctx, result, title, call->scope.table, rows);
}

bool ordination_finish(Call *call, const Ordination *ordination) {
    size_t dims = ordination->scores.dims;
    if (option_given(call, "dims") && dims < option_dims(call))
        result_note(call->result, "There %s only %zu ax%s.", dims == 1 ? "is" : "are", dims,
                    dims == 1 ? "is" : "es");
    return ordination_report(call->ctx, ordination, call->result);
}
