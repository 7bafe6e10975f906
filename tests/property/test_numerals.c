/* Numbers are read to the same bits as the C library's strtod gives, which rounds correctly. */
#include "support/support.h"

#include "io/cells/numeral.h"

#include <stdlib.h>

static Numeral read_text_as(const char *text, char mark) {
    return numeral_read((Cell){.text = text, .length = (uint32_t)strlen(text)}, mark);
}

static void assert_same_bits(double got, double want, const char *text) {
    if (got != want || signbit(got) != signbit(want))
        fail_msg("%s gave %a, not %a", text, got, want);
}

static void append_digits(GString *text, GRand *random, int count) {
    for (int i = 0; i < count; i++)
        g_string_append_c(text, (char)g_rand_int_range(random, '0', '9' + 1));
}

static void append_numeral(GString *text, GRand *random, int longest) {
    int digits = g_rand_int_range(random, 1, longest + 1);
    int whole = g_rand_int_range(random, 0, digits + 1);
    g_string_append(text, g_rand_boolean(random) ? "-" : "");
    append_digits(text, random, whole);
    g_string_append(text, whole < digits || g_rand_boolean(random) ? "." : "");
    append_digits(text, random, digits - whole);
}

static void decimals_round_correctly(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 200000; i++) {
        append_numeral(g_string_truncate(text, 0), random, 24);
        int range = i % 3 ? 25 : 340;
        g_string_append_printf(text, "e%d", g_rand_int_range(random, -range, range));
        assert_same_bits(read_text_as(text->str, '.').value, strtod(text->str, NULL), text->str);
    }
}

static void midpoints_round_to_even(void **state) {
    (void)state;
    assert_true(read_text_as("9007199254740993.0", '.').value == 9007199254740992);
    assert_true(read_text_as("9007199254740995.0", '.').value == 9007199254740996);
    assert_true(read_text_as("4503599627370496.5", '.').value == 4503599627370496);
    assert_true(read_text_as("4503599627370497.5", '.').value == 4503599627370498);
    g_autofree char *zeros = g_strnfill(2000, '0');
    g_autofree char *just_above = g_strconcat("9007199254740993.", zeros, "1", NULL);
    assert_true(read_text_as(just_above, '.').value == 9007199254740994);
}

/* Whatever the vector code accepts is a plain number of the same value; and it accepts nearly all of those.
 */
static void batches_agree_with_single_numbers(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t plain = 0;
    size_t accepted = 0;
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new("1234567890.1234567890-1,");
        uint32_t starts[NUMERAL_BATCH], ends[NUMERAL_BATCH];
        size_t count = (size_t)g_rand_int_range(random, 1, NUMERAL_BATCH + 1);
        for (size_t i = 0; i < count; i++) {
            starts[i] = (uint32_t)text->len;
            append_numeral(text, random, round % 50 ? 1 + round % 26 : 300);
            ends[i] = (uint32_t)text->len;
            if (i % 4 == 0)
                text->str[g_rand_int_range(random, (int)starts[i], (int)ends[i])] =
                    ".-+e/:a \xb0\xff"[round % 10];
            g_string_append_c(text, ',');
        }
        double values[NUMERAL_BATCH];
        bool gaps = numeral_read_many(text->str, starts, ends, count, '.', values);
        for (size_t i = 0; i < count; i++) {
            const char *field = text->str + starts[i];
            text->str[ends[i]] = '\0';
            bool is_plain = read_text_as(field, '.').kind == NUMERAL_PLAIN;
            bool usual = is_plain && i % 4 && strlen(field) < 20;
            plain += usual;
            accepted += usual && !isnan(values[i]);
            assert_true(isnan(values[i]) ? gaps : is_plain);
            if (!isnan(values[i]))
                assert_same_bits(values[i], strtod(field, NULL), field);
        }
    }
    assert_true((double)accepted > 0.99 * (double)plain);
}

static void spellings_have_their_kinds(void **state) {
    (void)state;
    static const struct {
        const char *text;
        char mark;
        NumeralKind kind;
        double value;
    } cases[] = {
        {"1.234.567,5", ',', NUMERAL_GROUPED, 1234567.5},
        {"−12,5 %", ',', NUMERAL_PERCENT, -12.5},
        {"-Inf", '.', NUMERAL_PLAIN, -INFINITY},
        {"1e-999", '.', NUMERAL_PLAIN, 0},
        {"01.5", '.', NUMERAL_PLAIN, 1.5},
        {"007", '.', NUMERAL_IDENTIFIER, 7},
        {"1234567890123456", '.', NUMERAL_IDENTIFIER, 1234567890123456},
        {"1e99999999999999999999", '.', NUMERAL_IDENTIFIER, INFINITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(read_text_as(cases[i].text, cases[i].mark).kind, cases[i].kind);
        assert_true(read_text_as(cases[i].text, cases[i].mark).value == cases[i].value);
    }
    static const char *const texts[] = {"",      "-",    ".",        "%",    "1e",  "e5",
                                        "0,125", "1,23", "1234,567", "0x1F", "1 2", "Info"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_int_equal(read_text_as(texts[i], '.').kind, NUMERAL_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_round_correctly),
        cmocka_unit_test(midpoints_round_to_even),
        cmocka_unit_test(batches_agree_with_single_numbers),
        cmocka_unit_test(spellings_have_their_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
