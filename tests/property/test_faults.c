/* Cancels, refuses memory and fails a write at the first, second, third … chance in each statement of the
 * manual's examples. Each time the statement must fail, and leave the workspace, the memory in use and the
 * files as they were; at last it must give what an undisturbed run gives. The linker's --wrap plants the
 * faults.
 *
 * Later chances are only sampled. Given scripts as arguments, it tries those, and more densely. */
#include "support/support.h"

#include "lang/statement.h"
#include "support/json_text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>

typedef enum { NO_FAULT, CANCEL, NO_MEMORY, NO_WRITE, FAULT_KINDS } Fault;

static const char *const fault_words[] = {"", "cancelled", "not enough memory", "no space left"};
static Fault armed;
static atomic_long chances_left;
static long sparseness = 3; /* the next chance tried is later by one part in this many */

static bool strikes(Fault fault) {
    return armed == fault && atomic_fetch_sub(&chances_left, 1) == 1;
}

static size_t count_or_too_many(size_t count) {
    return strikes(NO_MEMORY) ? SIZE_MAX / 2 : count;
}

static void perhaps_cancel(const Context *ctx) {
    if (strikes(CANCEL))
        ctx->monitor->cancelled = true;
}

static bool disk_is_full(void) {
    bool full = strikes(NO_WRITE);
    if (full)
        errno = ENOSPC;
    return full;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses): the
// linker's names
#define WRAP(Type, name, parameters)                                                                         \
    Type __real_##name parameters;                                                                           \
    Type __wrap_##name parameters;                                                                           \
    Type __wrap_##name parameters

WRAP(void *, mem_alloc, (Context * ctx, size_t count, size_t size)) {
    return __real_mem_alloc(ctx, size ? count_or_too_many(count) : count, size);
}

WRAP(void *, mem_alloc0, (Context * ctx, size_t count, size_t size)) {
    return __real_mem_alloc0(ctx, size ? count_or_too_many(count) : count, size);
}

WRAP(void *, mem_resize, (Context * ctx, void *block, size_t count, size_t size)) {
    return __real_mem_resize(ctx, block, count_or_too_many(count), size);
}

WRAP(void *, arena_reserve, (Context * ctx, Arena *arena, size_t count, size_t size)) {
    return __real_arena_reserve(ctx, arena, size ? count_or_too_many(count) : count, size);
}

WRAP(bool, context_continue, (Context * ctx)) {
    perhaps_cancel(ctx);
    return __real_context_continue(ctx);
}

WRAP(bool, context_progress, (Context * ctx, size_t done, size_t total)) {
    perhaps_cancel(ctx);
    return __real_context_progress(ctx, done, total);
}

WRAP(ssize_t, write, (int descriptor, const void *bytes, size_t length)) {
    return disk_is_full() ? -1 : __real_write(descriptor, bytes, length);
}

WRAP(int, fsync, (int descriptor)) {
    return disk_is_full() ? -1 : __real_fsync(descriptor);
}

WRAP(int, rename, (const char *from, const char *to)) {
    return disk_is_full() ? -1 : __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

static void record_outcome(void *text, const Outcome *outcome) {
    if (outcome->depth > 0)
        return;
    armed = NO_FAULT;
    json_record(output_to_text(text),
                (JsonRecord){0, outcome->name, outcome->result, outcome->error, .seconds = NAN});
}

static char *run_statement(Session *session, const Source *statement) {
    GString *record = g_string_new(NULL);
    session_run(session, statement, &(Sink){.finished = record_outcome, .data = record});
    session_monitor(session)->cancelled = false;
    return g_string_free(record, FALSE);
}

/* Tables and results never change, so their addresses stand for them. */
static char *state_of(Session *session) {
    const Workspace *workspace = session_workspace(session);
    GString *state = g_string_new(NULL);
    g_string_printf(state, "table %p, %u steps, %u recorded, %zu bytes, random %" PRIx64,
                    (void *)workspace->table, workspace->steps ? workspace->steps->len : 0,
                    session_journal(session)->entries->len,
                    atomic_load(&session_context(session).budget->used), workspace->random.state[0]);
    for (size_t i = 0; i < workspace->names.count; i++) {
        const Binding *binding = &workspace->names.bindings[i];
        g_string_append_printf(state, ", %s %p %g", binding->name, (void *)binding->result,
                               binding->value.number);
    }
    g_autoptr(GDir) files = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(name, FALSE, NULL);
        g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
        g_string_append_printf(state, ", %s %x", name, bytes ? g_bytes_hash(bytes) : 0);
    }
    return g_string_free(state, FALSE);
}

typedef struct {
    size_t struck[FAULT_KINDS], wrong;
} Tally;

/* `undisturbed` is the record of the statement without faults. One that fails anyway may keep its message. */
static bool withstands(Fault fault, Session *session, const Source *statement, const char *undisturbed,
                       Tally *tally) {
    bool fails_anyway = g_str_has_prefix(undisturbed, "{\"line\":0,\"error\"");
    g_autofree char *before = state_of(session);
    for (long chance = 1;; chance += 1 + chance / sparseness) {
        armed = fault;
        chances_left = chance;
        g_autofree char *record = run_statement(session, statement);
        if (chances_left > 0) {
            assert_string_equal(record, undisturbed);
            return true;
        }
        tally->struck[fault]++;
        g_autofree char *after = state_of(session);
        bool says_why =
            strstr(record, fault_words[fault]) || (fails_anyway && text_equal(record, undisturbed));
        if (!says_why || !text_equal(before, after)) {
            print_error("%s\nwith `%s` at chance %ld gave %.200s\nbefore: %s\nafter:  %s\n", statement->text,
                        fault_words[fault], chance, record, before, after);
            tally->wrong++;
            return false;
        }
    }
}

static void remove_files(void) {
    g_autoptr(GDir) files = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));)
        g_remove(name);
}

static GPtrArray *statements_of(const char *script) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Arena) arena = arena_new();
    Context ctx = test_context();
    Reader reader = {.commands = all_commands, .text = script};
    for (const Statement *next; (next = reader_next(&ctx, arena, &reader)); error_clear(&ctx.error))
        g_ptr_array_add(texts, g_strndup(script + next->span.start, next->span.end - next->span.start));
    return texts;
}

static void try_script(Source script, Tally *tally) {
    g_autoptr(GPtrArray) texts = statements_of(script.text);
    g_autoptr(GPtrArray) undisturbed = g_ptr_array_new_with_free_func(g_free);
    for (Fault fault = NO_FAULT; fault < FAULT_KINDS; fault++) {
        g_autoptr(Session) session = session_new((SessionOptions){.threads = 1, .read_only = script.folder});
        for (guint i = 0; i < texts->len; i++) {
            script.text = texts->pdata[i];
            if (fault == NO_FAULT)
                g_ptr_array_add(undisturbed, run_statement(session, &script));
            else if (!withstands(fault, session, &script, undisturbed->pdata[i], tally))
                break;
        }
        remove_files();
    }
}

static void try_file(const char *path, Tally *tally) {
    g_autofree char *text = NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    try_script((Source){.text = text, .folder = folder}, tally);
}

static void a_fault_at_any_chance_changes_nothing(void **state) {
    char **paths = *state;
    Tally tally = {0};
    g_autoptr(GPtrArray) examples = manual_examples();
    for (guint i = 0; i < examples->len && !*paths; i++)
        try_script((Source){.text = examples->pdata[i]}, &tally);
    for (char **path = paths; *path; path++)
        try_file(*path, &tally);
    print_message("%zu cancels, %zu refusals of memory, %zu failed writes\n", tally.struck[CANCEL],
                  tally.struck[NO_MEMORY], tally.struck[NO_WRITE]);
    assert_int_equal(tally.wrong, 0);
    assert_true(tally.struck[CANCEL] && tally.struck[NO_MEMORY] && (*paths || tally.struck[NO_WRITE]));
}

static void a_fault_while_a_bad_file_is_diagnosed_is_the_one_reported(void **state) {
    (void)state;
    GString *text = g_string_new("a,b\n");
    for (int row = 0; row < 3000; row++)
        g_string_append(text, "1,x\n");
    g_autofree char *file = g_string_free(g_string_append(text, "2,\"open\n3,y\n4,\"shut\"\n"), FALSE);
    Tally tally = {0};
    for (Fault fault = CANCEL; fault < FAULT_KINDS; fault++) {
        g_autoptr(Session) session = session_new((SessionOptions){.threads = 1});
        Source statement = {.text = "use \"bad.csv\""};
        assert_true(g_file_set_contents("bad.csv", file, -1, NULL));
        armed = NO_FAULT;
        g_autofree char *undisturbed = run_statement(session, &statement);
        assert_non_null(strstr(undisturbed, "the quote that opens on line 3002"));
        assert_true(withstands(fault, session, &statement, undisturbed, &tally));
    }
    remove_files();
    assert_true(tally.struck[CANCEL] && tally.struck[NO_MEMORY]);
}

int main(int count, char **arguments) {
    g_auto(GStrv) paths = g_new0(char *, (size_t)count);
    for (int i = 1; i < count; i++)
        paths[i - 1] = g_canonicalize_filename(arguments[i], NULL);
    if (count > 1)
        sparseness = 40;
    g_autofree char *folder = g_dir_make_tmp("quadrat-XXXXXX", NULL);
    if (!folder || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_fault_at_any_chance_changes_nothing, paths),
        cmocka_unit_test(a_fault_while_a_bad_file_is_diagnosed_is_the_one_reported)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_rmdir(folder);
    return failures;
}
