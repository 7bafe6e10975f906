/* CSV and its kin. */
#pragma once

#include "io/delimited/text.h"

Table *delimited_read(Reading *reading, const Text *text, bool spaces_may_separate);
