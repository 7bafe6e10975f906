/* A piece of LaTeX for \input. Tables do not float, and need only booktabs and, past a page, longtable. */
#include "render/markup.h"

enum { ROWS_ON_A_PAGE = 40 };

/* pdfLaTeX reads accented Latin letters, but no Greek and few signs. */
static const char *spelling(gunichar character) {
    static const struct {
        gunichar character;
        const char *spelling;
    } signs[] = {
        {'\\', "\\textbackslash{}"},
        {'{', "\\{"},
        {'}', "\\}"},
        {'$', "\\$"},
        {'&', "\\&"},
        {'#', "\\#"},
        {'%', "\\%"},
        {'_', "\\_"},
        {'^', "\\textasciicircum{}"},
        {'~', "$\\sim$"},
        {'<', "$<$"},
        {'>', "$>$"},
        {'|', "$|$"},
        {'"', "\\texttt{\\char34}"},
        {'`', "{`}"},
        {0x00B1, "$\\pm$"},
        {0x00B2, "$^2$"},
        {0x00B7, "$\\cdot$"},
        {0x00D7, "$\\times$"},
        {0x2026, "\\dots{}"},
        {0x2192, "$\\rightarrow$"},
        {0x2212, "$-$"},
        {0x221A, "$\\surd$"},
        {0x221E, "$\\infty$"},
        {0x2248, "$\\approx$"},
        {0x2260, "$\\neq$"},
        {0x2264, "$\\leq$"},
        {0x2265, "$\\geq$"},
        {0x0394, "$\\Delta$"},
        {0x039B, "$\\Lambda$"},
        {0x03A3, "$\\Sigma$"},
    };
    static const char *const greek[] = {"$\\alpha$",   "$\\beta$", "$\\gamma$",    "$\\delta$", "$\\epsilon$",
                                        "$\\zeta$",    "$\\eta$",  "$\\theta$",    "$\\iota$",  "$\\kappa$",
                                        "$\\lambda$",  "$\\mu$",   "$\\nu$",       "$\\xi$",    "$o$",
                                        "$\\pi$",      "$\\rho$",  "$\\varsigma$", "$\\sigma$", "$\\tau$",
                                        "$\\upsilon$", "$\\phi$",  "$\\chi$",      "$\\psi$",   "$\\omega$"};
    if (character >= 0x03B1 && character < 0x03B1 + G_N_ELEMENTS(greek))
        return greek[character - 0x03B1];
    for (size_t i = 0; !g_ascii_isalnum(MIN(character, 127)) && i < G_N_ELEMENTS(signs); i++)
        if (signs[i].character == character)
            return signs[i].spelling;
    return NULL;
}

static bool spell(GString *out, gunichar character, const char *at) {
    const char *spelled = spelling(character);
    if (spelled)
        g_string_append(out, spelled);
    else if (character < 128 && strchr("-',", *at) && at[1] == *at) /* a pair would be set as one sign */
        g_string_append_printf(out, "%c{}", *at);
    else
        return false;
    return true;
}

/* The mathematical signs are not of the fixed width. */
static bool spell_fixed(GString *out, gunichar character, const char *at) {
    if (character == ' ')
        g_string_append_c(out, '~');
    else if (character < 128 && g_ascii_ispunct(*at))
        g_string_append_printf(out, "{\\char%u}", character);
    else
        return spell(out, character, at);
    return true;
}

/* A line may break at its spaces. */
static bool spell_code(GString *out, gunichar character, const char *at) {
    return character != ' ' && spell_fixed(out, character, at);
}

static void put_text(GString *out, const char *before, const char *text, const char *after) {
    g_string_append(out, before);
    markup_escape(out, text, spell);
    g_string_append(out, after);
}

static void open_piece(GString *out, const char *title) {
    (void)title;
    g_string_append(out, "% For \\input, after \\usepackage{booktabs, longtable}\n");
}

static void paragraph(GString *out, Role role, const char *text) {
    static const char *const openings[] = {"\\subsubsection*{", "\\noindent{", "\\noindent{\\small ",
                                           "\\noindent{\\textbf{Warning:} "};
    g_string_append(out, openings[role]);
    if (role_may_quote_code(role))
        markup_escape_with_code(out, text, spell, (CodeSpans){"\\texttt{", "}", spell_code});
    else
        markup_escape(out, text, spell);
    g_string_append(out, "}\n");
}

/* With a true minus sign, and a power of ten for an exponent. */
static void put_number(GString *out, const CellColumn *column, const char *cell) {
    const char *exponent = strchr(cell, 'e');
    const char *padding = markup_padding(&(NumberText){0}, column, cell);
    if (g_str_has_suffix(cell, "Inf"))
        g_string_append(out, *cell == '-' ? "$-\\infty$" : "$\\infty$");
    else if (exponent)
        g_string_append_printf(out, "$%.*s\\times10^{%d}$", (int)(exponent - cell), cell,
                               (int)g_ascii_strtoll(exponent + 1, NULL, 10));
    else if (*cell == '-' || *cell == '<')
        g_string_append_printf(out, "$%c$%s", *cell, cell + 1);
    else
        g_string_append(out, cell);
    if (*padding)
        g_string_append_printf(out, "\\phantom{%s}", padding);
}

/* With no row, the headings. */
static void put_row(GString *out, const Cells *cells, const size_t *row) {
    for (size_t i = 0; i < cells->column_count; i++) {
        const CellColumn *column = &cells->columns[i];
        const char *text = row ? column->cells[*row] : column->heading;
        char first = text[strspn(text, " \t\r\n")];
        g_string_append(out, i ? " & " : "");
        if (row && column->numeric)
            put_number(out, column, text);
        else /* the command before a row would take these for its own options */
            put_text(out, i == 0 && first && strchr("[*(", first) ? "{}" : "", text, "");
    }
    g_string_append(out, " \\\\\n");
}

static void put_spanner(GString *out, const Cells *cells) {
    for (size_t i = 0; i < cells->key_count; i++)
        g_string_append(out, "& ");
    g_string_append_printf(out, "\\multicolumn{%zu}{c}", cells->spanned);
    put_text(out, "{", cells->spanner, "} \\\\\n");
    g_string_append_printf(out, "\\cmidrule(lr){%zu-%zu}\n", cells->key_count + 1,
                           cells->key_count + cells->spanned);
}

static void table(GString *out, const Cells *cells, const char *caption) {
    bool is_long = cells->rows > ROWS_ON_A_PAGE;
    g_string_append(out, "\\begin{center}\n");
    if (caption)
        put_text(out, "\\textit{", caption, "}\\par\\nopagebreak\\smallskip\n");
    g_string_append(out, is_long ? "\\begin{longtable}{" : "\\begin{tabular}{");
    for (size_t i = 0; i < cells->column_count; i++)
        g_string_append_c(out, cells->columns[i].numeric ? 'r' : 'l');
    g_string_append(out, "}\n\\toprule\n");
    if (cells->spanner)
        put_spanner(out, cells);
    put_row(out, cells, NULL);
    g_string_append(out, is_long ? "\\midrule\n\\endhead\n" : "\\midrule\n");
    for (size_t row = 0; row < cells->rows; row++) {
        g_string_append(out, cells->ruled[row] ? "\\midrule\n" : "");
        put_row(out, cells, &row);
    }
    g_string_append_printf(out, "\\bottomrule\n\\end{%s}\n\\end{center}\n",
                           is_long ? "longtable" : "tabular");
}

/* Not `verbatim`, which the text itself could end. */
static void lines(GString *out, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "\n", -1);
    g_string_append(out, "\\begin{flushleft}\\ttfamily\\footnotesize\n");
    for (char **line = parts; *line; line++) {
        g_string_append(out, "\\mbox{");
        markup_escape(out, *line, spell_fixed);
        g_string_append(out, "}\\par\n");
    }
    g_string_append(out, "\\end{flushleft}\n");
}

const Markup latex_markup = {
    .open = open_piece, .paragraph = paragraph, .table = table, .lines = lines, .ascii_figures = true};
