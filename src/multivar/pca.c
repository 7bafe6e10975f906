#include "multivar/pca.h"

#include "base/parallel.h"
#include "numeric/grouped.h"

typedef struct {
    const Table *data;
    const double **columns;
    double *centres, *sds;
} Survey;

static bool survey_column(Context *ctx, void *data, size_t j) {
    (void)ctx;
    const Survey *survey = data;
    survey->columns[j] = survey->data->columns[j]->numbers;
    ArraySummary summary = array_summary(survey->columns[j], survey->data->rows);
    bool constant = summary.low == summary.high;
    survey->centres[j] = constant ? summary.low : summary.mean;
    survey->sds[j] = constant ? 0 : summary.sd;
    return true;
}

bool centre_columns(Context *ctx, Arena *arena, const Table *data, bool standardised, Centred *centred) {
    size_t count = data->count;
    Survey survey = {data, arena_make(arena, const double *, count), arena_make(arena, double, count),
                     arena_make(arena, double, count)};
    if (!parallel_for(ctx, count, (double)(count * data->rows), survey_column, &survey))
        return false;
    size_t widest = 0;
    for (size_t j = 0; j < count; j++) {
        if (standardised && survey.sds[j] == 0)
            return refuse(ctx,
                          "`%s` is the same in all the rows used, so it has no correlations; leave it out "
                          "with `-%s`, or use `matrix=covariance`",
                          table_name(data, j), table_name(data, j));
        widest = survey.sds[j] > survey.sds[widest] ? j : widest;
    }
    double sd = survey.sds[widest];
    if (sd == 0)
        return refuse(ctx, "all the rows used are the same, so they have no axes; choose columns that vary");
    if (!standardised && !(sd > 1e-130 && sd < 1e130))
        return refuse(ctx, "the variance of `%s` is too %s to work with; rescale the columns",
                      table_name(data, widest), sd < 1 ? "small" : "large");
    double *scales = arena_make(arena, double, count);
    *centred = (Centred){{{survey.columns, count, data->rows}, survey.centres, scales}};
    for (size_t j = 0; j < count; j++) {
        scales[j] = standardised ? 1 / survey.sds[j] : 1;
        centred->variance += standardised ? 1 : survey.sds[j] * survey.sds[j];
    }
    return true;
}

bool pca(Context *ctx, Arena *arena, const Table *data, bool standardised, size_t dims,
         Ordination *ordination) {
    g_autoptr(Arena) scratch = arena_new();
    Centred centred;
    if (!centre_columns(ctx, scratch, data, standardised, &centred) ||
        !ordination_name_loadings(ctx, arena, ordination, data))
        return false;
    size_t count = MIN(data->rows - 1, data->count);
    double *values = ordination_decompose(ctx, arena, centred.z, count, dims, ordination);
    if (!values)
        return false;
    for (size_t k = 0; k < count; k++)
        values[k] /= (double)(data->rows - 1);
    ordination->total = centred.variance;
    ordination_orient(ordination, true);
    return true;
}
