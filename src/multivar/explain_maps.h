/* What ordinations and clusterings mean, for their kinds of result. */
#pragma once

#include "result/result.h"

bool explain_ordination(Explanation *out, const Result *subject);
bool explain_clustering(Explanation *out, const Result *subject);
