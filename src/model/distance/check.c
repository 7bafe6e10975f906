/* What a formula must be for its distance terms to have a meaning. */
#include "model/distance/distance.h"

/* A step of the search costs the cube of their number. */
enum { MOST_COORDINATES = 3000 };

static bool has_main_effect(const Formula *formula, size_t variable) {
    for (size_t t = 0; t < formula->term_count; t++)
        if (formula->terms[t].count == 1 && formula->terms[t].variables[0] == variable)
            return true;
    return false;
}

static bool check_factor(Context *ctx, const ModelFrame *frame, const DistanceTerm *term, size_t position) {
    const Variable *factor = &frame->variables[position];
    if (!variable_is_factor(factor))
        return refuse_at(
            ctx, factor->span,
            "`%s` places the levels of factors, but `%s` is a %s; make it a factor first, with `factor` "
            "or `cut`",
            term->name, factor->name, type_name(factor->columns[0]->type));
    if (!has_main_effect(&frame->formula, position))
        return refuse_at(ctx, factor->span, "`%s` needs the main effect of `%s` beside it; add + %s",
                         term->name, factor->name, factor->name);
    size_t levels = (size_t)factor->columns[0]->levels->count;
    return term->dims < levels ||
           refuse_at(ctx, factor->span,
                     "`%s` has too many dimensions for the %zu levels of `%s`; use at most %zu", term->name,
                     levels, factor->name, levels - 1);
}

static bool is_all_factors(const ModelFrame *frame, Term term) {
    for (size_t i = 0; i < term.count; i++)
        if (!variable_is_factor(&frame->variables[term.variables[i]]))
            return false;
    return true;
}

static bool check_overlap(Context *ctx, const ModelFrame *frame, Term term, Term other) {
    const char *shared[MOST_SETS];
    size_t count = 0;
    for (size_t i = 0; i < term.count; i++)
        for (size_t j = 0; j < other.count; j++)
            if (term.variables[i] == other.variables[j])
                shared[count++] = frame->variables[term.variables[i]].name;
    if (count < 2 || !is_all_factors(frame, other))
        return true;
    g_autoptr(Arena) arena = arena_new();
    return refuse(ctx, "`%s` and `%s` both hold the interaction of `%s` and `%s`; remove one of them%s",
                  term_name(arena, &frame->formula, other), term.distance->name, shared[0], shared[1],
                  other.distance ? "" : ", and write the main effects with + rather than *");
}

bool distance_check(Context *ctx, const ModelFrame *frame, ModelSettings settings) {
    const Formula *formula = &frame->formula;
    if (settings.firth)
        return refuse(ctx, "Firth's method is not defined for distance terms; remove `firth`");
    size_t coordinates = 0;
    for (size_t t = formula_ordinary_count(formula); t < formula->term_count; t++) {
        Term term = formula->terms[t];
        for (size_t i = 0; i < term.count; i++)
            if (!check_factor(ctx, frame, term.distance, term.variables[i]))
                return false;
        for (size_t earlier = 0; earlier < t; earlier++)
            if (!check_overlap(ctx, frame, term, formula->terms[earlier]))
                return false;
        Points points = points_of_term(frame, term);
        if ((coordinates += points_size(&points)) > MOST_COORDINATES)
            return refuse(
                ctx,
                "with `%s` the model has %zu coordinates, and %d is the most; use fewer dimensions, or "
                "merge rare levels",
                term.distance->name, coordinates, MOST_COORDINATES);
    }
    return true;
}
