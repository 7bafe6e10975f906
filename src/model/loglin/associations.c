#include "model/loglin/associations.h"

#include "frame/builder.h"
#include "model/combination.h"
#include "model/report.h"

static const Levels *pair_levels(const Model *model, size_t term, size_t which) {
    return model->frame->variables[model->frame->formula.terms[term].variables[which]].columns[0]->levels;
}

static bool term_is_highest(const Formula *formula, size_t term) {
    for (size_t later = term + 1; later < formula->term_count; later++)
        if (term_contains(formula->terms[later], formula->terms[term]))
            return false;
    return true;
}

/* What a coefficient adds to the difference between a later level and the first. The last level is minus the
 * sum of the `width` that have coefficients. */
static double share_in_difference(size_t coefficient, size_t width, int32_t level) {
    return ((size_t)level == width ? -1 : (size_t)level == coefficient) - (coefficient == 0);
}

static bool pair_log_ratio(Context *ctx, const Model *model, size_t term, int32_t i, int32_t j, double level,
                           Estimate *estimate) {
    size_t first = model->design->term_starts[term], count = model->design->term_starts[term + 1] - first;
    size_t width = (size_t)pair_levels(model, term, 0)->count - 1;
    mem_auto double *root = mem_new0(ctx, double, model->count);
    Combination ratio = {.root = root};
    for (size_t k = 0; root && k < count; k++) {
        double weight =
            share_in_difference(k % width, width, i) * share_in_difference(k / width, count / width, j);
        if (weight == 0)
            continue;
        ratio.value += weight * model->coefficients[first + k];
        ratio.blind += model->blind ? weight * model->blind[first + k] : 0;
        for (size_t column = first + k; column < model->count; column++)
            root[column] += weight * model->root[column * model->count + first + k];
    }
    if (root)
        *estimate = combination_estimate(model, &ratio, level);
    return root && context_continue(ctx);
}

static bool add_pair(Context *ctx, Arena *arena, const Model *model, size_t term, double level,
                     Builder *rows) {
    const Levels *a = pair_levels(model, term, 0);
    const Levels *b = pair_levels(model, term, 1);
    const char *name = term_name(arena, &model->frame->formula, model->frame->formula.terms[term]);
    for (int32_t i = 1; i < a->count; i++)
        for (int32_t j = 1; j < b->count; j++) {
            Estimate each;
            if (!pair_log_ratio(ctx, model, term, i, j, level, &each))
                return false;
            builder_text(rows, name);
            builder_text(rows, arena_printf(arena, "%s / %s", levels_text(a, i), levels_text(a, 0)));
            builder_text(rows, arena_printf(arena, "%s / %s", levels_text(b, j), levels_text(b, 0)));
            builder_numbers(rows, exp(each.value), exp(each.lower), exp(each.upper), each.p);
        }
    return true;
}

bool associations_report(Context *ctx, const Model *model, double level, Result *result) {
    const Formula *formula = &model->frame->formula;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Builder) rows = builder_new(ctx, "term:text a:text b:text ratio lower upper p");
    size_t pairs = 0;
    for (size_t t = 0; t < formula->term_count; t++) {
        if (formula->terms[t].count != 2 || !term_is_highest(formula, t))
            continue;
        pairs++;
        if (!add_pair(ctx, arena, model, t, level, rows))
            return false;
    }
    if (formula->terms[formula->term_count - 1].count > 2)
        result_note(result,
                    "A pair within a term of three factors or more has no one odds ratio; for its ratios "
                    "at each level of a third, use `odds` on `table a b c`.");
    if (pairs == 0)
        return result_table(result, "associations", builder_finish(rows));
    TableStyle style = {.caption = "Odds ratios of each pair, the same at all levels of any other factors",
                        .headings = interval_headings(result->arena, level),
                        .keys = 3,
                        .own_units = true,
                        .show_missing = true};
    return result_show_table(result, "associations", builder_finish(rows), style);
}
