/* The results of one command on several groups, as one result. */
#pragma once

#include "result/result.h"

/* Makes one group's result, on any thread; NULL with an error. */
typedef Result *(*GroupTask)(Context *ctx, void *data, size_t group);

/* Runs the task for each row of `keys`, which takes about `work` nanoseconds in all. The results' tables are
 * stacked under the keys, their values become the table `by`, their aligned columns are joined, and each
 * remark names the groups that it is about. */
bool result_stack(Context *ctx, Result *stacked, const Table *keys, double work, GroupTask task, void *data);

/* "wool = A, tension = L", for g_free. */
char *group_description(const Table *keys, size_t group);
