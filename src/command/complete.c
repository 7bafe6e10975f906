#include "command/complete.h"

#include "base/caseless.h"
#include "command/embedded.h"
#include "command/session.h"
#include "lang/function.h"
#include "lang/reference.h"
#include "result/deferred.h"

typedef struct {
    Completions *found;
    Arena *arena;
    const Names *names;
    const Table *table;
    const char *folder, *text;
    Place place;
    char quote;        /* that the word opens with, or 0 */
    const char *typed; /* the word after its quote */
    bool any_case;
} Search;

static bool starts_with(const Search *search, const char *name, const char *start) {
    return search->any_case ? caseless_prefix(name, start) != NULL : g_str_has_prefix(name, start);
}

static void add(const Search *search, const char *text, const char *label, const char *note) {
    Completions *found = search->found;
    *arena_push(search->arena, found->candidates, found->count) =
        (Candidate){text, arena_text(search->arena, label), note ? note : ""};
}

static bool can_be_quoted(const char *text, char quote) {
    for (const char *at = text; *at; at++)
        if (*at == quote || g_ascii_iscntrl(*at))
            return false;
    return g_utf8_validate(text, -1, NULL);
}

/* A word of the language, which is never quoted. */
static void offer_word(const Search *search, const char *word, const char *after, const char *note) {
    if (!search->quote && starts_with(search, word, search->typed))
        add(search, arena_printf(search->arena, "%s%s", word, after), word, note);
}

static void offer_words(const Search *search, const char *words, NameAt names, const char *after) {
    g_auto(GStrv) list = words_listed(words, names);
    for (char **word = list; *word; word++)
        offer_word(search, *word, after, NULL);
}

/* A name of the user's, in backticks if it needs them. */
static void offer_name(const Search *search, const char *name, const char *after, const char *note) {
    if ((search->quote && search->quote != '`') || !starts_with(search, name, search->typed) ||
        !can_be_quoted(name, '`'))
        return;
    const char *tick = search->quote || !name_is_plain(name) ? "`" : "";
    add(search, arena_printf(search->arena, "%s%s%s%s", tick, name, tick, after), name, note);
}

static void offer_commands(const Search *search, const char *after) {
    for (CommandTable command = all_commands; *command; command++)
        offer_word(search, (*command)->name, after, (*command)->summary);
}

static void offer_topics(const Search *search) {
    for (const Embedded *page = embedded_pages; page->name; page++)
        if (!command_find(all_commands, page->name))
            offer_word(search, page->name, "", "a page of the manual");
    offer_commands(search, "");
}

/* The token after `name` or `name=` among the statement's options, on either side of the cursor. */
static bool find_option(const Search *search, const char *name, Token *value) {
    if (!g_utf8_validate(search->text, -1, NULL))
        return false;
    Lexer lexer = {.text = search->text, .at = search->place.statement_start};
    for (Token last = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token) {
        if (last.kind != TOKEN_COMMA || lexer.depth > 0 || token.span.start == search->place.word.start)
            continue;
        g_autofree char *given = place_token_text(search->text, token);
        if (token.kind == TOKEN_NAME && text_equal(given, name)) {
            *value = lexer_next(&lexer).kind == TOKEN_EQUALS ? lexer_next(&lexer) : (Token){0};
            return true;
        }
    }
    return false;
}

static void offer_options(const Search *search) {
    const Option *option;
    for (size_t i = 0; (option = command_option_at(search->place.command, i)); i++)
        if (!find_option(search, option->name, &(Token){0}))
            offer_word(search, option->name, option->type == OPTION_FLAG ? "" : "=", option->summary);
}

static const Result *result_named(const Search *search, Token token) {
    g_autofree char *name = token.kind == TOKEN_NAME ? place_token_text(search->text, token) : NULL;
    return names_find_result(search->names, name);
}

/* The table that the statement will read. */
static const Table *table_in_use(const Search *search) {
    Token name = {0};
    const Result *named = find_option(search, "data", &name) ? result_named(search, name) : NULL;
    return named && named->data ? named->data : search->table;
}

static void offer_columns(const Search *search) {
    const Table *table = table_in_use(search);
    for (size_t i = 0; table && i < table->count; i++)
        offer_name(search, table_name(table, i), "", type_name(table->columns[i]->type));
    if (table && table->labels)
        offer_name(search, table->labels_name, "", "row labels");
}

typedef enum { SCALARS = 1 << 0, TABLES = 1 << 1, RESULTS = 1 << 2, RESULTS_FOR_PARTS = 1 << 3 } Bindings;

static void offer_bindings(const Search *search, unsigned wanted) {
    g_autoptr(GPtrArray) bindings = names_list(search->names);
    for (size_t i = 0; i < bindings->len; i++) {
        const Binding *binding = bindings->pdata[i];
        const Result *result = binding->result;
        if (!result && wanted & SCALARS)
            offer_name(search, binding->name, "", "scalar");
        else if (result && result->data && wanted & (TABLES | RESULTS))
            offer_name(search, binding->name, "", "table");
        else if (result && !result->data && wanted & (RESULTS | RESULTS_FOR_PARTS))
            offer_name(search, binding->name, wanted & RESULTS ? "" : "$",
                       arena_printf(search->arena, "result of %s", result->command));
    }
}

static void offer_parts(const Search *search, const Result *result, bool only_tables) {
    g_autoptr(GPtrArray) parts = reference_parts(result);
    for (size_t i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        if (result_find_table(result, part) || result_find_deferred(result, part))
            offer_name(search, part, "", "table");
        else if (!only_tables)
            offer_name(search, part, "", result_find_value(result, part) ? "value" : "column");
    }
}

static const char *signature(Arena *arena, const Function *function) {
    const char *list = function->variadic ? "..." : "";
    for (size_t i = 0; i < MOST_PARAMETERS && function->parameters[i]; i++)
        list = arena_printf(arena, "%s%s%s", list, *list ? ", " : "", function->parameters[i]);
    return arena_printf(arena, "%s(%s)", function->name, list);
}

static void offer_functions(const Search *search) {
    const Function *function;
    for (size_t i = 0; (function = function_at(i)); i++)
        offer_word(search, function->name, "(", signature(search->arena, function));
    const char *usage = search->place.command->usage;
    if (search->place.kind == PLACE_ARGUMENT && usage && strchr(usage, '~'))
        offer_words(search, "cbind|offset|poly", NULL, "("); /* which only a formula knows */
}

static size_t shared_length(const char *a, const char *b, size_t most) {
    size_t same = 0;
    while (same < most && a[same] && a[same] == b[same])
        same++;
    return same;
}

/* After `column == "`. Past more than anyone reads, only those that shorten the common start are added. */
static void offer_levels(const Search *search) {
    enum { ENOUGH = 1000 };
    const Token *before = search->place.before;
    const Table *table = table_in_use(search);
    if (!table || before[0].kind != TOKEN_OPERATOR || before[1].kind != TOKEN_NAME)
        return;
    g_autofree char *name = place_token_text(search->text, before[1]);
    const Column *column = table_column(table, name);
    const char *first = NULL;
    size_t shared = SIZE_MAX;
    for (int32_t code = 0; column && column->levels && code < column->levels->count; code++) {
        const char *level = levels_text(column->levels, code);
        size_t same = first ? shared_length(first, level, shared) : shared;
        if ((search->found->count >= ENOUGH && same == shared) ||
            !starts_with(search, level, search->typed) || !can_be_quoted(level, search->quote))
            continue;
        first = first ? first : level;
        shared = same;
        add(search, arena_printf(search->arena, "%c%s%c", search->quote, level, search->quote), level, NULL);
    }
}

static int compare_labels(const void *a, const void *b) {
    return text_compare_natural(((const Candidate *)a)->label, ((const Candidate *)b)->label);
}

/* A folder's quote is left open, for more to follow. */
static void offer_files(const Search *search) {
    Arena *arena = search->arena;
    char quote = search->quote ? search->quote : '"';
    const char *slash = strrchr(search->typed, '/');
    const char *start = slash ? slash + 1 : search->typed;
    const char *folder = arena_slice(arena, search->typed, (size_t)(start - search->typed));
    const char *path =
        g_str_has_prefix(folder, "~/") ? arena_printf(arena, "%s%s", g_get_home_dir(), folder + 1)
        : *folder == '/'               ? folder
                         : arena_printf(arena, "%s/%s", search->folder ? search->folder : ".", folder);
    g_autoptr(GDir) entries = quote == '`' ? NULL : g_dir_open(path, 0, NULL);
    size_t first = search->found->count;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!starts_with(search, name, start) || (*name == '.' && *start != '.') ||
            !can_be_quoted(name, quote))
            continue;
        if (g_file_test(arena_printf(arena, "%s%s", path, name), G_FILE_TEST_IS_DIR))
            add(search, arena_printf(arena, "%c%s%s/", quote, folder, name), arena_printf(arena, "%s/", name),
                "folder");
        else
            add(search, arena_printf(arena, "%c%s%s%c", quote, folder, name, quote), name, "file");
    }
    if (search->found->count > first)
        qsort(search->found->candidates + first, search->found->count - first, sizeof(Candidate),
              compare_labels);
}

static void offer_operands(const Search *search, unsigned results) {
    if (search->quote && search->quote != '`')
        offer_levels(search);
    offer_columns(search);
    offer_bindings(search, SCALARS | results);
}

static bool at_first_argument(const Place *place) {
    return place->kind == PLACE_ARGUMENT && place->arguments_start == place->word.start;
}

static void offer_arguments(const Search *search) {
    const Command *command = search->place.command;
    bool first = at_first_argument(&search->place);
    if (first)
        offer_words(search, command->words, command->names, " ");
    if (first && command->takes & TAKES_TOPICS)
        offer_topics(search);
    if (command->takes & TAKES_COLUMNS)
        offer_operands(search, command->takes & TAKES_RESULTS ? RESULTS : RESULTS_FOR_PARTS);
    else if (command->takes & TAKES_RESULTS)
        offer_bindings(search, RESULTS);
    else if (first && command->takes & TAKES_TABLES)
        offer_bindings(search, TABLES | RESULTS_FOR_PARTS);
    for (const Embedded *set = embedded_data_sets; first && command->takes & TAKES_TABLES && set->name; set++)
        if (!names_find(search->names, set->name))
            offer_word(search, set->name, "", "built-in data");
    if (first && command->takes & TAKES_FILES)
        offer_files(search);
}

static void offer_option_values(const Search *search) {
    const Option *option = search->place.option;
    offer_words(search, option->type == OPTION_FLAG ? "true|false" : option->words, option->names, "");
    if (option->type == OPTION_FILE)
        offer_files(search);
    else if (option->type == OPTION_TABLE)
        offer_bindings(search, TABLES | RESULTS_FOR_PARTS);
    else if (option->type == OPTION_NAME || option->type == OPTION_COLUMNS)
        offer_columns(search);
    else if (option->type == OPTION_EXPRESSION)
        offer_operands(search, RESULTS_FOR_PARTS);
    else if (option->type == OPTION_NUMBER || option->type == OPTION_WHOLE)
        offer_bindings(search, SCALARS);
}

static bool wants_table(const Place *place) {
    return place->kind == PLACE_OPTION_VALUE
               ? place->option->type == OPTION_TABLE
               : place->kind == PLACE_ARGUMENT && place->command->takes & TAKES_TABLES;
}

static bool wants_expression(const Place *place) {
    return place->kind == PLACE_CONDITION ||
           (place->kind == PLACE_ARGUMENT && place->command->takes & TAKES_COLUMNS) ||
           (place->kind == PLACE_OPTION_VALUE && place->option->type == OPTION_EXPRESSION);
}

static void offer_all(const Search *search) {
    const Place *place = &search->place;
    if (place->kind != PLACE_NOWHERE && place->before[0].kind == TOKEN_DOLLAR) {
        const Result *result = result_named(search, place->before[1]);
        if (result)
            offer_parts(search, result, wants_table(place));
    } else if (place->kind == PLACE_COMMAND) {
        offer_commands(search, " ");
    } else if (place->kind == PLACE_ARGUMENT) {
        offer_arguments(search);
    } else if (place->kind == PLACE_CONDITION) {
        offer_operands(search, RESULTS_FOR_PARTS);
    } else if (place->kind == PLACE_OPTION_NAME) {
        offer_options(search);
    } else if (place->kind == PLACE_OPTION_VALUE) {
        offer_option_values(search);
    }
}

/* A path typed without quotes is several tokens, but one word. */
static void widen_to_path(Place *place, const char *text) {
    if (place->kind != PLACE_ARGUMENT || !(place->command->takes & TAKES_FILES))
        return;
    if (place->arguments_start + strcspn(text + place->arguments_start, " \t\"'`$") >= place->word.end)
        place->word.start = place->arguments_start;
}

static const char *common_start(const Completions *found, size_t typed_length) {
    if (found->count == 0)
        return NULL;
    const char *first = found->candidates[0].text;
    size_t length = strlen(first);
    for (size_t i = 1; i < found->count; i++)
        length = shared_length(first, found->candidates[i].text, length);
    const char *end;
    g_utf8_validate_len(first, length, &end); /* which drops half a character */
    length = (size_t)(end - first);
    return length >= typed_length ? arena_slice(found->arena, first, length) : NULL;
}

Completions *complete(const Names *names, const Table *table, const char *folder, const char *text,
                      size_t cursor) {
    Arena *arena = arena_new();
    Completions *found = arena_make(arena, Completions, 1);
    Search search = {found, arena, names, table, folder, text, place_at(all_commands, text, cursor)};
    widen_to_path(&search.place, text);
    *found = (Completions){.arena = arena, .span = search.place.word};
    const char *word = arena_slice(arena, text + found->span.start, cursor - found->span.start);
    search.quote = *word && strchr("\"'`", *word) ? *word : '\0';
    search.typed = word + (search.quote != '\0');
    found->span.end += search.quote && text[cursor] == search.quote;

    /* The likeliest first: a hundred functions would bury the columns. */
    offer_all(&search);
    search.any_case = true;
    if (found->count == 0)
        offer_all(&search);
    if (found->count == 0 && wants_expression(&search.place) && search.place.before[0].kind != TOKEN_DOLLAR)
        offer_functions(&search);
    found->common = common_start(found, strlen(word));
    return found;
}

void completions_free(Completions *completions) {
    if (completions)
        arena_free(completions->arena);
}

static const Command *command_at(const Place *place, const char *text) {
    g_autofree char *word = g_strndup(text + place->word.start, place->word.end - place->word.start);
    return place->kind == PLACE_COMMAND ? command_find(all_commands, word) : place->command;
}

const Command *complete_command(const char *text, size_t cursor) {
    Place place = place_at(all_commands, text, cursor);
    return command_at(&place, text);
}

/* Those that are not yet given, and start as typed; the one in full if no other does. NULL for none. */
static char *options_hint(const char *text, size_t cursor) {
    g_autoptr(Completions) found = complete(&(Names){0}, NULL, NULL, text, cursor);
    if (found->count < 2)
        return found->count ? g_strdup_printf("%s  %s", found->candidates[0].text, found->candidates[0].note)
                            : NULL;
    GString *list = g_string_new("options:");
    for (size_t i = 0; i < found->count; i++)
        g_string_append_printf(list, " %s", found->candidates[i].text);
    return g_string_free(list, FALSE);
}

char *complete_hint(const char *text, size_t cursor) {
    Place place = place_at(all_commands, text, cursor);
    const Command *command = command_at(&place, text);
    if (place.kind == PLACE_OPTION_VALUE) {
        g_auto(GStrv) list = words_listed(place.option->words, place.option->names);
        g_autofree char *words = g_strjoinv("|", list);
        return g_strdup_printf("%s=%s  %s", place.option->name, words,
                               place.option->summary ? place.option->summary : "");
    }
    if (!command)
        return NULL;
    if (place.kind == PLACE_COMMAND)
        return g_strdup_printf("%s: %s", command->name, command->summary);
    char *options = place.kind == PLACE_OPTION_NAME ? options_hint(text, cursor) : NULL;
    return options ? options : command_usage(command);
}
