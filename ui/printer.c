#include "printer.h"

#include "render/json.h"
#include "render/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

Page *printer_page(const Options *options, FILE *stream) {
    struct winsize size;
    bool sized = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col >= 20;
    return page_new(options->width ? (size_t)options->width : sized ? size.ws_col : 80, options->ascii);
}

void printer_print(const Options *options, const Page *page, FILE *stream) {
    g_autofree char *text = page_to_string(page, options->colour && isatty(fileno(stream)));
    fputs(text, stream);
    fflush(stream);
}

void printer_error(const Options *options, const Error *error) {
    g_autoptr(Page) page = printer_page(options, stderr);
    text_error(page, error);
    printer_print(options, page, stderr);
}

static FILE *stream_of(const Printer *printer) {
    return printer->stream ? printer->stream : stdout;
}

static void note_fault(Printer *printer) {
    if (!printer->fault && ferror(stream_of(printer)))
        printer->fault = errno;
}

static void echo_statement(void *data, const Outcome *outcome) {
    Printer *printer = data;
    if (outcome->in_loop || printer->options->no_echo || (!printer->echo && outcome->depth == 0))
        return;
    g_autoptr(Page) page = printer_page(printer->options, stream_of(printer));
    if (printer->needs_gap)
        page_end_line(page);
    printer->needs_gap = false;
    text_statement(page, outcome->text);
    printer_print(printer->options, page, stream_of(printer));
    note_fault(printer);
}

void printer_put_result(Page *page, const Options *options, const Outcome *outcome) {
    text_result(page, outcome->result, (TextOptions){outcome->digits, outcome->quiet, outcome->in_loop});
    if (options->time && outcome->depth == 0) {
        page_printf(page, STYLE_FAINT, "(%s s)", ROUNDED(outcome->seconds, 3));
        page_end_line(page);
    }
}

static void print_text(void *data, const Outcome *outcome) {
    Printer *printer = data;
    if (outcome->error) {
        printer_error(printer->options, outcome->error);
        printer->needs_gap = printer->echo;
        return;
    }
    g_autoptr(Page) page = printer_page(printer->options, stream_of(printer));
    printer_put_result(page, printer->options, outcome);
    if (page->text->len == 0)
        return;
    if (printer->needs_gap && (outcome->depth > 0 || printer->options->no_echo))
        fputc('\n', stream_of(printer));
    bool one_line = strchr(page->text->str, '\n')[1] == '\0';
    printer->needs_gap = !one_line || !(outcome->in_loop || printer->options->no_echo);
    printer_print(printer->options, page, stream_of(printer));
    note_fault(printer);
}

static void write_to_stream(void *stream, const char *bytes, size_t length) {
    fwrite(bytes, 1, length, stream);
}

static void print_json(void *data, const Outcome *outcome) {
    Printer *printer = data;
    if (outcome->depth > 0)
        return;
    json_record((Output){write_to_stream, stream_of(printer)},
                (JsonRecord){outcome->line, outcome->name, outcome->result, outcome->error, outcome->quiet,
                             printer->options->time ? outcome->seconds : NAN});
    fflush(stream_of(printer));
    note_fault(printer);
}

Sink printer_sink(Printer *printer) {
    return printer->options->json ? (Sink){NULL, print_json, printer}
                                  : (Sink){echo_statement, print_text, printer};
}
