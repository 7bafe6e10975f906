/* The command line. */
#pragma once

#include "command/session.h"

enum { EXIT_FAILED_STATEMENT = 1, EXIT_WRONG_CALL = 2 };

typedef struct {
    SessionOptions session;
    GStrv files;      /* scripts and data files */
    GStrv statements; /* from -e */
    GStrv settings;   /* NAME=VALUE */
    char *report;     /* the file to write; may be NULL */
    char *check;      /* the transcript to compare with; may be NULL */
    bool interactive, plain, json, time, version, no_echo;
    bool ascii, colour;
    int width; /* 0: the terminal's, or 80 */
} Options;

/* False, after printing why, for a wrong call. --help prints and exits. */
bool options_parse(char **arguments, Options *options);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
