#include "command/signpost.h"

#include "command/manual.h"
#include "command/session.h"
#include "lang/function.h"

/* Stata comes before SPSS, whose names match in any case. */
static const Signpost guides[] = {{.guide = "topics"},
                                  {.guide = "r", .program = "R"},
                                  {.guide = "stata", .program = "Stata"},
                                  {.guide = "spss", .program = "SPSS"}};

static size_t word_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' ||
           (text[length] == '.' && g_ascii_isalpha(text[length + 1])))
        length++;
    return length;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

/* Past `NAME =`, or R's `NAME <-`. */
static const char *command_word(const char *statement) {
    const char *next = skip_spaces(statement + word_length(statement));
    return *next == '='                   ? skip_spaces(next + 1)
           : g_str_has_prefix(next, "<-") ? skip_spaces(next + 2)
                                          : statement;
}

static const Embedded *page_advised(Arena *arena, const char *advice) {
    const char *link = strstr(advice, "]("), *code = strchr(advice, '`');
    if (link)
        return manual_page(arena_slice(arena, link + 2, strcspn(link + 2, ".")));
    const char *word = code ? command_word(code + 1) : "";
    return word_length(word) ? manual_page(arena_slice(arena, word, word_length(word))) : NULL;
}

static void read_row(Arena *arena, Signposts *all, Signpost signpost, const char *row) {
    g_auto(GStrv) cells = g_strsplit(row + strlen("| "), " | ", 2);
    if (g_strv_length(cells) < 2 || !g_str_has_suffix(cells[1], " |"))
        return;
    g_autoptr(GString) advice = g_string_new_len(cells[1], (gssize)(strlen(cells[1]) - strlen(" |")));
    g_string_replace(advice, "\\|", "|", 0);
    signpost.advice = arena_text(arena, advice->str);
    signpost.page = page_advised(arena, signpost.advice);
    g_auto(GStrv) names = g_strsplit(g_strdelimit(cells[0], "`", ' '), ",", -1);
    for (char **name = names; *name; name++) {
        signpost.name = arena_text(arena, g_strstrip(*name));
        *arena_push(arena, all->items, all->count) = signpost;
    }
}

/* As a whole word, in any case. Every row mentions the empty word, and any sign that it holds. */
static bool mentions(const char *row, const char *word) {
    size_t length = word_length(word);
    for (const char *at = row; (at = strcasestr(at + 1, word));)
        if (length == 0 || (!g_ascii_isalnum(at[-1]) && !g_ascii_isalnum(at[length])))
            return true;
    return false;
}

/* From the rows that mention a word. */
static Signposts signposts_near(Arena *arena, const char *word) {
    Signposts near = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(guides); i++) {
        g_autofree char *page = g_strdup(manual_page(guides[i].guide)->text);
        for (char *line = page, *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            if (g_str_has_prefix(line, "| ") && strncmp(end + 1, "|-", 2) != 0 && mentions(line, word))
                read_row(arena, &near, guides[i], line);
        }
    }
    return near;
}

Signposts signposts_all(Arena *arena) {
    return signposts_near(arena, "");
}

/* "Fisher's exact test" is "fisherexact". */
static const char *search_key(Arena *arena, const char *name) {
    static const char *const idle[] = {"s", "test", "tests", NULL};
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    g_auto(GStrv) words = g_str_tokenize_and_fold(ascii, NULL, NULL);
    const char *key = "";
    for (char **word = words; *word; word++)
        if (word == words || !g_strv_contains(idle, *word))
            key = arena_printf(arena, "%s%s", key, *word);
    return key;
}

Signposts signposts_for(Arena *arena, const char *topic) {
    enum { LONGEST_NAME = 80 };
    Signposts all = signposts_all(arena), found = {0};
    const char *key = strlen(topic) <= LONGEST_NAME ? search_key(arena, topic) : "";
    for (size_t i = 0; *key && i < all.count; i++)
        if (text_equal(search_key(arena, all.items[i].name), key))
            *arena_push(arena, found.items, found.count) = all.items[i];
    return found;
}

/* `weight / 2` is a column in an expression, but `CROSSTABS /TABLES` and `gsort -x` are commands. */
static bool is_operator_next(const char *text) {
    const char *next = skip_spaces(text);
    return *next && strchr("+-*/^<>=!$&|%", *next) && !(next > text && g_ascii_isalpha(next[1]));
}

static bool opens(const Signpost *signpost, const char *text) {
    size_t length = strlen(signpost->name);
    bool any_case = !signpost->program || text_equal(signpost->guide, "spss");
    return (any_case ? g_ascii_strncasecmp : strncmp)(text, signpost->name, length) == 0 &&
           (word_length(text) == 0 || word_length(text + length) == 0) && !is_operator_next(text + length);
}

static bool is_called(const char *text) {
    return text[word_length(text)] == '(';
}

/* The longest name that the text opens with. Between equals, a bracket after it speaks for R. */
static const Signpost *foreign_name(Arena *arena, const char *text) {
    const char *word = arena_slice(arena, text, word_length(text));
    bool called = is_called(text);
    if (command_find(all_commands, word) || text_equal(word, "if") || (called && function_find(word)))
        return NULL;
    Signposts all = signposts_near(arena, *word ? word : arena_printf(arena, "%.1s", text));
    const Signpost *best = NULL;
    size_t best_score = 0;
    for (size_t i = 0; i < all.count; i++) {
        const Signpost *signpost = &all.items[i];
        bool suits = signpost->program && text_equal(signpost->guide, "r") == called;
        size_t score = 2 * strlen(signpost->name) + suits;
        if ((suits || !called) && score > best_score && opens(signpost, text)) {
            best = signpost;
            best_score = score;
        }
    }
    return best;
}

/* For g_free. */
static char *without_links(const char *markdown) {
    g_autoptr(GString) text = g_string_new(markdown);
    g_string_replace(text, "see [", "see [help ", 0);
    g_autoptr(GRegex) link = g_regex_new("\\[([^][]*)]\\([^)]*\\)", 0, 0, NULL);
    return g_regex_replace(link, text->str, -1, 0, "`\\1`", 0, NULL);
}

void signpost_advise(Error *error, const char *script, Span statement) {
    g_autoptr(Arena) arena = arena_new();
    const char *first = script + statement.start, *at = command_word(first);
    /* After `NAME =`, a word with no bracket is more likely a column. */
    const Signpost *signpost = at == first || is_called(at) ? foreign_name(arena, at) : NULL;
    const char *marked = script + error->span.start;
    if (!signpost && error->span.end > error->span.start &&
        error->span.end - error->span.start == word_length(marked) && is_called(marked))
        signpost = foreign_name(arena, at = marked);
    if (!signpost)
        return;
    size_t start = (size_t)(at - script), length = strlen(signpost->name);
    g_autofree char *advice = without_links(signpost->advice);
    error->span = (Span){start, start + length};
    g_free(error->message);
    error->message = signpost->program
                         ? g_strdup_printf("`%.*s` is from %s; here, try %s (`help %s` has more)",
                                           (int)length, at, signpost->program, advice, signpost->guide)
                         : g_strdup_printf("`%.*s` is not a command; use %s", (int)length, at, advice);
}
