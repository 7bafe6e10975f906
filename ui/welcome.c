#include "welcome.h"

enum { SUGGESTIONS = 3, EXPLANATION_COLUMN = 25 };

typedef struct {
    const char *statement, *explanation;
} Suggested;

static const Suggested without_data[SUGGESTIONS] = {
    {"use mtcars", "open built-in data, or your own: use \"file.csv\""},
    {"lm mpg ~ wt + hp", "fit a regression"},
    {"plot residuals", "see how well it fits"},
};

static const Suggested with_data[SUGGESTIONS] = {
    {"summary", "summarise every column"},
    {"plot Y ~ X", "draw one of your columns against another"},
    {"lm Y ~ X", "fit a regression"},
};

void welcome_put(Page *page, bool has_data) {
    page_put(page, STYLE_HEADING, PACKAGE_STRING);
    page_paragraph(page, STYLE_PLAIN, ", a statistics workbench. Three things to try:", 0);
    page_gap(page);
    for (size_t i = 0; i < SUGGESTIONS; i++) {
        const Suggested *suggested = has_data ? &with_data[i] : &without_data[i];
        page_spaces(page, 2);
        page_put(page, STYLE_CODE, suggested->statement);
        page_spaces(page, EXPLANATION_COLUMN - page->column);
        if (page->width >= (size_t)2 * EXPLANATION_COLUMN)
            page_wrap(page, STYLE_PLAIN, suggested->explanation, EXPLANATION_COLUMN);
        page_end_line(page);
    }
    page_gap(page);
    page_put(page, STYLE_PLAIN, "New here?");
    page_spaces(page, 1);
    page_put(page, STYLE_CODE, "tutorial");
    page_spaces(page, 1);
    page_paragraph(page, STYLE_PLAIN, "teaches the essentials in ten minutes.", 0);
    page_paragraph(page, STYLE_FAINT, "Tab completes any name, `help` lists the commands, and `quit` leaves.",
                   0);
}
