/* Generalized estimating equations (Liang and Zeger 1986), with the moment estimates of R's geepack. */
#pragma once

#include "model/model.h"

typedef enum {
    WORKING_INDEPENDENCE,
    WORKING_EXCHANGEABLE,
    WORKING_AR1,
    WORKING_UNSTRUCTURED,
    WORKING_FIXED
} WorkingForm;

/* NULL past the last. */
const char *working_form_name(size_t form);

/* The settings' `own`. The frame's first extra column is the cluster, and its second, if any, the time. */
typedef struct {
    WorkingForm form;
    const double *matrix; /* for WORKING_FIXED */
    size_t size;
} GeeSettings;

extern const ModelKind gee_kind;
