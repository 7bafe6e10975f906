/* Every kind of plot, of any data, keeps within any size; and a ruler holds its whole range. */
#include "support/support.h"

#include "base/random.h"
#include "render/figure_ruler.h"
#include "render/figure_text.h"

static void check_size(const char *script, const Figure *figure, size_t width, size_t height, bool ascii) {
    g_autoptr(Page) page = page_new(80, ascii);
    figure_text(page, figure, width, height);
    g_auto(GStrv) lines = g_strsplit(page->text->str, "\n", -1);
    bool fits = g_strv_length(lines) <= height + 1;
    for (char **line = lines; *line; line++)
        fits &= text_width(*line) <= width;
    if (!fits || (ascii && !strstr(script, "label") && !g_str_is_ascii(page->text->str)))
        fail_msg("%s\nat %zu x %zu gives\n%s", script, width, height, page->text->str);
}

typedef struct {
    Random random;
    size_t drawn;
} Trial;

static void draw_at_some_sizes(void *data, const Outcome *outcome) {
    Trial *trial = data;
    if (!outcome->result || !text_equal(outcome->result->command, "plot"))
        return;
    trial->drawn++;
    for (uint32_t most = 3; most < 100; most *= 3)
        check_size(outcome->text, outcome->result->blocks[0].figure, random_below(&trial->random, 2 * most),
                   random_below(&trial->random, most / 2 + 2), random_below(&trial->random, 2));
    check_size(outcome->text, outcome->result->blocks[0].figure, 80, 24, false);
}

static void figures_keep_within_their_size(void **state) {
    (void)state;
    static const int sizes[] = {1, 2, 9, 120};
    static const char *const columns[] = {"rnorm()",
                                          "7",
                                          "0",
                                          "rpois(2)",
                                          "rnorm() * 1e300",
                                          "runif() * 1e-300",
                                          "(runif() - 0.5) * 1.7e308 * 2",
                                          "1e15 + rpois(3)",
                                          "10^(rnorm() * 100)",
                                          "1 / rpois(2)",
                                          "runif() * 1e-320",
                                          "date(\"2024-01-01\") + rpois(3) * 40"};
    static const char plots[] =
        "plot y ~ x, smooth=loess; plot y ~ x, by=g, smooth=line; plot y ~ x, log=xy, smooth=line\n"
        "plot y ~ x, labels=\"漢字 label\", title=\"ラベル\"; plot y ~ x, xlim=[0, 1e-9], ylim=[-1e308, "
        "1e308]\n"
        "plot hist x; plot hist x, by=g, bins=200; plot hist x, log=xy; plot hist x, xlim=[1, 2]\n"
        "plot bar x; plot bar g, log=y; plot box y ~ g; plot box y ~ g + x, log=y; plot box y, ylim=[1, 2]\n"
        "plot qq x, by=g; plot interaction y ~ x + g; plot binned y ~ x, by=g; plot scatter g ~ factor(x)\n"
        "plot pairs x y, by=g; plot heatmap x y; plot heatmap x, by=g; plot stars x y row(), by=g; plot "
        "faces x y\n"
        "p = pca x y row(); plot p, by=g; plot scree p; plot biplot p, dims=2; k = ca x y row(); plot k\n"
        "m = lm y ~ x + g; plot m, labels=g; plot qq m; plot influence m; plot fit m x, by=g; plot partial m "
        "g\n"
        "let h = factor(rpois(1)); d = lm y ~ g + h + dist(g, h, 2), simulations=0; plot d; plot biplot d\n"
        "plot d, dims=2; plot d, xlim=[0, 1e-9]; plot biplot d, ylim=[-1e308, 1e308]\n"
        "b = glm (y > x) ~ x, family=binomial; plot b; plot roc b; plot partial b, smooth=loess\n";
    Trial trial = {random_stream(1, 0), 0};
    g_autoptr(Session) session = session_new((SessionOptions){.keep_going = true});
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) * G_N_ELEMENTS(columns); i++) {
        g_autofree char *script =
            g_strdup_printf("new %d; let g = factor(rpois(1)); let x = %s; let y = %s\n%s",
                            sizes[i % G_N_ELEMENTS(sizes)], columns[i / G_N_ELEMENTS(sizes)],
                            columns[random_below(&trial.random, G_N_ELEMENTS(columns))], plots);
        session_run(session, &(Source){.text = script},
                    &(Sink){.finished = draw_at_some_sizes, .data = &trial});
    }
    assert_true(trial.drawn > 700);
}

static void draw_at_each_height(void *drawn, const Outcome *outcome) {
    if (!outcome->result || !text_equal(outcome->result->command, "plot"))
        return;
    for (size_t height = 8; height < 30; height++, ++*(int *)drawn) {
        g_autoptr(Page) page = page_new(80, true);
        figure_text(page, outcome->result->blocks[0].figure, 80, height);
        int leaves = 0;
        for (const char *at = page->text->str; (at = strstr(at, "leaf")); at++)
            leaves++;
        g_autofree char *remark = g_strdup_printf("only the first %d of 20 fit", leaves);
        assert_int_equal(strstr(page->text->str, remark) != NULL, leaves < 20);
    }
}

static void a_tree_shows_every_leaf_or_says_how_many(void **state) {
    (void)state;
    int drawn = 0;
    g_autoptr(Session) session = session_new((SessionOptions){0});
    session_run(
        session,
        &(Source){.text = "new 20; let x = row()^2; dist x; cluster; plot dendrogram, labels=\"leaf\""},
        &(Sink){.finished = draw_at_each_height, .data = &drawn});
    assert_true(drawn > 0);
}

static void a_ruler_holds_its_range_and_its_ticks(void **state) {
    (void)state;
    Random random = random_stream(2, 0);
    for (int trial = 0; trial < 3000; trial++) {
        g_autoptr(Arena) arena = arena_new();
        double size = pow(10, 20 * random_uniform(&random) - 10);
        double low = size * (10 * random_uniform(&random) - 5);
        Axis axis = {.range = {low, low + size}, .fixed = trial % 3 == 0};
        Room room = {.length = 8 + (int)random_below(&random, 150), .margin = trial % 2, .spacing = 2};
        Ruler ruler = ruler_fit(arena, &axis, room);
        assert_in_range(ruler.length, room.length * 2 / 3, room.length);
        assert_in_range(ruler_cell(&ruler, axis.range.low), 0, ruler.length - 1);
        assert_in_range(ruler_cell(&ruler, axis.range.high), 0, ruler.length - 1);
        assert_true(ruler.ticks.count > 0);
        for (size_t i = 0; i < ruler.ticks.count; i++) {
            assert_in_range(ruler_cell(&ruler, ruler.ticks.at[i].value), 0, ruler.length - 1);
            assert_close(g_ascii_strtod(ruler.ticks.at[i].label, NULL), ruler.ticks.at[i].value, 1e-12);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(figures_keep_within_their_size),
                                       cmocka_unit_test(a_tree_shows_every_leaf_or_says_how_many),
                                       cmocka_unit_test(a_ruler_holds_its_range_and_its_ticks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
