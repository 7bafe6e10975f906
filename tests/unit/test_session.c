/* Statements: how they are cut and refused, and what a failure leaves. */
#include "support/support.h"

#include "lang/statement.h"

static void assert_refused(Session *session, const char *script, const char *words) {
    g_autofree char *message = run_for_error(session, script);
    if (!message || !strstr(message, words))
        fail_msg("%.60s\ngave: %s\nnot: %s", script, message, words);
}

static void lines_go_on_only_where_they_must(void **state) {
    (void)state;
    static const char *const unfinished[] = {
        "print 1 +", "print (1", "lm y ~ x,", "input\nx\n1", "for k in [1]\nprint k", "let x ="};
    static const char *const finished[] = {"select sp*", "print 1 # +", "input\nx\nend",
                                           "print \"(",  "print 1)",    "help a +"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++) {
        assert_true(script_is_unfinished(all_commands, unfinished[i]));
        assert_false(script_is_unfinished(all_commands, finished[i]));
    }
    g_autoptr(Session) session = session_new((SessionOptions){.keep_going = true});
    assert_close(run_for_number(session, "print (1 # one\n\n + 2\n) *\n 3"), 9, 0);
    assert_refused(session, "print (1 + 2\nscalar after = 5", "never closed");
    assert_close(run_for_number(session, "print after"), 5, 0);
}

static void habits_from_other_tools_get_the_way_out(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"m <- lm dist ~ speed", "named with `=`"},
        {"lm(dist ~ speed, data=cars)", "takes no brackets"},
        {"lm dist ~ speed weights=speed", "comma before"},
        {"lm dist ~ speed, quiet if speed > 5", "goes before the options"},
        {"list if speed = 4", "`==`"},
        {"print 3 in c(1, 3)", "[1, 2, 3]"},
        {"k = 3", "scalar k"},
        {"mean(speed)", "put `print`"},
        {"print TRUE", "`true`"},
        {"summary m", "`print m`"},
        {"lm dist ~ speed^0.5", "I(speed^0.5)"},
        {"lm dist ~ speed, level=95", "between 0 and 1"},
    };
    g_autoptr(Session) session = session_new((SessionOptions){0});
    result_unref(run_script(session, "use cars; m = lm dist ~ speed"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(session, cases[i][0], cases[i][1]);
}

static char *repeated(const char *start, const char *text, size_t times, const char *end) {
    GString *script = g_string_new(start);
    for (size_t i = 0; i < times; i++)
        g_string_append(script, text);
    return g_string_free(g_string_append(script, end), FALSE);
}

static void what_is_past_a_limit_is_refused(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.memory_limit = 1 << 26});
    g_autofree char *brackets = repeated("print ", "(", 200000, "1");
    g_autofree char *signs = repeated("print ", "-", 200000, "1");
    g_autofree char *chain = repeated("print ", "1+", 200000, "1");
    g_autofree char *blocks = repeated("", "for k in 1\n", 20000, "");
    g_autofree char *longest = repeated("new 3; print sum(", "row()+", 4000, "0)");
    assert_refused(session, brackets, "nested");
    assert_refused(session, signs, "nested");
    assert_refused(session, chain, "in a row");
    assert_refused(session, blocks, "nested");
    assert_close(run_for_number(session, longest), 24000, 0);
    assert_refused(session, "new 1e12", "whole number");
    assert_refused(session, "new 1e9; let x = 1", "not enough memory");
    assert_refused(session, "new 300; for k in seq(0, 40); let x{k} = runif(); end; lm x0 ~ .^40", "terms");
    assert_refused(session, "let a = factor(row()); let b = a; lm x0 ~ a:b", "coefficients");
}

static void old_undo_steps_give_way_to_memory(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.memory_limit = 4 << 20});
    g_autofree char *edits =
        repeated("new 100000; let x = 0\n", "let x = x + 1\n", 20, "undo; print mean(x)");
    assert_close(run_for_number(session, edits), 19, 0);
}

static void a_block_is_one_step_of_undo(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    assert_close(
        run_for_number(session, "new 1; let x = 1; for k in seq(1, 80); let x = x + 1; end; undo; print x"),
        1, 0);
    assert_refused(session, "for k in [1]; undo; assert false; end", "false");
    assert_close(run_for_number(session, "print x"), 1, 0);
}

static void a_cancelled_statement_changes_nothing(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    result_unref(run_script(session, "new 5"));
    session_monitor(session)->cancelled = true;
    assert_refused(session, "new 9", "cancelled");
    session_monitor(session)->cancelled = false;
    assert_close(run_for_number(session, "print n()"), 5, 0);
}

static void a_formula_keeps_its_scalars_and_summaries(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    double plain = run_for_number(
        session,
        "use cars; m = lm dist ~ speed; p = predict m, at=[speed=7]; print p$predictions[1, \"fit\"]");
    assert_close(run_for_number(session,
                                "scalar k = 2; m = lm dist ~ I(k * (speed - mean(speed))); scalar k = 9\n"
                                "p = predict m, at=[speed=7]; print p$predictions[1, \"fit\"]"),
                 plain, 1e-12);
}

static void the_record_holds_no_old_table(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){.keeps_record = true});
    result_unref(run_script(session, "new 10; let x = 1"));
    g_autoptr(Table) first = table_ref(session_workspace(session)->table);
    for (int step = 0; step <= MOST_UNDO_STEPS; step++)
        result_unref(run_script(session, "let x = x + 1"));
    assert_int_equal(first->refs, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_go_on_only_where_they_must),
        cmocka_unit_test(habits_from_other_tools_get_the_way_out),
        cmocka_unit_test(what_is_past_a_limit_is_refused),
        cmocka_unit_test(old_undo_steps_give_way_to_memory),
        cmocka_unit_test(the_record_holds_no_old_table),
        cmocka_unit_test(a_block_is_one_step_of_undo),
        cmocka_unit_test(a_cancelled_statement_changes_nothing),
        cmocka_unit_test(a_formula_keeps_its_scalars_and_summaries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
