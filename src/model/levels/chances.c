#include "model/levels/chances.h"

#include "frame/builder.h"
#include "model/anova.h"
#include "model/levels/levels.h"
#include "model/report.h"

enum { MOST_NUMBERS_LISTED = 5 };

const Model *chances_model(Arena *arena, const Model *model) {
    Model *whole = arena_make(arena, Model, 1);
    *whole = *model;
    whole->count = ((const LevelProblem *)model->state)->size;
    return whole;
}

typedef struct {
    const LevelProblem *problem;
    const TallMatrix *matrix;
    const double *offset, *expanded;
    const double *blind; /* expanded; may be NULL */
    size_t inner, run;   /* the values of the inner setting, and the rows that are averaged for each */
    Combination *chances;
} Averaging;

static Combination *chance_of_row(const Averaging *averaging, size_t row, size_t level) {
    size_t cell = row / averaging->run, inner = averaging->inner;
    return &averaging->chances[(cell / inner * averaging->problem->levels + level) * inner + cell % inner];
}

static void add_block(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Averaging *averaging = data;
    const LevelProblem *problem = averaging->problem;
    const TallMatrix *matrix = averaging->matrix;
    size_t stride = block->stride, room = problem->levels * stride,
           size = level_expanded_size(problem, matrix);
    double *chances = block->scratch, *rests = chances + room, *changes = rests + room,
           *space = changes + room;
    double share = 1 / (double)averaging->run;
    problem->form->chances(
        problem, block, level_logits(problem, matrix, block, averaging->expanded, averaging->offset, space),
        chances, rests);
    if (averaging->blind)
        tall_multiply(matrix, block, averaging->blind, NULL, space);
    for (size_t k = 0; k < problem->levels; k++)
        for (size_t i = 0; i < block->count; i++) {
            Combination *mean = chance_of_row(averaging, block->start + i, k);
            mean->value += share * chances[k * stride + i];
            if (averaging->blind && fabs(space[i]) > BLIND_BEYOND)
                mean->blind = space[i];
        }
    for (size_t j = 0; j < problem->size; j++) {
        Logits moves =
            level_logits(problem, matrix, block, averaging->expanded + (j + 1) * size, NULL, space);
        problem->form->changes(problem, block, chances, rests, moves, changes);
        for (size_t k = 0; k < problem->levels; k++)
            for (size_t i = 0, at = k * stride; i < block->count; i++, at++)
                chance_of_row(averaging, block->start + i, k)->root[j] +=
                    share * changes[at] * chances[at] * rests[at];
    }
}

Combination *chances_at(const Margins *margins, Setting outer, Setting inner) {
    Context *ctx = margins->combiner.ctx;
    const Model *model = margins->combiner.model;
    const LevelProblem *problem = model->state;
    g_autoptr(Arena) arena = arena_new();
    const Design *design = margins_whole_grid(margins, arena, outer, inner);
    if (!design)
        return NULL;
    const TallMatrix *matrix = &design->matrix;
    size_t cells = setting_size(outer) * setting_size(inner);
    Combiner combiner = {ctx, margins->combiner.arena, chances_model(arena, model)};
    Averaging averaging = {
        problem,
        matrix,
        design->frame->offset,
        level_expand_fit(ctx, arena, problem, matrix),
        margins->blind ? arena_own(arena, tall_expand_all(ctx, matrix, margins->blind, 1), mem_free) : NULL,
        setting_size(inner),
        matrix->rows / cells,
        combinations_zeroed(&combiner, cells * problem->levels)};
    TallPass pass = {stripes_of(matrix->rows, 1), 3 * problem->levels + problem->sets, .visit = add_block,
                     .data = &averaging};
    return !ctx->error.message && tall_pass(ctx, matrix, pass) ? averaging.chances : NULL;
}

Estimate chance_estimate(const Model *of_chances, const Combination *chance, double level) {
    Estimate estimate = combination_estimate(of_chances, chance, level);
    const Link *logit = link_named("logit");
    double p = CLAMP(estimate.value, 1e-300, 1 - 1e-16),
           reach = (estimate.upper - estimate.value) / (p * (1 - p));
    estimate.lower = logit->invert(logit->of(p) - reach).mean;
    estimate.upper = logit->invert(logit->of(p) + reach).mean;
    return estimate;
}

/* A factor's levels; a number's values if they are few, and otherwise its quartiles. */
static const Column *values_to_show(Context *ctx, Arena *arena, const Model *model,
                                    const Predictor *predictor) {
    const Column *few = predictor_is_factor(predictor)
                            ? predictor->typical
                            : predictor_distinct(ctx, arena, predictor, MOST_NUMBERS_LISTED);
    if (!few || few->length > 0)
        return few;
    g_autoptr(Column) all = predictor_values(ctx, predictor);
    return all ? column_keep(arena, quartiles_of_cases(ctx, model, all)) : NULL;
}

typedef struct {
    Builder *all, *printed; /* a row for each chance; and a column for each level */
    double level;
    size_t unestimable;
} ChanceTables;

static bool add_predictor(const Margins *margins, const Predictor *predictor, ChanceTables *tables) {
    Arena *arena = margins->combiner.arena;
    const Model *model = chances_model(arena, margins->combiner.model);
    const Column *values = values_to_show(margins->combiner.ctx, arena, margins->combiner.model, predictor);
    const Combination *chances =
        values ? chances_at(margins, (Setting){predictor, values}, (Setting){0}) : NULL;
    for (size_t i = 0; chances && i < values->length; i++) {
        NumberText buffer;
        const char *value = value_label(column_value(values, i), &buffer);
        builder_text(tables->printed, predictor->name);
        builder_text(tables->printed, value);
        for (int32_t k = 0; k < model->levels->count; k++) {
            Estimate each = chance_estimate(model, chances++, tables->level);
            builder_text(tables->all, predictor->name);
            builder_text(tables->all, value);
            builder_text(tables->all, levels_text(model->levels, k));
            builder_numbers(tables->all, each.value, each.se, each.lower, each.upper);
            builder_numbers(tables->printed, each.value);
            tables->unestimable += isnan(each.value);
        }
    }
    return chances;
}

bool chances_report(Context *ctx, const Model *model, double level, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    Margins margins;
    if (!margins_start(ctx, arena, model, &margins))
        return false;
    g_autoptr(Builder) all = builder_new(ctx, "predictor:text value:text level:text estimate se lower upper");
    g_autoptr(Builder) printed = builder_new(ctx, "predictor:text value:text");
    for (int32_t k = 0; k < model->levels->count; k++)
        builder_column(printed, levels_text(model->levels, k), TYPE_NUMBER);
    ChanceTables tables = {all, printed, level};
    const Predictors *predictors = margins.predictors;
    for (size_t k = 0; k < predictors->count; k++)
        if (predictors->each[k].in_terms && !add_predictor(&margins, &predictors->each[k], &tables))
            return false;
    result_heading(result, "Chances along each predictor: %s", model->frame->text);
    result_say(result,
               "A number with many values is set to its quartiles. The other numbers are at their means, and "
               "the other factors' levels are averaged with equal weights.");
    report_doubts(model, result);
    if (tables.unestimable)
        result_warn(result, "aliased",
                    "Some chances cannot be estimated, because of an empty cell or an aliased term.");
    if (formula_is_crossed(&model->frame->formula))
        result_note(result,
                    "The model has interactions, which these chances hide; `means` with `by=` shows them.");
    TableStyle style = {.spanner = model->frame->response.name, .keys = 2, .show_missing = true};
    return result_table(result, "chances", builder_finish(all)) &&
           result_show_table(result, NULL, builder_finish(printed), style);
}
