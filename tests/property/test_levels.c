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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorted_levels_are_in_natural_order_and_can_be_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
