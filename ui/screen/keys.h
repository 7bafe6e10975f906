/* What each key does. One table gives the bindings, the key bar and the list of keys. */
#pragma once

#include "keyboard.h"
#include "workbench.h"

/* A key with no binding goes to the prompt. */
void keys_act(Workbench *workbench, const Press *press);

/* The keys that are of use now, as many as fit. */
void keys_draw_bar(const Workbench *workbench, Rect line);
