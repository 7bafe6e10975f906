#include "io/write_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char OUTPUT_NOWHERE[] = "/dev/null";

struct OutputFile {
    char *path;      /* as the user gave it; NULL for nowhere */
    char *target;    /* after links */
    char *temporary; /* NULL unless it exists */
    int descriptor;
    bool replacing;
};

static bool refuse_writing(Context *ctx, const char *path, int cause) {
    g_autofree char *reason = g_utf8_strdown(g_strerror(cause), -1);
    if (cause == ENOENT || cause == ENOTDIR) {
        g_autofree char *folder = g_path_get_dirname(path);
        return refuse(ctx, "cannot write `%s`, as there is no folder `%s`; make it first, or choose another",
                      path, folder);
    }
    return refuse(ctx, "cannot write `%s`: %s; %s", path, reason,
                  cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? "make room, or choose another disk"
                                                                       : "choose another name or folder");
}

static bool may_replace(Context *ctx, const char *path, const struct stat *old, bool replace) {
    if (!S_ISREG(old->st_mode))
        return refuse(ctx, "`%s` is %s; choose another name", path,
                      S_ISDIR(old->st_mode) ? "a folder" : "not an ordinary file");
    if (!replace)
        return refuse(ctx, "`%s` exists; add the option `replace` to write over it, or choose another name",
                      path);
    return access(path, W_OK) == 0 || refuse_writing(ctx, path, errno);
}

static bool open_temporary(Context *ctx, OutputFile *file, const struct stat *old) {
    g_autofree char *folder = g_path_get_dirname(file->target);
    g_autofree char *temporary = g_build_filename(folder, ".quadrat-XXXXXX", NULL);
    file->descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);
    if (file->descriptor < 0)
        return refuse_writing(ctx, file->path, errno);
    file->temporary = g_steal_pointer(&temporary);
    if (old) {
        /* Rights meant for the old file's group must not pass to another. Some disks keep neither. */
        bool same_group = fchown(file->descriptor, (uid_t)-1, old->st_gid) == 0;
        fchmod(file->descriptor, old->st_mode & (same_group ? 0777 : 0707));
    }
    return true;
}

OutputFile *output_open(Context *ctx, const char *path, bool replace) {
    if (path == OUTPUT_NOWHERE)
        return g_memdup2(&(OutputFile){.descriptor = -1}, sizeof(OutputFile));
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !may_replace(ctx, path, &old, replace))
        return NULL;
    g_autoptr(OutputFile) file = g_new(OutputFile, 1);
    *file = (OutputFile){g_strdup(path), exists ? realpath(path, NULL) : g_strdup(path), NULL, -1, exists};
    if (!(file->target ? open_temporary(ctx, file, exists ? &old : NULL) : refuse_writing(ctx, path, errno)))
        return NULL;
    return g_steal_pointer(&file);
}

bool output_write(Context *ctx, OutputFile *file, const void *bytes, size_t length) {
    for (size_t done = 0; file->path && done < length;) {
        ssize_t written = write(file->descriptor, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return refuse_writing(ctx, file->path, errno);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool output_commit(Context *ctx, OutputFile *file) {
    if (!file->path)
        return true;
    /* The new bytes reach the disk before the old ones are given up. */
    if ((file->replacing && fsync(file->descriptor) != 0) || close(g_steal_fd(&file->descriptor)) != 0)
        return refuse_writing(ctx, file->path, errno);
    if (!context_continue(ctx))
        return false;
    if (rename(file->temporary, file->target) != 0)
        return refuse_writing(ctx, file->path, errno);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}

void output_free(OutputFile *file) {
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->target);
    g_free(file->path);
    g_free(file);
}

bool write_whole_file(Context *ctx, const char *path, bool replace, const void *bytes, size_t length) {
    g_autoptr(OutputFile) file = output_open(ctx, path, replace);
    return file && output_write(ctx, file, bytes, length) && output_commit(ctx, file);
}

static bool refuse_reading(Context *ctx, const char *path) {
    return refuse(ctx, "cannot read `%s` (%s)", path, g_strerror(errno));
}

static bool copy_bytes(Context *ctx, const char *from, int source, OutputFile *file) {
    enum { BYTES_AT_ONCE = 1 << 20 };
    g_autofree char *bytes = g_malloc(BYTES_AT_ONCE);
    struct stat status = {0};
    fstat(source, &status);
    ssize_t length;
    for (size_t done = 0; (length = read(source, bytes, BYTES_AT_ONCE)) > 0; done += (size_t)length)
        if (!context_progress(ctx, done, (size_t)status.st_size) ||
            !output_write(ctx, file, bytes, (size_t)length))
            return false;
    return length == 0 || refuse_reading(ctx, from);
}

bool copy_whole_file(Context *ctx, const char *from, const char *to) {
    g_autoptr(OutputFile) file = output_open(ctx, to, true);
    if (!file)
        return false;
    fchmod(file->descriptor, 0600);
    file->replacing = true;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return refuse_reading(ctx, from);
    bool copied = copy_bytes(ctx, from, source, file) && output_commit(ctx, file);
    close(source);
    if (copied)
        sync_whole_file(to);
    return copied;
}

static void sync_one(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

void sync_whole_file(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    sync_one(path);
    sync_one(folder);
}
