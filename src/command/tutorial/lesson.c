#include "command/tutorial/lesson.h"

#define TASK_MARK "Task:"
#define HINT_MARK "Hint:"

typedef struct {
    Runner runner; /* on the lesson's own workspace */
    Arena *arena;
    Lesson *lesson;
    Step step;         /* so far */
    const char **open; /* the text that the next line of a comment continues, or NULL */
    bool after_answer; /* nothing but checks has come since the last answer */
} Rehearsal;

const char *lesson_title(Arena *arena, const char *text) {
    text += *text == '#' ? 1 : strlen(text);
    return g_strstrip(arena_slice(arena, text, strcspn(text, "\n")));
}

static void free_workspace(void *workspace) {
    workspace_clear(workspace);
    g_free(workspace);
}

static const Workspace *snapshot(Rehearsal *rehearsal) {
    Workspace *copy = arena_adopt(rehearsal->arena, g_new(Workspace, 1), free_workspace);
    workspace_init(copy);
    copy->keeps_undo = false;
    workspace_adopt(copy, rehearsal->runner.workspace, "");
    return copy;
}

static bool read_comment(Rehearsal *rehearsal, const char *comment, Span span) {
    Context *ctx = rehearsal->runner.ctx;
    Step *step = &rehearsal->step;
    const char *words = comment + strspn(comment, "# \t");
    if (!*words) {
        rehearsal->open = NULL;
        return true;
    }
    rehearsal->after_answer = false;
    if (g_str_has_prefix(comment, "#    ")) {
        *arena_push(rehearsal->arena, step->paragraphs, step->paragraph_count) =
            arena_text(rehearsal->arena, comment + 1);
        rehearsal->open = NULL;
        return true;
    }
    if (g_str_has_prefix(words, TASK_MARK)) {
        if (step->task)
            return refuse_at(ctx, span, "the task before this one has no answer; put a statement under it");
        *(rehearsal->open = &step->task) = NULL;
        words += strlen(TASK_MARK);
    } else if (g_str_has_prefix(words, HINT_MARK)) {
        if (!step->task || step->hint)
            return refuse_at(ctx, span,
                             "a task has one hint, between its `# Task:` and its answer; move this");
        *(rehearsal->open = &step->hint) = NULL;
        words += strlen(HINT_MARK);
    } else if (!rehearsal->open) {
        *(rehearsal->open = arena_push(rehearsal->arena, step->paragraphs, step->paragraph_count)) = NULL;
    }
    const char *so_far = *rehearsal->open;
    *rehearsal->open = g_strstrip(arena_printf(rehearsal->arena, "%s %s", so_far ? so_far : "", words));
    return true;
}

/* The whole lines between two statements. The first is the title, or the end of the statement before. */
static bool read_comments(Rehearsal *rehearsal, Span between) {
    const char *text = rehearsal->lesson->source.text;
    rehearsal->open = NULL;
    size_t at = between.start;
    while ((at += strcspn(text + at, "\n") + 1) < between.end) {
        size_t start = at + strspn(text + at, " \t");
        size_t length = text[start] == '#' ? strcspn(text + start, "\n") : 0;
        g_autofree char *comment = g_strchomp(g_strndup(text + start, length));
        if (!read_comment(rehearsal, comment, (Span){start, start + length}))
            return false;
    }
    return true;
}

static void show_nothing(void *data, const Outcome *outcome) {
    (void)data, (void)outcome;
}

static bool rehearse(Rehearsal *rehearsal, const Statement *statement, Rehearsed *rehearsed) {
    Runner runner = rehearsal->runner;
    g_auto(Workspace) layer = workspace_layer(runner.workspace);
    runner.workspace = &layer;
    Outcome outcome = runner_announce(&runner, statement, rehearsal->arena);
    if (!arena_own(rehearsal->arena, runner_execute(&runner, statement, &outcome, rehearsal->arena),
                   result_unref))
        return false;
    workspace_commit(&layer, outcome.text, strlen(outcome.text));
    *rehearsed = (Rehearsed){outcome, snapshot(rehearsal)};
    return true;
}

static bool read_statement(Rehearsal *rehearsal, const Statement *statement) {
    Lesson *lesson = rehearsal->lesson;
    Step *step = &rehearsal->step;
    const char *command = statement->command->name;
    if (text_equal(command, "quit"))
        return refuse(rehearsal->runner.ctx, "`quit` cannot stand in a lesson; take it out");
    const Workspace *before = step->task ? snapshot(rehearsal) : NULL;
    Rehearsed rehearsed;
    if (!rehearse(rehearsal, statement, &rehearsed))
        return false;
    if (step->task) {
        step->before = before;
        step->answer = rehearsed;
        *arena_push(rehearsal->arena, lesson->steps, lesson->step_count) = *step;
        *step = (Step){0};
        rehearsal->after_answer = true;
    } else if (rehearsal->after_answer && text_equal(command, "assert")) {
        Step *answered = &lesson->steps[lesson->step_count - 1];
        *arena_push(rehearsal->arena, answered->checks, answered->check_count) = statement;
    } else {
        *arena_push(rehearsal->arena, step->given, step->given_count) = rehearsed;
        rehearsal->after_answer = false;
    }
    return true;
}

static bool read_steps(Rehearsal *rehearsal) {
    Context *ctx = rehearsal->runner.ctx;
    const Source *source = &rehearsal->lesson->source;
    Reader reader = {.commands = all_commands, .text = source->text};
    for (size_t done = 0;;) {
        const Statement *statement = reader_next(ctx, rehearsal->arena, &reader);
        Span between = {done, statement ? statement->span.start : strlen(source->text)};
        if (!ctx->error.message && !read_comments(rehearsal, between)) {
            source_locate(source, &ctx->error, (Span){0, 1}, 1);
            return false;
        }
        if (!statement)
            return true;
        if (ctx->error.message || !read_statement(rehearsal, statement)) {
            runner_locate(&rehearsal->runner, statement);
            return false;
        }
        done = statement->span.end;
    }
}

const Lesson *lesson_read(const Runner *runner, Arena *arena, Source source) {
    Context *ctx = runner->ctx;
    Lesson *lesson = arena_make(arena, Lesson, 1);
    *lesson = (Lesson){source, lesson_title(arena, source.text)};
    if (!*lesson->title || g_str_has_prefix(lesson->title, TASK_MARK))
        return refuse_null(ctx, "`%s` has no title; make its first line a comment, as `# Ponds`",
                           source.name);
    g_auto(Workspace) workspace;
    workspace_init(&workspace);
    workspace.script.writes_nothing = true;
    /* With no sink at all, results would lack the lines that confirm them. */
    Sink sink = {.finished = show_nothing};
    Rehearsal rehearsal = {
        {ctx, runner->session, &workspace, &lesson->source, &sink, runner->depth + 1, .in_lesson = true},
        arena,
        lesson};
    if (!read_steps(&rehearsal))
        return NULL;
    if (rehearsal.step.task)
        return refuse_null(ctx, "the last task of `%s` has no answer; put a statement under it", source.name);
    if (lesson->step_count == 0)
        return refuse_null(ctx, "`%s` sets no task; put `# Task: ...` above a statement, or `run` it",
                           source.name);
    size_t with_end = lesson->step_count;
    *arena_push(arena, lesson->steps, with_end) = rehearsal.step;
    return lesson;
}
