#include "model/gee/gee.h"
#include "command/model/family.h"
#include "command/model/models.h"

static bool read_matrix(const Call *call, GeeSettings *settings) {
    const Node *list = option_node(call, "matrix");
    if (!list)
        return settings->form != WORKING_FIXED ||
               refuse_at(call->ctx, option_span(call, "correlation"),
                         "correlation=fixed needs its `matrix`; add one such as matrix=[[1, 0.5], [0.5, 1]]");
    if (settings->form != WORKING_FIXED)
        return refuse_at(call->ctx, list->span,
                         "`matrix` is a fixed working correlation; add correlation=fixed");
    if (list->kind != NODE_LIST || list->count == 0 || list->children[0]->kind != NODE_LIST)
        return refuse_at(call->ctx, list->span,
                         "`matrix` is a list of rows; write it as [[1, 0.5], [0.5, 1]]");
    size_t size = settings->size = list->count;
    double *matrix = arena_array(call->ctx, call->result->arena, double, size *size);
    for (size_t i = 0; matrix && i < size; i++) {
        const Column *row = eval_number_list(&call->scope, list->children[i], "matrix");
        if (!row)
            return false;
        if (row->length != size)
            return refuse_at(call->ctx, list->children[i]->span,
                             "`matrix` has %zu row%s, but row %zu has %zu number%s; make it square", size,
                             text_plural(size), i + 1, row->length, text_plural(row->length));
        for (size_t j = 0; j < size; j++)
            matrix[j * size + i] = row->numbers[j];
    }
    return (settings->matrix = matrix);
}

static bool run(Call *call) {
    const Node *id = option_node(call, "id"), *time = option_node(call, "time"),
               *by = option_node(call, "by");
    if (!id)
        return refuse(
            call->ctx,
            "`gee` needs to know which rows belong together; name their subject or site with `id=`");
    GeeSettings *own = arena_make(call->result->arena, GeeSettings, 1);
    own->form = (WorkingForm)option_choice(call, "correlation");
    ModelSettings settings = {.clustered = true, .own = own};
    if (!call_family(call, &settings) || !read_matrix(call, own))
        return false;
    FrameRequest request = {
        .formula = call->arguments[0],
        .weights = option_node(call, "weights"),
        .not_in_dot = node_new(call->arena, NODE_LIST, id->span, (const Node *[]){id, by}, by ? 2 : 1),
        .extras = (const Node *[]){id, time},
        .extra_count = time ? 2 : 1};
    ModelFrame *frame = frame_new(&call->scope, call->result->arena, request);
    return frame && call_fit_frame(call, &gee_kind, frame, settings);
}

static const Option options[] = {
    {"id", OPTION_EXPRESSION, .summary = "the cluster that each row belongs to"},
    {"time", OPTION_EXPRESSION, .summary = "each row's time, or place in its cluster"},
    {"correlation", OPTION_WORD, "the working correlation within a cluster", .names = working_form_name},
    {"matrix", OPTION_EXPRESSION, .summary = "for correlation=fixed: a row for each time"},
    FAMILY_OPTIONS,
    {0},
};

const Command gee_command = {
    .name = "gee",
    .usage = "y ~ TERMS",
    .summary = "fit a population-average model to clustered or repeated measures",
    .syntax = SYNTAX_EXPRESSIONS,
    .fewest = 1,
    .most = 1,
    .traits = READS_ROWS | EACH_GROUP | WEIGHTED | INTERVALS,
    .takes = TAKES_COLUMNS,
    .options = options,
    .run = run,
};
