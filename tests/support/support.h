/* What C tests share. Include it first: cmocka needs its headers in this order. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "command/session.h"

/* A context with two threads and an ample budget. */
Context test_context(void);

/* Fails unless `got` is within `tolerance` of `want`, relative to its size (absolute for 0), or both are NaN.
 */
#define assert_close(got, want, tolerance) check_close(got, want, tolerance, #got, __FILE__, __LINE__)
void check_close(double got, double want, double tolerance, const char *what, const char *file, int line);

/* Runs a script that must succeed, and returns a reference to its last result. */
Result *run_script(Session *session, const char *script);
/* Runs a script that must succeed, and returns the `value` of its last statement. */
double run_for_number(Session *session, const char *script);
/* Runs a script that must fail, and returns the message for g_free. */
char *run_for_error(Session *session, const char *script);

/* The scripts in the manual's `quadrat` fences. */
GPtrArray *manual_examples(void);
