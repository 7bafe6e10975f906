#include "command/embedded.h"

#include "base/text.h"

const Embedded *embedded_find(const Embedded *list, const char *name) {
    for (; list->name; list++)
        if (text_equal(list->name, name))
            return list;
    return NULL;
}
