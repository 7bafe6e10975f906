#include "prompt.h"

#include "../editor.h"
#include "../menu.h"
#include "syntax.h"

#include <stdio.h>

#include <readline/readline.h>

enum { MENU_LINES = 8, INDENT = 2 };

static const char ABORT[] = {CONTROL('G'), '\0'};
static const char ACCEPT[] = "\n"; /* in a search, it only ends the search */

static struct {
    const char *fed; /* bytes that readline has yet to take */
    char *accepted;  /* the text that readline last let go of */
    Completions *menu;
    size_t chosen;
} prompt = {.fed = ""};

static int has_byte(void) {
    return *prompt.fed != '\0';
}

static int next_byte(FILE *stream) {
    (void)stream;
    return has_byte() ? (unsigned char)*prompt.fed++ : EOF;
}

static void draw_later(void) {
}

static void note_line(char *line) {
    g_free(prompt.accepted);
    prompt.accepted = line;
}

static void feed(const char *bytes) {
    prompt.fed = bytes;
    while (has_byte()) {
        rl_callback_read_char();
        rl_point = CLAMP(rl_point, 0, rl_end); /* a search from an edited entry can leave it past the end */
    }
    prompt.fed = "";
}

void prompt_start(void) {
    rl_instream = rl_outstream = fopen("/dev/null", "r+e");
    rl_getc_function = next_byte;
    rl_input_available_hook = has_byte;
    rl_redisplay_function = draw_later;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    editor_start();
    rl_variable_bind("bell-style", "none");
    rl_variable_bind("blink-matching-paren", "off");
    rl_callback_handler_install("> ", note_line);
}

static void close_menu(void) {
    g_clear_pointer(&prompt.menu, completions_free);
}

void prompt_stop(void) {
    close_menu();
    note_line(NULL);
    rl_callback_handler_remove();
}

const char *prompt_text(void) {
    return rl_line_buffer;
}

size_t prompt_cursor(void) {
    return (size_t)rl_point;
}

static bool is_searching(void) {
    return RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH);
}

bool prompt_is_empty(void) {
    return rl_end == 0 && !is_searching() && !RL_ISSTATE(RL_STATE_MULTIKEY | RL_STATE_NUMERICARG) &&
           rl_get_keymap() != vi_movement_keymap;
}

static void end_search(void) {
    if (is_searching())
        feed(ACCEPT);
}

static void open_menu(Completions *completions) {
    close_menu();
    prompt.menu = completions;
    prompt.chosen = NO_CHOICE;
}

/* An open menu follows the word as it is typed. */
static void narrow_menu(const Worker *worker) {
    if (!prompt.menu)
        return;
    g_autoptr(Completions) narrowed = editor_completions(worker, "");
    if (prompt.chosen == NO_CHOICE && narrowed->count > 0 &&
        narrowed->span.start == prompt.menu->span.start && rl_end > 0 && !is_searching())
        open_menu(g_steal_pointer(&narrowed));
    else
        close_menu();
}

char *prompt_type(const Worker *worker, const Press *press) {
    note_line(NULL);
    if (press->key == PRESS_PASTE) {
        end_search();
        rl_insert_text(press->bytes->str);
    } else {
        feed(press->bytes->str);
    }
    narrow_menu(worker);
    if (prompt.accepted)
        editor_remember(prompt.accepted);
    return g_steal_pointer(&prompt.accepted);
}

/* Has readline let go of the text, whatever it was in the middle of. */
void prompt_discard(void) {
    close_menu();
    if (is_searching() || RL_ISSTATE(RL_STATE_MULTIKEY | RL_STATE_NUMERICARG))
        feed(ABORT);
    note_line(NULL);
    for (int tries = 0; tries < 2 && !prompt.accepted; tries++) /* Ctrl-V takes the first as text */
        feed(ACCEPT);
}

void prompt_offer(const char *text) {
    g_autofree char *typed = g_strdup(rl_line_buffer);
    prompt_discard();
    editor_remember(typed);
    rl_insert_text(text);
}

char *prompt_enter(void) {
    bool choosing = prompt.menu && prompt.chosen != NO_CHOICE;
    close_menu();
    end_search();
    if (choosing)
        return NULL;
    if (editor_is_unfinished(rl_line_buffer)) {
        rl_point += (int)strcspn(rl_line_buffer + rl_point, "\n");
        rl_insert_text("\n");
        return NULL;
    }
    char *text = g_strdup(rl_line_buffer);
    prompt_discard();
    editor_remember(text);
    return text;
}

void prompt_escape(void) {
    if (!prompt.menu && !is_searching() && rl_editing_mode == 0)
        feed("\033"); /* vi's command mode */
    close_menu();
    end_search();
}

void prompt_complete(const Worker *worker, int step) {
    end_search();
    if (prompt.menu && prompt.menu->count > 1) {
        size_t count = prompt.menu->count;
        prompt.chosen = prompt.chosen != NO_CHOICE ? (prompt.chosen + count + (size_t)step) % count
                        : step > 0                 ? 0
                                                   : count - 1;
        editor_replace(prompt.menu, prompt.menu->candidates[prompt.chosen].text);
        return;
    }
    open_menu(editor_completions(worker, ""));
    if (prompt.menu->common)
        editor_replace(prompt.menu, prompt.menu->common);
    if (prompt.menu->count < 2)
        close_menu();
}

static const char *line_start(const char *at) {
    while (at > rl_line_buffer && at[-1] != '\n')
        at--;
    return at;
}

/* False if the text has no such line. */
static bool go_to_next_line(int step) {
    const char *cursor = rl_line_buffer + rl_point;
    const char *start = line_start(cursor);
    const char *end = cursor + strcspn(cursor, "\n");
    if (step < 0 ? start == rl_line_buffer : *end == '\0')
        return false;
    const char *target = step < 0 ? line_start(start - 1) : end + 1;
    const char *limit = target + strcspn(target, "\n");
    for (const char *at = start; at < cursor && target < limit; at = g_utf8_find_next_char(at, NULL))
        target = g_utf8_find_next_char(target, NULL);
    rl_point = (int)(target - rl_line_buffer);
    return true;
}

void prompt_step(const Worker *worker, const Press *press, int step) {
    if (prompt.menu)
        prompt_complete(worker, step);
    else if (is_searching() || !go_to_next_line(step))
        feed(press->bytes->str);
}

Rect prompt_draw(Rect *area) {
    g_autoptr(Page) page = page_new(MAX(area->width, 2) - 1, false); /* the last cell is for the cursor */
    page_put_folded(page, STYLE_CODE, rl_display_prompt, strlen(rl_display_prompt));
    g_autofree guint8 *styles = syntax_styles(rl_line_buffer);
    syntax_put(page, rl_line_buffer, styles, 0, (size_t)rl_point);
    size_t cursor_line = page_line_count(page);
    size_t cursor_column = MIN(page->column, area->width - 1);
    syntax_put(page, rl_line_buffer, styles, (size_t)rl_point, strlen(rl_line_buffer));
    size_t height = MIN(page_line_count(page) + 1, (area->height + 1) / 2);
    size_t first = cursor_line < height ? 0 : cursor_line + 1 - height;
    area->height -= height;
    size_t top = area->top + area->height;
    draw_page((Rect){top, area->left, height, area->width}, page, first);
    return (Rect){top + cursor_line - first, area->left + cursor_column, 1, 1};
}

void prompt_draw_menu(Rect area, bool ascii) {
    if (!prompt.menu || area.height < 2)
        return;
    g_autoptr(Page) page = page_new(area.width, ascii);
    page_repeat(page, STYLE_FAINT, "─", area.width);
    page_end_line(page);
    MenuMark mark = menu_put(page, prompt.menu, prompt.chosen, MIN(MENU_LINES, area.height - 1));
    size_t height = MIN(page_line_count(page), area.height);
    Rect menu = {area.top + area.height - height, area.left, height, area.width};
    draw_blank(menu);
    draw_page(menu, page, 0);
    if (mark.width)
        draw_highlight((Rect){menu.top + 1 + mark.line, menu.left + mark.column, 1, mark.width});
}

void prompt_put_hint(Page *page) {
    g_autofree char *hint = NULL;
    if (prompt.menu && prompt.chosen != NO_CHOICE && *prompt.menu->candidates[prompt.chosen].note) {
        const Candidate *chosen = &prompt.menu->candidates[prompt.chosen];
        hint = g_strdup_printf("%s  %s", chosen->label, chosen->note);
    } else if (rl_point == rl_end && g_str_has_suffix(rl_line_buffer, "\n")) {
        hint = g_strdup("The statement goes on. `end` closes a block; Ctrl-C drops it.");
    } else {
        hint = complete_hint(rl_line_buffer, (size_t)rl_point);
    }
    page_spaces(page, INDENT);
    page_put_cut(page, STYLE_FAINT, hint ? hint : "", page->width - MIN(page->width, INDENT));
}
