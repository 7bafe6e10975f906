#include "multivar/standardize.h"

#include "multivar/correspondence.h"
#include "multivar/row_names.h"
#include "numeric/grouped.h"

/* For one row, or one group of a column. The divisor is 0 where the values leave nothing to divide by, and
 * NaN where the method makes no sense of them. */
typedef struct {
    double shift, divisor;
} Rescaling;

/* None of the values is missing. */
static Rescaling rescaling_of(Standard method, const double *values, size_t count) {
    if (count == 0 || method == STANDARD_PRESENCE)
        return (Rescaling){0, 1};
    ArraySummary all = array_summary(values, count);
    bool constant = all.low == all.high;
    switch (method) {
    case STANDARD_Z:
        return (Rescaling){all.mean, constant ? NAN : all.sd};
    case STANDARD_CENTER:
        return (Rescaling){constant ? all.low : all.mean, 1};
    case STANDARD_RANGE:
        return (Rescaling){all.low, all.high - all.low};
    case STANDARD_MAX:
        return (Rescaling){0, all.high <= 0 && all.low < 0 ? NAN : all.high};
    default:
        return (Rescaling){0, all.mean * (double)count};
    }
}

static inline double rescaled(Standard method, Rescaling by, double x) {
    if (method == STANDARD_PRESENCE)
        return isnan(x) ? x : x > 0;
    double value = (x - by.shift) / (by.divisor == 0 ? 1 : by.divisor);
    return method == STANDARD_HELLINGER ? sqrt(value) : value;
}

typedef struct {
    Standardizing how;
    Variables x;
    Rescaling *rescalings; /* for each row; or for each column, each group */
    Table *out;
} Job;

static void measure_portion(void *data, Portion portion) {
    const Job *job = data;
    job->rescalings[portion.array * job->how.groups.count + portion.group] =
        rescaling_of(job->how.method, portion.values, portion.length);
}

static bool measure_rows(Context *ctx, void *data, size_t stripe) {
    const Job *job = data;
    Range rows = stripe_range(stripes_of(job->x.rows, MOST_STRIPES), stripe);
    mem_auto double *values = mem_new(ctx, double, job->x.count);
    for (size_t row = rows.start; values && row < rows.end; row++) {
        size_t present = 0;
        for (size_t j = 0; j < job->x.count; j++)
            present += !isnan(values[present] = job->x.columns[j][row]);
        job->rescalings[row] = rescaling_of(job->how.method, values, present);
    }
    return values;
}

static bool rescale_column(Context *ctx, void *data, size_t j) {
    (void)ctx;
    const Job *job = data;
    Standardizing how = job->how;
    double *out = job->out->columns[j]->numbers;
    for (size_t row = 0; row < job->x.rows; row++) {
        int32_t group = how.groups.ids ? how.groups.ids[row] : 0;
        size_t at = how.by_rows ? row : j * how.groups.count + (size_t)group;
        out[row] = group < 0 ? NAN : rescaled(how.method, job->rescalings[at], job->x.columns[j][row]);
    }
    return true;
}

static const char *mention(Arena *arena, const Job *job, size_t at) {
    size_t groups = job->how.groups.count;
    return job->how.by_rows ? row_called(arena, job->how.names, at)
                            : arena_printf(arena, "%s`%s`", groups > 1 ? "a group of " : "",
                                           table_name(job->out, at / groups));
}

static bool check_divisors(Context *ctx, Arena *arena, const Job *job, size_t count, Result *result) {
    size_t flat = 0, first = 0;
    for (size_t at = 0; at < count; at++) {
        double divisor = job->rescalings[at].divisor;
        if (isinf(divisor))
            return refuse(ctx, "the values of %s are too large to add up; rescale them",
                          mention(arena, job, at));
        if (isnan(divisor))
            return refuse(ctx, "%s %s; leave it out, or use another `method`", mention(arena, job, at),
                          job->how.method == STANDARD_Z ? "does not vary, so it has no z-scores"
                                                        : "has no value above 0 to divide by");
        if (divisor == 0 && flat++ == 0)
            first = at;
    }
    if (flat)
        result_note(result, "With no %s to divide by, %s%s came out as zeros.",
                    job->how.method == STANDARD_RANGE ? "range"
                    : job->how.method == STANDARD_MAX ? "maximum"
                                                      : "total",
                    mention(arena, job, first),
                    flat > 1 ? arena_printf(arena, " and %zu more", flat - 1) : "");
    return true;
}

Table *standardize(Context *ctx, const Table *data, Standardizing how, Result *result) {
    g_autoptr(Arena) arena = arena_new();
    if ((how.method == STANDARD_TOTAL || how.method == STANDARD_HELLINGER) &&
        !require_counts(ctx, data, how.names))
        return NULL;
    size_t count = how.by_rows ? data->rows : data->count * how.groups.count;
    const double **columns = arena_make(arena, const double *, data->count);
    Job job = {how,
               {columns, data->count, data->rows},
               arena_array(ctx, arena, Rescaling, count),
               table_keep(arena, table_new(data->rows))};
    for (size_t j = 0; j < data->count; j++) {
        columns[j] = data->columns[j]->numbers;
        if (!table_set(ctx, job.out, table_name(data, j), column_new(ctx, TYPE_NUMBER, data->rows)))
            return NULL;
    }
    double work = 2.0 * (double)(data->count * data->rows);
    bool done =
        job.rescalings &&
        (how.by_rows ? parallel_for(ctx, stripes_of(data->rows, MOST_STRIPES).count, work, measure_rows, &job)
                     : partition_visit(ctx, how.groups, columns, data->count, measure_portion, &job)) &&
        check_divisors(ctx, arena, &job, count, result) &&
        parallel_for(ctx, data->count, work, rescale_column, &job);
    return done ? table_ref(job.out) : NULL;
}
