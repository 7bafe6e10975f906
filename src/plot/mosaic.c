#include "plot/mosaic.h"

#include "model/loglin/cells.h"
#include "result/mosaic.h"

enum { MOST_BANDS = 48, USUAL_BANDS = 12, MOST_TILES = 32, MOST_CUTS = 32 };

/* A table, with its factors in the order in which they cut. */
typedef struct {
    size_t count;
    MosaicFactor factors[MOST_CUTS];
    size_t strides[MOST_CUTS]; /* in the arrays */
    const double *observed, *expected;
} Cuts;

static void add_cut(Cuts *cuts, const char *name, const Levels *levels, size_t stride) {
    cuts->factors[cuts->count] = (MosaicFactor){name, levels};
    cuts->strides[cuts->count++] = stride;
}

static MosaicSide side_of(const MosaicFactor *factors, size_t count) {
    MosaicSide side = {factors, count, 1};
    for (size_t f = 0; f < count; f++)
        side.pieces *= (size_t)factors[f].levels->count;
    return side;
}

/* How many of the factors make bands: all but the last, or fewer if the bands would then be thin. SIZE_MAX if
 * the tiles cannot fit. */
static size_t choose_split(const Cuts *cuts) {
    g_assert(cuts->count > 0);
    size_t split = cuts->count - 1;
    while (split > 1 && side_of(cuts->factors, split).pieces > USUAL_BANDS &&
           side_of(cuts->factors + split - 1, cuts->count - split + 1).pieces <=
               (side_of(cuts->factors, split).pieces > MOST_BANDS ? MOST_TILES : USUAL_BANDS))
        split--;
    bool fits = side_of(cuts->factors, split).pieces <= MOST_BANDS &&
                side_of(cuts->factors + split, cuts->count - split).pieces <= MOST_TILES;
    return fits ? split : SIZE_MAX;
}

static bool report_tiles(Plot *plot, MosaicSide all, const Cases *numbers) {
    g_autoptr(Table) outer = table_new(all.pieces);
    Cases tiles = *numbers;
    for (size_t f = 0; f < all.factor_count; f++) {
        const Levels *levels = all.factors[f].levels;
        Column *factor = column_keep(plot->arena, column_new_factor(plot->ctx, levels, all.pieces));
        for (size_t tile = 0; factor && tile < all.pieces; tile++)
            factor->codes[tile] = (int32_t)(tile / mosaic_run(all, f) % (size_t)levels->count);
        if (!factor || (f + 1 < all.factor_count &&
                        !table_add(plot->ctx, outer, all.factors[f].name, column_ref(factor))))
            return false;
        tiles.x.column = factor;
    }
    return (outer->count == 0 || plot_cross(plot, outer, &tiles.group)) && plot_report(plot, &tiles);
}

/* The figure outlives the table, so it keeps its own names and levels. */
static const MosaicFactor *keep_factors(Plot *plot, const Cuts *cuts, size_t split) {
    MosaicFactor *factors = arena_make(plot->arena, MosaicFactor, cuts->count);
    for (size_t f = 0; f < cuts->count; f++) {
        const char *wished = f + 1 == cuts->count ? plot->x.label : f + 1 == split ? plot->y.label : NULL;
        const Levels *levels = cuts->factors[f].levels;
        factors[f] = (MosaicFactor){arena_text(plot->arena, wished ? wished : cuts->factors[f].name), levels};
        arena_own(plot->arena, levels_ref(levels), levels_unref);
    }
    return factors;
}

static bool draw(Plot *plot, const Cuts *cuts, const char *way_out) {
    if (plot->x.log || plot->y.log || plot->x.limited || plot->y.limited)
        return refuse(plot->ctx, "a mosaic has no scales; remove `log`, `xlim` and `ylim`");
    size_t split = choose_split(cuts);
    if (split == SIZE_MAX)
        return refuse(
            plot->ctx,
            "a mosaic has room for %d bands of %d tiles, and this table's %zu cells do not fit them; %s",
            MOST_BANDS, MOST_TILES, side_of(cuts->factors, cuts->count).pieces, way_out);
    const MosaicFactor *factors = keep_factors(plot, cuts, split);
    MosaicSide all = side_of(factors, cuts->count);
    Cases tiles = {all.pieces};
    Variate shading;
    double *counts = plot_numbers(plot, all.pieces, &tiles.y),
           *residuals = plot_numbers(plot, all.pieces, &shading);
    if (!counts || !residuals)
        return false;
    tiles.labels = shading.column;
    for (size_t tile = 0; tile < all.pieces; tile++) {
        size_t cell = 0;
        for (size_t f = 0; f < cuts->count; f++)
            cell += tile / mosaic_run(all, f) % (size_t)factors[f].levels->count * cuts->strides[f];
        counts[tile] = cuts->observed[cell];
        residuals[tile] = pearson_residual(cuts->observed[cell], cuts->expected[cell]);
    }
    Mosaic *mosaic = arena_make(plot->arena, Mosaic, 1);
    *mosaic =
        (Mosaic){side_of(factors, split), side_of(factors + split, cuts->count - split), counts, residuals};
    figure_set_panels(plot->arena, plot->figure, 1, 1)->mosaic = mosaic;
    plot_caption(plot, "Area is count. Shades start at Pearson residuals of ±2 and ±4.");
    return report_tiles(plot, all, &tiles);
}

static const char *expectation_of(Arena *arena, const Counts *counts) {
    const char *const *names = counts->names;
    if (counts->factor_count == 1)
        return arena_printf(arena, "%s, against the expected shares", names[0]);
    if (counts->factor_count == 2)
        return arena_printf(arena, "%s by %s, against independence", names[0], names[1]);
    return arena_printf(arena, "%s by %s, against independence within each %s", names[0], names[1], names[2]);
}

bool plot_mosaic_of_counts(Plot *plot, const Counts *counts) {
    size_t per_layer = counts->rows * counts->columns, count = per_layer * counts->layer_count;
    double *expected = arena_array(plot->ctx, plot->scratch, double, count);
    if (!expected)
        return false;
    for (size_t cell = 0; cell < count; cell++)
        expected[cell] = counts->factor_count == 1
                             ? counts->shares[cell] * counts->marginal.total
                             : layer_expected(&counts->layers[cell / per_layer], cell % counts->rows,
                                              cell % per_layer / counts->rows);
    Cuts cuts = {.observed = counts->cells, .expected = expected};
    if (counts->factor_count > LAYER_FACTOR)
        add_cut(&cuts, counts->names[LAYER_FACTOR], counts->levels[LAYER_FACTOR], per_layer);
    add_cut(&cuts, counts->names[ROW_FACTOR], counts->levels[ROW_FACTOR], 1);
    if (counts->factor_count > COLUMN_FACTOR)
        add_cut(&cuts, counts->names[COLUMN_FACTOR], counts->levels[COLUMN_FACTOR], counts->rows);
    plot->figure->title = expectation_of(plot->arena, counts);
    result_number(plot->result, "n", counts->marginal.total);
    return draw(plot, &cuts, "merge levels with `cut` or `recode`, or choose some with `if`");
}

/* The formula's factors in its order, and then any that it has dropped. */
static Cuts cuts_of_model(const Model *model) {
    const ModelFrame *cells = model->frame;
    size_t strides[MOST_CUTS], variables = cells->formula.variable_count;
    for (size_t d = cells->extra_count, stride = 1; d-- > 0;
         stride *= (size_t)cells->extras[d].columns[0]->levels->count)
        strides[d] = stride;
    Cuts cuts = {.observed = model->response.y, .expected = model->fitted->numbers};
    Dimensions used = 0;
    for (size_t i = 0; i < variables + cells->extra_count; i++) {
        size_t d = i < variables ? cell_dimension(cells, i) : i - variables;
        if (!(used >> d & 1))
            add_cut(&cuts, cells->extras[d].name, cells->extras[d].columns[0]->levels, strides[d]);
        used |= 1U << d;
    }
    return cuts;
}

bool model_suits_mosaic(const Model *model) {
    if (!model->settings.cells)
        return false;
    Cuts cuts = cuts_of_model(model);
    return choose_split(&cuts) != SIZE_MAX;
}

bool plot_mosaic_of_model(Plot *plot, const Model *model) {
    if (!model->settings.cells)
        return refuse(plot->ctx,
                      "a mosaic shows a table of counts, and this model was not fitted to one; fit it "
                      "with `loglin`, or try `plot residuals`");
    Cuts cuts = cuts_of_model(model);
    plot->figure->title = arena_printf(plot->arena, "Against the model %s", model->frame->text);
    return draw(plot, &cuts, "try `plot residuals`, or `plot mosaic` on two or three of its factors");
}
