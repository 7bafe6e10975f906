#include "lang/lexer.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *text;
    int precedence;
} operators[OP_COUNT] = {
    [OP_TILDE] = {"~", 1},        [OP_OR] = {"|", 2},
    [OP_AND] = {"&", 3},          [OP_NOT] = {"!", 4},
    [OP_EQUAL] = {"==", 5},       [OP_UNEQUAL] = {"!=", 5},
    [OP_LESS] = {"<", 5},         [OP_LESS_EQUAL] = {"<=", 5},
    [OP_GREATER] = {">", 5},      [OP_GREATER_EQUAL] = {">=", 5},
    [OP_IN] = {"in", 5},          [OP_ADD] = {"+", 6},
    [OP_SUBTRACT] = {"-", 6},     [OP_MULTIPLY] = {"*", 7},
    [OP_DIVIDE] = {"/", 7},       [OP_MODULO] = {"%%", 8},
    [OP_NESTED_IN] = {"%in%", 8}, [OP_COLON] = {":", 9},
    [OP_POWER] = {"^", 11},
};

int operator_precedence(Operator op) {
    return operators[op].precedence;
}

const char *operator_text(Operator op) {
    return operators[op].text;
}

static bool is_name_character(const char *at) {
    if ((unsigned char)*at < 0x80)
        return g_ascii_isalnum(*at) || *at == '_' || *at == '.';
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isalnum(character) || g_unichar_ismark(character);
}

static bool starts_number(const char *at) {
    return g_ascii_isdigit(at[*at == '.']);
}

size_t placeholder_length(const char *text) {
    if (*text != '{')
        return 0;
    const char *at = text + 1;
    while (is_name_character(at))
        at = g_utf8_next_char(at);
    return *at == '}' && at > text + 1 ? (size_t)(at + 1 - text) : 0;
}

static size_t name_length(const char *text) {
    const char *at = text;
    while (is_name_character(at) || placeholder_length(at))
        at = *at == '{' ? at + placeholder_length(at) : g_utf8_next_char(at);
    return (size_t)(at - text);
}

bool name_is_plain(const char *name) {
    static const char *const reserved[] = {"", ".", "if", "end", "NA", "true", "false"};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (text_equal(reserved[i], name))
            return false;
    return !starts_number(name) && name[name_length(name)] == '\0' && !strchr(name, '{');
}

static size_t number_length(const char *text) {
    static const char digits[] = "0123456789";
    size_t length = strspn(text, digits);
    if (text[length] == '.')
        length += 1 + strspn(text + length + 1, digits);
    if (text[length] == 'e' || text[length] == 'E') {
        size_t exponent = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
        if (g_ascii_isdigit(text[exponent]))
            length = exponent + strspn(text + exponent, digits);
    }
    return length;
}

/* Spaces and a comment, but not the line end. */
static const char *skip_blank(const char *at) {
    while (*at == ' ' || *at == '\t' || *at == '\r' || g_str_has_prefix(at, "\u00A0"))
        at = g_utf8_next_char(at);
    return *at == '#' ? at + strcspn(at, "\n") : at;
}

/* Inside brackets, a line goes on only if the next could continue it. So a bracket left open fails its own
 * statement, and not the rest of the script. */
static const char *skip_to_token(Lexer *lexer) {
    const char *at = skip_blank(lexer->text + lexer->at);
    if ((!lexer->goes_on && lexer->depth == 0) || lexer->depth > MOST_NESTING)
        return at;
    const char *next = at;
    while (*next == '\n')
        next = skip_blank(next + 1);
    lexer->unfinished |= *next == '\0';
    return lexer->goes_on || strchr(")],+-*/^%&|<>=!~:", *next) ? next : at;
}

static size_t read_operator(const char *at, Token *token) {
    size_t longest = 0;
    for (Operator op = 0; op < OP_COUNT; op++) {
        size_t length = *at == *operators[op].text ? strlen(operators[op].text) : 0;
        if (length > longest && strncmp(at, operators[op].text, length) == 0) {
            longest = length;
            token->op = op;
        }
    }
    return longest;
}

/* Sets the token's kind, and returns its length. */
static size_t read_token(const char *at, Token *token) {
    static const char marks[] = "\n;=$,()[]";
    static const TokenKind mark_kinds[] = {TOKEN_END,        TOKEN_END,  TOKEN_EQUALS, TOKEN_DOLLAR,
                                           TOKEN_COMMA,      TOKEN_OPEN, TOKEN_CLOSE,  TOKEN_OPEN_LIST,
                                           TOKEN_CLOSE_LIST, TOKEN_END};
    size_t length;
    if (starts_number(at)) {
        token->kind = TOKEN_NUMBER;
        return number_length(at);
    }
    if ((length = name_length(at))) {
        token->kind = TOKEN_NAME;
        return length;
    }
    if (*at == '"' || *at == '\'' || *at == '`') {
        length = 1 + strcspn(at + 1, (const char[]){*at, '\n', '\0'});
        token->quoted = *at == '`';
        token->kind = at[length] != *at ? TOKEN_UNCLOSED : token->quoted ? TOKEN_NAME : TOKEN_TEXT;
        return length + (at[length] == *at);
    }
    if ((length = read_operator(at, token))) {
        token->kind = TOKEN_OPERATOR;
        return length;
    }
    const char *mark = strchr(marks, *at);
    token->kind = mark ? mark_kinds[mark - marks] : TOKEN_STRAY;
    return *at ? (size_t)(g_utf8_next_char(at) - at) : 0;
}

Token lexer_next(Lexer *lexer) {
    const char *at = skip_to_token(lexer);
    Token token = {.span.start = (size_t)(at - lexer->text)};
    token.spaced = token.span.start > lexer->at;
    lexer->at = token.span.end = token.span.start + read_token(at, &token);

    bool opens = token.kind == TOKEN_OPEN || token.kind == TOKEN_OPEN_LIST;
    bool closes = token.kind == TOKEN_CLOSE || token.kind == TOKEN_CLOSE_LIST;
    bool joins = token.kind == TOKEN_OPERATOR || token.kind == TOKEN_EQUALS;
    if (token.kind == TOKEN_END || token.kind == TOKEN_UNCLOSED)
        lexer->depth = 0;
    else
        lexer->depth = MAX(lexer->depth + opens - closes, 0);
    lexer->goes_on = opens || token.kind == TOKEN_COMMA || (joins && (token.spaced || lexer->depth > 0));
    return token;
}
