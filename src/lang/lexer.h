/* Cuts a script into tokens, and decides where a statement ends. */
#pragma once

#include "base/context.h"

typedef enum {
    TOKEN_END, /* of a statement: a line end, `;`, or the end of the script */
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_TEXT,
    TOKEN_OPERATOR,
    TOKEN_EQUALS,
    TOKEN_DOLLAR,
    TOKEN_COMMA,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_LIST,
    TOKEN_CLOSE_LIST,
    TOKEN_UNCLOSED, /* a quote with no partner on its line */
    TOKEN_STRAY,    /* a character that the language does not use */
} TokenKind;

typedef enum {
    OP_TILDE,
    OP_OR,
    OP_AND,
    OP_NOT,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_IN,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_NESTED_IN,
    OP_COLON,
    OP_POWER,
    OP_COUNT
} Operator;

/* R's precedence: a higher one binds tighter. */
int operator_precedence(Operator op);
const char *operator_text(Operator op);

typedef struct {
    TokenKind kind;
    Operator op;
    Span span;
    bool spaced; /* there is a space before it */
    bool quoted; /* a name in backticks */
} Token;

enum { MOST_NESTING = 200 };

/* Copy it to look ahead. */
typedef struct {
    const char *text;
    size_t at;
    int depth;       /* of brackets */
    bool goes_on;    /* the last token carries its statement over a line end */
    bool unfinished; /* the script ended where more was needed */
} Lexer;

Token lexer_next(Lexer *lexer);

/* Whether a name can be written without backticks. */
bool name_is_plain(const char *name);

/* The length of `{name}` at the start of `text`, or 0. */
size_t placeholder_length(const char *text);
