#include "model/explain/steps.h"

static Setting setting_of(Explanation *out, const Predictor *predictor, const double *values, size_t count) {
    Column *column = column_keep(out->arena, column_of_numbers(out->ctx, values, count));
    if (column)
        column->type = predictor->column->type;
    return (Setting){predictor, column};
}

Setting steps_across(Explanation *out, const Predictor *predictor, double low, double high, size_t count) {
    double *values = arena_make(out->arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = i + 1 == count ? high : low + (high - low) * ((double)i / (double)(count - 1));
    return setting_of(out, predictor, values, count);
}

const char *steps_name(Explanation *out, const Predictor *predictor) {
    bool wrapped =
        predictor->input && text_equal(predictor->name, phrase(out, "factor(%s)", predictor->input));
    return wrapped ? predictor->input : predictor->name;
}

const char *steps_label(Explanation *out, Setting setting, size_t index) {
    Value value = column_value(setting.values, index);
    const char *name = setting.predictor->name;
    bool wrapped = g_str_has_prefix(name, "I(");
    if (setting.predictor->is_condition)
        return phrase(out, wrapped ? "%s = %s" : "(%s) = %s", name + wrapped,
                      value.number ? "true" : "false");
    return phrase(out, "%s = %s", steps_name(out, setting.predictor), value_label(value, &(NumberText){0}));
}

typedef struct {
    ArraySummary summary;
    double marks[3]; /* a low value, the middle and a high one: rising, round, and within the data */
    bool whole;
} Spread;

static double round_to(double value, double unit) {
    return unit < 1 ? round(value / unit) / round(1 / unit) : round(value / unit) * unit;
}

/* Round numbers near the 10th, 50th and 90th percentiles, which even steps through the rows find well enough.
 */
static bool spread_of(Explanation *out, const Predictor *predictor, Spread *spread) {
    enum { MOST_SAMPLED = 20011 };
    g_autoptr(Column) values = predictor_values(out->ctx, predictor);
    mem_auto double *sample = values ? mem_new(out->ctx, double, MIN(values->length, MOST_SAMPLED)) : NULL;
    if (!sample)
        return false;
    *spread = (Spread){array_summary(values->numbers, values->length), .whole = true};
    size_t count = 0, wanted = MIN(values->length, MOST_SAMPLED);
    for (size_t i = 0; i < wanted; i++) {
        double x = sample[count] = values->numbers[i * values->length / wanted];
        count += isfinite(x);
        spread->whole &= !(x != floor(x) && isfinite(x));
    }
    double *marks = spread->marks, low = spread->summary.low, high = spread->summary.high;
    if (count)
        quantiles_in_place(sample, count, (const double[]){0.1, 0.5, 0.9}, 3, marks);
    if (!(marks[0] < marks[1] && marks[1] < marks[2]))
        memcpy(marks,
               (double[]){low, marks[1] > low && marks[1] < high ? marks[1] : low / 2 + high / 2, high},
               3 * sizeof *marks);
    for (int i = 0; i < 3; i++) {
        double gap =
            fmin(i > 0 ? marks[i] - marks[i - 1] : INFINITY, i < 2 ? marks[i + 1] - marks[i] : INFINITY);
        double rounded = round_to(marks[i], fmax(pow(10, floor(log10(gap / 2))), spread->whole));
        marks[i] = rounded >= low && rounded <= high ? rounded : marks[i];
    }
    return true;
}

/* With NULL values for a number that has more than two. */
static Setting levels_of(Explanation *out, const Predictor *predictor) {
    const Column *values = predictor_is_factor(predictor)
                               ? predictor->typical
                               : predictor_distinct(out->ctx, out->arena, predictor, 2);
    return (Setting){predictor, values && values->length ? values : NULL};
}

bool steps_within(Explanation *out, const Predictor *predictor, Setting *setting) {
    Spread spread;
    *setting = levels_of(out, predictor);
    if (!setting->values && spread_of(out, predictor, &spread))
        *setting = setting_of(out, predictor, (const double[]){spread.marks[0], spread.marks[2]}, 2);
    return setting->values;
}

enum { PROBES = 8 };

/* Whether the design's rows change by equal amounts between these values, whatever functions lie behind them.
 * A value at which they cannot be worked out says no. */
static bool is_straight(const Margins *margins, Setting within, Setting probes) {
    size_t p = margins->combiner.model->design->matrix.columns;
    MarginalRows rows;
    if (!probes.values || !margins_rows(margins, within, probes, &rows))
        return !context_recover(margins->combiner.ctx);
    for (const double *first = rows.rows; first < rows.rows + rows.count * p; first += PROBES * p)
        for (size_t j = 0; j < p; j++) {
            double start = first[j], rise = first[(PROBES - 1) * p + j] - start;
            for (size_t i = 1; i + 1 < PROBES; i++)
                if (fabs(first[i * p + j] - start - rise * (double)i / (PROBES - 1)) >
                    1e-8 * fabs(rise) + 1e-13 * fabs(start))
                    return false;
        }
    return true;
}

static Setting geometric_probes(Explanation *out, const Predictor *predictor, double low, double high) {
    double values[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        values[i] = low * pow(high / low, (double)i / (PROBES - 1));
    return setting_of(out, predictor, values, PROBES);
}

/* One unit, unless that is far too small or too large a step for these data. */
static double natural_step(Spread spread) {
    double sd = spread.summary.sd;
    return sd >= 0.4 && sd < 20 ? 1 : fmax(pow(10, floor(log10(sd))), spread.whole);
}

bool steps_of(Explanation *out, const Margins *margins, const Predictor *predictor, Setting within,
              Steps *steps) {
    *steps = (Steps){BY_LEVELS, levels_of(out, predictor)};
    Spread spread;
    if (steps->setting.values || !spread_of(out, predictor, &spread))
        return steps->setting.values;
    double low = steps->low = spread.summary.low, high = steps->high = spread.summary.high;
    double centre = spread.summary.mean, next;
    if (is_straight(margins, within, steps_across(out, predictor, low, high, PROBES))) {
        double step = natural_step(spread);
        next = centre + step;
        steps->step = predictor->column->type == TYPE_DATE
                          ? phrase(out, "%s day%s later", NUMBER(step), step == 1 ? "" : "s")
                          : phrase(out, "%s unit%s higher", NUMBER(step), step == 1 ? "" : "s");
    } else if (low > 0 && is_straight(margins, within, geometric_probes(out, predictor, low, high))) {
        bool doubles = spread.marks[2] > 3 * spread.marks[0];
        next = centre * (doubles ? 2 : 1.1);
        steps->step = doubles ? "twice as high" : "10% higher";
    } else {
        steps->how = BY_CURVE;
        return (steps->setting = setting_of(out, predictor, spread.marks, 3)).values &&
               !out->ctx->error.message;
    }
    steps->how = BY_STEP;
    return (steps->setting = setting_of(out, predictor, (const double[]){centre, next}, 2)).values &&
           !out->ctx->error.message;
}
