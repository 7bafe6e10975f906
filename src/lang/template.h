/* `{v}` in a name or a text. The tree is rewritten, never the script, so a value cannot become code. */
#pragma once

#include "lang/names.h"
#include "lang/statement.h"

/* The statement with every placeholder outside its body filled in. */
const Statement *template_fill(Context *ctx, Arena *arena, const Names *names, const Statement *statement);

/* Refuses a text that braces or `paste` have made too long: in a loop, either can double it each time. */
bool made_text_fits(Context *ctx, Span span, const GString *text);
