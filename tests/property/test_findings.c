/* Replays each input that the fuzzer has left in tests/fuzz/found/TRIAL/. A trial aborts on a fault. */
#include "support/support.h"

#include "support/trials.h"

static void replay_folder(const Trial *trial) {
    const char *top = g_getenv("srcdir") ? g_getenv("srcdir") : ".";
    g_autofree char *folder = g_build_filename(top, "tests", "fuzz", "found", trial->name, NULL);
    g_autoptr(GDir) found = g_dir_open(folder, 0, NULL);
    for (const char *name; found && (name = g_dir_read_name(found));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        size_t length;
        assert_true(g_file_get_contents(path, &bytes, &length, NULL));
        print_message("%s\n", path);
        trial->run(bytes, length);
    }
}

static void no_finding_fails_again(void **state) {
    (void)state;
    static const char awkward[] = "use cars; print \"\x1b[2J\"\n1,\"\xff\n";
    for (const Trial *trial = trials; trial->name; trial++) {
        trial->run(awkward, sizeof awkward - 1);
        replay_folder(trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_finding_fails_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
