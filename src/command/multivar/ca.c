#include "command/multivar/ordinations.h"
#include "multivar/correspondence.h"
#include "multivar/row_names.h"
#include "stats/counts/counts.h"

static const char TITLE[] = "Correspondence analysis";

/* A lone name that is no column stands for a result. With no table open, so does none at all. */
static bool means_result(const Call *call) {
    const Table *table = call->scope.table;
    if (call->argument_count != 1)
        return call->argument_count == 0 && !table && workspace_latest(call->workspace, &counts_kind);
    const Node *node = call->arguments[0];
    return node->kind == NODE_NAME && !(table && table_column(table, node->name)) &&
           names_find(call->scope.names, node->name);
}

/* The rows of a two-way table that are not empty. */
static Ordination *ordination_of_table(Call *call, const Table **data) {
    Context *ctx = call->ctx;
    Result *result = call->result;
    const Result *source = call_result(call, 0, &counts_kind, NULL);
    if (!source)
        return NULL;
    const Counts *counts = source->object;
    if (call_chooses_rows(call))
        return refuse_null(
            ctx, "a table is already counted, so `if` and `data=` have no place; give them to `table`");
    if (counts->factor_count != 2)
        return refuse_null(ctx,
                           "`ca` needs a table of two factors, but this has %zu; make one with `table a b`",
                           counts->factor_count);
    const Layer *layer = &counts->marginal;
    g_autoptr(Rows) rows = rows_where(ctx, layer->row_totals, layer->rows);
    g_autoptr(Column) names = rows ? level_names(ctx, counts->levels[ROW_FACTOR]) : NULL;
    g_autoptr(Table) cells = table_new(layer->rows);
    if (!names)
        return NULL;
    if (rows->count < 2)
        return refuse_null(ctx, "`%s` needs two levels or more that occur; count more rows",
                           counts->names[ROW_FACTOR]);
    for (size_t j = 0; j < layer->columns; j++)
        if (!table_set(ctx, cells, counts_level(counts, COLUMN_FACTOR, j),
                       column_of_numbers(ctx, layer->cells + j * layer->rows, layer->rows)))
            return NULL;
    const char *title = arena_printf(call->arena, "%s of %s by %s", TITLE, counts->names[ROW_FACTOR],
                                     counts->names[COLUMN_FACTOR]);
    result_heading(result, "%s", title);
    Ordination *ordination = ordination_new(ctx, result, title, NULL, NULL);
    ordination->scores.legend = arena_text(result->arena, counts->names[ROW_FACTOR]);
    ordination->loadings.legend = arena_text(result->arena, counts->names[COLUMN_FACTOR]);
    ordination->scores.names = column_keep(result->arena, column_take(ctx, names, rows));
    *data = table_keep(call->arena, table_take(ctx, cells, rows));
    return *data && ordination->scores.names ? ordination : NULL;
}

static bool run(Call *call) {
    const Table *data;
    Ordination *ordination =
        means_result(call) ? ordination_of_table(call, &data) : ordination_of_columns(call, TITLE, &data);
    return ordination && correspondence(call->ctx, data, option_dims(call), ordination, call->result) &&
           ordination_finish(call, ordination);
}

static const Option options[] = {DIMS_OPTION, {0}};

const Command ca_command = {
    .name = "ca",
    .usage = "[COLUMNS | TABLE]",
    .summary = "map the rows and columns of counts, by correspondence analysis",
    .syntax = SYNTAX_COLUMNS,
    .most = MANY,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .options = options,
    .run = run,
};
