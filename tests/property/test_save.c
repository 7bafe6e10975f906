/* What is saved reads back the same, in every format. */
#include "support/support.h"

#include "io/read.h"
#include "io/write_table.h"

#include <glib/gstdio.h>

typedef struct {
    const char *name;
    TableWriter writer;
    bool labelled; /* it keeps the order of levels, but not trailing spaces nor odd names */
    bool infinite;
} Format;

static const char *const texts[] = {
    "NA",         "007",    "plain",        "two words", " leading", "a,b", "a;b",  "tab\there",
    "say \"hi\"", "\"",     "line\nbreak",  "cr\r\nlf",  "=1+1",     "-",   "@x",   "<b>&amp;",
    "_x0041_",    "bell\a", "Zoë",          "日本語",    "#N/A",     ".",   "null", "TRUE",
    "'quoted",    "a=b",    "\xc2\xa0hard", " padded ",  " "};
enum { TRAILING_SPACE_TEXTS = 2 };

static double random_number(Random *random, const Format *format) {
    uint64_t bits = random_bits(random);
    double any;
    memcpy(&any, &bits, sizeof any);
    switch (random_below(random, 6)) {
    case 0:
        return fabs(any) < 8e307 ? any : 1;
    case 1:
        return (double)(bits >> random_below(random, 64));
    case 2:
        return random_below(random, 100000) / -1000.0;
    case 3:
        return format->infinite && bits % 4 == 0 ? copysign(INFINITY, any) : 5e-324;
    default:
        return random_uniform(random);
    }
}

static Value random_value(Random *random, const Format *format, ColumnType type, bool old_dates) {
    if (type == TYPE_FACTOR)
        return value_text(
            texts[random_below(random, G_N_ELEMENTS(texts) - (format->labelled ? TRAILING_SPACE_TEXTS : 0))]);
    if (type == TYPE_DATE)
        return (Value){TYPE_DATE, old_dates ? random_below(random, 3652059) - 719162.0
                                            : random_below(random, 50000) - 25508.0};
    return value_number(random_number(random, format));
}

/* Its first row has a value in each column, as a column with none has no type. */
static Table *random_table(Context *ctx, Random *random, const Format *format, size_t rows) {
    Table *table = table_new(rows);
    for (size_t i = 0, count = 1 + random_below(random, 5); i < count; i++) {
        ColumnType type = (ColumnType)random_below(random, 3);
        bool old_dates = random_below(random, 2);
        uint32_t missing = random_below(random, 4);
        Column *column = column_new(ctx, type, rows);
        for (size_t row = 0; row < rows; row++) {
            Value value = row == 0 && type == TYPE_FACTOR ? value_text("plain")
                                                          : random_value(random, format, type, old_dates);
            assert_true(column_set(ctx, column, row,
                                   row && random_below(random, 5) < missing ? (Value){type, NAN} : value));
        }
        assert_true(table_add(
            ctx, table, format->labelled ? "x" : texts[random_below(random, G_N_ELEMENTS(texts))], column));
    }
    return table;
}

static void assert_same(const Table *got, const Table *want, const Format *format) {
    assert_int_equal(got->rows, want->rows);
    assert_int_equal(got->count, want->count);
    for (size_t i = 0; i < want->count; i++) {
        assert_string_equal(table_name(got, i), table_name(want, i));
        for (size_t row = 0; row < want->rows; row++) {
            Value a = column_value(got->columns[i], row);
            Value b = column_value(want->columns[i], row);
            assert_int_equal(a.type, b.type);
            assert_int_equal(value_missing(a), value_missing(b));
            if (b.text)
                assert_string_equal(a.text, b.text);
            else if (!isnan(b.number) && a.number != b.number)
                fail_msg("%a was read back as %a", b.number, a.number);
            if (b.text && format->labelled)
                assert_int_equal(got->columns[i]->codes[row], want->columns[i]->codes[row]);
        }
    }
}

static void reads_back_the_same(void **state) {
    const Format *format = *state;
    g_autofree char *folder = g_dir_make_tmp("quadrat-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, format->name, NULL);
    Context ctx = test_context();
    for (uint64_t seed = 0; seed < 120; seed++) {
        Random random = random_stream(11, seed);
        g_autoptr(Table) table = random_table(&ctx, &random, format, seed == 1 ? 150000 : seed % 30);
        g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(Table) read = write_table(&ctx, format->writer, table, path, false, remarks)
                                    ? read_file(&(Reading){&ctx, arena, path}, path)
                                    : NULL;
        if (read)
            assert_same(read, table, format);
        else
            fail_msg("seed %d: %s", (int)seed, ctx.error.message);
        g_remove(path);
    }
    assert_int_equal(g_rmdir(folder), 0);
}

int main(void) {
    static Format formats[] = {{"t.csv", write_csv, false, true},
                               {"t.tsv", write_tsv, false, true},
                               {"t.xlsx", write_xlsx, false, true},
                               {"t.sav", write_sav, true, true},
                               {"t.dta", write_dta, true, false}};
    struct CMUnitTest tests[G_N_ELEMENTS(formats)];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        tests[i] = (struct CMUnitTest){formats[i].name, reads_back_the_same, .initial_state = &formats[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
