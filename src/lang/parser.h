/* The parser of expressions, formulas and choices, as the parser of statements uses it. */
#pragma once

#include "lang/node.h"

enum { MOST_HEIGHT = 5000, MOST_TOKENS = 200000 };

typedef struct {
    Context *ctx;
    Arena *arena;
    Lexer lexer;
    Token token;     /* the next one, not yet used */
    size_t last_end; /* of the one before */
    size_t tokens;   /* read so far */
    int nesting;
    bool choosing; /* between choices of columns, where spaces matter */
} Parser;

void parser_advance(Parser *parser);
/* Refuses a statement that has grown too long to hold. */
bool parser_check_length(Parser *parser);
Token parser_peek(const Parser *parser);
/* Whether the next token is this word, without backticks. */
const char *parser_token_text(const Parser *parser);
bool parser_at_word(const Parser *parser, const char *word);
/* At a comma, `if`, or the end of the statement. */
bool parser_at_boundary(const Parser *parser);

/* Refuses the next token, saying what was wanted in its place. Returns false. */
bool parser_unexpected(Parser *parser, const char *wanted);

const Node *parse_name(Parser *parser, const char *wanted);
const Node *parse_expression(Parser *parser);
/* One of several choices: as an expression, but `sp*` is a pattern, and ` -id` starts the next. */
const Node *parse_choice(Parser *parser);
/* `key=value` if the key is followed by `=`, with the value read by `parse_value`; otherwise the key. */
const Node *parse_pair(Parser *parser, const Node *(*parse_value)(Parser *));
