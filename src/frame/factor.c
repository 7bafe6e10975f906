#include "frame/factor.h"

#include "base/date.h"
#include "base/parallel.h"
#include "base/text.h"
#include "numeric/sort.h"

/* Numbers that 15 digits don't tell apart are written in full. */
static const char *label_at(ColumnType type, const double *values, size_t count, size_t i,
                            NumberText *buffer) {
    double near = 2e-14 * fabs(values[i]);
    bool crowded =
        (i > 0 && values[i] - values[i - 1] < near) || (i + 1 < count && values[i + 1] - values[i] < near);
    return type == TYPE_NUMBER && crowded ? number_exact(buffer, values[i])
                                          : value_label((Value){type, values[i], NULL}, buffer);
}

/* Labels the distinct values in order: a few at a time, so that their waits for memory overlap. */
static bool label_values(Context *ctx, Column *factor, ColumnType type, const double *values, size_t count) {
    enum { AT_ONCE = 32 };
    mem_auto int32_t *new_codes = mem_new(ctx, int32_t, count);
    for (size_t first = 0; new_codes && first < count; first += AT_ONCE) {
        NumberText buffers[AT_ONCE];
        const char *labels[AT_ONCE];
        size_t batch = MIN(count - first, AT_ONCE);
        for (size_t k = 0; k < batch; k++) {
            labels[k] = label_at(type, values, count, first + k, &buffers[k]);
            levels_expect(factor->levels, labels[k], strlen(labels[k]));
        }
        for (size_t k = 0; k < batch; k++)
            if ((new_codes[first + k] = levels_add(ctx, factor->levels, labels[k])) == NO_LEVEL)
                return false;
    }
    if (new_codes && (size_t)factor->levels->count < count) /* fractions of one day */
        for (size_t row = 0; row < factor->length; row++)
            if (factor->codes[row] != NO_LEVEL)
                factor->codes[row] = new_codes[factor->codes[row]];
    return new_codes;
}

Column *factor_of(Context *ctx, const Column *column) {
    if (column->type == TYPE_FACTOR) {
        Column *factor = column->mixed ? column_view(ctx, column) : column_ref(column);
        if (factor && column->mixed)
            factor->mixed = false;
        return factor;
    }
    g_autoptr(Column) factor = column_new(ctx, TYPE_FACTOR, column->length);
    size_t count;
    mem_auto double *values =
        factor ? sort_distinct(ctx, column->numbers, column->length, factor->codes, &count) : NULL;
    return values && label_values(ctx, factor, column->type, values, count) ? g_steal_pointer(&factor) : NULL;
}

typedef struct {
    const int32_t *from, *new_codes;
    int32_t *to;
} Recode;

static void recode_range(void *data, Range range) {
    Recode recode = *(Recode *)data;
    for (size_t row = range.start; row < range.end; row++)
        recode.to[row] = recode.from[row] == NO_LEVEL ? NO_LEVEL : recode.new_codes[recode.from[row]];
}

/* Takes over the reference; NULL passes through. */
static Column *with_levels(Column *factor, const Levels *levels) {
    if (factor) {
        levels_unref(factor->levels);
        factor->levels = levels_ref(levels);
    }
    return factor;
}

Column *factor_recode(Context *ctx, const Column *factor, const Levels *levels, const int32_t *new_codes) {
    int32_t same = 0;
    while (same < factor->levels->count && new_codes[same] == same)
        same++;
    if (same == factor->levels->count)
        return with_levels(column_view(ctx, factor), levels);
    g_autoptr(Column) recoded = with_levels(column_new_like(ctx, factor, factor->length), levels);
    return recoded && parallel_rows(ctx, factor->length, 0.5, recode_range,
                                    &(Recode){factor->codes, new_codes, recoded->codes})
               ? g_steal_pointer(&recoded)
               : NULL;
}

Column *factor_relevel(Context *ctx, const Column *factor, const Levels *levels) {
    if (levels_begin_with(levels, factor->levels))
        return with_levels(column_view(ctx, factor), levels);
    mem_auto int32_t *new_codes = mem_new(ctx, int32_t, (size_t)factor->levels->count);
    if (!new_codes)
        return NULL;
    for (int32_t code = 0; code < factor->levels->count; code++)
        new_codes[code] = levels_find(levels, levels_text(factor->levels, code));
    return factor_recode(ctx, factor, levels, new_codes);
}

Column *factor_sort_levels(Context *ctx, const Column *factor) {
    mem_auto int32_t *new_codes = mem_new(ctx, int32_t, (size_t)factor->levels->count);
    g_autoptr(Levels) levels = new_codes ? levels_sorted(ctx, factor->levels, new_codes) : NULL;
    return levels ? factor_recode(ctx, factor, levels, new_codes) : NULL;
}

Column *factor_settle_levels(Context *ctx, const Column *merged, const Column *base) {
    const Levels *levels = base ? base->levels : NULL;
    bool natural =
        merged && merged->levels && levels && !base->ordered && merged->levels->count > levels->count;
    for (int32_t code = natural ? MAX(levels->sorted, 1) : 0; natural && code < levels->count; code++)
        natural = text_compare_natural(levels_text(levels, code - 1), levels_text(levels, code)) < 0;
    return natural ? factor_sort_levels(ctx, merged) : column_ref(merged);
}

size_t *factor_counts(Context *ctx, const Column *factor) {
    size_t *counts = mem_new0(ctx, size_t, (size_t)factor->levels->count);
    for (size_t row = 0; counts && row < factor->length; row++)
        if (factor->codes[row] != NO_LEVEL)
            counts[factor->codes[row]]++;
    return counts;
}

bool factor_is_sparse(const Column *factor) {
    enum { LEVELS_FOR_A_ROW = 16, SPARE_LEVELS = 256 };
    return (size_t)factor->levels->count > LEVELS_FOR_A_ROW * factor->length + SPARE_LEVELS;
}

/* Sorts the rows' codes, and so never goes through the levels. */
static Column *drop_most_levels(Context *ctx, const Column *factor) {
    g_autoptr(Levels) levels = levels_new();
    g_autoptr(Column) made = with_levels(column_new_like(ctx, factor, factor->length), levels);
    mem_auto double *codes = made ? mem_new(ctx, double, factor->length) : NULL;
    for (size_t row = 0; codes && row < factor->length; row++)
        codes[row] = factor->codes[row] == NO_LEVEL ? NAN : (double)factor->codes[row];
    size_t count;
    mem_auto double *used = codes ? sort_distinct(ctx, codes, factor->length, made->codes, &count) : NULL;
    for (size_t i = 0; used && i < count; i++)
        if (levels_add(ctx, levels, levels_text(factor->levels, (int32_t)used[i])) == NO_LEVEL)
            return NULL;
    return used ? g_steal_pointer(&made) : NULL;
}

Column *factor_drop_unused(Context *ctx, const Column *factor) {
    if (factor_is_sparse(factor))
        return drop_most_levels(ctx, factor);
    int32_t count = factor->levels->count;
    mem_auto int32_t *new_codes = mem_new0(ctx, int32_t, (size_t)count);
    if (!new_codes)
        return NULL;
    int32_t seen = 0;
    for (size_t row = 0; row < factor->length && seen < count; row++)
        if (factor->codes[row] != NO_LEVEL && !new_codes[factor->codes[row]]) {
            new_codes[factor->codes[row]] = 1;
            seen++;
        }
    if (seen == count)
        return column_ref(factor);
    g_autoptr(Levels) levels = levels_new();
    for (int32_t code = 0; code < count; code++) {
        if (!new_codes[code])
            new_codes[code] = NO_LEVEL;
        else if ((new_codes[code] = levels_add(ctx, levels, levels_text(factor->levels, code))) == NO_LEVEL)
            return NULL;
    }
    return factor_recode(ctx, factor, levels, new_codes);
}
