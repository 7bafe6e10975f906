/* The latest fits and ordinations, with the statements that made them, so that they can be made again. */
#pragma once

#include "pane.h"

typedef struct {
    Result *result;
    char *name;      /* may be NULL */
    char *statement; /* NULL if it was made inside a block */
} Fit;

/* Whether it has coefficients to show: a model, or one for each group. */
bool result_is_model(const Result *result);

/* Adds what the statement made, if anything. */
void fits_receive(Desk *desk, const Worker *worker, const Report *report);
/* Its entry, which is added if it has none. The desk keeps them newest first. */
const Fit *fits_entry(Desk *desk, const Result *result, const char *name);
/* NULL if it is not among them. */
const Fit *fits_find(const Desk *desk, const Result *result);
void fits_clear(Desk *desk);

/* Offers a fit's statement without the chosen row. The fit is `result`; or else the one that the statement
 * `plot` names; or else the latest on these rows. With none, it offers that plot itself. Both may be NULL. */
void fits_offer_refit(const Pane *pane, const Result *result, const char *plot);
