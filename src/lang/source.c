#include "lang/source.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_SCRIPT = 16000000 };

bool source_check(Context *ctx, const char *name, const char *text, size_t length) {
    const char *bad;
    return g_utf8_validate_len(text, length, &bad) ||
           refuse(ctx, "line %zu of `%s` is not UTF-8 text; save the script in the UTF-8 encoding",
                  1 + text_count_lines(text, (size_t)(bad - text)), name);
}

char *source_read(Context *ctx, const char *path) {
    g_autofree char *name = g_filename_display_name(path);
    g_autofree char *text = g_try_malloc(LONGEST_SCRIPT + 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    size_t length = file ? fread(text, 1, LONGEST_SCRIPT + 1, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (!file || failure)
        return refuse_null(ctx, "cannot read the script `%s`: %s; check its name and folder", name,
                           strerror(failure));
    if (length > LONGEST_SCRIPT)
        return refuse_null(ctx,
                           "the script `%s` is longer than %d MB, which is the most; keep data in a file of "
                           "their own, and `use` that",
                           name, LONGEST_SCRIPT / 1000000);
    text[length] = '\0';
    return source_check(ctx, name, text, length)
               ? g_strdup(text + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0))
               : NULL;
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
    error->line = line + text_count_lines(source->text + otherwise.start,
                                          span.start - MIN(span.start, otherwise.start));
    error->line_text = g_strndup(start, length);
    error->in_line =
        (Span){MIN((size_t)(at - start), length), MIN((size_t)(source->text + span.end - start), length)};
}
