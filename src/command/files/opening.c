#include "command/files/opening.h"

const Option opening_options[] = {
    {"sheet", OPTION_EXPRESSION, .summary = "a workbook's sheet, by name or by number"},
    {"encoding", OPTION_TEXT, .summary = "of text that is not UTF-8, such as \"windows-1252\""},
    {"sep", OPTION_TEXT, .summary = "what stands between fields: one character, tab or space"},
    {"decimal", OPTION_TEXT, .summary = "the decimal mark, \".\" or \",\""},
    {"header", OPTION_FLAG, "whether there is a row of names", .fallback = 1},
    {"skip", OPTION_WHOLE, .summary = "lines to drop from the top"},
    {"na", OPTION_EXPRESSION, .summary = "what stands for a missing value"},
    {"labels", OPTION_NAME, .summary = "the column that names the rows"},
    {0},
};

static bool read_separator(const Call *call, char *separator) {
    static const struct {
        const char *word;
        char separator;
    } words[] = {{"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}, {"comma", ','}, {"semicolon", ';'}};
    const char *text = option_text(call, "sep");
    if (!text)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (text_equal(text, words[i].word))
            return (*separator = words[i].separator);
    *separator = text[0];
    return (strlen(text) == 1 && !strchr("\"\r\n", *separator)) ||
           refuse_at(call->ctx, option_span(call, "sep"),
                     "`%s` cannot be the separator; give one ASCII character, as in sep=\";\", or sep=tab or "
                     "sep=space",
                     text);
}

static bool read_decimal(const Call *call, char *decimal) {
    const char *text = option_text(call, "decimal");
    *decimal = (char)(text ? text[0] : 0);
    return !text || text_equal(text, ".") || text_equal(text, ",") ||
           refuse_at(call->ctx, option_span(call, "decimal"),
                     "`%s` cannot be the decimal mark; give decimal=\".\" or decimal=\",\"", text);
}

static bool read_sheet(const Call *call, Value *sheet) {
    if (!option_given(call, "sheet"))
        return true;
    const Column *list = eval_list(&call->scope, option_node(call, "sheet"));
    if (!list)
        return false;
    *sheet = list->length == 1 ? column_value(list, 0) : value_text(NULL);
    return sheet->text || sheet->number >= 1 ||
           refuse_at(call->ctx, option_span(call, "sheet"), "`sheet` is one name, or a number from 1");
}

bool opening_start(const Call *call, const char *name, Reading *reading) {
    *reading = (Reading){call->ctx, call->arena, name};
    ReadOptions *options = &reading->options;
    if (option_given(call, "header"))
        options->header = option_flag(call, "header") ? HEADER_PRESENT : HEADER_ABSENT;
    options->skip = (size_t)option_number(call, "skip");
    options->encoding = option_text(call, "encoding");
    if (option_given(call, "na") && !(options->missing = eval_list(&call->scope, option_node(call, "na"))))
        return false;
    return read_separator(call, &options->separator) && read_decimal(call, &options->decimal) &&
           read_sheet(call, &options->sheet);
}

static Table *label_rows(const Call *call, const Table *table, const char *name) {
    g_autoptr(Table) plain = table_unlabel(call->ctx, table);
    size_t position = plain ? table_require(call->ctx, plain, name) : NO_COLUMN;
    if (position != NO_COLUMN)
        return table_label_by(call->ctx, plain, position);
    context_place(call->ctx, option_span(call, "labels"));
    return NULL;
}

static void pass_on_remarks(Result *result, const Reading *reading) {
    g_autofree char *guesses = text_list(reading->guesses, reading->guess_count, "", "and");
    if (reading->guess_count)
        result_note(result, "Read with %s.", guesses);
    for (const Remark *remark = reading->remarks; remark < reading->remarks + reading->remark_count; remark++)
        if (remark->warning)
            result_warn(result, remark->warning, "%s", remark->text);
        else
            result_note(result, "%s", remark->text);
}

bool opening_finish(Call *call, const Reading *reading, Table *table, const char *title) {
    if (!table_keep(call->arena, table))
        return false;
    if (reading)
        pass_on_remarks(call->result, reading);
    const char *labels = option_text(call, "labels");
    return call_give_table(call, labels ? label_rows(call, table, labels) : table_ref(table), title);
}
