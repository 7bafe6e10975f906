/* Dense linear algebra on column-major arrays, by BLAS and LAPACK. */
#pragma once

#include "base/context.h"

/* Only the parallel loop makes threads. OpenBLAS keeps this setting for each thread that calls it. */
void linalg_use_one_thread(void);
