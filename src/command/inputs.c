#include "command/inputs.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_HELD = 200, TAG_LENGTH = 8 };

typedef struct {
    char *path, *copy;
    size_t times;
    int depth;
} Diversion;

struct Inputs {
    GMutex lock;
    GPtrArray *all;
    GHashTable *unchanged; /* by `identity`: those that have not been written over */
    GArray *diversions;
    GArray *reads;
    GHashTable *latest_reads; /* by path: a position in `reads`, from 1 */
    Keeper keeper;
    void *keeper_data;
    size_t held;
};

char *input_whereabouts(const Input *input) {
    return input->held >= 0 ? g_strdup_printf("/dev/fd/%d", input->held)
                            : g_strdup(input->copy ? input->copy : input->path);
}

static void input_free(void *data) {
    Input *input = data;
    if (input->held >= 0)
        close(input->held);
    g_free(input->path);
    g_free(input->name);
    g_free(input->copy);
    g_free(input);
}

static void clear_diversion(void *diversion) {
    g_free(((Diversion *)diversion)->path);
    g_free(((Diversion *)diversion)->copy);
}

static void clear_read(void *read) {
    g_free(((FileRead *)read)->path);
    g_free(((FileRead *)read)->rooted);
}

Inputs *inputs_new(void) {
    Inputs *inputs = g_new0(Inputs, 1);
    g_mutex_init(&inputs->lock);
    inputs->all = g_ptr_array_new_with_free_func(input_free);
    inputs->unchanged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    inputs->latest_reads = g_hash_table_new(g_str_hash, g_str_equal);
    inputs->diversions = g_array_new(FALSE, FALSE, sizeof(Diversion));
    g_array_set_clear_func(inputs->diversions, clear_diversion);
    return inputs;
}

void inputs_free(Inputs *inputs) {
    g_clear_pointer(&inputs->reads, g_array_unref);
    g_array_unref(inputs->diversions);
    g_hash_table_unref(inputs->latest_reads);
    g_hash_table_unref(inputs->unchanged);
    g_ptr_array_unref(inputs->all);
    g_mutex_clear(&inputs->lock);
    g_free(inputs);
}

void inputs_set_keeper(Inputs *inputs, Keeper keeper, void *data) {
    inputs->keeper = keeper;
    inputs->keeper_data = data;
}

void inputs_divert(Inputs *inputs, const char *path, const char *copy, size_t times, int depth) {
    Diversion diversion = {g_canonicalize_filename(path, NULL), g_canonicalize_filename(copy, NULL), times,
                           depth};
    g_array_append_val(inputs->diversions, diversion);
}

void inputs_end_diversions(Inputs *inputs) {
    g_array_set_size(inputs->diversions, 0);
}

/* Uses up one read of the first diversion of `path` at that depth, and returns where it leads; or `path`. */
static const char *follow(Inputs *inputs, const char *path, int depth) {
    for (size_t i = 0; i < inputs->diversions->len; i++) {
        Diversion *diversion = &g_array_index(inputs->diversions, Diversion, i);
        if (diversion->times > 0 && diversion->depth == depth && text_equal(diversion->path, path)) {
            diversion->times--;
            return diversion->copy;
        }
    }
    return path;
}

/* The same under every name of a file, until it is changed. NULL unless it is an ordinary file. */
static char *identity(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    return g_strdup_printf("%ju %ju %jd %jd.%ld", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                           (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

/* A copy that is read in another file's place has its name already. */
static Input *input_at(Inputs *inputs, const char *path, bool is_copy) {
    g_autofree char *key = identity(path);
    Input *input = key ? g_hash_table_lookup(inputs->unchanged, key) : NULL;
    if (input || !key)
        return input;
    g_autofree char *name = g_path_get_basename(path);
    bool tagged = is_copy && strspn(name, "0123456789abcdef") == TAG_LENGTH && name[TAG_LENGTH] == '-';
    input = g_new(Input, 1);
    *input = (Input){g_canonicalize_filename(path, NULL),
                     tagged ? g_strdup(name) : g_strdup_printf("%0*x-%s", TAG_LENGTH, g_random_int(), name),
                     .held = -1};
    g_ptr_array_add(inputs->all, input);
    g_hash_table_insert(inputs->unchanged, g_steal_pointer(&key), input);
    return input;
}

static void note_read(Inputs *inputs, const char *path, const char *written, Input *input, bool diverted) {
    if (!inputs->reads) {
        inputs->reads = g_array_new(FALSE, FALSE, sizeof(FileRead));
        g_array_set_clear_func(inputs->reads, clear_read);
    }
    size_t latest = GPOINTER_TO_SIZE(g_hash_table_lookup(inputs->latest_reads, path));
    if (latest && g_array_index(inputs->reads, FileRead, latest - 1).input == input) {
        g_array_index(inputs->reads, FileRead, latest - 1).times++;
        return;
    }
    bool rooted = g_path_is_absolute(written) || g_str_has_prefix(written, "~/");
    FileRead read = {g_strdup(path), rooted ? g_strdup(written) : NULL, input, 1, diverted};
    g_array_append_val(inputs->reads, read);
    g_hash_table_insert(inputs->latest_reads, read.path, GSIZE_TO_POINTER(inputs->reads->len));
}

/* A replay runs the inner scripts again, with their diversions; so the read is noted as they leave it. */
char *inputs_read(Inputs *inputs, const char *path, const char *written, int depth) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&inputs->lock);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    const char *asked = absolute;
    for (; depth > 0; depth--)
        asked = follow(inputs, asked, depth);
    const char *found = follow(inputs, asked, 0);
    Input *input = input_at(inputs, found == absolute ? path : found, found != absolute);
    if (input)
        note_read(inputs, asked, asked == absolute ? written : "", input, found != asked);
    return found == absolute ? NULL : g_strdup(found);
}

bool inputs_keep(Context *ctx, Inputs *inputs, const char *path) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&inputs->lock);
    g_autofree char *key = identity(path);
    Input *input = key ? g_hash_table_lookup(inputs->unchanged, key) : NULL;
    if (!input)
        return true;
    if (!inputs->keeper)
        input->copy = g_strdup(input->name);
    bool copied = inputs->keeper && inputs->keeper(ctx, inputs->keeper_data, input, path);
    if (ctx->error.fatal) {
        g_clear_pointer(&input->copy, g_free);
        return false;
    }
    g_hash_table_remove(inputs->unchanged, key);
    if (!copied && inputs->held++ < MOST_HELD)
        input->held = open(path, O_RDONLY | O_CLOEXEC);
    return copied || !inputs->keeper;
}

GArray *inputs_take_reads(Inputs *inputs) {
    g_hash_table_remove_all(inputs->latest_reads);
    return g_steal_pointer(&inputs->reads);
}
