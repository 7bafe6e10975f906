/* The entry points for libFuzzer. The variable TRIAL names what to try. */
#include "support/mutate.h"
#include "support/trials.h"

#include "base/text.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
int LLVMFuzzerTestOneInput(const char *bytes, size_t length);
size_t LLVMFuzzerMutate(char *bytes, size_t length, size_t room);
size_t LLVMFuzzerCustomMutator(char *bytes, size_t length, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *bytes, size_t length, const char *other, size_t other_length,
                                 char *out, size_t room, unsigned seed);

int LLVMFuzzerTestOneInput(const char *bytes, size_t length) {
    const Trial *trial = trials;
    while (!text_equal(trial->name, g_getenv("TRIAL")))
        trial++;
    trial->run(length ? bytes : "", length);
    return 0;
}

size_t LLVMFuzzerCustomMutator(char *bytes, size_t length, size_t room, unsigned seed) {
    (void)seed;
    return LLVMFuzzerMutate(bytes, length, room);
}

/* Half of all changes are by words and lines, which suits tables and XML too. */
size_t LLVMFuzzerCustomCrossOver(const char *bytes, size_t length, const char *other, size_t other_length,
                                 char *out, size_t room, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *script = g_strndup(bytes, length);
    g_autofree char *donor = g_strndup(other, other_length);
    g_autofree char *changed = mutate_script(random, script, donor);
    return (size_t)(stpncpy(out, changed, room) - out);
}
// NOLINTEND(readability-identifier-naming)
