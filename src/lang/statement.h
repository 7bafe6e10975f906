/* [NAME =] command arguments [if condition] [, option, option=value ...] */
#pragma once

#include "lang/command.h"
#include "lang/node.h"

typedef struct {
    const Option *option;
    const Node *value; /* NULL for a bare flag */
    Span span;
} GivenOption;

typedef struct Statement {
    const Command *command;
    Span span;
    size_t line;
    const Node *name;
    const Node **arguments;
    size_t argument_count;
    const Node *value; /* see Syntax */
    const Node *condition;
    GivenOption *options;
    size_t option_count;
    const char *raw; /* a topic, or the lines of a text block */
    const struct Statement **body;
    size_t body_count;
    bool templated;
} Statement;

/* Reads a script one top-level statement at a time. Start it as {.commands = ..., .text = ...}. */
typedef struct {
    CommandTable commands;
    const char *text;
    size_t at;
    size_t lines_before, counted_to;
    bool unfinished; /* the script ended inside a statement or a block, so a prompt should ask for more */
} Reader;

/* NULL at the end of the script. After a syntax error, which is left in `ctx`, only the statement's span and
 * line are set, and the reader stands after it. */
const Statement *reader_next(Context *ctx, Arena *arena, Reader *reader);

/* Whether text typed at a prompt needs more lines before it can run. */
bool script_is_unfinished(CommandTable commands, const char *text);
