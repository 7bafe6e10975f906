#include "frame/table.h"

#include "base/parallel.h"
#include "base/text.h"

#include <string.h>

enum { FIRST_ROOM = 8, BUNDLED = 64 };

/* The references to a run of columns. Copies of a table share it, and so need not touch each column. */
typedef struct Bundle {
    RefCount refs;
    Column *columns[BUNDLED];
} Bundle;

static Bundle *bundle_new(Column *const *columns) {
    Bundle *bundle = g_new(Bundle, 1);
    atomic_init(&bundle->refs, 1);
    for (size_t i = 0; i < BUNDLED; i++)
        bundle->columns[i] = column_ref(columns[i]);
    return bundle;
}

static Bundle *bundle_ref(Bundle *bundle) {
    refs_acquire(&bundle->refs);
    return bundle;
}

static void bundle_unref(Bundle *bundle) {
    if (!refs_release(&bundle->refs))
        return;
    for (size_t i = 0; i < BUNDLED; i++)
        column_unref(bundle->columns[i]);
    g_free(bundle);
}

/* The list of columns follows the table in its block, until it outgrows that. */
static Column **first_list(Table *table) {
    return (Column **)(table + 1);
}

static Table *table_with_origin(size_t rows, Origin *origin, size_t room) {
    Table *table = g_malloc(sizeof(Table) + room * sizeof(Column *));
    *table = (Table){.refs = 1, .rows = rows, .columns = first_list(table), .origin = origin, .room = room};
    memset(table->columns, 0, room * sizeof(Column *));
    return table;
}

static void free_list(Table *table) {
    if (table->columns != first_list(table))
        g_free(table->columns);
}

static void lengthen_list(Table *table) {
    Column **longer =
        memcpy(g_new(Column *, 2 * table->room), table->columns, table->room * sizeof(Column *));
    free_list(table);
    table->columns = longer;
    table->room *= 2;
}

Table *table_new(size_t rows) {
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){.refs = 1, .rows = rows};
    Table *table = table_with_origin(rows, origin, FIRST_ROOM);
    table->names = levels_new();
    return table;
}

/* With no names as yet. */
static Table *same_rows(Context *ctx, const Table *table, const Rows *rows, size_t room) {
    refs_acquire(&table->origin->refs);
    g_autoptr(Table) made = table_with_origin(rows ? rows->count : table->rows, table->origin, room);
    made->ids = rows ? rows_within(ctx, table->ids, rows) : rows_ref(table->ids);
    if (table->labels)
        table_set_labels(made, table->labels_name, column_take(ctx, table->labels, rows));
    if ((rows && !made->ids) || (table->labels && !made->labels))
        return NULL;
    return g_steal_pointer(&made);
}

Table *table_on_rows(Context *ctx, const Table *table, const Rows *rows) {
    Table *made = same_rows(ctx, table, rows, FIRST_ROOM);
    if (made)
        made->names = levels_new();
    return made;
}

typedef struct {
    const Table *from;
    const Rows *rows;
    Table *to;
} Take;

static bool take_column(Context *ctx, void *data, size_t position) {
    const Take *take = data;
    return (take->to->columns[position] = column_take(ctx, take->from->columns[position], take->rows));
}

static void share_columns(const Table *from, Table *to) {
    memcpy(to->columns, from->columns, from->count * sizeof(Column *));
    to->bundle_count = from->count / BUNDLED;
    to->bundles = to->bundle_count ? g_new(Bundle *, to->bundle_count) : NULL;
    for (size_t k = 0; k < to->bundle_count; k++)
        to->bundles[k] =
            k < from->bundle_count ? bundle_ref(from->bundles[k]) : bundle_new(from->columns + k * BUNDLED);
    for (size_t i = to->bundle_count * BUNDLED; i < from->count; i++)
        column_ref(from->columns[i]);
}

Table *table_take(Context *ctx, const Table *table, const Rows *rows) {
    g_autoptr(Table) made = same_rows(ctx, table, rows, table->count + 1);
    if (!made)
        return NULL;
    made->names = levels_ref(table->names);
    made->count = table->count;
    if (!rows) {
        share_columns(table, made);
        return g_steal_pointer(&made);
    }
    /* Threads share out the columns if there are many, and otherwise the rows of each. */
    double work = table->count >= 4 * (size_t)ctx->threads ? (double)rows->count * (double)table->count : 0;
    return parallel_for(ctx, table->count, work, take_column, &(Take){table, rows, made})
               ? g_steal_pointer(&made)
               : NULL;
}

Table *table_repeat(Context *ctx, const Table *table, const Rows *rows) {
    Table *made = table_take(ctx, table, rows);
    if (made)
        table_renumber(made);
    return made;
}

Table *table_select(Context *ctx, const Table *table, const size_t *positions, size_t count,
                    const Rows *rows) {
    g_autoptr(Table) made = table_on_rows(ctx, table, rows);
    for (size_t i = 0; made && i < count; i++)
        if (!table_set(ctx, made, table_name(table, positions[i]),
                       column_take(ctx, table->columns[positions[i]], rows)))
            return NULL;
    return g_steal_pointer(&made);
}

Table *table_ref(const Table *table) {
    if (table)
        refs_acquire(&table->refs);
    return (Table *)table;
}

static void forget_origin(Table *table) {
    rows_unref(table->ids);
    for (Origin *origin = table->origin, *parent; origin && refs_release(&origin->refs); origin = parent) {
        parent = origin->parent;
        rows_unref(origin->parent_ids);
        g_free(origin);
    }
}

void table_renumber(Table *table) {
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){1, table->rows, table->origin, g_steal_pointer(&table->ids)};
    table->origin = origin;
}

void table_unref(Table *table) {
    if (!table || !refs_release(&table->refs))
        return;
    for (size_t k = 0; k < table->bundle_count; k++)
        bundle_unref(table->bundles[k]);
    for (size_t i = table->bundle_count * BUNDLED; i < table->count; i++)
        column_unref(table->columns[i]);
    g_free(table->bundles);
    free_list(table);
    levels_unref(table->names);
    column_unref(table->labels);
    g_free(table->labels_name);
    forget_origin(table);
    g_free(table);
}

void table_set_origin(Table *table, const Table *other, Rows *ids) {
    refs_acquire(&other->origin->refs);
    forget_origin(table);
    table->origin = other->origin;
    table->ids = ids;
}

size_t table_find(const Table *table, const char *name) {
    int32_t code = levels_find(table->names, name);
    return code == NO_LEVEL ? NO_COLUMN : (size_t)code;
}

size_t table_require(Context *ctx, const Table *table, const char *name) {
    size_t position = table_find(table, name);
    if (position != NO_COLUMN)
        return position;
    if (table_column(table, name))
        refuse(ctx,
               "`%s` labels the rows, and takes no part in an analysis; open the data without labels=", name);
    Suggestion near = {.typed = name};
    for (size_t i = 0; i < table->count; i++)
        suggestion_offer(&near, table_name(table, i));
    refuse(ctx, "no column `%s`%s", name, suggestion_text(&near, "; `describe` lists the columns"));
    return NO_COLUMN;
}

Column *table_column(const Table *table, const char *name) {
    size_t position = table_find(table, name);
    if (position < table->count)
        return table->columns[position];
    return table->labels && text_equal(table->labels_name, name) ? table->labels : NULL;
}

/* Copies of a table share their names until one of them adds a column. */
static bool own_names(Context *ctx, Table *table) {
    if (atomic_load(&table->names->refs) == 1)
        return true;
    Levels *names = levels_copy(ctx, table->names);
    if (!names)
        return false;
    levels_unref(table->names);
    table->names = names;
    return true;
}

static void replace_column(Table *table, size_t position, Column *column) {
    if (position < table->bundle_count * BUNDLED) {
        Bundle **bundle = &table->bundles[position / BUNDLED];
        if (atomic_load(&(*bundle)->refs) > 1) {
            Bundle *own = bundle_new((*bundle)->columns);
            bundle_unref(*bundle);
            *bundle = own;
        }
        (*bundle)->columns[position % BUNDLED] = column;
    }
    column_unref(table->columns[position]);
    table->columns[position] = column;
}

bool table_set(Context *ctx, Table *table, const char *name, Column *column) {
    if (!column)
        return false;
    size_t position = table_find(table, name);
    if (position < table->count) {
        replace_column(table, position, column);
        return true;
    }
    if (!own_names(ctx, table) || levels_add(ctx, table->names, name) == NO_LEVEL) {
        column_unref(column);
        return false;
    }
    if (table->count == table->room)
        lengthen_list(table);
    table->columns[table->count++] = column;
    return true;
}

static char *numbered(const char *name, size_t copy) {
    return g_strdup_printf("%s_%zu", name, copy);
}

static bool has_copy(const Table *table, const char *name, size_t copy) {
    g_autofree char *sought = numbered(name, copy);
    return table_find(table, sought) != NO_COLUMN;
}

/* The next number is found by doubling and halving, as thousands of columns may want one name. */
bool table_add(Context *ctx, Table *table, const char *name, Column *column) {
    if (table_find(table, name) == NO_COLUMN)
        return table_set(ctx, table, name, column);
    size_t taken = 1, vacant = 2;
    for (; has_copy(table, name, vacant); vacant *= 2)
        taken = vacant;
    while (vacant - taken > 1) {
        size_t middle = (taken + vacant) / 2;
        *(has_copy(table, name, middle) ? &taken : &vacant) = middle;
    }
    g_autofree char *unique = numbered(name, vacant);
    return table_set(ctx, table, unique, column);
}

double *table_add_numbers(Context *ctx, Table *table, const char *name) {
    Column *column = column_filled(ctx, value_number(NAN), table->rows);
    return table_add(ctx, table, name, column) ? column->numbers : NULL;
}

void table_set_labels(Table *table, const char *name, Column *labels) {
    char *copy = g_strdup(name);
    column_unref(table->labels);
    g_free(table->labels_name);
    table->labels = labels;
    table->labels_name = copy;
}

Table *table_unlabel(Context *ctx, const Table *table) {
    if (!table || !table->labels)
        return table_ref(table);
    g_autoptr(Table) made = table_on_rows(ctx, table, NULL);
    if (!made || !table_set(ctx, made, table->labels_name, column_ref(table->labels)))
        return NULL;
    table_set_labels(made, NULL, NULL);
    for (size_t i = 0; i < table->count; i++)
        if (!table_add(ctx, made, table_name(table, i), column_ref(table->columns[i])))
            return NULL;
    return g_steal_pointer(&made);
}

Table *table_label_by(Context *ctx, const Table *table, size_t position) {
    g_autoptr(Table) made = table_on_rows(ctx, table, NULL);
    for (size_t i = 0; made && i < table->count; i++)
        if (i == position)
            table_set_labels(made, table_name(table, i), column_ref(table->columns[i]));
        else if (!table_set(ctx, made, table_name(table, i), column_ref(table->columns[i])))
            return NULL;
    return g_steal_pointer(&made);
}

double table_row_bytes(const Table *table) {
    size_t bytes = 0;
    for (size_t i = 0; i < table->count; i++)
        bytes += column_cell_bytes(table->columns[i]);
    return (double)bytes;
}

bool table_fits(Context *ctx, double rows, double columns, double row_bytes, const char *way_out) {
    enum { BYTES_BESIDE_CELLS = 160 };
    if (rows > (double)MOST_ROWS)
        return refuse(ctx, "the result would have %s rows, and a table holds at most %zu; %s", NUMBER(rows),
                      MOST_ROWS, way_out);
    double bytes = rows * (row_bytes + sizeof(Row)) + columns * BYTES_BESIDE_CELLS;
    if (bytes <= (double)ctx->budget->limit)
        return true;
    g_autofree char *needed = memory_size_text(bytes), *all = memory_size_text((double)ctx->budget->limit);
    return refuse(ctx, "the result would have %s rows and %s columns, and need %s of the %s of memory; %s",
                  NUMBER(rows), NUMBER(columns), needed, all, way_out);
}

bool table_can_match(const Table *table, const Table *other) {
    const Origin *origin = table->origin;
    while (origin && origin != other->origin)
        origin = origin->parent;
    return origin;
}

Rows *table_match_rows(Context *ctx, const Table *table, const Rows *rows, const Table *other) {
    mem_auto Row *position_of = mem_new(ctx, Row, other->origin->rows);
    Rows *matched = position_of ? rows_new(ctx, rows ? rows->count : table->rows) : NULL;
    if (!matched)
        return NULL;
    memset(position_of, 0xff, other->origin->rows * sizeof *position_of);
    for (size_t i = 0; i < other->rows; i++)
        if (rows_at(other->ids, i) != NO_ROW)
            position_of[rows_at(other->ids, i)] = (Row)i;
    for (size_t i = 0; i < matched->count; i++) {
        Row id = rows_at(table->ids, rows_at(rows, i));
        for (const Origin *origin = table->origin; origin != other->origin && id != NO_ROW;
             origin = origin->parent)
            id = rows_at(origin->parent_ids, id);
        matched->at[i] = id == NO_ROW ? NO_ROW : position_of[id];
    }
    return matched;
}

static Column *stack_named(Context *ctx, Table *const *parts, size_t count, const char *name) {
    g_autoptr(Arena) arena = arena_new();
    Column **columns = arena_array(ctx, arena, Column *, count);
    for (size_t i = 0; columns && i < count; i++) {
        columns[i] = table_column(parts[i], name);
        if (!columns[i] &&
            !(columns[i] = column_keep(arena, column_filled(ctx, value_number(NAN), parts[i]->rows))))
            return NULL;
    }
    Column *stacked = columns ? column_stack(ctx, columns, count) : NULL;
    if (!stacked)
        context_prefix(ctx, "in `%s`, ", name);
    return stacked;
}

Table *table_stack(Context *ctx, Table *const *parts, size_t count) {
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += parts[i]->rows;
    g_autoptr(Table) stacked = table_new(rows);
    if (parts[0]->labels) {
        table_set_labels(stacked, parts[0]->labels_name,
                         stack_named(ctx, parts, count, parts[0]->labels_name));
        if (!stacked->labels)
            return NULL;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < parts[i]->count; j++) {
            const char *name = table_name(parts[i], j);
            if (!table_column(stacked, name) &&
                !table_set(ctx, stacked, name, stack_named(ctx, parts, count, name)))
                return NULL;
        }
    return g_steal_pointer(&stacked);
}
