#include "data_keys.h"

#include "base/caseless.h"
#include "base/date.h"
#include "lang/quote.h"

enum { ROWS_AT_ONCE = 1 << 16 };

/* What counts as a match in one column. */
typedef struct {
    const Column *column;
    double number;
    bool *levels; /* by code, after one for a missing cell */
    bool missing, possible;
} Target;

typedef struct {
    Table *table;
    Spot from;
    Question question;
    char *text;
} Query;

static Target target_in(Context *ctx, Arena *arena, const Column *column, const char *text) {
    Target target = {column, NAN, .missing = text_equal(text, "NA")};
    if (column->type == TYPE_DATE)
        target.number = date_parse(text);
    else if (column->type == TYPE_NUMBER && !number_parse(text, &target.number))
        target.number = NAN;
    target.possible = target.missing || !isnan(target.number);
    if (column->type != TYPE_FACTOR)
        return target;
    target.levels = arena_make(arena, bool, (size_t)column->levels->count + 1);
    target.levels[0] = target.missing;
    for (int32_t code = 0; code < column->levels->count && !ctx->monitor->cancelled; code++) {
        const char *level = levels_text(column->levels, code);
        target.possible |= target.levels[code - NO_LEVEL] =
            target.missing ? text_equal(level, text) : caseless_find(level, text) != NULL;
    }
    return target;
}

/* `end` if there is none. */
static size_t first_match(const Target *target, size_t row, size_t end) {
    const Column *column = target->column;
    if (!target->possible)
        return end;
    if (target->levels)
        while (row < end && !target->levels[column->codes[row] - NO_LEVEL])
            row++;
    else
        while (row < end &&
               (target->missing ? !isnan(column->numbers[row]) : column->numbers[row] != target->number))
            row++;
    return row;
}

/* Among the rows from `start` to before `end`, and the targets from `first` to before `count`. */
static bool search(Context *ctx, const Target *targets, size_t first, size_t count, size_t start, size_t end,
                   Spot *found) {
    for (; start < end && context_continue(ctx); start += ROWS_AT_ONCE) {
        Spot best = {MIN(start + ROWS_AT_ONCE, end), NO_COLUMN};
        for (size_t i = first; i < count; i++) {
            size_t row = first_match(&targets[i], start, best.row);
            if (row < best.row)
                best = (Spot){row, i};
        }
        if (best.column != NO_COLUMN) {
            *found = best;
            return true;
        }
    }
    return false;
}

/* A match among the labels leaves the column as it is. */
static bool find_cell(Context *ctx, const Table *table, const char *text, Spot *spot) {
    g_autoptr(Arena) arena = arena_new();
    size_t count = table->count + (table->labels != NULL);
    Target *targets = arena_make(arena, Target, count);
    for (size_t i = 0; i < count; i++)
        targets[i] = target_in(ctx, arena, i < table->count ? table->columns[i] : table->labels, text);
    size_t next = MIN(spot->row + 1, table->rows);
    Spot found;
    if (!search(ctx, targets, spot->column + 1, table->count, spot->row, next, &found) &&
        !search(ctx, targets, 0, count, next, table->rows, &found) &&
        !search(ctx, targets, 0, count, 0, next, &found))
        return false;
    *spot = (Spot){found.row, found.column < table->count ? found.column : spot->column};
    return true;
}

static bool find_place(Context *ctx, const Table *table, const char *text, Spot *spot) {
    guint64 number;
    if (g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT64, &number, NULL)) {
        spot->row = MIN(number, MAX(table->rows, 1)) - 1;
        return true;
    }
    size_t column = table_find(table, text);
    for (size_t i = 0; column == NO_COLUMN && i < table->count; i++)
        if (caseless_prefix(table_name(table, i), text))
            column = i;
    if (column != NO_COLUMN) {
        spot->column = column;
        return true;
    }
    g_autoptr(Arena) arena = arena_new();
    Target label = table->labels ? target_in(ctx, arena, table->labels, text) : (Target){0};
    size_t row = first_match(&label, 0, table->rows);
    spot->row = row < table->rows ? row : spot->row;
    return row < table->rows;
}

static void *answer_query(Context *ctx, Arena *arena, const void *input) {
    const Query *query = input;
    Finding *finding = arena_make(arena, Finding, 1);
    bool for_cell = query->question == ASK_TEXT;
    finding->spot = query->from;
    if (!(for_cell ? find_cell : find_place)(ctx, query->table, query->text, &finding->spot))
        finding->failure = arena_printf(
            arena, for_cell ? "No cell holds \"%s\"." : "No row or column is called \"%s\".", query->text);
    return finding;
}

static void query_free(void *data) {
    Query *query = data;
    table_unref(query->table);
    g_free(query->text);
    g_free(query);
}

Errand *data_search(const Table *table, Spot from, Question question, const char *text) {
    Query query = {table_ref(table), from, question, g_strdup(text)};
    double cells =
        (double)table->rows * (double)(question == ASK_TEXT ? table->count + 1 : table->labels != NULL);
    return errand_start(answer_query, g_memdup2(&query, sizeof query), query_free, cells);
}

static char *filter_by_cell(Desk *desk, const char *name, const Column *column, size_t row, Order order) {
    Value value = column_value(column, row);
    if ((order == KEEP_AT_MOST || order == KEEP_AT_LEAST) && (value_missing(value) || value.text)) {
        desk_say(desk, "Only a number or a date can be a limit.");
        return NULL;
    }
    if (value_missing(value))
        return g_strdup_printf("filter %smissing(%s)", order == DROP_SAME ? "!" : "", name);
    g_autofree char *literal = quote_value(value);
    if (!literal) {
        desk_say(desk, "This text cannot be written in a statement; `contains` can test a part of it.");
        return NULL;
    }
    if (order == DROP_SAME && column_count_missing(column) > 0)
        return g_strdup_printf("filter %s != %s | missing(%s)", name, literal, name);
    const char *comparison = order == KEEP_SAME      ? "=="
                             : order == DROP_SAME    ? "!="
                             : order == KEEP_AT_MOST ? "<="
                                                     : ">=";
    return g_strdup_printf("filter %s %s %s", name, comparison, literal);
}

static char *spell_column(const Pane *pane, const Table *table, size_t column) {
    const char *bare = table_name(table, column);
    const Binding *binding = names_find(worker_names(pane->worker), bare);
    char *name = quote_name(bare, binding && !binding->result);
    if (!name)
        desk_say(pane->desk, "The name of column %zu cannot be written in a statement.", column + 1);
    return name;
}

static char *change_table(Desk *desk, Pointed at, const char *name, Order order) {
    if (order == SORT_RISING || order == SORT_FALLING)
        return g_strdup_printf("sort %s%s", order == SORT_FALLING ? "-" : "", name);
    if (order == DROP_COLUMN || order == OFFER_FILTER)
        return g_strdup_printf(order == DROP_COLUMN ? "drop %s" : "filter %s ", name);
    return at.spot.row < at.table->rows
               ? filter_by_cell(desk, name, at.table->columns[at.spot.column], at.spot.row, order)
               : NULL;
}

static char *relate(const Pane *pane, Pointed at, const char *name, Order order) {
    g_autofree char *response = spell_column(pane, at.table, at.response);
    const Levels *outcomes = at.table->columns[at.response]->levels;
    const Levels *groups = at.table->columns[at.spot.column]->levels;
    if (!response)
        return NULL;
    if (order == PLOT_COLUMN)
        return g_strdup_printf("plot %s ~ %s", response, name);
    if (order == OFFER_FIT)
        return g_strdup_printf(!outcomes              ? "lm %s ~ %s"
                               : outcomes->count == 2 ? "glm %s ~ %s, family=binomial"
                                                      : "multinom %s ~ %s",
                               response, name);
    if (!outcomes == !groups)
        return g_strdup_printf("%s %s %s", groups ? "table" : "cor", response, name);
    return g_strdup_printf("summary %s, by=%s", groups ? response : name, groups ? name : response);
}

static char *look(const Pane *pane, Pointed at, const char *name, Order order) {
    if (at.response != NO_COLUMN && at.response != at.spot.column)
        return relate(pane, at, name, order);
    if (order != OFFER_FIT)
        return g_strdup_printf("%s %s", order == PLOT_COLUMN ? "plot" : "summary", name);
    desk_say(pane->desk, "Mark the response with ~, and then go to another column.");
    return NULL;
}

/* Another table has to become the current one to be changed, but not to be looked at. */
char *data_statement(const Pane *pane, Pointed at, Order order) {
    g_autofree char *name =
        at.spot.column < at.table->count ? spell_column(pane, at.table, at.spot.column) : NULL;
    bool looks = order == PLOT_COLUMN || order == SUMMARISE_COLUMN || order == OFFER_FIT;
    g_autofree char *statement = !name   ? NULL
                                 : looks ? look(pane, at, name, order)
                                         : change_table(pane->desk, at, name, order);
    if (!statement || !at.name)
        return g_steal_pointer(&statement);
    return looks ? g_strdup_printf("%s, data=%s", statement, at.name)
                 : g_strdup_printf("use %s; %s", at.name, statement);
}
