/* What every fallible function is handed: where its error goes, and what it may spend. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Byte offsets into a script; empty (end == 0) where there is no place to point at. */
typedef struct {
    size_t start, end;
} Span;

#define NO_SPAN ((Span){0, 0})

typedef struct {
    char *message; /* NULL while all is well */
    Span span;
    bool fatal; /* cancelled or out of memory: no caller may carry on and try something else */
    /* The span as a reader sees it, filled in by whoever holds the script. */
    char *file;
    char *line_text;
    size_t line;
    Span in_line;
} Error;

/* Shared with the thread that shows progress; any thread, or a signal handler, may cancel. */
typedef struct {
    atomic_bool cancelled;
    atomic_size_t done, total;
} Monitor;

typedef struct Budget Budget;

/* One thread's view of a job. The parallel loop gives each worker its own. */
typedef struct {
    Budget *budget;
    Monitor *monitor;
    int threads;
    int worker;       /* from 0, below the enclosing loop's `threads` */
    bool inside_loop; /* an outer loop is already reporting progress */
    Error error;
} Context;

void error_clear(Error *error);

/* In characters, from 1, once the error has its line. */
static inline size_t error_column(const Error *error) {
    return (size_t)g_utf8_strlen(error->line_text, (gssize)error->in_line.start) + 1;
}

/* Keeps the first error only. Call it through the macros below. */
void context_record(Context *ctx, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline bool context_false(void) {
    return false;
}

static inline void *context_null(void) {
    return NULL;
}

/* `return refuse(ctx, "no column `%s`", name);` A message gives the cause, then the way out. */
#define refuse(ctx, ...) refuse_at(ctx, NO_SPAN, __VA_ARGS__)
#define refuse_at(ctx, span, ...) (context_record(ctx, span, __VA_ARGS__), context_false())
#define refuse_null(ctx, ...) refuse_null_at(ctx, NO_SPAN, __VA_ARGS__)
#define refuse_null_at(ctx, span, ...) (context_record(ctx, span, __VA_ARGS__), context_null())

/* Gives the recorded error a place if it has none. Returns false. */
bool context_place(Context *ctx, Span span);

/* Puts text before the recorded message. Returns false. */
bool context_prefix(Context *ctx, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Forgets the error so that the caller can go on; false if it is fatal. */
bool context_recover(Context *ctx);

/* False, with an error, once the job is cancelled. Cheap enough for every block of rows. */
bool context_continue(Context *ctx);

/* As context_continue, and reports how far a serial loop has come. */
bool context_progress(Context *ctx, size_t done, size_t total);
