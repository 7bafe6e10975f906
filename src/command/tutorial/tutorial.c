#include "command/call.h"
#include "command/embedded.h"
#include "command/tutorial/tutor.h"
#include "frame/builder.h"

#define FIRST_LESSON "basics"

static void give_hint(const Runner *runner, Result *reply) {
    const Step *step = tutor_step(runner->workspace);
    const char *command = step->answer.outcome.result->command;
    if (step->hint)
        result_say(reply, "Hint: %s", step->hint);
    else
        result_say(reply, "Hint: use `%s`, which `help %s` explains.", command, command);
    tutor_repeat_task(runner, reply);
}

static const struct {
    const char *word;
    void (*act)(const Runner *runner, Result *reply);
} moves[] = {{"hint", give_hint}, {"skip", tutor_skip}, {"reset", tutor_reset}, {"stop", tutor_stop}};

/* The moves, `list`, and the lessons. */
static const char *word_at(size_t index) {
    size_t count = G_N_ELEMENTS(moves);
    return index < count    ? moves[index].word
           : index == count ? "list"
                            : embedded_lessons[index - count - 1].name;
}

static bool list_lessons(Call *call) {
    g_autoptr(Builder) rows = builder_new(call->ctx, "lesson:text about:text");
    for (const Embedded *lesson = embedded_lessons; lesson->name; lesson++) {
        builder_text(rows, lesson->name);
        builder_text(rows, lesson_title(call->arena, lesson->text));
    }
    result_note(call->result, "`tutorial NAME` starts one.");
    return result_show_table(call->result, "lessons", builder_finish(rows), (TableStyle){0});
}

static bool find_built_in(Call *call, const Node *node, const char *name, Source *source) {
    const Embedded *lesson = embedded_find(embedded_lessons, name);
    if (lesson) {
        *source = (Source){lesson->name, NULL, lesson->text};
        return true;
    }
    Suggestion near = {.typed = name};
    for (size_t i = 0; word_at(i); i++)
        suggestion_offer(&near, word_at(i));
    return refuse_at(
        call->ctx, node ? node->span : NO_SPAN, "no lesson `%s`%s", name,
        suggestion_text(&near, "; `tutorial list` shows them, and a file's name goes in quotes"));
}

static bool read_source(Call *call, const Node *node, Arena *arena, Source *source) {
    const char *given = eval_text(&call->scope, node);
    const char *path = given ? arena_text(arena, call_path(call, given)) : NULL;
    if (!path)
        return context_place(call->ctx, node->span);
    *source = (Source){path, arena_own(arena, g_path_get_dirname(path), g_free),
                       arena_own(arena, source_read(call->ctx, path), g_free)};
    return source->text || context_place(call->ctx, node->span);
}

static bool begin(Call *call, const Node *node, const char *word) {
    g_autoptr(Result) owner = result_new("tutorial");
    Source source = {0};
    if (!(word ? find_built_in(call, node, word, &source) : read_source(call, node, owner->arena, &source)))
        return false;
    const Lesson *lesson = owner->object = lesson_read(call->runner, owner->arena, source);
    if (!lesson)
        return false;
    size_t step = (size_t)option_number(call, "step");
    if (step > lesson->step_count)
        return refuse_at(call->ctx, option_span(call, "step"),
                         "the lesson has only %zu step%s; choose one of those", lesson->step_count,
                         text_plural(lesson->step_count));
    tutor_begin(call->runner, call->result, owner, step - 1);
    return true;
}

static bool run(Call *call) {
    const Runner *runner = call->runner;
    if (runner->in_loop || runner->collector || runner->in_lesson)
        return refuse(call->ctx, "`tutorial` cannot stand in a block or a lesson; take it out");
    const Node *node = call->argument_count ? call->arguments[0] : NULL;
    const Step *step = tutor_step(call->workspace);
    if (!node && step && !option_given(call, "step")) {
        tutor_repeat_task(runner, call->result);
        return true;
    }
    if (!node && step)
        return refuse(call->ctx, "`step` needs a lesson; write `tutorial NAME, step=N`");
    if (!node)
        return begin(call, NULL, FIRST_LESSON);
    if (node->kind != NODE_NAME || g_str_has_suffix(node->name, ".qd"))
        return begin(call, node, NULL);
    if (text_equal(node->name, "list"))
        return list_lessons(call);
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        if (!text_equal(node->name, moves[i].word))
            continue;
        if (!step)
            return refuse_at(call->ctx, node->span, "no lesson is under way; `tutorial` starts one");
        moves[i].act(runner, call->result);
        return true;
    }
    return begin(call, node, node->name);
}

static const Option options[] = {
    {"step", OPTION_WHOLE, "start the lesson at this step", .fallback = 1, .low = 1},
    {0},
};

const Command tutorial_command = {
    .name = "tutorial",
    .usage = "[LESSON | \"FILE\" | list | hint | skip | reset | stop]",
    .summary = "learn by doing, one task at a time",
    .syntax = SYNTAX_EXPRESSIONS,
    .most = 1,
    .takes = TAKES_FILES,
    .names = word_at,
    .options = options,
    .run = run,
};
