#include "io/cells/numeral.h"

#include "io/cells/decimal.h"

#include <stdlib.h>

enum {
    MOST_DIGITS = 19,      /* that 64 bits hold */
    DECIDING_DIGITS = 800, /* no midpoint between two doubles has more */
};

/* NaN where only strtod can tell. An exact integer and an exact power round correctly (Clinger 1990). */
static double scale(uint64_t digits, int64_t exponent) {
    if (llabs(exponent) > MOST_EXACT_POWER)
        return NAN;
    double power = power_of_ten((uint64_t)llabs(exponent));
    if (digits < UINT64_C(1) << 53)
        return exponent > 0 ? (double)digits * power : (double)digits / power;
    uint64_t high = digits / 100000000;
    return exponent > 0 ? NAN : long_quotient((double)high, (double)(digits % 100000000), power);
}

/* The digits in a text, whatever is between them, times a power of ten. */
static double scale_slowly(const char *at, const char *end, int64_t exponent) {
    char text[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    for (; at < end; at++) {
        if (!g_ascii_isdigit(*at) || (*at == '0' && length == 1))
            continue;
        if (length < DECIDING_DIGITS) {
            text[length++] = *at;
        } else {
            exponent++;
            text[length - 1] = (char)(*at == '0' ? text[length - 1] : '1');
        }
    }
    g_snprintf(text + length, sizeof text - length, "e%" G_GINT64_FORMAT, exponent);
    return strtod(text, NULL);
}

typedef struct {
    const char *at, *end;
    uint64_t digits;    /* wraps round past MOST_DIGITS */
    size_t significant; /* digits from the first that is not 0 */
} Cursor;

INLINED bool take(Cursor *cursor, const char *word) {
    size_t length = strlen(word);
    bool there = (size_t)(cursor->end - cursor->at) >= length && memcmp(cursor->at, word, length) == 0;
    cursor->at += there ? length : 0;
    return there;
}

INLINED bool take_character(Cursor *cursor, char character) {
    bool there = cursor->at < cursor->end && *cursor->at == character;
    cursor->at += there;
    return there;
}

/* Steps over any sign; true for a minus. */
INLINED bool take_sign(Cursor *cursor) {
    return take_character(cursor, '-') || (!take_character(cursor, '+') && take(cursor, "−"));
}

/* The mark that is not the decimal one, or a no-break space, wide or narrow. */
INLINED bool take_thousands_mark(Cursor *cursor, char mark) {
    return take_character(cursor, mark == '.' ? ',' : '.') || take(cursor, "\u00a0") ||
           take(cursor, "\u202f");
}

INLINED size_t take_digits(Cursor *cursor) {
    const char *start = cursor->at;
    while (cursor->significant == 0 && cursor->at < cursor->end && *cursor->at == '0')
        cursor->at++;
    const char *first = cursor->at;
    for (; cursor->at < cursor->end && (unsigned)(*cursor->at - '0') < 10; cursor->at++)
        cursor->digits = 10 * cursor->digits + (uint64_t)(*cursor->at - '0');
    cursor->significant += (size_t)(cursor->at - first);
    return (size_t)(cursor->at - start);
}

INLINED bool take_exponent(Cursor *cursor, int64_t *exponent) {
    Cursor rest = {cursor->at, cursor->end};
    if (!take_character(&rest, 'e') && !take_character(&rest, 'E'))
        return false;
    bool negative = take_sign(&rest);
    if (take_digits(&rest) == 0)
        return false;
    int64_t size = rest.significant > 12 ? INT64_C(1) << 40 : (int64_t)rest.digits;
    *exponent += negative ? -size : size;
    cursor->at = rest.at;
    return true;
}

Numeral numeral_read(Cell cell, char mark) {
    static const Numeral none = {NUMERAL_NONE, NAN};
    if (cell.length == 0)
        return cell.kind == CELL_NUMBER ? (Numeral){NUMERAL_PLAIN, cell.number} : none;
    cell = cell_bare(cell.text, cell.text + cell.length);
    NumeralKind kind = cell.length && cell.text[cell.length - 1] == '%' ? NUMERAL_PERCENT : NUMERAL_PLAIN;
    if (kind == NUMERAL_PERCENT)
        cell = cell_bare(cell.text, cell.text + cell.length - 1);
    Cursor cursor = {cell.text, cell.text + cell.length};
    double sign = take_sign(&cursor) ? -1 : 1;
    if (take(&cursor, "Inf") || take(&cursor, "inf"))
        return cursor.at == cursor.end ? (Numeral){kind, sign * INFINITY} : none;

    const char *start = cursor.at;
    size_t whole = take_digits(&cursor);
    bool may_group = whole >= 1 && whole <= 3 && *start != '0';
    for (; may_group && take_thousands_mark(&cursor, mark); whole += 3) {
        if (take_digits(&cursor) != 3)
            return none;
        kind = kind == NUMERAL_PLAIN ? NUMERAL_GROUPED : kind;
    }
    bool marked = take_character(&cursor, mark);
    size_t decimals = marked ? take_digits(&cursor) : 0;
    const char *end = cursor.at;
    int64_t exponent = -(int64_t)decimals;
    bool scaled = take_exponent(&cursor, &exponent);
    if (whole + decimals == 0 || cursor.at != cursor.end)
        return none;

    double value = cursor.significant <= MOST_DIGITS ? scale(cursor.digits, exponent) : NAN;
    if (isnan(value))
        value = scale_slowly(start, end, exponent);
    bool would_lose = !marked && !scaled && (whole > MOST_WHOLE_DIGITS || (whole > 1 && *start == '0'));
    return (Numeral){isinf(value) || (would_lose && kind != NUMERAL_PERCENT) ? NUMERAL_IDENTIFIER : kind,
                     sign * value};
}

Numeral numeral_read_either(Cell cell) {
    Numeral numeral = numeral_read(cell, '.');
    return numeral.kind == NUMERAL_NONE ? numeral_read(cell, ',') : numeral;
}

/* The ASCII character that does the same job in a number: a space for a currency sign, and 0 for none. */
static char plain_character(gunichar character) {
    if (g_unichar_isdigit(character))
        return (char)('0' + g_unichar_digit_value(character));
    if (character == 0xa0 || g_unichar_type(character) == G_UNICODE_CURRENCY_SYMBOL)
        return ' ';
    if (character >= U'！' && character <= U'～')
        character -= U'！' - '!';
    character = character == U'’' ? '\'' : character == U'−' ? '-' : character;
    return character && character < 0x80 && strchr(" .,'()-", (int)character) ? (char)character : 0;
}

/* Brackets, or a minus at either end, make it negative; spaces and apostrophes may group thousands. */
static double read_as_in_accounts(char *text, size_t length, char mark) {
    Cell cell = cell_bare(text, text + length);
    const char *first = cell.text, *last = cell.text + cell.length - 1;
    bool brackets = *first == '(' && *last == ')', before = *first == '-', after = *last == '-';
    cell = cell_bare(first + (brackets || before), last + 1 - (brackets || after));
    for (char *at = text; at < text + length; at++)
        if (*at == ' ' || *at == '\'')
            *at = mark == '.' ? ',' : '.';
    Numeral numeral = numeral_read(cell, mark);
    if (!numeral_has_value(numeral) || signbit(numeral.value) || (before && after))
        return NAN;
    return brackets || before || after ? -numeral.value : numeral.value;
}

bool numeral_read_decorated(Cell cell, char mark, double *value) {
    char text[48] = "";
    size_t length = 0;
    for (const char *at = cell.text; at < cell.text + cell.length; at = g_utf8_next_char(at))
        if (length + 1 == sizeof text || !(text[length++] = plain_character(g_utf8_get_char(at))))
            return false;
    const char *digit = strpbrk(text, "0123456789"), *minus = digit ? strchr(digit, '-') : NULL;
    if (!digit || (minus && strpbrk(minus, "0123456789"))) /* a range, or a code */
        return false;
    *value = read_as_in_accounts(text, length, mark);
    return true;
}

void mark_tally_add(MarkTally *tally, Cell cell) {
    if (cell.length == 0)
        return;
    bool point = numeral_has_value(numeral_read(cell, '.'));
    bool comma = numeral_has_value(numeral_read(cell, ','));
    tally->point += point && !comma;
    tally->comma += comma && !point;
    if (point && comma && tally->unclear.length == 0 && memchr(cell.text, ',', cell.length))
        tally->unclear = cell;
}

char mark_tally_verdict(Reading *reading, const MarkTally *tally) {
    if (tally->comma > tally->point) {
        reading_guess(reading, "decimal commas");
        return ',';
    }
    if (tally->point > tally->comma || tally->unclear.length == 0)
        return '.';
    refuse(reading->ctx,
           "the comma in `%s` may mark decimals or thousands, and nothing else in %s shows which; add "
           "decimal=\",\" or decimal=\".\"",
           cell_text(reading->arena, tally->unclear), reading->name);
    return 0;
}
