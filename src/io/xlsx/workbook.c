#include "io/xlsx/workbook.h"

#include <stdlib.h>

enum { MOST_SHEETS = 100000, MOST_STYLES = 1 << 20, MOST_FORMATS = 1 << 16 };

typedef struct {
    const Package *package;
    Workbook *workbook;
    NameList names, ids;
} SheetList;

static bool is_true(const char **attributes, const char *name) {
    const char *value = xml_attribute(attributes, name);
    return value && (text_equal(value, "1") || text_equal(value, "true"));
}

static bool list_sheet(void *data, const char *element, const char **attributes) {
    SheetList *list = data;
    const Reading *reading = list->package->reading;
    list->workbook->from_1904 |= text_equal(element, "workbookPr") && is_true(attributes, "date1904");
    const char *name = xml_attribute(attributes, "name");
    const char *id = xml_attribute(attributes, "id");
    if (text_equal(element, "sheet") && name && id) {
        name_list_add(reading, &list->names, arena_text(reading->arena, name));
        name_list_add(reading, &list->ids, arena_text(reading->arena, id));
    }
    return list->names.count < MOST_SHEETS ||
           package_refuse_damage(list->package, "it has far too many sheets");
}

/* SIZE_MAX, with an error, if there is no such sheet. */
static size_t choose_sheet(Reading *reading, NameList names) {
    Value wanted = reading->options.sheet;
    if (!wanted.text && wanted.number == 0) {
        if (names.count > 1)
            reading_note(reading, "This is the sheet `%s`; with sheet= there %s also %s.", names.names[0],
                         names.count == 2 ? "is" : "are",
                         name_list_text(reading, (NameList){names.names + 1, names.count - 1}));
        return 0;
    }
    if (!wanted.text && wanted.number >= 1 && wanted.number <= (double)names.count &&
        wanted.number == floor(wanted.number))
        return (size_t)wanted.number - 1;
    NumberText buffer;
    Suggestion near = {.typed = value_label(wanted, &buffer)};
    for (size_t i = 0; i < names.count; i++) {
        if (text_equal(names.names[i], near.typed))
            return i;
        suggestion_offer(&near, names.names[i]);
    }
    refuse(reading->ctx, "%s has no sheet `%s`; it has %s%s", reading->name, near.typed,
           name_list_text(reading, names), wanted.text ? suggestion_text(&near, "") : "");
    return SIZE_MAX;
}

/* By ECMA-376, part 1, 18.8.30; those above 22 are the dates of East Asia and Thailand. */
static bool is_built_in_date(size_t id) {
    return (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || id == 36 ||
           (id >= 50 && id <= 58) || (id >= 71 && id <= 74) || id == 77 || id == 81;
}

/* An m is a month unless there are hours or seconds. */
static bool shows_date(const char *format) {
    bool month = false;
    bool time = false;
    for (const char *at = format; *at && *at != ';'; at++) {
        char letter = g_ascii_tolower(*at);
        if (letter == 'd' || letter == 'y')
            return true;
        month |= letter == 'm';
        time |= letter == 'h' || letter == 's' ||
                (letter == '[' && at[1] && strchr("hHmMsS", at[1]) &&
                 strspn(at + 1, "hHmMsS") == strcspn(at + 1, "]"));
        if (letter == '"' || letter == '[')
            at = strchr(at + 1, letter == '"' ? '"' : ']');
        else if (strchr("\\_*", letter) && at[1])
            at++;
        if (!at)
            break;
    }
    return month && !time;
}

typedef struct {
    const Package *package;
    Workbook *workbook;
    bool *date_formats; /* by id */
    bool in_formats, in_cell_styles;
} StyleList;

static bool start_style(void *data, const char *element, const char **attributes) {
    StyleList *list = data;
    Workbook *workbook = list->workbook;
    list->in_formats |= text_equal(element, "numFmts");
    list->in_cell_styles |= text_equal(element, "cellXfs");
    const char *id_text = xml_attribute(attributes, "numFmtId");
    size_t id = id_text ? strtoul(id_text, NULL, 10) : 0;
    const char *format = xml_attribute(attributes, "formatCode");
    if (list->in_formats && format && id < MOST_FORMATS)
        list->date_formats[id] = shows_date(format);
    if (list->in_cell_styles && text_equal(element, "xf"))
        *arena_push(list->package->reading->arena, workbook->styles, workbook->style_count) =
            (CellStyle){id < MOST_FORMATS && list->date_formats[id], is_true(attributes, "quotePrefix")};
    return workbook->style_count < MOST_STYLES ||
           package_refuse_damage(list->package, "it has far too many styles");
}

static bool end_style(void *data, const char *element, const char *text, size_t length) {
    (void)text, (void)length;
    StyleList *list = data;
    list->in_formats &= !text_equal(element, "numFmts");
    list->in_cell_styles &= !text_equal(element, "cellXfs");
    return true;
}

static bool read_styles(const Package *package, const char *part, Workbook *workbook) {
    g_autofree bool *date_formats = g_new(bool, MOST_FORMATS);
    for (size_t id = 0; id < MOST_FORMATS; id++)
        date_formats[id] = is_built_in_date(id);
    return package_parse(package, part, (XmlHandlers){start_style, end_style},
                         &(StyleList){package, workbook, date_formats});
}

bool workbook_open(const Package *package, Workbook *workbook) {
    *workbook = (Workbook){0};
    Links links;
    if (!package_links(package, "", &links))
        return false;
    const char *part = links_find(links, NULL, "officeDocument");
    SheetList sheets = {package, workbook};
    if (part && (!package_parse(package, part, (XmlHandlers){list_sheet}, &sheets) ||
                 !package_links(package, part, &links)))
        return false;
    if (sheets.names.count == 0)
        return package_refuse_damage(package, "it has no sheets");
    size_t sheet = choose_sheet(package->reading, sheets.names);
    if (sheet == SIZE_MAX)
        return false;
    workbook->sheet_name = sheets.names.names[sheet];
    workbook->strings_part = links_find(links, NULL, "sharedStrings");
    if (!(workbook->sheet_part = links_find(links, sheets.ids.names[sheet], NULL)))
        return package_refuse_damage(package, "the sheet is missing");
    const char *styles = links_find(links, NULL, "styles");
    return !styles || read_styles(package, styles, workbook);
}
