#include "profile.h"

#include "base/date.h"
#include "frame/factor.h"
#include "numeric/grouped.h"
#include "result/figure.h"

static void rank_level(Profile *profile, int32_t code, size_t count) {
    for (size_t place = COMMONEST; place-- > 0 && count > profile->commonest[place].count;) {
        if (place + 1 < COMMONEST)
            profile->commonest[place + 1] = profile->commonest[place];
        profile->commonest[place].code = code;
        profile->commonest[place].count = count;
    }
}

static bool count_levels(Context *ctx, const Column *column, Profile *profile) {
    mem_auto size_t *counts = factor_counts(ctx, column);
    if (!counts)
        return false;
    for (int32_t code = 0; code < column->levels->count; code++) {
        size_t count = counts[code];
        profile->present += count;
        profile->levels_used += count > 0;
        if (count > 0 && profile->bin_count < PROFILE_BINS)
            profile->bins[profile->bin_count++] = count;
        rank_level(profile, code, count);
    }
    if (profile->levels_used > PROFILE_BINS)
        profile->bin_count = 0;
    return true;
}

/* Sturges' rule; but whole numbers in a short range have a bin each, as shared bins would make false peaks.
 */
static void count_bins(const double *values, size_t count, Profile *profile) {
    Extent range = extent_of(values, count);
    double half_span = range.high / 2 - range.low / 2;
    bool whole = half_span < PROFILE_BINS / 2.0;
    for (size_t i = 0; whole && i < count; i++)
        whole = values[i] == floor(values[i]);
    size_t bins = !(half_span > 0) ? 1
                  : whole          ? (size_t)(2 * half_span) + 1
                                   : MIN((size_t)g_bit_storage(count) + 2, PROFILE_BINS);
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            double share = bins > 1 ? (values[i] / 2 - range.low / 2) / half_span : 0;
            profile->bins[MIN((size_t)(share * (double)bins), bins - 1)]++;
        }
    profile->bin_count = bins;
}

static bool measure_numbers(Context *ctx, const Column *column, Profile *profile) {
    static const double probabilities[QUARTILES] = {0, 0.25, 0.5, 0.75, 1};
    mem_auto double *values = mem_new(ctx, double, column->length);
    if (!values)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < column->length; row++)
        if (!isnan(column->numbers[row]))
            values[count++] = column->numbers[row];
    profile->present = count;
    if (count == 0 || !context_continue(ctx))
        return count == 0;
    ArraySummary summary = array_summary(values, count);
    profile->mean = summary.mean;
    profile->sd = summary.sd;
    count_bins(values, count, profile);
    quantiles_in_place(values, count, probabilities, QUARTILES, profile->quartiles);
    return true;
}

void *profile_column(Context *ctx, Arena *arena, const void *column) {
    Profile *profile = arena_make(arena, Profile, 1);
    profile->column = column;
    profile->known =
        (profile->column->type == TYPE_FACTOR ? count_levels : measure_numbers)(ctx, column, profile);
    return profile;
}

void profile_put_histogram(Page *page, const Profile *profile) {
    static const char *const fine[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {" ", "_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t steps = G_N_ELEMENTS(fine) - 1;
    size_t most = 1;
    for (size_t i = 0; i < profile->bin_count; i++)
        most = MAX(most, profile->bins[i]);
    for (size_t i = 0; i < profile->bin_count; i++) {
        page_spaces(page, i > 0 && profile->levels_used > 0 && profile->levels_used <= PROFILE_BINS / 2);
        page_repeat(page, STYLE_SERIES,
                    (page->ascii ? ascii : fine)[(profile->bins[i] * steps + most - 1) / most],
                    profile->bin_count <= PROFILE_BINS / 2 ? 2 : 1);
    }
}

static void put_pair(Page *page, const char *name, const char *value) {
    if (page->column + 3 + page_measure(page, name) + strlen(value) > page->width)
        page_end_line(page);
    page_printf(page, STYLE_FAINT, "  %s ", name);
    page_put(page, STYLE_PLAIN, value);
}

void profile_put_spread(Page *page, const Profile *profile, int digits) {
    static const char *const names[QUARTILES] = {"min", "q1", "median", "q3", "max"};
    const Column *column = profile->column;
    NumberText text;
    for (size_t i = 0; i < MIN(profile->levels_used, COMMONEST); i++)
        put_pair(page, levels_text(column->levels, profile->commonest[i].code),
                 number_label(&text, (double)profile->commonest[i].count));
    for (size_t i = 0; column->type != TYPE_FACTOR && profile->present > 0 && i < QUARTILES; i++)
        if (column->type == TYPE_NUMBER)
            put_pair(page, names[i], number_rounded(&text, profile->quartiles[i], digits));
        else if (i % 2 == 0)
            put_pair(page, names[i], date_text(&text, floor(profile->quartiles[i])));
}

void profile_put_totals(Page *page, const Profile *profile, int digits) {
    size_t missing = profile->column->length - profile->present;
    page_printf(page, missing ? STYLE_WARNING : STYLE_FAINT, "  %zu missing", missing);
    if (profile->column->type == TYPE_FACTOR)
        put_pair(page, "levels", NUMBER((double)profile->levels_used));
    if (profile->column->type == TYPE_NUMBER && profile->present > 0) {
        put_pair(page, "mean", ROUNDED(profile->mean, digits));
        put_pair(page, "sd", ROUNDED(profile->sd, digits));
    }
}
