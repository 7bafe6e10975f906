#include "editor.h"

#include "lang/statement.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { KEPT_STATEMENTS = 2000 };

static char *history_path(void) {
    return g_build_filename(g_get_user_state_dir(), PACKAGE_NAME, "history", NULL);
}

static void load_history(void) {
    g_autofree char *path = history_path();
    /* With time stamps between them, entries may have several lines. */
    history_write_timestamps = 1;
    history_comment_char = '#';
    read_history(path);
    if (history_length > 2 * KEPT_STATEMENTS) {
        stifle_history(KEPT_STATEMENTS);
        unstifle_history();
        write_history(path);
    }
    using_history();
}

/* Under the callback interface, readline 8.2 can crash on a prefix key in a search, unless that key ends it;
 * and it can free a line twice after the commands below, so their keys get the nearest sound ones. */
static void avoid_fragile_commands(void) {
    rl_variable_bind("isearch-terminators", "\\e\\C-j\\C-x");
    rl_command_func_t *const replacements[][2] = {{rl_noninc_reverse_search, rl_reverse_search_history},
                                                  {rl_noninc_forward_search, rl_forward_search_history},
                                                  {rl_vi_search, rl_reverse_search_history},
                                                  {rl_operate_and_get_next, rl_newline}};
    Keymap keymaps[] = {emacs_standard_keymap, emacs_meta_keymap, vi_movement_keymap};
    for (size_t map = 0; map < G_N_ELEMENTS(keymaps); map++)
        for (size_t key = 0; key < KEYMAP_SIZE; key++)
            for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++)
                if (keymaps[map][key].function == replacements[i][0])
                    keymaps[map][key].function = replacements[i][1];
}

void editor_start(void) {
    rl_readline_name = PACKAGE_NAME;
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_initialize();
    /* In the C locale, readline would take the bytes of UTF-8 for Meta keys. */
    rl_variable_bind("convert-meta", "off");
    rl_variable_bind("input-meta", "on");
    rl_variable_bind("output-meta", "on");
    avoid_fragile_commands();
    rl_bind_keyseq("\\e[3~", rl_delete);
    load_history();
}

/* Where nothing can be written, the history lasts for this run. */
void editor_remember(const char *text) {
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (text[strspn(text, " \t\n")] == '\0' || (last && text_equal(last->line, text)))
        return;
    add_history(text);
    using_history();
    g_autofree char *path = history_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0 && close(file) == 0)
        append_history(1, path);
}

bool editor_is_unfinished(const char *text) {
    return g_utf8_validate(text, -1, NULL) && script_is_unfinished(all_commands, text);
}

Completions *editor_completions(const Worker *worker, const char *earlier) {
    g_autofree char *text = g_strconcat(earlier, rl_line_buffer, NULL);
    size_t offset = strlen(earlier);
    Completions *completions = complete(worker_names(worker), worker_snapshot(worker)->table,
                                        worker_snapshot(worker)->folder, text, offset + (size_t)rl_point);
    completions->span = (Span){MAX(completions->span.start, offset) - offset, completions->span.end - offset};
    return completions;
}

void editor_replace(Completions *completions, const char *text) {
    rl_begin_undo_group();
    rl_delete_text((int)completions->span.start, (int)completions->span.end);
    rl_point = (int)completions->span.start;
    rl_insert_text(text);
    rl_end_undo_group();
    completions->span.end = (size_t)rl_point;
}
