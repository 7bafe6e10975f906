#include "base/context.h"

void error_clear(Error *error) {
    g_free(error->message);
    g_free(error->file);
    g_free(error->line_text);
    *error = (Error){0};
}

/* A message that quotes a vast name or expression keeps its start and its way out. */
static char *abridged(char *message) {
    enum { HEAD = 200, TAIL = 300, LONGEST = 1000 };
    size_t length = strlen(message);
    if (length <= LONGEST)
        return message;
    g_autofree char *whole = message;
    return g_strdup_printf("%.*s ... %s", (int)(g_utf8_find_next_char(whole + HEAD, NULL) - whole), whole,
                           g_utf8_find_next_char(whole + length - TAIL, NULL));
}

void context_record(Context *ctx, Span span, const char *format, ...) {
    if (ctx->error.message)
        return;
    va_list arguments;
    va_start(arguments, format);
    ctx->error.message = abridged(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    ctx->error.span = span;
}

bool context_place(Context *ctx, Span span) {
    if (ctx->error.span.end == 0)
        ctx->error.span = span;
    return false;
}

bool context_prefix(Context *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *prefix = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = ctx->error.message;
    ctx->error.message = g_strconcat(prefix, message, NULL);
    return false;
}

bool context_recover(Context *ctx) {
    if (ctx->error.fatal)
        return false;
    error_clear(&ctx->error);
    return true;
}

bool context_continue(Context *ctx) {
    if (!atomic_load_explicit(&ctx->monitor->cancelled, memory_order_relaxed))
        return true;
    ctx->error.fatal = true;
    return refuse(ctx, "cancelled; nothing was changed");
}

bool context_progress(Context *ctx, size_t done, size_t total) {
    if (!ctx->inside_loop) {
        atomic_store_explicit(&ctx->monitor->total, total, memory_order_relaxed);
        atomic_store_explicit(&ctx->monitor->done, done, memory_order_relaxed);
    }
    return context_continue(ctx);
}
