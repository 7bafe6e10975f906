#include "io/statistical/stream.h"

static int open_stream(const char *path, void *file) {
    return (*(FILE **)file = fopen(path, "rbe")) ? 0 : -1;
}

static int close_stream(void *data) {
    FILE **file = data;
    int status = *file ? fclose(*file) : 0;
    *file = NULL;
    return status;
}

static readstat_off_t seek_stream(readstat_off_t offset, readstat_io_flags_t from, void *data) {
    FILE *file = *(FILE **)data;
    int whence = from == READSTAT_SEEK_SET ? SEEK_SET : from == READSTAT_SEEK_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(file, offset, whence) == 0 ? ftello(file) : -1;
}

static ssize_t read_stream(void *bytes, size_t count, void *data) {
    FILE *file = *(FILE **)data;
    size_t got = fread(bytes, 1, count, file);
    return got < count && ferror(file) ? -1 : (ssize_t)got;
}

static readstat_error_t skip_update(long size, readstat_progress_handler handler, void *user, void *file) {
    (void)size, (void)handler, (void)user, (void)file;
    return READSTAT_OK;
}

void stream_attach(readstat_parser_t *parser, FILE **file) {
    readstat_set_open_handler(parser, open_stream);
    readstat_set_close_handler(parser, close_stream);
    readstat_set_seek_handler(parser, seek_stream);
    readstat_set_read_handler(parser, read_stream);
    readstat_set_update_handler(parser, skip_update);
    readstat_set_io_ctx(parser, file);
}
