/* An arena on the stack behaves as one on the heap. */
#include "support/support.h"

static void count_release(void *count) {
    ++*(int *)count;
}

static void outgrows_the_stack(void **state) {
    (void)state;
    enum { BLOCKS = 500, LENGTH = 11 };
    LOCAL_ARENA(arena);
    int *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = arena_make(arena, int, LENGTH);
        for (int k = 0; k < LENGTH; k++) {
            assert_int_equal(blocks[i][k], 0);
            blocks[i][k] = i + 1;
        }
    }
    for (int i = 0; i < BLOCKS; i++)
        for (int k = 0; k < LENGTH; k++)
            assert_int_equal(blocks[i][k], i + 1);
}

static void releases_all_but_what_it_disowned(void **state) {
    (void)state;
    int kept = 0, disowned = 0;
    {
        LOCAL_ARENA(arena);
        assert_false(arena_disown(arena, &kept));
        arena_adopt(arena, &kept, count_release);
        arena_adopt(arena, &disowned, count_release);
        assert_false(arena_disown(arena, &kept));
        assert_true(arena_disown(arena, &disowned));
    }
    assert_int_equal(kept, 1);
    assert_int_equal(disowned, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(outgrows_the_stack),
                                       cmocka_unit_test(releases_all_but_what_it_disowned)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
