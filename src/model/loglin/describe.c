/* The printed form of a log-linear model. */
#include "model/loglin/loglin.h"
#include "model/loglin/meaning.h"
#include "model/report.h"
#include "numeric/distributions.h"
#include "stats/counts/counts.h"
#include "stats/largest.h"

enum { MOST_CELLS_SHOWN = 16, WORST_CELLS_SHOWN = 5, MOST_MARGINS_NAMED = 3 };

/* Its rows are the frame's, so `m$fitted` lines up with them. */
static Table *cells_table(Context *ctx, const Model *model) {
    const ModelFrame *cells = model->frame;
    g_autoptr(Table) table = table_on_rows(ctx, cells->source, cells->rows);
    for (size_t d = 0; table && d < cells->extra_count; d++)
        if (!table_add(ctx, table, cells->extras[d].name, column_ref(cells->extras[d].columns[0])))
            return NULL;
    g_autoptr(Column) pearson = table ? column_new(ctx, TYPE_NUMBER, cells->count) : NULL;
    if (!pearson)
        return NULL;
    for (size_t cell = 0; cell < cells->count; cell++)
        pearson->numbers[cell] = pearson_residual(model->response.y[cell], model->fitted->numbers[cell]);
    bool ok = table_add(ctx, table, "observed", column_ref(cells->response.columns[0])) &&
              table_add(ctx, table, "expected", column_ref(model->fitted)) &&
              table_add(ctx, table, "pearson", column_ref(pearson));
    return ok ? g_steal_pointer(&table) : NULL;
}

static bool show_cells(Context *ctx, const Model *model, Result *result) {
    Table *table = cells_table(ctx, model);
    if (!result_table(result, "cells", table))
        return false;
    if (model->df_residual == 0)
        return true;
    TableStyle style = {.keys = model->frame->extra_count, .headings = "pearson=residual"};
    if (table->rows <= MOST_CELLS_SHOWN)
        return result_show_table(result, NULL, table_ref(table), style);
    mem_auto double *sizes = mem_new(ctx, double, table->rows);
    for (size_t cell = 0; sizes && cell < table->rows; cell++)
        sizes[cell] = fabs(table->columns[table->count - 1]->numbers[cell]);
    g_autoptr(Rows) worst = sizes ? largest_rows(ctx, sizes, table->rows, WORST_CELLS_SHOWN) : NULL;
    style.caption = "The cells that fit worst";
    return worst && result_show_table(result, NULL, table_take(ctx, table, worst), style);
}

static void remark_on_small_counts(const Model *model, Result *result) {
    /* A fit with no finite maximum stops short of the zeros that it tends to. */
    double vanishing = model->separated || !model->converged ? 1e-6 : 0;
    size_t zeros = 0, small = 0, possible = 0;
    for (size_t cell = 0; cell < model->frame->count; cell++) {
        double expected = model->fitted->numbers[cell];
        if (expected <= vanishing)
            continue;
        possible++;
        zeros += model->response.y[cell] == 0;
        small += expected < 5 - 1e-9;
    }
    if (zeros)
        result_note(result, "%zu cell%s a count of 0, taken to be by chance: the model expects more there.",
                    zeros, zeros == 1 ? " has" : "s have");
    if (5 * small > possible && model->df_residual > 0)
        result_warn(
            result, "small_expected",
            "%zu of the %zu expected counts %s below 5, so the p of the fit may be off; merge rare levels, "
            "or test terms with `anova`, which suffers less.",
            small, possible, small == 1 ? "is" : "are");
}

bool loglin_describe_fit(Context *ctx, const Model *model, Result *result) {
    double df = model->df_residual;
    result_number(result, "g2", model->deviance);
    result_number(result, "chisq", model->pearson_squares);
    result_number(result, "df", df);
    result_number(result, "p", df > 0 ? chisq_upper(model->deviance, df) : NAN);
    result_number(result, "aic_g2", model->deviance - 2 * df);
    result_number(result, "deviance", model->deviance);
    result_number(result, "cell_count", (double)model->frame->count);
    remark_on_small_counts(model, result);
    if (!show_cells(ctx, model, result))
        return false;
    result_show_values(result, "n = {n} in {cell_count} cells; AIC {aic}, or {aic_g2} as G² − 2 df");
    if (df > 0)
        result_show_values(result,
                           "Against the saturated model, G²({df}) = {g2}, p {=p}; Pearson χ² = {chisq}");
    return true;
}

/* "a = x, b = y", for one cell of a margin. */
static const char *margin_cell_name(Arena *arena, const ModelFrame *cells, Dimensions margin, size_t place) {
    const char *name = "";
    for (size_t d = cells->extra_count; d-- > 0;) {
        const Levels *levels = cells->extras[d].columns[0]->levels;
        if (!(margin >> d & 1))
            continue;
        name = arena_printf(arena, "%s = %s%s%s", cells->extras[d].name,
                            levels_text(levels, (int32_t)(place % (size_t)levels->count)), *name ? ", " : "",
                            name);
        place /= (size_t)levels->count;
    }
    return name;
}

const char *loglin_empty_margins(Context *ctx, Arena *arena, const ModelFrame *cells) {
    size_t found = 0;
    double *unnamed = arena_array(ctx, arena, double, 4 * cells->count);
    if (!unnamed)
        return NULL;
    double *sums = unnamed + cells->count, *left = sums + cells->count, *spare = left + cells->count;
    for (size_t cell = 0; cell < cells->count; cell++)
        unnamed[cell] = 1;
    const char *names[MOST_MARGINS_NAMED + 1];
    for (size_t t = 0; t < formula_ordinary_count(&cells->formula); t++) {
        g_autoptr(Arena) scratch = arena_new();
        Margin margin;
        if (!margin_plan(ctx, scratch, cell_extents(scratch, cells), cell_term_margin(cells, t), &margin) ||
            !context_continue(ctx))
            return NULL;
        margin_sum(&margin, cell_counts(cells), sums, spare);
        margin_sum(&margin, unnamed, left, spare);
        for (size_t place = 0; place < margin.cells; place++) {
            if (sums[place] == 0 && left[place] > 0 && found++ < MOST_MARGINS_NAMED)
                names[found - 1] =
                    arena_printf(arena, "(%s)", margin_cell_name(arena, cells, margin.kept, place));
            sums[place] = sums[place] > 0;
        }
        margin_multiply(&margin, sums, unnamed, spare);
    }
    if (found > MOST_MARGINS_NAMED)
        names[MOST_MARGINS_NAMED] = arena_printf(arena, "%zu more", found - MOST_MARGINS_NAMED);
    return arena_own(arena, text_list(names, MIN(found, MOST_MARGINS_NAMED + 1), "", "or"), g_free);
}

static bool warn_of_empty_margins(Context *ctx, const Model *model, Result *result) {
    size_t empty = 0, undetermined = 0;
    for (size_t cell = 0; cell < model->frame->count; cell++)
        empty += model->fitted->numbers[cell] == 0;
    for (size_t j = 0; j < model->count; j++)
        undetermined += model->aliased[j];
    if (!empty)
        return true;
    g_autoptr(Arena) arena = arena_new();
    const char *names = loglin_empty_margins(ctx, arena, model->frame);
    if (names)
        result_warn(result, "empty_cells",
                    "No case has %s. So %zu cell%s expected to be 0, and %zu coefficients have no finite "
                    "estimate.%s Merge those levels with others, or leave them out with `if`.",
                    names, empty, empty == 1 ? " is" : "s are", undetermined,
                    model->df_residual > 0 ? " The df still count such cells, so p may be too large." : "");
    return names;
}

bool loglin_describe(Context *ctx, const Model *model, Result *result) {
    Meaning meaning = loglin_meaning(result->arena, model->frame);
    result_set(result, "meaning", value_text(meaning.claim));
    if (!warn_of_empty_margins(ctx, model, result) ||
        !report_coefficients(ctx, model, "Log-linear model", result) ||
        !loglin_describe_fit(ctx, model, result))
        return false;
    result_say(result, "%s: %s.", meaning.name, meaning.claim);
    return true;
}
