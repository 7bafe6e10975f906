#include "command/plot/request.h"

static bool read_limits(const Call *call, const char *name, AxisWish *wish) {
    const Node *node = option_node(call, name);
    if (!node)
        return true;
    const Column *ends = eval_list(&call->scope, node);
    if (!ends)
        return false;
    Extent limits = {NAN, NAN};
    if (ends->length == 2 && ends->type != TYPE_FACTOR)
        limits = (Extent){ends->numbers[0], ends->numbers[1]};
    if (!(limits.low < limits.high) || isinf(limits.low) || isinf(limits.high))
        return refuse_at(call->ctx, node->span,
                         "`%s` needs two finite numbers or dates, the lower first, as in `%s=[0, 10]`", name,
                         name);
    if (wish->log && limits.low <= 0)
        return refuse_at(call->ctx, node->span, "a log scale cannot reach %s; start `%s` above 0",
                         NUMBER(limits.low), name);
    wish->limited = true;
    wish->limits = limits;
    return true;
}

static bool read_options(Call *call, Plot *plot) {
    Arena *arena = call->result->arena;
    const char *log = option_given(call, "log") ? option_text(call, "log") : "";
    *plot = (Plot){.ctx = call->ctx,
                   .result = call->result,
                   .arena = arena,
                   .scratch = call->arena,
                   .figure = arena_make(arena, Figure, 1),
                   .x = {option_text(call, "xlabel"), strchr(log, 'x')},
                   .y = {option_text(call, "ylabel"), strchr(log, 'y')},
                   .smooth = option_given(call, "smooth") ? SMOOTH_LINE + option_choice(call, "smooth")
                                                          : SMOOTH_NONE,
                   .bins = (size_t)option_number(call, "bins"),
                   .level = option_number(call, "level"),
                   .label_all = option_given(call, "labels")};
    plot->figure->width = (size_t)option_number(call, "width");
    plot->figure->height = (size_t)option_number(call, "height");
    return read_limits(call, "xlim", &plot->x) && read_limits(call, "ylim", &plot->y);
}

static bool run(Call *call) {
    Request request = {call};
    if (!request_choose_kind(&request) || !read_options(call, &request.plot) || !request.kind->read(&request))
        return false;
    Figure *figure = request.plot.figure;
    const char *title = option_text(call, "title");
    if (title)
        figure->title = *title ? arena_text(request.plot.arena, title) : NULL;
    result_add_block(call->result, (Block){BLOCK_FIGURE, .figure = figure});
    return !option_given(call, "file") || write_figure(call, figure);
}

static const Option options[] = {
    {"by", OPTION_COLUMNS, .summary = "a marker and colour for each group"},
    {"labels", OPTION_EXPRESSION, .summary = "write this beside each point"},
    {"smooth", OPTION_WORD, "a line or a curve through the points", .words = "line|loess"},
    {"bins", OPTION_WHOLE, "how many bins", .low = 1, .high = 1000},
    {"interval", OPTION_WORD, "the band round a fitted curve", .words = "confidence|prediction|none"},
    {"weights", OPTION_EXPRESSION, .summary = "what each row counts for, in `bar`, `hist` and `mosaic`"},
    {"dims", OPTION_EXPRESSION, .summary = "the dimensions of a map, as [1, 3]"},
    {"title", OPTION_TEXT, .summary = "a line above the plot"},
    {"xlabel", OPTION_TEXT, .summary = "the name of the x axis"},
    {"ylabel", OPTION_TEXT, .summary = "the name of the y axis"},
    {"xlim", OPTION_EXPRESSION, .summary = "the ends of the x axis, as [0, 10]"},
    {"ylim", OPTION_EXPRESSION, .summary = "the ends of the y axis"},
    {"log", OPTION_WORD, "the axes that are logarithmic", .words = "x|y|xy"},
    {"file", OPTION_FILE, .summary = "also write it as .svg, .png, .pdf or .txt"},
    {"replace", OPTION_FLAG, .summary = "write over that file if it exists"},
    {"width", OPTION_WHOLE, "in characters", .low = 10, .high = 1000},
    {"height", OPTION_WHOLE, "in lines", .low = 3, .high = 1000},
    {0},
};

const Command plot_command = {
    .name = "plot",
    .usage = "[KIND] ARGUMENTS",
    .summary = "draw columns, or a view of a result",
    .syntax = SYNTAX_COLUMNS,
    .fewest = 1,
    .most = MANY,
    .traits = READS_ROWS | TABLE_OPTIONAL | INTERVALS,
    .takes = TAKES_COLUMNS | TAKES_RESULTS,
    .names = plot_kind_name_at,
    .options = options,
    .run = run,
};
