#include "io/statistical/statistical.h"

#include "frame/factor.h"
#include "io/cells/cell.h"
#include "io/statistical/stream.h"
#include "io/statistical/variable.h"

#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(readstat_parser_t, readstat_parser_free)

typedef struct {
    readstat_variable_t *declared; /* a copy: ReadStat frees its own */
    Column *column;                /* as long as the rows that there is room for */
    int32_t label_set;             /* or NO_LEVEL */
} Variable;

typedef struct {
    Reading *reading;
    ReadFormat format;
    size_t size;
    Missing missing; /* from the options */
    Variable *variables;
    size_t count;
    int64_t declared_rows; /* negative if the file does not say */
    size_t rows, room, values;
    Levels *set_names;
    LabelSet *sets;
    size_t set_count;
    readstat_error_t fault;
} Import;

static int outcome(bool ok) {
    return ok ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

static bool is_utf8(Import *import, const char *text) {
    if (!text || g_utf8_validate(text, -1, NULL))
        return true;
    import->fault = READSTAT_ERROR_CONVERT_BAD_STRING;
    return false;
}

static int on_metadata(readstat_metadata_t *metadata, void *data) {
    Import *import = data;
    import->declared_rows = readstat_get_row_count(metadata);
    /* A damaged count must not claim more memory than the file could fill. */
    size_t credible = import->size / (size_t)MAX(readstat_get_var_count(metadata), 1);
    import->room = MIN((size_t)MAX(import->declared_rows, 0), credible);
    return READSTAT_HANDLER_OK;
}

static int32_t label_set_named(Import *import, const char *name) {
    int32_t set = levels_add(import->reading->ctx, import->set_names, name);
    if (set == (int32_t)import->set_count)
        *arena_push(import->reading->arena, import->sets, import->set_count) = (LabelSet){0};
    return set;
}

static int on_variable(int index, readstat_variable_t *declared, const char *labels, void *data) {
    (void)index;
    Import *import = data;
    Reading *reading = import->reading;
    bool text = readstat_variable_get_type_class(declared) == READSTAT_TYPE_CLASS_STRING;
    Variable variable = {arena_array(reading->ctx, reading->arena, readstat_variable_t, 1),
                         column_new(reading->ctx, text ? TYPE_FACTOR : TYPE_NUMBER, import->room),
                         labels ? label_set_named(import, labels) : NO_LEVEL};
    *arena_push(reading->arena, import->variables, import->count) = variable;
    if (reading->ctx->error.message)
        return READSTAT_HANDLER_ABORT;
    *variable.declared = *declared;
    readstat_value_t *codes = variable.declared->missingness.missing_ranges;
    for (size_t i = 0; i < G_N_ELEMENTS(declared->missingness.missing_ranges); i++)
        if (i < 2 * (size_t)declared->missingness.missing_ranges_count && readstat_string_value(codes[i]))
            codes[i].v.string_value = arena_text(reading->arena, readstat_string_value(codes[i]));
    return outcome(is_utf8(import, readstat_variable_get_name(declared)));
}

static int on_label(const char *set_name, readstat_value_t code, const char *text, void *data) {
    Import *import = data;
    Arena *arena = import->reading->arena;
    int32_t set = label_set_named(import, set_name);
    if (set == NO_LEVEL || !is_utf8(import, text) || !is_utf8(import, readstat_string_value(code)))
        return READSTAT_HANDLER_ABORT;
    if (readstat_string_value(code))
        code.v.string_value = arena_text(arena, readstat_string_value(code));
    if (text && text[strspn(text, " ")])
        *arena_push(arena, import->sets[set].at, import->sets[set].count) =
            (ValueLabel){code, arena_text(arena, text)};
    return READSTAT_HANDLER_OK;
}

static bool double_room(Import *import) {
    Context *ctx = import->reading->ctx;
    import->room = 2 * import->room + 1;
    for (Variable *variable = import->variables; variable < import->variables + import->count; variable++) {
        g_autoptr(Column) old = variable->column;
        if (!(variable->column = column_lengthened(ctx, old, import->room)))
            return false;
    }
    return true;
}

static bool is_listed_missing(const Missing *missing, Value value) {
    return value.text
               ? missing_has_text(missing, (Cell){.text = value.text, .length = (uint32_t)strlen(value.text)})
               : missing_has_number(missing, value.number);
}

static int on_value(int row, readstat_variable_t *declared, readstat_value_t stored, void *data) {
    enum { ROWS_BETWEEN_CHECKS = 4096 };
    Import *import = data;
    Context *ctx = import->reading->ctx;
    size_t index = (size_t)declared->index;
    if ((size_t)row == import->rows) {
        if (row % ROWS_BETWEEN_CHECKS == 0 && !context_progress(ctx, import->rows, import->room))
            return READSTAT_HANDLER_ABORT;
        if (import->rows++ == import->room && !double_room(import))
            return READSTAT_HANDLER_ABORT;
    }
    if (index >= import->count || (size_t)row >= import->rows)
        return READSTAT_HANDLER_ABORT;
    import->values++;
    Column *column = import->variables[index].column;
    /* The commonest cell. Each of ReadStat's accessors would copy it, which costs more than parsing it. */
    if (stored.type == READSTAT_TYPE_DOUBLE && !stored.is_system_missing && !stored.is_tagged_missing &&
        declared->missingness.missing_ranges_count == 0 && !import->reading->options.missing &&
        column->numbers) {
        column->numbers[row] = stored.v.double_value;
        return READSTAT_HANDLER_OK;
    }
    Value value = variable_value(declared, stored);
    if (is_listed_missing(&import->missing, value))
        value = value_text(NULL);
    return outcome(is_utf8(import, value.text) && column_set(ctx, column, (size_t)row, value));
}

static bool refuse_fault(const Import *import, readstat_error_t fault) {
    static const char *const programs[] = {
        [FORMAT_SPSS] = "SPSS", [FORMAT_STATA] = "Stata", [FORMAT_SAS] = "SAS"};
    const Reading *reading = import->reading;
    if (fault == READSTAT_ERROR_UNSUPPORTED_CHARSET || fault == READSTAT_ERROR_CONVERT ||
        fault == READSTAT_ERROR_CONVERT_BAD_STRING || fault == READSTAT_ERROR_CONVERT_SHORT_STRING)
        return refuse(reading->ctx,
                      "the text in %s is not in the encoding that %s; name the right one, as in "
                      "encoding=\"windows-1252\"",
                      reading->name, reading->options.encoding ? "was given" : "the file declares");
    if (fault == READSTAT_ERROR_UNSUPPORTED_FILE_FORMAT_VERSION ||
        fault == READSTAT_ERROR_UNSUPPORTED_COMPRESSION)
        return refuse(
            reading->ctx,
            "%s is damaged, or is a kind of %s file that quadrat cannot read; save it again, or as CSV",
            reading->name, programs[import->format]);
    return refuse(reading->ctx,
                  "%s is damaged, cut short, or not from %s; get a fresh copy, or check its extension",
                  reading->name, programs[import->format]);
}

/* ReadStat takes a Stata file that stops among its labels to be whole. Since Stata 13, a tag shows the end.
 */
static bool lacks_closing_tag(int descriptor, size_t size) {
    static const char opening[] = "<stata_dta>";
    static const char closing[] = "</stata_dta>";
    char bytes[256];
    if (pread(descriptor, bytes, strlen(opening), 0) != (ssize_t)strlen(opening) ||
        memcmp(bytes, opening, strlen(opening)) != 0)
        return false;
    ssize_t got = pread(descriptor, bytes, sizeof bytes, (off_t)(size - MIN(size, sizeof bytes)));
    return got < 0 || !memmem(bytes, (size_t)got, closing, strlen(closing));
}

static bool parse(Import *import, const char *path, int descriptor) {
    if (lacks_closing_tag(descriptor, import->size))
        return refuse_fault(import, READSTAT_ERROR_READ);
    FILE *file = NULL;
    g_autoptr(readstat_parser_t) parser = readstat_parser_init();
    stream_attach(parser, &file);
    readstat_set_metadata_handler(parser, on_metadata);
    readstat_set_variable_handler(parser, on_variable);
    readstat_set_value_label_handler(parser, on_label);
    readstat_set_value_handler(parser, on_value);
    /* An SPSS file need not count its rows, and with no limit ReadStat would then read none. */
    if (import->format == FORMAT_SPSS)
        readstat_set_row_limit(parser, INT_MAX);
    if (import->reading->options.encoding)
        readstat_set_file_character_encoding(parser, import->reading->options.encoding);
    readstat_error_t fault = import->format == FORMAT_SPSS    ? readstat_parse_sav(parser, path, import)
                             : import->format == FORMAT_STATA ? readstat_parse_dta(parser, path, import)
                                                              : readstat_parse_sas7bdat(parser, path, import);
    bool whole =
        import->values == import->rows * import->count &&
        (import->declared_rows <= 0 || import->count == 0 || import->rows == (size_t)import->declared_rows);
    return (fault == READSTAT_OK && whole) || refuse_fault(import, import->fault ? import->fault : fault);
}

static Table *make_table(const Import *import) {
    Reading *reading = import->reading;
    g_autoptr(Table) table = table_new(import->rows);
    NameList timed = {0};
    NameList partly_labelled = {0};
    for (const Variable *variable = import->variables; variable < import->variables + import->count;
         variable++) {
        const char *name = readstat_variable_get_name(variable->declared);
        name = name ? name : arena_printf(reading->arena, "v%zu", table->count + 1);
        Column *stored = variable->column;
        stored->length = import->rows;
        LabelSet labels = variable->label_set == NO_LEVEL ? (LabelSet){0} : import->sets[variable->label_set];
        g_autoptr(Column) column = labels.count
                                       ? variable_label(reading->ctx, variable->declared, stored, labels)
                                       : column_ref(stored);
        if (!column)
            return NULL;
        if (column == stored && variable->label_set != NO_LEVEL && import->format != FORMAT_SAS)
            name_list_add(reading, &partly_labelled, name);
        if (variable_make_dates(column, readstat_variable_get_format(variable->declared), import->format))
            name_list_add(reading, &timed, name);
        bool unsorted = column == stored && column->type == TYPE_FACTOR;
        if (!table_add(reading->ctx, table, name,
                       unsorted ? factor_sort_levels(reading->ctx, column) : column_ref(column)))
            return NULL;
    }
    if (partly_labelled.count)
        reading_note(reading, "Not every value has a label, so the values were kept in %s.",
                     name_list_text(reading, partly_labelled));
    if (timed.count)
        reading_note(reading, "The time of day was dropped from %s.", name_list_text(reading, timed));
    return g_steal_pointer(&table);
}

Table *statistical_read(Reading *reading, const char *path, int descriptor, size_t size, ReadFormat format) {
    g_autoptr(Levels) set_names = levels_new();
    Import import = {reading, format, size, .set_names = set_names};
    if (reading->options.missing)
        import.missing = missing_of(reading);
    Table *table = parse(&import, path, descriptor) ? make_table(&import) : NULL;
    for (size_t i = 0; i < import.count; i++)
        column_unref(import.variables[i].column);
    return table;
}
