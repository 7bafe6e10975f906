/* The kinds of plot, and which of them a statement means. */
#include "command/plot/request.h"
#include "model/model.h"
#include "multivar/clustering.h"
#include "multivar/ordination.h"
#include "plot/columns.h"
#include "result/map.h"
#include "stats/counts/counts.h"

static const PlotKind kinds[] = {
    {"scatter", "y ~ x", NULL, "by labels smooth", read_two_columns, plot_scatter},
    {"hist", "x", NULL, "by bins weights", read_one_column, plot_histogram},
    {"box", "y ~ g", NULL, "by labels", read_by_factors, plot_boxes},
    {"bar", "g", NULL, "by weights", read_one_column, plot_bars},
    {"qq", "x", NULL, "by labels", read_one_column, plot_quantiles},
    {"interaction", "y ~ a + b", NULL, "by", read_by_factors, plot_interaction},
    {"binned", "y ~ x", NULL, "by bins level smooth", read_two_columns, plot_binned},
    {"pairs", "[COLUMNS]", NULL, "by", read_pairs},
    {"heatmap", "[COLUMNS]", NULL, "by labels", read_heatmap},
    {"stars", "[COLUMNS]", NULL, "by labels", read_stars},
    {"faces", "[COLUMNS]", NULL, "by labels", read_faces},
    {"scree", "ORDINATION", &ordination_kind, "", read_scree},
    {"residuals", "MODEL", &model_result_kind, "by labels smooth", read_residuals},
    {"qq", "MODEL", &model_result_kind, "by labels", read_residual_quantiles},
    {"influence", "MODEL", &model_result_kind, "by labels", read_influence},
    {"roc", "MODEL", &model_result_kind, "", read_roc},
    {"fit", "MODEL x", &model_result_kind, "by labels interval level bins", read_fit},
    {"partial", "MODEL x", &model_result_kind, "by labels smooth interval level", read_partial},
    {"blups", "MODEL", &model_result_kind, "level", read_blups},
    {"shepard", "SCALING", NULL, "", read_shepard},
    {"dendrogram", "CLUSTERING", &clustering_kind, "by labels", read_dendrogram},
    {"mosaic", "a b", NULL, "weights", read_mosaic_columns},
    {"mosaic", "TABLE", &counts_kind, "", read_mosaic_of_table},
    {"mosaic", "MODEL", &model_result_kind, "", read_mosaic_of_model},
    {"scaling", "RESULT", NULL, "dims by labels", read_scaling},
    {"biplot", "RESULT", NULL, "dims by labels", read_biplot},
};

/* What `plot RESULT` draws. */
static const struct {
    const ResultKind *subject;
    const char *(*kind_for)(const Result *result);
} usual_views[] = {{&clustering_kind, usual_view_of_clustering},
                   {&model_result_kind, usual_view_of_model},
                   {&counts_kind, usual_view_of_table}};

static const PlotKind *const kinds_end = kinds + G_N_ELEMENTS(kinds);

/* Stands in until the columns' types are known. */
static const PlotKind suitable = {.read = read_suitable};

const PlotKind *plot_kind(const char *name, const ResultKind *subject) {
    for (const PlotKind *kind = kinds; kind < kinds_end; kind++)
        if (text_equal(kind->name, name) && kind->subject == subject)
            return kind;
    return NULL;
}

static const PlotKind *first_named(const char *name) {
    for (const PlotKind *kind = kinds; name && kind < kinds_end; kind++)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

const char *plot_kind_name_at(size_t index) {
    for (const PlotKind *kind = kinds; kind < kinds_end; kind++)
        if (first_named(kind->name) == kind && index-- == 0)
            return kind->name;
    return NULL;
}

static bool takes_option(const PlotKind *kind, const char *name) {
    g_auto(GStrv) names = g_strsplit(kind->options, " ", -1);
    return g_strv_contains((const char *const *)names, name);
}

bool request_check_options(const Request *request) {
    const Statement *statement = request->call->statement;
    for (const GivenOption *given = statement->options; given < statement->options + statement->option_count;
         given++) {
        const char *name = given->option->name;
        const char *takers[G_N_ELEMENTS(kinds)];
        size_t count = 0;
        for (const PlotKind *kind = kinds; kind < kinds_end; kind++)
            if (takes_option(kind, name) && first_named(kind->name) == kind)
                takers[count++] = kind->name;
        if (count == 0 || takes_option(request->kind, name))
            continue;
        g_autofree char *list = text_list(takers, count, "`", "and");
        return refuse_at(request->call->ctx, given->span, "`plot %s` takes no `%s`; that is for %s",
                         request->kind->name, name, list);
    }
    return true;
}

bool request_refuse_usage(const Request *request) {
    const PlotKind *kind = request->kind;
    if (!kind->name)
        return refuse(request->call->ctx,
                      "`plot` takes one column or one formula; write `plot x` or `plot y ~ x`");
    return refuse(request->call->ctx, "`plot %s` cannot read these arguments; write it as `plot %s %s`",
                  kind->name, kind->name, kind->usage);
}

bool request_forbid_rows(const Request *request, const char *reason, const char *way_out) {
    const Call *call = request->call;
    return !call_chooses_rows(call) ||
           refuse(call->ctx, "%s, so `if` and `data=` have no place; %s", reason, way_out);
}

static const char *plain_name(const Call *call, size_t argument) {
    const Node *node = argument < call->argument_count ? call->arguments[argument] : NULL;
    return node && node->kind == NODE_NAME && !node->quoted ? node->name : NULL;
}

static bool is_column(const Call *call, const char *name) {
    return name && call->scope.table && table_column(call->scope.table, name);
}

static bool refuse_unknown_kind(const Call *call, const char *name) {
    Suggestion near = {.typed = name};
    for (const PlotKind *kind = kinds; kind < kinds_end; kind++)
        suggestion_offer(&near, kind->name);
    return refuse_at(call->ctx, call->arguments[0]->span, "there is no kind of plot called `%s`%s", name,
                     suggestion_text(&near, "; `help plot` lists them"));
}

const Result *request_result(const Request *request, size_t index) {
    return names_find_result(request->call->scope.names, plain_name(request->call, request->first + index));
}

static const PlotKind *usual_view(const Call *call, const Result *result) {
    if (result->map_count > 0)
        return plot_kind(result->maps->usual == VIEW_BIPLOT ? "biplot" : "scaling", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(usual_views); i++)
        if (usual_views[i].subject == result->kind)
            return plot_kind(usual_views[i].kind_for(result), result->kind);
    const char *name = plain_name(call, 0);
    if (result_find_table(result, "by") && !is_column(call, name))
        return refuse_null_at(call->ctx, call->arguments[0]->span,
                              "`%s` is a stack of results by group, which has no plot; run `%s` on one group "
                              "with `if`, or plot columns of one of its tables with `data=`",
                              name, result->command);
    return refuse_null_at(call->ctx, call->arguments[0]->span,
                          "`%s` is a result of `%s`, which has no plot; %s", name, result->command,
                          is_column(call, name) ? "put it in backticks to mean the column"
                          : result->data        ? arena_printf(call->arena, "try `plot y ~ x, data=%s`", name)
                                                : "plot columns of one of its tables with `data=`");
}

/* Where kinds share a name, what follows it decides: a result, or with nothing, the latest that suits. */
static const PlotKind *kind_for_subject(const Request *request, const PlotKind *named) {
    const Result *result = request_result(request, 0);
    for (const PlotKind *kind = named; kind < kinds_end; kind++)
        if (text_equal(kind->name, named->name) && kind->subject &&
            (result
                 ? result->kind == kind->subject
                 : request_count(request) == 0 && workspace_latest(request->call->workspace, kind->subject)))
            return kind;
    return named;
}

bool request_choose_kind(Request *request) {
    const Call *call = request->call;
    const char *name = plain_name(call, 0);
    bool alone = call->argument_count == 1;
    const Result *result = request_result(request, 0);
    const PlotKind *named = alone && is_column(call, name) ? NULL : first_named(name);
    if (alone && result)
        return (request->kind = usual_view(call, result)) && request_check_options(request);
    if (named) {
        request->first = 1;
        request->kind = kind_for_subject(request, named);
        return request_check_options(request);
    }
    request->kind = &suitable;
    return alone || !name || is_column(call, name) || refuse_unknown_kind(call, name);
}
