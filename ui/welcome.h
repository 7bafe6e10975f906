/* The first screen. */
#pragma once

#include "render/page.h"

/* Three things to try; if a data file is being opened, they are things to do with it. */
void welcome_put(Page *page, bool has_data);
