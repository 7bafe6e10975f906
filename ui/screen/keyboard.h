/* Whole keys from the terminal: a character with all its bytes, a named key, or a paste. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CONTROL(letter) ((letter)&0x1F)

/* Below PRESS_OTHER, a key is an ASCII character. */
enum {
    PRESS_BACKSPACE = 0x7F,
    PRESS_OTHER = 0x100, /* only its bytes say what it is */
    PRESS_PASTE,
    PRESS_ESCAPE,
    PRESS_BACK_TAB,
    PRESS_UP,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_SHIFT_UP,
    PRESS_SHIFT_DOWN,
    PRESS_SHIFT_LEFT,
    PRESS_SHIFT_RIGHT,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_F1, /* and the rest in order */
};

#define PRESS_F(number) (PRESS_F1 - 1 + (number))

typedef struct {
    int key;
    GString *bytes;      /* as readline knows the key, or the text of a paste; may be empty */
    size_t line, column; /* of the mouse */
} Press;

void keyboard_start(void);

/* False if no key is waiting. The caller provides `bytes`. */
bool keyboard_read(Press *press);
