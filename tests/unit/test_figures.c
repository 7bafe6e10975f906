/* The parts of figures that no table of points shows. */
#include "support/support.h"

#include "base/date.h"
#include "plot/ticks.h"
#include "render/figure_text.h"

static void check_ticks(Scale scale, double low, double high, size_t most, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) labels = g_string_new(NULL);
    Ticks ticks = ticks_within(arena, &(Axis){.scale = scale}, (Extent){low, high}, most);
    for (size_t i = 0; i < ticks.count; i++)
        g_string_append_printf(labels, "%s%s", i ? " " : "", ticks.at[i].label);
    assert_string_equal(labels->str, expected);
}

static void ticks_are_round(void **state) {
    (void)state;
    check_ticks(SCALE_LINEAR, 0.1, 0.1 + 0.2, 3, "0.1 0.2 0.3");
    check_ticks(SCALE_LINEAR, -7, 118, 5, "0 50 100");
    check_ticks(SCALE_LINEAR, -1e300, 1e300, 3, "-1e300 0 1e300");
    check_ticks(SCALE_LINEAR, 1000000.01, 1000000.03, 3, "1000000.01 1000000.02 1000000.03");
    check_ticks(SCALE_LOG, 0.9, 60, 6, "1 2 5 10 20 50");
    check_ticks(SCALE_LOG, 1e-7, 1e7, 3, "0.00001 1 100000");
    check_ticks(SCALE_DATE, date_parse("2024-02-25"), date_parse("2024-03-12"), 4,
                "2024-02-26 2024-03-04 2024-03-11");
    check_ticks(SCALE_DATE, date_parse("2023-11-20"), date_parse("2024-08-01"), 4, "2024-01 2024-04 2024-07");
    check_ticks(SCALE_DATE, date_parse("1987-06-01"), date_parse("2024-08-01"), 4, "1990 2000 2010 2020");
}

static const Marks *find_marks(const Result *result, MarkKind kind) {
    const Panel *panel = result->blocks[0].figure->panels;
    size_t i = 0;
    while (i + 1 < panel->mark_count && panel->marks[i].kind != kind)
        i++;
    assert_int_equal(panel->marks[i].kind, kind);
    return &panel->marks[i];
}

/* R: lm(log10(dist) ~ log10(speed), cars). */
static void a_line_is_straight_on_the_axes_shown(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    g_autoptr(Result) result = run_script(session, "use cars; plot dist ~ speed, log=xy, smooth=line");
    const Marks *line = find_marks(result, MARK_LINE);
    assert_close(line->x[0], 4, 1e-12);
    assert_close(line->x[line->count - 1], 25, 1e-12);
    for (size_t i = 0; i < line->count; i++)
        assert_close(log10(line->y[i]), -0.3168911117301 + 1.6023912064405 * log10(line->x[i]), 1e-11);
}

/* R: t.test(cars$dist, conf.level = 0.9) and prop.test(5, 20, correct = FALSE). */
static void binned_means_have_their_intervals(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    g_autoptr(Result) means = run_script(session, "use cars; plot binned dist ~ speed, bins=1, level=0.9");
    assert_close(find_marks(means, MARK_SEGMENTS)->y[0], 36.87007799304, 1e-11);
    assert_close(find_marks(means, MARK_SEGMENTS)->y2[0], 49.08992200696, 1e-11);
    g_autoptr(Result) shares = run_script(session, "new 20; plot binned (row() <= 5) ~ row(), bins=1");
    assert_close(find_marks(shares, MARK_SEGMENTS)->y[0], 0.1118617014077, 1e-11);
    assert_close(find_marks(shares, MARK_SEGMENTS)->y2[0], 0.4687008776187, 1e-11);
}

/* R: predict(lm(mpg ~ wt * factor(am), mtcars), data.frame(wt = c(2.465, 5.424), am = 0), interval =
 * "prediction"). */
static void a_fitted_curve_spans_its_own_group(void **state) {
    (void)state;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    g_autoptr(Result) result =
        run_script(session, "use mtcars; lm mpg ~ wt * factor(am); plot fit wt, by=am, interval=prediction");
    const Marks *band = find_marks(result, MARK_BAND);
    size_t last = band->count - 1;
    assert_close(band->x[0], 2.465, 1e-12);
    assert_close(band->x[last], 5.424, 1e-12);
    assert_close(find_marks(result, MARK_LINE)->y[0], 22.08379332722, 1e-10);
    assert_close(band->y[0], 16.24768155639, 1e-10);
    assert_close(band->y2[last], 16.94361432381, 1e-10);
}

/* A character is twice as tall as it is wide, so arrows of one length span twice as many columns as rows. */
static void a_map_has_one_scale(void **state) {
    (void)state;
    g_autoptr(Arena) arena = arena_new();
    Figure figure = {0};
    Panel *panel = figure_set_panels(arena, &figure, 1, 1);
    panel->equal_scales = true;
    const double x[] = {3, -3, 0, 0};
    const double y[] = {0, 0, 3, -3};
    const double origin[4] = {0};
    panel_add(arena, panel, (Marks){MARK_ARROWS, 4, x, y, origin, origin});
    g_autoptr(Page) page = page_new(80, true);
    figure_text(page, &figure, 80, 21);
    g_auto(GStrv) lines = g_strsplit(page->text->str, "\n", -1);
    long columns = 0;
    long rows = 0;
    for (long i = 0; lines[i]; i++) {
        rows += strchr(lines[i], 'v') ? i : strchr(lines[i], '^') ? -i : 0;
        if (strchr(lines[i], '>'))
            columns = strchr(lines[i], '>') - strchr(lines[i], '<');
    }
    assert_true(rows >= 12);
    assert_int_equal(columns, 2 * rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round), cmocka_unit_test(a_line_is_straight_on_the_axes_shown),
        cmocka_unit_test(binned_means_have_their_intervals),
        cmocka_unit_test(a_fitted_curve_spans_its_own_group), cmocka_unit_test(a_map_has_one_scale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
