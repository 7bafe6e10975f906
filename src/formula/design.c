#include "formula/design.h"

#include "base/simd.h"

/* A cross of factors with no more cells than this is cheaper as dense columns. */
enum { MOST_DENSE_CELLS = 4 };

typedef enum { CODED_NUMBER, CODED_LEVELS, CODED_TREATMENT, CODED_SUM } Code;

/* A variable as it stands in one term. */
typedef struct {
    const Variable *variable;
    Code code;
    size_t width;
    size_t stride; /* among the term's columns, where the first variable varies fastest */
} Coded;

typedef struct {
    Coded *parts;
    size_t count;
    size_t first, width; /* its columns */
    size_t factors;
    double cells; /* in the cross of its factors */
} CodedTerm;

/* One multiplier of a dense column: numbers, or 1 at one level and -1 at another. */
typedef struct {
    const double *numbers;
    const int32_t *codes;
    int32_t plus, minus;
} Multiplier;

struct DenseColumn {
    Multiplier *multipliers;
    size_t count;
};

/* Those of a term's columns that have one product of numbers. */
typedef struct {
    const CodedTerm *term;
    size_t first;
} Member;

struct SlotSource {
    const CodedTerm *widest; /* whose factors make the cells; those of every member are among them */
    DenseColumn scale;
    Member *members;
    size_t member_count;
};

static size_t level_count(const Coded *part) {
    return (size_t)part->variable->columns[0]->levels->count;
}

static int32_t level_of(const Coded *part, size_t index) {
    return (int32_t)index + (part->code == CODED_TREATMENT);
}

/* R's rule: a factor is coded by contrasts if the rest of its term lies within an earlier one. */
static bool has_margin(const Formula *formula, size_t term, size_t variable) {
    for (size_t earlier = 0; earlier < term && formula->terms[term].count > 1; earlier++)
        if (term_contains_but(formula->terms[earlier], formula->terms[term], variable))
            return true;
    return formula->terms[term].count == 1;
}

static bool code_terms(Context *ctx, Arena *arena, Design *design, bool sum_to_zero, CodedTerm *terms) {
    const Formula *formula = &design->frame->formula;
    bool needs_constant = !formula->intercept;
    double columns = formula->intercept;
    size_t ordinary = formula_ordinary_count(formula);
    for (size_t t = 0; t < ordinary; t++) {
        CodedTerm *term = &terms[t];
        *term = (CodedTerm){arena_make(arena, Coded, formula->terms[t].count), formula->terms[t].count,
                            (size_t)columns, .cells = 1};
        double width = 1;
        for (size_t i = 0; i < term->count; i++) {
            size_t v = formula->terms[t].variables[i];
            Coded *part = &term->parts[i];
            *part = (Coded){&design->frame->variables[v], CODED_NUMBER, design->frame->variables[v].width,
                            (size_t)MIN(width, MOST_COEFFICIENTS)};
            if (variable_is_factor(part->variable)) {
                bool contrasted = has_margin(formula, t, v) && !needs_constant;
                bool sum = sum_to_zero || part->variable->columns[0]->coding == CODING_SUM;
                part->code = !contrasted ? CODED_LEVELS : sum ? CODED_SUM : CODED_TREATMENT;
                part->width = level_count(part) - contrasted;
                design->contrasted[v] |= contrasted;
                needs_constant = false;
                term->factors++;
                term->cells *= (double)level_count(part);
            }
            width *= (double)part->width;
        }
        if ((columns += width) > MOST_COEFFICIENTS)
            return refuse(ctx,
                          "with `%s` the model has %.15g coefficients, and %d is the most; a factor that "
                          "identifies rows is the usual cause",
                          term_name(arena, formula, formula->terms[t]), columns, MOST_COEFFICIENTS);
        term->width = (size_t)width;
        design->term_starts[t] = term->first;
    }
    for (size_t t = ordinary; t <= formula->term_count; t++)
        design->term_starts[t] = design->matrix.columns = (size_t)columns;
    return true;
}

static size_t index_in(const Coded *part, size_t column) {
    return column / part->stride % part->width;
}

static const char *column_name(Arena *arena, const CodedTerm *term, size_t column) {
    if (term->count == 1 && term->parts[0].code == CODED_NUMBER && !term->parts[0].variable->labels)
        return term->parts[0].variable->name;
    g_autoptr(GString) name = g_string_new(NULL);
    for (const Coded *part = term->parts; part < term->parts + term->count; part++) {
        const Variable *variable = part->variable;
        size_t index = index_in(part, column);
        const char *label = part->code != CODED_NUMBER
                                ? levels_text(variable->columns[0]->levels, level_of(part, index))
                            : variable->labels ? variable->labels[index]
                                               : NULL;
        g_string_append(g_string_append(name, name->len ? ":" : ""), variable->name);
        if (label)
            g_string_append_c(g_string_append(g_string_append_c(name, '['), label), ']');
    }
    return arena_slice(arena, name->str, name->len);
}

static DenseColumn multipliers_of(Arena *arena, const CodedTerm *term, size_t column, bool factors_too) {
    DenseColumn dense = {arena_make(arena, Multiplier, term->count), 0};
    for (const Coded *part = term->parts; part < term->parts + term->count; part++) {
        size_t index = index_in(part, column);
        if (part->code == CODED_NUMBER)
            dense.multipliers[dense.count++] =
                (Multiplier){.numbers = part->variable->columns[index]->numbers};
        else if (factors_too)
            dense.multipliers[dense.count++] =
                (Multiplier){NULL, part->variable->columns[0]->codes, level_of(part, index),
                             part->code == CODED_SUM ? (int32_t)part->width : NO_LEVEL};
    }
    return dense;
}

VECTORISED static const double *load_column(const DenseColumn *column, size_t start, size_t count,
                                            double *restrict out) {
    if (column->count == 1 && column->multipliers[0].numbers)
        return column->multipliers[0].numbers + start;
    for (size_t i = 0; i < count; i++)
        out[i] = 1;
    for (size_t m = 0; m < column->count; m++) {
        Multiplier by = column->multipliers[m];
        if (by.numbers)
            for (size_t i = 0; i < count; i++)
                out[i] *= by.numbers[start + i];
        else
            for (size_t i = 0; i < count; i++)
                out[i] *= (by.codes[start + i] == by.plus) - (by.codes[start + i] == by.minus);
    }
    return out;
}

/* The first factor varies slowest. */
VECTORISED static const int32_t *load_cells(const CodedTerm *term, size_t start, size_t count, int32_t *out) {
    const int32_t *cells = NULL;
    for (const Coded *part = term->parts; part < term->parts + term->count; part++) {
        if (part->code == CODED_NUMBER)
            continue;
        const int32_t *codes = part->variable->columns[0]->codes + start;
        int32_t levels = (int32_t)level_count(part);
        for (size_t i = 0; cells && i < count; i++)
            out[i] = cells[i] * levels + codes[i];
        cells = cells ? out : codes;
    }
    return cells;
}

static void load(const void *source, TallBlock *block) {
    const Design *design = source;
    double *space = block->number_space;
    for (size_t j = 0; j < design->matrix.dense_count; j++, space += block->stride)
        block->dense[j] = load_column(&design->dense[j], block->start, block->count, space);
    for (size_t s = 0; s < design->matrix.slot_count; s++, space += block->stride) {
        const SlotSource *slot = &design->slots[s];
        block->cells[s] =
            load_cells(slot->widest, block->start, block->count, block->cell_space + s * block->stride);
        block->scales[s] =
            slot->scale.count ? load_column(&slot->scale, block->start, block->count, space) : NULL;
    }
}

/* A factor's level in one cell of a cross; SIZE_MAX if it is not in the cross. */
static size_t level_in_cell(const CodedTerm *cross, const Variable *factor, size_t cell) {
    for (size_t i = cross->count; i-- > 0;) {
        const Coded *part = &cross->parts[i];
        if (part->variable == factor)
            return cell % level_count(part);
        if (part->code != CODED_NUMBER)
            cell /= level_count(part);
    }
    return SIZE_MAX;
}

static bool can_serve(const SlotSource *slot, const CodedTerm *term, DenseColumn scale) {
    bool serves = slot->scale.count == scale.count;
    for (size_t i = 0; serves && i < scale.count; i++)
        serves = slot->scale.multipliers[i].numbers == scale.multipliers[i].numbers;
    for (size_t i = 0; serves && i < term->count; i++)
        serves = term->parts[i].code == CODED_NUMBER ||
                 level_in_cell(slot->widest, term->parts[i].variable, 0) != SIZE_MAX;
    return serves;
}

/* Whether a column is the first with its product of numbers. */
static bool leads_its_product(const CodedTerm *term, size_t column) {
    for (size_t i = 0; i < term->count; i++)
        if (term->parts[i].code != CODED_NUMBER && index_in(&term->parts[i], column) != 0)
            return false;
    return true;
}

/* Higher terms come first, so that a and b are read off the cells of a:b and need no slots of their own. */
static SlotSource *assign_slots(Arena *arena, const CodedTerm *terms, size_t term_count, size_t *slot_count) {
    SlotSource *slots = NULL;
    size_t count = 0;
    for (size_t t = term_count; t-- > 0;) {
        const CodedTerm *term = &terms[t];
        for (size_t column = 0; term->factors > 0 && column < term->width; column++) {
            if (!leads_its_product(term, column))
                continue;
            DenseColumn scale = multipliers_of(arena, term, column, false);
            size_t s = 0;
            while (s < count && !can_serve(&slots[s], term, scale))
                s++;
            if (s == count && (term->cells <= MOST_DENSE_CELLS || term->cells > 8.0 * MOST_COEFFICIENTS))
                continue;
            if (s == count)
                *arena_push(arena, slots, count) = (SlotSource){.widest = term, .scale = scale};
            *arena_push(arena, slots[s].members, slots[s].member_count) =
                (Member){term, term->first + column};
        }
    }
    *slot_count = count;
    return slots;
}

typedef struct {
    const SlotSource *source;
    const CodedTerm *term;
    size_t cell;
    SlotEntry *entries; /* NULL while counting */
    size_t count;
} CellMapper;

static void map_cell(CellMapper *mapper, size_t part_index, size_t column, float weight) {
    if (part_index == mapper->term->count) {
        if (mapper->entries)
            mapper->entries[mapper->count] = (SlotEntry){(uint32_t)column, weight};
        mapper->count++;
        return;
    }
    const Coded *part = &mapper->term->parts[part_index];
    size_t level =
        part->code == CODED_NUMBER ? 0 : level_in_cell(mapper->source->widest, part->variable, mapper->cell);
    if (part->code == CODED_SUM && level == part->width)
        for (size_t index = 0; index < part->width; index++)
            map_cell(mapper, part_index + 1, column + index * part->stride, -weight);
    else if (part->code != CODED_TREATMENT || level > 0)
        map_cell(mapper, part_index + 1, column + (level - (part->code == CODED_TREATMENT)) * part->stride,
                 weight);
}

static bool map_slot(Context *ctx, Arena *arena, const SlotSource *source, Slot *slot, bool *in_slot) {
    size_t cells = (size_t)source->widest->cells;
    size_t *starts = arena_array(ctx, arena, size_t, cells + 1);
    CellMapper mapper = {.source = source};
    for (int filling = 0; filling < 2; filling++) {
        if (!starts || (filling && !(mapper.entries = arena_array(ctx, arena, SlotEntry, mapper.count))))
            return false;
        mapper.count = 0;
        for (mapper.cell = 0; mapper.cell < cells; starts[++mapper.cell] = mapper.count)
            for (size_t m = 0; m < source->member_count; m++) {
                mapper.term = source->members[m].term;
                map_cell(&mapper, 0, source->members[m].first, 1);
            }
    }
    for (size_t e = 0; e < mapper.count; e++)
        in_slot[mapper.entries[e].column] = true;
    *slot = (Slot){cells, source->scale.count > 0, starts, mapper.entries};
    return true;
}

Design *design_new(Context *ctx, Arena *arena, const ModelFrame *frame, bool sum_to_zero) {
    const Formula *formula = &frame->formula;
    Design *design = arena_make(arena, Design, 1);
    TallMatrix *matrix = &design->matrix;
    *matrix =
        (TallMatrix){.rows = frame->count, .intercept = formula->intercept, .load = load, .source = design};
    design->frame = frame;
    design->term_starts = arena_make(arena, size_t, formula->term_count + 1);
    design->contrasted = arena_make(arena, bool, formula->variable_count);
    CodedTerm *terms = arena_make(arena, CodedTerm, formula->term_count);
    if (!code_terms(ctx, arena, design, sum_to_zero, terms))
        return NULL;

    bool *in_slot = arena_make(arena, bool, matrix->columns);
    design->slots = assign_slots(arena, terms, formula->term_count, &matrix->slot_count);
    Slot *slots = arena_make(arena, Slot, matrix->slot_count);
    for (size_t s = 0; s < matrix->slot_count; s++)
        if (!map_slot(ctx, arena, &design->slots[s], &slots[s], in_slot))
            return NULL;

    design->names = arena_make(arena, const char *, matrix->columns);
    DenseColumn *dense = arena_make(arena, DenseColumn, matrix->columns);
    size_t *dense_columns = arena_make(arena, size_t, matrix->columns);
    if (formula->intercept)
        design->names[matrix->dense_count++] = "(Intercept)";
    for (const CodedTerm *term = terms; term < terms + formula->term_count; term++)
        for (size_t column = 0; column < term->width; column++) {
            design->names[term->first + column] = column_name(arena, term, column);
            if (!in_slot[term->first + column]) {
                dense_columns[matrix->dense_count] = term->first + column;
                dense[matrix->dense_count++] = multipliers_of(arena, term, column, true);
            }
        }
    design->dense = dense;
    matrix->slots = slots;
    matrix->dense_columns = dense_columns;
    return design;
}
