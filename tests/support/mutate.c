#include "mutate.h"

#include "command/session.h"

static const char *const awkward_values[] = {"0",      "1",          "2",  "-1",  "0.5",   "1e300",
                                             "1e-300", "1e9",        "NA", "1/0", "row()", "(row()>3)",
                                             "\"\"",   "4294967296", "[]", "true"};

/* Each @ stands for a word of the script. */
static const char *const awkward_lines[] = {"filter row() < 1",
                                            "filter row() <= 1",
                                            "filter row() <= 3",
                                            "filter row() <= 8",
                                            "let @ = NA",
                                            "let @ = 1",
                                            "let @ = @",
                                            "let @ = @ * 1e300",
                                            "let @ = @ * 1e-300",
                                            "let @ = -@",
                                            "let @ = row()",
                                            "let @ = 1/0 if row() == 2",
                                            "let @ = NA if row() > 2",
                                            "let @ = 0 if row() < 9",
                                            "let @ = \"a\"",
                                            "factor @",
                                            "explain",
                                            "plot @",
                                            "plot @, file=\"a.svg\"",
                                            "report \"a.md\"",
                                            "undo",
                                            "use @"};

static const char *const awkward_endings[] = {", by=@",   ", weights=@", " if @ > 3",
                                              ", data=@", " + @",        " * @"};

#define ANY(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

/* The pieces between which a script may be changed. Those at odd places are its words and numbers. */
static GStrv pieces_of(const char *script) {
    static GRegex *word;
    if (!word)
        word = g_regex_new("([\\w.]+)", G_REGEX_RAW, 0, NULL);
    g_autofree char *padded = g_strconcat(*script ? script : "x", "\n", NULL);
    return g_regex_split(word, padded, 0);
}

static char **any_word(GRand *random, GStrv pieces) {
    int words = (int)g_strv_length(pieces) / 2;
    return words ? &pieces[2 * g_rand_int_range(random, 0, words) + 1] : pieces;
}

static char **any_line(GRand *random, GStrv lines) {
    return &lines[g_rand_int_range(random, 0, (int)g_strv_length(lines))];
}

static char *filled_in(GRand *random, const char *pattern, const char *script) {
    g_auto(GStrv) pieces = pieces_of(script);
    GString *text = g_string_new(pattern);
    g_string_replace(text, "@", *any_word(random, pieces), 0);
    return g_string_free(text, FALSE);
}

static void replace(char **place, char *text) {
    g_free(*place);
    *place = text;
}

static char *with_a_word_changed(GRand *random, const char *script, const char *donor) {
    g_auto(GStrv) pieces = pieces_of(script);
    char **word = any_word(random, pieces);
    bool awkward = g_ascii_isdigit(**word) || g_rand_int_range(random, 0, 4) == 0;
    replace(word, filled_in(random, awkward ? ANY(random, awkward_values) : "@",
                            g_rand_boolean(random) ? script : donor));
    return g_strchomp(g_strjoinv("", pieces));
}

static char *with_a_line_changed(GRand *random, const char *script, const char *donor) {
    g_auto(GStrv) lines = g_strsplit(*script ? script : "\n", "\n", -1);
    g_auto(GStrv) given = g_strsplit(*donor ? donor : "\n", "\n", -1);
    char **line = any_line(random, lines);
    int choice = g_rand_int_range(random, 0, 4);
    g_autofree char *added = choice == 0   ? g_strdup(*any_line(random, given))
                             : choice == 1 ? filled_in(random, ANY(random, awkward_endings), script)
                                           : filled_in(random, ANY(random, awkward_lines), script);
    replace(line, g_strconcat(*line, choice == 1 ? "" : "\n", added, NULL));
    return g_strjoinv("\n", lines);
}

static const Command *command_in(const char *line) {
    g_auto(GStrv) words = g_strsplit_set(line, " ,", 4);
    bool named = g_strv_length(words) > 2 && strcmp(words[1], "=") == 0;
    return words[0] ? command_find(all_commands, words[named ? 2 : 0]) : NULL;
}

static char *value_for(GRand *random, const Option *option, const char *script) {
    if (option->words) {
        g_auto(GStrv) words = g_strsplit(option->words, "|", -1);
        return g_strdup(*any_line(random, words));
    }
    if (option->type == OPTION_FLAG)
        return g_strdup(option->fallback == 1 ? "false" : "true");
    bool awkward = option->type == OPTION_NUMBER || option->type == OPTION_WHOLE || g_rand_boolean(random);
    return filled_in(random, awkward ? ANY(random, awkward_values) : "@", script);
}

/* From the command's declaration, so no option is missed for want of an example. */
static char *with_an_option_added(GRand *random, const char *script, const char *donor) {
    g_auto(GStrv) lines = g_strsplit(*script ? script : "\n", "\n", -1);
    char **line = any_line(random, lines);
    const Command *command = command_in(*line);
    int count = 0;
    while (command && command_option_at(command, (size_t)count))
        count++;
    if (count == 0)
        return with_a_word_changed(random, script, donor);
    const Option *option = command_option_at(command, (size_t)g_rand_int_range(random, 0, count));
    g_autofree char *value = value_for(random, option, script);
    replace(line, g_strconcat(*line, strstr(*line, ", ") ? " " : ", ", option->name, "=", value, NULL));
    return g_strjoinv("\n", lines);
}

char *mutate_script(GRand *random, const char *script, const char *donor) {
    static char *(*const changes[])(GRand *, const char *, const char *) = {
        with_a_word_changed, with_a_line_changed, with_an_option_added};
    return ANY(random, changes)(random, script, donor);
}
