#include "io/cells/cell.h"

#include "base/date.h"
#include "io/cells/numeral.h"

Cell cell_of_field(const char *start, const char *end) {
    Cell cell = cell_bare(start, end);
    if (cell.length < 2 || cell.text[0] != '"')
        return cell;
    const char *last = cell.text + cell.length - 1;
    const char *at = cell.text + 1;
    while (at < last && (*at != '"' || at[1] == '"'))
        at += *at == '"' ? 2 : 1;
    if (at != last || *last != '"')
        return cell;
    return (Cell){.text = cell.text + 1, .length = cell.length - 2, .kind = CELL_QUOTED};
}

bool cell_is_decomposed(Cell cell) {
    for (size_t i = 0; i < cell.length; i++) {
        if ((unsigned char)cell.text[i] < 0xcc) /* the first combining mark is U+0300 */
            continue;
        gunichar character = g_utf8_get_char(cell.text + i);
        if (g_unichar_ismark(character) || (character >= 0x1161 && character <= 0x11c2)) /* or Korean jamo */
            return true;
    }
    return false;
}

char *cell_text(Arena *arena, Cell cell) {
    NumberText buffer;
    if (cell_is_stored(cell))
        return arena_text(arena, (cell.kind == CELL_DATE ? date_text : number_exact)(&buffer, cell.number));
    char *text = arena_make(arena, char, (size_t)cell.length + 1);
    for (size_t from = 0, to = 0; from < cell.length; from++) {
        text[to++] = cell.text[from];
        from += cell.kind == CELL_QUOTED && cell.text[from] == '"';
    }
    char *composed = cell_is_decomposed(cell) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    return composed ? arena_own(arena, composed, g_free) : text;
}

#define SPELLING(literal)                                                                                    \
    { .text = literal, .length = sizeof literal - 1 }

Missing missing_of(const Reading *reading) {
    static const Cell usual[] = {SPELLING("NA"),   SPELLING("N/A"), SPELLING("n/a"),
                                 SPELLING("NaN"),  SPELLING("nan"), SPELLING("null"),
                                 SPELLING("NULL"), SPELLING("."),   SPELLING("#N/A")};
    const Column *given = reading->options.missing;
    if (!given)
        return (Missing){.texts = usual, .text_count = G_N_ELEMENTS(usual)};
    Cell *texts = arena_make(reading->arena, Cell, given->length);
    double *numbers = arena_make(reading->arena, double, given->length);
    Missing missing = {texts, numbers};
    for (size_t i = 0; i < given->length; i++) {
        NumberText buffer;
        Value value = column_value(given, i);
        const char *label = arena_text(reading->arena, value_label_or_na(value, &buffer));
        Cell cell = texts[missing.text_count++] = cell_bare(label, label + strlen(label));
        Numeral numeral = numeral_read_either(cell);
        if (numeral.kind == NUMERAL_PLAIN)
            numbers[missing.number_count++] = value.type == TYPE_NUMBER ? value.number : numeral.value;
    }
    return missing;
}

bool missing_has_text(const Missing *missing, Cell cell) {
    for (size_t i = 0; i < missing->text_count; i++)
        if (missing->texts[i].length == cell.length && cell.length &&
            missing->texts[i].text[0] == cell.text[0] &&
            memcmp(missing->texts[i].text, cell.text, cell.length) == 0)
            return true;
    return false;
}

bool missing_has_number(const Missing *missing, double number) {
    for (size_t i = 0; i < missing->number_count; i++)
        if (missing->numbers[i] == number)
            return true;
    return false;
}
