/* A random table, written in any dialect, reads back as it was: across pieces, and with any threads. */
#include "support/support.h"

#include "io/read.h"

typedef struct {
    char separator;
    const char *line_end;
    bool decimal_commas, all_quoted, padded, blank_rows;
} Dialect;

enum { COUNT, TEXT, SIZE, LATE_TEXT, WIDTH };

static const char *random_text(Arena *arena, GRand *random) {
    static const char *const parts[] = {"a", "b",  "é", "\"", "\"",   ",",
                                        ";", "\t", " ", "\n", "\r\n", "long words in a row"};
    const char *text = g_rand_int_range(random, 0, 8) ? "x" : "\"x";
    for (int i = g_rand_int_range(random, 0, 5); i > 0; i--)
        text = arena_printf(arena, "%s%s", text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    return text;
}

static void write_field(GString *file, const Dialect *dialect, Value value, bool last) {
    NumberText buffer;
    const char *text = value.text ? value.text : number_exact(&buffer, value.number);
    bool awkward = text[0] == '"' || strchr(text, dialect->separator) || strpbrk(text, "\t\n") ||
                   g_str_has_suffix(text, " ");
    bool quoted = awkward || (dialect->all_quoted && !value_missing(value));
    g_string_append(file, dialect->padded ? "  " : "");
    g_string_append(file, quoted ? "\"" : "");
    for (const char *at = text; *at; at++) {
        g_string_append_c(file, *at == '.' && dialect->decimal_commas ? ',' : *at);
        g_string_append(file, quoted && *at == '"' ? "\"" : "");
    }
    g_string_append(file, quoted ? "\"" : "");
    g_string_append(file, dialect->padded ? " " : "");
    g_string_append(file, last ? dialect->line_end : (char[]){dialect->separator, '\0'});
}

static Value *write_table(GString *file, Arena *arena, GRand *random, const Dialect *dialect, size_t rows) {
    static const char *const names[] = {"count", "text", "size", "late"};
    for (size_t i = 0; i < WIDTH; i++)
        write_field(file, dialect, value_text(names[i]), i + 1 == WIDTH);
    Value *values = arena_make(arena, Value, rows * WIDTH);
    for (size_t row = 0; row < rows; row++) {
        Value *cells = values + row * WIDTH;
        cells[COUNT] = value_number(row % 7 == 3 ? NAN : (double)g_rand_int_range(random, -50, 5000));
        cells[TEXT] = value_text(row % 11 == 5 ? NULL : random_text(arena, random));
        cells[SIZE] = value_number(g_rand_double(random) * pow(10, g_rand_int_range(random, -6, 6)));
        cells[LATE_TEXT] = value_text(row + 1 == rows ? "007" : arena_printf(arena, "%zu", row % 1000));
        for (size_t i = 0; i < WIDTH; i++)
            write_field(file, dialect, cells[i], i + 1 == WIDTH);
        if (dialect->blank_rows && g_rand_int_range(random, 0, 50) == 0)
            g_string_append(file, dialect->line_end);
    }
    return values;
}

static void check_dialect(GRand *random, const Dialect *dialect, size_t rows) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) file = g_string_new(NULL);
    const Value *values = write_table(file, arena, random, dialect, rows);
    for (int threads = 1; threads <= 3; threads += 2) {
        Context ctx = test_context();
        ctx.threads = threads;
        g_autoptr(Table) table = read_text(&(Reading){&ctx, arena, "the table"}, file->str, file->len);
        assert_string_equal(ctx.error.message ? ctx.error.message : "", "");
        assert_int_equal(table->rows, rows);
        assert_int_equal(table->count, WIDTH);
        for (size_t i = 0; i < rows * WIDTH; i++) {
            Value got = column_value(table->columns[i % WIDTH], i / WIDTH);
            assert_close(got.number, values[i].number, 0);
            assert_string_equal(got.text ? got.text : "", values[i].text ? values[i].text : "");
        }
    }
}

static void every_dialect_reads_back(void **state) {
    (void)state;
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 240; round++) {
        Dialect dialect = {
            ",;\t "[round % 4],     line_ends[round % 3],   round % 4 && g_rand_boolean(random),
            g_rand_boolean(random), g_rand_boolean(random), g_rand_boolean(random)};
        check_dialect(random, &dialect, round < 12 ? 20000 : (size_t)g_rand_int_range(random, 3, 300));
    }
}

static void any_bytes_give_a_table_or_an_error(void **state) {
    (void)state;
    static const char bytes[] = "\"\"\n\n\r,,;\t  ..--0011e%aNA\xc2\xa0";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 20000; round++) {
        char text[160];
        size_t length = (size_t)g_rand_int_range(random, 0, round % 2 ? 16 : sizeof text);
        for (size_t i = 0; i < length; i++)
            text[i] = bytes[g_rand_int_range(random, 0, (int)sizeof bytes - (round % 8 ? 3 : 0))];
        g_autoptr(Arena) arena = arena_new();
        Context ctx = test_context();
        Reading reading = {&ctx, arena, "the table", .options = {.header = (HeaderRule)(round % 3)}};
        g_autoptr(Table) table = read_text(&reading, text, length);
        assert_true(table ? !ctx.error.message : strstr(ctx.error.message, "the table") != NULL);
        for (size_t i = 0; table && i < table->count; i++)
            assert_int_equal(table->columns[i]->length, table->rows);
        error_clear(&ctx.error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_dialect_reads_back),
                                       cmocka_unit_test(any_bytes_give_a_table_or_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
