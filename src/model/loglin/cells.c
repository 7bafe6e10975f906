#include "model/loglin/cells.h"

#include "base/simd.h"
#include "frame/factor.h"
#include "stats/counts/counts.h"

typedef struct {
    Context *ctx;
    Arena *arena, *scratch;
    const ModelFrame *rows;
    ModelFrame *cells;
    size_t *order;    /* the variable of each dimension */
    Column **factors; /* for each dimension, on the rows */
    int32_t *row_cells;
} Crossing;

static bool check_request(Context *ctx, const ModelFrame *rows) {
    const Variable *response = &rows->response;
    if (rows->formula.offset_count)
        return refuse_at(ctx, rows->offsets[0].span,
                         "a table of counts has no offset; for rates, use `glm` with family=poisson");
    if (rows->formula.variable_count == 0)
        return refuse(ctx, "the formula names no factor, so there is no table; write it as count ~ a + b");
    if (response->width && (response->labels || response->columns[0]->type != TYPE_NUMBER))
        return refuse_at(ctx, response->span,
                         "`%s` is not a column of counts; put the counts before the `~` or, if each row is "
                         "one case, put nothing there",
                         response->name);
    for (size_t row = 0; response->width && row < rows->count; row++) {
        double count = response->columns[0]->numbers[row];
        if (count < 0 || fabs(count - nearbyint(count)) > 1e-9 * MAX(count, 1))
            return refuse_at(ctx, response->span, "`%s` is %s in row %u, but %s", response->name,
                             NUMBER(count), rows_at(rows->rows, row) + 1,
                             count < 0
                                 ? "counts cannot be negative; correct it, or leave the row out with `if`"
                                 : "counts are whole numbers; round them, or use `glm` with "
                                   "family=quasipoisson");
    }
    return true;
}

/* Columns in the data's order, and then expressions in that of their texts. */
static int compare_variables(const void *first, const void *second, void *data) {
    const ModelFrame *rows = data;
    const char *a = rows->variables[*(const size_t *)first].name;
    const char *b = rows->variables[*(const size_t *)second].name;
    size_t a_at = table_find(rows->source, a), b_at = table_find(rows->source, b);
    return a_at != b_at ? (a_at < b_at ? -1 : 1) : strcmp(a, b);
}

static bool read_factors(Crossing *crossing) {
    const ModelFrame *rows = crossing->rows;
    size_t count = rows->formula.variable_count;
    for (size_t v = 0; v < count; v++)
        crossing->order[v] = v;
    g_qsort_with_data(crossing->order, (int)count, sizeof(size_t), compare_variables, (void *)rows);
    double cells = 1;
    for (size_t d = 0; d < count; d++) {
        const Variable *variable = &rows->variables[crossing->order[d]];
        if (variable->labels)
            return refuse_at(crossing->ctx, variable->span,
                             "every variable of a table is a factor, and `%s` cannot be one; for scores, use "
                             "`glm` with family=poisson",
                             variable->name);
        const Column *factor = crossing->factors[d] =
            column_keep(crossing->scratch, factor_of(crossing->ctx, variable->columns[0]));
        if (!factor)
            return false;
        if (factor->levels->count < 2)
            return refuse_at(crossing->ctx, variable->span,
                             "`%s` is %s in every row of the fit, so it has only one level; leave it out",
                             variable->name, levels_text(factor->levels, 0));
        if ((cells *= factor->levels->count) > MOST_CELLS)
            return refuse_at(crossing->ctx, variable->span,
                             "with the %d levels of `%s` the table has over %d cells, which is the most; use "
                             "fewer factors, or merge levels with `cut` or `recode`",
                             factor->levels->count, variable->name, MOST_CELLS);
    }
    crossing->cells->count = (size_t)cells;
    return true;
}

static Term term_of_set(Arena *arena, uint32_t set) {
    size_t *variables = arena_make(arena, size_t, (size_t)__builtin_popcount(set)), count = 0;
    for (size_t v = 0; set >> v; v++)
        if (set >> v & 1)
            variables[count++] = v;
    return (Term){variables, count, set};
}

static int compare_degrees(const void *first, const void *second, void *unused) {
    (void)unused;
    return (int)((const Term *)first)->count - (int)((const Term *)second)->count;
}

/* A table has so few factors that a term's signature is the set of them. The sort is stable. */
static bool add_margins(Context *ctx, Arena *arena, Formula *formula) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    Term *terms = NULL;
    size_t count = 0;
    for (size_t t = 0; t < formula->term_count; t++) {
        uint32_t whole = (uint32_t)formula->terms[t].signature;
        for (uint32_t part = 0; (part = (part - whole) & whole) && count <= MOST_TERMS;)
            if ((!formula->terms[t].distance || __builtin_popcount(part) == 1) &&
                g_hash_table_add(known, GUINT_TO_POINTER(part)))
                *arena_push(arena, terms, count) = term_of_set(arena, part);
    }
    if (count > MOST_TERMS)
        return refuse(ctx, "with their margins, the terms number over %d; use interactions of fewer factors",
                      MOST_TERMS);
    g_qsort_with_data(terms, (int)count, sizeof *terms, compare_degrees, NULL);
    for (size_t t = formula_ordinary_count(formula); t < formula->term_count; t++)
        *arena_push(arena, terms, count) = formula->terms[t];
    formula->terms = terms;
    formula->term_count = count;
    formula->intercept = true;
    return true;
}

VECTORISED static void find_cells(void *data, Range range) {
    const Crossing *crossing = data;
    int32_t *restrict cells = crossing->row_cells;
    for (size_t d = 0; d < crossing->cells->extra_count; d++) {
        const int32_t *codes = crossing->factors[d]->codes;
        int32_t levels = crossing->factors[d]->levels->count;
        for (size_t row = range.start; row < range.end; row++)
            cells[row] = cells[row] * levels + codes[row];
    }
}

static bool count_cells(Crossing *crossing) {
    const ModelFrame *rows = crossing->rows;
    ModelFrame *cells = crossing->cells;
    Column **counts = arena_make(crossing->arena, Column *, 1);
    *counts = column_keep(crossing->arena, column_filled(crossing->ctx, value_number(0), cells->count));
    if (!*counts ||
        !(crossing->row_cells = arena_array(crossing->ctx, crossing->scratch, int32_t, rows->count)) ||
        !parallel_rows(crossing->ctx, rows->count, (double)cells->extra_count, find_cells, crossing))
        return false;
    const double *given = rows->response.width ? rows->response.columns[0]->numbers : NULL;
    double total = 0;
    for (size_t row = 0; row < rows->count; row++) {
        double count = given ? nearbyint(given[row]) : 1;
        (*counts)->numbers[crossing->row_cells[row]] += count;
        total += count;
    }
    if (total == 0 || total > 0x1p53)
        return refuse_at(crossing->ctx, rows->response.span,
                         "`%s` adds up to %s; check that it holds the counts", rows->response.name,
                         total == 0 ? "0" : "more than 9e15");
    const char *name = given ? rows->response.name : "count";
    const Node **part = arena_make(crossing->arena, const Node *, 1);
    *part = node_column(crossing->arena, NO_SPAN, name);
    cells->response = (Variable){name, .parts = part, .part_count = 1, .columns = counts, .width = 1};
    return true;
}

static bool lay_out_factors(Crossing *crossing) {
    ModelFrame *cells = crossing->cells;
    for (size_t d = 0, run = cells->count; d < cells->extra_count; d++) {
        const Levels *levels = crossing->factors[d]->levels;
        Column **column = arena_make(crossing->arena, Column *, 1);
        if (!(*column = column_keep(crossing->arena, column_new_factor(crossing->ctx, levels, cells->count))))
            return false;
        run /= (size_t)levels->count;
        for (int32_t *code = (*column)->codes; code < (*column)->codes + cells->count;)
            for (int32_t level = 0; level < levels->count; level++)
                for (size_t i = 0; i < run; i++)
                    *code++ = level;
        cells->extras[d] = crossing->rows->variables[crossing->order[d]];
        cells->extras[d].columns = column;
        cells->variables[crossing->order[d]] = cells->extras[d];
    }
    return true;
}

/* Sets the rows of the cells in the data, if each has just one. */
static bool find_own_rows(Crossing *crossing, bool *found) {
    size_t count = crossing->cells->count;
    *found = crossing->rows->count == count;
    if (!*found)
        return true;
    Rows *own = arena_own(crossing->arena, rows_new(crossing->ctx, count), rows_unref);
    if (!(crossing->cells->rows = own))
        return false;
    memset(own->at, 0xff, count * sizeof *own->at);
    for (size_t row = 0; *found && row < count; row++) {
        *found = own->at[crossing->row_cells[row]] == NO_ROW;
        own->at[crossing->row_cells[row]] = rows_at(crossing->rows->rows, row);
    }
    return true;
}

/* Adds the columns that one factor is made from, each as it is in some row that has the cell's level. */
static bool add_inputs(const Crossing *crossing, size_t dimension, Table *source) {
    const ModelFrame *rows = crossing->rows;
    Variable *variable = &crossing->cells->extras[dimension];
    const Column *factor = crossing->factors[dimension];
    if (table_find(rows->source, variable->name) != NO_COLUMN &&
        variable_is_factor(&rows->variables[crossing->order[dimension]]))
        return table_set(crossing->ctx, source, variable->name, column_ref(variable->columns[0]));
    mem_auto Row *examples = mem_new(crossing->ctx, Row, (size_t)factor->levels->count);
    g_autoptr(Rows) picks = examples ? rows_new(crossing->ctx, source->rows) : NULL;
    if (!picks)
        return false;
    for (size_t row = rows->count; row-- > 0;)
        examples[factor->codes[row]] = rows_at(rows->rows, row);
    for (size_t cell = 0; cell < source->rows; cell++)
        picks->at[cell] = examples[variable->columns[0]->codes[cell]];
    g_autoptr(GPtrArray) inputs =
        frame_inputs(&(ModelFrame){rows->source, .formula.variable_count = 1, .variables = variable});
    for (size_t i = 0; i < inputs->len; i++)
        if (table_find(source, inputs->pdata[i]) == NO_COLUMN &&
            !table_set(crossing->ctx, source, inputs->pdata[i],
                       column_take(crossing->ctx, table_column(rows->source, inputs->pdata[i]), picks)))
            return false;
    return true;
}

static bool choose_source(Crossing *crossing) {
    bool found;
    if (!find_own_rows(crossing, &found))
        return false;
    if (found)
        return true;
    Table *source = table_keep(crossing->arena, table_new(crossing->cells->count));
    crossing->cells->source = source;
    crossing->cells->rows = NULL;
    for (size_t d = 0; d < crossing->cells->extra_count; d++)
        if (!add_inputs(crossing, d, source))
            return false;
    return true;
}

ModelFrame *cell_frame(Context *ctx, Arena *arena, const ModelFrame *rows) {
    g_autoptr(Arena) scratch = arena_new();
    size_t count = rows->formula.variable_count;
    ModelFrame *cells = arena_make(arena, ModelFrame, 1);
    *cells = *rows;
    cells->variables = arena_make(arena, Variable, 2 * count);
    cells->offsets = cells->extras = cells->variables + count;
    cells->extra_count = count;
    Crossing crossing = {ctx,
                         arena,
                         scratch,
                         rows,
                         cells,
                         arena_make(scratch, size_t, count),
                         arena_make(scratch, Column *, count)};
    bool ok = check_request(ctx, rows) && read_factors(&crossing) &&
              add_margins(ctx, arena, &cells->formula) && count_cells(&crossing) &&
              lay_out_factors(&crossing) && choose_source(&crossing);
    return ok ? cells : NULL;
}

Extents cell_extents(Arena *arena, const ModelFrame *cells) {
    size_t *lengths = arena_make(arena, size_t, cells->extra_count);
    for (size_t d = 0; d < cells->extra_count; d++)
        lengths[d] = (size_t)cells->extras[d].columns[0]->levels->count;
    return (Extents){cells->extra_count, lengths, cells->count};
}

size_t cell_dimension(const ModelFrame *cells, size_t variable) {
    size_t dimension = 0;
    while (cells->extras[dimension].columns[0] != cells->variables[variable].columns[0])
        dimension++;
    return dimension;
}

Dimensions cell_term_margin(const ModelFrame *cells, size_t term) {
    Dimensions margin = 0;
    for (size_t i = 0; i < cells->formula.terms[term].count; i++)
        margin |= 1U << cell_dimension(cells, cells->formula.terms[term].variables[i]);
    return margin;
}

Dimensions *cell_margins(Arena *arena, const ModelFrame *cells, const bool *kept, size_t *count) {
    const Formula *formula = &cells->formula;
    Dimensions *margins = arena_make(arena, Dimensions, formula->term_count + 1);
    Dimensions *end = margins + formula->term_count + 1, *first = end;
    for (size_t t = formula_ordinary_count(formula); t-- > 0;) {
        Dimensions margin = cell_term_margin(cells, t);
        bool needed = !kept || kept[t];
        for (const Dimensions *wider = first; needed && wider < end; wider++)
            needed = margin & ~*wider;
        if (needed)
            *--first = margin;
    }
    first -= first == end;
    *count = (size_t)(end - first);
    return first;
}
