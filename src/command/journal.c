#include "command/journal.h"

#include "command/workspace.h"
#include "lang/quote.h"

#include <stdlib.h>

#define FIRST_WORDS "# quadrat "

static void clear_entry(void *entry) {
    g_free((char *)((JournalEntry *)entry)->text);
    g_clear_pointer(&((JournalEntry *)entry)->reads, g_array_unref);
}

static size_t read_count(const JournalEntry *entry) {
    return entry->reads ? entry->reads->len : 0;
}

static const FileRead *read_at(const JournalEntry *entry, size_t index) {
    return &g_array_index(entry->reads, FileRead, index);
}

void journal_init(Journal *journal) {
    journal->entries = g_array_new(FALSE, FALSE, sizeof(JournalEntry));
    g_array_set_clear_func(journal->entries, clear_entry);
}

void journal_clear(Journal *journal) {
    g_array_unref(journal->entries);
}

void journal_add(Journal *journal, JournalEntry entry) {
    entry.text = g_strdup(entry.text);
    for (size_t i = 0; i < read_count(&entry); i++)
        read_at(&entry, i)->input->recorded = true;
    g_array_append_val(journal->entries, entry);
}

void journal_add_scalar(Journal *journal, const char *name, Value value) {
    g_autofree char *left = quote_name(name, false);
    g_autofree char *right = quote_value(value);
    g_autofree char *text = left && right ? g_strdup_printf("scalar %s = %s", left, right)
                                          : g_strdup("# A scalar from --set cannot be written here.");
    journal_add(journal, (JournalEntry){text});
}

GPtrArray *journal_statements(const Journal *journal) {
    GPtrArray *texts = g_ptr_array_new();
    for (size_t i = 0; i < journal->entries->len; i++) {
        const JournalEntry *entry = &g_array_index(journal->entries, JournalEntry, i);
        if (entry->typed)
            g_ptr_array_add(texts, (char *)entry->text);
    }
    return texts;
}

GPtrArray *journal_kept_inputs(const Journal *journal) {
    GPtrArray *inputs = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < journal->entries->len; i++) {
        const JournalEntry *entry = &g_array_index(journal->entries, JournalEntry, i);
        for (size_t j = 0; j < read_count(entry); j++)
            if (file_read_needs_copy(read_at(entry, j)) && g_hash_table_add(seen, read_at(entry, j)->input))
                g_ptr_array_add(inputs, read_at(entry, j)->input);
    }
    return inputs;
}

/* Both are absolute. For g_free. */
static char *path_from(const char *folder, const char *path) {
    g_auto(GStrv) here = g_strsplit(folder, "/", -1);
    g_auto(GStrv) there = g_strsplit(path, "/", -1);
    size_t shared = 0;
    while (here[shared] && there[shared] && text_equal(here[shared], there[shared]))
        shared++;
    GString *relative = g_string_new(NULL);
    for (size_t i = shared; here[i] && *here[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", there + shared);
    return g_string_free(g_string_append(relative, rest), FALSE);
}

static void write_kept(GString *script, const FileRead *read, const char *folder, const char *copies) {
    const Input *input = read->input;
    g_autofree char *path = read->rooted ? g_strdup(read->rooted) : path_from(folder, read->path);
    g_autofree char *copy = copies ? g_build_filename(copies, input->name, NULL)
                                   : g_strdup(input->copy ? input->copy : input->path);
    g_autofree char *quoted_path = quote_text(path);
    g_autofree char *quoted_copy = quote_text(copy);
    if (!quoted_path || !quoted_copy) {
        g_string_append(script, "# The name of a file that was kept cannot be written here.\n");
        return;
    }
    g_string_append_printf(script, "set kept=[%s, %s", quoted_path, quoted_copy);
    if (read->times > 1)
        g_string_append_printf(script, ", %zu", read->times);
    g_string_append(script, "]  # as it was before it was written over\n");
}

static void write_folder(GString *script, const char *folder) {
    g_autofree char *quoted = quote_text(folder);
    if (quoted)
        g_string_append_printf(script, "set folder=%s\n", quoted);
    else
        g_string_append(script, "# The name of the folder that paths start from cannot be written here.\n");
}

void journal_write(const Journal *journal, JournalMark *mark, GString *script) {
    g_autofree char *seed = g_strdup_printf("seed %d", DEFAULT_SEED);
    if (!mark->started)
        g_string_append_printf(script, FIRST_WORDS "%d\n%s\n", JOURNAL_VERSION, seed);
    mark->started = true;
    for (; mark->entries < journal->entries->len; mark->entries++) {
        const JournalEntry *entry = &g_array_index(journal->entries, JournalEntry, mark->entries);
        if (mark->entries == 0 && text_equal(entry->text, seed)) /* as when a journal is replayed */
            continue;
        if (entry->folder && g_strcmp0(entry->folder, mark->folder) != 0)
            write_folder(script, mark->folder = entry->folder);
        if (entry->writes && !mark->writing_is_off)
            g_string_append(script, "set write=false  # remove this line to write the files again\n");
        mark->writing_is_off |= entry->writes;
        for (size_t i = 0; i < read_count(entry); i++)
            if (file_read_needs_copy(read_at(entry, i)))
                write_kept(script, read_at(entry, i), entry->folder, mark->copies);
        g_string_append_printf(script, "%s\n", entry->text);
    }
}

long journal_version(const char *script) {
    if (!g_str_has_prefix(script, FIRST_WORDS))
        return 0;
    const char *digits = script + strlen(FIRST_WORDS);
    size_t length = strspn(digits, "0123456789");
    return length > 0 && strchr("\r\n", digits[length]) ? strtol(digits, NULL, 10) : 0;
}
