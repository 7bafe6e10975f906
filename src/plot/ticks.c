#include "plot/ticks.h"

#include "base/date.h"

#include <float.h>

/* Rounding error must not lose a tick that lies at the very end of a range. */
static const double SLACK = 1e-9;

double round_step(double size) {
    double power = pow(10, floor(log10(size)));
    double leading = size / power - SLACK;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

double round_multiple(double count, double step) {
    return (step < 1 && step > 1e-15 ? count / round(1 / step) : count * step) + 0.0;
}

void extent_divide(Extent range, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        double share = (double)i / (double)(count - 1);
        values[i] = CLAMP((1 - share) * range.low + share * range.high, range.low, range.high);
    }
}

Extent extent_spread(Extent range) {
    if (!(range.low <= range.high))
        return (Extent){0, 1};
    double size = MAX(fabs(range.low), fabs(range.high));
    if (range.high - range.low > MAX(1e-12 * size, 1e-305))
        return range;
    double margin = size > 1e-303 ? round_step(size / 10) : 1;
    return (Extent){MAX(range.low - margin, -DBL_MAX), MIN(range.high + margin, DBL_MAX)};
}

static void add_tick(Arena *arena, Ticks *ticks, double value, const char *label) {
    *arena_push(arena, ticks->at, ticks->count) = (Tick){value, arena_text(arena, label)};
}

/* All the ticks of an axis have the decimals of their step; extreme ones have an exponent. */
static const char *tick_label(NumberText *out, double value, double step) {
    if (value == 0 && (step >= 1e6 || step < 1e-5))
        return "0";
    if (step < 1e6 && step >= 1e-5)
        return number_fixed(out, value, number_decimals(step, 1));
    int digits = (int)(floor(log10(fabs(value)) + SLACK) - floor(log10(step) + SLACK)) + 1;
    char text[sizeof out->text];
    g_snprintf(text, sizeof text, "%.*e", MAX(digits - 1, 0), value);
    const char *exponent = strchr(text, 'e');
    g_snprintf(out->text, sizeof out->text, "%.*se%ld", (int)(exponent - text), text,
               strtol(exponent + 1, NULL, 10));
    return out->text;
}

static size_t count_multiples(Extent range, double step, double *first) {
    *first = ceil(range.low / step - SLACK);
    double count = floor(range.high / step + SLACK) - *first + 1;
    return count > 0 && count < 1e9 ? (size_t)count : 0;
}

Ticks ticks_every(Arena *arena, Extent range, double step) {
    Ticks ticks = {0};
    double first;
    for (size_t i = 0, count = count_multiples(range, step, &first); i < count; i++) {
        double value = round_multiple(first + (double)i, step);
        if (isfinite(value))
            add_tick(arena, &ticks, value, tick_label(&(NumberText){0}, value, step));
    }
    return ticks;
}

static double step_within(Extent range, size_t most, double least) {
    double step = round_step(fmax(extent_part(range, (double)most + 1), least));
    while (count_multiples(range, step, &(double){0}) > most && step < DBL_MAX / 5)
        step = next_round_step(step);
    return step;
}

/* Each of the `leading` digits in every `stride`-th decade. */
static Ticks decade_ticks(Arena *arena, Extent range, const char *leading, int stride) {
    Ticks ticks = {0};
    int first = (int)floor(log10(range.low) / stride) * stride;
    for (int exponent = first; exponent <= log10(range.high) + SLACK; exponent += stride)
        for (const char *digit = leading; *digit; digit++) {
            double power = pow(10, exponent);
            double value = round_multiple(*digit - '0', power);
            if (value / range.low >= 1 - SLACK && value / range.high <= 1 + SLACK)
                add_tick(arena, &ticks, value, tick_label(&(NumberText){0}, value, power));
        }
    return ticks;
}

static Ticks log_ticks(Arena *arena, Extent range, size_t most) {
    if (range.high / range.low < 8)
        return ticks_every(arena, range, step_within(range, most, 0));
    Ticks ticks = decade_ticks(arena, range, "125", 1);
    if (ticks.count > most)
        ticks = decade_ticks(arena, range, "13", 1);
    for (int stride = 1; ticks.count > most; stride = (int)next_round_step(stride))
        ticks = decade_ticks(arena, range, "1", stride);
    return ticks;
}

/* The first day of every `stride`-th month, as 2024-03, or as 2024 if they are years apart. */
static Ticks month_ticks(Arena *arena, Extent range, Extent months, int stride) {
    Ticks ticks = {0};
    for (int month = (int)months.low / stride * stride; month <= months.high; month += stride) {
        double day = date_from_civil((CivilDate){month / 12, month % 12 + 1, 1});
        if (day >= range.low && day <= range.high)
            add_tick(arena, &ticks, day,
                     arena_slice(arena, date_text(&(NumberText){0}, day), stride >= 12 ? 4 : 7));
    }
    return ticks;
}

static Ticks date_ticks(Arena *arena, Extent range, size_t most) {
    enum { A_MONDAY = 4 };
    static const int day_steps[] = {1, 2, 7, 14};
    static const int month_steps[] = {1, 2, 3, 6};
    CivilDate from, to;
    Ticks ticks = {0};
    if (!date_to_civil(range.low, &from) || !date_to_civil(range.high, &to))
        return ticks;
    for (size_t i = 0; i < G_N_ELEMENTS(day_steps); i++) {
        double first;
        size_t count =
            count_multiples((Extent){range.low - A_MONDAY, range.high - A_MONDAY}, day_steps[i], &first);
        if (count > most)
            continue;
        for (size_t k = 0; k < count; k++) {
            double day = (first + (double)k) * day_steps[i] + A_MONDAY;
            add_tick(arena, &ticks, day, date_text(&(NumberText){0}, day));
        }
        return ticks;
    }
    Extent months = {12 * from.year + from.month - 1, 12 * to.year + to.month - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(month_steps); i++)
        if ((months.high - months.low) / month_steps[i] <= (double)most)
            return month_ticks(arena, range, months, month_steps[i]);
    return month_ticks(arena, range, months,
                       12 * (int)step_within((Extent){from.year + 1, to.year}, most, 1));
}

Ticks ticks_within(Arena *arena, const Axis *axis, Extent range, size_t most) {
    most = MAX(most, 1);
    if (axis->scale == SCALE_LOG)
        return log_ticks(arena, range, most);
    if (axis->scale == SCALE_DATE)
        return date_ticks(arena, range, most);
    return ticks_every(arena, range, step_within(range, most, axis->whole));
}
