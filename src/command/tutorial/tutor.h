/* Leads a student through the lesson under way, whose place is kept in the workspace. Only statements that
 * succeed move it, so replaying a journal brings it to the same step. */
#pragma once

#include "command/tutorial/lesson.h"

/* NULL if no lesson is under way. */
const Step *tutor_step(const Workspace *workspace);

/* These write to `reply` what the student should read. `owner` keeps the lesson alive, as its `object`. */
void tutor_begin(const Runner *runner, Result *reply, const Result *owner, size_t step);
void tutor_repeat_task(const Runner *runner, Result *reply);
void tutor_skip(const Runner *runner, Result *reply);
void tutor_reset(const Runner *runner, Result *reply);
void tutor_stop(const Runner *runner, Result *reply);

/* After a statement has been shown: judges it, and gives the sink the reply as an outcome of its own. */
void tutor_respond(const Runner *runner, const Outcome *outcome);
