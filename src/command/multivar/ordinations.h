/* What the commands that ordinate columns share. */
#pragma once

#include "command/call.h"
#include "multivar/ordination.h"

#define DIMS_OPTION                                                                                          \
    { "dims", OPTION_WHOLE, "how many axes to keep, if not all", .low = 1 }

static inline size_t option_dims(const Call *call) {
    return option_given(call, "dims") ? (size_t)option_number(call, "dims") : SIZE_MAX;
}

/* An empty ordination on the complete rows of the chosen columns, which `data` receives. Heads the result,
 * and sets `n` and `dropped`. */
Ordination *ordination_of_columns(Call *call, const char *title, const Table **data);

/* Reports it, with a note if it has fewer axes than `dims=` asks for. */
bool ordination_finish(Call *call, const Ordination *ordination);
