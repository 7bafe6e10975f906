#include "command/session/block.h"
#include "frame/builder.h"

typedef struct {
    Builder *rows;
    double points, out_of;
    size_t count;
} MarkSheet;

/* As a sink it also hears the awards inside a `for` or a `run`. */
static void enter_award(void *data, const Outcome *outcome) {
    MarkSheet *sheet = data;
    const Result *award = outcome->result;
    if (!text_equal(award->command, "award"))
        return;
    double points = result_find_value(award, "points")->number;
    double out_of = result_find_value(award, "out_of")->number;
    builder_text(sheet->rows, result_find_value(award, "question")->text);
    builder_numbers(sheet->rows, points, out_of);
    builder_text(sheet->rows, result_find_value(award, "remark")->text);
    sheet->points += points;
    sheet->out_of += out_of;
    sheet->count++;
}

/* A step that prepares for an award may fail for want of an answer; the name that it would have set
 * is then missing, lest an award find something else under it. One that holds awards may not, as the total
 * would be short. */
static bool run_step(Runner runner, const Statement *statement, Result *sheet) {
    Workspace *under = runner.workspace;
    g_auto(Workspace) layer = workspace_layer(under);
    runner.workspace = &layer;
    g_autoptr(Result) result = runner_run_inner(&runner, statement);
    under->writes |= layer.writes;
    if (result) {
        workspace_commit(&layer, "", 0);
        return true;
    }
    const Command *command = statement->command;
    if (text_equal(command->name, "award") || command->body == BODY_STATEMENTS ||
        text_equal(command->name, "run"))
        return false;
    const Node *name = text_equal(command->name, "scalar") ? statement->arguments[0] : statement->name;
    if (name && name->kind == NODE_NAME)
        names_set_scalar(&under->names, name->name, value_number(NAN), false);
    result_say(sheet, "Line %zu of the marking failed: %s.", statement->line, runner.ctx->error.message);
    return context_recover(runner.ctx);
}

static bool run_mark(Call *call) {
    g_autoptr(Builder) rows = builder_new(call->ctx, "question:text points out_of remark:text");
    MarkSheet sheet = {rows};
    g_auto(Workspace) layer = workspace_layer(call->workspace);
    Runner runner = block_runner(call);
    runner.workspace = &layer;
    runner.sink = &(Sink){.finished = enter_award, .data = &sheet};
    runner.in_loop = true;
    for (size_t i = 0; i < call->statement->body_count; i++)
        if (!run_step(runner, call->statement->body[i], call->result))
            return false;
    call->workspace->writes |= layer.writes; /* its names go with the layer, but a file stays */
    if (sheet.count == 0)
        return refuse(call->ctx,
                      "this `mark` awards nothing; give it lines such as award m$n == 50, points=2");
    result_number(call->result, "points", sheet.points);
    result_number(call->result, "out_of", sheet.out_of);
    if (!result_show_table(call->result, "marks", builder_finish(rows),
                           (TableStyle){.headings = "out_of=out of", .most_rows = SIZE_MAX}))
        return false;
    result_say(call->result, "Total: %s of %s", ROUNDED(sheet.points, 6), ROUNDED(sheet.out_of, 6));
    return true;
}

const Command mark_command = {
    .name = "mark",
    .summary = "add up the points of each `award` up to `end`",
    .body = BODY_STATEMENTS,
    .run = run_mark,
};
