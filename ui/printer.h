/* Prints outcomes to standard output, and errors to standard error, as text or JSON. */
#pragma once

#include "options.h"
#include "render/page.h"

#include <stdio.h>

typedef struct {
    const Options *options;
    bool echo; /* print each statement before its result */
    bool needs_gap;
    FILE *stream; /* for results; NULL is standard output */
    int fault;    /* the errno of the first write to it that failed */
} Printer;

Sink printer_sink(Printer *printer);

/* For an error that belongs to no statement. */
void printer_error(const Options *options, const Error *error);

/* An empty page as wide as the stream's terminal, and its printing. */
Page *printer_page(const Options *options, FILE *stream);
void printer_print(const Options *options, const Page *page, FILE *stream);

/* A statement's result, and its time if that was asked for. */
void printer_put_result(Page *page, const Options *options, const Outcome *outcome);
