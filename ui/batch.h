/* A run without a prompt: printed, or checked against a transcript. */
#pragma once

#include "script.h"

/* Returns the exit status. */
int batch_run(Session *session, const Options *options, const Scripts *scripts);
