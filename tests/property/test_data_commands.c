/* The data commands on seeded random tables. */
#include "support/support.h"

#include "frame/table.h"

enum { ROUNDS = 40 };

static void run(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void run(Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    result_unref(run_script(session, script));
}

static Table *current(const Session *session) {
    return table_ref(session_workspace(session)->table);
}

/* Keys of each type, and values, all with some missing. */
static void open_random(Session *session, int seed, size_t rows, int kinds) {
    run(session,
        "seed %d; new %zu; let id = row()\n"
        "let k = floor(%d * runif()) / 2 if runif() > 0.1\n"
        "let g = factor(floor(%d * runif())) if runif() > 0.1\n"
        "let d = date(\"2020-02-27\") + floor(3 * runif()) if runif() > 0.1\n"
        "let x = rnorm() if runif() > 0.2\n"
        "let y = rnorm() if runif() > 0.2\n"
        "let z = round(rnorm())",
        seed, rows, kinds, kinds);
}

static bool same_value(Value a, Value b) {
    return a.text || b.text ? g_strcmp0(a.text, b.text) == 0
                            : a.number == b.number || (value_missing(a) && value_missing(b));
}

static Value cell(const Table *table, const char *name, size_t row) {
    return row == NO_ROW ? value_number(NAN) : column_value(table_column(table, name), row);
}

static void assert_same_table(const Table *got, const Table *want) {
    assert_int_equal(got->rows, want->rows);
    assert_int_equal(got->count, want->count);
    for (size_t i = 0; i < got->count; i++) {
        assert_string_equal(table_name(got, i), table_name(want, i));
        assert_int_equal(got->columns[i]->type, want->columns[i]->type);
        size_t differing = 0;
        for (size_t row = 0; row < got->rows; row++)
            differing += !same_value(column_value(got->columns[i], row), column_value(want->columns[i], row));
        assert_int_equal(differing, 0);
    }
}

static void reshaping_there_and_back(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    for (int seed = 1; seed <= ROUNDS; seed++) {
        open_random(session, seed, (size_t)seed * seed, 4);
        run(session, "sample n(); select k g d id z y x");
        g_autoptr(Table) before = current(session);
        run(session, "long z y x; wide");
        g_autoptr(Table) after = current(session);
        assert_same_table(after, before);
        run(session, "let column = text(id); select column x y z");
        g_autoptr(Table) upright = current(session);
        run(session, "transpose, names=column; transpose, names=column");
        g_autoptr(Table) turned = current(session);
        assert_same_table(turned, upright);
    }
}

static const char *const STATEMENTS[] = {
    "let x = x - mean(x), by=[g, d]",
    "let x y = coalesce(., 0) if z > 0",
    "filter x > median(x), by=k",
    "select y:k",
    "drop x y, where=n(.) > 0",
    "rename x=y y=x",
    "sort g -k x",
    "sort -y",
    "factor k d z",
    "aggregate [n(), sum(x), sd(y), median(x), min(d), cor(x, y)], by=[k, g]",
    "aggregate [mean(x), var(y)]",
    "join other, on=id, how=inner",
    "join other, on=[id, g], how=full",
    "append other",
    "long x:z",
    "wide, names=z, values=x, fill=0",
    "expand abs(z)",
    "sample n(), replace",
    "sample 1, by=g",
};

static void undo_gives_the_table_back(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    for (int seed = 0; seed < ROUNDS; seed++) {
        open_random(session, seed, 5 * (size_t)seed, 3);
        run(session, "other = filter z > 0");
        g_autoptr(Table) before = current(session);
        g_autoptr(Session) twin = session_new((SessionOptions){0});
        open_random(twin, seed, 5 * (size_t)seed, 3);
        g_autoptr(Table) copy = current(twin);
        for (size_t i = 0; i < G_N_ELEMENTS(STATEMENTS); i++) {
            run(session, "%s; undo", STATEMENTS[i]);
            assert_ptr_equal(session_workspace(session)->table, before);
        }
        assert_same_table(before, copy);
    }
}

static void threads_change_nothing(void **state) {
    (void)state;
    g_autoptr(Session) one = session_new((SessionOptions){.threads = 1});
    g_autoptr(Session) two = session_new((SessionOptions){.threads = 2});
    Session *const sessions[] = {one, two};
    for (int k = 0; k < 2; k++) {
        open_random(sessions[k], 1, 220000, 30);
        run(sessions[k], "other = filter z > 0");
    }
    for (size_t i = 0; i <= G_N_ELEMENTS(STATEMENTS); i++) {
        const char *statement =
            i < G_N_ELEMENTS(STATEMENTS) ? STATEMENTS[i] : "s = summary, by=g; use s$summary";
        run(one, "%s", statement);
        run(two, "%s", statement);
        assert_same_table(session_workspace(one)->table, session_workspace(two)->table);
        run(one, "undo");
        run(two, "undo");
    }
}

static bool keys_match(const Table *left, size_t a, const Table *right, size_t b, const char *const *keys) {
    for (; *keys; keys++)
        if (value_missing(cell(left, *keys, a)) || !same_value(cell(left, *keys, a), cell(right, *keys, b)))
            return false;
    return true;
}

typedef struct {
    const Table *left, *right, *joined;
    const char *key;
    size_t next;
} Pairs;

static void expect_pair(Pairs *pairs, size_t a, size_t b) {
    size_t row = pairs->next++;
    assert_true(row < pairs->joined->rows);
    assert_true(same_value(cell(pairs->joined, "id", row), cell(pairs->left, "id", a)));
    assert_true(same_value(cell(pairs->joined, "id_2", row), cell(pairs->right, "id", b)));
    assert_true(same_value(cell(pairs->joined, pairs->key, row), a == NO_ROW
                                                                     ? cell(pairs->right, pairs->key, b)
                                                                     : cell(pairs->left, pairs->key, a)));
}

static void check_join(Pairs pairs, const char *const *keys, bool keeps_left, bool keeps_right) {
    g_autofree bool *used = g_new0(bool, pairs.right->rows + 1);
    for (size_t a = 0; a < pairs.left->rows; a++) {
        size_t first = pairs.next;
        for (size_t b = 0; b < pairs.right->rows; b++)
            if (keys_match(pairs.left, a, pairs.right, b, keys)) {
                expect_pair(&pairs, a, b);
                used[b] = true;
            }
        if (pairs.next == first && keeps_left)
            expect_pair(&pairs, a, NO_ROW);
    }
    for (size_t b = 0; keeps_right && b < pairs.right->rows; b++)
        if (!used[b])
            expect_pair(&pairs, NO_ROW, b);
    assert_int_equal(pairs.next, pairs.joined->rows);
}

static void joins_agree_with_nested_loops(void **state) {
    (void)state;
    static const char *const key_sets[][4] = {{"k"}, {"g"}, {"g", "d"}, {"d", "k", "g"}};
    static const char *const kinds[] = {"inner", "left", "full"};
    g_autoptr(Session) session = session_new((SessionOptions){0});
    for (int seed = 0; seed < ROUNDS; seed++) {
        open_random(session, seed, (size_t)(seed * 7 % 45), 2 + seed);
        run(session, "other = filter true");
        g_autoptr(Table) right = current(session);
        open_random(session, seed + ROUNDS, 2 * (size_t)seed, 1 + seed / 2);
        g_autoptr(Table) left = current(session);
        for (size_t set = 0; set < G_N_ELEMENTS(key_sets); set++)
            for (int kind = 0; kind < 3; kind++) {
                g_autofree char *on = g_strjoinv(", ", (char **)key_sets[set]);
                run(session, "join other, on=[%s], how=%s", on, kinds[kind]);
                check_join((Pairs){left, right, session_workspace(session)->table, key_sets[set][0]},
                           key_sets[set], kind > 0, kind > 1);
                run(session, "undo");
            }
    }
}

/* Matching finds each row's source in the first table, and each row itself in the latest. */
static void rows_keep_their_identity(void **state) {
    (void)state;
    static const char *const steps[] = {
        "filter z < 2",        "sort g -x",          "sample round(0.9 * n())",   "join other, on=g",
        "sample n(), replace", "expand 1 + (z > 0)", "join other, on=g, how=full"};
    g_autoptr(Session) session = session_new((SessionOptions){0});
    Context ctx = test_context();
    open_random(session, 1, 8, 9);
    run(session, "other = select g");
    open_random(session, 2, 50, 5);
    g_autoptr(Table) first = current(session);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        run(session, "%s", steps[i]);
        const Table *table = session_workspace(session)->table;
        assert_true(table_can_match(table, first));
        g_autoptr(Rows) sources = table_match_rows(&ctx, table, NULL, first);
        g_autoptr(Rows) selves = table_match_rows(&ctx, table, NULL, table);
        for (size_t row = 0; row < table->rows; row++) {
            assert_true(same_value(cell(table, "id", row), cell(first, "id", sources->at[row])));
            assert_int_equal(selves->at[row], row);
        }
    }
    run(session, "append other");
    assert_false(table_can_match(session_workspace(session)->table, first));
}

/* Copies of a wide table share their hold on its columns. */
static void wide_copies_are_independent(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    run(session, "new 1; for i in seq(1, 200); let v{i} = i; end; first = let v1 = v1");
    run(session, "let v1 v2 v64 v65 v200 = 0; second = let v3 = 0; let v4 = 0");
    assert_close(run_for_number(session, "print rowsum(), data=first"), 20100, 0);
    assert_close(run_for_number(session, "print rowsum(), data=second"), 20100 - 332 - 3, 0);
    assert_close(run_for_number(session, "print rowsum()"), 20100 - 332 - 4, 0);
    assert_close(run_for_number(session, "first = new 1; second = new 1; undo; undo; print rowsum()"), 20100,
                 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reshaping_there_and_back), cmocka_unit_test(undo_gives_the_table_back),
        cmocka_unit_test(threads_change_nothing),   cmocka_unit_test(joins_agree_with_nested_loops),
        cmocka_unit_test(rows_keep_their_identity), cmocka_unit_test(wide_copies_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
