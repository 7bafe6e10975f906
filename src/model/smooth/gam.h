/* Generalized additive models. */
#pragma once

#include "model/model.h"

extern const ModelKind gam_kind;
