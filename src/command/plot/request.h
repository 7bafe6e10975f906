/* A `plot` statement, as the reader of one kind of plot sees it. */
#pragma once

#include "command/call.h"
#include "model/model.h"
#include "plot/plot.h"

typedef struct PlotKind PlotKind;

typedef struct {
    Call *call;
    const PlotKind *kind;
    size_t first; /* of the arguments, after the kind's name */
    Plot plot;
} Request;

struct PlotKind {
    const char *name;
    const char *usage;         /* of its arguments */
    const ResultKind *subject; /* NULL if it is made from columns, or from any result with a map */
    const char *options;       /* that it takes, beyond those that all do: "bins smooth" */
    bool (*read)(Request *request);
    bool (*draw)(Plot *plot, Cases cases); /* for readers that serve several kinds */
};

static inline size_t request_count(const Request *request) {
    return request->call->argument_count - request->first;
}

static inline const Node *request_argument(const Request *request, size_t index) {
    return request->call->arguments[request->first + index];
}

/* The result that an argument names, or NULL. */
const Result *request_result(const Request *request, size_t index);

/* Refuses the arguments, showing how the kind is written. */
bool request_refuse_usage(const Request *request);

/* Refuses an option that was given, and means nothing for this kind. */
bool request_check_options(const Request *request);

/* Refuses `if` and `data=`, for a subject that has its own rows. */
bool request_forbid_rows(const Request *request, const char *reason, const char *way_out);

/* The names of the kinds, each once; NULL past the last. */
const char *plot_kind_name_at(size_t index);

/* Sets the request's kind, from its first argument or from what that names. */
bool request_choose_kind(Request *request);

/* NULL if there is none of that name for that subject. */
const PlotKind *plot_kind(const char *name, const ResultKind *subject);

/* Cases on the scope's rows, with their `by=` and `labels=`. */
bool request_cases(Request *request, const Scope *scope, Cases *cases);

/* Adds their `weights=`, which are counts. */
bool request_weights(Request *request, Cases *cases);

/* The model that is named first or, if only `others` arguments are left, the latest; and its own rows. */
const Model *request_model(Request *request, size_t others, Cases *cases);

/* The readers of columns: `x`; `y ~ x`; `y`, `y ~ a` or `y ~ a + b`; and either of the first two, drawn as
 * suits their types. */
bool read_one_column(Request *request);
bool read_two_columns(Request *request);
bool read_by_factors(Request *request);
bool read_suitable(Request *request);

/* The readers of many columns. */
bool read_pairs(Request *request);
bool read_heatmap(Request *request);
bool read_stars(Request *request);
bool read_faces(Request *request);

bool read_scree(Request *request);

/* The readers of what is made from dissimilarities. */
bool read_shepard(Request *request);
bool read_dendrogram(Request *request);
const char *usual_view_of_clustering(const Result *result);

/* The readers of models, and the kind that `plot m` draws. */
bool read_residuals(Request *request);
bool read_residual_quantiles(Request *request);
bool read_influence(Request *request);
bool read_roc(Request *request);
bool read_fit(Request *request);
bool read_partial(Request *request);
bool read_blups(Request *request);
const char *usual_view_of_model(const Result *result);

/* The readers of mosaics, and the kind that `plot t` draws. */
bool read_mosaic_columns(Request *request);
bool read_mosaic_of_table(Request *request);
bool read_mosaic_of_model(Request *request);
const char *usual_view_of_table(const Result *result);

/* The readers of any result that offers a map. */
bool read_scaling(Request *request);
bool read_biplot(Request *request);

/* To the file that the option `file` names, in the format of its extension. */
bool write_figure(const Call *call, const Figure *figure);
