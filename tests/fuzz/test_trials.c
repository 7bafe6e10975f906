/* A quick share of the fuzzing: seeded changes of the manual's examples and of data files, and whatever the
 * fuzzer has left in found/. A trial aborts if it fails. */
#include "support/support.h"

#include "support/mutate.h"
#include "support/trials.h"

/* The first try of each file is on its own bytes, and each later one adds a change. */
static size_t try_folder(const Trial *trial, const char *name, const char *ending, int tries) {
    g_autofree char *folder = g_build_filename(g_getenv("srcdir"), "tests", name, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    size_t tried = 0;
    for (const char *file; files && (file = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, file, NULL);
        g_autofree char *bytes = NULL;
        gsize length;
        if (!g_str_has_suffix(file, ending) || !g_file_get_contents(path, &bytes, &length, NULL))
            continue;
        print_message("%s\n", path);
        g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(file));
        for (int i = 0; i < tries && length > 0; i++, tried++) {
            trial->run(bytes, length);
            static const char awkward[] = "\"\n\r,;\t.-e9\xff";
            bytes[g_rand_int(random) % length] = awkward[g_rand_int(random) % sizeof awkward];
        }
    }
    return tried;
}

static void damaged_files_give_tables_or_errors(void **state) {
    (void)state;
    assert_true(try_folder(&trials[1], "reference/data/files", ".csv", 20) > 0);
    assert_true(try_folder(&trials[2], "reference/data/files", ".xlsx", 100) > 0);
    for (const Trial *trial = trials; trial->name; trial++) {
        g_autofree char *found = g_build_filename("fuzz", "found", trial->name, NULL);
        try_folder(trial, found, "", 1);
    }
}

static void changed_examples_give_results_or_errors(void **state) {
    (void)state;
    g_autoptr(GPtrArray) examples = manual_examples();
    for (guint i = 0; i < examples->len; i++) {
        g_autofree char *script = g_strdup(examples->pdata[i]);
        g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(script));
        for (int change = 0; change < 5; change++) {
            g_autofree char *before = script;
            script = mutate_script(random, before, before);
            print_message("%s\n\n", script);
            trials[0].run(script, strlen(script));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_files_give_tables_or_errors),
                                       cmocka_unit_test(changed_examples_give_results_or_errors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
