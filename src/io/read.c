#include "io/read.h"

#include "io/delimited/delimited.h"
#include "io/statistical/statistical.h"
#include "io/xlsx/xlsx.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

ReadFormat read_format(const char *path) {
    static const struct {
        const char *extension;
        ReadFormat format;
    } known[] = {{".xlsx", FORMAT_XLSX}, {".xlsm", FORMAT_XLSX}, {".sav", FORMAT_SPSS},
                 {".zsav", FORMAT_SPSS}, {".dta", FORMAT_STATA}, {".sas7bdat", FORMAT_SAS}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (has_extension(path, known[i].extension))
            return known[i].format;
    return FORMAT_TEXT;
}

/* Offers the files in its folder that are a slip away, or that only add an extension. */
static void *refuse_absent(const Reading *reading, const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *shown_folder = g_filename_display_name(folder);
    g_autofree char *typed = g_filename_display_basename(path);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    if (!files)
        return refuse_null(reading->ctx, "there is no file %s, nor a folder `%s`; check the path",
                           reading->name, shown_folder);
    Suggestion near = {.typed = typed};
    for (const char *file; (file = g_dir_read_name(files));) {
        if (!g_utf8_validate(file, -1, NULL))
            continue;
        file = arena_text(reading->arena, file);
        if (g_str_has_prefix(file, typed) && file[strlen(typed)] == '.')
            near = (Suggestion){.typed = typed, .best = file};
        suggestion_offer(&near, file);
    }
    return refuse_null(reading->ctx, "there is no file %s%s", reading->name,
                       suggestion_text(&near, "; check its name and folder"));
}

static Table *read_open_file(Reading *reading, const char *path, int descriptor) {
    struct stat status = {0};
    fstat(descriptor, &status);
    if (S_ISDIR(status.st_mode))
        return refuse_null(reading->ctx, "%s is a folder; name a file in it", reading->name);
    if (isatty(descriptor))
        return refuse_null(reading->ctx, "%s is the terminal; pipe the data in, or type it with `input`",
                           reading->name);
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    ReadFormat format = read_format(path);
    if (format == FORMAT_XLSX)
        return xlsx_read(reading, descriptor, size);
    if (format != FORMAT_TEXT)
        return statistical_read(reading, path, descriptor, size, format);
    bool streamed = size == 0 || descriptor == STDIN_FILENO || has_extension(path, ".gz");
    g_auto(Text) text =
        streamed ? text_from_stream(reading, descriptor) : text_from_file(reading, descriptor, size);
    bool csv = has_extension(path, ".csv") || has_extension(path, ".csv.gz");
    return text.block ? delimited_read(reading, &text, !csv) : NULL;
}

Table *read_file(Reading *reading, const char *path) {
    if (text_equal(path, "-"))
        return read_open_file(reading, path, STDIN_FILENO);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return refuse_absent(reading, path);
    if (descriptor < 0)
        return refuse_null(reading->ctx, "cannot open %s: %s; check its name and permissions", reading->name,
                           g_strerror(errno));
    Table *table = read_open_file(reading, path, descriptor);
    close(descriptor);
    return table;
}

Table *read_text(Reading *reading, const char *text, size_t length) {
    g_auto(Text) copy = text_from_memory(reading, text, length);
    return copy.block ? delimited_read(reading, &copy, true) : NULL;
}
