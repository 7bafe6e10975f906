#include "stats/counts/tests.h"

#include "base/text.h"
#include "frame/builder.h"
#include "numeric/distributions.h"
#include "numeric/fisher.h"
#include "stats/counts/independence.h"
#include "stats/counts/stratified.h"

typedef struct {
    Context *ctx;
    Arena *arena;
    const Counts *counts;
    CountTestOptions options;
    Result *result;
    Builder *named, *printed;
} Testing;

static void add_test(const Testing *testing, const char *name, const char *title, ChiSquared test, double p) {
    builder_text(testing->named, name);
    builder_numbers(testing->named, test.statistic, test.df, p);
    builder_text(testing->printed, title);
    builder_numbers(testing->printed, test.statistic, test.df, p);
}

static void add_chi_squared(const Testing *testing, const char *name, const char *title, ChiSquared test) {
    add_test(testing, name, title, test, chisq_upper(test.statistic, test.df));
}

static bool is_two_by_two(const Layer *layer) {
    return layer->rows == 2 && layer->columns == 2;
}

/* Yates and Fisher. Sets `*exact` if the latter was run. */
static bool test_two_way(const Testing *testing, Discrepancy discrepancy, bool *exact) {
    const Counts *counts = testing->counts;
    Layer filled;
    if (!layer_trim(testing->ctx, testing->arena, &counts->marginal, &counts->marginal, &filled))
        return false;
    if (is_two_by_two(&filled))
        add_chi_squared(testing, "yates", "χ² with Yates's correction", (ChiSquared){discrepancy.yates, 1});
    *exact = testing->options.exact || (is_two_by_two(&filled) && counts->whole);
    double p = NAN;
    if (*exact && !fisher_exact(testing->ctx, filled.cells, filled.rows, filled.columns, &p))
        return false;
    if (*exact)
        add_test(testing, "fisher", "Fisher's exact", (ChiSquared){NAN, NAN}, p);
    return true;
}

static void test_common_odds(const Testing *testing, const Layer *layers) {
    CommonOdds odds = common_odds(layers, testing->counts->layer_count);
    double margin = t_critical(testing->options.level, INFINITY) * odds.se;
    result_number(testing->result, "common_odds", odds.ratio);
    result_number(testing->result, "lower", odds.ratio * exp(-margin));
    result_number(testing->result, "upper", odds.ratio * exp(margin));
    if (odds.breslow_day.df > 0)
        add_chi_squared(testing, "breslow_day", "Breslow-Day (equal odds ratios)", odds.breslow_day);
}

static bool test_three_way(const Testing *testing) {
    const Counts *counts = testing->counts;
    Layer *layers = arena_array(testing->ctx, testing->arena, Layer, counts->layer_count);
    for (size_t k = 0; layers && k < counts->layer_count; k++)
        if (!layer_trim(testing->ctx, testing->arena, &counts->layers[k], &counts->marginal, &layers[k]))
            return false;
    if (!layers)
        return false;
    if (!mantel_haenszel_feasible(layers, counts->layer_count)) {
        result_note(testing->result, "The table has too many cells for the Cochran-Mantel-Haenszel test.");
        return true;
    }
    ChiSquared test;
    if (!mantel_haenszel_test(testing->ctx, layers, counts->layer_count, &test))
        return false;
    add_chi_squared(testing, "cmh", "Cochran-Mantel-Haenszel", test);
    if (is_two_by_two(layers))
        test_common_odds(testing, layers);
    return true;
}

static bool test_by_simulation(const Testing *testing) {
    size_t simulations = testing->options.simulations;
    double p;
    if (!counts_simulate(testing->ctx, testing->counts, simulations, testing->options.random, &p))
        return false;
    add_test(testing, "simulated", arena_printf(testing->arena, "χ² simulated (%zu tables)", simulations),
             (ChiSquared){NAN, NAN}, p);
    return true;
}

static void warn_of_small_counts(const Testing *testing, Discrepancy discrepancy, bool exact) {
    if (5 * discrepancy.small_cells <= discrepancy.cells)
        return;
    const char *way_out = exact                              ? "use Fisher's p"
                          : testing->options.simulations > 0 ? "use the simulated p"
                          : testing->counts->factor_count == 2
                              ? "add `exact` or `simulations=9999`, or merge rare levels"
                              : "add `simulations=9999`, or merge rare levels";
    result_warn(testing->result, "small_expected",
                "%zu of the %zu expected counts %s below 5, so the p of χ² and G² may be off; %s.",
                discrepancy.small_cells, discrepancy.cells, discrepancy.small_cells == 1 ? "is" : "are",
                way_out);
}

static const char *hypothesis(const Testing *testing) {
    const Counts *counts = testing->counts;
    if (counts->factor_count == 3)
        return arena_printf(testing->arena, "Tests of independence within each level of %s",
                            counts->names[LAYER_FACTOR]);
    if (counts->factor_count == 2)
        return "Tests of independence";
    for (size_t row = 1; row < counts->rows; row++)
        if (counts->shares[row] != counts->shares[0])
            return "Tests of fit to the expected shares";
    return "Tests of fit to equal shares";
}

static bool show_tests(const Testing *testing, bool any) {
    Result *result = testing->result;
    TableStyle style = {.caption = hypothesis(testing)};
    if (testing->options.stacked) {
        result_show_values(result, "n = {n}");
        return result_show_table(result, "tests", builder_finish(testing->named), style);
    }
    return result_table(result, "tests", builder_finish(testing->named)) &&
           (!any || result_show_table(result, NULL, builder_finish(testing->printed), style));
}

static void show_common_odds(Result *result, double level) {
    const Value *lower = result_find_value(result, "lower");
    if (lower && value_missing(*lower))
        result_show_values(result,
                           "Common odds ratio {=common_odds}; zero cells leave it without an interval.");
    else if (lower)
        result_show_values(result,
                           arena_printf(result->arena,
                                        "Common odds ratio {=common_odds}, %s%% interval {lower} to {upper}",
                                        NUMBER(100 * level)));
}

bool counts_test(Context *ctx, const Counts *counts, CountTestOptions options, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Builder) named = builder_new(ctx, "test:text statistic df p");
    g_autoptr(Builder) printed = builder_new(ctx, "test:text statistic df p");
    Testing testing = {ctx, arena, counts, options, result, named, printed};
    Discrepancy discrepancy = counts_discrepancy(counts);
    add_chi_squared(&testing, "pearson", "Pearson's χ²", (ChiSquared){discrepancy.pearson, discrepancy.df});
    add_chi_squared(&testing, "likelihood_ratio", "Likelihood ratio G²",
                    (ChiSquared){discrepancy.likelihood_ratio, discrepancy.df});
    if (discrepancy.df == 0) {
        result_note(result, "There is nothing to test: that needs counts at two levels of %s.",
                    counts->factor_count == 1 ? "the factor" : "both the rows and the columns");
        return show_tests(&testing, false);
    }
    bool exact = false;
    if ((counts->factor_count == 2 && !test_two_way(&testing, discrepancy, &exact)) ||
        (counts->factor_count == 3 && !test_three_way(&testing)) ||
        (options.simulations > 0 && !test_by_simulation(&testing)) || !show_tests(&testing, true))
        return false;
    show_common_odds(result, options.level);
    warn_of_small_counts(&testing, discrepancy, exact);
    return true;
}
