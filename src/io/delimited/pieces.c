#include "io/delimited/pieces.h"

#include "base/parallel.h"

enum {
    PIECE_BYTES = 128 << 10, /* with its bounds, it stays in the second-level cache */
    BYTES_PER_COLUMN = 512,  /* so that a piece of a wide table still has dozens of rows */
    LARGEST_PIECE = 64 << 20,
};

typedef struct {
    char separator;
    const char **cuts;
    RowCount *counts;
} Cutting;

static bool count_rows(Context *ctx, void *data, size_t index) {
    (void)ctx;
    const Cutting *cutting = data;
    cutting->counts[index] =
        scan_count_rows(cutting->cuts[index], cutting->cuts[index + 1], cutting->separator, false);
    return true;
}

/* Each cut is first taken to lie outside quotes. After the few that do not, the rows are counted again. */
bool pieces_cut(const Reading *reading, const Text *text, const Layout *layout, Pieces *pieces) {
    Context *ctx = reading->ctx;
    const char *start = layout->body;
    size_t bytes = (size_t)(text->end - start);
    size_t size = CLAMP(layout->width * BYTES_PER_COLUMN, PIECE_BYTES, LARGEST_PIECE);
    size_t most = bytes / size + 1;
    mem_auto const char **cuts = mem_new(ctx, const char *, most + 1);
    mem_auto RowCount *counts = mem_new(ctx, RowCount, most);
    *pieces = (Pieces){.at = arena_array(ctx, reading->arena, Piece, most)};
    if (!cuts || !counts || !pieces->at)
        return false;
    size_t count = 0;
    for (cuts[0] = start; cuts[count] < text->end; count++)
        cuts[count + 1] = text_cut(text, cuts[count], size);
    if (!parallel_for(ctx, count, 0.1 * (double)bytes, count_rows,
                      &(Cutting){layout->separator, cuts, counts}))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && counts[i - 1].in_quotes)
            counts[i] = scan_count_rows(cuts[i], cuts[i + 1], layout->separator, true);
        if (counts[i].rows == 0)
            continue;
        pieces->at[pieces->count++] = (Piece){start, counts[i].rows_end, pieces->rows, counts[i].rows};
        pieces->rows += counts[i].rows;
        start = counts[i].rows_end;
    }
    return start == text->end ||
           refuse(ctx, "a quote in %s is never closed; close it, or take it out", reading->name);
}

/* Where the first field that has run away starts; `open` if the very last one is never closed. */
static const char *find_runaway(const Fields *fields, bool open) {
    for (size_t i = 0; i < fields->row_count; i++)
        for (size_t column = 0; column < fields->rows[i].count; column++)
            if (cell_ran_away(fields_cell(fields, fields->rows[i], column)) ||
                (open && i + 1 == fields->row_count && column + 1 == fields->rows[i].count))
                return fields_start(fields, fields->rows[i], column);
    return NULL;
}

bool pieces_check_quotes(const Reading *reading, const Text *text, const Layout *layout, const char *end) {
    Context *ctx = reading->ctx;
    g_auto(Fields) fields = {0};
    size_t size = PIECE_BYTES;
    for (const char *start = layout->start; start < end;) {
        const char *cut = text_cut(text, start, size);
        RowCount count = scan_count_rows(start, MIN(cut, end), layout->separator, false);
        if (count.rows == 0 && cut < end) {
            size *= 2;
            continue;
        }
        cut = count.rows ? count.rows_end : end;
        if (!context_continue(ctx) || !scan_fields(ctx, &fields, start, cut, layout->separator, count.rows))
            return false;
        const char *runaway = find_runaway(&fields, count.rows == 0);
        if (runaway)
            return refuse(ctx,
                          "the quote that opens on line %zu of %s is never closed; close it, or take it out",
                          text_line(reading, text, runaway), reading->name);
        start = cut;
    }
    return true;
}
