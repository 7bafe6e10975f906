/* Reads dissimilarities from columns that hold them as a square matrix. */
#include "multivar/dissimilarity.h"

typedef struct {
    Arena *arena;
    const Table *data;
    const Column *names;
    size_t *columns; /* the one that goes with each row */
} Square;

/* Columns that bear the names of all the rows may come in any order; others are taken as they come. */
static void pair_columns(Square *square) {
    size_t size = square->data->rows;
    bool *taken = arena_make(square->arena, bool, size), by_name = true;
    for (size_t row = 0; by_name && row < size; row++) {
        size_t column =
            table_find(square->data, value_label(column_value(square->names, row), &(NumberText){0}));
        by_name = column != NO_COLUMN && !taken[column];
        if (by_name)
            taken[square->columns[row] = column] = true;
    }
    for (size_t row = 0; !by_name && row < size; row++)
        square->columns[row] = row;
}

static double cell_at(const Square *square, size_t i, size_t j) {
    return square->data->columns[square->columns[j]]->numbers[i];
}

static const char *cell_mention(const Square *square, size_t i, size_t j) {
    double cell = cell_at(square, i, j);
    return arena_printf(square->arena, "`%s` is %s in %s", table_name(square->data, square->columns[j]),
                        isnan(cell) ? "missing" : NUMBER(cell), row_called(square->arena, square->names, i));
}

static bool read_pair(Context *ctx, const Square *square, size_t i, size_t j, double *value) {
    double below = cell_at(square, i, j), above = cell_at(square, j, i);
    *value = isnan(below) ? above : below;
    if (!(*value >= 0))
        return refuse(ctx, "%s, and each pair needs a dissimilarity of 0 or more; correct it",
                      above < 0 ? cell_mention(square, j, i) : cell_mention(square, i, j));
    if (fabs(above - below) > 1e-9 * *value)
        return refuse(ctx,
                      "the matrix is not symmetric: %s, but %s; make them equal, or leave one half empty",
                      cell_mention(square, i, j), cell_mention(square, j, i));
    return true;
}

bool dissimilarities_read(Context *ctx, const Table *data, const Column *names, Triangle triangle) {
    g_autoptr(Arena) arena = arena_new();
    Square square = {arena, data, names, arena_make(arena, size_t, data->rows)};
    pair_columns(&square);
    for (size_t i = 0; i < data->rows; i++) {
        if (fabs(cell_at(&square, i, i)) > 0)
            return refuse(ctx,
                          "%s, but a row's dissimilarity to itself is 0; check the order of the columns, or "
                          "turn similarities round with `let COLUMNS = 1 - .`",
                          cell_mention(&square, i, i));
        for (size_t j = 0; j < i; j++)
            if (!read_pair(ctx, &square, i, j, &triangle_row(triangle, i)[j]))
                return false;
        if (!context_progress(ctx, i, data->rows))
            return false;
    }
    return true;
}
