#include "io/delimited/delimited.h"

#include "io/delimited/body.h"
#include "io/delimited/pieces.h"

typedef struct {
    Reading *reading;
    const Text *text;
    Layout layout;
    Body *body;
    Draft *drafts;
    Oddities oddities;
} Job;

/* Reads with the decimal mark that the first rows show. Values that speak against it can only be among the
 * spellings, so it is easy to see whether they might outnumber it; only then is every value counted.
 * Returns the mark, or 0 with an error. */
static char read_finding_mark(Job *job) {
    Context *ctx = job->reading->ctx;
    const Layout *layout = &job->layout;
    MarkTally sample = {0};
    for (size_t row = 0; row < layout->sample_count; row++)
        for (size_t i = 0; i < layout->sample[row].count; i++)
            mark_tally_add(&sample, layout->sample[row].cells[i]);
    bool comma = sample.comma > sample.point;
    MarkTally tally = {0};
    if (!body_read(job->body, job->drafts, comma ? ',' : '.', &job->oddities) ||
        !drafts_tally_marks(ctx, job->drafts, layout->width, &tally))
        return 0;
    bool settled = comma ? sample.comma > tally.point
                         : sample.point > tally.comma || (!tally.comma && !tally.unclear.length);
    if (settled)
        return mark_tally_verdict(job->reading, &(MarkTally){.comma = comma});
    for (Draft *draft = job->drafts; draft < job->drafts + layout->width; draft++)
        if (!draft->cells)
            g_clear_pointer(&draft->column, column_unref);
    tally = (MarkTally){0};
    if (!body_read(job->body, job->drafts, 0, &job->oddities) ||
        !drafts_tally_marks(ctx, job->drafts, layout->width, &tally))
        return 0;
    return mark_tally_verdict(job->reading, &tally);
}

/* Gives the drafts their names, once it is known whether the rows start with names of their own. */
static bool fit_header(const Job *job) {
    Reading *reading = job->reading;
    const Layout *layout = &job->layout;
    Oddities odd = job->oddities;
    bool row_names = odd.first_long && layout->width > layout->names.count &&
                     odd.one_longer == job->drafts[0].column->length;
    if (odd.first_long && !row_names)
        return refuse(reading->ctx,
                      "line %zu of %s has more values than the %zu column%s; put quotes round a value that "
                      "holds the separator, or check sep= and skip=",
                      text_line(reading, job->text, odd.first_long), reading->name, layout->names.count,
                      text_plural(layout->names.count));
    for (size_t i = 0; i < layout->names.count; i++)
        job->drafts[i + row_names].name = layout->names.cells[i];
    if (odd.blank)
        reading_guess(reading, "%zu blank row%s dropped", odd.blank, text_plural(odd.blank));
    if (odd.short_count)
        reading_warn(reading, "ragged_rows",
                     "%zu row%s too few fields, and %s filled with missing values; %s on line %zu.",
                     odd.short_count, odd.short_count == 1 ? " has" : "s have",
                     odd.short_count == 1 ? "was" : "were", odd.short_count == 1 ? "it is" : "the first is",
                     text_line(reading, job->text, odd.first_short));
    return true;
}

static Table *read_body(Job *job) {
    Reading *reading = job->reading;
    const Layout *layout = &job->layout;
    Missing missing = missing_of(reading);
    if (!(job->body = body_new(reading, job->text, layout, &missing)) ||
        !(job->drafts = drafts_new(reading, layout->width)))
        return NULL;
    char mark = (char)(reading->options.decimal   ? reading->options.decimal
                       : layout->separator == ',' ? '.'
                                                  : 0);
    bool read =
        mark ? body_read(job->body, job->drafts, mark, &job->oddities) : (mark = read_finding_mark(job)) != 0;
    if (!read || !fit_header(job) || !drafts_settle(reading->ctx, job->drafts, layout->width, &missing, mark))
        return NULL;
    return header_make_table(reading, job->drafts, layout->width, job->drafts[0].column->length);
}

/* A wrong encoding or an open quote upsets all that follows, so it is the fault to report. So is whatever
 * stops the search for one, as the first error may then be a mere symptom. */
static void blame_root_cause(const Job *job) {
    Error *error = &job->reading->ctx->error, first = *error;
    const Text *text = job->text;
    *error = (Error){0};
    if (text_check(job->reading, text, text->end) &&
        (!job->layout.start || pieces_check_quotes(job->reading, text, &job->layout, text->end)))
        *error = first;
    else
        error_clear(&first);
}

Table *delimited_read(Reading *reading, const Text *text, bool spaces_may_separate) {
    Job job = {reading, text};
    bool laid_out = layout_find(reading, text, spaces_may_separate, &job.layout);
    bool head_sound = laid_out && text_check(reading, text, job.layout.body) &&
                      pieces_check_quotes(reading, text, &job.layout, job.layout.body);
    Table *table = head_sound ? read_body(&job) : NULL;
    if (!table && !reading->ctx->error.fatal)
        blame_root_cause(&job);
    if (table && table->count == 1 && strchr(table_name(table, 0), '|') && !reading->options.separator)
        reading_note(reading, "There is only one column; if `|` is the separator, add sep=\"|\".");
    return table;
}
