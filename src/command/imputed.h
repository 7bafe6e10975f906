/* A statement whose `data=` names a multiple imputation. It runs once on each completed table. Models are
 * then pooled, and any other results are stacked. */
#pragma once

#include "command/call.h"

/* If `data=` names one, gives the call its imputations and their source as its table. Refuses a command that
 * cannot be run so. */
bool imputed_choose(Call *call);

/* Runs the command's handler, on each imputation if the call has some. */
bool imputed_run(Call *call);
