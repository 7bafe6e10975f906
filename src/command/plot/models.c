/* Reads the model that a plot shows, and the predictor that it is shown against. */
#include "plot/models.h"
#include "command/plot/request.h"
#include "model/report.h"
#include "plot/mosaic.h"

static const Result *read_any_fit(Request *request, size_t others, Cases *cases) {
    Call *call = request->call;
    size_t count = request_count(request);
    if (count > others + 1) {
        request_refuse_usage(request);
        return NULL;
    }
    bool named = count > others || (count > 0 && request_result(request, 0));
    const Result *result = call_result(call, named ? request->first++ : SIZE_MAX, &model_result_kind, NULL);
    if (!result)
        return NULL;
    if (!request_forbid_rows(request, "a model is plotted at its own rows", "fit it again on those rows"))
        return NULL;
    const Model *model = result->object;

    arena_own(request->plot.arena, result_ref(result), result_unref);
    report_doubts(model, call->result);
    Scope scope = scope_on(&call->scope, model->frame->source, model->frame->rows);
    return request_cases(request, &scope, cases) ? result : NULL;
}

static const Model *read_any_model(Request *request, size_t others, Cases *cases) {
    const Result *fit = read_any_fit(request, others, cases);
    return fit ? fit->object : NULL;
}

const Model *request_model(Request *request, size_t others, Cases *cases) {
    const Model *model = read_any_model(request, others, cases);
    const char *view = arena_printf(request->call->arena, "plot %s", request->kind->name);
    return model && model_require_residuals(request->call->ctx, model, view) ? model : NULL;
}

/* One of the columns that the model reads, or with `or_variable` an expression that is in its formula. */
static bool read_predictor(Request *request, const Model *model, bool or_variable, Variate *x) {
    Call *call = request->call;
    const ModelFrame *frame = model->frame;
    g_autoptr(GPtrArray) inputs = frame_inputs(frame);
    g_autofree char *list = text_list((const char *const *)inputs->pdata, inputs->len, "`", "or");
    const Node *node = request_count(request) ? request_argument(request, 0) : NULL;
    if (inputs->len == 0)
        return refuse(call->ctx, "the model has no predictor to plot against; try `plot residuals`");
    if (!node && inputs->len > 1)
        return refuse(call->ctx,
                      "the model has several predictors; name %s after it, as in `plot %s MODEL %s`", list,
                      request->kind->name, (const char *)inputs->pdata[0]);
    const char *name = node ? node_text(call->arena, node) : inputs->pdata[0];
    Suggestion near = {.typed = name};
    for (size_t i = 0; i < inputs->len; i++) {
        if (text_equal(inputs->pdata[i], name)) {
            Column *column = column_take(call->ctx, table_column(frame->source, name), frame->rows);
            *x = (Variate){name, column_keep(request->plot.arena, column)};
            return column;
        }
        suggestion_offer(&near, inputs->pdata[i]);
    }
    for (size_t v = 0; or_variable && v < frame->formula.variable_count; v++)
        if (text_equal(frame->variables[v].name, name) && frame->variables[v].width == 1) {
            *x = (Variate){name, frame->variables[v].columns[0]};
            return true;
        }
    for (size_t t = 0; or_variable && t < frame->formula.term_count; t++) {
        Term term = frame->formula.terms[t];
        if (term.smooth && text_equal(term.smooth->predictor, name)) {
            *x = (Variate){name, frame->variables[term.variables[0]].columns[0]};
            return true;
        }
    }
    return refuse_at(call->ctx, node ? node->span : NO_SPAN, "the model has no predictor `%s`%s", name,
                     suggestion_text(&near, arena_printf(call->arena, "; choose %s", list)));
}

static bool show(Request *request, bool (*view)(Plot *, const Model *, Cases)) {
    Cases cases = {0};
    const Model *model = request_model(request, 0, &cases);
    return model && view(&request->plot, model, cases);
}

bool read_residuals(Request *request) {
    return show(request, plot_residuals);
}

bool read_residual_quantiles(Request *request) {
    return show(request, plot_residual_quantiles);
}

bool read_influence(Request *request) {
    return show(request, plot_influence);
}

bool read_roc(Request *request) {
    return show(request, plot_roc);
}

bool read_fit(Request *request) {
    Cases cases = {0};
    const Model *model = read_any_model(request, 1, &cases);
    FitInterval interval = (FitInterval)option_choice(request->call, "interval");
    return model && read_predictor(request, model, false, &cases.x) &&
           plot_fit(&request->plot, &request->call->scope, model, cases, interval);
}

bool read_partial(Request *request) {
    Cases cases = {0};
    const Model *model = request_model(request, 1, &cases);
    FitInterval interval = option_given(request->call, "interval") || (model && model->smooths)
                               ? (FitInterval)option_choice(request->call, "interval")
                               : INTERVAL_NONE;
    return model && read_predictor(request, model, true, &cases.x) &&
           plot_partial(&request->plot, model, cases, interval);
}

bool read_blups(Request *request) {
    const Result *fit = read_any_fit(request, 0, &(Cases){0});
    if (!fit)
        return false;
    const Model *model = fit->object;
    return model->kind->blups
               ? plot_blups(&request->plot, model)
               : refuse(request->call->ctx,
                        "`plot blups` draws random effects, and this model has none; fit one with `mixed`");
}

/* The residuals of a yes-or-no response are two stripes that show little. */
const char *usual_view_of_model(const Result *result) {
    const Model *model = result->object;
    if (model_suits_mosaic(model))
        return "mosaic";
    if (model->levels)
        return "fit";
    if (model->kind->blups)
        return "blups";
    bool binary = model->response.binary && model->settings.family->support == SUPPORT_PROPORTION;
    g_autoptr(GPtrArray) inputs = frame_inputs(model->frame);
    return inputs->len == 1 && (binary || model->smooths) ? "fit" : binary ? "roc" : "residuals";
}
