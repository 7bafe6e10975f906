#include "support/support.h"

#include "command/manual.h"

static bool has_word(const char *text, const char *word) {
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", escaped);
    return g_regex_match_simple(pattern, text, 0, 0);
}

static void every_command_has_a_page_with_its_options_and_an_example(void **state) {
    (void)state;
    size_t faults = 0;
    for (CommandTable command = all_commands; *command; command++) {
        const char *name = (*command)->name;
        const Embedded *page = manual_page(name);
        const char *example = page ? strstr(page->text, "```quadrat") : NULL;
        if (!example || !has_word(example, name)) {
            print_error("`%s` has no page with an example of it\n", name);
            faults++;
            continue;
        }
        for (const Option *option = (*command)->options; option && option->name; option++)
            if (!has_word(page->text, option->name)) {
                print_error("the page of `%s` lacks the option `%s`\n", name, option->name);
                faults++;
            }
    }
    assert_int_equal(faults, 0);
}

static void a_search_finds_the_likeliest_page_first(void **state) {
    (void)state;
    static const char *const searches[][2] = {
        {"Logistic", "glm"}, {"analysis of deviance", "anova"}, {"bootstrap median", "repeat"}};
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        g_autoptr(GPtrArray) found = manual_search(searches[i][0]);
        assert_true(found->len > 0);
        assert_string_equal(((const Embedded *)found->pdata[0])->name, searches[i][1]);
    }
    assert_string_equal(manual_page("log10")->name, "functions");
    assert_string_equal(manual_page("collect")->name, "repeat");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_a_page_with_its_options_and_an_example),
        cmocka_unit_test(a_search_finds_the_likeliest_page_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
