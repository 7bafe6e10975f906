/* Comma- and tab-separated text, as RFC 4180 has it, but with plain line ends. A missing value is an empty
 * field. Text is in quotes only where a reader could otherwise take it for something else. */
#include "frame/factor.h"
#include "io/cells/cell.h"
#include "io/write_rows.h"
#include "io/write_table.h"

/* Texts as they stand in the file, end to end. */
typedef struct {
    char *text;
    size_t *starts;
    size_t longest;
} Fields;

enum { SHORT_FIELD = 16 };

typedef struct {
    TableOutput output;
    char separator;
    const Column **columns; /* dates have become factors, so that each day is spelled once */
    Fields *fields;         /* for each factor, its levels */
} Delimited;

static bool spells_missing(const char *text, size_t length) {
    Missing usual = missing_of(&(Reading){0});
    return missing_has_text(&usual, (Cell){.text = text, .length = (uint32_t)length});
}

/* A lone column has no separator to show, so its spaces could be taken for one. */
static bool needs_quotes(const char *text, size_t length, bool alone) {
    if (length == 0 || text[strcspn(text, alone ? "\",;\t\r\n " : "\",;\t\r\n")] ||
        spells_missing(text, length))
        return true;
    gunichar first = g_utf8_get_char(text);
    return g_unichar_isspace(first) || first == 0xFEFF ||
           g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(text + length)));
}

static char *put_field(char *at, const char *text, size_t length, bool alone) {
    if (!needs_quotes(text, length, alone))
        return (char *)memcpy(at, text, length) + length;
    *at++ = '"';
    for (; *text; *at++ = *text++)
        if (*text == '"')
            *at++ = '"';
    *at++ = '"';
    return at;
}

static bool make_fields(Context *ctx, Arena *arena, const Levels *levels, bool alone, Fields *fields) {
    size_t count = (size_t)levels->count;
    fields->text = arena_array(ctx, arena, char, (count ? 2 * levels->starts[count] : 0) + SHORT_FIELD);
    fields->starts = arena_array(ctx, arena, size_t, count + 1);
    if (!fields->text || !fields->starts)
        return false;
    for (int32_t code = 0; code < levels->count; code++) {
        char *start = fields->text + fields->starts[code];
        size_t length =
            (size_t)(put_field(start, levels_text(levels, code), levels_length(levels, code), alone) - start);
        fields->starts[code + 1] = fields->starts[code] + length;
        fields->longest = MAX(fields->longest, length);
    }
    return true;
}

static inline char *copy_field(char *at, const Fields *fields, int32_t code) {
    const char *text = fields->text + fields->starts[code];
    size_t length = fields->starts[code + 1] - fields->starts[code];
    if (length <= SHORT_FIELD) /* a fixed length needs no call */
        memcpy(at, text, SHORT_FIELD);
    else
        memcpy(at, text, length);
    return at + length;
}

static char *format_rows(const void *data, Range rows, char *at) {
    const Delimited *file = data;
    const Table *table = file->output.table;
    for (size_t row = rows.start; row < rows.end; row++) {
        if (row_is_empty(table, row))
            at = g_stpcpy(at, "NA");
        for (size_t i = 0; i < table->count; i++) {
            const Column *column = file->columns[i];
            if (!column_missing(column, row))
                at = column->type == TYPE_FACTOR ? copy_field(at, &file->fields[i], column->codes[row])
                                                 : number_append(at, column->numbers[row]);
            *at++ = file->separator;
        }
        at[-1] = '\n';
    }
    return at;
}

static bool emit(Context *ctx, void *data, const char *text, size_t length) {
    return output_write(ctx, ((Delimited *)data)->output.file, text, length);
}

static bool write_header(Context *ctx, Arena *arena, Delimited *file) {
    const Table *table = file->output.table;
    Fields names = {0};
    if (!make_fields(ctx, arena, table->names, table->count == 1, &names))
        return false;
    char *line = arena_array(ctx, arena, char, names.starts[table->count] + table->count + SHORT_FIELD);
    char *at = line;
    for (int32_t i = 0; line && i < table->names->count; i++) {
        at = copy_field(at, &names, i);
        *at++ = i + 1 < table->names->count ? file->separator : '\n';
    }
    return line && emit(ctx, file, line, (size_t)(at - line));
}

static bool has_formula(const Column *column) {
    return any_level(column, looks_like_formula);
}

static bool write_delimited(Context *ctx, TableOutput output, char separator) {
    g_autoptr(Arena) arena = arena_new();
    const Table *table = output.table;
    Delimited file = {output, separator, arena_make(arena, const Column *, table->count),
                      arena_make(arena, Fields, table->count)};
    size_t row_room = sizeof(NumberText);
    for (size_t i = 0; i < table->count; i++) {
        const Column *column = table->columns[i];
        if (column->type == TYPE_DATE && !(column = column_keep(arena, factor_of(ctx, column))))
            return false;
        file.columns[i] = column;
        if (column->type == TYPE_FACTOR &&
            !make_fields(ctx, arena, column->levels, table->count == 1, &file.fields[i]))
            return false;
        row_room += 1 + (column->type == TYPE_FACTOR ? file.fields[i].longest : LONGEST_NUMBER);
    }
    remark_on_untyped_file(output);
    remark_on_columns(
        output, has_formula,
        "A spreadsheet that opens this file may take text for formulas (in .xlsx it stays text)");
    return write_header(ctx, arena, &file) &&
           write_rows(ctx, (RowWriter){table->rows, row_room, format_rows, emit, &file});
}

bool write_csv(Context *ctx, TableOutput output) {
    return write_delimited(ctx, output, ',');
}

bool write_tsv(Context *ctx, TableOutput output) {
    return write_delimited(ctx, output, '\t');
}
