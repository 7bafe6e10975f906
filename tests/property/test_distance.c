/* Distance terms find planted points, simulate alike on any number of threads, and are drawn true to scale.
 */
#include "support/support.h"

#include "render/figure_text.h"

/* Each factor's points lie evenly round one ellipse, shrunk by the root of their number: so the sets are
 * centred and equally spread, as fitted ones are. The ellipse is tilted, which the fit must undo. */
static void planted(size_t set, size_t level, double *point) {
    double levels = 6 - (double)set, angle = 2 * G_PI * (double)level / levels + (double)set;
    double along = 1.1 * cos(angle) / sqrt(levels), across = 0.7 * sin(angle) / sqrt(levels);
    point[0] = 0.8 * along - 0.6 * across;
    point[1] = 0.6 * along + 0.8 * across;
}

static double squared_distance(const double *a, const double *b) {
    return pow(a[0] - b[0], 2) + pow(a[1] - b[1], 2);
}

/* A table of a, b and perhaps c, with unequal counts and an empty cell, and `link`: the linear predictor. */
static void open_planted_table(Session *session, size_t sets) {
    g_autoptr(GString) script = g_string_new("seed 5\ninput\na b c copies term\n");
    for (size_t cell = 1; cell < 6 * 5 * (sets == 3 ? 4 : 1); cell++) {
        size_t levels[] = {cell % 6, cell / 6 % 5, cell / 30};
        double points[3][2], term = 0;
        for (size_t set = 0; set < sets; set++) {
            planted(set, levels[set], points[set]);
            for (size_t other = 0; other < set; other++)
                term -= squared_distance(points[set], points[other]);
        }
        g_string_append_printf(script, "a%zu b%zu c%zu %zu %.17g\n", levels[0], levels[1], levels[2],
                               1 + cell % 4, term);
    }
    g_string_append(script,
                    "end\nexpand copies\nlet x = rnorm()\nlet link = term + 0.3 * x + 0.5 * (a == \"a2\")\n");
    result_unref(run_script(session, script->str));
}

/* Distances between all the points, within and across the sets, fix them up to rotation. */
static void check_recovery(Session *session, const char *script, double stretch) {
    g_autoptr(Result) fit = run_script(session, script);
    const Table *table = result_find_table(fit, "coordinates");
    double found[15][2], wanted[15][2];
    for (size_t row = 0, set = 0, level = 0; row < table->rows; row++) {
        found[row][0] = table_column(table, "dim1")->numbers[row] / stretch;
        found[row][1] = table_column(table, "dim2")->numbers[row] / stretch;
        planted(set, level++, wanted[row]);
        if (level == 6 - set) {
            set++;
            level = 0;
        }
        for (size_t other = 0; other < row; other++)
            if (!(fabs(sqrt(squared_distance(found[row], found[other])) -
                       sqrt(squared_distance(wanted[row], wanted[other]))) < 0.02))
                fail_msg("%s\nmisplaces point %zu against %zu", script, row, other);
    }
    assert_in_range(table->rows, 11, 15);
    for (size_t i = 0; i < fit->warning_count; i++)
        assert_string_not_equal(fit->warnings[i].code, "not_converged");
}

static void every_family_finds_planted_points(void **state) {
    (void)state;
    static const char *const draws[][2] = {
        {"link + rnorm(0, 0.003)", "gaussian"},
        {"exp(link) + rnorm(0, 0.001)", "gaussian, link=log"},
        {"rpois(exp(13 + link))", "poisson"},
        {"rpois(exp(13 + link)) / 3", "quasipoisson"},
        {"rpois(exp(14 + link + rnorm(0, 0.003)))", "negbin"},
        {"rbinom(1e6, 1 / (1 + exp(-link))) / 1e6", "binomial, weights=1e6"},
        {"rbinom(1e6, pnorm(link + 1)) / 1e6", "quasibinomial, link=probit"},
        {"exp(rnorm(0, 0.0003)) / (link + 5)", "gamma"},
        {"exp(link + rnorm(0, 0.003))", "inverse_gaussian, link=log"}};
    static const struct {
        const char *terms;
        size_t sets;
        double stretch;
    } forms[] = {{"dist(a, b, 2)", 2, 1}, {"biadd(a, b, 2)", 2, G_SQRT2}, {"c + triad(a, b, c, 2)", 3, 1}};
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        g_autoptr(Session) session = session_new((SessionOptions){0});
        open_planted_table(session, forms[form].sets);
        for (size_t i = 0; i < G_N_ELEMENTS(draws); i++) {
            g_autofree char *script =
                g_strdup_printf("let y = %s\nglm y ~ x + a + b + %s, simulations=0, family=%s", draws[i][0],
                                forms[form].terms, draws[i][1]);
            check_recovery(session, script, forms[form].stretch);
        }
    }
}

static void threads_change_no_bit(void **state) {
    (void)state;
    static const char *const cells[] = {"d$dimensions[3, \"p_simulated\"]", "d$coordinates[2, \"dim2\"]"};
    double first[G_N_ELEMENTS(cells)];
    for (int threads = 1; threads <= 3; threads += 2) {
        g_autoptr(Session) session = session_new((SessionOptions){.threads = threads});
        result_unref(
            run_script(session, "use haireye; d = loglin Freq ~ dist(Hair, Eye, 2), simulations=199"));
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
            g_autofree char *script = g_strdup_printf("print %s", cells[i]);
            double value = run_for_number(session, script);
            first[i] = threads == 1 ? value : first[i];
            assert_true(value == first[i]);
        }
    }
}

/* With no interaction, a sound p is uniform: its mean over 60 tables has a standard error of 0.037. */
static void a_simulated_p_is_uniform_in_noise(void **state) {
    (void)state;
    enum { TABLES = 60 };
    static const char *const fits[] = {"let y = rnorm(); d = lm y ~", "let y = rpois(9); d = glm y ~"};
    g_autoptr(Session) session = session_new((SessionOptions){.threads = 1});
    open_planted_table(session, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(fits); i++) {
        g_autofree char *script = g_strdup_printf(
            "%s a + b + dist(a, b, 1), simulations=19%s; print d$dimensions[2, \"p_simulated\"]", fits[i],
            i ? ", family=poisson" : "");
        double mean = 0;
        for (int table = 0; table < TABLES; table++)
            mean += run_for_number(session, script) / TABLES;
        assert_true(fabs(mean - 0.525) < 0.11);
    }
}

/* The column and line of the one marker that a label stands beside, in an ASCII drawing. */
static void find_marker(char **lines, const char *label, char marker, double *place) {
    g_autofree char *right = g_strdup_printf("%c %s", marker, label),
                    *left = g_strdup_printf("%s %c", label, marker);
    for (size_t line = 0; lines[line]; line++) {
        const char *at = strstr(lines[line], right), *before = strstr(lines[line], left);
        if (at || before) {
            place[0] = (double)((at ? at : before + strlen(left) - 1) - lines[line]);
            place[1] = (double)line;
            return;
        }
    }
    fail_msg("no marker beside %s", label);
}

static void a_map_names_every_level_and_has_one_scale(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    open_planted_table(session, 2);
    g_autoptr(Result) plot =
        run_script(session, "d = lm link ~ x + a + b + dist(a, b, 2), simulations=0; plot d");
    const Table *points = result_find_table(plot, "points");
    const double *x = table_column(points, "x")->numbers, *y = table_column(points, "y")->numbers;
    for (size_t width = 50, height = 40; width < 200; width += 30, height -= 3) {
        g_autoptr(Page) page = page_new(width, true);
        figure_text(page, plot->blocks[0].figure, width, height);
        for (size_t row = 0; row < points->rows; row++)
            assert_non_null(strstr(page->text->str, column_value(table_column(points, "label"), row).text));
        g_auto(GStrv) lines = g_strsplit(page->text->str, "\n", -1);
        double places[6][2] = {0}, across = 0, up = 0, wide = 0, high = 0;
        for (size_t i = 0; i < 6; i++) {
            find_marker(lines, column_value(table_column(points, "label"), i).text, 'o', places[i]);
            for (size_t j = 0; j < i; j++) {
                across += fabs(places[i][0] - places[j][0]);
                up += fabs(places[i][1] - places[j][1]);
                wide += fabs(x[i] - x[j]);
                high += fabs(y[i] - y[j]);
            }
        }
        assert_close(across / wide, 2 * up / high, 0.06); /* a cell is twice as tall as it is wide */
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_family_finds_planted_points),
                                       cmocka_unit_test(threads_change_no_bit),
                                       cmocka_unit_test(a_simulated_p_is_uniform_in_noise),
                                       cmocka_unit_test(a_map_names_every_level_and_has_one_scale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
