#include "model/mixed/system.h"

#include "base/simd.h"

#include <string.h>

/* About ten thousand effects that are all linked to each other. */
static const double MOST_OPERATIONS = 4e11;

/* The blocks above a group's own, for all the groups of one term. */
typedef struct {
    uint32_t *firsts; /* the first effect of each */
    size_t *starts;   /* of each group's, among those */
    size_t *heights;  /* of each group's columns */
} Meetings;

static bool find_meetings(Context *ctx, Arena *arena, Arena *scratch, System *system, size_t t,
                          Meetings *out) {
    const Effects *effects = system->effects;
    const EffectTerm *term = &effects->terms[t];
    size_t groups = term->groups->by.count;
    g_autoptr(Rows) order = t > 0 ? groups_order(ctx, term->groups->by) : NULL;
    uint32_t *depths = arena_array(ctx, arena, uint32_t, t * effects->rows);
    mem_auto struct { uint32_t group, depth; } *latest = mem_alloc0(ctx, term->start, sizeof *latest);
    *out =
        (Meetings){arena_array(ctx, scratch, uint32_t, t * effects->rows),
                   arena_array(ctx, scratch, size_t, groups + 1), arena_array(ctx, scratch, size_t, groups)};
    if (ctx->error.message)
        return false;
    for (size_t s = 0; s < t; s++)
        system->depths[t * effects->count + s] = depths + s * effects->rows;
    for (size_t group = 0, begin = 0, count = 0; group < groups; begin += term->groups->sizes[group++]) {
        size_t height = term->width;
        for (size_t s = 0; s < t; s++)
            for (size_t i = begin; i < begin + term->groups->sizes[group]; i++) {
                size_t row = rows_at(order, i), first = effects_first(&effects->terms[s], row);
                if (latest[first].group != group + 1) {
                    latest[first].group = (uint32_t)group + 1;
                    latest[first].depth = (uint32_t)height;
                    out->firsts[count++] = (uint32_t)first;
                    height += effects->terms[s].width;
                }
                depths[s * effects->rows + row] = latest[first].depth;
            }
        out->starts[group + 1] = count;
        out->heights[group] = height;
    }
    return true;
}

static int64_t *list_rows(const Effects *effects, const EffectTerm *term, Meetings meetings, size_t group,
                          int64_t *rows) {
    for (size_t i = 0; i < term->width; i++)
        *rows++ = (int64_t)(term->start + group * term->width + i);
    const EffectTerm *other = effects->terms;
    for (size_t at = meetings.starts[group]; at < meetings.starts[group + 1]; at++) {
        while (meetings.firsts[at] >= effects_end(other))
            other++;
        for (size_t i = 0; i < other->width; i++)
            *rows++ = (int64_t)(meetings.firsts[at] + i);
    }
    return rows;
}

static bool find_pattern(Context *ctx, Arena *arena, System *system) {
    const Effects *effects = system->effects;
    g_autoptr(Arena) scratch = arena_new();
    Meetings *meetings = arena_make(scratch, Meetings, effects->count);
    int64_t *starts = arena_array(ctx, arena, int64_t, effects->size + 1);
    for (size_t t = 0, column = 0; starts && t < effects->count; t++) {
        if (!find_meetings(ctx, arena, scratch, system, t, &meetings[t]))
            return false;
        for (size_t group = 0; group < effects->terms[t].groups->by.count; group++)
            for (size_t j = 0; j < effects->terms[t].width; j++, column++)
                starts[column + 1] = starts[column] + (int64_t)meetings[t].heights[group];
    }
    int64_t *rows = starts ? arena_array(ctx, arena, int64_t, (size_t)starts[effects->size]) : NULL;
    system->pattern = (SparsePattern){effects->size, starts, rows, effects_end(effects->terms)};
    for (size_t t = 0; rows && t < effects->count; t++)
        for (size_t group = 0; group < effects->terms[t].groups->by.count; group++)
            for (size_t j = 0; j < effects->terms[t].width; j++)
                rows = list_rows(effects, &effects->terms[t], meetings[t], group, rows);
    return rows;
}

static size_t entry_count(const System *system) {
    return (size_t)system->pattern.starts[system->pattern.size];
}

System *system_new(Context *ctx, Arena *arena, const Effects *effects) {
    System *system = arena_make(arena, System, 1);
    *system =
        (System){effects, .depths = arena_make(arena, const uint32_t *, effects->count * effects->count),
                 .lambda = arena_make(arena, double, effects->squares),
                 .slopes = arena_make(arena, double, effects->squares)};
    if (!rows_allowed(ctx, (double)effects->size) || !find_pattern(ctx, arena, system) ||
        !(system->factor = sparse_new(ctx, arena, system->pattern)))
        return NULL;
    if (sparse_operations(system->factor) > MOST_OPERATIONS)
        return refuse_null(
            ctx,
            "the groups are crossed so widely that one step of the fit would take %.0e operations, "
            "and %.0e is the most; use fewer groups, or fewer random terms",
            sparse_operations(system->factor), MOST_OPERATIONS);
    system->products = arena_array(ctx, arena, double, 2 * entry_count(system));
    system->entries = system->products ? system->products + entry_count(system) : NULL;
    return system->products ? system : NULL;
}

/* One element of the block that each row has in two terms, where `upper` is not the later. */
typedef struct {
    const int64_t *starts;
    const uint32_t *depths;
    const EffectTerm *upper, *term;
    size_t i, j;
} Element;

static inline size_t element_place(Element element, size_t row) {
    return (size_t)element.starts[effects_first(element.term, row) + element.j] +
           (element.depths ? element.depths[row] : 0) + element.i;
}

static inline double element_product(Element element, size_t row) {
    return effects_value(element.upper, element.i, row) * effects_value(element.term, element.j, row);
}

/* Steps through them all, from an element of zeros. */
static bool next_element(const System *system, Element *element) {
    const Effects *effects = system->effects;
    if (!element->term) {
        *element = (Element){system->pattern.starts, NULL, effects->terms, effects->terms};
        return true;
    }
    if (++element->i < element->upper->width)
        return true;
    element->i = 0;
    if (++element->j < element->term->width)
        return true;
    element->j = 0;
    if (element->upper++ == element->term) {
        element->upper = effects->terms;
        if (++element->term == effects->terms + effects->count)
            return false;
    }
    element->depths = system->depths[(size_t)(element->term - effects->terms) * effects->count +
                                     (size_t)(element->upper - effects->terms)];
    return true;
}

void system_weigh(System *system, const double *weights) {
    memset(system->products, 0, entry_count(system) * sizeof(double));
    for (Element element = {0}; next_element(system, &element);)
        for (size_t row = 0; row < system->effects->rows; row++)
            system->products[element_place(element, row)] +=
                (weights ? weights[row] : 1) * element_product(element, row);
}

void system_row_variances(const System *system, Range rows, double *out) {
    memset(out + rows.start, 0, (rows.end - rows.start) * sizeof *out);
    for (Element element = {0}; next_element(system, &element);)
        for (size_t row = rows.start; row < rows.end; row++)
            out[row] += (element.depths ? 2 : 1) * element_product(element, row) *
                        system->entries[element_place(element, row)];
}

/* A block of S and of the entries, with the Λ of its rows and of its columns. */
typedef struct {
    size_t height, width, stride;
    const double *products;
    double *entries;
    const double *left, *right;
    double *left_gradient, *right_gradient; /* the second is NULL for a group's own block */
} Tile;

/* out = M Λ, or M Λᵀ, for a matrix whose rows and columns are the given distances apart, as are those of
 * `out`. */
typedef struct {
    double *at;
    size_t down, across;
} View;

INLINED View flipped(View view) {
    return (View){view.at, view.across, view.down};
}

INLINED void times_lambda(View matrix, size_t rows, size_t columns, const double *lambda,
                          Orientation lambda_is, View out) {
    for (size_t j = 0; j < columns; j++)
        for (size_t i = 0; i < rows; i++) {
            double sum = 0;
            for (size_t k = lambda_is == PLAIN ? j : 0; k < (lambda_is == PLAIN ? columns : j + 1); k++)
                sum +=
                    matrix.at[i * matrix.down + k * matrix.across] * lambda[MIN(j, k) * columns + MAX(j, k)];
            out.at[i * out.down + j * out.across] = sum;
        }
}

INLINED void scale_tile(Tile tile, double *space) {
    View half = {space, 1, tile.height};
    times_lambda((View){(double *)tile.products, 1, tile.stride}, tile.height, tile.width, tile.right, PLAIN,
                 half);
    times_lambda(flipped(half), tile.width, tile.height, tile.left, PLAIN,
                 (View){tile.entries, tile.stride, 1});
}

/* Adds 2 a bᵀ, where both have `rows` rows. */
INLINED void add_twice(View a, View b, size_t rows, size_t inner, double *square) {
    for (size_t j = 0; j < rows; j++)
        for (size_t i = 0; i < rows; i++) {
            double sum = 0;
            for (size_t k = 0; k < inner; k++)
                sum += a.at[i * a.down + k * a.across] * b.at[j * b.down + k * b.across];
            square[j * rows + i] += 2 * sum;
        }
}

/* The derivatives are the groups' own blocks of 2 S Λ A⁻¹. */
INLINED void invert_tile(Tile tile, double *space) {
    View products = {(double *)tile.products, 1, tile.stride}, inverse = {tile.entries, 1, tile.stride};
    View half = {space, 1, tile.height};
    if (tile.right_gradient) {
        times_lambda(flipped(inverse), tile.width, tile.height, tile.left, TRANSPOSED, flipped(half));
        add_twice(flipped(products), flipped(half), tile.width, tile.height, tile.right_gradient);
    }
    times_lambda(inverse, tile.height, tile.width, tile.right, TRANSPOSED, half);
    add_twice(products, half, tile.height, tile.width, tile.left_gradient);
    times_lambda(flipped(half), tile.width, tile.height, tile.left, TRANSPOSED, flipped(inverse));
}

/* The commonest shapes get loops of fixed length. */
INLINED void visit_tile(void (*visit)(Tile, double *), Tile tile, double *space) {
    if (tile.height == 1 && tile.width == 1) {
        tile.height = tile.width = 1;
        visit(tile, (double[1]){0});
    } else if (tile.height == 2 && tile.width == 2) {
        tile.height = tile.width = 2;
        visit(tile, (double[4]){0});
    } else {
        visit(tile, space);
    }
}

INLINED void each_tile(System *system, void (*visit)(Tile, double *)) {
    double *gradient = system->slopes;
    const Effects *effects = system->effects;
    const int64_t *starts = system->pattern.starts, *rows = system->pattern.rows;
    double space[MOST_EFFECTS * MOST_EFFECTS];
    EACH_TERM (term, effects)
        for (size_t first = term->start; first < effects_end(term); first += term->width) {
            size_t at = (size_t)starts[first], end = (size_t)starts[first + 1], stride = end - at;
            for (const EffectTerm *upper = term; at < end; upper = upper == term ? effects->terms : upper + 1)
                for (size_t beyond = effects_end(upper);
                     at < end && (size_t)rows[at] < beyond && (size_t)rows[at] >= upper->start;
                     at += upper->width)
                    visit_tile(visit,
                               (Tile){upper->width, term->width, stride, system->products + at,
                                      system->entries + at, system->lambda + upper->square_start,
                                      system->lambda + term->square_start, gradient + upper->square_start,
                                      upper != term ? gradient + term->square_start : NULL},
                               space);
        }
}

bool system_factorise(Context *ctx, System *system, double *log_determinant) {
    each_tile(system, scale_tile);
    return sparse_factorise(ctx, system->factor, system->entries, log_determinant);
}

bool system_invert(Context *ctx, System *system) {
    if (!sparse_invert(ctx, system->factor, system->entries))
        return false;
    memset(system->slopes, 0, system->effects->squares * sizeof(double));
    each_tile(system, invert_tile);
    return true;
}

void system_subtract_product(const System *system, const double *v, double *out) {
    const int64_t *starts = system->pattern.starts, *rows = system->pattern.rows;
    EACH_TERM (term, system->effects)
        for (size_t j = term->start; j < effects_end(term); j++) {
            double sum = 0;
            int64_t at = starts[j];
            for (; at < starts[j] + (int64_t)term->width; at++)
                sum += system->products[at] * v[rows[at]];
            for (; at < starts[j + 1]; at++) {
                sum += system->products[at] * v[rows[at]];
                out[rows[at]] -= system->products[at] * v[j];
            }
            out[j] -= sum;
        }
}

void system_thresholds(const System *system, double *thresholds) {
    EACH_TERM (term, system->effects) {
        double mean = 0;
        for (size_t j = term->start; j < effects_end(term); j++)
            mean += system->products[(size_t)system->pattern.starts[j] + (j - term->start) % term->width];
        *thresholds++ = sqrt((double)(effects_end(term) - term->start) / mean);
    }
}
