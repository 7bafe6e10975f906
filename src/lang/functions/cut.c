/* cut(): the interval in which each number lies, as a factor. */
#include "base/parallel.h"
#include "base/text.h"
#include "lang/eval.h"
#include "lang/function.h"
#include "numeric/ranks.h"

enum { X, BREAKS, LABELS, RIGHT, LOWEST };

typedef struct {
    double *breaks; /* rising; one more than the intervals */
    size_t intervals;
    int digits;  /* the fewest that a label shows */
    bool right;  /* intervals are closed on the right, not the left */
    bool closed; /* the one end that would be open is closed too */
    int32_t *code_of;
    const double *x;
    int32_t *codes;
} Cut;

/* As R does, the range is widened a little so that it holds both extremes. */
static bool equal_widths(const FunctionCall *call, const Column *x, Cut *cut) {
    const Scope *scope = call->scope;
    double intervals, low, high;
    if (!eval_whole(scope, call->arguments[BREAKS], "cut", 2, 1e6, &intervals) ||
        !grouped_extremes(scope->ctx, one_group(x->length), x->numbers, &low, &high))
        return false;
    if (!(high > low && isfinite(high - low)))
        return refuse(scope->ctx, "`%s` has no finite range to divide; list the breaks, as in [0, 10, 20]",
                      node_text(scope->arena, call->arguments[X]));
    cut->intervals = (size_t)intervals;
    cut->digits = 3;
    if (!(cut->breaks = arena_array(scope->ctx, scope->arena, double, cut->intervals + 1)))
        return false;
    for (size_t i = 0; i < cut->intervals; i++)
        cut->breaks[i] = low + (double)i * ((high - low) / intervals);
    cut->breaks[0] = low - (high - low) / 1000;
    cut->breaks[cut->intervals] = high + (high - low) / 1000;
    return true;
}

static bool read_breaks(const FunctionCall *call, const Column *x, Cut *cut) {
    const Scope *scope = call->scope;
    const Node *node = call->arguments[BREAKS];
    const Column *list = eval_number_list(scope, node, "cut");
    if (!list)
        return false;
    if (list->length == 1 && node->kind != NODE_LIST)
        return equal_widths(call, x, cut);
    if (list->length < 2)
        return refuse_at(scope->ctx, node->span,
                         "`cut` needs at least two breaks; add the ends, as in [-Inf, 5, Inf]");
    cut->intervals = list->length - 1;
    cut->digits = 7;
    cut->breaks = arena_own(scope->arena, sorted_copy(scope->ctx, list->numbers, list->length), mem_free);
    for (size_t i = 0; cut->breaks && i < cut->intervals; i++)
        if (cut->breaks[i] == cut->breaks[i + 1])
            return refuse_at(scope->ctx, node->span, "`cut` has the break %s twice; list each once",
                             NUMBER(cut->breaks[i]));
    return cut->breaks;
}

/* Rounded, but whole numbers stay in full. */
static double shown_break(double value, int digits) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, "%.*g", digits, value);
    return fabs(value) >= pow(10, digits) ? round(value) : g_ascii_strtod(text, NULL);
}

static bool name_intervals(Context *ctx, const Cut *cut, Levels *levels) {
    int digits = cut->digits;
    for (size_t i = 0; i < cut->intervals; i++)
        while (digits < 17 && shown_break(cut->breaks[i], digits) == shown_break(cut->breaks[i + 1], digits))
            digits++;
    for (size_t i = 0; i < cut->intervals; i++) {
        g_autofree char *name =
            g_strdup_printf("%c%s,%s%c", !cut->right || (cut->closed && i == 0) ? '[' : '(',
                            number_exact(&(NumberText){0}, shown_break(cut->breaks[i], digits)),
                            number_exact(&(NumberText){0}, shown_break(cut->breaks[i + 1], digits)),
                            cut->right || (cut->closed && i + 1 == cut->intervals) ? ']' : ')');
        if (!context_continue(ctx) || (cut->code_of[i] = levels_add(ctx, levels, name)) == NO_LEVEL)
            return false;
    }
    return true;
}

static bool take_labels(const FunctionCall *call, const Cut *cut, Levels *levels) {
    Context *ctx = call->scope->ctx;
    const Column *list = eval_list(call->scope, call->arguments[LABELS]);
    if (list && list->length != cut->intervals)
        return refuse_at(ctx, call->arguments[LABELS]->span,
                         "the breaks make %zu interval%s, but `labels` has %zu; give one for each",
                         cut->intervals, text_plural(cut->intervals), list->length);
    for (size_t i = 0; list && i < cut->intervals; i++) {
        const char *label = value_label(column_value(list, i), &(NumberText){0});
        cut->code_of[i] = label ? levels_add(ctx, levels, label) : NO_LEVEL;
        if (label && cut->code_of[i] == NO_LEVEL)
            return false;
    }
    return list;
}

/* A binary search with no branch on the data. */
static void place_rows(void *data, Range range) {
    const Cut cut = *(const Cut *)data;
    double low = cut.breaks[0], high = cut.breaks[cut.intervals];
    double open_end = cut.closed ? NAN : cut.right ? low : high;
    for (size_t row = range.start; row < range.end; row++) {
        double x = cut.x[row];
        size_t at = 0;
        for (size_t left = cut.intervals; left > 1; left -= left / 2) {
            double edge = cut.breaks[at + left / 2];
            at += left / 2 * (size_t)(cut.right ? x > edge : x >= edge);
        }
        cut.codes[row] = x >= low && x <= high && x != open_end ? cut.code_of[at] : NO_LEVEL;
    }
}

static Operand *bind_cut(const FunctionCall *call) {
    const Scope *scope = call->scope;
    Operand *operand = function_number(call, X, NAN);
    const Column *x = operand ? operand_compute(scope, operand, operand->shape) : NULL;
    Cut cut = {.right = true};
    if (!x || !function_flag(call, RIGHT, &cut.right) || !function_flag(call, LOWEST, &cut.closed) ||
        !read_breaks(call, x, &cut))
        return NULL;
    cut.code_of = arena_array(scope->ctx, scope->arena, int32_t, cut.intervals);
    g_autoptr(Column) factor = cut.code_of ? column_new(scope->ctx, TYPE_FACTOR, x->length) : NULL;
    if (!factor || !(call->arguments[LABELS] ? take_labels(call, &cut, factor->levels)
                                             : name_intervals(scope->ctx, &cut, factor->levels)))
        return NULL;
    factor->ordered = true;
    cut.x = x->numbers;
    cut.codes = factor->codes;
    return parallel_rows(scope->ctx, x->length, 4, place_rows, &cut)
               ? operand_column(scope, call->node, operand->shape, g_steal_pointer(&factor))
               : NULL;
}

const Function cut_functions[] = {
    {"cut",
     bind_cut,
     {"x", "breaks", "labels", "right", "include.lowest"},
     .required = 2,
     .worded = "labels"},
    {0},
};
