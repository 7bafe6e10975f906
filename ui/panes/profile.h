/* A column in brief: its summary, and a histogram one line high. */
#pragma once

#include "frame/column.h"
#include "render/page.h"

enum { QUARTILES = 5, PROFILE_BINS = 20, COMMONEST = 4 };

typedef struct {
    const Column *column; /* borrowed */
    bool known;           /* or else there was no memory for it */
    size_t present;
    size_t bins[PROFILE_BINS], bin_count; /* of a factor, its levels if they are few enough */
    double quartiles[QUARTILES], mean, sd;
    size_t levels_used;
    struct {
        int32_t code;
        size_t count;
    } commonest[COMMONEST];
} Profile;

/* An ErrandWork, whose input is a Column and whose answer is a Profile. */
void *profile_column(Context *ctx, Arena *arena, const void *column);

void profile_put_histogram(Page *page, const Profile *profile);
/* The quartiles, or a factor's commonest levels; on further lines if they need them. */
void profile_put_spread(Page *page, const Profile *profile, int digits);
/* The mean and sd, or the number of levels; and how many are missing. */
void profile_put_totals(Page *page, const Profile *profile, int digits);
