#include "model/mixed/effects.h"

#include "numeric/decompose.h"

static bool is_intercept_alone(const RandomTerm *term) {
    return term->effects.term_count == 0;
}

static const Design *effects_design(Context *ctx, Arena *arena, const ModelFrame *frame,
                                    const RandomTerm *term) {
    return design_new(ctx, arena, frame_of_effects(arena, frame, term), false);
}

bool effects_columns(Context *ctx, Arena *arena, const EffectTerm *term, const ModelFrame *frame,
                     const double *const **columns) {
    *columns = NULL;
    if (is_intercept_alone(term->written))
        return true;
    const Design *design = effects_design(ctx, arena, frame, term->written);
    double *space = design ? arena_array(ctx, arena, double, term->width * frame->count) : NULL;
    double **each = arena_make(arena, double *, term->width);
    for (size_t j = 0; space && j < term->width; j++)
        each[j] = space + j * frame->count;
    *columns = (const double *const *)each;
    return space && tall_apply_all(ctx, &design->matrix, term->whitening, term->width, each);
}

Table *effects_keys(Context *ctx, Column *const *columns, size_t count) {
    g_autoptr(Table) keys = table_new(columns[0]->length);
    for (size_t i = 0; i < count; i++)
        if (!table_add(ctx, keys, "key", column_ref(columns[i])))
            return NULL;
    return g_steal_pointer(&keys);
}

const char *effects_label(const Groups *groups, size_t group, char between, GString *buffer) {
    g_string_truncate(buffer, 0);
    for (size_t i = 0; i < groups->keys->count; i++) {
        if (i > 0)
            g_string_append_c(buffer, between);
        g_string_append(buffer, value_label(column_value(groups->keys->columns[i], group), &(NumberText){0}));
    }
    return buffer->str;
}

static Span span_of_groups(const ModelFrame *frame, const RandomTerm *term) {
    return frame->extras[random_first_key(term)].span;
}

static bool find_groups(Context *ctx, const Model *model, EffectTerm *term) {
    const RandomTerm *written = term->written;
    const Variable *keys = model->frame->extras + random_first_key(written);
    Column **columns = arena_make(model->arena, Column *, written->key_count);
    for (size_t i = 0; i < written->key_count; i++) {
        if (keys[i].labels)
            return refuse_at(ctx, keys[i].span,
                             "`%s` is several columns, so it cannot name groups; join keys with `:`",
                             keys[i].name);
        columns[i] = keys[i].columns[0];
    }
    const Table *table = table_keep(model->arena, effects_keys(ctx, columns, written->key_count));
    if (!table || !(term->groups = groups_new(ctx, model->arena, table)))
        return false;
    return term->groups->by.count > 1 ||
           refuse_at(
               ctx, keys->span,
               "`%s` has only one group in the rows of the fit, so there is no variance between groups; "
               "leave out `%s`",
               written->group, written->text);
}

static bool check_variables(Context *ctx, const ModelFrame *frame, const RandomTerm *term) {
    for (size_t v = term->first_extra; v < random_first_key(term); v++) {
        const Variable *variable = &frame->extras[v];
        if (text_equal(variable->name, frame->response.name))
            return refuse_at(ctx, variable->span,
                             "`%s` is the response, so it cannot also have a random effect; remove it",
                             variable->name);
        if (variable_is_factor(variable) && variable->columns[0]->levels->count < 2)
            return refuse_at(ctx, variable->span,
                             "`%s` has only one level in the rows of the fit; leave it out of `%s`",
                             variable->name, term->text);
    }
    return true;
}

static bool whiten(Context *ctx, const Model *model, EffectTerm *term) {
    const ModelFrame *frame = model->frame;
    const Design *design = check_variables(ctx, frame, term->written)
                               ? effects_design(ctx, model->arena, frame, term->written)
                               : NULL;
    if (!design)
        return false;
    size_t width = term->width = design->matrix.columns;
    if (width > MOST_EFFECTS)
        return refuse_at(
            ctx, frame->extras[term->written->first_extra].span,
            "`%s` has %zu effects in each group, and %d is the most; for a factor f of many levels, "
            "write (1 | g/f)",
            term->written->text, width, MOST_EFFECTS);
    double *whitening = arena_make(model->arena, double, width *width);
    term->names = design->names;
    term->whitening = whitening;
    whitening[0] = 1;
    if (is_intercept_alone(term->written))
        return true;
    g_autoptr(Arena) scratch = arena_new();
    LeastSquares *lsq = lsq_new(ctx, scratch, &design->matrix);
    if (!lsq || !(lsq->responses.response = arena_array(ctx, scratch, double, frame->count)))
        return false;
    lsq->rough_residuals = true;
    if (!lsq_solve(ctx, lsq))
        return false;
    for (size_t j = 0; j < width; j++)
        if (lsq->aliased[j])
            return refuse_at(
                ctx, frame->extras[term->written->first_extra].span,
                "in `%s`, `%s` is constant, or a combination of the effects before it; leave it out",
                term->written->text, term->names[j]);
    for (size_t at = 0; at < width * width; at++)
        whitening[at] = lsq->root[at] * sqrt((double)frame->count);
    return effects_columns(ctx, model->arena, term, frame, &term->columns);
}

/* A count, or a proportion of several trials, has a variance that its mean fixes, so that any more can be put
 * down to an effect of its own row. */
static bool check_replication(Context *ctx, const Model *model, const EffectTerm *term) {
    const RandomTerm *written = term->written;
    size_t groups = term->groups->by.count;
    Span span = span_of_groups(model->frame, written);
    bool single_trials = model->response.binary && model->settings.family->support == SUPPORT_PROPORTION;
    for (size_t row = 0; single_trials && row < model->frame->count; row++)
        single_trials = response_weight(&model->response, row) <= 1;
    bool fixed = model->settings.family->fixed_scale;
    if (groups >= model->n && (!fixed || single_trials))
        return refuse_at(
            ctx, span,
            "`%s` has as many groups as there are rows (%zu), so its variance cannot be told from "
            "that of the rows; leave out `%s`, or use a column whose values repeat",
            written->group, model->n, written->text);
    return groups * term->width < model->frame->count + fixed ||
           refuse_at(
               ctx, span,
               "`%s` has %zu effects in each of %zu groups, too many for %zu rows; let fewer effects vary",
               written->text, term->width, groups, model->n);
}

static bool same_groups(Context *ctx, Grouping outer, Grouping inner, const Rows *matching, bool *same) {
    *same = outer.count == inner.count;
    mem_auto int32_t *partners = *same ? mem_new0(ctx, int32_t, outer.count) : NULL;
    for (size_t row = 0; partners && *same && row < outer.rows; row++) {
        int32_t *partner = &partners[outer.ids[row]], other = inner.ids[rows_at(matching, row)] + 1;
        *same = *partner == 0 || *partner == other;
        *partner = other;
    }
    return !ctx->error.message;
}

/* The singular values of the whitened columns' mean products are their canonical correlations. */
bool effects_overlap(Context *ctx, const EffectTerm *outer, const EffectTerm *inner, const Rows *matching,
                     size_t *shared) {
    bool same;
    *shared = 0;
    if (!same_groups(ctx, outer->groups->by, inner->groups->by, matching, &same) || !same)
        return !ctx->error.message;
    size_t rows = outer->groups->by.rows;
    double products[MOST_EFFECTS * MOST_EFFECTS] = {0}, correlations[MOST_EFFECTS];
    for (size_t j = 0; j < inner->width; j++)
        for (size_t i = 0; i < outer->width; i++)
            for (size_t row = 0; row < rows; row++)
                products[j * outer->width + i] += effects_value(outer, i, row) *
                                                  effects_value(inner, j, rows_at(matching, row)) /
                                                  (double)rows;
    if (!decompose_singular(ctx, products, outer->width, inner->width, correlations, NULL, NULL))
        return false;
    for (size_t i = 0; i < MIN(outer->width, inner->width); i++)
        *shared += correlations[i] > 1 - 1e-9;
    return true;
}

static bool check_distinct(Context *ctx, const ModelFrame *frame, const EffectTerm *earlier,
                           const EffectTerm *term) {
    size_t shared;
    return effects_overlap(ctx, earlier, term, NULL, &shared) &&
           (shared == 0 ||
            refuse_at(ctx, span_of_groups(frame, term->written),
                      "`%s` and `%s` give the same groups the same effect, so their variances cannot be told "
                      "apart; leave one out%s",
                      earlier->written->text, term->written->text,
                      earlier->width + term->width > 2 ? ", or write a slope alone as (0 + x | g)" : ""));
}

const Effects *effects_new(Context *ctx, const Model *model) {
    const ModelFrame *frame = model->frame;
    EffectTerm *terms = arena_make(model->arena, EffectTerm, frame->random_count);
    for (size_t t = 0; t < frame->random_count; t++) {
        EffectTerm term = {&frame->random[t]};
        if (!find_groups(ctx, model, &term) || !whiten(ctx, model, &term) ||
            !check_replication(ctx, model, &term))
            return NULL;
        for (size_t earlier = 0; earlier < t; earlier++)
            if (!check_distinct(ctx, frame, &terms[earlier], &term))
                return NULL;
        size_t place = t;
        for (; place > 0 && terms[place - 1].groups->by.count < term.groups->by.count; place--)
            terms[place] = terms[place - 1];
        terms[place] = term;
    }
    Effects *effects = arena_make(model->arena, Effects, 1);
    *effects = (Effects){terms, frame->random_count, frame->count};
    for (EffectTerm *term = terms; term < terms + effects->count; term++) {
        term->start = effects->size;
        term->square_start = effects->squares;
        effects->size += term->width * term->groups->by.count;
        effects->squares += term->width * term->width;
        effects->group_squares += term->width * term->width * term->groups->by.count;
        effects->parameters += term->width * (term->width + 1) / 2;
    }
    return effects;
}

void effects_unpack(const Effects *effects, const double *theta, double *squares) {
    EACH_TERM (term, effects)
        for (size_t j = 0; j < term->width; j++)
            for (size_t i = 0; i < term->width; i++)
                *squares++ = i < j ? 0 : *theta++;
}

void effects_pack(const Effects *effects, const double *squares, double *theta) {
    EACH_TERM (term, effects)
        for (size_t j = 0; j < term->width; j++)
            for (size_t i = j; i < term->width; i++)
                *theta++ = squares[term->square_start + j * term->width + i];
}

void effects_scale(const Effects *effects, const double *lambda, Orientation lambda_is, const double *v,
                   double *out) {
    EACH_TERM (term, effects) {
        size_t width = term->width, end = effects_end(term);
        const double *square = lambda + term->square_start;
        for (size_t i = 0; i < width; i++) {
            for (size_t at = term->start; at < end; at += width)
                out[at + i] = square[i * (width + 1)] * v[at + i];
            for (size_t j = lambda_is == PLAIN ? 0 : i + 1; j < (lambda_is == PLAIN ? i : width); j++)
                for (size_t at = term->start; at < end; at += width)
                    out[at + i] += square[MIN(i, j) * width + MAX(i, j)] * v[at + j];
        }
    }
}

void effects_add(const Effects *effects, const double *b, Range rows, double *out) {
    EACH_TERM (term, effects)
        for (size_t j = 0; j < term->width; j++)
            for (size_t row = rows.start; row < rows.end; row++)
                out[row] += effects_value(term, j, row) * b[effects_first(term, row) + j];
}

void effects_add_transposed(const Effects *effects, const double *v, Range rows, double *out) {
    EACH_TERM (term, effects)
        for (size_t j = 0; j < term->width; j++)
            for (size_t row = rows.start; row < rows.end; row++)
                out[effects_first(term, row) + j] += effects_value(term, j, row) * v[row - rows.start];
}

void effects_add_outer(const Effects *effects, double times, const double *a, const double *b,
                       double *squares) {
    EACH_TERM (term, effects)
        for (size_t j = 0; j < term->width; j++)
            for (size_t i = 0; i < term->width; i++) {
                double sum = 0;
                for (size_t at = term->start, end = effects_end(term); at < end; at += term->width)
                    sum += a[at + i] * b[at + j];
                squares[term->square_start + j * term->width + i] += times * sum;
            }
}
