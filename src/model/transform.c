#include "model/transform.h"

#include "lang/eval.h"

static void note_name(const Node *name, void *data) {
    (void)name;
    *(bool *)data = true;
}

static bool reads_column(const Node *node) {
    bool reads = false;
    node_each_name(node, note_name, &reads);
    return reads;
}

static const Node *argument(const Node *call, size_t index) {
    const Node *node = call->children[index];
    return node->kind == NODE_PAIR ? node->children[1] : node;
}

typedef struct {
    Scope scope;
    Undo *steps;
    size_t count;
} Peeler;

static const Node *peel(Peeler *peeler, UndoKind kind, double constant, const Node *inner) {
    *arena_push(peeler->scope.arena, peeler->steps, peeler->count) = (Undo){kind, constant, inner};
    return inner;
}

/* These record the steps that undo a node, and return what is inside it; NULL if it has no inverse. */
static const Node *peel_call(Peeler *peeler, const Node *call) {
    static const struct {
        const char *name;
        UndoKind kind;
        double constant;
    } known[] = {{"log", UNDO_LOG, 1},      {"log2", UNDO_LOG, G_LN2}, {"log10", UNDO_LOG, G_LN10},
                 {"sqrt", UNDO_POWER, 0.5}, {"exp", UNDO_EXP, 1},      {"asin", UNDO_ASIN, 0},
                 {"logit", UNDO_LOGIT, 0}};
    double base;
    if (node_is_call(call, "I"))
        return argument(call, 0);
    if (node_is_call(call, "log") && call->count == 2 && !reads_column(argument(call, 1)))
        return eval_number(&peeler->scope, argument(call, 1), "log", &base)
                   ? peel(peeler, UNDO_LOG, log(base), argument(call, 0))
                   : NULL;
    for (size_t i = 0; call->count == 1 && i < G_N_ELEMENTS(known); i++)
        if (node_is_call(call, known[i].name))
            return peel(peeler, known[i].kind, known[i].constant, argument(call, 0));
    return NULL;
}

static const Node *peel_arithmetic(Peeler *peeler, const Node *node) {
    bool left = reads_column(node->children[0]);
    const Node *inner = node->children[!left], *other = node->children[left];
    double k;
    if (reads_column(other) || !eval_number(&peeler->scope, other, "backtransform", &k))
        return NULL;
    switch (node->op) {
    case OP_ADD:
        return peel(peeler, UNDO_ADD, k, inner);
    case OP_SUBTRACT:
        peel(peeler, UNDO_ADD, left ? -k : k, inner);
        return left ? inner : peel(peeler, UNDO_MULTIPLY, -1, inner);
    case OP_MULTIPLY:
        return peel(peeler, UNDO_MULTIPLY, k, inner);
    case OP_DIVIDE:
        peel(peeler, UNDO_MULTIPLY, left ? 1 / k : k, inner);
        return left ? inner : peel(peeler, UNDO_POWER, -1, inner);
    case OP_POWER:
        return left ? peel(peeler, UNDO_POWER, k, inner) : peel(peeler, UNDO_EXP, log(k), inner);
    default:
        return NULL;
    }
}

static bool is_odd_power(const Undo *step) {
    return fabs(fmod(step->constant, 2)) == 1;
}

static double undo(const Undo *step, double value) {
    switch (step->kind) {
    case UNDO_ADD:
        return value - step->constant;
    case UNDO_MULTIPLY:
        return value / step->constant;
    case UNDO_POWER:
        return is_odd_power(step) ? copysign(pow(fabs(value), 1 / step->constant), value)
                                  : pow(value, 1 / step->constant);
    case UNDO_LOG:
        return exp(value * step->constant);
    case UNDO_EXP:
        return log(value) / step->constant;
    case UNDO_ASIN:
        return sin(value);
    case UNDO_LOGIT:
        break;
    }
    return 1 / (1 + exp(-value));
}

double transform_invert(const Transform *transform, double value) {
    for (size_t i = 0; i < transform->count; i++)
        value = undo(&transform->steps[i], value);
    return value;
}

/* Squaring a root below zero, or taking the sine of too large an angle, would fold it back among the rest. */
static double undo_in_range(const Undo *step, double value) {
    bool folds = step->kind == UNDO_POWER ? value < 0 && !is_odd_power(step)
                                          : step->kind == UNDO_ASIN && fabs(value) > G_PI_2;
    return folds ? NAN : undo(step, value);
}

Bracketed transform_invert_interval(const Transform *transform, Bracketed given) {
    for (const Undo *step = transform->steps; step < transform->steps + transform->count; step++) {
        bool falls = step->kind != UNDO_ADD && step->constant < 0;
        double value = undo_in_range(step, given.value);
        double lower = undo_in_range(step, falls ? given.upper : given.lower);
        double upper = undo_in_range(step, falls ? given.lower : given.upper);
        given = (Bracketed){value, lower <= value ? lower : NAN, upper >= value ? upper : NAN};
    }
    return given;
}

/* An even power loses the sign, which shows only in the data: the least or the greatest does not come back.
 */
static bool returns_extremes(const Transform *transform, const double *response) {
    const Column *original = transform->original;
    ArraySummary range = array_summary(original->numbers, original->length);
    for (size_t row = 0; row < original->length; row++) {
        double x = original->numbers[row];
        if ((x == range.low || x == range.high) && !(fabs(transform_invert(transform, response[row]) - x) <=
                                                     1e-6 * (fabs(x) + range.high - range.low)))
            return false;
    }
    return true;
}

bool transform_of_response(Context *ctx, Arena *arena, const Model *model, Transform *transform) {
    const ModelFrame *frame = model->frame;
    Random random = random_stream(0, 0);
    Peeler peeler = {{ctx, arena, .random = &random}};
    const Node *node = node_bare(frame->response.parts[0]);
    while (node->kind != NODE_NAME) {
        const Node *inner = node->kind == NODE_CALL      ? peel_call(&peeler, node)
                            : node->kind == NODE_BINARY  ? peel_arithmetic(&peeler, node)
                            : node_is(node, OP_SUBTRACT) ? peel(&peeler, UNDO_MULTIPLY, -1, node->children[0])
                                                         : NULL;
        if (!inner)
            return refuse(ctx,
                          "`%s` cannot be undone; logs, roots and powers of one column can, with or without "
                          "constants",
                          node_text(arena, node));
        node = node_bare(inner);
    }
    *transform = (Transform){peeler.steps, peeler.count, node->name, frame->response.columns[0]};
    if (peeler.count == 0)
        return true;
    transform->original =
        column_keep(arena, column_take(ctx, table_column(frame->source, node->name), frame->rows));
    return transform->original &&
           (returns_extremes(transform, frame->response.columns[0]->numbers) ||
            refuse(ctx, "`%s` cannot be undone, as it loses the sign of `%s`; shift that to be positive",
                   frame->response.name, node->name));
}
