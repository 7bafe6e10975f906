#include "kept_files.h"

#include "io/write_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DAY = 24 * 60 * 60, MOST_DAYS = 30, MOST_GIB_IN_ALL = 1, MOST_GIB_IN_A_RUN = 8, GIB = 1 << 30 };

typedef struct {
    char *path;
    time_t made;
    size_t bytes;
} KeptFile;

static char *kept_folder(void) {
    return g_build_filename(g_get_user_state_dir(), PACKAGE_NAME, "kept", NULL);
}

bool kept_files_add(Context *ctx, Input *input, const char *path, size_t *spent) {
    g_autofree char *folder = kept_folder();
    input->copy = g_build_filename(folder, input->name, NULL);
    struct stat file;
    if (stat(path, &file) != 0 || g_mkdir_with_parents(folder, 0700) != 0)
        return refuse(ctx, "no copy can be made in `%s` (%s)", folder, g_strerror(errno));
    if (*spent + (size_t)file.st_size > (size_t)MOST_GIB_IN_A_RUN * GIB)
        return refuse(ctx, "a run keeps at most %d GiB of such files", MOST_GIB_IN_A_RUN);
    *spent += (size_t)file.st_size;
    return copy_whole_file(ctx, path, input->copy);
}

static void clear_kept(void *kept) {
    g_free(((KeptFile *)kept)->path);
}

static int newest_first(const void *a, const void *b) {
    time_t left = ((const KeptFile *)a)->made, right = ((const KeptFile *)b)->made;
    return (left < right) - (left > right);
}

void kept_files_prune(const char *needed) {
    g_autofree char *folder = kept_folder();
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(KeptFile));
    g_array_set_clear_func(files, clear_kept);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat file;
        if (strstr(needed, name) || lstat(path, &file) != 0)
            continue;
        KeptFile kept = {g_steal_pointer(&path), file.st_mtime, (size_t)file.st_size};
        g_array_append_val(files, kept);
    }
    g_array_sort(files, newest_first);
    size_t bytes = 0;
    for (size_t i = 0; i < files->len; i++) {
        const KeptFile *kept = &g_array_index(files, KeptFile, i);
        double days = difftime(time(NULL), kept->made) / DAY;
        bytes += kept->bytes;
        if (days > MOST_DAYS || (days > 1 && bytes > (size_t)MOST_GIB_IN_ALL * GIB))
            unlink(kept->path);
    }
}
