/* What `use` and `input` share: the options that steer a reader, and the report of what it read. */
#pragma once

#include "command/call.h"
#include "io/read.h"

/* The options of `use`. Those from OPTIONS_FOR_TYPED_TEXT on also suit a table inside a script. */
extern const Option opening_options[];
enum { OPTIONS_FOR_TYPED_TEXT = 2 };

/* `name` is for messages. */
bool opening_start(const Call *call, const char *name, Reading *reading);

/* Hands over the table (failing on NULL) with its labels set, and says what it is. `reading` may be NULL. */
bool opening_finish(Call *call, const Reading *reading, Table *table, const char *title);
