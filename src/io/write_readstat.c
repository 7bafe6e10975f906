/* SPSS and Stata files, through ReadStat. A factor is the codes 1, 2, ... with its levels for value labels,
 * which keeps their order; one that labels cannot hold is a string variable. */
#include "base/text.h"
#include "io/write_table.h"

#include <float.h>
#include <readstat.h>

typedef struct {
    const char *program;
    readstat_error_t (*begin)(readstat_writer_t *writer, void *data, long rows);
    uint8_t version;
    readstat_compress_t compression;
    size_t most_columns, longest_name, longest_label, longest_string; /* lengths are in bytes */
    bool names_ignore_case;
    const char *name_marks; /* what a name may hold beside letters and digits */
    bool (*holds)(double number);
    const char *date_format, *whole_format, *fraction_format;
    double days_to_1970, units_a_day;
} Dialect;

enum { MOST_LABELS = 65536, LONGEST_VARIABLE_LABEL = 80 };

/* Each program keeps the most extreme doubles to stand for missing values. */
static bool spss_holds(double number) {
    return isinf(number) || (number < DBL_MAX && number > nextafter(-DBL_MAX, 0));
}

static bool stata_holds(double number) {
    return isfinite(number) && number < 0x1p1023;
}

static const Dialect spss = {.program = "SPSS",
                             .begin = readstat_begin_writing_sav,
                             .version = 2,
                             .compression = READSTAT_COMPRESS_ROWS,
                             .most_columns = 99999,
                             .longest_name = 64,
                             .longest_label = 120,
                             .longest_string = 32767,
                             .names_ignore_case = true,
                             .name_marks = "_.",
                             .holds = spss_holds,
                             .date_format = "SDATE10",
                             .whole_format = "F8.0",
                             .fraction_format = "F10.3",
                             .days_to_1970 = 141428,
                             .units_a_day = 86400};

static const Dialect stata = {.program = "Stata",
                              .begin = readstat_begin_writing_dta,
                              .version = 118,
                              .most_columns = 32767,
                              .longest_name = 32,
                              .longest_label = 32000,
                              .longest_string = 2045,
                              .name_marks = "_",
                              .holds = stata_holds,
                              .date_format = "%td",
                              .whole_format = "%12.0g",
                              .fraction_format = "%10.0g",
                              .days_to_1970 = 3653,
                              .units_a_day = 1};

typedef struct {
    Context *ctx;
    Arena *arena;
    const Dialect *dialect;
    TableOutput output;
    readstat_writer_t *writer;
    GString *pending;  /* ReadStat writes a few bytes at a time */
    GHashTable *taken; /* names, in the form in which the program compares them */
} Job;

static bool flush(Job *job) {
    bool ok = output_write(job->ctx, job->output.file, job->pending->str, job->pending->len);
    g_string_truncate(job->pending, 0);
    return ok;
}

static ssize_t store(const void *bytes, size_t length, void *data) {
    Job *job = data;
    g_string_append_len(job->pending, bytes, (gssize)length);
    return job->pending->len < 1 << 18 || flush(job) ? (ssize_t)length : -1;
}

static bool succeeded(const Job *job, readstat_error_t status) {
    return status == READSTAT_OK || refuse(job->ctx, "cannot write the table for %s (%s); save it as .csv",
                                           job->dialect->program, readstat_error_message(status));
}

/* The start of a text, cut between characters. */
static const char *at_most(Arena *arena, const char *text, size_t bytes) {
    const char *end;
    g_utf8_validate_len(text, MIN(strlen(text), bytes), &end);
    return arena_slice(arena, text, (size_t)(end - text));
}

static const char *legal_characters(const Job *job, const char *name) {
    g_autoptr(GString) legal = g_string_new(NULL);
    gunichar first = g_utf8_get_char(name);
    if (!g_unichar_isalpha(first) && (first != '_' || job->dialect == &spss))
        g_string_append_c(legal, 'v');
    for (; *name; name = g_utf8_next_char(name)) {
        gunichar c = g_utf8_get_char(name);
        bool allowed = g_unichar_isalpha(c) || g_ascii_isdigit(*name) ||
                       (strchr(job->dialect->name_marks, *name) && name[1]);
        g_string_append_unichar(legal, allowed ? c : '_');
    }
    return at_most(job->arena, legal->str, job->dialect->longest_name);
}

/* Takes the name if it is free, and ReadStat knows it for no reserved word. */
static bool claim(const Job *job, const char *name) {
    readstat_variable_t probe = {0};
    g_strlcpy(probe.name, name, sizeof probe.name);
    g_autofree char *upper = g_utf8_strup(name, -1);
    const char *key = job->dialect->names_ignore_case ? upper : name;
    readstat_variable_t folded = {0};
    g_strlcpy(folded.name, key, sizeof folded.name);
    return readstat_validate_variable(job->writer, &probe) == READSTAT_OK &&
           readstat_validate_variable(job->writer, &folded) != READSTAT_ERROR_NAME_IS_RESERVED_WORD &&
           g_hash_table_add(job->taken, arena_text(job->arena, key));
}

/* Names that can stay have first choice. */
static const char **choose_names(const Job *job) {
    const Table *table = job->output.table;
    const char **names = arena_make(job->arena, const char *, table->count);
    for (size_t i = 0; i < table->count; i++)
        if (text_equal(legal_characters(job, table_name(table, i)), table_name(table, i)) &&
            claim(job, table_name(table, i)))
            names[i] = table_name(table, i);
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (size_t i = 0; i < table->count; i++) {
        if (names[i])
            continue;
        const char *legal = names[i] = legal_characters(job, table_name(table, i));
        for (size_t number = i + 1; !claim(job, names[i]); number += table->count)
            names[i] = arena_printf(
                job->arena, "%s_%zu",
                number <= table->count ? at_most(job->arena, legal, job->dialect->longest_name - 6) : "v",
                number);
        g_ptr_array_add(changes, arena_printf(job->arena, "`%s` is `%s`", table_name(table, i), names[i]));
    }
    g_autofree char *list = text_list((const char *const *)changes->pdata, changes->len, "", "and");
    if (changes->len)
        g_ptr_array_add(
            job->output.remarks,
            g_strdup_printf("Names that %s does not allow were changed, and kept as variable labels: %s.",
                            job->dialect->program, list));
    return names;
}

static bool add_number(const Job *job, const Column *column, const char *name, const char *original) {
    bool whole = true;
    for (size_t row = 0; row < column->length; row++) {
        double number = column->numbers[row];
        if (!isnan(number) && !job->dialect->holds(number))
            return refuse(job->ctx,
                          "`%s` is %s in row %zu, which %s cannot hold; make it missing, or save as .csv",
                          original, NUMBER(number), row + 1, job->dialect->program);
        whole &= !(number > floor(number));
    }
    readstat_variable_t *variable = readstat_add_variable(job->writer, name, READSTAT_TYPE_DOUBLE, 0);
    readstat_variable_set_measure(variable, READSTAT_MEASURE_SCALE);
    readstat_variable_set_format(variable, column->type == TYPE_DATE ? job->dialect->date_format
                                           : whole                   ? job->dialect->whole_format
                                                                     : job->dialect->fraction_format);
    return true;
}

static bool add_factor(const Job *job, const Column *column, const char *name, const char *original) {
    const Levels *levels = column->levels;
    size_t longest = 1;
    for (int32_t code = 0; code < levels->count; code++)
        longest = MAX(longest, levels_length(levels, code));
    bool labelled =
        levels->count > 0 && levels->count <= MOST_LABELS && longest <= job->dialect->longest_label;
    if (!labelled && longest > job->dialect->longest_string)
        return refuse(job->ctx, "`%s` has a text of %zu bytes, and %s holds %zu; save it as .csv", original,
                      longest, job->dialect->program, job->dialect->longest_string);
    readstat_variable_t *variable = readstat_add_variable(
        job->writer, name, labelled ? READSTAT_TYPE_INT32 : READSTAT_TYPE_STRING, labelled ? 0 : longest);
    readstat_variable_set_measure(variable, READSTAT_MEASURE_NOMINAL);
    if (labelled) {
        readstat_label_set_t *labels = readstat_add_label_set(job->writer, READSTAT_TYPE_INT32, name);
        for (int32_t code = 0; code < levels->count; code++)
            readstat_label_int32_value(labels, code + 1, levels_text(levels, code));
        readstat_variable_set_label_set(variable, labels);
        readstat_variable_set_format(variable, job->dialect->whole_format);
    } else if (has_own_order(column)) {
        g_ptr_array_add(
            job->output.remarks,
            g_strdup_printf("The levels of `%s` are too long or too many for value labels, so it was "
                            "saved as text, without their order.",
                            original));
    }
    return true;
}

static bool add_variables(const Job *job) {
    const Table *table = job->output.table;
    const char **names = choose_names(job);
    for (size_t i = 0; i < table->count; i++) {
        const Column *column = table->columns[i];
        const char *original = table_name(table, i);
        if (!(column->type == TYPE_FACTOR ? add_factor(job, column, names[i], original)
                                          : add_number(job, column, names[i], original)))
            return false;
        if (names[i] != original)
            readstat_variable_set_label(readstat_get_variable(job->writer, (int)i),
                                        at_most(job->arena, original, LONGEST_VARIABLE_LABEL));
    }
    return true;
}

static readstat_error_t insert_cell(const Job *job, const readstat_variable_t *variable, const Column *column,
                                    size_t row) {
    const Dialect *dialect = job->dialect;
    if (column_missing(column, row))
        return readstat_insert_missing_value(job->writer, variable);
    if (variable->type == READSTAT_TYPE_STRING)
        return readstat_insert_string_value(job->writer, variable,
                                            levels_text(column->levels, column->codes[row]));
    if (column->type == TYPE_FACTOR)
        return readstat_insert_int32_value(job->writer, variable, column->codes[row] + 1);
    double number = column->numbers[row];
    if (column->type == TYPE_DATE)
        number = (floor(number) + dialect->days_to_1970) * dialect->units_a_day;
    return readstat_insert_double_value(job->writer, variable, number);
}

static bool insert_rows(const Job *job) {
    const Table *table = job->output.table;
    readstat_error_t status = READSTAT_OK;
    for (size_t row = 0; !status && row < table->rows; row++) {
        if (row % 1024 == 0 && !context_progress(job->ctx, row, table->rows))
            return false;
        status = readstat_begin_row(job->writer);
        for (size_t i = 0; !status && i < table->count; i++)
            status = insert_cell(job, readstat_get_variable(job->writer, (int)i), table->columns[i], row);
        if (!status)
            status = readstat_end_row(job->writer);
    }
    return succeeded(job, status);
}

static bool ends_in_space(const char *text) {
    return g_str_has_suffix(text, " ");
}

static bool has_trailing_spaces(const Column *column) {
    return any_level(column, ends_in_space);
}

static bool write_dialect(Context *ctx, TableOutput output, const Dialect *dialect) {
    if (output.table->count > dialect->most_columns)
        return refuse(ctx, "the table has %zu columns, and %s holds %zu; save it as .csv",
                      output.table->count, dialect->program, dialect->most_columns);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    readstat_writer_t *writer = arena_own(arena, readstat_writer_init(), readstat_writer_free);
    Job job = {ctx, arena, dialect, output, writer, pending, taken};
    readstat_set_data_writer(writer, store);
    readstat_writer_set_file_format_version(writer, dialect->version);
    readstat_writer_set_compression(writer, dialect->compression);
    remark_on_columns(output, has_trailing_spaces,
                      "Spaces at the end of a text will be lost when it is read");
    return succeeded(&job, dialect->begin(writer, &job, (long)output.table->rows)) && add_variables(&job) &&
           insert_rows(&job) && succeeded(&job, readstat_end_writing(writer)) && flush(&job);
}

bool write_sav(Context *ctx, TableOutput output) {
    return write_dialect(ctx, output, &spss);
}

bool write_dta(Context *ctx, TableOutput output) {
    return write_dialect(ctx, output, &stata);
}
