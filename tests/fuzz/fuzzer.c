/* The entry point for libFuzzer. The variable TRIAL names what to try. */
#include "support/trials.h"

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const Trial *trial = trials;
    while (!text_equal(trial->name, g_getenv("TRIAL")))
        trial++;
    trial->run(length ? (const char *)bytes : "", length);
    return 0;
}
