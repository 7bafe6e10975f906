/* Prints outcomes to standard output, and errors to standard error, as text or JSON. */
#pragma once

#include "options.h"

typedef struct {
    const Options *options;
    bool echo; /* print each statement before its result */
    bool needs_gap;
} Printer;

Sink printer_sink(Printer *printer);

/* For an error that belongs to no statement. */
void printer_error(const Options *options, const Error *error);
