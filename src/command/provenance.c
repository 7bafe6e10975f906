#include "command/provenance.h"

#include "command/workspace.h"
#include "frame/builder.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LARGEST_SUMMED_AT_ONCE = 1 << 20, MOST_SEEDS = 10 };

typedef struct {
    const char *name;
    const char *path; /* NULL if it is not an ordinary file */
    struct stat status;
    const char *checksum; /* or why there is none; NULL while it is put off */
} ReadFile;

struct Provenance {
    GMutex lock;
    Arena *arena;
    GTree *inputs; /* by name, then by state: the order does not depend on the threads */
    const char **seeds, **scalars;
    size_t seed_count, scalar_count;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int compare_states(const struct stat *a, const struct stat *b) {
    int order = COMPARE(a->st_mtim.tv_sec, b->st_mtim.tv_sec);
    order = order ? order : COMPARE(a->st_mtim.tv_nsec, b->st_mtim.tv_nsec);
    order = order ? order : COMPARE(a->st_size, b->st_size);
    return order ? order : COMPARE(a->st_ino, b->st_ino);
}

static int compare_inputs(const void *first, const void *second) {
    const ReadFile *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : compare_states(&a->status, &b->status);
}

Provenance *provenance_new(void) {
    Provenance *provenance = g_new(Provenance, 1);
    *provenance = (Provenance){.arena = arena_new(), .inputs = g_tree_new(compare_inputs)};
    g_mutex_init(&provenance->lock);
    return provenance;
}

void provenance_free(Provenance *provenance) {
    g_tree_unref(provenance->inputs);
    arena_free(provenance->arena);
    g_mutex_clear(&provenance->lock);
    g_free(provenance);
}

static bool is_unchanged(const ReadFile *input) {
    struct stat now;
    return stat(input->path, &now) == 0 && compare_states(&now, &input->status) == 0;
}

/* False only if it is cancelled, which it cannot be without a context. */
static bool take_checksum(Context *ctx, Arena *arena, ReadFile *input) {
    if (input->checksum)
        return true;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    FILE *file = is_unchanged(input) ? fopen(input->path, "re") : NULL;
    unsigned char block[1 << 15];
    size_t done = 0, size = (size_t)input->status.st_size;
    bool goes_on = true;
    for (size_t length; file && goes_on && (length = fread(block, 1, sizeof block, file)) > 0;) {
        g_checksum_update(sum, block, (gssize)length);
        done += length;
        goes_on = !ctx || context_progress(ctx, done, size);
    }
    if (file)
        fclose(file);
    if (goes_on)
        input->checksum = done == size && is_unchanged(input) ? arena_text(arena, g_checksum_get_string(sum))
                                                              : "none: it has changed since it was read";
    return goes_on;
}

/* NULL if it is known already. */
static ReadFile *add_input(Provenance *provenance, ReadFile input) {
    if (g_tree_lookup(provenance->inputs, &input))
        return NULL;
    ReadFile *kept = arena_make(provenance->arena, ReadFile, 1);
    *kept = input;
    kept->name = arena_text(provenance->arena, input.name);
    g_tree_insert(provenance->inputs, kept, kept);
    return kept;
}

void provenance_add_file(Provenance *provenance, const char *name, const char *path) {
    if (!provenance)
        return;
    ReadFile input = {name};
    bool ordinary = stat(path, &input.status) == 0 && S_ISREG(input.status.st_mode);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&provenance->lock);
    ReadFile *added =
        add_input(provenance, ordinary ? input : (ReadFile){name, .checksum = "none: it came by a pipe"});
    if (!added || !ordinary)
        return;
    added->path = arena_text(provenance->arena, path);
    if (input.status.st_size <= LARGEST_SUMMED_AT_ONCE)
        take_checksum(NULL, provenance->arena, added);
}

void provenance_add_built_in(Provenance *provenance, const Embedded *set) {
    if (!provenance)
        return;
    g_autofree char *name = g_strconcat(set->name, " (built in)", NULL);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&provenance->lock);
    ReadFile *added = add_input(provenance, (ReadFile){name});
    if (added)
        added->checksum = arena_own(
            provenance->arena,
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, set->text, (gssize)set->length), g_free);
}

/* The first input from `node` on that is the file at `path`, or was read from there. */
static GTreeNode *next_reading(GTreeNode *node, const char *path) {
    struct stat file, now;
    if (stat(path, &file) != 0)
        return NULL;
    for (; node; node = g_tree_node_next(node)) {
        const ReadFile *input = g_tree_node_key(node);
        if (input->path && stat(input->path, &now) == 0 && same_file(&now, &file))
            break;
    }
    return node;
}

bool provenance_has_read(Provenance *provenance, const char *path) {
    return next_reading(g_tree_node_first(provenance->inputs), path);
}

bool provenance_before_writing(Context *ctx, Provenance *provenance, const char *path) {
    struct stat file;
    if (!provenance || stat(path, &file) != 0 || file.st_size <= LARGEST_SUMMED_AT_ONCE)
        return true;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&provenance->lock);
    for (GTreeNode *node = g_tree_node_first(provenance->inputs); (node = next_reading(node, path));
         node = g_tree_node_next(node))
        if (!take_checksum(ctx, provenance->arena, g_tree_node_key(node)))
            return false;
    return true;
}

void provenance_add_seed(Provenance *provenance, double seed) {
    if (provenance->seed_count == 0 && seed == DEFAULT_SEED)
        return; /* every report names that one */
    *arena_push(provenance->arena, provenance->seeds, provenance->seed_count) =
        arena_text(provenance->arena, NUMBER(seed));
}

void provenance_add_scalar(Provenance *provenance, const char *name, const char *text) {
    *arena_push(provenance->arena, provenance->scalars, provenance->scalar_count) =
        arena_printf(provenance->arena, "%s=%s", name, text);
}

static void put_settings(const Provenance *provenance, Document *document) {
    g_autoptr(GString) text = g_string_new("Made by " PACKAGE_STRING ".");
    g_string_append_printf(text, " Random numbers start from seed %d", DEFAULT_SEED);
    for (size_t i = 0; i < MIN(provenance->seed_count, MOST_SEEDS); i++)
        g_string_append_printf(text, ", then seed %s", provenance->seeds[i]);
    g_string_append(text, provenance->seed_count > MOST_SEEDS ? ", and so on." : ".");
    for (size_t i = 0; i < provenance->scalar_count; i++)
        g_string_append_printf(text, "%s `%s`%s", i ? "" : " It was given", provenance->scalars[i],
                               i + 1 < provenance->scalar_count ? "," : ".");
    document_add_paragraph(document, ROLE_PROSE, text->str);
}

bool provenance_put(Context *ctx, Provenance *provenance, Document *document) {
    document_add_paragraph(document, ROLE_SECTION, "About this run");
    put_settings(provenance, document);
    g_autoptr(Builder) rows = builder_new(ctx, "read:text checksum:text");
    const ReadFile *last = NULL;
    for (GTreeNode *node = g_tree_node_first(provenance->inputs); node; node = g_tree_node_next(node)) {
        ReadFile *input = g_tree_node_key(node);
        if (!take_checksum(ctx, provenance->arena, input))
            return false;
        if (last && text_equal(last->name, input->name) && text_equal(last->checksum, input->checksum))
            continue;
        builder_text(rows, input->name);
        builder_text(rows, input->checksum);
        last = input;
    }
    g_autoptr(Table) table = builder_finish(rows);
    return table &&
           (!last || document_add_table(ctx, document, table,
                                        (TableStyle){.headings = "read=file read,checksum=SHA-256"}));
}
