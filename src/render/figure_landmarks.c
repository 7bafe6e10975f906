/* The points of a map, every one of which should be seen and named. A point whose cell is taken moves to the
 * nearest free one, and a label with no room beside its point stands further off, on a leader. Failing
 * that, the point is drawn as a letter, which a key at the side explains. */
#include "render/figure_marks.h"

#include <string.h>

enum { LONGEST_LABEL = 24, LONGEST_LEADER = 12, MOST_ROUNDS = 24, LEFT_OUT = 1000, VITAL_WEIGHT = 10 };

static const Symbol NOTHING = {0};

static bool is_taken(const Canvas *canvas, int column, int row) {
    return !canvas_holds(canvas, column, row) || canvas_cell(canvas, column, row)->has_point;
}

/* On a line, only a move across it keeps a point's place. */
static Landmark nearest_free(const Area *area, double x, double y) {
    Landmark wanted = {cell_of(x), cell_of(y)}, best = wanted;
    bool line = area->y.axis->hidden;
    int across = line ? 0 : 2, up = line ? 3 : 1;
    double least = INFINITY;
    for (int row = wanted.row + up; row >= wanted.row - up; row--)
        for (int column = wanted.column - across; column <= wanted.column + across; column++) {
            double miss = hypot((column - x) * DOTS_ACROSS, (row - y) * DOTS_UP);
            if (miss < least && !is_taken(&area->canvas, column, row)) {
                least = miss;
                best = (Landmark){column, row};
            }
        }
    return best;
}

void draw_landmarks(Area *area, const Marks *marks) {
    const Canvas *canvas = &area->canvas;
    int side = area->landmark_count == 0 ? 1 : -1;
    for (size_t i = 0; i < marks->count; i++) {
        int32_t group = marks_group(marks, i);
        double x = ruler_place(&area->x, marks->x[i]), y = ruler_place(&area->y, marks->y[i]);
        if (!axis_shows(area->x.axis, marks->x[i]) || !axis_shows(area->y.axis, marks->y[i]) ||
            !canvas_holds(canvas, cell_of(x), cell_of(y)))
            continue;
        Landmark mark = marks->kind == MARK_POINTS
                            ? nearest_free(area, x, y + (area->y.axis->hidden ? 0.1 * side : 0))
                            : (Landmark){cell_of(x), cell_of(y)};
        if (marks->kind == MARK_POINTS)
            canvas_put(canvas, mark.column, mark.row, group_marker(group),
                       (Ink){group_style(group, STYLE_SERIES), LAYER_STRONG});
        canvas_cell(canvas, mark.column, mark.row)->has_point = true;
        mark.group = group;
        mark.vital = marks->rows || marks->kind == MARK_ARROWS;
        mark.side = side;
        mark.label = arena_text(canvas->arena, value_label(column_value(marks->labels, i), &(NumberText){0}));
        if (mark.label)
            *arena_push(canvas->arena, area->landmarks, area->landmark_count) = mark;
    }
}

/* Where a label goes: `gap` cells from its mark in one of eight directions, and from column `start`. */
typedef struct {
    int across, up, gap;
    int start, width;
    int cost;
} Placing;

typedef enum { FREE, LINE, CLOUD, LEADER, LABEL, POINT } Use;

typedef struct {
    const Area *area;
    uint8_t *uses; /* of each cell */
} Plan;

static uint8_t *use_at(const Plan *plan, int column, int row) {
    const Canvas *canvas = &plan->area->canvas;
    return canvas_holds(canvas, column, row) ? &plan->uses[row * canvas->width + column] : NULL;
}

static bool is_used(const Plan *plan, int column, int row, Use least) {
    const uint8_t *use = use_at(plan, column, row);
    return use && *use >= least;
}

static int row_of(Landmark mark, Placing placing) {
    return mark.row + placing.up * (placing.gap + 1);
}

/* How much a label would hide, or how easily it would be taken for another point's. */
static int clutter(const Plan *plan, Landmark mark, Placing placing) {
    int row = row_of(mark, placing), end = placing.start + placing.width;
    int cost = placing.start == 0 && !plan->area->y.axis->hidden ? 3 : 0; /* it would touch the axis */
    if (!use_at(plan, placing.start, row) || !use_at(plan, end - 1, row))
        return LEFT_OUT;
    for (int step = 1; step <= placing.gap; step++)
        if (is_used(plan, mark.column + step * placing.across, mark.row + step * placing.up, LEADER))
            return LEFT_OUT;
    for (int column = placing.start - 2; column < end + 2; column++) {
        bool under = column >= placing.start && column < end,
             touching = column >= placing.start - 1 && column <= end;
        if (column == mark.column && row == mark.row)
            continue;
        if (is_used(plan, column, row, under ? LEADER : LABEL))
            cost += touching ? LEFT_OUT : is_used(plan, column, row, POINT) ? 6 : 1;
        else if (under)
            cost += is_used(plan, column, row, LINE) + 3 * is_used(plan, column, row, CLOUD);
        for (int beside = row - 1; under && placing.up != 0 && beside <= row + 1; beside += 2)
            cost +=
                3 * (is_used(plan, column, beside, POINT) && (column != mark.column || beside != mark.row));
    }
    return cost;
}

/* A label reads best one space to the right of its point, then to the left, then centred above or below. */
static int awkwardness(const Plan *plan, Landmark mark, Placing placing) {
    int off_centre = abs(2 * (mark.column - placing.start) - (placing.width - 1)) / 2;
    if (plan->area->y.axis->hidden)
        return (placing.up == mark.side ? 0
                : placing.up == 0       ? 60
                                        : 30) +
               3 * abs(placing.gap - 1) + (placing.across != 0 ? 20 : MIN(off_centre, 2));
    if (placing.up == 0)
        return (placing.across < 0) + (placing.gap == 0 ? 3 : placing.gap == 1 ? 0 : 9 + placing.gap);
    return (placing.across != 0 ? 8 : 4 + MIN(off_centre, 3)) + (placing.up < 0) + 4 * placing.gap;
}

static void consider(const Plan *plan, Landmark mark, Placing placing, Placing *best) {
    placing.cost = awkwardness(plan, mark, placing);
    if (placing.cost < best->cost && (placing.cost += clutter(plan, mark, placing)) < best->cost)
        *best = placing;
}

static Placing best_placing(const Plan *plan, Landmark mark) {
    int width = canvas_measure(&plan->area->canvas, mark.label);
    width = MIN(width, LONGEST_LABEL);
    Placing best = {.cost = LEFT_OUT};
    for (int gap = 0; gap <= LONGEST_LEADER; gap++)
        for (int up = -1; up <= 1; up++) {
            consider(plan, mark, (Placing){1, up, gap, mark.column + gap + 1, width}, &best);
            consider(plan, mark, (Placing){-1, up, gap, mark.column - gap - width, width}, &best);
            for (int start = mark.column; up != 0 && start > mark.column - width; start--)
                consider(plan, mark, (Placing){0, up, gap, start, width}, &best);
        }
    return best;
}

static void reserve(const Plan *plan, Landmark mark, Placing placing) {
    for (int step = 1; step <= placing.gap; step++)
        *use_at(plan, mark.column + step * placing.across, mark.row + step * placing.up) = LEADER;
    if (placing.width > 0)
        memset(use_at(plan, placing.start, row_of(mark, placing)), LABEL, (size_t)placing.width);
}

static void clear_plan(const Plan *plan) {
    const Canvas *canvas = &plan->area->canvas;
    for (int row = 0; row < canvas->height; row++)
        for (int column = 0; column < canvas->width; column++) {
            const Cell *cell = canvas_cell(canvas, column, row);
            *use_at(plan, column, row) = cell->has_point                 ? CLOUD
                                         : cell->ink.layer > LAYER_GUIDE ? LINE
                                                                         : FREE;
        }
    for (const Landmark *mark = plan->area->landmarks;
         mark < plan->area->landmarks + plan->area->landmark_count; mark++)
        *use_at(plan, mark->column, mark->row) = POINT;
}

/* Places the labels greedily, in the given order, and returns the total cost. */
static int plan_labels(const Plan *plan, const size_t *order, Placing *placings) {
    clear_plan(plan);
    int total = 0;
    for (size_t i = 0; i < plan->area->landmark_count; i++) {
        Landmark mark = plan->area->landmarks[order[i]];
        Placing placing = placings[order[i]] = best_placing(plan, mark);
        reserve(plan, mark, placing);
        total += placing.cost == LEFT_OUT && mark.vital ? VITAL_WEIGHT * LEFT_OUT : placing.cost;
    }
    return total;
}

/* A guide stops short of the text. */
static void put_text(const Canvas *canvas, int start, int row, const char *text, Style style, int width) {
    canvas_text(canvas, start, row, text, style, width);
    for (int column = start - 1; column <= start + width; column += width + 1)
        if (canvas_holds(canvas, column, row))
            canvas_put(canvas, column, row, NOTHING, (Ink){STYLE_PLAIN, LAYER_GUIDE});
}

static void put_label(const Area *area, Landmark mark, Placing placing) {
    const Canvas *canvas = &area->canvas;
    Style style = group_style(mark.group, STYLE_PLAIN);
    Symbol leader = placing.across == 0            ? (Symbol){u'│', '|'}
                    : placing.up == placing.across ? (Symbol){u'╱', '/'}
                    : placing.up != 0              ? (Symbol){u'╲', '\\'}
                    : placing.gap > 1              ? (Symbol){u'─', '-'}
                                                   : NOTHING;
    for (int step = 1; step <= placing.gap; step++)
        canvas_put(canvas, mark.column + step * placing.across, mark.row + step * placing.up, leader,
                   (Ink){style, LAYER_POINT});
    put_text(canvas, placing.start, row_of(mark, placing), mark.label, style, placing.width);
}

enum { LETTER_ROOM = sizeof "a: " - 1, SHORTEST_KEYED = 8 };

static bool is_open(const Plan *plan, int start, int row, int width) {
    for (int column = start - 2; column < start + width + 2; column++) {
        bool under = column >= start && column < start + width;
        if (under ? !use_at(plan, column, row) || is_used(plan, column, row, LINE)
                  : is_used(plan, column, row, LEADER))
            return false;
    }
    return true;
}

/* Entries stand in columns of `pitch`, from the right edge and the left one inward. */
static bool put_key_entry(const Plan *plan, const char *entry, Style style, int width, int pitch) {
    const Canvas *canvas = &plan->area->canvas;
    for (int inset = 0; inset + MAX(pitch, width) < canvas->width; inset += pitch > 1 ? pitch + 2 : 1)
        for (int side = 0; side < 2; side++)
            for (int row = canvas->height - 1; row >= 0; row--) {
                int start = side ? 1 + inset : canvas->width - inset - MAX(pitch, width);
                if (!is_open(plan, start, row, width))
                    continue;
                memset(use_at(plan, start, row), LABEL, (size_t)width);
                put_text(canvas, start, row, entry, style, width);
                return true;
            }
    return false;
}

/* Returns how many found no room even so. Marks that share a cell share a letter. */
static size_t key_by_letters(const Plan *plan, const Landmark *marks, size_t count) {
    static const char letters[] = "abcdefghijkmnpqrstuwyz"; /* none is a marker */
    const Canvas *canvas = &plan->area->canvas;
    int pitch = 0;
    for (size_t i = 0; i < count; i++)
        pitch = MAX(pitch, LETTER_ROOM + MIN(canvas_measure(canvas, marks[i].label), LONGEST_LABEL));
    size_t used = 0, left_out = 0;
    for (const Landmark *mark = marks; mark < marks + count; mark++) {
        const char *shared = canvas_cell(canvas, mark->column, mark->row)->text;
        char letter = shared ? *shared : letters[used];
        const char *entry = arena_printf(canvas->arena, "%c: %s", letter, mark->label);
        Style style = group_style(mark->group, STYLE_PLAIN);
        int width = MIN(canvas_measure(canvas, entry), pitch);
        bool placed = letter && put_key_entry(plan, entry, style, width, pitch);
        for (int cut = width; letter && !placed && cut >= MIN(width, LETTER_ROOM + SHORTEST_KEYED); cut--)
            placed = put_key_entry(plan, entry, style, cut, 1);
        if (placed && !shared)
            canvas_text(canvas, mark->column, mark->row, (const char[]){letters[used++], '\0'}, style, 1);
        left_out += !placed;
    }
    return left_out;
}

static int compare_blame(const void *first, const void *second, void *blame) {
    return ((const int *)blame)[*(const size_t *)second] - ((const int *)blame)[*(const size_t *)first];
}

/* Labels that fare badly in one round choose earlier in the next ("squeaky wheel", Joslin and Clements 1999).
 */
void label_landmarks(Area *area) {
    size_t count = area->landmark_count;
    if (count == 0)
        return;
    Arena *arena = area->canvas.arena;
    Plan plan = {area, arena_make(arena, uint8_t, (size_t)area->canvas.width * (size_t)area->canvas.height)};
    size_t *order = arena_make(arena, size_t, count);
    int *blame = arena_make(arena, int, count), least = INT_MAX;
    Placing *placings = arena_make(arena, Placing, 2 * count), *best = placings + count;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    for (int round = 0; round < MOST_ROUNDS && least > 0; round++) {
        int total = plan_labels(&plan, order, placings);
        if (total < least)
            memcpy(best, placings, count * sizeof *best);
        least = MIN(least, total);
        for (size_t i = 0; i < count; i++)
            blame[i] += MIN(placings[i].cost, area->landmarks[i].vital ? 50 * VITAL_WEIGHT : 50);
        g_qsort_with_data(order, (int)count, sizeof *order, compare_blame, blame);
    }
    clear_plan(&plan);
    Landmark *unplaced = NULL;
    size_t unplaced_count = 0;
    for (size_t i = 0; i < count; i++) {
        reserve(&plan, area->landmarks[i], best[i]);
        if (best[i].cost < LEFT_OUT)
            put_label(area, area->landmarks[i], best[i]);
        else
            *arena_push(arena, unplaced, unplaced_count) = area->landmarks[i];
    }
    area->labels_left_out += key_by_letters(&plan, unplaced, unplaced_count);
}
