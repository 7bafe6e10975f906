#include "syntax.h"

#include "draw.h"

#include "command/session.h"
#include "lang/lexer.h"

enum { STYLE_TEXT = STYLE_SERIES + 2, STYLE_NUMBER = STYLE_SERIES + 3 };

/* `lexer` stands after the token, which `opens` its statement if a command could be there. */
static Style style_of(Lexer lexer, Token token, bool opens, const Command **command) {
    if (token.kind != TOKEN_NAME || token.quoted)
        return token.kind == TOKEN_NUMBER                                 ? (Style)STYLE_NUMBER
               : token.kind == TOKEN_TEXT || token.kind == TOKEN_UNCLOSED ? (Style)STYLE_TEXT
               : token.kind == TOKEN_STRAY                                ? STYLE_ERROR
                                                                          : STYLE_PLAIN;
    g_autofree char *word = g_strndup(lexer.text + token.span.start, token.span.end - token.span.start);
    if (opens && lexer_next(&lexer).kind != TOKEN_EQUALS && (*command = command_find(all_commands, word)))
        return STYLE_CODE;
    return text_equal(word, "if") || text_equal(word, "end") ? STYLE_CODE : STYLE_PLAIN;
}

/* Between tokens there are only spaces and comments. The lines of data after `input` are left plain. */
guint8 *syntax_styles(const char *text) {
    size_t length = strlen(text);
    guint8 *styles = g_malloc0(length + 1);
    if (!g_utf8_validate(text, -1, NULL))
        return styles;
    Lexer lexer = {.text = text};
    const Command *command = NULL;
    bool opens = true, in_data = false;
    for (size_t passed = 0, tokens = 0; passed < length;) {
        Token token = lexer_next(&lexer);
        size_t start = MIN(token.span.start, length), end = MIN(token.span.end, length);
        in_data &= !(tokens == 0 && end - start == 3 && g_str_has_prefix(text + start, "end"));
        if (!in_data) {
            memset(styles + passed, memchr(text + passed, '#', start - passed) ? STYLE_FAINT : STYLE_PLAIN,
                   start - passed);
            memset(styles + start, (int)style_of(lexer, token, opens, &command), end - start);
        }
        tokens = token.kind == TOKEN_END ? 0 : tokens + 1;
        opens = tokens == 0 || (tokens == 2 && token.kind == TOKEN_EQUALS);
        if (token.kind == TOKEN_END && command) {
            in_data = command->body == BODY_TEXT;
            command = NULL;
        }
        passed = end > passed ? end : length;
    }
    return styles;
}

void syntax_put(Page *page, const char *text, const guint8 *styles, size_t start, size_t end) {
    for (size_t stop; start < end; start = stop) {
        for (stop = start + 1; stop < end && styles[stop] == styles[start] && text[stop - 1] != '\n';)
            stop++;
        bool carriage_return = stop - start >= 2 && text[stop - 1] == '\n' && text[stop - 2] == '\r';
        page_put_folded(page, styles[start], text + start,
                        stop - start - (text[stop - 1] == '\n') - carriage_return);
        if (text[stop - 1] == '\n') {
            page_end_line(page);
            page_put(page, STYLE_FAINT, "+ ");
        }
    }
}
