/* Whether a student's table or result holds what the model answer's does, however it was asked for. Numbers
 * may differ by rounding. Where memory is short these are false, with an error. */
#pragma once

#include "result/result.h"

bool like_value(Value got, Value wanted);

/* The same cells in the same order; for a factor, the same order of levels too. */
bool like_column(Context *ctx, const Column *got, const Column *wanted);

/* It has every value, table and kind of mark of `wanted`, and may have more. Rows may be in any order, and
 * terms spelled in any way. */
bool like_result(Context *ctx, const Result *got, const Result *wanted);
