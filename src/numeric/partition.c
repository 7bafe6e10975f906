#include "numeric/partition.h"

#include "base/checkpoint.h"
#include "base/memory.h"

#include <math.h>

/* A counting sort, in which each stripe counts and then places its own rows. */
typedef struct {
    Grouping by;
    Stripes stripes;
    uint32_t *slots;
    uint32_t *order;
} Counting;

static uint32_t *slots_of(const Counting *counting, size_t stripe) {
    return counting->slots + stripe * grouping_stride(counting->by, sizeof(uint32_t)) + 1;
}

static bool count_stripe(Context *ctx, void *data, size_t stripe) {
    (void)ctx;
    const Counting *counting = data;
    Range range = stripe_range(counting->stripes, stripe);
    uint32_t *sizes = slots_of(counting, stripe);
    const int32_t *ids = counting->by.ids;
    for (size_t row = range.start; row < range.end; row++)
        sizes[ids ? ids[row] : 0]++;
    return true;
}

static bool place_stripe(Context *ctx, void *data, size_t stripe) {
    const Counting *counting = data;
    Range range = stripe_range(counting->stripes, stripe);
    uint32_t *next = slots_of(counting, stripe);
    const int32_t *ids = counting->by.ids;
    for (size_t row = range.start; row < range.end; row++) {
        if (!checkpoint(ctx, row, counting->by.rows))
            return false;
        counting->order[next[ids ? ids[row] : 0]++] = (uint32_t)row;
    }
    return true;
}

uint32_t *partition_rows(Context *ctx, Grouping by, uint32_t *order) {
    Stripes stripes = grouping_stripes(by);
    mem_auto uint32_t *slots = mem_new0(ctx, uint32_t, stripes.count * grouping_stride(by, sizeof(uint32_t)));
    mem_auto uint32_t *starts = mem_new(ctx, uint32_t, by.count + 1);
    Counting counting = {by, stripes, slots, order};
    if (!slots || !starts ||
        !parallel_for(ctx, stripes.count, 0.5 * (double)by.rows, count_stripe, &counting))
        return NULL;
    uint32_t placed = 0;
    for (size_t group = 0; group <= by.count; group++) {
        starts[group] = placed;
        for (size_t stripe = 0; stripe < stripes.count; stripe++) {
            uint32_t *slot = slots_of(&counting, stripe) + (group < by.count ? (ptrdiff_t)group : -1);
            uint32_t size = *slot;
            *slot = placed;
            placed += size;
        }
    }
    return parallel_for(ctx, stripes.count, (double)by.rows, place_stripe, &counting)
               ? g_steal_pointer(&starts)
               : NULL;
}

typedef struct {
    size_t groups;
    const double *const *arrays;
    const uint32_t *order; /* NULL for one group of all the rows */
    const uint32_t *starts;
    size_t largest;
    double **buffers; /* one for each worker, made when first needed */
    PortionTask task;
    void *data;
} Visit;

static bool visit_portion(Context *ctx, void *data, size_t index) {
    const Visit *visit = data;
    double **buffer = &visit->buffers[ctx->worker];
    if (!*buffer && !(*buffer = mem_new(ctx, double, visit->largest)))
        return false;
    Portion portion = {index / visit->groups, index % visit->groups, *buffer};
    const double *x = visit->arrays[portion.array];
    Range range = {visit->starts[portion.group], visit->starts[portion.group + 1]};
    size_t size = range.end - range.start;
    for (size_t i = 0; visit->order && i < size; i++)
        portion.values[i] = x[visit->order[range.start + i]];
    const double *gathered = visit->order ? portion.values : x;
    for (size_t i = 0; i < size; i++) {
        double value = gathered[i];
        portion.values[portion.length] = value;
        portion.length += !isnan(value);
    }
    portion.missing = size - portion.length;
    visit->task(visit->data, portion);
    return true;
}

bool partition_visit(Context *ctx, Grouping by, const double *const *arrays, size_t count, PortionTask task,
                     void *data) {
    mem_auto uint32_t *order = by.ids ? mem_new(ctx, uint32_t, by.rows) : NULL;
    mem_auto uint32_t *starts = order ? partition_rows(ctx, by, order) : NULL;
    if (by.ids && !starts)
        return false;
    const uint32_t whole[] = {0, (uint32_t)by.rows};
    g_autofree double **buffers = g_new0(double *, ctx->threads);
    Visit visit = {by.count, arrays, order, starts ? starts : whole, 0, buffers, task, data};
    for (size_t group = 0; group < (starts ? by.count : 1); group++)
        visit.largest = MAX(visit.largest, visit.starts[group + 1] - visit.starts[group]);
    bool ok =
        parallel_for(ctx, count * by.count, 5.0 * (double)by.rows * (double)count, visit_portion, &visit);
    for (int worker = 0; worker < ctx->threads; worker++)
        mem_free(buffers[worker]);
    return ok;
}
