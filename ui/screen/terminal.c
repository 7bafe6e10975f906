#include "terminal.h"

#include "../signals.h"
#include "draw.h"
#include "keyboard.h"

#include <curses.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define PASTE_MARKS_ON "\033[?2004h"
#define PASTE_MARKS_OFF "\033[?2004l"
#define MOUSE_OFF "\033[?1000l\033[?1006l"

static SCREEN *screen;
static FILE *keyboard;
static GString *reset; /* what endwin would send, for a signal handler */

bool terminal_is_capable(void) {
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    bool capable = tigetstr("cup");
    del_curterm(cur_term);
    return capable;
}

static void send(const char *sequence) {
    fputs(sequence, stdout);
    fflush(stdout);
}

static GString *reset_sequence(void) {
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    GString *sequence = g_string_new(PASTE_MARKS_OFF MOUSE_OFF);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *text = tigetstr(capabilities[i]);
        if (text)
            g_string_append_len(sequence, text, (gssize)strcspn(text, "$")); /* without its padding */
    }
    return sequence;
}

/* Ctrl-C and Ctrl-Z come as keys, in their turn, and Ctrl-S cannot freeze the screen. Ctrl-\ still aborts. */
static void set_modes(void) {
    cbreak();
    noecho();
    nonl();
    typeahead(-1);
    struct termios modes;
    tcgetattr(terminal_input(), &modes);
    modes.c_cc[VINTR] = modes.c_cc[VSUSP] = _POSIX_VDISABLE;
    modes.c_iflag &= ~(tcflag_t)IXON;
    modes.c_lflag &= ~(tcflag_t)IEXTEN;
    tcsetattr(terminal_input(), TCSANOW, &modes);
    def_prog_mode();
}

void terminal_open(bool colour) {
    keyboard = fdopen(dup(STDIN_FILENO), "r");
    if (!keyboard || !freopen("/dev/null", "r", stdin) || !(screen = newterm(NULL, stdout, keyboard)))
        g_error("the terminal could not be set up; try --plain");
    reset = reset_sequence();
    reset_shell_mode(); /* newterm has changed the modes that the guard is to note */
    signals_guard_terminal(terminal_input(), STDOUT_FILENO, reset->str);
    reset_prog_mode();
    set_modes();
    keyboard_start();
    draw_start(colour);
    send(PASTE_MARKS_ON);
    terminal_read_size();
}

static void give_back(void) {
    send(PASTE_MARKS_OFF);
    endwin();
    signals_release_terminal();
}

void terminal_close(void) {
    give_back();
    delscreen(screen);
    fclose(keyboard);
    g_string_free(reset, TRUE);
}

int terminal_input(void) {
    return fileno(keyboard);
}

/* ncurses would prefer LINES and COLUMNS, which a shell may have exported long ago. */
void terminal_read_size(void) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    terminal_repaint();
}

void terminal_repaint(void) {
    clearok(curscr, TRUE);
}

void terminal_suspend(void) {
    give_back();
    signals_stop_job();
    tcdrain(terminal_input()); /* after `bg`, this stops again until the terminal is ours */
    signals_guard_terminal(terminal_input(), STDOUT_FILENO, reset->str);
    send(PASTE_MARKS_ON);
    doupdate();
    terminal_read_size();
}
