/* A figure written to a file. */
#include "command/plot/request.h"
#include "io/write_file.h"
#include "render/figure_text.h"
#include "render/print/print.h"

static GBytes *as_text(const Figure *figure) {
    enum { USUAL_WIDTH = 80 };
    g_autoptr(Page) page = page_new(USUAL_WIDTH, false);
    figure_text_in_flow(page, figure);
    return g_bytes_new(page->text->str, page->text->len);
}

bool write_figure(const Call *call, const Figure *figure) {
    static const char *const extensions[] = {
        [PRINT_SVG] = ".svg", [PRINT_PNG] = ".png", [PRINT_PDF] = ".pdf", ".txt"};
    const char *name = option_text(call, "file");
    size_t format = 0;
    while (format < G_N_ELEMENTS(extensions) && !has_extension(name, extensions[format]))
        format++;
    if (format == G_N_ELEMENTS(extensions))
        return refuse_at(call->ctx, option_span(call, "file"),
                         "`%s` names no format for a figure; end it in .svg, .png, .pdf or .txt", name);
    const char *path = call_output_path(call, name);
    g_autoptr(GBytes) bytes = !path                ? NULL
                              : format > PRINT_PDF ? as_text(figure)
                                                   : print_figure(call->ctx, figure, (PrintFormat)format);
    if (!bytes || !write_whole_file(call->ctx, path, option_flag(call, "replace"),
                                    g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
        return context_place(call->ctx, option_span(call, "file"));
    if (path != OUTPUT_NOWHERE)
        result_status(call->result, "Saved %s", name);
    return true;
}
