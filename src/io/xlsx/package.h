/* The zip file of XML parts that a workbook is (ECMA-376, part 2). */
#pragma once

#include "io/reading.h"

typedef struct {
    Reading *reading;
    int descriptor;
    size_t size;
} Package;

/* Names come without their prefixes. A handler returns false after refusing. */
typedef struct {
    bool (*start)(void *data, const char *element, const char **attributes);
    /* `text` is all since the last tag. */
    bool (*end)(void *data, const char *element, const char *text, size_t length);
} XmlHandlers;

bool package_parse(const Package *package, const char *part, XmlHandlers handlers, void *data);

/* NULL if it is not there. */
const char *xml_attribute(const char **attributes, const char *name);

typedef struct {
    const char *id, *type; /* "rId1", "worksheet" */
    const char *part;
} Link;

typedef struct {
    Link *at;
    size_t count;
} Links;

/* The parts that one part refers to; "" is the package itself. */
bool package_links(const Package *package, const char *part, Links *links);

/* The part with that id, or else of that type; NULL if there is none. */
const char *links_find(Links links, const char *id, const char *type);

/* Returns false. */
bool package_refuse_damage(const Package *package, const char *detail);
