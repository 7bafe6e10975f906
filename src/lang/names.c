#include "lang/names.h"

enum { HASHED_FROM = 16 };

static void release_contents(Binding *binding) {
    result_unref(binding->result);
    g_free((char *)binding->value.text);
}

void names_clear(Names *names) {
    for (size_t i = 0; i < names->count; i++) {
        release_contents(&names->bindings[i]);
        g_free(names->bindings[i].name);
    }
    g_free(names->bindings);
    g_clear_pointer(&names->positions, g_hash_table_unref);
    *names = (Names){.under = names->under};
}

static Binding *find_in_layer(const Names *names, const char *name) {
    if (names->positions) {
        size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(names->positions, name));
        return position ? &names->bindings[position - 1] : NULL;
    }
    for (size_t i = 0; i < names->count; i++)
        if (text_equal(names->bindings[i].name, name))
            return &names->bindings[i];
    return NULL;
}

const Binding *names_find(const Names *names, const char *name) {
    const Binding *binding = NULL;
    for (; names && !binding; names = names->under)
        binding = find_in_layer(names, name);
    return binding;
}

static Binding *add_binding(Names *names, const char *name) {
    if ((names->count & (names->count - 1)) == 0)
        names->bindings = g_renew(Binding, names->bindings, MAX(2 * names->count, 1));
    Binding *binding = &names->bindings[names->count++];
    *binding = (Binding){.name = g_strdup(name)};
    if (names->count == HASHED_FROM && !names->positions)
        names->positions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = names->positions ? g_hash_table_size(names->positions) : names->count; i < names->count;
         i++)
        g_hash_table_insert(names->positions, names->bindings[i].name, GSIZE_TO_POINTER(i + 1));
    return binding;
}

static void bind(Names *names, const char *name, Binding contents) {
    contents.result = result_ref(contents.result);
    contents.value.text = g_strdup(contents.value.text);
    Binding *binding = find_in_layer(names, name);
    if (binding)
        release_contents(binding);
    else
        binding = add_binding(names, name);
    contents.name = binding->name;
    *binding = contents;
}

void names_set_result(Names *names, const char *name, const Result *result) {
    bind(names, name, (Binding){.result = (Result *)result});
}

void names_set_scalar(Names *names, const char *name, Value value, bool names_column) {
    bind(names, name, (Binding){.value = value, .names_column = names_column});
}

void names_remove(Names *names, const char *name) {
    Binding *binding = find_in_layer(names, name);
    if (!binding)
        return;
    if (names->positions)
        g_hash_table_remove(names->positions, name);
    release_contents(binding);
    g_free(binding->name);
    names->count--;
    for (size_t i = (size_t)(binding - names->bindings); i < names->count; i++) {
        names->bindings[i] = names->bindings[i + 1];
        if (names->positions)
            g_hash_table_insert(names->positions, names->bindings[i].name, GSIZE_TO_POINTER(i + 1));
    }
}

void names_merge(Names *into, const Names *from) {
    for (size_t i = 0; i < from->count; i++)
        bind(into, from->bindings[i].name, from->bindings[i]);
}

static void list_layers(const Names *top, const Names *layer, GPtrArray *list) {
    if (!layer)
        return;
    list_layers(top, layer->under, list);
    for (size_t i = 0; i < layer->count; i++)
        if (names_find(top, layer->bindings[i].name) == &layer->bindings[i])
            g_ptr_array_add(list, &layer->bindings[i]);
}

GPtrArray *names_list(const Names *names) {
    GPtrArray *list = g_ptr_array_new();
    list_layers(names, names, list);
    return list;
}

void names_suggest(const Names *names, Suggestion *suggestion, bool scalars, bool results) {
    for (; names; names = names->under)
        for (size_t i = 0; i < names->count; i++)
            if (names->bindings[i].result ? results : scalars)
                suggestion_offer(suggestion, names->bindings[i].name);
}
