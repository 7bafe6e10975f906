/* What `explain` says of a table of counts. */
#pragma once

#include "result/explanation.h"

bool explain_counts(Explanation *out, const Result *subject);
