/* The kinds of plot, and which of them a statement means. A new kind is a row here, and a word in the
 * command's declaration. */
#include "command/plot/request.h"
#include "plot/columns.h"

static const PlotKind kinds[] = {
    {"scatter", "y ~ x", NULL, "by labels smooth", read_two_columns, plot_scatter},
    {"hist", "x", NULL, "by bins weights", read_one_column, plot_histogram},
    {"box", "y ~ g", NULL, "by labels", read_by_factors, plot_boxes},
    {"bar", "g", NULL, "by weights", read_one_column, plot_bars},
    {"qq", "x", NULL, "by labels", read_one_column, plot_quantiles},
    {"interaction", "y ~ a + b", NULL, "by", read_by_factors, plot_interaction},
    {"binned", "y ~ x", NULL, "by bins level smooth", read_two_columns, plot_binned},
};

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

bool request_choose_kind(Request *request) {
    const Call *call = request->call;
    const char *name = plain_name(call, 0);
    bool alone = call->argument_count == 1;
    request->kind = alone && is_column(call, name) ? NULL : first_named(name);
    if (request->kind) {
        request->first = 1;
        return request_check_options(request);
    }
    request->kind = &suitable;
    return alone || !name || is_column(call, name) || refuse_unknown_kind(call, name);
}
