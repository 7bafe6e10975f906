/* Where the cursor stands in a statement that is half typed, and so may not parse. */
#pragma once

#include "lang/command.h"
#include "lang/lexer.h"

typedef enum {
    PLACE_NOWHERE, /* a comment, a line of data, or after a word that is not a command */
    PLACE_COMMAND,
    PLACE_ARGUMENT,
    PLACE_CONDITION,
    PLACE_OPTION_NAME,
    PLACE_OPTION_VALUE,
} PlaceKind;

typedef struct {
    PlaceKind kind;
    const Command *command; /* NULL until its name is complete */
    const Option *option;   /* whose value this is */
    size_t statement_start;
    size_t arguments_start; /* of the first argument; the cursor, if there is none yet */
    Span word;              /* up to the cursor, with its opening quote; it may be empty */
    Token before[2];        /* the two tokens before the word, nearest first; TOKEN_END if there are fewer */
} Place;

Place place_at(CommandTable commands, const char *text, size_t cursor);

/* A name or a text without its quotes. For g_free. */
char *place_token_text(const char *text, Token token);
