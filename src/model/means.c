#include "model/means.h"

#include "frame/builder.h"
#include "model/levels/chances.h"
#include "model/report.h"
#include "model/suits.h"
#include "numeric/adjust.h"
#include "numeric/distributions.h"

enum { MOST_NUMBERS_AS_LEVELS = 20, MOST_MEANS = 100000, MOST_PAIRS = 100000 };

/* The half-width of a pair's interval, which is slow to find. */
typedef struct {
    double df, tests, of_se;
} Multiple;

typedef struct {
    Context *ctx;
    Arena *arena;
    const Model *model;
    MeansRequest request;
    Margins margins;
    Setting by, factor;
    const char *by_name, *factor_name; /* as the user wrote them */
    size_t families, levels;
    size_t outcomes; /* the levels of the response, if it has levels: each is a family of its own. Else 1 */
    const Combination *means;
    Result *result;
    Multiple multiple; /* the last that was needed */
} Marginals;

static const char *name_of(const Marginals *means, const Node *node) {
    return node_word(node) ? node_word(node) : node_text(means->arena, node);
}

static bool read_setting(Marginals *means, const Node *node, Setting *setting, const char **name) {
    Context *ctx = means->ctx;
    *name = name_of(means, node);
    const Predictor *predictor = predictors_require(ctx, means->margins.predictors, *name);
    if (!predictor)
        return context_place(ctx, node->span);
    *setting =
        (Setting){predictor, predictor_is_factor(predictor)
                                 ? predictor->typical
                                 : predictor_distinct(ctx, means->arena, predictor, MOST_NUMBERS_AS_LEVELS)};
    return setting->values &&
           (setting->values->length > 0 ||
            refuse_at(ctx, node->span,
                      "`%s` is a number with more than %d values, not a factor; choose values of it with "
                      "`at=[%s=[...]]`, here or in `predict`",
                      *name, MOST_NUMBERS_AS_LEVELS, *name));
}

/* The values go through a grid, to be checked as those of `predict` are. */
static bool read_covariate(Marginals *means, GridAxis at, Setting *setting, const char **name) {
    g_autoptr(Result) remarks = result_new(means->result->command);
    g_autoptr(Table) grid = model_grid(means->ctx, means->model, &at, 1, remarks);
    const Predictor *predictor =
        grid ? predictors_require(means->ctx, means->margins.predictors, at.name) : NULL;
    if (!predictor)
        return false;
    if (predictor_is_factor(predictor) || !text_equal(predictor->name, at.name))
        return refuse_at(means->ctx, at.span, "`%s` is not a covariate of the model; %s", at.name,
                         setting == &means->factor
                             ? "leave out `at`"
                             : arena_printf(means->arena, "give it as `by=%s`", at.name));
    for (size_t i = 0; i < remarks->warning_count; i++)
        result_warn(means->result, remarks->warnings[i].code, "%s", remarks->warnings[i].message);
    *setting = (Setting){predictor, column_keep(means->arena, column_ref(table_column(grid, at.name)))};
    *name = at.name;
    return setting->values != NULL;
}

static bool read_settings(Marginals *means) {
    MeansRequest request = means->request;
    bool at_own_values = request.at && text_equal(request.at->name, name_of(means, request.factor));
    if (request.at && request.by && !at_own_values)
        return refuse_at(means->ctx, request.at->span,
                         "`at` takes the place of `by` here; give one of them, or use `predict`");
    if (!(at_own_values ? read_covariate(means, *request.at, &means->factor, &means->factor_name)
                        : read_setting(means, request.factor, &means->factor, &means->factor_name)) ||
        (request.by && !read_setting(means, request.by, &means->by, &means->by_name)) ||
        (request.at && !at_own_values && !read_covariate(means, *request.at, &means->by, &means->by_name)))
        return false;
    means->outcomes = means->model->levels ? (size_t)means->model->levels->count : 1;
    means->families = setting_size(means->by) * means->outcomes;
    means->levels = setting_size(means->factor);
    if (means->by.predictor == means->factor.predictor)
        return refuse_at(means->ctx, (request.by ? request.by : request.factor)->span,
                         "`%s` is named twice; give %s", means->by_name,
                         request.by ? "`by` another factor" : "`at` another covariate");
    if (means->families * means->levels > MOST_MEANS)
        return refuse(means->ctx, "that would be %zu means, and %d is the most; leave out `by`",
                      means->families * means->levels, MOST_MEANS);
    return !request.contrast || request.contrast->length == means->levels ||
           refuse(means->ctx,
                  "`%s` has %zu levels, but `contrast` has %zu; give a weight for each level, in order",
                  means->factor_name, means->levels, request.contrast->length);
}

/* Its first columns are those of `by` and of the response's level, if there are such. */
static Builder *start_table(const Marginals *means, const char *const *keys, const char *const *numbers) {
    Builder *rows = builder_new(means->ctx, "");
    if (means->by.predictor)
        builder_column(rows, means->by_name, means->by.values->type);
    if (means->model->levels)
        builder_column(rows, "level", TYPE_FACTOR);
    for (; *keys; keys++)
        builder_column(rows, *keys, means->factor.values->type);
    for (; *numbers; numbers++)
        builder_column(rows, *numbers, TYPE_NUMBER);
    return rows;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void start_row(const Marginals *means, Builder *rows, size_t family) {
    if (means->by.predictor)
        builder_value(rows, column_value(means->by.values, family / means->outcomes));
    if (means->model->levels)
        builder_text(rows, levels_text(means->model->levels, (int32_t)(family % means->outcomes)));
}

static TableStyle table_style(const Marginals *means, const char *caption, size_t keys) {
    const char *headings = arena_printf(means->arena, "statistic=%s,%s",
                                        isinf(means->model->df_tests) && !means->model->pool ? "z" : "t",
                                        interval_headings(means->arena, means->request.level));
    return (TableStyle){caption, headings,
                        .keys = keys + (means->by.predictor != NULL) + (means->model->levels != NULL),
                        .show_missing = true};
}

static bool show_means(const Marginals *means) {
    const Link *link = means->model->settings.link;
    bool linked = !means->model->levels && link != link_named("identity");
    g_autoptr(Builder) rows =
        start_table(means, NAMES(means->factor_name), NAMES("estimate", "se", "lower", "upper"));
    if (linked)
        builder_column(rows, "response", TYPE_NUMBER);
    size_t unestimable = 0;
    for (size_t i = 0; i < means->families * means->levels; i++) {
        Estimate mean = (means->model->levels ? chance_estimate : combination_estimate)(
            means->model, &means->means[i], means->request.level);
        start_row(means, rows, i / means->levels);
        builder_value(rows, column_value(means->factor.values, i % means->levels));
        builder_numbers(rows, mean.value, mean.se, mean.lower, mean.upper);
        if (linked)
            builder_numbers(rows, link->invert(mean.value).mean);
        unestimable += !combination_estimable(&means->means[i]);
    }
    if (unestimable)
        result_warn(means->result, "aliased",
                    "%zu mean%s cannot be estimated, because of an empty cell or an aliased term.%s",
                    unestimable, text_plural(unestimable),
                    means->by.predictor ? "" : " With `by=`, the other cells can.");
    if (linked)
        result_say(means->result, "On the %s scale; `response` is each estimate turned back.", link->name);
    return result_show_table(means->result, "means", builder_finish(rows), table_style(means, NULL, 1));
}

typedef struct {
    const Estimate *pairs;
    double *p;
    double tests;
} PairFamily;

/* With empty cells, the number of means is that which has as many pairs as can be estimated. */
static double means_with_pairs(double pairs) {
    return (1 + sqrt(1 + 8 * pairs)) / 2;
}

/* The range's own p has no digits in the far tail, where it meets Bonferroni's bound. */
static bool adjust_by_range(Context *ctx, void *data, size_t i) {
    (void)ctx;
    const PairFamily *family = data;
    Estimate pair = family->pairs[i];
    double bound = MIN(pair.p * family->tests, 1), means = means_with_pairs(family->tests);
    family->p[i] =
        isnan(pair.p) || family->tests == 1 || bound < 1e-11
            ? pair.p * family->tests
            : fmax(fmin(tukey_upper(G_SQRT2 * fabs(pair.statistic), means, pair.df), bound), pair.p);
    return true;
}

/* Intervals that hold all together. Holm's method has none of its own, and takes Bonferroni's. */
static bool widen_pairs(Marginals *means, Estimate *pairs, size_t count, double tests) {
    PairAdjustment adjustment = means->request.adjustment;
    double level = means->request.level, sharing = adjustment == PAIRS_UNADJUSTED ? 1 : tests;
    Multiple *known = &means->multiple;
    for (Estimate *pair = pairs; pair < pairs + count; pair++) {
        if (!isnan(pair->p) && (pair->df != known->df || tests != known->tests))
            *known = (Multiple){pair->df, tests,
                                adjustment == PAIRS_TUKEY && tests > 1
                                    ? tukey_critical(level, means_with_pairs(tests), pair->df) / G_SQRT2
                                    : t_critical(1 - (1 - level) / sharing, pair->df)};
        double reach = isnan(pair->p) ? NAN : known->of_se * pair->se;
        pair->lower = pair->value - reach;
        pair->upper = pair->value + reach;
        if (!context_continue(means->ctx))
            return false;
    }
    return true;
}

static bool adjust_pairs(Marginals *means, Estimate *pairs, size_t count, double *p) {
    PairAdjustment adjustment = means->request.adjustment;
    PairFamily family = {pairs, p, 0};
    for (size_t i = 0; i < count; i++) {
        p[i] = pairs[i].p;
        family.tests += !isnan(p[i]);
    }
    if (!widen_pairs(means, pairs, count, family.tests))
        return false;
    enum { FEW_PAIRS = 15 }; /* which would not repay starting a thread */
    if (adjustment == PAIRS_TUKEY)
        return parallel_for(means->ctx, count, count > FEW_PAIRS ? 1e5 * (double)count : 0, adjust_by_range,
                            &family);
    return adjustment == PAIRS_UNADJUSTED ||
           adjust_p_values(means->ctx, adjustment == PAIRS_HOLM ? ADJUST_HOLM : ADJUST_BONFERRONI, p, count,
                           p);
}

static const char *pairs_caption(const Marginals *means, size_t count) {
    static const char *const methods[] = {"Tukey", "Bonferroni", "Holm"};
    if (count == 1)
        return "Difference, a - b";
    if (means->request.adjustment == PAIRS_UNADJUSTED)
        return "Differences, a - b, not adjusted for their number";
    return arena_printf(means->arena,
                        "Differences, a - b; p and intervals allow for %zu tests, by %s's method", count,
                        methods[means->request.adjustment]);
}

static bool report_pairs(Marginals *means) {
    size_t levels = means->levels, count = levels * (levels - 1) / 2;
    if (count * means->families > MOST_PAIRS) {
        result_note(means->result,
                    "The %zu pairs are left out, as %d is the most; test a `contrast=` instead.",
                    count * means->families, MOST_PAIRS);
        return true;
    }
    Combination *difference = combinations_zeroed(&means->margins.combiner, 1);
    Estimate *pairs = arena_array(means->ctx, means->arena, Estimate, count);
    double *p = arena_array(means->ctx, means->arena, double, count);
    if (!difference || !pairs || !p)
        return false;
    g_autoptr(Builder) rows =
        start_table(means, NAMES("a", "b"), NAMES("estimate", "se", "statistic", "p", "lower", "upper"));
    for (size_t family = 0; family < means->families; family++) {
        const Combination *of = means->means + family * levels;
        for (size_t a = 0, i = 0; a < levels; a++)
            for (size_t b = a + 1; b < levels; b++) {
                combination_subtract(means->model, &of[a], &of[b], difference);
                pairs[i++] = combination_estimate(means->model, difference, 0);
            }
        if (!adjust_pairs(means, pairs, count, p))
            return false;
        for (size_t a = 0, i = 0; a < levels; a++)
            for (size_t b = a + 1; b < levels; b++, i++) {
                start_row(means, rows, family);
                builder_value(rows, column_value(means->factor.values, a));
                builder_value(rows, column_value(means->factor.values, b));
                builder_numbers(rows, pairs[i].value, pairs[i].se, pairs[i].statistic, p[i], pairs[i].lower,
                                pairs[i].upper);
            }
    }
    if (means->request.contrast)
        return result_table(means->result, "pairs", builder_finish(rows));
    return result_show_table(means->result, "pairs", builder_finish(rows),
                             table_style(means, pairs_caption(means, count), 2));
}

static bool show_contrast(const Marginals *means) {
    const double *weights = means->request.contrast->numbers;
    g_autoptr(GString) caption = g_string_new("Contrast");
    double size = 0, total = 0;
    for (size_t i = 0; i < means->levels; i++) {
        size += fabs(weights[i]);
        total += weights[i];
        g_string_append_printf(caption, "%s%s", i ? ", " : " with the weights ", ROUNDED(weights[i], 4));
    }
    if (size == 0 || isinf(size))
        return refuse(means->ctx,
                      "`contrast` needs finite weights that are not all 0, such as [1, -0.5, -0.5]");
    if (fabs(total) > 1e-9 * size)
        result_note(means->result, "The weights sum to %s, not 0, so this does not just compare the means.",
                    ROUNDED(total, 4));
    Combination *sums = combinations_zeroed(&means->margins.combiner, means->families);
    g_autoptr(Builder) rows =
        start_table(means, NAMES(NULL), NAMES("estimate", "se", "statistic", "p", "lower", "upper"));
    for (size_t family = 0; sums && family < means->families; family++) {
        for (size_t i = 0; i < means->levels; i++)
            combination_add(means->model, &sums[family], weights[i],
                            &means->means[family * means->levels + i]);
        sums[family].blind /= size;
        Estimate sum = combination_estimate(means->model, &sums[family], means->request.level);
        start_row(means, rows, family);
        builder_numbers(rows, sum.value, sum.se, sum.statistic, sum.p, sum.lower, sum.upper);
    }
    return sums && result_show_table(means->result, "contrast", builder_finish(rows),
                                     table_style(means, caption->str, 0));
}

static void say_what_is_held(const Marginals *means) {
    const Predictors *predictors = means->margins.predictors;
    size_t offsets = predictors->frame.formula.term_count, averaged_count = 0, held_count = 0;
    const char **averaged = NULL, **held = NULL, *interacting = NULL;
    for (size_t k = 0; k < predictors->count; k++) {
        const Predictor *other = &predictors->each[k];
        Value mean = column_value(other->typical, 0);
        if (other == means->factor.predictor || other == means->by.predictor ||
            !(other->in_terms || predictors_in_term(predictors, offsets, other)))
            continue;
        if (!interacting && predictors_meet(predictors, other, means->factor.predictor))
            interacting = other->name;
        if (predictor_is_factor(other))
            *arena_push(means->arena, averaged, averaged_count) = other->name;
        else
            *arena_push(means->arena, held, held_count) = arena_printf(
                means->arena, "%s = %s", other->name,
                mean.type == TYPE_DATE ? value_label(mean, &(NumberText){0}) : ROUNDED(mean.number, 4));
    }
    g_autofree char *averaged_list = text_list(averaged, averaged_count, "", "and");
    g_autofree char *held_list = text_list(held, held_count, "", "and");
    if (averaged_count)
        result_say(means->result, "Averaged, with equal weights, over the levels of %s.", averaged_list);
    if (held_count)
        result_say(means->result, "Held at %s: %s.", held_count == 1 ? "its mean" : "their means", held_list);
    if (interacting)
        result_note(means->result,
                    "The model lets the differences in %s depend on %s, which these means hide.",
                    means->factor_name, interacting);
}

static bool find_means(Marginals *means) {
    if (means->model->levels) {
        means->means = chances_at(&means->margins, means->by, means->factor);
        means->model = means->margins.combiner.model = chances_model(means->arena, means->model);
        return means->means;
    }
    MarginalRows rows;
    return margins_rows(&means->margins, means->by, means->factor, &rows) &&
           (means->means = margins_means(&means->margins, rows, 0));
}

bool means_report(Context *ctx, const Model *model, MeansRequest request, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Marginals means = {ctx, arena, model, request, .result = result};
    if (model->pool && model->levels)
        return refuse(ctx, "the chances of several levels are not pooled over imputations; fit one level "
                           "against the others with `glm`, or fit without the imputations");
    if (!model_require_terms(ctx, model, "means") || !model_require_filled(ctx, model, "means") ||
        !margins_start(ctx, arena, model, &means.margins) || !read_settings(&means) || !find_means(&means))
        return false;
    result_heading(result, "%s by %s%s%s, from %s", model->levels ? "Chances" : "Means", means.factor_name,
                   request.by      ? " within "
                   : means.by_name ? " at values of "
                                   : "",
                   means.by_name ? means.by_name : "", model->frame->text);
    say_what_is_held(&means);
    report_doubts(model, result);
    return show_means(&means) && (means.levels < 2 || report_pairs(&means)) &&
           (!request.contrast || show_contrast(&means));
}
