/* Whether a step of a lesson has been done. */
#pragma once

#include "command/tutorial/lesson.h"

typedef struct {
    bool right;
    const char *fault;  /* a sentence on what is amiss; NULL if the statement was no attempt at the task */
    bool table_strayed; /* the current table is no longer one that the task can be done on */
} Verdict;

/* Judges the runner's workspace, and the result of the statement that has just run in it. An answer that
 * changes the table or makes a name is judged by those, and any other by its result. */
Verdict judge_step(const Runner *runner, Arena *arena, const Lesson *lesson, const Step *step,
                   const Result *result);
