#include "model/backtransform.h"

#include "model/report.h"
#include "model/transform.h"
#include "numeric/linalg.h"

typedef struct {
    const Model *model;
    Transform transform;
    const double *observed;
    double *fitted, *residuals;
} Undoing;

static void undo_rows(void *data, Range range) {
    const Undoing *undoing = data;
    for (size_t row = range.start; row < range.end; row++) {
        undoing->fitted[row] = transform_invert(&undoing->transform, undoing->model->fitted->numbers[row]);
        undoing->residuals[row] = undoing->observed[row] - undoing->fitted[row];
    }
}

/* The root of Σ w (x - centre)², with the centre at 0 or at the weighted mean. */
static double weighted_norm(const Model *model, const double *x, bool centred, double *scratch) {
    size_t rows = model->frame->count;
    double centre = 0, total = 0;
    for (size_t row = 0; centred && row < rows; row++) {
        double weight = response_weight(&model->response, row);
        total += weight;
        centre += weight > 0 ? weight * (x[row] - centre) / total : 0;
    }
    for (size_t row = 0; row < rows; row++) {
        double weight = response_weight(&model->response, row);
        scratch[row] = weight > 0 ? sqrt(weight) * (x[row] - centre) : 0;
    }
    return linalg_norm(scratch, rows, 1);
}

bool backtransform_report(Context *ctx, const Model *model, Result *result) {
    const ModelFrame *frame = model->frame;
    if (!model_require_residuals(ctx, model, "backtransform"))
        return false;
    g_autoptr(Arena) arena = arena_new();
    Undoing undoing = {model, {.name = frame->response.name}, model->response.y};
    if (model->settings.family->support != SUPPORT_PROPORTION && !model->settings.cells) {
        if (!transform_of_response(ctx, arena, model, &undoing.transform))
            return false;
        undoing.observed = undoing.transform.original->numbers;
    }
    double *scratch = arena_array(ctx, arena, double, frame->count);
    if (!scratch ||
        !(result->aligned = table_keep(result->arena, table_on_rows(ctx, frame->source, frame->rows))) ||
        !(undoing.fitted = table_add_numbers(ctx, result->aligned, "fitted")) ||
        !(undoing.residuals = table_add_numbers(ctx, result->aligned, "residuals")) ||
        !parallel_rows(ctx, frame->count, 15, undo_rows, &undoing))
        return false;
    for (size_t row = 0; row < frame->count; row++)
        if (isnan(undoing.fitted[row]))
            return refuse(
                ctx, "row %zu is fitted at %s, which `%s` cannot be for any `%s`; try another transformation",
                (size_t)rows_at(frame->rows, row) + 1, ROUNDED(model->fitted->numbers[row], 4),
                frame->response.name, undoing.transform.name);
    double error = weighted_norm(model, undoing.residuals, false, scratch);
    result_number(result, "r2", 1 - pow(error / weighted_norm(model, undoing.observed, true, scratch), 2));
    result_number(result, "rmse", model->df_residual > 0 ? error / sqrt(model->df_residual) : NAN);
    result_heading(result, "Fit in the units of %s: %s", undoing.transform.name, frame->text);
    result_show_values(result, "R² {r2}; root mean square error {rmse}");
    if (undoing.transform.count)
        result_note(result,
                    "Fitted values are turned back with no correction, so they estimate medians, not means.");
    if (frame->random_count)
        result_note(
            result,
            "The fitted values have each group's blups in them; a new group would be fitted less well.");
    report_doubts(model, result);
    return true;
}
