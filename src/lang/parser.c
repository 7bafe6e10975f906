#include "lang/parser.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { SIGN_PRECEDENCE = 10 }; /* between `:` and `^` */

void parser_advance(Parser *parser) {
    parser->last_end = parser->token.span.end;
    parser->token = lexer_next(&parser->lexer);
    parser->tokens++;
}

bool parser_check_length(Parser *parser) {
    return parser->tokens <= MOST_TOKENS || refuse_at(parser->ctx, parser->token.span,
                                                      "a statement, with its block, has at most %d words and "
                                                      "signs; split it, or put the values in a table",
                                                      MOST_TOKENS);
}

Token parser_peek(const Parser *parser) {
    Lexer ahead = parser->lexer;
    return lexer_next(&ahead);
}

static bool is_word(const Parser *parser, Token token, const char *word) {
    return token.kind == TOKEN_NAME && token.span.end - token.span.start == strlen(word) &&
           strncmp(parser->lexer.text + token.span.start, word, strlen(word)) == 0;
}

bool parser_at_word(const Parser *parser, const char *word) {
    return is_word(parser, parser->token, word);
}

static bool is_boundary(const Parser *parser, Token token) {
    return token.kind == TOKEN_END || token.kind == TOKEN_COMMA || is_word(parser, token, "if");
}

bool parser_at_boundary(const Parser *parser) {
    return is_boundary(parser, parser->token);
}

static bool is_operator(Token token, Operator op) {
    return token.kind == TOKEN_OPERATOR && token.op == op;
}

static const char *span_text(const Parser *parser, Span span) {
    return arena_slice(parser->arena, parser->lexer.text + span.start, span.end - span.start);
}

const char *parser_token_text(const Parser *parser) {
    return span_text(parser, parser->token.span);
}

bool parser_unexpected(Parser *parser, const char *wanted) {
    Token token = parser->token;
    const char *found = span_text(parser, token.span);
    switch (token.kind) {
    case TOKEN_END:
        return refuse_at(parser->ctx, ((Span){parser->last_end, parser->last_end + 1}),
                         "the statement ends where %s should come", wanted);
    case TOKEN_UNCLOSED:
        return refuse_at(parser->ctx, token.span,
                         "this quote is never closed; end it with %c on the same line", *found);
    case TOKEN_STRAY:
        return refuse_at(
            parser->ctx, token.span,
            "`%s` has no meaning here; put text in \"straight quotes\", and an unusual name in backticks",
            found);
    case TOKEN_EQUALS:
        return refuse_at(parser->ctx, token.span, "found `=` where %s should come; to compare, write `==`",
                         wanted);
    default:
        return refuse_at(parser->ctx, token.span, "found `%s` where %s should come", found, wanted);
    }
}

static bool has_placeholder(const char *text) {
    for (text = strchr(text, '{'); text; text = strchr(text + 1, '{'))
        if (placeholder_length(text))
            return true;
    return false;
}

static const char *inside_quotes(const Parser *parser, Span span) {
    return span_text(parser, (Span){span.start + 1, span.end - 1});
}

const Node *parse_name(Parser *parser, const char *wanted) {
    Token token = parser->token;
    if (token.kind != TOKEN_NAME || parser_at_word(parser, "if")) {
        parser_unexpected(parser, wanted);
        return NULL;
    }
    Node *node = node_new(parser->arena, NODE_NAME, token.span, NULL, 0);
    node->name = token.quoted ? inside_quotes(parser, token.span) : span_text(parser, token.span);
    node->quoted = token.quoted;
    node->templated = has_placeholder(node->name);
    if (!*node->name)
        return refuse_null_at(parser->ctx, token.span,
                              "a name cannot be empty; write it between the backticks");
    parser_advance(parser);
    return node;
}

static const Node *take_value(Parser *parser, Value value) {
    Node *node = node_value(parser->arena, parser->token.span, value);
    node->templated = value.text && has_placeholder(value.text);
    node->truth = parser_at_word(parser, "true") || parser_at_word(parser, "false");
    parser_advance(parser);
    return node;
}

static const Node *parse_number(Parser *parser) {
    Token next = parser_peek(parser);
    if ((next.kind == TOKEN_NAME || next.kind == TOKEN_NUMBER) && !next.spaced) {
        Span whole = {parser->token.span.start, next.span.end};
        return refuse_null_at(
            parser->ctx, whole,
            "`%s` is neither a number nor a name; write `*` to multiply, or put a name that starts "
            "with a digit in backticks",
            span_text(parser, whole));
    }
    return take_value(parser, value_number(strtod(span_text(parser, parser->token.span), NULL)));
}

/* A run of names and stars with no space in it. Inside an expression, where `a*b` is a product, a star must
 * begin or end it, and nothing that could be a factor may follow. */
static const Node *parse_pattern(Parser *parser) {
    Parser ahead = *parser;
    bool starred = false;
    bool ends_in_star = false;
    Span span = {parser->token.span.start, parser->token.span.start};
    while ((span.end == span.start || !ahead.token.spaced) && !ahead.token.quoted &&
           (ahead.token.kind == TOKEN_NAME || ahead.token.kind == TOKEN_NUMBER ||
            is_operator(ahead.token, OP_MULTIPLY))) {
        ends_in_star = ahead.token.kind == TOKEN_OPERATOR;
        starred |= ends_in_star;
        span.end = ahead.token.span.end;
        parser_advance(&ahead);
        if (!parser->choosing && ends_in_star && span.end > span.start + 1)
            break;
    }
    bool closed = is_boundary(parser, ahead.token) || ahead.token.kind == TOKEN_CLOSE ||
                  ahead.token.kind == TOKEN_CLOSE_LIST;
    if (!starred ||
        !(closed || (parser->choosing && (ahead.token.spaced || ahead.token.kind == TOKEN_EQUALS))))
        return NULL;
    *parser = ahead;
    Node *node = node_new(parser->arena, NODE_PATTERN, span, NULL, 0);
    node->name = span_text(parser, span);
    node->templated = has_placeholder(node->name);
    return node;
}

static bool close_bracket(Parser *parser, Token open, const char *wanted) {
    if (parser->token.kind == TOKEN_END)
        return refuse_at(parser->ctx, open.span, "this bracket is never closed; add the `%c`",
                         open.kind == TOKEN_OPEN ? ')' : ']');
    if (parser->token.kind != (open.kind == TOKEN_OPEN ? TOKEN_CLOSE : TOKEN_CLOSE_LIST))
        return parser_unexpected(parser, wanted);
    parser_advance(parser);
    return true;
}

/* The items between the bracket that comes next and its partner, after `first` if there is one. */
static Node *parse_items(Parser *parser, NodeKind kind, size_t start, const Node *first) {
    Token open = parser->token;
    parser_advance(parser);
    const Node **items = NULL;
    size_t count = 0;
    if (first)
        *arena_push(parser->arena, items, count) = first;
    bool more = parser->token.kind != TOKEN_CLOSE && parser->token.kind != TOKEN_CLOSE_LIST;
    for (; more; more = parser->token.kind == TOKEN_COMMA && (parser_advance(parser), true))
        if (!(*arena_push(parser->arena, items, count) = parse_pair(parser, parse_expression)))
            return NULL;
    if (!close_bracket(parser, open, open.kind == TOKEN_OPEN ? "a comma or `)`" : "a comma or `]`"))
        return NULL;
    return node_new(parser->arena, kind, (Span){start, parser->last_end}, items, count);
}

static const Node *parse_brackets(Parser *parser) {
    Token open = parser->token;
    parser_advance(parser);
    const Node *inner = parse_expression(parser);
    if (!inner || !close_bracket(parser, open, "an operator or `)`"))
        return NULL;
    return node_new(parser->arena, NODE_BRACKETS, (Span){open.span.start, parser->last_end}, &inner, 1);
}

static const Node *parse_member(Parser *parser, const Node *result) {
    parser_advance(parser);
    const Node *part = parse_name(parser, "the name of a value or a table");
    if (!part)
        return NULL;
    const Node *member = node_new(parser->arena, NODE_MEMBER, (Span){result->span.start, part->span.end},
                                  (const Node *[]){result, part}, 2);
    if (parser->token.kind != TOKEN_OPEN_LIST || parser->token.spaced)
        return member;
    const Node *cell = parse_items(parser, NODE_CELL, member->span.start, member);
    if (cell && cell->count != 3)
        return refuse_null_at(parser->ctx, cell->span,
                              "a cell needs a row and a column, as in m$coefficients[\"x\", \"se\"]");
    return cell;
}

static const Node *parse_named(Parser *parser) {
    if (parser_at_word(parser, "NA"))
        return take_value(parser, value_number(NAN));
    if (parser_at_word(parser, "true") || parser_at_word(parser, "false"))
        return take_value(parser, value_number(parser_at_word(parser, "true")));
    bool dot = parser_at_word(parser, ".");
    Node *name = (Node *)parse_name(parser, "a value");
    if (name && dot)
        name->kind = NODE_DOT;
    if (!name || dot)
        return name;
    if (parser->token.kind == TOKEN_DOLLAR)
        return parse_member(parser, name);
    if (parser->token.kind != TOKEN_OPEN || parser->token.spaced || name->quoted)
        return name;
    Node *call = parse_items(parser, NODE_CALL, name->span.start, NULL);
    if (call)
        call->name = name->name;
    return call;
}

static const Node *parse_operators(Parser *parser, int lowest);

static const Node *parse_prefixed(Parser *parser) {
    Token token = parser->token;
    bool sign = token.op == OP_SUBTRACT || token.op == OP_ADD;
    if (!sign && token.op != OP_NOT && token.op != OP_TILDE) {
        parser_unexpected(parser, "a value");
        return NULL;
    }
    parser_advance(parser);
    const Node *operand = parse_operators(parser, sign ? SIGN_PRECEDENCE : operator_precedence(token.op) + 1);
    if (!operand)
        return NULL;
    return node_unary(parser->arena, token.op, (Span){token.span.start, operand->span.end}, operand);
}

static const Node *parse_operand(Parser *parser) {
    const Node *pattern = parser->token.kind == TOKEN_NAME || is_operator(parser->token, OP_MULTIPLY)
                              ? parse_pattern(parser)
                              : NULL;
    if (pattern)
        return pattern;
    switch (parser->token.kind) {
    case TOKEN_NUMBER:
        return parse_number(parser);
    case TOKEN_TEXT:
        return take_value(parser, value_text(inside_quotes(parser, parser->token.span)));
    case TOKEN_NAME:
        return parse_named(parser);
    case TOKEN_OPEN:
        return parse_brackets(parser);
    case TOKEN_OPEN_LIST:
        return parse_items(parser, NODE_LIST, parser->token.span.start, NULL);
    case TOKEN_OPERATOR:
        return parse_prefixed(parser);
    default:
        parser_unexpected(parser, "a value");
        return NULL;
    }
}

/* The binary operator that comes next, or OP_COUNT. */
static Operator next_operator(const Parser *parser) {
    Token token = parser->token;
    if (parser_at_word(parser, "in"))
        return parser->choosing ? OP_COUNT : OP_IN;
    if (token.kind != TOKEN_OPERATOR || token.op == OP_NOT)
        return OP_COUNT;
    bool starts_choice =
        (token.op == OP_SUBTRACT || token.op == OP_MULTIPLY) && token.spaced && !parser_peek(parser).spaced;
    return parser->choosing && starts_choice ? OP_COUNT : token.op;
}

static bool is_ordering(Operator op) {
    return op == OP_LESS || op == OP_LESS_EQUAL || op == OP_GREATER || op == OP_GREATER_EQUAL;
}

/* Precedence climbing. */
static const Node *parse_operators(Parser *parser, int lowest) {
    if (!parser_check_length(parser))
        return NULL;
    if (parser->nesting > MOST_NESTING)
        return refuse_null_at(parser->ctx, parser->token.span,
                              "this is nested more than %d deep; compute it in steps", MOST_NESTING);
    parser->nesting++;
    const Node *left = parse_operand(parser);
    for (Operator op;
         left && (op = next_operator(parser)) != OP_COUNT && operator_precedence(op) >= lowest;) {
        Span at = parser->token.span;
        if (left->kind == NODE_BINARY && is_ordering(left->op) && is_ordering(op)) {
            left = refuse_null_at(parser->ctx, at, "comparisons cannot be chained; write 1 < x & x < 5");
            break;
        }
        parser_advance(parser);
        bool doubled =
            (op == OP_AND || op == OP_OR) && is_operator(parser->token, op) && !parser->token.spaced;
        if (doubled)
            parser_advance(parser); /* && and ||, from habit */
        const Node *right =
            parse_operators(parser, op == OP_POWER ? SIGN_PRECEDENCE : operator_precedence(op) + 1);
        Node *both = right ? node_binary(parser->arena, op, left, right) : NULL;
        if ((left = both))
            both->doubled = doubled;
        if (left && left->height > MOST_HEIGHT)
            left = refuse_null_at(parser->ctx, at,
                                  "more than %d operators in a row; use `.` or rowsum() for many columns",
                                  MOST_HEIGHT);
    }
    parser->nesting--;
    return left;
}

static const Node *parse_whole(Parser *parser, bool choosing) {
    bool before = parser->choosing;
    parser->choosing = choosing;
    const Node *node = parse_operators(parser, 0);
    parser->choosing = before;
    return node;
}

const Node *parse_expression(Parser *parser) {
    return parse_whole(parser, false);
}

const Node *parse_choice(Parser *parser) {
    return parse_whole(parser, true);
}

/* A name or a value, perhaps with a sign: -99, -Inf. */
static bool may_be_key(const Node *node) {
    node = node_is(node, OP_SUBTRACT) && node->count == 1 ? node->children[0] : node;
    return node->kind == NODE_NAME || node->kind == NODE_VALUE;
}

const Node *parse_pair(Parser *parser, const Node *(*parse_value)(Parser *)) {
    const Node *key = parse_value(parser);
    if (!key || parser->token.kind != TOKEN_EQUALS || !may_be_key(key))
        return key;
    parser_advance(parser);
    const Node *value = parse_value(parser);
    if (!value)
        return NULL;
    return node_new(parser->arena, NODE_PAIR, (Span){key->span.start, value->span.end},
                    (const Node *[]){key, value}, 2);
}
