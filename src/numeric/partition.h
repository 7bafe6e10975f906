/* Rows in groups, and bringing the rows of each group together. */
#pragma once

#include "base/parallel.h"

typedef struct {
    size_t rows;
    size_t count;
    const int32_t *ids; /* each row's group, or -1 for none; NULL if all rows are one group */
} Grouping;

static inline Grouping one_group(size_t rows) {
    return (Grouping){rows, 1, NULL};
}

/* For a pass in which each stripe keeps a slot for every group, so that many groups mean few stripes. */
static inline Stripes grouping_stripes(Grouping by) {
    return stripes_of(by.rows, MIN(by.rows / (16 * by.count + 1), 8));
}

/* From one stripe's slots to the next's. The gap keeps threads off each other's cache lines, and leaves a
 * slot at -1 for the rows in no group. */
static inline size_t grouping_stride(Grouping by, size_t slot_bytes) {
    return by.count + 1 + 256 / slot_bytes;
}

/* Fills `order` with the rows of group 0, then of group 1, and so on, each in their own order, and last with
 * those in none. Returns where each group starts, and then where the last one ends, for mem_free. */
uint32_t *partition_rows(Context *ctx, Grouping by, uint32_t *order);

/* The values of one array that are present in one group, which the task may rearrange. */
typedef struct {
    size_t array, group;
    double *values;
    size_t length, missing;
} Portion;

typedef void (*PortionTask)(void *data, Portion portion);

/* Runs `task` for every group of each array, in parallel. */
bool partition_visit(Context *ctx, Grouping by, const double *const *arrays, size_t count, PortionTask task,
                     void *data);
