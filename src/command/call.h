/* What a command's handler is given. It reads its arguments and options, and fills in `result`; the command
 * layer has already dealt with `if`, `data=`, `by=` and `quiet`, and deals with `NAME =` afterwards. */
#pragma once

#include "command/runner.h"
#include "lang/choice.h"
#include "lang/eval.h"

struct Call {
    Context *ctx;
    Arena *arena; /* freed when the statement ends */
    const Runner *runner;
    Workspace *workspace;
    const Statement *statement;
    const Node *const *arguments;
    size_t argument_count;
    Scope scope;
    Result *result;
    const char *table_name;                /* a command that opens a table says here what to call it */
    const struct Imputations *imputations; /* that `data=` names: see imputed.h */
    Value *option_values;                  /* beside the statement's options */
};

/* The same call for one of several parallel runs, with a new result for the caller to release. */
Call call_apart(const Call *call, Context *ctx, Arena *arena, Random *random);

/* Checks and evaluates the options that were given, so that reading one cannot fail. */
bool options_evaluate(Call *call);

bool option_given(const Call *call, const char *name);
/* As it was written; NULL if it was not given. */
const Node *option_node(const Call *call, const char *name);
/* Where to point in an error about it. */
Span option_span(const Call *call, const char *name);
/* These give the declared default if it was not given. */
bool option_flag(const Call *call, const char *name);
double option_number(const Call *call, const char *name);
/* Which of the declared words, from 0. */
int option_choice(const Call *call, const char *name);
/* A text, file, name or word; NULL if it was not given. */
const char *option_text(const Call *call, const char *name);

/* The arguments as a table of chosen columns and expressions, on the chosen rows. See choice_table. */
Table *call_columns(const Call *call, unsigned suits);

/* The table that `data=` or an argument names. */
Table *call_named_table(const Call *call, const Node *name);

/* Whether the statement has `if` or `data=`. */
static inline bool call_chooses_rows(const Call *call) {
    return call->statement->condition || option_given(call, "data");
}

/* Hands over a data command's table (failing on NULL), with a line that confirms its size after `what`. */
bool call_give_table(Call *call, Table *table, const char *what);

/* Makes a table current at once, as a step of `undo`. With a NULL name, the name stays. */
void call_set_table(Call *call, const Table *table, const char *name);

/* The result of that kind which the argument names or, if there are not so many arguments, the latest.
 * `name` (may be NULL) receives what to call it. */
const Result *call_result(const Call *call, size_t argument, const ResultKind *kind, const char **name);

/* The same for a command that takes results of several kinds; `kind` then only words the errors. */
const Result *call_result_that(const Call *call, size_t argument, bool (*suits)(const Result *result),
                               const ResultKind *kind, const char **name);

/* A path as the script means it: relative to the script, with ~ for the home folder. */
const char *call_resolve(const Call *call, const char *path);
/* The same for a file to be read once, or the copy that `set kept` puts in its place; NULL if that is gone.
 * Warns if it has changed under a journal that is being resumed. */
const char *call_path(const Call *call, const char *path);
/* The same for a file to be written, which --read-only refuses. After `set write=false` it is OUTPUT_NOWHERE.
 * A file that was read, and that the option `replace` now gives up, is first kept for the journal. */
const char *call_output_path(const Call *call, const char *path);

/* As call_result, for a name that stands elsewhere: in a formula, or an option. */
static inline const Result *call_result_named(const Call *call, const Node *node, const ResultKind *kind,
                                              const char **name) {
    Call alone = *call;
    alone.arguments = &node;
    alone.argument_count = 1;
    return call_result(&alone, 0, kind, name);
}

/* Notes each text that a condition holds against a factor which has no such level: it is probably a slip. */
void call_note_unknown_levels(const Call *call, const Node *condition);
