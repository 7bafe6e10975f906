/* Predictions for the groups of a mixed model. The error of x·β + z·b has two independent parts (Henderson
 * 1975): that of b were β known, and that of β, which b partly makes up for. */
#include "lang/eval.h"
#include "model/mixed/mixed.h"
#include "model/mixed/system.h"

#include <string.h>

/* One term on the new rows. */
typedef struct {
    const EffectTerm *fitted;
    const double *const *columns;
    int32_t *ids; /* of the fitted groups, or NO_LEVEL */
} NewTerm;

typedef struct {
    const Model *model;
    const Mixed *mixed;
    Arena *arena;
    size_t rows;
    const TallMatrix *design;
    NewTerm *terms;
    System *system;
    const double *root; /* expanded */
    double *shifts;     /* how the blups fall as the coefficients move along each column of their root */
    GroupParts *out;
} Prediction;

static double new_value(const NewTerm *term, size_t column, size_t row) {
    return term->columns ? term->columns[column][row] : 1;
}

static size_t new_first(const NewTerm *term, size_t row) {
    return term->fitted->start + (size_t)term->ids[row] * term->fitted->width;
}

/* Leaves `*groups` NULL where the table lacks a column for the keys. */
static bool read_groups(const Scope *scope, const ModelFrame *fitted, const RandomTerm *term,
                        const Groups **groups) {
    g_autoptr(GPtrArray) inputs = frame_group_inputs(fitted, term);
    for (size_t i = 0; i < inputs->len; i++)
        if (!table_column(scope->table, inputs->pdata[i]))
            return true;
    if (inputs->len == 0 && (scope->table != fitted->source || scope->rows || fitted->rows))
        return true; /* the groups come from row numbers, which are not those of the fit */
    Column **columns = arena_make(scope->arena, Column *, term->key_count);
    for (size_t i = 0; i < term->key_count; i++)
        if (!(columns[i] = eval_column(scope, fitted->extras[random_first_key(term) + i].parts[0])))
            return false;
    const Table *keys = table_keep(scope->arena, effects_keys(scope->ctx, columns, term->key_count));
    return keys && (*groups = groups_new(scope->ctx, scope->arena, keys));
}

/* Groups are matched by their labels, so that 7 is "7". */
static bool match_groups(Context *ctx, const Groups *groups, NewTerm *term) {
    g_autoptr(Levels) known = levels_new();
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t group = 0; group < term->fitted->groups->by.count; group++)
        if (levels_add(ctx, known, effects_label(term->fitted->groups, group, '\x1f', label)) == NO_LEVEL)
            return false;
    mem_auto int32_t *matches = mem_new(ctx, int32_t, groups->by.count);
    for (size_t group = 0; matches && group < groups->by.count; group++)
        matches[group] = levels_find(known, effects_label(groups, group, '\x1f', label));
    for (size_t row = 0; matches && row < groups->by.rows; row++)
        term->ids[row] = groups->by.ids[row] < 0 ? NO_LEVEL : matches[groups->by.ids[row]];
    return matches;
}

static bool read_term(const Scope *scope, const Prediction *prediction, const ModelFrame *frame, bool typical,
                      NewTerm *term) {
    const Groups *groups = NULL;
    if (!(term->ids = arena_array(scope->ctx, scope->arena, int32_t, frame->count)))
        return false;
    for (size_t row = 0; row < frame->count; row++)
        term->ids[row] = NO_LEVEL;
    return effects_columns(scope->ctx, scope->arena, term->fitted, frame, &term->columns) &&
           (typical || read_groups(scope, prediction->model->frame, term->fitted->written, &groups)) &&
           (!groups || match_groups(scope->ctx, groups, term));
}

/* Λᵀz for a row. */
static void scale_row(const Prediction *prediction, const NewTerm *term, size_t row, double *out) {
    size_t width = term->fitted->width;
    const double *lambda = prediction->mixed->lambda + term->fitted->square_start;
    for (size_t j = 0; j < width; j++) {
        out[j] = 0;
        for (size_t i = j; i < width; i++)
            out[j] += lambda[j * width + i] * new_value(term, i, row);
    }
}

static void add_blups(const Prediction *prediction) {
    GroupParts *out = prediction->out;
    for (size_t row = 0; row < prediction->rows; row++) {
        bool known = false;
        for (const NewTerm *term = prediction->terms;
             term < prediction->terms + prediction->mixed->effects->count; term++) {
            double scaled[MOST_EFFECTS];
            scale_row(prediction, term, row, scaled);
            known |= term->ids[row] != NO_LEVEL;
            for (size_t j = 0; j < term->fitted->width; j++)
                if (term->ids[row] == NO_LEVEL)
                    out->unknown[row] += pow(scaled[j] * prediction->model->scale, 2);
                else
                    out->linear[row] +=
                        new_value(term, j, row) * prediction->mixed->blups[new_first(term, row) + j];
        }
        out->known += known;
    }
}

/* A fit does not keep its factor, which is large and may serve only one thread. */
static bool factorise_again(Context *ctx, Prediction *prediction) {
    const Model *model = prediction->model;
    const Effects *effects = prediction->mixed->effects;
    System *system = prediction->system = system_new(ctx, prediction->arena, effects);
    mem_auto double *weights = system ? mem_new(ctx, double, MAX(effects->rows, effects->size)) : NULL;
    if (!weights ||
        !(prediction->shifts = arena_array(ctx, prediction->arena, double, effects->size * model->rank)))
        return false;
    for (size_t row = 0; row < effects->rows; row++)
        weights[row] = model_case(model, row).weight;
    memcpy(system->lambda, prediction->mixed->lambda, effects->squares * sizeof(double));
    system_weigh(system, weights);
    double log_determinant, *spare = weights;
    if (!mixed_cross(ctx, model, model->root, weights, NULL, prediction->shifts, NULL) ||
        !system_factorise(ctx, system, &log_determinant))
        return false;
    if (isnan(log_determinant))
        return refuse(
            ctx,
            "the variances of this fit are too far apart to predict for its groups; leave out their columns");
    for (double *shift = prediction->shifts; shift < prediction->shifts + model->rank * effects->size;
         shift += effects->size) {
        effects_scale(effects, system->lambda, TRANSPOSED, shift, spare);
        sparse_solve(system->factor, spare, 1);
        effects_scale(effects, system->lambda, PLAIN, spare, shift);
    }
    return sparse_invert(ctx, system->factor, system->entries);
}

static void add_error_of_coefficients(void *data, size_t stripe, const TallBlock *block) {
    (void)stripe;
    const Prediction *prediction = data;
    const Effects *effects = prediction->mixed->effects;
    const TallMatrix *design = prediction->design;
    for (size_t k = 0; k < prediction->model->rank; k++) {
        tall_multiply(design, block, prediction->root + k * tall_expanded_size(design), NULL, block->scratch);
        for (size_t i = 0, row = block->start; i < block->count; i++, row++) {
            double error = block->scratch[i];
            for (const NewTerm *term = prediction->terms; term < prediction->terms + effects->count; term++)
                for (size_t j = 0; term->ids[row] != NO_LEVEL && j < term->fitted->width; j++)
                    error -= new_value(term, j, row) *
                             prediction->shifts[k * effects->size + new_first(term, row) + j];
            prediction->out->variances[row] += error * error;
        }
    }
}

/* The columns of A⁻¹ for one group. They are solved for only if a row joins it to a group that it never met.
 */
typedef struct {
    double *columns;
    size_t first;
} InverseColumns;

static double inverse_at(const System *system, InverseColumns *solved, size_t row, size_t first, size_t j,
                         size_t width) {
    size_t size = system->pattern.size;
    double element = sparse_inverse_at(system->factor, row, first + j);
    if (!isnan(element))
        return element;
    if (solved->first != first) {
        memset(solved->columns, 0, width * size * sizeof(double));
        for (size_t k = 0; k < width; k++)
            solved->columns[k * size + first + k] = 1;
        sparse_solve(system->factor, solved->columns, width);
        solved->first = first;
    }
    return solved->columns[j * size + row];
}

/* Adds a term's own part of zᵀΛA⁻¹Λᵀz, and what it shares with each earlier term. */
static bool add_error_of_effects(Context *ctx, const Prediction *prediction, const NewTerm *term) {
    size_t width = term->fitted->width;
    g_autoptr(Rows) order =
        groups_order(ctx, (Grouping){prediction->rows, term->fitted->groups->by.count, term->ids});
    mem_auto double *columns = order ? mem_new(ctx, double, width * prediction->system->pattern.size) : NULL;
    InverseColumns solved = {columns, SIZE_MAX};
    for (size_t at = 0; columns && at < order->count && context_progress(ctx, at, order->count); at++) {
        size_t row = order->at[at];
        double own[MOST_EFFECTS], others[MOST_EFFECTS], sum = 0;
        scale_row(prediction, term, row, own);
        for (const NewTerm *other = prediction->terms; other <= term; other++) {
            scale_row(prediction, other, row, others);
            for (size_t i = 0; other->ids[row] != NO_LEVEL && i < other->fitted->width; i++)
                for (size_t j = 0; j < width; j++)
                    sum += (other == term ? 1 : 2) * others[i] * own[j] *
                           inverse_at(prediction->system, &solved, new_first(other, row) + i,
                                      new_first(term, row), j, width);
        }
        prediction->out->variances[row] += sum * pow(prediction->model->scale, 2);
    }
    return !ctx->error.message;
}

static bool find_variances(Context *ctx, Prediction *prediction) {
    const Model *model = prediction->model;
    mem_auto double *root = tall_expand_all(ctx, prediction->design, model->root, model->rank);
    if (!(prediction->root = root) ||
        !(prediction->out->variances = arena_array(ctx, prediction->arena, double, prediction->rows)) ||
        !factorise_again(ctx, prediction))
        return false;
    for (size_t t = 0; t < prediction->mixed->effects->count; t++)
        if (!add_error_of_effects(ctx, prediction, &prediction->terms[t]))
            return false;
    double work = 3 * (double)model->rank;
    return tall_pass(ctx, prediction->design,
                     (TallPass){stripes_for_writing(prediction->rows, work), 1, work,
                                add_error_of_coefficients, prediction});
}

bool mixed_predict_groups(const Scope *scope, const Model *model, const ModelFrame *frame, Linearised fixed,
                          bool typical, GroupParts *out) {
    const Effects *effects = mixed_effects(model);
    Prediction prediction = {model,        model->state,   scope->arena,
                             frame->count, fixed.gradient, arena_make(scope->arena, NewTerm, effects->count),
                             .out = out};
    double *space = arena_array(scope->ctx, scope->arena, double, 2 * frame->count);
    if (!space)
        return false;
    *out = (GroupParts){memcpy(space, fixed.linear, frame->count * sizeof *space),
                        .unknown = space + frame->count};
    for (size_t t = 0; t < effects->count; t++) {
        prediction.terms[t].fitted = &effects->terms[t];
        if (!read_term(scope, &prediction, frame, typical || frame->count == 0, &prediction.terms[t]))
            return false;
    }
    add_blups(&prediction);
    return out->known == 0 || find_variances(scope->ctx, &prediction);
}
