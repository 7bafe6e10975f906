#include "command/tutorial/tutor.h"

#include "command/tutorial/judge.h"

static const Lesson *lesson_of(const Workspace *workspace) {
    return workspace->lesson->object;
}

const Step *tutor_step(const Workspace *workspace) {
    return workspace->lesson ? &lesson_of(workspace)->steps[workspace->lesson_step] : NULL;
}

/* As if it had just run here. */
static void perform(const Runner *runner, const Rehearsed *rehearsed) {
    Outcome outcome = rehearsed->outcome;
    outcome.depth = runner->depth + 1;
    workspace_adopt(runner->workspace, rehearsed->after, outcome.text);
    if (runner->sink && runner->sink->started)
        runner->sink->started(runner->sink->data,
                              &(Outcome){outcome.text, outcome.line, .depth = outcome.depth});
    if (runner->sink)
        runner->sink->finished(runner->sink->data, &outcome);
}

/* Where the answer draws random numbers, each attempt at it gets the same ones. */
static void rewind_draws(Workspace *workspace) {
    const Step *step = tutor_step(workspace);
    if (memcmp(&step->before->random, &step->answer.after->random, sizeof(Random)) != 0)
        workspace->random = step->before->random;
}

static void pose(const Runner *runner, Result *reply, bool with_ways_out) {
    Workspace *workspace = runner->workspace;
    size_t number = workspace->lesson_step + 1, count = lesson_of(workspace)->step_count;
    rewind_draws(workspace);
    result_number(reply, "step", (double)number);
    result_number(reply, "steps", (double)count);
    result_heading(reply, "Step %zu of %zu. %s", number, count, tutor_step(workspace)->task);
    if (with_ways_out)
        result_note(reply, "`tutorial hint` helps, `tutorial skip` answers it, `tutorial stop` leaves.");
}

static void end_lesson(Workspace *workspace) {
    g_clear_pointer(&workspace->lesson, result_unref);
}

/* `opening` runs on into the first paragraph, as lines are few on a small screen. */
static void enter_step(const Runner *runner, Result *reply, const char *opening, bool with_ways_out) {
    const Step *step = tutor_step(runner->workspace);
    for (size_t i = 0; i < step->given_count; i++)
        perform(runner, &step->given[i]);
    for (size_t i = 0; i < step->paragraph_count; i++)
        result_say(reply, "%s%s%s", i ? "" : opening, i || !*opening ? "" : " ", step->paragraphs[i]);
    if (step->paragraph_count == 0 && *opening)
        result_say(reply, "%s", opening);
    if (step->task) {
        pose(runner, reply, with_ways_out);
        return;
    }
    result_number(reply, "finished", 1);
    result_heading(reply, "That is the end of the lesson. `tutorial list` shows the others.");
    end_lesson(runner->workspace);
}

void tutor_begin(const Runner *runner, Result *reply, const Result *owner, size_t step) {
    Workspace *workspace = runner->workspace;
    end_lesson(workspace);
    workspace->lesson = result_ref(owner);
    workspace->lesson_step = step;
    result_heading(reply, "%s", lesson_of(workspace)->title);
    if (step == 0) {
        enter_step(runner, reply, "", true);
        return;
    }
    workspace_adopt(workspace, tutor_step(workspace)->before, "tutorial");
    pose(runner, reply, true);
}

void tutor_repeat_task(const Runner *runner, Result *reply) {
    pose(runner, reply, true);
}

void tutor_skip(const Runner *runner, Result *reply) {
    const Rehearsed *answer = &tutor_step(runner->workspace)->answer;
    result_set(reply, "answer", value_text(answer->outcome.text));
    perform(runner, answer);
    runner->workspace->lesson_step++;
    enter_step(runner, reply, "", false);
}

void tutor_reset(const Runner *runner, Result *reply) {
    workspace_adopt(runner->workspace, tutor_step(runner->workspace)->before, "tutorial reset");
    result_say(reply, "The lesson's table and results are as they were when this step began.");
    pose(runner, reply, false);
}

void tutor_stop(const Runner *runner, Result *reply) {
    const Source *source = &lesson_of(runner->workspace)->source;
    const char *quote = source->folder ? "\"" : "";
    result_say(reply, "You have left the lesson. `tutorial %s%s%s, step=%zu` takes it up again.", quote,
               source->name, quote, runner->workspace->lesson_step + 1);
    end_lesson(runner->workspace);
}

/* These have had their replies, or want none; and a page of the manual should stay in view. */
static bool goes_unanswered(const Result *result, bool right) {
    static const char *const commands[] = {"tutorial", "run", "quit", "mark", NULL};
    return g_strv_contains(commands, result->command) || (!right && text_equal(result->command, "help"));
}

void tutor_respond(const Runner *runner, const Outcome *outcome) {
    Workspace *workspace = runner->workspace;
    const Step *step = tutor_step(workspace);
    if (!step || runner->in_loop || runner->collector)
        return;
    g_autoptr(Arena) arena = arena_new();
    Verdict verdict = {0};
    if (outcome->result)
        verdict = judge_step(runner, arena, lesson_of(workspace), step, outcome->result);
    if (outcome->result && goes_unanswered(outcome->result, verdict.right))
        return;
    g_autoptr(Result) reply = result_new("tutorial");
    result_number(reply, "right", verdict.right);
    result_say(reply, "%s", ""); /* sets it apart from the statement's own output */
    if (verdict.right) {
        workspace->lesson_step++;
        enter_step(runner, reply, "Right.", false);
    } else {
        if (verdict.fault)
            result_say(reply, "Not yet. %s", verdict.fault);
        if (verdict.table_strayed)
            result_say(reply, "The table has changed since this step began; `tutorial reset` restores it.");
        pose(runner, reply, true);
    }
    if (runner->sink)
        runner->sink->finished(runner->sink->data,
                               &(Outcome){"", outcome->line, .result = reply, .depth = runner->depth,
                                          .digits = workspace->digits});
}
