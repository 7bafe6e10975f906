#include "support/support.h"

#include "base/text.h"
#include "frame/levels.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorted_levels_are_in_natural_order_and_can_be_found),
        cmocka_unit_test(texts_added_together_are_numbered_as_they_first_come)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
