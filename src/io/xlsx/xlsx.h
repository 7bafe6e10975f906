/* Excel workbooks. */
#pragma once

#include "io/reading.h"

Table *xlsx_read(Reading *reading, int descriptor, size_t size);
