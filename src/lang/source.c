#include "lang/source.h"

#include <errno.h>
#include <string.h>

static size_t count_lines(const char *from, const char *to) {
    size_t lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

bool source_check(Context *ctx, const char *name, const char *text, size_t length) {
    const char *bad;
    return g_utf8_validate_len(text, length, &bad) ||
           refuse(ctx, "line %zu of `%s` is not UTF-8 text; save the script in the UTF-8 encoding",
                  1 + count_lines(text, bad), name);
}

char *source_read(Context *ctx, const char *path) {
    g_autofree char *text = NULL;
    g_autofree char *name = g_filename_display_name(path);
    size_t length;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return refuse_null(ctx, "cannot read the script `%s`: %s; check its name and folder", name,
                           strerror(errno));
    if (!source_check(ctx, name, text, length))
        return NULL;
    return g_str_has_prefix(text, "\uFEFF") ? g_strdup(text + strlen("\uFEFF")) : g_steal_pointer(&text);
}

void source_locate(const Source *source, Error *error, Span otherwise, size_t line) {
    if (error->line_text)
        return;
    Span span = error->span.end ? error->span : otherwise;
    const char *at = source->text + span.start;
    const char *start = at;
    while (start > source->text && start[-1] != '\n')
        start--;
    size_t length = strcspn(start, "\r\n");
    error->file = g_strdup(source->name);
    error->line = line + count_lines(source->text + otherwise.start, at);
    error->line_text = g_strndup(start, length);
    error->in_line =
        (Span){MIN((size_t)(at - start), length), MIN((size_t)(source->text + span.end - start), length)};
}
