#include "io/write_rows.h"

#include "base/memory.h"

enum { BLOCK_ROOM = 1 << 19, BATCH_BLOCKS = 16 };

typedef struct {
    char *text; /* a place for each block */
    size_t lengths[BATCH_BLOCKS];
    size_t start, count; /* its first row, and its blocks */
} Batch;

typedef struct {
    RowWriter writer;
    size_t block_rows, block_room;
    Batch ready, filling;
} Pipeline;

/* The first task emits the batch that is ready; each other formats a block of the next. */
static bool run_step(Context *ctx, void *data, size_t index) {
    Pipeline *line = data;
    const RowWriter *writer = &line->writer;
    if (index == 0) {
        for (size_t i = 0; i < line->ready.count; i++)
            if (!writer->emit(ctx, writer->data, line->ready.text + i * line->block_room,
                              line->ready.lengths[i]))
                return false;
        return true;
    }
    size_t block = index - 1;
    size_t start = line->filling.start + block * line->block_rows;
    char *text = line->filling.text + block * line->block_room;
    Range rows = {start, MIN(start + line->block_rows, writer->rows)};
    line->filling.lengths[block] = (size_t)(writer->format(writer->data, rows, text) - text);
    return true;
}

bool write_rows(Context *ctx, RowWriter writer) {
    Pipeline line = {writer, MAX(MIN(BLOCK_ROOM / writer.row_room, writer.rows), 1)};
    line.block_room = line.block_rows * writer.row_room;
    size_t blocks_left = (writer.rows + line.block_rows - 1) / line.block_rows;
    size_t batch_blocks = MIN(blocks_left, BATCH_BLOCKS);
    mem_auto char *text = mem_new(ctx, char, 2 * batch_blocks * line.block_room);
    if (!text)
        return false;
    line.filling.text = text;
    line.ready.text = text + batch_blocks * line.block_room;
    bool inside_loop = ctx->inside_loop;
    bool ok = true;
    while (ok && (blocks_left > 0 || line.ready.count > 0)) {
        blocks_left -= line.filling.count = MIN(blocks_left, batch_blocks);
        ok = context_progress(ctx, MIN(line.filling.start, writer.rows), writer.rows);
        ctx->inside_loop = true; /* progress is that of the whole file, not of each batch */
        ok = ok && parallel_for(ctx, line.filling.count + 1,
                                (double)(line.filling.count * line.block_room) / 2, run_step, &line);
        ctx->inside_loop = inside_loop;
        Batch spent = line.ready;
        line.ready = line.filling;
        line.filling = (Batch){spent.text, .start = line.ready.start + batch_blocks * line.block_rows};
    }
    return ok;
}
