#include "keyboard.h"

#include <curses.h>

enum { ESCAPE = 0x1B, SEQUENCE_MILLISECONDS = 50, PASTE_MILLISECONDS = 2000, FUNCTION_KEYS = 9 };
enum { KEY_PASTE_START = KEY_MAX + 1000, KEY_PASTE_END, KEY_WORD_LEFT, KEY_WORD_RIGHT };

/* terminfo and the terminal can disagree, so every common spelling is known. */
static const struct {
    const char *sequence;
    int code;
} spellings[] = {
    {"\033[200~", KEY_PASTE_START},
    {"\033[201~", KEY_PASTE_END},
    {"\033[H", KEY_HOME},
    {"\033OH", KEY_HOME},
    {"\033[1~", KEY_HOME},
    {"\033[F", KEY_END},
    {"\033OF", KEY_END},
    {"\033[4~", KEY_END},
    {"\033OP", KEY_F(1)},
    {"\033OQ", KEY_F(2)},
    {"\033OR", KEY_F(3)},
    {"\033OS", KEY_F(4)},
    {"\033[11~", KEY_F(1)},
    {"\033[12~", KEY_F(2)},
    {"\033[13~", KEY_F(3)},
    {"\033[14~", KEY_F(4)},
    {"\033[A", KEY_UP},
    {"\033[B", KEY_DOWN},
    {"\033[C", KEY_RIGHT},
    {"\033[D", KEY_LEFT},
    {"\033[Z", KEY_BTAB},
    {"\033[1;2A", KEY_SR},
    {"\033[1;2B", KEY_SF},
    {"\033[1;2C", KEY_SRIGHT},
    {"\033[1;2D", KEY_SLEFT},
    {"\033[1;5D", KEY_WORD_LEFT},
    {"\033[1;5C", KEY_WORD_RIGHT},
    {"\033[1;3D", KEY_WORD_LEFT},
    {"\033[1;3C", KEY_WORD_RIGHT},
};

static const struct {
    int code, key;
    const char *bytes;
} named_keys[] = {
    {KEY_UP, PRESS_UP, "\033[A"},
    {KEY_DOWN, PRESS_DOWN, "\033[B"},
    {KEY_RIGHT, PRESS_RIGHT, "\033[C"},
    {KEY_LEFT, PRESS_LEFT, "\033[D"},
    {KEY_HOME, PRESS_HOME, "\033[H"},
    {KEY_END, PRESS_END, "\033[F"},
    {KEY_DC, PRESS_DELETE, "\033[3~"},
    {KEY_BACKSPACE, PRESS_BACKSPACE, "\177"},
    {KEY_WORD_LEFT, PRESS_OTHER, "\033b"},
    {KEY_WORD_RIGHT, PRESS_OTHER, "\033f"},
    {KEY_PPAGE, PRESS_PAGE_UP, ""},
    {KEY_NPAGE, PRESS_PAGE_DOWN, ""},
    {KEY_BTAB, PRESS_BACK_TAB, ""},
    {KEY_SR, PRESS_SHIFT_UP, ""},
    {KEY_SF, PRESS_SHIFT_DOWN, ""},
    {KEY_SLEFT, PRESS_SHIFT_LEFT, ""},
    {KEY_SRIGHT, PRESS_SHIFT_RIGHT, ""},
    {KEY_ENTER, '\r', "\r"},
    {'\n', '\r', "\r"},
};

void keyboard_start(void) {
    keypad(stdscr, TRUE);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    set_escdelay(SEQUENCE_MILLISECONDS);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        define_key(spellings[i].sequence, 0);
        define_key(spellings[i].sequence, spellings[i].code);
    }
}

static int next_code(int milliseconds) {
    timeout(milliseconds);
    return getch();
}

static bool is_byte(int code) {
    return code >= 0 && code <= UCHAR_MAX;
}

/* Line ends become LF, and other control characters are dropped, so pasted text cannot act as keys. */
static void read_paste(GString *text) {
    for (int code, last = 0; (code = next_code(PASTE_MILLISECONDS)) != ERR && code != KEY_PASTE_END;
         last = code)
        if (code == '\r' || (code == '\n' && last != '\r'))
            g_string_append_c(text, '\n');
        else if (code == '\t' || (is_byte(code) && !g_ascii_iscntrl(code)))
            g_string_append_c(text, (char)code);
    if (g_str_has_suffix(text->str, "\n"))
        g_string_truncate(text, text->len - 1);
}

static void read_character(GString *bytes, int first) {
    g_string_append_c(bytes, (char)first);
    for (int left = g_utf8_skip[first] - 1, code;
         left > 0 && (code = next_code(SEQUENCE_MILLISECONDS)) != ERR; left--) {
        if (!is_byte(code) || (code & 0xC0) != 0x80) {
            ungetch(code);
            break;
        }
        g_string_append_c(bytes, (char)code);
    }
}

/* Escape alone, Alt with a key, or a sequence that we don't know, which is swallowed whole. */
static void read_after_escape(Press *press) {
    int code = next_code(0);
    if (code == '[' || code == 'O') {
        do
            code = next_code(SEQUENCE_MILLISECONDS);
        while (code >= ' ' && code < '@');
    } else if (code >= '1' && code <= '9') {
        press->key = PRESS_F(code - '0');
    } else if (code == KEY_BACKSPACE || (code >= ' ' && code < 0x80)) {
        g_string_printf(press->bytes, "\033%c", code == KEY_BACKSPACE ? '\177' : code);
    } else {
        press->key = PRESS_ESCAPE;
        if (code != ERR)
            ungetch(code);
    }
}

/* ncurses gives one key for all the events that came together, such as a quick press and its release, and
 * then gives those latest first. */
static void read_mouse(Press *press) {
    for (MEVENT event; getmouse(&event) == OK;) {
        if (press->key != PRESS_OTHER || event.x < 0 || event.y < 0)
            continue;
        press->line = (size_t)event.y;
        press->column = (size_t)event.x;
        press->key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
                     : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
                     : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                                      : PRESS_OTHER;
    }
}

bool keyboard_read(Press *press) {
    int code = next_code(0);
    if (code == ERR)
        return false;
    press->key = PRESS_OTHER;
    g_string_truncate(press->bytes, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++)
        if (named_keys[i].code == code) {
            press->key = named_keys[i].key;
            g_string_assign(press->bytes, named_keys[i].bytes);
            return true;
        }
    if (code == KEY_PASTE_START) {
        press->key = PRESS_PASTE;
        read_paste(press->bytes);
    } else if (code >= KEY_F(1) && code <= KEY_F(FUNCTION_KEYS)) {
        press->key = PRESS_F(code - KEY_F0);
    } else if (code == KEY_MOUSE) {
        read_mouse(press);
    } else if (code == ESCAPE) {
        read_after_escape(press);
    } else if (is_byte(code)) {
        press->key = code < 0x80 ? code : PRESS_OTHER;
        read_character(press->bytes, code);
    }
    g_autofree char *valid =
        g_utf8_make_valid(press->bytes->str, -1); /* half a character can hang readline */
    g_string_assign(press->bytes, valid);
    return true;
}
