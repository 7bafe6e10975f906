/* A page of the manual, set out for a terminal. */
#pragma once

#include "render/page.h"

void text_markdown(Page *page, const char *markdown);
