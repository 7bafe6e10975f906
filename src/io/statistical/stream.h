/* ReadStat's own input makes a system call for every row of a Stata file; this one has a buffer. */
#pragma once

#include <readstat.h>
#include <stdio.h>

/* The parser opens and closes `*file`, which must last as long as it does. */
void stream_attach(readstat_parser_t *parser, FILE **file);
