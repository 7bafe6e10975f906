#pragma once

#include "render/json.h"

static inline void write_to_text(void *text, const char *bytes, size_t length) {
    g_string_append_len(text, bytes, (gssize)length);
}

static inline Output output_to_text(GString *text) {
    return (Output){write_to_text, text};
}
