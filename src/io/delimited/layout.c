#include "io/delimited/layout.h"

#include "io/delimited/scan.h"

enum { SAMPLE_BYTES = 64 << 10, FEWEST_SAMPLE_ROWS = 16 };

/* The first rows that are not blank: SAMPLE_BYTES of them, or more if that is too few. */
static bool take_sample(Context *ctx, const Text *text, const char *start, char separator, Fields *fields) {
    for (size_t size = SAMPLE_BYTES;; size *= 4) {
        const char *end = text_cut(text, start, size);
        size_t rows = scan_count_rows(start, end, separator, false).rows;
        if (!context_continue(ctx) || !scan_fields(ctx, fields, start, end, separator, rows))
            return false;
        if (end < text->end)
            fields->row_count = rows;
        fields_drop_blank_rows(fields);
        fields->row_count = MIN(fields->row_count, HEADER_WITHIN);
        if (end == text->end || fields->row_count >= FEWEST_SAMPLE_ROWS ||
            (fields->row_count && size >= LONGEST_RANGE / 16))
            return true;
    }
}

typedef struct {
    size_t width, rows; /* the commonest number of fields above one, and how many rows have it */
    size_t split;       /* the rows with more than one */
} Shape;

static Shape usual_shape(const Fields *fields) {
    Shape shape = {.width = 1};
    uint32_t widths[HEADER_WITHIN];
    size_t rows[HEADER_WITHIN];
    size_t distinct = 0;
    for (size_t row = 0; row < fields->row_count; row++) {
        uint32_t width = fields->rows[row].count;
        if (width < 2)
            continue;
        size_t at = 0;
        while (at < distinct && widths[at] != width)
            at++;
        rows[at] = at < distinct ? rows[at] + 1 : 1;
        widths[at] = width;
        distinct = MAX(distinct, at + 1);
        shape.split++;
        if (rows[at] > shape.rows || (rows[at] == shape.rows && width > shape.width))
            shape = (Shape){width, rows[at], shape.split};
    }
    return shape;
}

/* 0, with an error, if memory runs out. */
static char guess_separator(Reading *reading, const Text *text, const char *start, bool spaces,
                            Fields *fields) {
    static const struct {
        char separator;
        const char *name;
    } candidates[] = {{'\t', "tabs"}, {';', "semicolons"}, {',', NULL}, {' ', "spaces"}};
    size_t best = 0;
    double best_share = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) - !spaces && best_share < 1; i++) {
        if (!take_sample(reading->ctx, text, start, candidates[i].separator, fields))
            return 0;
        if (fields->row_count == 0) /* nothing but this separator */
            return candidates[i].separator;
        Shape shape = usual_shape(fields);
        double share = (double)shape.rows / (double)MAX(fields->row_count, 1);
        if (2 * shape.split >= fields->row_count && share > best_share) {
            best = i;
            best_share = share;
        }
    }
    if (best_share > 0 && candidates[best].name)
        reading_guess(reading, "%s between fields", candidates[best].name);
    return (char)(best_share > 0 ? candidates[best].separator : NO_SEPARATOR);
}

/* The separator that a first line such as `sep=;` gives, or 0. */
static char declared_separator(const Text *text) {
    const char *line = text->start + (*text->start == '"');
    if (g_ascii_strncasecmp(line, "sep=", 4) != 0 || (unsigned char)line[4] > '~' ||
        strchr("\r\n\"", line[4]))
        return 0;
    const char *rest = line + 5 + (line > text->start && line[5] == '"');
    while (*rest == line[4])
        rest++;
    return (char)(*rest == '\r' || *rest == '\n' ? line[4] : 0);
}

static CellRow *cell_rows(const Reading *reading, const Fields *fields) {
    size_t total = 0;
    for (size_t row = 0; row < fields->row_count; row++)
        total += fields->rows[row].count;
    CellRow *rows = arena_make(reading->arena, CellRow, fields->row_count);
    Cell *cells = arena_array(reading->ctx, reading->arena, Cell, total);
    for (size_t row = 0; cells && row < fields->row_count; row++) {
        rows[row] = (CellRow){cells, fields->rows[row].count};
        for (size_t i = 0; i < rows[row].count; i++)
            *cells++ = fields_cell(fields, fields->rows[row], i);
    }
    return cells ? rows : NULL;
}

static bool number_columns(const Reading *reading, const Fields *fields, Layout *layout) {
    for (size_t row = 0; row < layout->sample_count; row++)
        layout->width = MAX(layout->width, layout->sample[row].count);
    layout->named = usual_shape(fields).width;
    layout->names = (CellRow){arena_array(reading->ctx, reading->arena, Cell, layout->width), layout->width};
    return layout->names.cells;
}

static bool find_header(Reading *reading, const Text *text, const Fields *fields, Layout *layout) {
    size_t header = header_find(reading, layout->sample, layout->sample_count, usual_shape(fields).width);
    if (header == SIZE_MAX)
        return false;
    FieldRow row = fields->rows[header];
    layout->body = text_next_line(text, fields_start(fields, row, row.count) - 1);
    layout->names = layout->sample[header];
    layout->sample += header + 1;
    layout->sample_count -= header + 1;
    layout->named = layout->names.count;
    while (layout->named > 0 && cell_is_empty(layout->names.cells[layout->named - 1]))
        layout->named--;
    bool one_more = layout->sample_count > 0;
    for (size_t i = 0; i < layout->sample_count; i++)
        one_more &= layout->sample[i].count == layout->names.count + 1;
    layout->width = layout->names.count + one_more;
    return true;
}

bool layout_find(Reading *reading, const Text *text, bool spaces_may_separate, Layout *layout) {
    char declared = declared_separator(text);
    const char *start = text->start;
    for (size_t line = 0; line < MAX(reading->options.skip, declared != 0) && start < text->end; line++)
        start = text_next_line(text, start);
    g_auto(Fields) fields = {0};
    char separator = (char)(reading->options.separator ? reading->options.separator : declared);
    if (!separator && !(separator = guess_separator(reading, text, start, spaces_may_separate, &fields)))
        return false;
    if (!take_sample(reading->ctx, text, start, separator, &fields))
        return false;
    if (fields.row_count == 0)
        return refuse(reading->ctx,
                      reading->options.skip ? "%s has nothing after the lines that are skipped; lower skip="
                                            : "%s is empty; a table needs at least a header",
                      reading->name);
    *layout = (Layout){.separator = separator,
                       .start = start,
                       .body = start,
                       .sample = cell_rows(reading, &fields),
                       .sample_count = fields.row_count};
    if (!layout->sample)
        return false;
    return reading->options.header == HEADER_ABSENT ? number_columns(reading, &fields, layout)
                                                    : find_header(reading, text, &fields, layout);
}
