/* The Model pane: the latest fit's residuals in brief, its coefficients, and its warnings. */
#include "pane.h"

#include "numeric/grouped.h"
#include "render/text.h"
#include "render/text_table.h"

enum { QUARTILES = 5, LINES_FOR_TABLE = 5 };

typedef struct {
    Pane pane;
    Result *fit;
    char *statement;
    int digits;
    bool summarised;
    double quartiles[QUARTILES]; /* of the residuals; NaN if there are none */
    Page *page;
    size_t top;
} ModelPane;

static void clear(Pane *pane) {
    ModelPane *model = (ModelPane *)pane;
    result_unref(model->fit);
    g_free(model->statement);
    page_free(model->page);
}

static bool receive(Pane *pane, const Report *report) {
    ModelPane *model = (ModelPane *)pane;
    const Snapshot *snapshot = worker_snapshot(pane->worker);
    if (!snapshot->fit || snapshot->fit == model->fit)
        return false;
    clear(pane);
    /* A fit made inside a block has no statement of its own here. */
    const char *statement = snapshot->fit == report->outcome.result ? report->outcome.text
                            : snapshot->fit_name                    ? snapshot->fit_name
                                                                    : snapshot->fit->command;
    *model = (ModelPane){*pane, result_ref(snapshot->fit), g_strdup(statement), report->outcome.digits};
    return true;
}

static void summarise_residuals(ModelPane *model) {
    static const double probabilities[QUARTILES] = {0, 0.25, 0.5, 0.75, 1};
    const Column *residuals = model->fit->aligned ? table_column(model->fit->aligned, "residuals") : NULL;
    g_autofree double *present = residuals ? g_try_new(double, residuals->length) : NULL;
    size_t count = 0;
    for (size_t row = 0; present && row < residuals->length; row++)
        if (!isnan(residuals->numbers[row]))
            present[count++] = residuals->numbers[row];
    model->quartiles[0] = NAN;
    if (count > 0)
        quantiles_in_place(present, count, probabilities, QUARTILES, model->quartiles);
    model->summarised = true;
}

static void put_residuals(Page *page, const ModelPane *model) {
    static const char *const names[QUARTILES] = {"min", "q1", "median", "q3", "max"};
    if (isnan(model->quartiles[0]))
        return;
    page_put(page, STYLE_HEADING, "Residuals");
    for (size_t i = 0; i < QUARTILES; i++) {
        NumberText number;
        number_rounded(&number, model->quartiles[i], model->digits);
        if (page->column + 3 + strlen(names[i]) + strlen(number.text) > page->width)
            page_end_line(page);
        page_printf(page, STYLE_FAINT, "  %s ", names[i]);
        page_put(page, STYLE_PLAIN, number.text);
    }
    page_end_line(page);
}

/* In the style that the fit gave them. */
static void put_coefficients(Page *page, const ModelPane *model) {
    const Table *table = result_find_table(model->fit, "coefficients");
    TableStyle style = {.own_units = true};
    for (size_t i = 0; i < model->fit->block_count; i++)
        if (model->fit->blocks[i].table == table)
            style = model->fit->blocks[i].style;
    style.most_rows = 1000;
    if (table)
        text_table(page, table, style, model->digits);
}

static size_t lay_out(ModelPane *model, size_t width) {
    if (!model->summarised)
        summarise_residuals(model);
    if (!model->page || model->page->width != width) {
        page_free(model->page);
        model->page = page_new(width, model->pane.options->ascii);
        put_residuals(model->page, model);
        page_gap(model->page);
        put_coefficients(model->page, model);
        if (model->fit->warning_count)
            page_gap(model->page);
        text_result(model->page, model->fit, (TextOptions){.digits = model->digits, .quiet = true});
    }
    return page_line_count(model->page);
}

/* One line is worth having: the console has the coefficients of a new fit, but not its residuals. */
static Need need(Pane *pane, Rect space) {
    ModelPane *model = (ModelPane *)pane;
    size_t lines = model->fit ? lay_out(model, space.width) : 1;
    return (Need){1, MIN(lines, space.height * 3 / 5)};
}

static void draw(Pane *pane, Rect area, Page *caption) {
    ModelPane *model = (ModelPane *)pane;
    if (!model->fit) {
        pane_draw_empty(pane, area, "No model is fitted yet. Try `lm Y ~ X`.");
        return;
    }
    size_t lines = lay_out(model, area.width);
    model->top = MIN(model->top, lines - MIN(lines, area.height));
    if (area.height < LINES_FOR_TABLE && model->top == 0) /* headings with no row under them say nothing */
        area.height = MIN(area.height, 2);
    draw_page(area, model->page, model->top);
    page_printf(caption, STYLE_PLAIN, "%s%s", model->top + area.height < lines ? "(more: F3)  " : "",
                model->statement);
}

static void go(Pane *pane, Motion motion) {
    ModelPane *model = (ModelPane *)pane;
    model->top = pane_scroll(model->top, pane->area.height, motion);
}

const PaneType model_pane = {"Model", sizeof(ModelPane), receive, need, draw, go, clear};
