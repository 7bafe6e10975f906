/* Checking and reading a statement's options. */
#include "command/call.h"

/* The place of `word` among those that the option may be, or -1. */
static int word_index(const Option *option, const char *word) {
    for (size_t index = 0; option->names && option->names(index); index++)
        if (text_equal(option->names(index), word))
            return (int)index;
    const char *words = option->words;
    for (int index = 0; words; index++) {
        size_t length = strcspn(words, "|");
        if (strlen(word) == length && strncmp(words, word, length) == 0)
            return index;
        words = words[length] ? words + length + 1 : NULL;
    }
    return -1;
}

static bool evaluate_word(const Call *call, const GivenOption *given, Value *value) {
    const Option *option = given->option;
    const Node *node = given->value;
    bool literal = node->kind == NODE_NAME && word_index(option, node->name) >= 0;
    const char *word = literal ? node->name : eval_text(&call->scope, node);
    if (!word)
        return false;
    *value = (Value){TYPE_FACTOR, word_index(option, word), word};
    if (value->number >= 0)
        return true;
    g_auto(GStrv) words = words_listed(option->words, option->names);
    Suggestion near = {.typed = word};
    for (char **known = words; *known; known++)
        suggestion_offer(&near, *known);
    g_autofree char *list = text_list((const char *const *)words, g_strv_length(words), "", "or");
    return refuse_at(call->ctx, node->span, "`%s` cannot be `%s`%s", option->name, word,
                     suggestion_text(&near, arena_printf(call->arena, "; choose %s", list)));
}

static bool evaluate_number(const Call *call, const GivenOption *given, double *number) {
    const Option *option = given->option;
    if (!eval_number(&call->scope, given->value, option->name, number))
        return false;
    if (option->low == option->high || (*number > option->low && *number < option->high))
        return true;
    if (isinf(option->high))
        return refuse_at(call->ctx, given->value->span, "`%s` must be finite and above %s, not %s",
                         option->name, NUMBER(option->low), NUMBER(*number));
    return refuse_at(call->ctx, given->value->span, "`%s` must be between %s and %s, not %s", option->name,
                     NUMBER(option->low), NUMBER(option->high), NUMBER(*number));
}

static bool evaluate_flag(const Call *call, const GivenOption *given, double *flag) {
    *flag = 1;
    if (given->value && !eval_number(&call->scope, given->value, given->option->name, flag))
        return false;
    return *flag == 0 || *flag == 1 ||
           refuse_at(call->ctx, given->span, "`%s` is true or false, not %s", given->option->name,
                     NUMBER(*flag));
}

static bool evaluate(const Call *call, const GivenOption *given, Value *value) {
    const Option *option = given->option;
    switch (option->type) {
    case OPTION_FLAG:
        return evaluate_flag(call, given, &value->number);
    case OPTION_NUMBER:
        return evaluate_number(call, given, &value->number);
    case OPTION_WHOLE:
        return eval_whole(&call->scope, given->value, option->name, option->low,
                          option->high != 0 ? option->high : INT32_MAX, &value->number);
    case OPTION_WORD:
        return evaluate_word(call, given, value);
    case OPTION_TEXT:
    case OPTION_FILE:
        return (value->text = eval_text(&call->scope, given->value));
    case OPTION_NAME:
        value->text = node_word(given->value);
        return (value->text && *value->text) ||
               refuse_at(call->ctx, given->value->span, "`%s` needs a name, not `%s`", option->name,
                         node_text(call->arena, given->value));
    default:
        return true;
    }
}

bool options_evaluate(Call *call) {
    const Statement *statement = call->statement;
    call->option_values = arena_make(call->arena, Value, statement->option_count);
    for (size_t i = 0; i < statement->option_count; i++)
        if (!evaluate(call, &statement->options[i], &call->option_values[i]))
            return false;
    return true;
}

static const GivenOption *find_given(const Call *call, const char *name) {
    for (size_t i = 0; i < call->statement->option_count; i++)
        if (text_equal(call->statement->options[i].option->name, name))
            return &call->statement->options[i];
    return NULL;
}

static const Value *find_value(const Call *call, const char *name) {
    const GivenOption *given = find_given(call, name);
    return given ? &call->option_values[given - call->statement->options] : NULL;
}

bool option_given(const Call *call, const char *name) {
    return find_given(call, name);
}

const Node *option_node(const Call *call, const char *name) {
    const GivenOption *given = find_given(call, name);
    return given ? given->value : NULL;
}

Span option_span(const Call *call, const char *name) {
    const GivenOption *given = find_given(call, name);
    return given ? given->span : NO_SPAN;
}

double option_number(const Call *call, const char *name) {
    const Value *value = find_value(call, name);
    return value ? value->number : command_option(call->statement->command, name)->fallback;
}

bool option_flag(const Call *call, const char *name) {
    return option_number(call, name) != 0;
}

int option_choice(const Call *call, const char *name) {
    const Value *value = find_value(call, name);
    return value ? (int)value->number : 0;
}

const char *option_text(const Call *call, const char *name) {
    const Value *value = find_value(call, name);
    return value ? value->text : NULL;
}
