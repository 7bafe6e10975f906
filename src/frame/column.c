#include "frame/column.h"

#include "base/date.h"
#include "base/parallel.h"
#include "base/simd.h"

#include <string.h>

enum { HEADER_BYTES = 64 }; /* keeps the cells on a cache line */
G_STATIC_ASSERT(sizeof(Column) <= HEADER_BYTES);

const char *value_label(Value value, NumberText *buffer) {
    if (value.type == TYPE_FACTOR || isnan(value.number))
        return value.text;
    return value.type == TYPE_DATE ? date_text(buffer, value.number) : number_label(buffer, value.number);
}

const char *type_name(ColumnType type) {
    static const char *const names[] = {"number", "factor", "date"};
    return names[type];
}

static Column *allocate(Context *ctx, ColumnType type, size_t length) {
    if (!rows_allowed(ctx, (double)length))
        return NULL;
    char *block =
        mem_alloc(ctx, HEADER_BYTES + length * (type == TYPE_FACTOR ? sizeof(int32_t) : sizeof(double)), 1);
    if (!block)
        return NULL;
    Column *column = (Column *)block;
    *column = (Column){.refs = 1, .type = type, .length = length};
    if (type == TYPE_FACTOR)
        column->codes = (int32_t *)(block + HEADER_BYTES);
    else
        column->numbers = (double *)(block + HEADER_BYTES);
    return column;
}

Column *column_new(Context *ctx, ColumnType type, size_t length) {
    Column *column = allocate(ctx, type, length);
    if (column && type == TYPE_FACTOR)
        column->levels = levels_new();
    return column;
}

Column *column_new_factor(Context *ctx, const Levels *levels, size_t length) {
    Column *column = allocate(ctx, TYPE_FACTOR, length);
    if (column)
        column->levels = levels_ref(levels);
    return column;
}

Column *column_new_like(Context *ctx, const Column *like, size_t length) {
    Column *column = allocate(ctx, like->type, length);
    if (column) {
        column->levels = levels_ref(like->levels);
        column->numerals = numerals_ref(like->numerals);
        column->coding = like->coding;
        column->mixed = like->mixed;
        column->ordered = like->ordered;
    }
    return column;
}

Column *column_of_numbers(Context *ctx, const double *numbers, size_t length) {
    Column *column = column_new(ctx, TYPE_NUMBER, length);
    if (column && length)
        memcpy(column->numbers, numbers, length * sizeof *numbers);
    return column;
}

Column *column_of_texts(Context *ctx, const char *const *texts, size_t length) {
    g_autoptr(Column) column = column_new(ctx, TYPE_FACTOR, length);
    for (size_t row = 0; column && row < length; row++)
        if (!column_set(ctx, column, row, value_text(texts[row])))
            return NULL;
    return g_steal_pointer(&column);
}

Column *column_of_values(Context *ctx, const Value *values, size_t count, ColumnType if_empty) {
    const Value *typed = NULL;
    ColumnType type = if_empty;
    for (size_t i = 0; i < count; i++)
        if (!value_missing(values[i])) {
            type = !typed || values[i].type == type ? values[i].type : TYPE_FACTOR;
            typed = &values[i];
        }
    g_autoptr(Column) column = column_new(ctx, type, count);
    for (size_t i = 0; column && i < count; i++)
        if (!column_set(ctx, column, i, values[i]))
            return NULL;
    return g_steal_pointer(&column);
}

Column *column_lengthened(Context *ctx, const Column *column, size_t length) {
    Column *longer = column_new_like(ctx, column, length);
    if (longer && column->type == TYPE_FACTOR)
        memcpy(longer->codes, column->codes, column->length * sizeof *column->codes);
    else if (longer)
        memcpy(longer->numbers, column->numbers, column->length * sizeof *column->numbers);
    return longer;
}

Column *column_filled(Context *ctx, Value value, size_t length) {
    g_autoptr(Column) column = column_new(ctx, value.type, length);
    if (!column || (value.text && levels_add(ctx, column->levels, value.text) == NO_LEVEL))
        return NULL;
    if (value.type == TYPE_FACTOR)
        memset(column->codes, value.text ? 0 : 0xff, length * sizeof *column->codes);
    else
        for (size_t row = 0; row < length; row++)
            column->numbers[row] = value.number;
    return g_steal_pointer(&column);
}

Column *column_slice(Context *ctx, const Column *column, size_t start, size_t length) {
    Column *view = column_new_like(ctx, column, 0);
    if (view) {
        view->length = length;
        view->numbers = column->numbers ? column->numbers + start : NULL;
        view->codes = column->codes ? column->codes + start : NULL;
        view->shared = column_ref(column->shared ? column->shared : column);
    }
    return view;
}

Column *column_view(Context *ctx, const Column *column) {
    return column_slice(ctx, column, 0, column->length);
}

Column *column_ref(const Column *column) {
    if (column)
        refs_acquire(&column->refs);
    return (Column *)column;
}

void column_unref(Column *column) {
    if (!column || !refs_release(&column->refs))
        return;
    levels_unref(column->levels);
    numerals_unref(column->numerals);
    column_unref(column->shared);
    mem_free(column);
}

Value column_value(const Column *column, size_t row) {
    if (column->type != TYPE_FACTOR)
        return (Value){column->type, column->numbers[row], NULL};
    return value_text(column->codes[row] == NO_LEVEL ? NULL
                                                     : levels_text(column->levels, column->codes[row]));
}

bool column_set(Context *ctx, Column *column, size_t row, Value value) {
    if (column->type != TYPE_FACTOR) {
        column->numbers[row] = value.number;
        return true;
    }
    NumberText buffer;
    const char *text = value_label(value, &buffer);
    column->codes[row] = text ? levels_add(ctx, column->levels, text) : NO_LEVEL;
    return !text || column->codes[row] != NO_LEVEL;
}

VECTORISED size_t column_count_missing(const Column *column) {
    size_t missing = 0;
    if (column->type == TYPE_FACTOR)
        for (size_t row = 0; row < column->length; row++)
            missing += column->codes[row] == NO_LEVEL;
    else
        for (size_t row = 0; row < column->length; row++)
            missing += column->numbers[row] != column->numbers[row];
    return missing;
}

typedef struct {
    const Column *from;
    const Row *at;
    Column *to;
} Take;

/* Scattered rows are asked for well before they are needed. */
static void take_range(void *data, Range range) {
    enum { AHEAD = 64 };
    Take take = *(Take *)data;
    const int32_t *codes = take.from->codes;
    const double *numbers = take.from->numbers;
    if (take.from->type == TYPE_FACTOR) {
        for (size_t i = range.start; i < range.end; i++)
            take.to->codes[i] = take.at[i] == NO_ROW ? NO_LEVEL : codes[take.at[i]];
        return;
    }
    for (size_t i = range.start; i < range.end; i++) {
        if (i + AHEAD < range.end && take.at[i + AHEAD] != NO_ROW)
            __builtin_prefetch(numbers + take.at[i + AHEAD]);
        take.to->numbers[i] = take.at[i] == NO_ROW ? NAN : numbers[take.at[i]];
    }
}

Column *column_take(Context *ctx, const Column *column, const Rows *rows) {
    if (!rows)
        return column_ref(column);
    g_autoptr(Column) taken = column_new_like(ctx, column, rows->count);
    if (!taken || !parallel_rows(ctx, rows->count, 1.5, take_range, &(Take){column, rows->at, taken}))
        return NULL;
    return g_steal_pointer(&taken);
}
