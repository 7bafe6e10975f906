#include "lang/statement.h"

#include "base/text.h"
#include "lang/parser.h"

#include <string.h>

enum { MOST_BLOCK_NESTING = 50 };

static size_t line_at(Reader *reader, size_t offset) {
    for (; reader->counted_to < offset; reader->counted_to++)
        reader->lines_before += reader->text[reader->counted_to] == '\n';
    return reader->lines_before + 1;
}

static bool refuse_usage(Parser *parser, const Command *command, Span span, const char *cause) {
    return refuse_at(parser->ctx, span, "%s; write `%s%s%s`, or see `help %s`", cause, command->name,
                     command->usage ? " " : "", command->usage ? command->usage : "", command->name);
}

static bool refuse_command(Parser *parser, const Reader *reader, const Statement *statement) {
    Span span = parser->token.span;
    Token next = parser_peek(parser);
    const char *word = parser_token_text(parser);
    bool value = parser->token.kind != TOKEN_NAME || next.kind == TOKEN_OPERATOR ||
                 next.kind == TOKEN_DOLLAR || (next.kind == TOKEN_OPEN && !next.spaced);
    if (parser->token.kind == TOKEN_END || parser->token.kind >= TOKEN_UNCLOSED)
        return parser_unexpected(parser, "a command");
    if (text_equal(word, "end"))
        return refuse_at(parser->ctx, span, "this `end` closes no block; remove it");
    if (text_equal(word, "if"))
        return refuse_at(parser->ctx, span,
                         "`if` goes after a command's arguments, as in `let x = 0 if x < 0`");
    if (g_str_has_prefix(reader->text + next.span.start, "<-"))
        return refuse_at(parser->ctx, next.span, "a result is named with `=`, as in `%s = lm y ~ x`", word);
    Suggestion near = {.typed = word};
    for (CommandTable command = reader->commands; *command; command++)
        suggestion_offer(&near, (*command)->name);
    const char *way_out = "; `help` lists the commands";
    if (value && statement->name)
        way_out = arena_printf(parser->arena,
                               "; `let %s = ...` makes a column, and `scalar %s = ...` keeps one value",
                               statement->name->name, statement->name->name);
    else if (value)
        way_out = "; to work out an expression, put `print` before it";
    return refuse_at(parser->ctx, span, "`%s` is not a command%s", word,
                     value ? way_out : suggestion_text(&near, way_out));
}

static const Command *command_at(const Parser *parser, const Reader *reader) {
    CommandTable command = reader->commands;
    while (*command && !parser_at_word(parser, (*command)->name))
        command++;
    return *command;
}

static bool is_named(const Parser *parser) {
    return parser->token.kind == TOKEN_NAME && parser_peek(parser).kind == TOKEN_EQUALS;
}

static bool parse_head(Parser *parser, const Reader *reader, Statement *statement) {
    if (is_named(parser)) {
        if (!(statement->name = parse_name(parser, "a name")))
            return false;
        parser_advance(parser);
    }
    statement->command = command_at(parser, reader);
    return statement->command || refuse_command(parser, reader, statement);
}

static bool formula_follows(const Parser *parser) {
    for (Parser ahead = *parser; ahead.token.kind != TOKEN_END; parser_advance(&ahead)) {
        if (ahead.token.kind == TOKEN_OPERATOR && ahead.token.op == OP_TILDE)
            return true;
        if (ahead.lexer.depth == 0 && parser_at_boundary(&ahead))
            break;
    }
    return false;
}

static const Node *parse_renaming(Parser *parser) {
    const Node *pair = parse_pair(parser, parse_choice);
    if (pair && pair->kind != NODE_PAIR) {
        return refuse_null_at(
            parser->ctx, pair->span,
            "`=` should come after this; write old=new, with backticks round a name that has "
            "spaces or signs in it");
    }
    return pair;
}

static const Node *parse_named_value(Parser *parser) {
    return parse_pair(parser, parse_expression);
}

/* `by=g` with no comma before it. */
static bool is_stray_option(const Parser *parser, const Command *command) {
    return command->syntax != SYNTAX_ASSIGNMENT && command->syntax != SYNTAX_PAIRS &&
           parser->token.kind == TOKEN_NAME && parser_peek(parser).kind == TOKEN_EQUALS &&
           command_option(command, parser_token_text(parser));
}

static bool parse_side_by_side(Parser *parser, Statement *statement, const Node *(*parse_one)(Parser *)) {
    const Command *command = statement->command;
    while (!parser_at_boundary(parser)) {
        if (parser->token.kind == TOKEN_EQUALS && command->syntax == SYNTAX_ASSIGNMENT)
            break;
        if (parser->token.kind == TOKEN_CLOSE || parser->token.kind == TOKEN_CLOSE_LIST)
            return refuse_at(parser->ctx, parser->token.span, "this bracket closes nothing; remove it");
        if (is_stray_option(parser, command))
            return refuse_at(parser->ctx, parser->token.span, "`%s` is an option; put a comma before it",
                             parser_token_text(parser));
        const Node *argument = parse_one(parser);
        if (!argument)
            return false;
        *arena_push(parser->arena, statement->arguments, statement->argument_count) = argument;
    }
    return true;
}

static bool parse_assignment(Parser *parser, Statement *statement) {
    if (!parse_side_by_side(parser, statement, parse_choice))
        return false;
    if (parser->token.kind != TOKEN_EQUALS)
        return refuse_usage(parser, statement->command, (Span){statement->span.start, parser->last_end},
                            "there is no `=`");
    parser_advance(parser);
    return (statement->value = parse_expression(parser));
}

static bool parse_loop(Parser *parser, Statement *statement) {
    if (!(*arena_push(parser->arena, statement->arguments, statement->argument_count) =
              parse_name(parser, "a name")))
        return false;
    if (!parser_at_word(parser, "in"))
        return parser_unexpected(parser, "`in`");
    parser_advance(parser);
    if (!parser_at_word(parser, "columns"))
        return (statement->value = parse_expression(parser));
    parser_advance(parser);
    return parse_side_by_side(parser, statement, parse_choice);
}

/* From just after the command's name, with no token read beyond it. */
static void parse_topic(Parser *parser, Statement *statement) {
    const char *rest = parser->lexer.text + parser->lexer.at;
    size_t length = strcspn(rest, "\n;#,");
    statement->raw = g_strstrip(arena_slice(parser->arena, rest, length));
    parser->token.span.end = parser->lexer.at += length;
    parser_advance(parser);
}

/* `lm(y ~ x, data=d)`, from R: the command's name runs into a bracket that has a comma in it. */
static bool is_called_as_function(const Parser *parser) {
    if (parser->token.kind != TOKEN_OPEN || parser->token.spaced)
        return false;
    Parser ahead = *parser;
    while (ahead.token.kind != TOKEN_END && ahead.lexer.depth > 0 &&
           !(ahead.token.kind == TOKEN_COMMA && ahead.lexer.depth == 1))
        parser_advance(&ahead);
    return ahead.token.kind == TOKEN_COMMA;
}

static bool parse_arguments(Parser *parser, Statement *statement) {
    if (statement->command->syntax == SYNTAX_TOPIC) {
        parse_topic(parser, statement);
        return true;
    }
    parser_advance(parser);
    if (is_called_as_function(parser))
        return refuse_usage(parser, statement->command, parser->token.span, "a command takes no brackets");
    switch (statement->command->syntax) {
    case SYNTAX_COLUMNS:
        return parse_side_by_side(parser, statement,
                                  formula_follows(parser) ? parse_expression : parse_choice);
    case SYNTAX_PAIRS:
        return parse_side_by_side(parser, statement, parse_renaming);
    case SYNTAX_NAMED:
        return parse_side_by_side(parser, statement, parse_named_value);
    case SYNTAX_ASSIGNMENT:
        return parse_assignment(parser, statement);
    case SYNTAX_LOOP:
        return parse_loop(parser, statement);
    default:
        return parse_side_by_side(parser, statement, parse_expression);
    }
}

static bool check_argument_count(Parser *parser, const Statement *statement) {
    const Command *command = statement->command;
    if (statement->argument_count > command->most)
        return refuse_usage(parser, command, statement->arguments[command->most]->span,
                            "this is one argument too many");
    return statement->argument_count >= command->fewest ||
           refuse_usage(parser, command, (Span){statement->span.start, parser->last_end},
                        "an argument is missing");
}

static bool parse_condition(Parser *parser, Statement *statement) {
    if (!parser_at_word(parser, "if"))
        return true;
    if (!(statement->command->traits & READS_ROWS))
        return refuse_at(parser->ctx, parser->token.span,
                         "`%s` reads no rows, so it takes no `if`; remove it", statement->command->name);
    parser_advance(parser);
    return (statement->condition = parse_expression(parser));
}

static bool refuse_option(Parser *parser, const Command *command, const Node *name) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    Suggestion near = {.typed = name->name};
    for (const Option *option; (option = command_option_at(command, known->len));) {
        suggestion_offer(&near, option->name);
        g_ptr_array_add(known, (char *)option->name);
    }
    g_autofree char *list = text_list((const char *const *)known->pdata, known->len, "", "and");
    g_autofree char *way_out = g_strdup_printf(
        "; it has %s%s", list, command->most > 1 ? " (arguments go between spaces, not commas)" : "");
    return refuse_at(parser->ctx, name->span, "`%s` has no option `%s`%s", command->name, name->name,
                     suggestion_text(&near, way_out));
}

static bool parse_option(Parser *parser, Statement *statement) {
    const Node *name = parse_name(parser, "an option");
    if (!name)
        return false;
    GivenOption given = {command_option(statement->command, name->name), NULL, name->span};
    if (!given.option)
        return refuse_option(parser, statement->command, name);
    for (size_t i = 0; i < statement->option_count; i++)
        if (statement->options[i].option == given.option)
            return refuse_at(parser->ctx, name->span, "the option `%s` is given twice; keep one", name->name);
    if (parser->token.kind == TOKEN_EQUALS) {
        parser_advance(parser);
        if (!(given.value = parse_named_value(parser)))
            return false;
        given.span.end = parser->last_end;
    } else if (given.option->type != OPTION_FLAG) {
        return refuse_at(parser->ctx, name->span, "the option `%s` needs a value; write `%s=%s`", name->name,
                         name->name, given.option->words ? given.option->words : "...");
    }
    *arena_push(parser->arena, statement->options, statement->option_count) = given;
    return true;
}

static bool parse_line(Parser *parser, const Reader *reader, Statement *statement) {
    if (!parse_head(parser, reader, statement) || !parse_arguments(parser, statement) ||
        !check_argument_count(parser, statement) || !parse_condition(parser, statement))
        return false;
    while (parser->token.kind == TOKEN_COMMA) {
        parser_advance(parser);
        if (!parse_option(parser, statement))
            return false;
    }
    if (parser_at_word(parser, "if") && statement->option_count)
        return refuse_at(parser->ctx, parser->token.span,
                         "`if` goes before the options; write %s ... if CONDITION, OPTIONS",
                         statement->command->name);
    return parser->token.kind == TOKEN_END ||
           parser_unexpected(parser, "a comma or the end of the statement");
}

static bool is_templated(const Statement *statement) {
    const Node *parts[] = {statement->name, statement->value, statement->condition};
    bool templated = false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        templated |= parts[i] && parts[i]->templated;
    for (size_t i = 0; i < statement->argument_count; i++)
        templated |= statement->arguments[i] && statement->arguments[i]->templated;
    for (size_t i = 0; i < statement->option_count; i++)
        templated |= statement->options[i].value && statement->options[i].value->templated;
    return templated;
}

static void refuse_endless(Parser *parser, const Statement *statement) {
    parser->lexer.unfinished = true;
    refuse_at(parser->ctx, statement->span, "this `%s` block never ends; close it with a line `end`",
              statement->command->name);
}

static void parse_text_body(Parser *parser, Statement *statement) {
    const char *text = parser->lexer.text;
    const char *first = text + parser->lexer.at;
    const char *line = first;
    const char *word = line;
    for (; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        word = line + strspn(line, " \t");
        if (strncmp(word, "end", 3) == 0 && strchr("\n#", word[3 + strspn(word + 3, " \t\r")]))
            break;
    }
    statement->raw = arena_slice(parser->arena, first, (size_t)(line - first));
    if (!*line)
        refuse_endless(parser, statement);
    parser->token.span.end = parser->lexer.at = (size_t)((*line ? word + 3 : line) - text);
    parser_advance(parser);
}

/* False at the end of the script. */
static bool skip_empty_statements(Parser *parser) {
    while (parser->token.kind == TOKEN_END && parser->token.span.end > parser->token.span.start)
        parser_advance(parser);
    return parser->token.kind != TOKEN_END;
}

static void skip_to_end(Parser *parser) {
    while (parser->token.kind != TOKEN_END)
        parser_advance(parser);
}

/* To the `end` of the block under way, with no recursion and no memory. */
static void skip_block(Parser *parser, const Reader *reader) {
    for (size_t open = 1; skip_empty_statements(parser); skip_to_end(parser)) {
        if (parser_at_word(parser, "end") && --open == 0)
            return;
        for (int step = is_named(parser) ? 2 : 0; step > 0; step--)
            parser_advance(parser);
        const Command *command = command_at(parser, reader);
        open += command && command->body != BODY_NONE;
    }
}

static Statement *parse_statement(Parser *parser, Reader *reader, int depth);

static void parse_statement_body(Parser *parser, Reader *reader, Statement *statement, int depth) {
    if (depth >= MOST_BLOCK_NESTING) {
        refuse_at(parser->ctx, statement->span, "blocks are nested more than %d deep; use fewer",
                  MOST_BLOCK_NESTING);
        skip_block(parser, reader);
    }
    while (skip_empty_statements(parser) && !parser_at_word(parser, "end")) {
        const Statement *inner = parse_statement(parser, reader, depth + 1);
        *arena_push(parser->arena, statement->body, statement->body_count) = inner;
        if (!parser_check_length(parser))
            skip_block(parser, reader);
    }
    if (parser->token.kind == TOKEN_END) {
        refuse_endless(parser, statement);
        return;
    }
    parser_advance(parser);
    if (parser->token.kind != TOKEN_END)
        parser_unexpected(parser, "the end of the line");
    skip_to_end(parser);
}

/* Goes on to the statement's end, and its block's, whatever errors it meets. */
static Statement *parse_statement(Parser *parser, Reader *reader, int depth) {
    Statement *statement = arena_make(parser->arena, Statement, 1);
    statement->span.start = parser->token.span.start;
    statement->line = line_at(reader, statement->span.start);
    if (!parse_line(parser, reader, statement))
        skip_to_end(parser);
    statement->span.end = parser->last_end;
    statement->templated = is_templated(statement);
    if (statement->command && statement->command->body == BODY_TEXT)
        parse_text_body(parser, statement);
    else if (statement->command && statement->command->body == BODY_STATEMENTS)
        parse_statement_body(parser, reader, statement, depth);
    statement->span.end = parser->last_end;
    return statement;
}

const Statement *reader_next(Context *ctx, Arena *arena, Reader *reader) {
    Parser parser = {.ctx = ctx, .arena = arena, .lexer = {.text = reader->text, .at = reader->at}};
    parser_advance(&parser);
    const Statement *statement = skip_empty_statements(&parser) ? parse_statement(&parser, reader, 0) : NULL;
    reader->at = parser.lexer.at;
    reader->unfinished = parser.lexer.unfinished;
    return statement;
}

bool script_is_unfinished(CommandTable commands, const char *text) {
    g_autoptr(Arena) arena = arena_new();
    Context ctx = {0};
    Reader reader = {.commands = commands, .text = text};
    while (!reader.unfinished && reader_next(&ctx, arena, &reader))
        error_clear(&ctx.error);
    return reader.unfinished;
}
