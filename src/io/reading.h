/* One reading of one file: what the user asked for, and what the reader has to say about it. */
#pragma once

#include "base/text.h"
#include "frame/table.h"

typedef enum { HEADER_GUESSED, HEADER_PRESENT, HEADER_ABSENT } HeaderRule;

/* Zero leaves each to be guessed. */
typedef struct {
    char separator; /* a space stands for runs of spaces and tabs */
    char decimal;
    HeaderRule header;
    size_t skip;
    const Column *missing; /* what replaces the usual spellings of a missing value */
    Value sheet;           /* a name, or a number from 1 */
    const char *encoding;
} ReadOptions;

typedef struct {
    const char *warning; /* its code; NULL for a note */
    const char *text;
} Remark;

typedef struct {
    Context *ctx;
    Arena *arena;        /* holds the remarks, and scratch space */
    const char *name;    /* for messages: "`ponds.csv`" */
    size_t lines_before; /* of a table inside a script */
    ReadOptions options;
    const char **guesses; /* phrases that follow "Read with" */
    Remark *remarks;
    size_t guess_count, remark_count;
} Reading;

#define reading_guess(reading, ...)                                                                          \
    (*arena_push((reading)->arena, (reading)->guesses, (reading)->guess_count) =                             \
         arena_printf((reading)->arena, __VA_ARGS__))
#define reading_warn(reading, code, ...)                                                                     \
    (*arena_push((reading)->arena, (reading)->remarks, (reading)->remark_count) =                            \
         (Remark){code, arena_printf((reading)->arena, __VA_ARGS__)})
#define reading_note(reading, ...) reading_warn(reading, NULL, __VA_ARGS__)

/* Names gathered for one remark about them all. */
typedef struct {
    const char **names;
    size_t count;
} NameList;

static inline void name_list_add(const Reading *reading, NameList *list, const char *name) {
    *arena_push(reading->arena, list->names, list->count) = name;
}

/* "`a`, `b` and `c`" */
static inline const char *name_list_text(const Reading *reading, NameList list) {
    return arena_own(reading->arena, text_list(list.names, list.count, "`", "and"), g_free);
}

/* A small file that unpacks to a huge one is refused before it fills the memory. */
static inline bool reading_may_unpack(const Reading *reading, size_t packed, size_t unpacked) {
    enum { ANY_RATIO_BELOW = 128 << 20, HIGHEST_RATIO = 200 };
    return unpacked < ANY_RATIO_BELOW || unpacked / HIGHEST_RATIO < packed ||
           refuse(reading->ctx,
                  "%s unpacks to over %d MB, more than %d times its size; if you trust it, unpack it or save "
                  "it as plain CSV first",
                  reading->name, ANY_RATIO_BELOW >> 20, HIGHEST_RATIO);
}
