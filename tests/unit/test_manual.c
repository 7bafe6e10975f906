#include "support/support.h"

#include "command/manual.h"
#include "command/signpost.h"
#include "lang/function.h"
#include "lang/statement.h"

static bool has_word(const char *text, const char *word) {
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", escaped);
    return g_regex_match_simple(pattern, text, 0, 0);
}

static bool links_to_word(const Embedded *page, const char *word) {
    for (const Embedded *other = embedded_pages; other->name; other++) {
        g_autofree char *link = g_strdup_printf("](%s.md)", other->name);
        if (strstr(page->text, link) && has_word(other->text, word))
            return true;
    }
    return false;
}

/* Several words may be left to a page that it links to, as the families are. */
static size_t count_missing(const Embedded *page, const char *command, const char *words, NameAt names) {
    g_auto(GStrv) list = words_listed(words, names);
    size_t missing = 0;
    for (char **word = list; *word; word++)
        if (!has_word(page->text, *word) && !(g_strv_length(list) > 1 && links_to_word(page, *word))) {
            print_error("the page of `%s` lacks `%s` among its options\n", command, *word);
            missing++;
        }
    return missing;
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
        g_autofree char *usage = g_strdup_printf("^    (\\[?\\w+ =]? )?%s\\b", name);
        if (!g_regex_match_simple(usage, page->text, G_REGEX_MULTILINE, 0) && !text_equal(name, "collect")) {
            print_error("the page of `%s` lacks its usage\n", name);
            faults++;
        }
        if (!has_word(manual_page("")->text, name) && !text_equal(name, "collect")) {
            print_error("the index lacks `%s`\n", name);
            faults++;
        }
        for (const Option *option = (*command)->options; option && option->name; option++)
            faults += count_missing(page, name, option->name, NULL) +
                      count_missing(page, name, option->words, option->names);
        faults += count_missing(page, name, NULL, (*command)->names);
    }
    assert_int_equal(faults, 0);
}

static void every_function_has_its_usage_and_an_example(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    size_t faults = 0;
    const Function *function;
    for (size_t i = 0; (function = function_at(i)); i++) {
        const char *brackets = command_find(all_commands, function->name) ? "()" : "";
        g_autofree char *statement = g_strdup_printf("help %s%s", function->name, brackets);
        g_autoptr(Result) shown = run_script(session, statement);
        const char *text = shown->blocks[shown->block_count - 1].text;
        const char *example = g_str_has_prefix(text, "# Functions: ") ? strstr(text, "```quadrat") : NULL;
        g_autofree char *call = g_strdup_printf("\\b%s\\(", function->name);
        bool whole = example && g_regex_match_simple(call, example, 0, 0);
        for (size_t k = function->required; whole && k < MOST_PARAMETERS && function->parameters[k]; k++)
            whole = has_word(text, function->parameters[k]);
        if (!whole)
            print_error("`%s` lacks its usage, an optional parameter or an example\n", statement);
        faults += !whole;
    }
    assert_int_equal(faults, 0);
}

static void help_knows_other_names(void **state) {
    (void)state;
    static const char *const topics[][2] = {{"chi-square", "table"},
                                            {"Chi square test", "table"},
                                            {"crosstabs", "table"},
                                            {"Fisher’s exact", "table"},
                                            {"regress", "lm"},
                                            {"regression", "lm"},
                                            {"tukey", "means"},
                                            {"t-test", "ttest"},
                                            {"t.test", "ttest"},
                                            {"logistic", "glm"},
                                            {"aov", "anova"},
                                            {"ANOVA", "anova"},
                                            {"R", "r"},
                                            {"missing values", "missing-values"},
                                            {"glmer", "mixed"},
                                            {"xtgee", "gee"},
                                            {"poly", "formulas"},
                                            {"time series", "not-included"},
                                            {"Kaplan-Meier", "not-included"},
                                            {"merge", "join"}};
    g_autoptr(Session) session = session_new((SessionOptions){0});
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        g_autofree char *statement = g_strdup_printf("help %s", topics[i][0]);
        g_autoptr(Result) shown = run_script(session, statement);
        const Value *page = result_find_value(shown, "page");
        assert_string_equal(page ? page->text : statement, topics[i][1]);
    }
}

static void other_programs_statements_are_pointed_the_right_way(void **state) {
    (void)state;
    static const char *const statements[][2] = {
        {"regress mpg wt, robust", "`regress` is from Stata; here, try `lm y ~ x + z`"},
        {"keep if mpg > 20", "`filter x > 0`"},
        {"keep mpg wt", "`select a b c`"},
        {"fit <- t.test(mpg ~ am)", "`t.test` is from R; here, try `ttest y ~ g`"},
        {"m = glmer(y ~ x + (1 | g))", "`mixed y ~ x + (1 | g), family=binomial`"},
        {"summarize mpg", "from Stata"},
        {"summarize(d, mean(x))", "from R"},
        {"print nrow(mtcars)", "`print n()`"},
        {"CROSSTABS /TABLES=am BY vs.", "`CROSSTABS` is from SPSS; here, try `table a b"},
        {"t-test groups=am(0 1)", "from SPSS"},
        {"EXECUTE.", "from SPSS"},
        {"sum(mpg)", "put `print` before it"},
        {"count = lm mpg ~ weight", "no column `weight`"},
        {"ratio = weight / height", "`let ratio = ...`"},
        {"weight / 2", "put `print` before it"},
        {"if x > 3", "`if` goes after"},
        {"gsort -mpg", "`sort a -b`"},
        {"aov(mpg ~ am)", "and then `anova` ("},
        {"tukey m", "`tukey` is not a command; use `means m g`"},
        {"arima mpg", "use another program; see `help not-included`"},
        {"hint", "`tutorial hint`"},
        {"?lm", "`help lm`"},
        {"ttest mpg == 21", "`ttest y, mu=20`"},
        {"tabulate am vs", "`table am"},
        {"regres mpg", "not a command"}};
    g_autoptr(Session) session = session_new((SessionOptions){0});
    result_unref(run_script(session, "use mtcars"));
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        g_autofree char *message = run_for_error(session, statements[i][0]);
        if (!strstr(message, statements[i][1]))
            fail_msg("`%s` gave: %s", statements[i][0], message);
    }
}

static void every_signpost_has_a_page_and_a_statement_that_parses(void **state) {
    (void)state;
    g_autoptr(Arena) arena = arena_new();
    Signposts all = signposts_all(arena);
    assert_true(all.count > 300);
    for (const Signpost *signpost = all.items; signpost < all.items + all.count; signpost++) {
        for (const Signpost *other = all.items; other < signpost && !signpost->program; other++)
            if (text_equal(other->name, signpost->name))
                fail_msg("`%s` is among the topics twice", signpost->name);
        if (!signpost->page)
            fail_msg("`%s` leads to no page", signpost->name);
        const char *code = signpost->advice + 1;
        if (signpost->advice[0] != '`')
            continue;
        Context ctx = {0};
        Reader reader = {.commands = all_commands, .text = arena_slice(arena, code, strcspn(code, "`"))};
        reader_next(&ctx, arena, &reader);
        if (ctx.error.message && !(reader.unfinished && text_equal(reader.text, "input")))
            fail_msg("`%s`: %s", reader.text, ctx.error.message);
        error_clear(&ctx.error);
    }
}

static void a_page_that_only_mentions_the_topic_says_so(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    g_autoptr(Result) shown = run_script(session, "help tarball");
    assert_string_equal(shown->blocks[0].text,
                        "No page is called \"tarball\", but `installing` mentions it.");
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
        cmocka_unit_test(every_function_has_its_usage_and_an_example),
        cmocka_unit_test(help_knows_other_names),
        cmocka_unit_test(other_programs_statements_are_pointed_the_right_way),
        cmocka_unit_test(every_signpost_has_a_page_and_a_statement_that_parses),
        cmocka_unit_test(a_page_that_only_mentions_the_topic_says_so),
        cmocka_unit_test(a_search_finds_the_likeliest_page_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
