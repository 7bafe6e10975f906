#include "lang/command.h"

#include "base/text.h"

static const struct {
    unsigned traits; /* any of these brings the option; 0 for every command */
    Option option;
} shared_options[] = {
    {WEIGHTED, {"weights", OPTION_EXPRESSION, .summary = "a weight for each row"}},
    {INTERVALS, {"level", OPTION_NUMBER, "the confidence level", .fallback = 0.95, .low = 0, .high = 1}},
    {GROUPED | EACH_GROUP, {"by", OPTION_COLUMNS, .summary = "work within each group"}},
    {READS_ROWS, {"data", OPTION_TABLE, .summary = "read this table, not the current one"}},
    {0, {"quiet", OPTION_FLAG, .summary = "keep the result, but print only its warnings"}},
};

const Command *command_find(CommandTable commands, const char *name) {
    for (; *commands; commands++)
        if (text_equal((*commands)->name, name))
            return *commands;
    return NULL;
}

const Option *command_option_at(const Command *command, size_t index) {
    for (const Option *own = command->options; own && own->name; own++)
        if (index-- == 0)
            return own;
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++)
        if ((!shared_options[i].traits || shared_options[i].traits & command->traits) && index-- == 0)
            return &shared_options[i].option;
    return NULL;
}

const Option *command_option(const Command *command, const char *name) {
    const Option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        if (text_equal(option->name, name))
            break;
    return option;
}

GStrv words_listed(const char *words, NameAt names) {
    if (!names)
        return g_strsplit(words ? words : "", "|", -1);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (size_t i = 0; names(i); i++)
        g_strv_builder_add(list, names(i));
    return g_strv_builder_end(list);
}

char *command_usage(const Command *command) {
    GString *usage = g_string_new(command->name);
    if (command->usage)
        g_string_append_printf(usage, " %s", command->usage);
    if (command->traits & READS_ROWS)
        g_string_append(usage, " [if CONDITION]");
    g_string_append(usage, " [,");
    const Option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        g_string_append_printf(usage, " %s%s", option->name, option->type == OPTION_FLAG ? "" : "=");
    return g_string_free(g_string_append_c(usage, ']'), FALSE);
}
