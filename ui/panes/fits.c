#include "fits.h"

#include "lang/statement.h"
#include "model/model.h"

enum { MOST_FITS = 30, FEWEST_FITS = 2 };

bool result_is_model(const Result *result) {
    return result->kind == &model_result_kind ||
           (result_find_table(result, "by") && result_find_table(result, "coefficients"));
}

static void fit_free(void *data) {
    Fit *fit = data;
    result_unref(fit->result);
    g_free(fit->name);
    g_free(fit->statement);
    g_free(fit);
}

void fits_clear(Desk *desk) {
    g_queue_clear_full(&desk->fits, fit_free);
}

static void add(Desk *desk, const Result *result, const char *name, const char *statement) {
    Fit fit = {result_ref(result), g_strdup(name), g_strdup(statement)};
    g_queue_push_head(&desk->fits, g_memdup2(&fit, sizeof fit));
}

const Fit *fits_find(const Desk *desk, const Result *result) {
    for (GList *link = desk->fits.head; link; link = link->next)
        if (((Fit *)link->data)->result == result)
            return link->data;
    return NULL;
}

const Fit *fits_entry(Desk *desk, const Result *result, const char *name) {
    if (!fits_find(desk, result))
        add(desk, result, name, NULL);
    return fits_find(desk, result);
}

void fits_receive(Desk *desk, const Worker *worker, const Report *report) {
    const Outcome *outcome = &report->outcome;
    if (!outcome->result || outcome->depth > 0)
        return;
    if (result_is_model(outcome->result) || outcome->result->aligned)
        add(desk, outcome->result, outcome->name, outcome->text);
    while (desk->fits.length > (worker_memory_is_tight(worker) ? FEWEST_FITS : MOST_FITS))
        fit_free(g_queue_pop_tail(&desk->fits));
}

static const Statement *parse(Arena *arena, const char *text) {
    Context ctx = {0};
    const Statement *statement =
        text ? reader_next(&ctx, arena, &(Reader){.commands = all_commands, .text = text}) : NULL;
    bool sound = !ctx.error.message;
    error_clear(&ctx.error);
    return sound ? statement : NULL;
}

static bool names(const Statement *statement, const char *name) {
    for (size_t i = 0; statement && name && i < statement->argument_count; i++)
        if (statement->arguments[i]->kind == NODE_NAME && text_equal(statement->arguments[i]->name, name))
            return true;
    return false;
}

static const Fit *fit_meant(const Desk *desk, const Result *result, const Statement *plot) {
    const Fit *latest = NULL;
    for (GList *link = desk->fits.head; link; link = link->next) {
        const Fit *fit = link->data;
        if (fit->result == result || names(plot, fit->name))
            return fit;
        if (!latest && !result &&
            (!fit->result->aligned || table_can_match(desk->chosen_table, fit->result->aligned)))
            latest = fit;
    }
    return latest;
}

/* The one that the statement would read if it ran now; NULL if that cannot be told. */
static const Table *table_read_by(const Worker *worker, const Statement *statement) {
    for (size_t i = 0; i < statement->option_count; i++) {
        const Node *value = statement->options[i].value;
        if (!text_equal(statement->options[i].option->name, "data"))
            continue;
        const Result *named =
            value && value->kind == NODE_NAME ? names_find_result(worker_names(worker), value->name) : NULL;
        return named ? named->data : NULL;
    }
    return worker_snapshot(worker)->table;
}

/* A named result gets a new name, so that the two can be compared. Edits go from right to left. */
static char *without_row(const char *text, const Statement *statement, size_t number) {
    GString *edited = g_string_new(text);
    const Node *condition = statement->condition;
    g_autofree char *test = g_strdup_printf("%s row() != %zu",
                                            !condition                  ? " if"
                                            : node_is(condition, OP_OR) ? ") &"
                                                                        : " &",
                                            number);
    size_t end = condition ? condition->span.end
                 : statement->option_count
                     ? (size_t)(g_strrstr_len(text, (gssize)statement->options[0].span.start, ",") - text)
                     : statement->span.end;
    g_string_insert(edited, (gssize)end, test);
    if (condition && node_is(condition, OP_OR))
        g_string_insert_c(edited, (gssize)condition->span.start, '(');
    if (statement->name) {
        g_autofree char *suffix = g_strdup_printf("_without_%zu", number);
        g_string_insert(edited, (gssize)(statement->name->span.end - statement->name->quoted), suffix);
    }
    return g_string_free(edited, FALSE);
}

static const Table *source_of(const Model *model) {
    return model->frame ? model->frame->source : NULL;
}

void fits_offer_refit(const Pane *pane, const Result *result, const char *plot) {
    Desk *desk = pane->desk;
    if (!desk->chosen_table) {
        desk_say(desk, "Choose a row first.");
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    const Fit *fit = fit_meant(desk, result, parse(arena, plot));
    const char *text = fit ? fit->statement : plot;
    const Statement *statement = parse(arena, text);
    if (!statement || !(statement->command->traits & READS_ROWS)) {
        desk_say(desk,
                 fit ? "That result has no statement that reads rows; filter the table, and make it again."
                     : "Nothing has been fitted to these rows.");
        return;
    }
    const Table *table = table_read_by(pane->worker, statement);
    size_t row = desk_chosen_in(desk, table);
    const Table *then =
        fit && fit->result->kind == &model_result_kind ? source_of(fit->result->object) : NULL;
    if (row != NO_ROW && then && then->rows != table->rows)
        desk_say(desk, "Other rows will differ too: the table had %zu at that fit, and has %zu now.",
                 then->rows, table->rows);
    if (row == NO_ROW)
        desk_say(desk, "That row is not in the table that `%s` would now read.", statement->command->name);
    else
        desk->to_offer = without_row(text, statement, row + 1);
}
