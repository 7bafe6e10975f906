/* The files of SPSS, Stata and SAS, through ReadStat. */
#pragma once

#include "io/read.h"

Table *statistical_read(Reading *reading, const char *path, int descriptor, size_t size, ReadFormat format);
