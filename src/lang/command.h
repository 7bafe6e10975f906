/* The one declaration of a command. Parsing, option checks, completion, "did you mean" and usage lines all
 * read it. */
#pragma once

#include "base/context.h"

typedef enum {
    SYNTAX_NONE,
    SYNTAX_EXPRESSIONS, /* side by side: `anova m`, `lm y ~ x`, `test m a == b` */
    SYNTAX_COLUMNS,     /* choices (`a:e sp* -id`), or expressions if there is a formula among them */
    SYNTAX_PAIRS,       /* `old=new old=new` */
    SYNTAX_NAMED,       /* expressions, or `name=expression`: a list of one needs no brackets */
    SYNTAX_ASSIGNMENT,  /* choices `=` an expression, which is the statement's `value` */
    SYNTAX_LOOP,        /* `v in LIST` (the statement's `value`) or `v in columns CHOICES` */
    SYNTAX_TOPIC,       /* the rest of the line, as the statement's `raw` */
} Syntax;

typedef enum { BODY_NONE, BODY_TEXT, BODY_STATEMENTS } Body;

/* What the command layer does for a command. */
typedef enum {
    READS_ROWS = 1 << 0,     /* needs a table; takes `if` and `data=` */
    TABLE_OPTIONAL = 1 << 1, /* with READS_ROWS: runs without a table too */
    EDITS_TABLE = 1 << 2,    /* its result's `data` becomes the current table, unless the result is named */
    OPENS_TABLE = 1 << 3,    /* the same, even if it is named */
    GROUPED = 1 << 4,        /* `by=` gives its scope groups */
    EACH_GROUP = 1 << 5,     /* `by=` runs it once for each group, and stacks the results */
    WEIGHTED = 1 << 6,       /* takes `weights=` */
    INTERVALS = 1 << 7,      /* takes `level=` */
    ANY_DATA = 1 << 8,       /* `data=` may name a result that is no table; the scope then has none */
    ON_POOLED = 1 << 9,      /* works on a model that is pooled over imputations */
} Trait;

/* What its arguments may name, for completion. */
typedef enum {
    TAKES_COLUMNS = 1 << 0,
    TAKES_RESULTS = 1 << 1,
    TAKES_FILES = 1 << 2,
    TAKES_TABLES = 1 << 3, /* named tables and built-in data sets */
    TAKES_TOPICS = 1 << 4,
} Takes;

typedef enum {
    OPTION_FLAG,       /* `paired`, or `header=false` */
    OPTION_NUMBER,     /* strictly between `low` and `high`, unless those are equal */
    OPTION_WHOLE,      /* from `low` to `high`; a `high` of 0 is as large as fits an int */
    OPTION_WORD,       /* one of `words` or `names`; the first is the default */
    OPTION_TEXT,       /* a text or a number, or a bare word that is not a scalar */
    OPTION_FILE,       /* the same, completed as a path */
    OPTION_NAME,       /* of a column or a result, which need not exist */
    OPTION_COLUMNS,    /* a choice, or a list of them */
    OPTION_TABLE,      /* a table's name, or `m$table` */
    OPTION_EXPRESSION, /* or a list; left for the command to evaluate */
} OptionType;

/* The names in a table, in turn; NULL past the last. */
typedef const char *(*NameAt)(size_t index);

typedef struct {
    const char *name;
    OptionType type;
    const char *summary;
    const char *words; /* "left|inner|full" */
    double fallback;   /* of a number or a flag; NAN for none */
    double low, high;
    NameAt names; /* in place of `words`, where a table has them */
} Option;

#define MANY SIZE_MAX

typedef struct Call Call;

typedef struct {
    const char *name;
    const char *usage;   /* its arguments: "y ~ TERMS" */
    const char *summary; /* "fit a linear model" */
    Syntax syntax;
    Body body;
    size_t fewest, most; /* arguments */
    unsigned traits;
    unsigned takes;
    const char *words;     /* that its first argument may be, for completion: "digits=|folder=" */
    NameAt names;          /* the same, where a table has them */
    const Option *options; /* its own, ending in {0} */
    bool (*run)(Call *call);
} Command;

/* Every command, ending in NULL. */
typedef const Command *const *CommandTable;

const Command *command_find(CommandTable commands, const char *name);

/* Its own options, then those that its traits give; NULL past the last. */
const Option *command_option_at(const Command *command, size_t index);
const Option *command_option(const Command *command, const char *name);

/* The `words` or else the `names` of an option or a command; both may be NULL. For g_strfreev. */
GStrv words_listed(const char *words, NameAt names);

/* "lm y ~ TERMS [if CONDITION] [, weights= level=]", for g_free. */
char *command_usage(const Command *command);
