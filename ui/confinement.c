#include "confinement.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "numeric/linalg.h"
#include "options.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In megabytes. OpenBLAS keeps one buffer for itself, and lends one to each thread that calls it. */
enum { LIBRARIES = 90, BUFFER = 135, STACK = 9, LEAST_SPACE = 400, SPACE_FOR_A_HEAP = 2000 };

/* As it is loaded, OpenBLAS maps a buffer for each processor, unless the environment says otherwise. This
 * runs before that, when only starting again can change the environment. */
static void before_libraries(int count, char **arguments, char **environment) {
    static char one_thread[] = "OMP_NUM_THREADS=1";
    (void)count;
    size_t space = memory_address_limit();
    if (space == SIZE_MAX || (*environment && strcmp(*environment, one_thread) == 0))
        return;
    if (space / 1000000 < LEAST_SPACE) {
        dprintf(STDERR_FILENO, "quadrat: it takes %d MB to start, and `ulimit` allows %zu MB; raise that\n",
                LEAST_SPACE, space / 1000000);
        _exit(EXIT_WRONG_CALL);
    }
    size_t length = 0;
    while (environment[length])
        length++;
    char **changed = calloc(length + 2, sizeof *changed);
    if (changed) {
        changed[0] = one_thread;
        memcpy(changed + 1, environment, length * sizeof *changed);
        execve("/proc/self/exe", arguments, changed);
    }
    free(changed);
}

__attribute__((used, section(".preinit_array"))) static void (*const hook)(int, char **,
                                                                           char **) = before_libraries;

/* Threads may take half of the space. */
bool confinement_settle(int *threads, bool panes) {
    if (memory_address_limit() == SIZE_MAX)
        return panes;
    int space = (int)MIN(memory_address_limit() / 1000000, INT_MAX);
    int callers = MAX((space - LIBRARIES - BUFFER) / 2 / (BUFFER + STACK), 1);
    panes &= callers > 1;
    *threads = MIN(*threads ? *threads : parallel_processors(), callers - panes);
    mallopt(M_ARENA_MAX, 1 + space / SPACE_FOR_A_HEAP); /* each further heap reserves 64 MB */
    linalg_reserve_buffers(*threads + panes);
    return panes;
}
