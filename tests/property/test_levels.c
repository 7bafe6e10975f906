#include "support/support.h"

#include "base/text.h"
#include "frame/factor.h"

static void sorted_levels_are_in_natural_order_and_can_be_found(void **state) {
    (void)state;
    g_autofree char *long_number = g_strnfill(98, '7');
    g_autofree char *long_word = g_strnfill(115, 'w');
    const char *parts[] = {"a", "A", "b", "0", "00", "1", "9",  "10",        " ",      "-",
                           ":", "é", "É", "Ⱥ", "K",  "k", "体", long_number, long_word};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    Context ctx = test_context();
    for (int count = 0; count < 100000; count = 4 * count + 1) {
        g_autoptr(Levels) levels = levels_new();
        for (int i = 0; i < count; i++) {
            g_string_truncate(text, 0);
            for (int length = g_rand_int_range(random, 0, 7); length > 0; length--)
                g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
            int32_t code = levels_add(&ctx, levels, text->str);
            assert_string_equal(levels_text(levels, code), text->str);
        }
        g_autofree int32_t *new_codes = g_new(int32_t, levels->count + 1);
        g_autoptr(Levels) sorted = levels_sorted(&ctx, levels, new_codes);
        assert_int_equal(sorted->count, levels->count);
        for (int32_t code = 0; code < levels->count; code++) {
            assert_int_equal(levels_find(sorted, levels_text(levels, code)), new_codes[code]);
            assert_true(code == 0 ||
                        text_compare_natural(levels_text(sorted, code - 1), levels_text(sorted, code)) < 0);
        }
        assert_int_equal(levels_add(&ctx, sorted, "new"), levels->count);
    }
}

/* The texts are slices of one run of mostly the same byte, so many differ only in length or in one place. */
static void texts_added_together_are_numbered_as_they_first_come(void **state) {
    (void)state;
    enum { BYTES = 2000, LONGEST = 40, TEXTS = 30000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    char base[BYTES + LONGEST + LEVELS_REACH];
    for (size_t i = 0; i < sizeof base; i++)
        base[i] = "aaaaaaaaab\xe9"[g_rand_int_range(random, 0, 12)];
    static uint32_t starts[TEXTS], ends[TEXTS];
    static int32_t codes[TEXTS];
    for (size_t i = 0; i < TEXTS; i++) {
        starts[i] = (uint32_t)g_rand_int_range(random, 0, BYTES);
        ends[i] = starts[i] + (uint32_t)g_rand_int_range(random, 0, LONGEST + 1);
    }
    Context ctx = test_context();
    g_autoptr(Levels) levels = levels_new();
    assert_true(levels_add_many(&ctx, levels, base, starts, ends, TEXTS, codes));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t i = 0; i < TEXTS; i++) {
        size_t length = ends[i] - starts[i];
        g_autoptr(GBytes) text = g_bytes_new(base + starts[i], length);
        if (!g_hash_table_contains(seen, text))
            g_hash_table_insert(seen, g_bytes_ref(text), GUINT_TO_POINTER(g_hash_table_size(seen)));
        assert_int_equal(codes[i], GPOINTER_TO_UINT(g_hash_table_lookup(seen, text)));
        assert_int_equal(levels_add_slice(&ctx, levels, base + starts[i], length), codes[i]);
    }
    assert_int_equal(levels->count, g_hash_table_size(seen));
}

static void latecomers_take_their_places_among_sorted_levels(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Context ctx = test_context();
    g_autoptr(Levels) levels = levels_new();
    for (int round = 0; round < 200; round++) {
        g_autoptr(Levels) more = levels_copy(&ctx, levels);
        for (int i = 0; i < round % 7; i++) {
            g_autofree char *text =
                g_strdup_printf("%c%d", "aAb"[i % 3], g_rand_int_range(random, 0, 5 * round));
            levels_add(&ctx, more, text);
        }
        assert_true(levels_begin_with(more, levels));
        assert_int_equal(levels_begin_with(levels, more), more->count == levels->count);
        g_autofree int32_t *new_codes = g_new(int32_t, more->count + 1);
        levels_unref(levels);
        levels = levels_sorted(&ctx, more, new_codes);
        for (int32_t code = 0; code < more->count; code++) {
            assert_string_equal(levels_text(levels, new_codes[code]), levels_text(more, code));
            assert_true(code == 0 ||
                        text_compare_natural(levels_text(levels, code - 1), levels_text(levels, code)) < 0);
        }
    }
}

/* The levels count down, so their order is not the natural one. */
static void a_few_rows_keep_their_texts_and_the_order_of_their_levels(void **state) {
    (void)state;
    enum { LEVELS = 2000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    Context ctx = test_context();
    g_autoptr(Levels) levels = levels_new();
    for (int code = 0; code < LEVELS; code++)
        levels_add(&ctx, levels, NUMBER(LEVELS - code));
    for (size_t rows = 0; rows < LEVELS; rows = 2 * rows + 1) {
        g_autoptr(Column) factor = column_new_factor(&ctx, levels, rows);
        bool used[LEVELS] = {0};
        for (size_t row = 0; row < rows; row++)
            if ((factor->codes[row] = row % 5 ? 20 * g_rand_int_range(random, 0, LEVELS / 20) : NO_LEVEL) >=
                0)
                used[factor->codes[row]] = true;
        g_autoptr(Column) kept = factor_drop_unused(&ctx, factor);
        int32_t count = 0;
        for (int32_t code = 0; code < LEVELS; code++)
            if (used[code])
                assert_string_equal(levels_text(kept->levels, count++), levels_text(levels, code));
        assert_int_equal(kept->levels->count, count);
        for (size_t row = 0; row < rows; row++)
            assert_int_equal(g_strcmp0(column_value(kept, row).text, column_value(factor, row).text), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorted_levels_are_in_natural_order_and_can_be_found),
        cmocka_unit_test(latecomers_take_their_places_among_sorted_levels),
        cmocka_unit_test(a_few_rows_keep_their_texts_and_the_order_of_their_levels),
        cmocka_unit_test(texts_added_together_are_numbered_as_they_first_come)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
