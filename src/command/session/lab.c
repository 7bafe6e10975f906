#include "command/embedded.h"
#include "command/session/block.h"
#include "command/tutorial/lesson.h"
#include "frame/builder.h"
#include "io/write_file.h"

#include <stdlib.h>

/* A lab's file is its number and its name, as in 03_regression.qd. The marking example has no number. */
static const char *short_name(const Embedded *lab) {
    return lab->name + strspn(lab->name, "0123456789_");
}

static double lab_number(const Embedded *lab) {
    return g_ascii_isdigit(*lab->name) ? g_ascii_strtod(lab->name, NULL) : NAN;
}

static bool list_labs(Call *call) {
    g_autoptr(Builder) rows = builder_new(call->ctx, "lab name:text title:text");
    for (const Embedded *lab = embedded_labs; lab->name; lab++) {
        builder_numbers(rows, lab_number(lab));
        builder_text(rows, short_name(lab));
        builder_text(rows, lesson_title(call->arena, lab->text));
    }
    result_note(call->result, "`lab 1` shows one; add `, run` to run it, or `, copy` to save it as a file.");
    return result_show_table(call->result, "labs", builder_finish(rows), (TableStyle){0});
}

static const Embedded *find_lab(const Call *call, const Node *node) {
    const char *name = node_word(node) ? node_word(node) : eval_text(&call->scope, node);
    if (!name)
        return NULL;
    double number;
    bool numbered = number_parse(name, &number);
    Suggestion near = {.typed = name};
    for (const Embedded *lab = embedded_labs; lab->name; lab++) {
        if (numbered ? number == lab_number(lab)
                     : text_equal(name, short_name(lab)) || text_equal(name, lab->name))
            return lab;
        suggestion_offer(&near, short_name(lab));
    }
    return refuse_null_at(call->ctx, node->span, "no lab `%s`%s", name,
                          suggestion_text(&near, "; `lab` lists them"));
}

/* The comments of a lab are Markdown already, and its statements become blocks of code. */
static bool show_lab(Call *call, const Embedded *lab) {
    g_autoptr(GString) page = g_string_new("# ");
    g_auto(GStrv) lines = g_strsplit(lab->text, "\n", -1);
    bool in_code = false;
    for (char **line = lines; *line; line++) {
        bool is_code = **line && **line != '#';
        if (is_code != in_code)
            g_string_append(page, "```\n");
        in_code = is_code;
        bool is_prose = **line == '#' && (*line)[1] != '#';
        g_string_append_printf(page, "%s\n", is_prose ? *line + MIN(strlen(*line), 2) : *line);
    }
    result_add_block(call->result,
                     (Block){.kind = BLOCK_MARKDOWN, .text = arena_text(call->result->arena, page->str)});
    return true;
}

static bool copy_lab(Call *call, const Embedded *lab, const char *file) {
    const char *path = call_output_path(call, file);
    if (!path || path == OUTPUT_NOWHERE)
        return path;
    result_status(call->result, "Saved %s", file);
    return write_whole_file(call->ctx, path, option_flag(call, "replace"), lab->text, lab->length);
}

static bool run(Call *call) {
    bool copies = option_flag(call, "copy"), runs = option_flag(call, "run");
    if (call->argument_count == 0)
        return copies || runs ? refuse(call->ctx, "no lab is named; give its number, as in `lab 1, %s`",
                                       copies ? "copy" : "run")
                              : list_labs(call);
    const Embedded *lab = find_lab(call, call->arguments[0]);
    if (!lab)
        return false;
    const char *file = arena_printf(call->arena, "%s.qd", lab->name);
    result_set(call->result, "file", value_text(file));
    if (!copies && !runs)
        return show_lab(call, lab);
    return (!copies || copy_lab(call, lab, file)) &&
           (!runs || block_run_script(call, &(Source){.name = file, .text = lab->text}));
}

static const Option options[] = {
    {"run", OPTION_FLAG, .summary = "run it in this workspace"},
    {"copy", OPTION_FLAG, .summary = "save it as a file, to edit or to hand out"},
    {"replace", OPTION_FLAG, .summary = "let the copy write over a file that exists"},
    {0},
};

const Command lab_command = {
    .name = "lab",
    .usage = "[NUMBER | NAME]",
    .summary = "list the labs, or show, run or copy one",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .options = options,
    .run = run,
};
