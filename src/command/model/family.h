/* The options that choose a family and its link. */
#pragma once

#include "command/call.h"
#include "model/model.h"

#define FAMILY_OPTIONS                                                                                       \
    {"family", OPTION_WORD, "the distribution of the response", .names = family_name_at},                    \
        {"link", OPTION_WORD, "the scale on which the terms add up", .names = link_name_at}, {               \
        "success", OPTION_TEXT, .summary = "the level whose chance is modelled"                              \
    }

/* Reads them into the settings. */
bool call_family(const Call *call, ModelSettings *settings);
