/* `repeat` and `collect`. Passes are independent, each with its own layer of the workspace and its own random
 * stream, so they run in parallel and give the same table from any number of threads. */
#include "command/session/block.h"
#include "frame/factor.h"

/* What the passes collect. The first that succeeds names the columns; the rest only read those. */
typedef struct {
    Levels *names;
    Value *values; /* by pass, then column; made once the names are known */
} Harvest;

struct Collector {
    const Harvest *harvest;
    Arena *texts;
    Value *row;
    size_t filled;
};

typedef struct {
    _Alignas(64) Arena *texts;
    Workspace start; /* what each of its passes starts from */
    WarningTally tally;
    size_t failed, first_failed;
    char *first_failure;
} Worker;

typedef struct {
    const Call *call;
    size_t count, done_alone;
    uint64_t random_key;
    bool keep_going;
    Harvest harvest;
    Worker *workers;
} Passes;

static bool collect_one(Call *call, Collector *collector, const Node *item) {
    const char *name = item->kind == NODE_PAIR   ? node_word(item->children[0])
                       : item->kind == NODE_NAME ? item->name
                                                 : NULL;
    if (!name)
        return refuse_at(call->ctx, item->span, "each value needs a name; write collect [b=%s]",
                         node_text(call->arena, item));
    Value value;
    if (!eval_value(&call->scope, item->kind == NODE_PAIR ? item->children[1] : item, &value))
        return false;
    value.text = arena_text(collector->texts, value.text);
    Levels *names = collector->harvest->names;
    if (!collector->harvest->values) {
        *arena_push(collector->texts, collector->row, collector->filled) = value;
        return levels_add(call->ctx, names, name) == (int32_t)collector->filled - 1 ||
               refuse_at(call->ctx, item->span,
                         "`%s` is collected twice in one pass; give each value its own name", name);
    }
    if (collector->filled >= (size_t)names->count ||
        !text_equal(levels_text(names, (int32_t)collector->filled), name))
        return refuse_at(call->ctx, item->span,
                         "the first pass did not collect `%s` here; collect the same names in every pass",
                         name);
    collector->row[collector->filled++] = value;
    return true;
}

static bool run_collect(Call *call) {
    if (!call->runner->collector)
        return refuse(call->ctx, "`collect` belongs inside a `repeat` block; see `help repeat`");
    size_t count;
    const Node *const *items = list_items(&call->arguments[0], &count);
    for (size_t i = 0; i < count; i++)
        if (!collect_one(call, call->runner->collector, items[i]))
            return false;
    return true;
}

/* The passes of blocks that stand directly in one another share a prefix: "in nested passes 2, 5: ". */
static bool name_pass(Context *ctx, size_t pass) {
    static const char *const openings[] = {"in pass ", "in nested passes "};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        char *message = ctx->error.message;
        size_t length = strlen(openings[i]);
        if (g_str_has_prefix(message, openings[i]) && g_ascii_isdigit(message[length])) {
            memmove(message, message + length, strlen(message + length) + 1);
            return context_prefix(ctx, "%s%zu, ", openings[1], pass + 1);
        }
    }
    return context_prefix(ctx, "%s%zu: ", openings[0], pass + 1);
}

static bool note_failure(Context *ctx, const Passes *passes, Worker *worker, size_t pass) {
    if (!passes->keep_going || ctx->error.fatal)
        return !ctx->error.fatal && name_pass(ctx, pass);
    if (worker->failed++ == 0) {
        worker->first_failed = pass;
        worker->first_failure = arena_text(worker->texts, ctx->error.message);
    }
    return context_recover(ctx);
}

/* A pass that fails, where the block goes on, leaves its collector empty. */
static bool run_pass(Context *ctx, const Passes *passes, Worker *worker, size_t pass, Collector *collector) {
    const Statement *statement = passes->call->statement;
    g_auto(Workspace) layer = workspace_layer(&worker->start);
    layer.random = random_stream(passes->random_key, pass);
    Runner runner = block_runner(passes->call);
    runner.ctx = ctx;
    runner.workspace = &layer;
    runner.sink = NULL;
    runner.in_loop = true;
    runner.collector = collector;
    size_t collecting_from = statement->body_count;
    while (collecting_from > 0 && statement->body[collecting_from - 1]->command->run == run_collect)
        collecting_from--;
    for (size_t i = 0; i < statement->body_count; i++) {
        runner.brief = i + 1 == collecting_from;
        if (!block_run(&runner, statement->body[i], pass, &worker->tally)) {
            collector->filled = 0;
            return note_failure(ctx, passes, worker, pass);
        }
    }
    return collector->filled > 0 ||
           refuse(ctx,
                  "this `repeat` collects nothing; end it with a line such as collect [average=mean(x)]");
}

static Value *row_of(const Passes *passes, size_t pass) {
    return passes->harvest.values + pass * (size_t)passes->harvest.names->count;
}

static void blank_from(const Passes *passes, size_t pass, size_t first) {
    for (size_t i = first; i < (size_t)passes->harvest.names->count; i++)
        row_of(passes, pass)[i] = value_number(NAN);
}

/* Threads that share a table fight over its reference counts, which matters when passes are short. So each
 * worker gets its own copy of a small one; its rows still descend from the table's, as `m$fitted` needs. */
static Table *own_table(Context *ctx, const Table *table) {
    enum { MOST_COPIED_CELLS = 1 << 16 };
    if (table->rows * (table->count + 1) > MOST_COPIED_CELLS)
        return table_ref(table);
    g_autoptr(Rows) all = rows_new(ctx, table->rows);
    g_autoptr(Table) copy = all ? table_on_rows(ctx, table, NULL) : NULL;
    for (size_t row = 0; all && row < all->count; row++)
        all->at[row] = (Row)row;
    for (size_t i = 0; copy && i < table->count; i++)
        if (!table_set(ctx, copy, table_name(table, i), column_take(ctx, table->columns[i], all)))
            return NULL;
    if (copy)
        table_renumber(copy);
    return g_steal_pointer(&copy);
}

/* On the worker's own thread, so that what it counts shares no cache line with another's. */
static bool start_worker(Context *ctx, const Call *call, Worker *worker) {
    worker->texts = arena_new();
    worker->start = workspace_layer(call->workspace);
    worker->start.keeps_undo = false;
    g_autoptr(Table) shared = worker->start.table;
    return !shared || (worker->start.table = own_table(ctx, shared));
}

static bool run_later_pass(Context *ctx, void *data, size_t index) {
    const Passes *passes = data;
    size_t pass = passes->done_alone + index;
    Worker *worker = &passes->workers[ctx->worker];
    if (!worker->texts && !start_worker(ctx, passes->call, worker))
        return false;
    Collector collector = {&passes->harvest, worker->texts, row_of(passes, pass), 0};
    bool ok = run_pass(ctx, passes, worker, pass, &collector);
    blank_from(passes, pass, collector.filled);
    return ok;
}

/* Runs passes one at a time until one succeeds, and says how long that one took. */
static bool run_first_passes(Call *call, Passes *passes, double *nanoseconds) {
    Collector collector = {0};
    while (collector.filled == 0 && passes->done_alone < passes->count) {
        levels_unref(passes->harvest.names);
        passes->harvest.names = levels_new();
        collector = (Collector){&passes->harvest, passes->workers->texts, NULL, 0};
        gint64 start = g_get_monotonic_time();
        if (!run_pass(call->ctx, passes, passes->workers, passes->done_alone++, &collector))
            return false;
        *nanoseconds = 1e3 * (double)(g_get_monotonic_time() - start + 1);
    }
    if (collector.filled == 0)
        return refuse(call->ctx, "every pass failed, the first with: %s", passes->workers->first_failure);
    passes->harvest.values =
        arena_own(call->arena, mem_new(call->ctx, Value, passes->count * collector.filled), mem_free);
    if (!passes->harvest.values)
        return false;
    for (size_t pass = 0; pass < passes->done_alone; pass++)
        blank_from(passes, pass, 0);
    memcpy(row_of(passes, passes->done_alone - 1), collector.row, collector.filled * sizeof(Value));
    return true;
}

static Column *harvest_column(Context *ctx, const Passes *passes, int32_t index) {
    const Value *typed = NULL;
    for (size_t pass = 0; pass < passes->count; pass++) {
        const Value *value = &row_of(passes, pass)[index];
        if (value_missing(*value))
            continue;
        if (typed && typed->type != value->type)
            return refuse_null(ctx, "`%s` is a %s in one pass and a %s in another; collect one type",
                               levels_text(passes->harvest.names, index), type_name(typed->type),
                               type_name(value->type));
        typed = value;
    }
    g_autoptr(Column) column = column_new(ctx, typed ? typed->type : TYPE_NUMBER, passes->count);
    for (size_t pass = 0; column && pass < passes->count; pass++)
        if (!column_set(ctx, column, pass, row_of(passes, pass)[index]))
            return NULL;
    return column && column->levels ? factor_sort_levels(ctx, column) : g_steal_pointer(&column);
}

static bool report(Call *call, const Passes *passes) {
    g_autoptr(Table) table = table_new(passes->count);
    for (int32_t i = 0; i < passes->harvest.names->count; i++)
        if (!table_set(call->ctx, table, levels_text(passes->harvest.names, i),
                       harvest_column(call->ctx, passes, i)))
            return false;
    Worker *all = passes->workers;
    for (const Worker *worker = all + 1; worker < all + call->ctx->threads; worker++) {
        tally_merge(&all->tally, &worker->tally);
        if (worker->failed && (!all->failed || worker->first_failed < all->first_failed)) {
            all->first_failed = worker->first_failed;
            all->first_failure = worker->first_failure;
        }
        all->failed += worker->failed;
    }
    result_number(call->result, "failed", (double)all->failed);
    if (all->failed)
        result_note(call->result,
                    "%zu of the passes failed, and their rows are missing. The first, pass %zu: %s.",
                    all->failed, all->first_failed + 1, all->first_failure);
    tally_report(&all->tally, call->result);
    call->table_name = "repeat";
    return call_give_table(call, g_steal_pointer(&table), "Collected");
}

static bool run_repeat(Call *call) {
    double count, nanoseconds = 0;
    if (!eval_whole(&call->scope, call->arguments[0], "repeat", 1, (double)MOST_ROWS, &count))
        return false;
    Passes passes = {call,
                     (size_t)count,
                     0,
                     random_bits(call->scope.random),
                     option_flag(call, "keep_going"),
                     {0},
                     g_aligned_alloc0((size_t)call->ctx->threads, sizeof(Worker), _Alignof(Worker))};
    bool ok = start_worker(call->ctx, call, passes.workers) &&
              run_first_passes(call, &passes, &nanoseconds) &&
              parallel_for(call->ctx, passes.count - passes.done_alone, nanoseconds * count / 10,
                           run_later_pass, &passes) &&
              report(call, &passes);
    for (int i = 0; i < call->ctx->threads; i++) {
        tally_clear(&passes.workers[i].tally);
        workspace_clear(&passes.workers[i].start);
        arena_free(passes.workers[i].texts);
    }
    g_aligned_free(passes.workers);
    levels_unref(passes.harvest.names);
    return ok;
}

static const Option options[] = {
    {"keep_going", OPTION_FLAG, .summary = "a pass that fails gives a missing row"},
    {0},
};

const Command repeat_command = {
    .name = "repeat",
    .usage = "TIMES",
    .summary = "simulate: run the statements up to `end` many times, collecting a row from each pass",
    .syntax = SYNTAX_EXPRESSIONS,
    .body = BODY_STATEMENTS,
    .fewest = 1,
    .most = 1,
    .traits = EDITS_TABLE,
    .options = options,
    .run = run_repeat,
};

const Command collect_command = {
    .name = "collect",
    .usage = "[NAME=VALUE, ...]",
    .summary = "keep values from a pass of `repeat`",
    .syntax = SYNTAX_NAMED,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | TABLE_OPTIONAL,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .run = run_collect,
};
