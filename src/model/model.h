/* The one interface to a fitted model. What is done to a fit (anova, compare, predict, diagnose, confint, the
 * plots) is written once against it; a kind of model supplies the few operations below. */
#pragma once

#include "formula/design.h"
#include "model/response.h"
#include "numeric/lsq.h"
#include "result/result.h"

typedef struct Model Model;
typedef struct Pool Pool;
typedef struct Satterthwaite Satterthwaite;

#define NO_TERM SIZE_MAX

typedef enum { ERRORS_USUAL, ERRORS_HC0, ERRORS_HC1, ERRORS_HC2, ERRORS_HC3, ERRORS_SURVEY } StandardErrors;

/* What was asked for. A refit keeps it. */
typedef struct {
    const Family *family;
    const Link *link;
    const char *success;
    double level;     /* of the intervals in the table of coefficients */
    bool sum_to_zero; /* code every factor so */
    StandardErrors errors;
    bool clustered; /* by the frame's first extra column */
    bool firth;
    bool cells;                /* the rows are the cells of a table of counts: see loglin/cells.h */
    const struct Curve *curve; /* of `nls` */
    size_t simulations;        /* for the tests of distance terms */
    uint64_t random_key;
    const void *own; /* the kind's own, in the arena of the first fit */
} ModelSettings;

/* What a command may need of a model, and what it does with a kind that lacks that. */
typedef enum {
    /* No loglik or AIC is given; `compare`, `subsets`, `boxcox` and `step` by a criterion refuse. */
    NEED_LIKELIHOOD,
    /* That differences in deviance test terms. Tests and intervals come from `root`: see model_needs_wald. */
    NEED_DEVIANCE_TESTS,
    /* `check`, `gof`, `effects` and `boxcox` refuse, and `explain` checks no assumptions. No leverage. */
    NEED_INDEPENDENT_ROWS,
    /* That `gradient` and `unscaled_root` give each row's pull. `plot influence` refuses; `diagnose`, `plot
     * qq` and the Model pane give residuals alone. */
    NEED_LEVERAGE,
    /* That the fit is a weighted regression on `gradient`. `effects`, `boxcox` and `vif` refuse. */
    NEED_NO_PENALTY,
    /* Refits on rows drawn with replacement, or on whole clusters if `clustered`. The bootstrap refuses. */
    NEED_RESAMPLING,
    /* Refits with some of the formula's terms. `step` and `subsets` refuse. */
    NEED_FEWER_TERMS,
    /* Coefficients that mean the same in every imputation. Pooling refuses. */
    NEED_FIXED_COEFFICIENTS,
    /* A linear predictor and its error, on new rows. `predict` refuses `interval=` and `scale=link`. */
    NEED_LINEAR_PREDICTOR,
    NEEDS
} ModelNeed;

typedef struct {
    double rise; /* in deviance, over the model's own */
    size_t rank;
    bool converged;
} Submodel;

/* What a fit says of a smooth term, whose coefficients mean nothing singly. */
typedef struct {
    double edf;                   /* its effective df; 1 for a straight line */
    double df, df2, statistic, p; /* the test that it is zero: F, or χ² where the scale is fixed */
} SmoothFit;

/* A model's linear predictor on some rows, and its derivatives by the coefficients. */
typedef struct {
    const TallMatrix *gradient;
    const double *linear;
} Linearised;

/* What random effects add to that, for each row. */
typedef struct {
    double *linear;    /* with the effects of the groups that are known */
    double *variances; /* of its error; NULL if no group is known */
    double *unknown;   /* the variance of the effects of the other groups */
    size_t known;      /* how many rows are in a known group */
} GroupParts;

typedef struct {
    /* Given the frame and the settings, fills in the rest of the model. */
    bool (*fit)(Context *ctx, Model *model);
    /* Adds its own values and its printed form; model_report has put in the values that all share. */
    bool (*describe)(Context *ctx, const Model *model, Result *result);
    /* On a frame from frame_replay. */
    bool (*linearise)(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame,
                      Linearised *out);
    /* The fit without the coefficients of some terms. NULL where there are no terms. */
    bool (*without)(Context *ctx, const Model *model, const bool *dropped, Submodel *out);
    /* The rise in deviance with one coefficient held at `start[held]`; the others start from `start`, and are
     * left there; NaN if it cannot be found. NULL where Wald intervals are exact. */
    bool (*profile)(Context *ctx, const Model *model, size_t held, double *start, double *rise);
    bool least_squares; /* its deviance is called a sum of squares */
    /* Whether some coefficients give this predictor on the model's rows. NULL where a design's span says so.
     */
    bool (*reaches)(Context *ctx, const Model *model, const double *linear, bool *reached);
    /* In place of `linearise`, for a response of levels. For each row in turn: the logit of each level's
     * chance or, with `own_logits`, each of the model's logits; and their standard errors. */
    bool (*predict_levels)(Context *ctx, const Model *model, const ModelFrame *frame, bool own_logits,
                           double *logits, double *errors);
    /* The cautions of `describe` alone, which lets a simulation do without the rest. May be NULL. */
    void (*warn)(const Model *model, Result *result);
    /* Its design on a frame from frame_replay. NULL where design_new gives that. */
    const Design *(*design_on)(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame);
    /* NULL for all that it has. Otherwise the reason and the way out, to follow "`compare` needs a
     * likelihood, and ": "a GEE has none; test its terms with `anova`". Ask through model_lacks. */
    const char *lacks[NEEDS];
    /* What `explain` calls it, as in "a mixed model"; NULL to go by its family. */
    const char *noun;
    /* For a kind with random effects; NULL for others. The first gives the fit by plain maximum likelihood,
     * which may be the model itself: fits are compared by those, and by likelihood ratios, whatever the tests
     * of their terms. The second says whether `outer` has all its random effects, with rows matched as in
     * span.h. The third works on a frame from frame_replay, with a scope on its rows; if `typical`, it knows
     * no group. */
    const Model *(*by_likelihood)(Context *ctx, Arena *arena, const Model *model);
    bool (*lies_within)(Context *ctx, const Model *inner, const Model *outer, const Rows *matching,
                        bool *within);
    bool (*predict_groups)(const Scope *scope, const Model *model, const ModelFrame *frame, Linearised fixed,
                           bool typical, GroupParts *out);
    /* What `explain` says of its own parts, after the effects of its terms. May be NULL. */
    void (*explain)(Explanation *out, const Model *model);
    /* The table of each group's predicted effects: group level term estimate se. May be NULL. */
    Table *(*blups)(Context *ctx, const Model *model);
    /* What `odds` adds for the pairs of factors, where terms are associations. May be NULL. */
    bool (*associations)(Context *ctx, const Model *model, double level, Result *result);
    /* Adds its further parameters to a pooled result, from the result of each fit. May be NULL. */
    bool (*pool_own)(Context *ctx, Result *const *fits, size_t count, Result *result);
    /* Each logit cuts the ordered levels of the response in two, and all have the same coefficients. */
    bool cumulative;
} ModelKind;

struct Model {
    const ModelKind *kind;
    Arena *arena; /* holds it all */
    ModelSettings settings;
    const ModelFrame *frame;
    const Design *design;       /* NULL for a curve */
    const TallMatrix *gradient; /* at the fitted rows */
    Response response;

    /* Set where the response is one of several levels, and weights are counts of cases. There is then a logit
     * for each level but one, and no `gradient`, `fitted`, `residuals` or `linear`. The coefficients are not
     * the design's columns: `multinom` has all of those for each logit in turn, and `ordinal` all but the
     * intercept. */
    const Levels *levels;
    const char *const *logit_names;

    size_t count, rank; /* of coefficients */
    const char *const *names;
    const size_t *term_of; /* NO_TERM for an intercept, or a parameter of a curve */
    const bool *aliased;
    const double *coefficients; /* 0 where aliased */
    const double
        *unscaled_root; /* T, count by count, where T Tᵀ is the inverse of the information at unit scale */
    const double *root; /* and the same for the covariance */

    /* Set if the formula has smooth terms: one for each; and for each coefficient, whether it is one of the
     * restrained ones that bend a smooth's line. `root` allows for the restraint, and df are fractional. */
    const SmoothFit *smooths;
    const bool *bends;
    /* Set where `unscaled_root` does not give a row's pull. Its weighted working response then moves
     * coefficient j by its row of `instruments` (`gradient`, with more columns) times column j of
     * `sensitivity`. */
    const TallMatrix *instruments;
    const double *sensitivity;

    size_t n; /* rows that carry information, or cases if the weights count them */
    double df_residual;
    double df_tests; /* of t and F: infinite where the scale is fixed */
    double deviance, pearson_squares;
    double scale; /* the root of the dispersion */
    double theta;
    size_t clusters;
    double loglik;     /* for a quasi family, that of the family that it relaxes: see model_loglik */
    double parameters; /* that the likelihood has */

    /* For each row of the frame. */
    Column *fitted, *residuals; /* on the response's scale */
    const double *linear;

    bool converged;
    bool perfect;          /* the scale is estimated, from residuals that are only rounding error */
    bool errors_singular;  /* its robust covariance misses some variation: see sandwich_is_singular */
    bool separated;        /* the likelihood has no finite maximum */
    const bool *diverging; /* if so, these coefficients grow without bound */
    /* Where margins of 0 leave coefficients open: a direction that moves only their cells, as in span.h. The
     * coefficients that it moves are marked aliased, but count in the rank, and are not 0. */
    const double *blind;
    const char *trouble;               /* the way out of either fault, if the kind has its own */
    const LeastSquares *solution;      /* of a linear model, whose submodels need no more than this */
    const void *state;                 /* the kind's own */
    const struct Distances *distances; /* set if the formula has distance terms */
    const Pool *pool;                  /* if it is pooled over imputations: see pool.h */
    const Satterthwaite
        *satterthwaite; /* if each estimate has its own df, of which `df_tests` is only the most */
};

extern const ModelKind lm_kind, glm_kind, nls_kind, multinom_kind, ordinal_kind;

/* A result of this kind has a Model as its object. */
extern const ResultKind model_result_kind;

/* The model lives in the arena, and borrows the frame. */
Model *model_fit(Context *ctx, Arena *arena, const ModelKind *kind, const ModelFrame *frame,
                 ModelSettings settings);

/* The same kind of model on some of its rows (positions in its frame), or with some of its terms. */
Model *model_refit_rows(Context *ctx, Arena *arena, const Model *model, const Rows *rows);
Model *model_refit_terms(Context *ctx, Arena *arena, const Model *model, const bool *kept);

/* The fit whose likelihood can be set beside those of other terms: itself, unless that is a restricted one.
 */
static inline const Model *model_by_likelihood(Context *ctx, Arena *arena, const Model *model) {
    return model->kind->by_likelihood ? model->kind->by_likelihood(ctx, arena, model) : model;
}

/* Roughly the nanoseconds that a refit takes. */
double model_fit_work(const Model *model);

/* The reason, or NULL if the model has what is needed. */
static inline const char *model_lacks(const Model *model, ModelNeed need) {
    const char *const *lacks = model->kind->lacks;
    return !lacks[need] && need == NEED_LEVERAGE ? lacks[NEED_INDEPENDENT_ROWS] : lacks[need];
}

/* Refuses, with that reason, on behalf of `user` (a command). */
bool model_require(Context *ctx, const Model *model, ModelNeed need, const char *user);

/* Each refuses a kind of model that `user` (a command) has no meaning for, and says why. The last asks for
 * both: the coefficients are then the design's columns. */
bool model_require_terms(Context *ctx, const Model *model, const char *user);
bool model_require_residuals(Context *ctx, const Model *model, const char *user);
bool model_require_linear(Context *ctx, const Model *model, const char *user);

/* How many of the coefficients belong in tables. The rest are the columns of smooths or distance terms. */
static inline size_t model_reported(const Model *model) {
    return model->distances || model->smooths
               ? model->design->term_starts[formula_ordinary_count(&model->frame->formula)]
               : model->count;
}

/* NULL for any other term. */
static inline const SmoothFit *model_smooth(const Model *model, size_t term) {
    const Formula *formula = &model->frame->formula;
    return formula->terms[term].smooth ? &model->smooths[term - formula_ordinary_count(formula)] : NULL;
}

/* The rank, less what restraining any smooths saves. */
static inline double model_df_used(const Model *model) {
    return model->smooths ? (double)model->n - model->df_residual : (double)model->rank;
}

/* NaN where there is no likelihood. */
static inline double model_loglik(const Model *model) {
    bool none = model->settings.family->quasi || model->settings.errors == ERRORS_SURVEY ||
                model_lacks(model, NEED_LIKELIHOOD);
    return none ? NAN : model->loglik;
}

/* Whether differences in deviance are no basis for its tests, which must then come from its covariance. */
static inline bool model_needs_wald(const Model *model) {
    return model->settings.errors != ERRORS_USUAL || model->settings.firth || model->pool ||
           model_lacks(model, NEED_DEVIANCE_TESTS);
}

/* The same for its terms. Without one of those, smooths would take other shapes, and other df. */
static inline bool model_terms_need_wald(const Model *model) {
    return model_needs_wald(model) || model->smooths;
}

/* The response itself where there is no offset, and otherwise a copy in the arena. */
const double *model_response_less_offset(Context *ctx, Arena *arena, const Model *model);

/* NaN where the coefficient is aliased. */
double model_estimate(const Model *model, size_t coefficient);
double model_se(const Model *model, size_t coefficient);

/* What one row adds to the fit. The residuals are weighted, but not scaled. */
typedef struct {
    double weight; /* the working one */
    double pearson, deviance;
} CaseResiduals;

CaseResiduals model_case(const Model *model, size_t row);

/* For the kinds whose linear predictor is a design times the coefficients. The first makes the design, unless
 * one is set, and reads the response; the second takes over a solution, and the scale that has been set. */
bool linear_model_start(Context *ctx, Model *model);
bool linear_model_finish(Context *ctx, Model *model, const double *coefficients, const bool *aliased,
                         const double *root);
bool linear_model_linearise(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame,
                            Linearised *out);

/* The model's design, on a frame from frame_replay. */
const Design *model_design_on(Context *ctx, Arena *arena, const Model *model, const ModelFrame *frame);

/* The term of each of a design's columns. */
const size_t *design_column_terms(Arena *arena, const Design *design);

/* For the kinds that are fitted by least squares. The second sets all that follows from the rank and the
 * weighted length of the residuals. */
double least_squares_loglik(const Model *model, double residual_norm);
void least_squares_finish(Model *model, double residual_norm);
