/* A fit's coefficients, each with its interval drawn as a bar. */
#pragma once

#include "render/page.h"
#include "result/result.h"

void intervals_put(Page *page, const Table *coefficients, int digits);
