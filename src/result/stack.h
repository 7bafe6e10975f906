/* The results of one command on several groups, as one result. */
#pragma once

#include "result/result.h"

/* `parts` has a result for each row of `keys`. Their tables are stacked under the keys, their values become
 * the table `by`, their aligned columns are joined, and each remark names the groups that it is about. */
bool result_stack(Context *ctx, Result *stacked, Result *const *parts, const Table *keys);

/* "wool = A, tension = L", for g_free. */
char *group_description(const Table *keys, size_t group);
