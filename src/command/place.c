#include "command/place.h"

#include "base/text.h"

typedef struct {
    CommandTable commands;
    const char *text;
    Place place;
    size_t tokens; /* of this statement so far */
    bool in_data;  /* between `input` and `end` */
} Walk;

char *place_token_text(const char *text, Token token) {
    size_t quote = token.quoted || token.kind == TOKEN_TEXT;
    return g_strndup(text + token.span.start + quote, token.span.end - token.span.start - 2 * quote);
}

static void start_statement(Walk *walk, size_t start) {
    walk->in_data |= walk->place.command && walk->place.command->body == BODY_TEXT;
    walk->place = (Place){.kind = walk->in_data ? PLACE_NOWHERE : PLACE_COMMAND, .statement_start = start};
    walk->tokens = 0;
}

/* `depth` is that of the brackets round the token. */
static void pass_token(Walk *walk, Token token, int depth) {
    Place *place = &walk->place;
    g_autofree char *name =
        token.kind == TOKEN_NAME && !token.quoted ? place_token_text(walk->text, token) : g_strdup("");
    if (walk->in_data) {
        walk->in_data = walk->tokens > 0 || !text_equal(name, "end");
    } else if (walk->tokens == 1 && token.kind == TOKEN_EQUALS) {
        place->kind = PLACE_COMMAND;
        place->command = NULL;
    } else if (place->kind == PLACE_COMMAND) {
        place->command = command_find(walk->commands, name);
        place->kind = place->command ? PLACE_ARGUMENT : PLACE_NOWHERE;
    } else if (place->command && token.kind == TOKEN_COMMA && depth == 0) {
        place->kind = PLACE_OPTION_NAME;
        place->option = NULL;
    } else if (place->kind == PLACE_OPTION_NAME && token.kind == TOKEN_EQUALS && place->option) {
        place->kind = PLACE_OPTION_VALUE;
    } else if (place->kind == PLACE_OPTION_NAME) {
        place->option = command_option(place->command, name);
    } else if (place->kind == PLACE_ARGUMENT && text_equal(name, "if")) {
        place->kind = PLACE_CONDITION;
    } else if (place->kind == PLACE_ARGUMENT && !place->arguments_start) {
        place->arguments_start = token.span.start;
    }
    place->before[1] = place->before[0];
    place->before[0] = token;
    walk->tokens++;
}

static bool is_word(Token token) {
    return token.kind == TOKEN_NAME || token.kind == TOKEN_NUMBER || token.kind == TOKEN_TEXT ||
           token.kind == TOKEN_UNCLOSED;
}

Place place_at(CommandTable commands, const char *text, size_t cursor) {
    if (!g_utf8_validate_len(text, cursor, NULL))
        return (Place){.word = {cursor, cursor}};
    g_autofree char *head = g_strndup(text, cursor);
    Walk walk = {.commands = commands, .text = head};
    start_statement(&walk, 0);
    Lexer lexer = {.text = head};
    size_t passed = 0;
    Token token;
    while ((token = lexer_next(&lexer)).span.start < cursor &&
           !(token.span.end == cursor && is_word(token))) {
        if (token.kind == TOKEN_END)
            start_statement(&walk, token.span.end);
        else
            pass_token(&walk, token, lexer.depth);
        passed = token.span.end;
    }
    Place place = walk.place;
    place.word = (Span){token.span.start, cursor};
    if (!place.arguments_start)
        place.arguments_start = place.word.start;
    const char *comment = memrchr(head + passed, '#', place.word.start - passed);
    if (comment && !strchr(comment, '\n'))
        place.kind = PLACE_NOWHERE;
    return place;
}
