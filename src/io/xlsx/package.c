#include "io/xlsx/package.h"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>
#include <unistd.h>

enum { CHUNK = 64 << 10, LONGEST_TEXT = 1 << 20, DEEPEST = 256, MOST_LINKS = 100000 };

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(XML_Parser, XML_ParserFree, NULL)

bool package_refuse_damage(const Package *package, const char *detail) {
    return refuse(package->reading->ctx,
                  "%s is damaged or cut short (%s); get a fresh copy, or save it again as .xlsx",
                  package->reading->name, detail);
}

static bool refuse_other_kind(const Package *package) {
    char mark[2] = {0};
    if (pread(package->descriptor, mark, sizeof mark, 0) == sizeof mark && memcmp(mark, "PK", 2) == 0)
        return package_refuse_damage(package, "its list of contents is missing");
    return refuse(package->reading->ctx,
                  package->size == 0 ? "%s is empty; save it again"
                  : mark[0] == '\xd0'
                      ? "%s has a password, or is in Excel's old format; save it as .xlsx without a password"
                      : "%s is not a workbook; if it is text, name it .csv or .txt",
                  package->reading->name);
}

static bool open_part(const Package *package, Archive *archive, const char *part) {
    archive_read_support_format_zip_seekable(archive);
    if (lseek(package->descriptor, 0, SEEK_SET) != 0 ||
        archive_read_open_fd(archive, package->descriptor, CHUNK) != ARCHIVE_OK)
        return refuse_other_kind(package);
    struct archive_entry *entry;
    for (int status;
         (status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN;) {
        const char *name = archive_entry_pathname(entry);
        if (name && g_ascii_strcasecmp(name, part) == 0)
            return reading_may_unpack(package->reading, package->size, (size_t)archive_entry_size(entry));
    }
    return package_refuse_damage(package, arena_printf(package->reading->arena, "it has no %s", part));
}

typedef struct {
    const Package *package;
    XML_Parser parser;
    XmlHandlers handlers;
    void *data;
    GString *text;
    size_t depth;
    bool failed;
} Parse;

static const char *local_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (text_equal(local_name(attributes[0]), name))
            return attributes[1];
    return NULL;
}

static void stop(Parse *parse, const char *damage) {
    if (damage)
        package_refuse_damage(parse->package, damage);
    parse->failed = true;
    XML_StopParser(parse->parser, XML_FALSE);
}

static void on_start(void *data, const char *element, const char **attributes) {
    Parse *parse = data;
    g_string_truncate(parse->text, 0);
    if (++parse->depth > DEEPEST)
        stop(parse, "its XML is nested too deeply");
    else if (!parse->failed && !parse->handlers.start(parse->data, local_name(element), attributes))
        stop(parse, NULL);
}

static void on_end(void *data, const char *element) {
    Parse *parse = data;
    parse->depth--;
    if (!parse->failed && parse->handlers.end &&
        !parse->handlers.end(parse->data, local_name(element), parse->text->str, parse->text->len))
        stop(parse, NULL);
    g_string_truncate(parse->text, 0);
}

static void on_text(void *data, const char *text, int length) {
    Parse *parse = data;
    if (g_string_append_len(parse->text, text, length)->len > LONGEST_TEXT)
        stop(parse, "a text is far longer than a cell can hold");
}

/* The standard forbids them, and their entities could expand without end. */
static void on_doctype(void *data, const char *name, const char *system, const char *public, int internal) {
    (void)name, (void)system, (void)public, (void)internal;
    stop(data, "its XML has a document type");
}

bool package_parse(const Package *package, const char *part, XmlHandlers handlers, void *data) {
    g_autoptr(Archive) archive = archive_read_new();
    g_auto(XML_Parser) parser = XML_ParserCreate(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!open_part(package, archive, part))
        return false;
    Parse parse = {package, parser, handlers, data, text};
    XML_SetUserData(parser, &parse);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    for (size_t unpacked = 0;;) {
        void *buffer = XML_GetBuffer(parser, CHUNK);
        la_ssize_t got = buffer ? archive_read_data(archive, buffer, CHUNK) : -1;
        if (got < 0)
            return package_refuse_damage(
                package, arena_printf(package->reading->arena, "%s cannot be unpacked", part));
        if (!context_continue(package->reading->ctx) ||
            !reading_may_unpack(package->reading, package->size, unpacked += (size_t)got))
            return false;
        if (XML_ParseBuffer(parser, (int)got, got == 0) != XML_STATUS_OK)
            return package_refuse_damage(package,
                                         arena_printf(package->reading->arena, "%s is not sound XML", part));
        if (got == 0)
            return true;
    }
}

typedef struct {
    const Package *package;
    const char *folder;
    Links *links;
} LinkList;

static bool add_link(void *data, const char *element, const char **attributes) {
    const LinkList *list = data;
    Arena *arena = list->package->reading->arena;
    const char *id = xml_attribute(attributes, "Id");
    const char *type = xml_attribute(attributes, "Type");
    const char *target = xml_attribute(attributes, "Target");
    if (!text_equal(element, "Relationship") || !id || !type || !target)
        return true;
    g_autofree char *path = g_canonicalize_filename(target, list->folder);
    const char *last_word = strrchr(type, '/');
    *arena_push(arena, list->links->at, list->links->count) =
        (Link){arena_text(arena, id), arena_text(arena, last_word ? last_word + 1 : type),
               arena_text(arena, path + 1)};
    return list->links->count < MOST_LINKS ||
           package_refuse_damage(list->package, "it has far too many parts");
}

bool package_links(const Package *package, const char *part, Links *links) {
    Arena *arena = package->reading->arena;
    const char *slash = strrchr(part, '/');
    const char *file = slash ? slash + 1 : part;
    const char *folder = arena_printf(arena, "/%.*s", (int)(file - part), part);
    *links = (Links){0};
    return package_parse(package, arena_printf(arena, "%s_rels/%s.rels", folder + 1, file),
                         (XmlHandlers){add_link}, &(LinkList){package, folder, links});
}

const char *links_find(Links links, const char *id, const char *type) {
    for (size_t i = 0; i < links.count; i++)
        if (id ? text_equal(links.at[i].id, id) : text_equal(links.at[i].type, type))
            return links.at[i].part;
    return NULL;
}
