#include "model/tabulate.h"

#include "frame/builder.h"
#include "model/combination.h"
#include "model/ratios.h"
#include "model/report.h"
#include "model/suits.h"

typedef struct {
    const char *text;
    double p;
} Entry;

typedef struct {
    const char *name;
    Entry *entries; /* for each model */
} Line;

/* The lines of one term stay together, whichever model brings them. */
typedef struct {
    Line **lines;
    size_t count;
} Section;

typedef struct {
    Arena *arena;
    size_t model_count;
    TabulateOptions options;
    GHashTable *lines, *sections; /* by name */
    GPtrArray *order;             /* of the sections */
    bool rounded_away;
} Layout;

static Line *line_named(Layout *layout, const char *term, const char *name) {
    Line *line = g_hash_table_lookup(layout->lines, name);
    if (line)
        return line;
    Section *section = g_hash_table_lookup(layout->sections, term);
    if (!section) {
        g_hash_table_insert(layout->sections, (char *)term, section = arena_make(layout->arena, Section, 1));
        g_ptr_array_insert(layout->order, *term ? -1 : 0, section);
    }
    line = *arena_push(layout->arena, section->lines, section->count) = arena_make(layout->arena, Line, 1);
    *line = (Line){name, arena_make(layout->arena, Entry, layout->model_count)};
    g_hash_table_insert(layout->lines, (char *)name, line);
    return line;
}

static const char *fixed(const Layout *layout, double value) {
    value = layout->options.ratios ? exp(value) : value;
    return arena_text(layout->arena, fabs(value) < 1e9
                                         ? number_fixed(&(NumberText){0}, value, layout->options.decimals)
                                         : ROUNDED(value, 3));
}

static Entry entry_of(Layout *layout, const Model *model, size_t coefficient) {
    if (model->aliased[coefficient])
        return (Entry){"aliased", NAN};
    Estimate each = coefficient_estimate(model, coefficient, layout->options.level);
    const char *lower = fixed(layout, each.lower), *upper = fixed(layout, each.upper);
    layout->rounded_away |= each.se > 0 && text_equal(lower, upper);
    return (Entry){arena_printf(layout->arena, "%s (%s, %s)", fixed(layout, each.value), lower, upper),
                   each.p};
}

/* "g[a]", if the term is a factor whose levels are compared with that one; otherwise NULL. */
static const char *reference_of(Arena *arena, const Model *model, size_t t) {
    Term term = model->frame->formula.terms[t];
    const Variable *variable = &model->frame->variables[term.variables[0]];
    const Column *column = variable->columns[0];
    size_t width = model->design->term_starts[t + 1] - model->design->term_starts[t];
    if (term.count > 1 || !variable_is_factor(variable) || column->coding == CODING_SUM ||
        model->settings.sum_to_zero || width == (size_t)column->levels->count)
        return NULL;
    return arena_printf(arena, "%s[%s]", variable->name, levels_text(column->levels, 0));
}

static void add_model(Layout *layout, const Model *model, size_t index) {
    const Formula *formula = &model->frame->formula;
    for (size_t j = 0; j < model_reported(model); j++) {
        size_t t = model->term_of[j];
        const char *term = t == NO_TERM ? "" : term_name(layout->arena, formula, formula->terms[t]);
        const char *reference = t == NO_TERM ? NULL : reference_of(layout->arena, model, t);
        if (reference)
            line_named(layout, term, reference)->entries[index] = (Entry){"reference", NAN};
        line_named(layout, term, model->names[j])->entries[index] = entry_of(layout, model, j);
    }
    for (size_t t = 0; t < formula->term_count; t++) {
        const SmoothFit *smooth = model_smooth(model, t);
        if (!smooth)
            continue;
        const char *name = formula->terms[t].smooth->name,
                   *edf = number_fixed(&(NumberText){0}, smooth->edf, 2);
        line_named(layout, name, name)->entries[index] =
            (Entry){arena_printf(layout->arena, "edf %s", edf), smooth->p};
    }
}

static Table *table_of(Context *ctx, const Layout *layout, const NamedModel *models) {
    g_autoptr(Builder) rows = builder_new(ctx, "term:text");
    for (size_t m = 0; m < layout->model_count; m++) {
        builder_column(rows, models[m].name, TYPE_FACTOR);
        builder_column(rows, arena_printf(layout->arena, "%s_p", models[m].name), TYPE_NUMBER);
    }
    for (size_t s = 0; s < layout->order->len; s++) {
        const Section *section = layout->order->pdata[s];
        for (size_t i = 0; i < section->count; i++) {
            const Entry *entries = section->lines[i]->entries;
            builder_text(rows, section->lines[i]->name);
            for (size_t m = 0; m < layout->model_count; m++) {
                builder_text(rows, entries[m].text);
                builder_numbers(rows, entries[m].text ? entries[m].p : NAN);
            }
        }
    }
    for (int is_aic = 0; is_aic < 2; is_aic++) {
        builder_text(rows, is_aic ? "aic" : "n");
        for (size_t m = 0; m < layout->model_count; m++) {
            const Model *model = models[m].model;
            double n = (double)model->n,
                   aic = information_criteria(model_loglik(model), model->parameters, n).aic;
            builder_text(rows, !is_aic      ? NUMBER(n)
                               : isnan(aic) ? NULL
                                            : number_fixed(&(NumberText){0}, aic, 1));
            builder_numbers(rows, NAN);
        }
    }
    return builder_finish(rows);
}

static void describe_models(const NamedModel *models, size_t count, TabulateOptions options, Result *result) {
    bool comparable = true, one_family = true, may_be_restricted = false;
    for (size_t m = 1; m < count; m++)
        one_family &= models[m].model->settings.family == models[0].model->settings.family;
    for (size_t m = 0; m < count; m++) {
        const Model *model = models[m].model, *first = models[0].model;
        const char *scale = options.ratios ? arena_printf(result->arena, " (%ss)", model_ratio_name(model))
                            : model->settings.link == link_named("identity")
                                ? ""
                                : arena_printf(result->arena, " (%s scale)", model->settings.link->name);
        result_say(result, "%s: %s%s%s%s", models[m].name, model->frame->text,
                   one_family || model->levels ? "" : ", ",
                   one_family || model->levels ? "" : model->settings.family->name, scale);
        may_be_restricted |= model->satterthwaite != NULL;
        comparable &=
            model->n == first->n && text_equal(model->frame->response.name, first->frame->response.name);
        g_autoptr(Result) doubts = result_new(result->command);
        report_doubts(model, doubts);
        for (size_t i = 0; i < doubts->warning_count; i++)
            result_warn(result, doubts->warnings[i].code, "In `%s`: %s", models[m].name,
                        doubts->warnings[i].message);
    }
    if (!comparable)
        result_note(result,
                    "The models differ in their rows or responses, so their AICs cannot be compared.");
    else if (may_be_restricted && count > 1)
        result_note(
            result,
            "An AIC by REML compares only with another that has the same fixed terms; `compare` fits by ML.");
}

bool tabulate_report(Context *ctx, const NamedModel *models, size_t count, TabulateOptions options,
                     Result *result) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) lines = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sections = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GString) headings = g_string_new(NULL);
    Layout layout = {arena, count, options, lines, sections, order};
    for (size_t m = 0; m < count; m++) {
        if (options.ratios &&
            !require_ratios(ctx, models[m].model, arena_printf(arena, "`%s`", models[m].name)))
            return false;
        add_model(&layout, models[m].model, m);
        g_string_append_printf(headings, "%s_p=p,", models[m].name);
    }
    result_heading(result, "%s, with %s%% intervals", options.ratios ? "Ratios" : "Estimates",
                   NUMBER(100 * options.level));
    describe_models(models, count, options, result);
    if (layout.rounded_away)
        result_note(
            result,
            "An interval is lost in rounding; raise `digits=`, or put its predictor in larger units.");
    return result_show_table(result, "models", table_of(ctx, &layout, models),
                             (TableStyle){.headings = headings->str});
}
