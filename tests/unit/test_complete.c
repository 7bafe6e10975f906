#include "support/support.h"

#include "command/complete.h"

#include <glib/gstdio.h>

static int set_up(void **state) {
    Session *session = *state = session_new((SessionOptions){0});
    result_unref(run_script(session, "other = use cars\n"
                                     "input\n"
                                     "weight,width,Site,\"body mass\",größe\n"
                                     "1,2,north,3,4\n"
                                     "2,4,no man's,5,6\n"
                                     "4,5,south,7,9\n"
                                     "end\n"
                                     "scalar wanted = 3\n"
                                     "fit = lm weight ~ width"));
    return 0;
}

static int tear_down(void **state) {
    session_free(*state);
    return 0;
}

/* The cursor is at `@`, or else at the end. */
static Completions *complete_marked(Session *session, const char *marked) {
    g_autoptr(GString) text = g_string_new(marked);
    size_t cursor = strcspn(marked, "@");
    g_string_replace(text, "@", "", 1);
    const Workspace *workspace = session_workspace(session);
    return complete(&workspace->names, workspace->table, NULL, text->str, cursor);
}

static void expect(void **state, const char *marked, const char *wanted) {
    g_autoptr(Completions) found = complete_marked(*state, marked);
    g_autoptr(GString) texts = g_string_new(NULL);
    for (size_t i = 0; i < found->count; i++)
        g_string_append_printf(texts, "%s%s", i ? "|" : "", found->candidates[i].text);
    if (!text_equal(texts->str, wanted))
        fail_msg("`%s` offers `%s`, not `%s`", marked, texts->str, wanted);
}

static void commands_start_a_statement(void **state) {
    expect(state, "filt", "filter ");
    expect(state, "t = filt", "filter ");
    expect(state, "describe; filt", "filter ");
    expect(state, "for i in [1, 2]\n  filt", "filter ");
    expect(state, "nonsense wei", "");
}

static void columns_are_found_inside_formulas(void **state) {
    expect(state, "lm weight~log(wi", "width");
    expect(state, "lm weight ~ wi@ + Site", "width");
    expect(state, "list weight if wi", "width");
    expect(state, "let z = 2 *\n  wi", "width");
    expect(state, "let z = w", "weight|width|wanted");
    expect(state, "list si", "Site");
    expect(state, "list grö", "größe");
    expect(state, "list sp@, data=other", "speed");
}

static void odd_names_get_backticks(void **state) {
    expect(state, "lm weight ~ bo", "`body mass`");
    expect(state, "list `body m", "`body mass`");
    expect(state, "list `wi", "`width`");
    g_autoptr(Completions) found = complete_marked(*state, "list `bo@`");
    assert_int_equal(found->span.start, 5);
    assert_int_equal(found->span.end, 9);
}

static void functions_come_where_no_name_fits(void **state) {
    expect(state, "let z = sqr", "sqrt(");
    expect(state, "lm weight ~ pol", "poly(");
    expect(state, "filter ifel", "ifelse(");
    expect(state, "let z = fit$sqr", "");
}

static void levels_follow_a_comparison(void **state) {
    expect(state, "filter Site == \"no", "\"no man's\"|\"north\"");
    expect(state, "filter Site != 'no", "'north'");
}

static void options_and_their_values(void **state) {
    expect(state, "factor Site, co", "coding=");
    expect(state, "factor Site, coding=", "treatment|sum");
    expect(state, "glm weight ~ width, family=bin", "binomial");
    expect(state, "factor Site, qu", "quiet");
    expect(state, "factor Site, levels=[1, 2], l", "labels=");
    expect(state, "summary weight, by=[width, Si", "Site");
    expect(state, "summary, data=ot", "other");
    expect(state, "summary, data=fi", "fit$");
}

static void results_and_their_parts(void **state) {
    expect(state, "print fit$sig", "sigma");
    expect(state, "let z = fi", "fit$");
    expect(state, "let z = fit$resi", "residuals");
    expect(state, "use fit$co", "coefficients");
    expect(state, "use fit$sig", "");
    expect(state, "print nothing$", "");
    expect(state, "use mtc", "mtcars");
}

static void files_are_quoted(void **state) {
    g_autofree char *folder = g_dir_make_tmp("quadrat-XXXXXX", NULL);
    g_autofree char *before = g_get_current_dir();
    assert_int_equal(g_chdir(folder), 0);
    assert_int_equal(g_mkdir("field", 0700), 0);
    assert_true(g_file_set_contents("field/plot 1.csv", "", 0, NULL));
    assert_true(g_file_set_contents("field/.hidden", "", 0, NULL));
    expect(state, "use fie", "\"field/");
    expect(state, "use \"field/", "\"field/plot 1.csv\"");
    expect(state, "use 'field/plot ", "'field/plot 1.csv'");
    expect(state, "use ./field/p", "\"./field/plot 1.csv\"");
    expect(state, "use \"field/.h", "\"field/.hidden\"");
    expect(state, "use \"absent/", "");
    assert_int_equal(g_remove("field/plot 1.csv") || g_remove("field/.hidden") || g_rmdir("field"), 0);
    assert_int_equal(g_chdir(before) || g_rmdir(folder), 0);
}

static void comments_and_data_get_nothing(void **state) {
    expect(state, "list # wi", "");
    expect(state, "list # note\nfilt", "filter ");
    expect(state, "input\nfilt", "");
    expect(state, "input\na\n1\nend\nfilt", "filter ");
    expect(state, "list \xff wi", "");
}

static void the_common_start_never_loses_what_was_typed(void **state) {
    g_autoptr(Completions) longer = complete_marked(*state, "filter Site == \"n");
    assert_string_equal(longer->common, "\"no");
    g_autoptr(Completions) none = complete_marked(*state, "list zzz");
    assert_null(none->common);
}

static void many_levels_are_cut_short_but_keep_their_common_start(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    result_unref(
        run_script(session, "new 5000; let f = paste(ifelse(row() < 5000, 'plot a', 'plot b'), row())"));
    g_autoptr(Completions) found = complete_marked(session, "filter f == 'p");
    assert_in_range(found->count, 1000, 1010);
    assert_string_equal(found->common, "'plot ");
}

static void hints_follow_the_cursor(void **state) {
    (void)state;
    g_autofree char *usage = complete_hint("x = factor a", 12);
    assert_true(g_str_has_prefix(usage, "factor COLUMNS"));
    g_autofree char *option = complete_hint("factor a, coding=", 17);
    assert_true(g_str_has_prefix(option, "coding=treatment|sum"));
    g_autofree char *left = complete_hint("sample 3, replace, ", 19);
    assert_true(g_str_has_prefix(left, "options: ") && strstr(left, " quiet") && !strstr(left, "replace"));
    g_autofree char *one = complete_hint("save 'a', dig", 13);
    assert_string_equal(one, "digits=  significant digits in a typeset file");
    assert_null(complete_hint("fac", 3));
    assert_string_equal(complete_command("factor", 6)->name, "factor");
}

static void any_text_and_cursor_give_a_span_within_the_text(void **state) {
    static const char *const pieces[] = {"use ", "list ", "let ", "input\n", "help ", "=",  ",", "$", "\"",
                                         "`",    "(",     "]",    "#",       "\n",    ";",  "w", "ö", " ",
                                         "if ",  "data",  "fit",  "\xc3",    "{",     "1.", "/"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const Workspace *workspace = session_workspace(*state);
    for (int trial = 0; trial < 5000; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        size_t cursor = (size_t)g_rand_int_range(random, 0, (int)text->len + 1);
        g_autoptr(Completions) found = complete(&workspace->names, workspace->table, NULL, text->str, cursor);
        assert_true(found->span.start <= cursor && cursor <= found->span.end && found->span.end <= text->len);
        g_free(complete_hint(text->str, cursor));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_start_a_statement),
        cmocka_unit_test(columns_are_found_inside_formulas),
        cmocka_unit_test(odd_names_get_backticks),
        cmocka_unit_test(functions_come_where_no_name_fits),
        cmocka_unit_test(levels_follow_a_comparison),
        cmocka_unit_test(options_and_their_values),
        cmocka_unit_test(results_and_their_parts),
        cmocka_unit_test(files_are_quoted),
        cmocka_unit_test(comments_and_data_get_nothing),
        cmocka_unit_test(the_common_start_never_loses_what_was_typed),
        cmocka_unit_test(many_levels_are_cut_short_but_keep_their_common_start),
        cmocka_unit_test(hints_follow_the_cursor),
        cmocka_unit_test(any_text_and_cursor_give_a_span_within_the_text),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
