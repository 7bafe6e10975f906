/* The Objects pane: the current table, and all that has a name, with each result's tables under it. */
#include "fits.h"

#include "lang/quote.h"

enum { GUTTER = 2, WIDEST_NAME = 30, KIND_WIDTH = 10 };

typedef struct {
    const char *name; /* as a statement spells it; NULL for the current table */
    const char *kind, *contents;
    const Table *table;
    const Binding *binding; /* NULL for a part of a result */
} Item;

typedef struct {
    Item *items;
    size_t count;
} Listing;

typedef struct {
    Pane pane;
    size_t top, cursor;
} Objects;

static void list_table(Arena *arena, Listing *listing, const char *name, const char *kind,
                       const Table *table) {
    *arena_push(arena, listing->items, listing->count) =
        (Item){name, kind, arena_printf(arena, "%zu × %zu", table->rows, table->count), table};
}

/* Its statement tells it from others of its kind best. */
static const char *heading_of(const Desk *desk, const Result *result) {
    const Fit *fit = fits_find(desk, result);
    const char *command = fit && fit->statement ? strchr(fit->statement, '=') : NULL;
    return command ? command + 1 + strspn(command + 1, " ") : result_first_heading(result, "");
}

static void list_binding(const Desk *desk, Arena *arena, Listing *listing, const Binding *binding) {
    const Result *result = binding->result;
    const char *name = arena_own(arena, quote_name(binding->name, false), g_free);
    if (!name)
        return;
    if (result && result->data) {
        list_table(arena, listing, name, "data", result->data);
    } else {
        NumberText buffer;
        const char *contents = result ? heading_of(desk, result) : value_label_or_na(binding->value, &buffer);
        *arena_push(arena, listing->items, listing->count) =
            (Item){name, result ? result->command : "scalar", arena_text(arena, contents), NULL, binding};
    }
    for (size_t i = 0; result && i < result->table_count; i++)
        list_table(arena, listing, arena_printf(arena, "%s$%s", name, result->tables[i].name), "table",
                   result->tables[i].table);
}

static Listing list_all(const Pane *pane, Arena *arena) {
    Listing listing = {0};
    const Names *names = worker_names(pane->worker);
    if (worker_snapshot(pane->worker)->table)
        list_table(arena, &listing, NULL, "data", worker_snapshot(pane->worker)->table);
    for (size_t i = 0; i < names->count; i++)
        list_binding(pane->desk, arena, &listing, &names->bindings[i]);
    return listing;
}

static const char *label_of(const Item *item) {
    return item->name ? item->name : "(current)";
}

static Need need(Pane *pane, Rect space) {
    g_autoptr(Arena) arena = arena_new();
    size_t lines = list_all(pane, arena).count;
    return (Need){1, CLAMP(lines, 1, space.height * 2 / 5 + 1)};
}

static void put_padded(Page *page, Style style, const char *text, size_t width) {
    pane_put_cell(page, style, text, width, false);
    page_spaces(page, GUTTER);
}

static void draw(Pane *pane, Rect area, Page *caption) {
    (void)caption;
    Objects *objects = (Objects *)pane;
    g_autoptr(Arena) arena = arena_new();
    Listing listing = list_all(pane, arena);
    if (listing.count == 0) {
        pane_draw_empty(pane, area, "Nothing has a name yet. `m = lm Y ~ X` names a result.");
        return;
    }
    objects->cursor = MIN(objects->cursor, listing.count - 1);
    objects->top = MIN(pane_follow(objects->top, area.height, objects->cursor),
                       listing.count - MIN(listing.count, area.height));
    g_autoptr(Page) page = page_new(area.width, pane->options->ascii);
    size_t width = 0;
    for (size_t i = 0; i < listing.count; i++)
        width = MAX(width, page_measure(page, label_of(&listing.items[i])));
    for (size_t i = objects->top; i < MIN(listing.count, objects->top + area.height); i++) {
        const Item *item = &listing.items[i];
        put_padded(page, text_equal(item->kind, "table") ? STYLE_PLAIN : STYLE_HEADING, label_of(item),
                   MIN(width, WIDEST_NAME));
        put_padded(page, STYLE_FAINT, item->kind, KIND_WIDTH);
        page_put_cut(page, STYLE_PLAIN, item->contents, area.width - MIN(area.width, page->column));
        page_end_line(page);
    }
    draw_page(area, page, 0);
    if (pane->has_keys)
        draw_highlight((Rect){area.top + objects->cursor - objects->top, area.left, 1, area.width});
}

static void open_item(Desk *desk, const Item *item) {
    const Result *result = item->binding ? item->binding->result : NULL;
    if (item->table) {
        data_show(desk->panes[desk->to_show = PANE_DATA], item->table, item->name);
    } else if (result && result_is_model(result)) {
        model_show(desk->panes[desk->to_show = PANE_MODEL], result, item->name);
    } else {
        desk->to_run = g_strdup_printf("print %s", item->name);
    }
}

static void obey(Pane *pane, Order order) {
    Objects *objects = (Objects *)pane;
    g_autoptr(Arena) arena = arena_new();
    Listing listing = list_all(pane, arena);
    if (order == GO_IN && objects->cursor < listing.count)
        open_item(pane->desk, &listing.items[objects->cursor]);
    objects->cursor = pane_scroll(objects->cursor, pane->area.height, order);
}

/* A second click opens it. */
static void click(Pane *pane, size_t line, size_t column) {
    (void)column;
    Objects *objects = (Objects *)pane;
    if (objects->cursor == objects->top + line)
        obey(pane, GO_IN);
    objects->cursor = objects->top + line;
}

const PaneType objects_pane = {"Objects",    sizeof(Objects), .need = need,
                               .draw = draw, .obey = obey,    .click = click};
