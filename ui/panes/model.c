/* The Model pane: a fit's residuals in brief, its warnings, its coefficients, and its most influential rows.
 */
#include "../errand.h"
#include "fits.h"
#include "intervals.h"
#include "profile.h"

#include "model/influence.h"
#include "render/text.h"
#include "render/text_table.h"
#include "stats/largest.h"

enum { INFLUENTIAL = 5, LINES_FOR_TABLE = 6, RESIDUAL_LINES = 2, MOST_ROWS_FOR_INFLUENCE = 2000000 };

typedef struct {
    const Profile *residuals; /* NULL if there are none */
    const Table *source;
    size_t count;
    struct {
        size_t row; /* in the source */
        double cook, leverage, studentized;
    } cases[INFLUENTIAL];
    const char *instead; /* why no rows are listed; may be NULL */
} Diagnosis;

typedef struct {
    Pane pane;
    Result *fit;
    Result *latest; /* the workspace's, as last heard of */
    char *title;
    int digits;
    Errand *errand;
    const Diagnosis *diagnosis; /* that the page was laid out with */
    Page *page;
    size_t top, first_case_line;
} ModelPane;

static void find_influential(Context *ctx, const Model *model, Diagnosis *diagnosis) {
    if (!model_require_residuals(ctx, model, "diagnose") || !model->gradient || !model->unscaled_root)
        return;
    if (model_lacks(model, NEED_LEVERAGE)) {
        diagnosis->instead = "This kind of model has no leverages. `diagnose` lists the largest residuals.";
        return;
    }
    g_autoptr(Table) cases =
        model->frame->count <= MOST_ROWS_FOR_INFLUENCE ? influence_cases(ctx, model, NULL) : NULL;
    const double *cook = cases ? table_column(cases, "cook")->numbers : NULL;
    g_autoptr(Rows) largest = cook ? largest_rows(ctx, cook, cases->rows, INFLUENTIAL) : NULL;
    if (!largest) {
        diagnosis->instead = "`diagnose` lists the most influential rows.";
        return;
    }
    diagnosis->source = model->frame->source;
    diagnosis->count = largest->count;
    for (size_t i = 0; i < largest->count; i++) {
        Row row = largest->at[i];
        diagnosis->cases[i].row = rows_at(model->frame->rows, row);
        diagnosis->cases[i].cook = cook[row];
        diagnosis->cases[i].leverage = table_column(cases, "leverage")->numbers[row];
        diagnosis->cases[i].studentized = table_column(cases, "studentized")->numbers[row];
    }
}

static void *diagnose(Context *ctx, Arena *arena, const void *input) {
    const Result *fit = input;
    Diagnosis *diagnosis = arena_make(arena, Diagnosis, 1);
    const Column *residuals = fit->aligned ? table_column(fit->aligned, "residuals") : NULL;
    diagnosis->residuals = residuals ? profile_column(ctx, arena, residuals) : NULL;
    if (fit->kind == &model_result_kind)
        find_influential(ctx, fit->object, diagnosis);
    else
        diagnosis->instead = "For influential rows, fit one group at a time, with `if`.";
    return diagnosis;
}

static void let_fit_go(ModelPane *model) {
    g_clear_pointer(&model->errand, errand_drop);
    g_clear_pointer(&model->page, page_free);
    g_clear_pointer(&model->fit, result_unref);
    g_clear_pointer(&model->title, g_free);
    model->diagnosis = NULL;
    model->top = 0;
}

static void clear(Pane *pane) {
    let_fit_go((ModelPane *)pane);
    result_unref(((ModelPane *)pane)->latest);
}

void model_show(Pane *pane, const Result *result, const char *name) {
    ModelPane *model = (ModelPane *)pane;
    const Fit *fit = fits_entry(pane->desk, result, name);
    let_fit_go(model);
    model->fit = result_ref(result);
    model->title = g_strdup(fit->statement ? fit->statement : fit->name ? fit->name : result->command);
}

static bool receive(Pane *pane, const Report *report) {
    ModelPane *model = (ModelPane *)pane;
    const Outcome *outcome = &report->outcome;
    const Snapshot *snapshot = worker_snapshot(pane->worker);
    if (!outcome->result || outcome->depth > 0)
        return false;
    if (model->digits != outcome->digits)
        g_clear_pointer(&model->page, page_free);
    model->digits = outcome->digits;
    bool in_block = snapshot->fit && snapshot->fit != model->latest;
    result_unref(model->latest);
    model->latest = snapshot->fit ? result_ref(snapshot->fit) : NULL;
    if (result_is_model(outcome->result))
        model_show(pane, outcome->result, outcome->name);
    else if (in_block)
        model_show(pane, snapshot->fit, snapshot->fit_name);
    return in_block || result_is_model(outcome->result);
}

/* What tells one fit from the next, as far as there is room. */
static void put_measures(Page *page, const Result *fit, int digits) {
    static const char *const measures[][2] = {{"n", "n"}, {"r2", "R²"}, {"aic", "AIC"}};
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        const Value *value = result_find_value(fit, measures[i][0]);
        if (!value || value_missing(*value))
            continue;
        NumberText buffer;
        const char *text =
            i == 0 ? number_label(&buffer, value->number) : number_rounded(&buffer, value->number, digits);
        if (page->column + 3 + page_measure(page, measures[i][1]) + strlen(text) > page->width)
            return;
        page_printf(page, STYLE_FAINT, "  %s ", measures[i][1]);
        page_put(page, STYLE_PLAIN, text);
    }
}

static void put_residuals(Page *page, const Result *fit, const Profile *residuals, int digits) {
    static const char heading[] = "Residuals";
    if (!residuals || !residuals->known || residuals->present == 0)
        return;
    page_put(page, STYLE_HEADING, heading);
    profile_put_spread(page, residuals, digits);
    page_end_line(page);
    page_spaces(page, strlen(heading) + 2);
    profile_put_histogram(page, residuals);
    page_spaces(page, 2);
    put_measures(page, fit, digits);
    page_end_line(page);
}

static void put_cases(ModelPane *model, const Diagnosis *diagnosis) {
    enum { DIGITS = 3 };
    Page *page = model->page;
    if (diagnosis->instead) {
        page_gap(page);
        page_paragraph(page, STYLE_FAINT, diagnosis->instead, 0);
    }
    if (diagnosis->count == 0)
        return;
    page_gap(page);
    page_put(page, STYLE_COLUMN_NAME, "Cook's D  leverage  studentized  most influential");
    page_end_line(page);
    model->first_case_line = page_line_count(page);
    for (size_t i = 0; i < diagnosis->count; i++) {
        page_printf(page, STYLE_PLAIN, "%8s  %8s  %11s  ", ROUNDED(diagnosis->cases[i].cook, DIGITS),
                    ROUNDED(diagnosis->cases[i].leverage, DIGITS),
                    ROUNDED(diagnosis->cases[i].studentized, DIGITS));
        put_row_name(page, diagnosis->source, diagnosis->cases[i].row);
        page_end_line(page);
    }
}

/* As the fit printed them. */
static void put_other_estimates(Page *page, const Result *fit, int digits) {
    for (const Block *block = fit->blocks; block < fit->blocks + fit->block_count; block++)
        if (block->style.of_estimates) {
            page_gap(page);
            text_table(page, block->table, block->style, digits);
        }
}

/* A smooth has no coefficient to draw. */
static void put_smooths(Page *page, const Result *fit, int digits) {
    const Model *model = fit->kind == &model_result_kind ? fit->object : NULL;
    if (!model || !model->smooths)
        return;
    const Formula *formula = &model->frame->formula;
    page_gap(page);
    page_put(page, STYLE_COLUMN_NAME, "   edf        p  smooth, against no effect");
    page_end_line(page);
    for (size_t t = formula_ordinary_count(formula); t < formula->term_count; t++) {
        const SmoothFit *smooth = model_smooth(model, t);
        page_printf(page, STYLE_PLAIN, "%6s  %7s  ", ROUNDED(smooth->edf, 3),
                    number_p(&(NumberText){0}, smooth->p, digits));
        page_put(page, STYLE_PLAIN, formula->terms[t].smooth->name);
        page_end_line(page);
    }
}

static size_t lay_out(ModelPane *model, size_t width) {
    const Result *fit = model->fit;
    const Table *coefficients = result_find_table(fit, "coefficients");
    if (!model->errand) {
        double numbers = (double)(fit->aligned ? fit->aligned->rows : 0) *
                         (double)(coefficients ? coefficients->rows + 1 : 1);
        model->errand = errand_start(diagnose, result_ref(fit), (GDestroyNotify)result_unref, numbers);
    }
    const Diagnosis *diagnosis = errand_answer(model->errand);
    if (model->page && model->page->width == width && model->diagnosis == diagnosis)
        return page_line_count(model->page);
    page_free(model->page);
    Page *page = model->page = page_new(width, model->pane.options->ascii);
    model->diagnosis = diagnosis;
    put_residuals(page, fit, diagnosis ? diagnosis->residuals : NULL, model->digits);
    text_result(page, fit, (TextOptions){.digits = model->digits, .quiet = true});
    page_gap(page);
    if (coefficients)
        intervals_put(page, coefficients, model->digits);
    put_smooths(page, fit, model->digits);
    put_other_estimates(page, fit, model->digits);
    if (diagnosis)
        put_cases(model, diagnosis);
    return page_line_count(page);
}

/* One line is worth having: the console has the coefficients of a new fit, but not its residuals. */
static Need need(Pane *pane, Rect space) {
    ModelPane *model = (ModelPane *)pane;
    size_t lines = model->fit ? lay_out(model, space.width) : 1;
    return (Need){1, pane->has_keys ? lines : MIN(lines, space.height * 3 / 5)};
}

static size_t case_count(const ModelPane *model) {
    return model->diagnosis ? model->diagnosis->count : 0;
}

/* Which of the influential rows is the chosen one; their count if none is. */
static size_t chosen_case(const ModelPane *model) {
    size_t row = case_count(model) ? desk_chosen_in(model->pane.desk, model->diagnosis->source) : NO_ROW;
    size_t index = 0;
    while (index < case_count(model) && model->diagnosis->cases[index].row != row)
        index++;
    return index;
}

static void draw(Pane *pane, Rect area, Page *caption) {
    ModelPane *model = (ModelPane *)pane;
    if (!model->fit) {
        pane_draw_empty(pane, area, "No model is fitted yet. Try `lm Y ~ X`.");
        return;
    }
    size_t lines = lay_out(model, area.width);
    model->top = MIN(model->top, lines - MIN(lines, area.height));
    if (area.height < LINES_FOR_TABLE && model->top == 0 && !pane->has_keys) /* headings alone say nothing */
        area.height = MIN(area.height, RESIDUAL_LINES);
    draw_page(area, model->page, model->top);
    size_t chosen = chosen_case(model);
    size_t line = model->first_case_line + chosen - model->top;
    if (chosen < case_count(model) && line < area.height)
        draw_highlight((Rect){area.top + line, area.left, 1, area.width});
    page_printf(caption, STYLE_PLAIN, "%s%s",
                model->top + area.height >= lines ? ""
                : pane->has_keys                  ? "(more)  "
                                                  : "(more: F3)  ",
                model->title);
}

static void choose_case(ModelPane *model, size_t index) {
    if (index >= case_count(model))
        return;
    desk_choose(model->pane.desk, model->diagnosis->source, model->diagnosis->cases[index].row);
    model->top = pane_follow(model->top, model->pane.area.height, model->first_case_line + index);
}

static void show_neighbour(ModelPane *model, bool older) {
    GList *link = g_queue_find(&model->pane.desk->fits, fits_entry(model->pane.desk, model->fit, NULL));
    do
        link = older ? link->next : link->prev;
    while (link && !result_is_model(((Fit *)link->data)->result));
    if (link)
        model_show(&model->pane, ((Fit *)link->data)->result, NULL);
    else
        desk_say(model->pane.desk, "There is no %s fit.", older ? "earlier" : "later");
}

static void obey(Pane *pane, Order order) {
    ModelPane *model = (ModelPane *)pane;
    size_t chosen = chosen_case(model);
    if (!model->fit)
        return;
    if (order == GO_LEFT || order == GO_RIGHT)
        show_neighbour(model, order == GO_LEFT);
    else if (order == GO_NEXT)
        choose_case(model, chosen + 1 < case_count(model) ? chosen + 1 : 0);
    else if (order == GO_PREVIOUS)
        choose_case(model, (chosen ? chosen : case_count(model)) - 1);
    else if (order == OFFER_REFIT)
        fits_offer_refit(pane, model->fit, NULL);
    else
        model->top = pane_scroll(model->top, pane->area.height, order);
}

static void click(Pane *pane, size_t line, size_t column) {
    (void)column;
    ModelPane *model = (ModelPane *)pane;
    choose_case(model, model->top + line - model->first_case_line);
}

static void put_hint(Pane *pane, Page *hint) {
    const ModelPane *model = (ModelPane *)pane;
    size_t chosen = chosen_case(model);
    if (chosen == case_count(model))
        return;
    put_row_name(hint, model->diagnosis->source, model->diagnosis->cases[chosen].row);
    page_put(hint, STYLE_PLAIN, " is chosen: F2 shows its values");
}

const PaneType model_pane = {"Model", sizeof(ModelPane),   receive, need, draw, obey, clear,
                             click,   .put_hint = put_hint};
