#include "io/delimited/body.h"

#include "base/parallel.h"
#include "io/delimited/pieces.h"

typedef enum { AS_NOTHING, AS_NUMBERS, AS_SPELLINGS } Way;

/* How one column is being read. */
typedef struct {
    Way way;
    atomic_bool spoilt;         /* a value was no plain number */
    atomic_bool quoted_missing; /* which is text, if the column turns out to have no numbers */
} Intake;

/* What came of one piece. */
typedef struct {
    int worker; /* whose spellings its codes refer to */
    size_t rows;
    Oddities oddities;
} Outcome;

typedef struct {
    Fields fields;
    Levels **spellings; /* of each column */
} Worker;

struct Body {
    Reading *reading;
    const Text *text;
    const Layout *layout;
    const Missing *missing;
    Pieces pieces;
    /* For one pass: */
    char mark;
    Draft *drafts;
    Intake *intakes;
    Outcome *outcomes;
    Worker *workers;
};

Body *body_new(Reading *reading, const Text *text, const Layout *layout, const Missing *missing) {
    Body *body = arena_make(reading->arena, Body, 1);
    *body = (Body){reading, text, layout, missing};
    return pieces_cut(reading, text, layout, &body->pieces) ? body : NULL;
}

/* One column of a few rows. */
typedef struct {
    const char *base;
    size_t count;
    uint32_t starts[NUMERAL_BATCH], ends[NUMERAL_BATCH];
} Batch;

static Cell batch_cell(const Batch *batch, size_t i) {
    return cell_of_field(batch->base + batch->starts[i], batch->base + batch->ends[i]);
}

/* How far apart the rows' bounds are, if they are evenly spaced and have as many fields; else 0. */
static size_t even_stride(const FieldRow *rows, size_t count) {
    uint32_t stride = count > 1 ? rows[1].first - rows[0].first : 0, differences = 0;
    for (size_t i = 1; i < count; i++)
        differences |= (rows[i].first - rows[i - 1].first - stride) | (rows[i].count - rows[0].count);
    return differences ? 0 : stride;
}

static void gather(Batch *restrict batch, const Fields *fields, const FieldRow *rows, size_t stride,
                   size_t column) {
    const uint32_t *bounds = fields->bounds + column;
    size_t count = batch->count;
    if (stride && column < rows[0].count) {
        bounds += rows[0].first;
        for (size_t i = 0; i < count; i++) {
            batch->starts[i] = bounds[i * stride];
            batch->ends[i] = bounds[i * stride + 1] - 1;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        bool there = column < rows[i].count;
        batch->starts[i] = there ? bounds[rows[i].first] : 0;
        batch->ends[i] = there ? bounds[rows[i].first + 1] - 1 : 0;
    }
}

/* False if the cell is neither a plain number nor missing. */
static bool read_number(const Body *body, Intake *intake, Cell cell, double *value) {
    Numeral numeral = numeral_read(cell, body->mark);
    *value = numeral.kind == NUMERAL_PLAIN ? numeral.value : NAN;
    if (numeral.kind == NUMERAL_PLAIN || cell_is_empty(cell))
        return true;
    if (cell.kind == CELL_QUOTED && !intake->quoted_missing)
        intake->quoted_missing = true;
    return missing_has_text(body->missing, cell);
}

/* Narrows each field to what is inside its spaces and quotes. */
static void unwrap(const Batch *batch, Batch *inner) {
    for (size_t i = 0; i < batch->count; i++) {
        Cell cell = cell_bare(batch->base + batch->starts[i], batch->base + batch->ends[i]);
        bool quoted = cell.length >= 2 && cell.text[0] == '"' && cell.text[cell.length - 1] == '"';
        inner->starts[i] = (uint32_t)(cell.text - batch->base) + quoted;
        inner->ends[i] = inner->starts[i] + cell.length - 2 * quoted;
    }
}

static void read_numbers(const Body *body, Intake *intake, const Batch *batch, double *values) {
    Batch inner;
    const Batch *digits = batch;
    if (batch_cell(batch, 0).length != batch->ends[0] - batch->starts[0] || body->layout->separator == ' ') {
        unwrap(batch, &inner);
        digits = &inner;
    }
    bool gaps =
        numeral_read_many(batch->base, digits->starts, digits->ends, batch->count, body->mark, values);
    for (size_t i = 0; gaps && i < batch->count; i++)
        if (isnan(values[i]) && batch->starts[i] < batch->ends[i] &&
            !read_number(body, intake, batch_cell(batch, i), &values[i])) {
            intake->spoilt = true;
            return;
        }
    for (size_t i = 0; body->missing->number_count && i < batch->count; i++)
        if (missing_has_number(body->missing, values[i]))
            values[i] = NAN;
}

/* The processor cannot foresee writes that hop from column to column. */
static void prefetch_cells(const Column *column, size_t row, size_t count) {
    enum { CACHE_LINE = 64 };
    size_t size = column_cell_bytes(column);
    const char *cells = column->type == TYPE_FACTOR ? (char *)column->codes : (char *)column->numbers;
    for (size_t at = row * size; at < (row + count) * size; at += CACHE_LINE)
        __builtin_prefetch(cells + at, 1);
}

static bool read_rows(Context *ctx, const Body *body, size_t from, size_t count, size_t first_row) {
    Worker *worker = &body->workers[ctx->worker];
    Batch batch;
    batch.base = worker->fields.base;
    batch.count = count;
    const FieldRow *rows = worker->fields.rows + from;
    size_t stride = even_stride(rows, count);
    for (size_t i = 0; i < body->layout->width; i++) {
        Intake *intake = &body->intakes[i];
        if (intake->way == AS_NOTHING || intake->spoilt)
            continue;
        Column *column = body->drafts[i].column;
        prefetch_cells(column, first_row + from, count);
        gather(&batch, &worker->fields, rows, stride, i);
        if (intake->way == AS_NUMBERS) {
            read_numbers(body, intake, &batch, column->numbers + first_row + from);
            continue;
        }
        if (!worker->spellings[i])
            worker->spellings[i] = levels_new();
        if (!levels_add_many(ctx, worker->spellings[i], batch.base, batch.starts, batch.ends, batch.count,
                             column->codes + first_row + from))
            return false;
    }
    return true;
}

static void note_oddities(const Layout *layout, const Fields *fields, Oddities *oddities) {
    for (size_t i = 0; i < fields->row_count; i++) {
        FieldRow row = fields->rows[i];
        if (row.count < layout->named && oddities->short_count++ == 0)
            oddities->first_short = fields_start(fields, row, 0);
        oddities->one_longer += row.count == layout->names.count + 1;
        if (row.count > layout->names.count && !oddities->first_long &&
            fields_filled_from(fields, row, layout->names.count))
            oddities->first_long = fields_start(fields, row, 0);
    }
}

static bool read_piece(Context *ctx, void *data, size_t index) {
    const Body *body = data;
    Piece piece = body->pieces.at[index];
    Worker *worker = &body->workers[ctx->worker];
    Fields *fields = &worker->fields;
    if (!worker->spellings && !(worker->spellings = mem_new0(ctx, Levels *, body->layout->width)))
        return false;
    if (!scan_fields(ctx, fields, piece.start, piece.end, body->layout->separator, piece.rows))
        return false;
    fields_drop_blank_rows(fields);
    Outcome outcome = {ctx->worker, fields->row_count, {.blank = piece.rows - fields->row_count}};
    note_oddities(body->layout, fields, &outcome.oddities);
    body->outcomes[index] = outcome;
    for (size_t from = 0; from < outcome.rows; from += NUMERAL_BATCH)
        if (!read_rows(ctx, body, from, MIN(outcome.rows - from, NUMERAL_BATCH), piece.first_row))
            return false;
    return true;
}

/* Lists the spellings of every worker in turn as the draft's cells; `firsts` gets where each one's start. */
static bool list_cells(Context *ctx, const Body *body, size_t column, int32_t *firsts) {
    Draft *draft = &body->drafts[column];
    int workers = body->reading->ctx->threads;
    size_t total = 0;
    for (int i = 0; i < workers; i++) {
        const Levels *spellings = body->workers[i].spellings ? body->workers[i].spellings[column] : NULL;
        total += spellings ? (size_t)spellings->count : 0;
    }
    if (!(draft->cells = mem_new(ctx, Cell, total)))
        return false;
    draft->cell_count = 0;
    for (int i = 0; i < workers; i++) {
        const Levels *spellings = body->workers[i].spellings ? body->workers[i].spellings[column] : NULL;
        firsts[i] = (int32_t)draft->cell_count;
        for (int32_t code = 0; spellings && code < spellings->count; code++) {
            const char *field = levels_text(spellings, code);
            size_t length = levels_length(spellings, code);
            Cell cell = draft->cells[draft->cell_count++] = cell_of_field(field, field + length);
            /* All else in the body is a number or a separator, so only this needs checking. */
            if (!g_utf8_validate_len(field, length, NULL) || cell_ran_away(cell))
                return refuse(
                    ctx, "a value in %s has a stray quote, or is not text; check its quotes, and encoding=",
                    body->reading->name);
        }
    }
    return true;
}

/* Closes the gaps that blank rows left between the pieces, and makes codes positions among the cells. */
static bool join_pieces(Context *ctx, void *data, size_t index) {
    const Body *body = data;
    Column *column = body->drafts[index].column;
    Way way = body->intakes[index].way;
    if (way == AS_NOTHING)
        return true;
    g_autofree int32_t *firsts = way == AS_SPELLINGS ? g_new(int32_t, body->reading->ctx->threads) : NULL;
    if (firsts && !list_cells(ctx, body, index, firsts))
        return false;
    size_t to = 0;
    for (size_t i = 0; i < body->pieces.count; to += body->outcomes[i++].rows) {
        size_t from = body->pieces.at[i].first_row;
        Outcome outcome = body->outcomes[i];
        int32_t first = firsts ? firsts[outcome.worker] : 0;
        if (from != to && firsts)
            memmove(column->codes + to, column->codes + from, outcome.rows * sizeof *column->codes);
        else if (from != to)
            memmove(column->numbers + to, column->numbers + from, outcome.rows * sizeof *column->numbers);
        for (size_t row = 0; first && row < outcome.rows; row++)
            column->codes[to + row] += first;
    }
    column->length = to;
    return true;
}

static bool sample_is_numbers(const Body *body, size_t column) {
    enum { TRIED = 64 };
    const Layout *layout = body->layout;
    for (size_t row = 0; row < MIN(layout->sample_count, TRIED); row++)
        if (column < layout->sample[row].count &&
            !read_number(body, &body->intakes[column], layout->sample[row].cells[column], &(double){0}))
            return false;
    return true;
}

/* The spellings go to the arena, as the drafts' cells point into them. */
static void dismiss_workers(const Body *body) {
    for (Worker *worker = body->workers; worker < body->workers + body->reading->ctx->threads; worker++) {
        for (size_t i = 0; worker->spellings && i < body->layout->width; i++)
            arena_own(body->reading->arena, worker->spellings[i], levels_unref);
        mem_free(worker->spellings);
        fields_clear(&worker->fields);
    }
}

static bool run_pass(Body *body) {
    Context *ctx = body->reading->ctx;
    Arena *arena = body->reading->arena;
    size_t width = body->layout->width;
    body->intakes = arena_array(ctx, arena, Intake, width);
    body->outcomes = arena_array(ctx, arena, Outcome, body->pieces.count);
    body->workers = arena_make(arena, Worker, (size_t)ctx->threads);
    if (!body->intakes || !body->outcomes)
        return false;
    for (size_t i = 0; i < width; i++) {
        if (body->drafts[i].column)
            continue;
        bool numbers = body->mark && sample_is_numbers(body, i);
        body->intakes[i].way = numbers ? AS_NUMBERS : AS_SPELLINGS;
        if (!(body->drafts[i].column =
                  column_new(ctx, numbers ? TYPE_NUMBER : TYPE_FACTOR, body->pieces.rows)))
            return false;
    }
    double bytes = (double)(body->text->end - body->layout->body);
    bool done = parallel_for(ctx, body->pieces.count, 0.5 * bytes, read_piece, body) &&
                parallel_for(ctx, width, 0.1 * bytes, join_pieces, body);
    dismiss_workers(body);
    return done;
}

static Oddities add_up_oddities(const Body *body) {
    Oddities all = {0};
    for (size_t i = body->pieces.count; i-- > 0;) {
        Oddities part = body->outcomes[i].oddities;
        all =
            (Oddities){all.blank + part.blank, all.short_count + part.short_count,
                       part.first_short ? part.first_short : all.first_short,
                       part.first_long ? part.first_long : all.first_long, all.one_longer + part.one_longer};
    }
    return all;
}

bool body_read(Body *body, Draft *drafts, char mark, Oddities *oddities) {
    body->drafts = drafts;
    body->mark = mark;
    if (!run_pass(body))
        return false;
    *oddities = add_up_oddities(body);
    bool again = false;
    for (size_t i = 0; i < body->layout->width; i++) {
        const Intake *intake = &body->intakes[i];
        Column *column = drafts[i].column;
        if (intake->way == AS_NUMBERS &&
            (intake->spoilt || (intake->quoted_missing && column_count_missing(column) == column->length))) {
            g_clear_pointer(&drafts[i].column, column_unref);
            again = true;
        }
    }
    body->mark = 0;
    return !again || run_pass(body);
}
