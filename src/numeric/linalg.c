#include "numeric/linalg.h"

#include <cblas.h>

void linalg_use_one_thread(void) {
    openblas_set_num_threads(1);
}
