/* A lesson is a script whose comments set tasks; help/tutorial.md has the form. It is run once when it is
 * read, in a workspace of its own, so what each task should give does not depend on what the student does. */
#pragma once

#include "command/runner.h"

/* One of the lesson's statements, as it ran. */
typedef struct {
    Outcome outcome;
    const Workspace *after;
} Rehearsed;

typedef struct {
    const char **paragraphs; /* to read before the task */
    Rehearsed *given;        /* statements that are run for the student */
    const char *task, *hint; /* the hint may be NULL */
    const Workspace *before; /* as the task finds it */
    Rehearsed answer;
    const Statement **checks; /* if there are any, these `assert`s judge in place of the answer's result */
    size_t paragraph_count, given_count, check_count;
} Step;

typedef struct Lesson {
    Source source;
    const char *title;
    Step *steps; /* and one more, with no task, for whatever follows the last */
    size_t step_count;
} Lesson;

/* It lives in the arena, as the source's texts must. An error has its place in the lesson. */
const Lesson *lesson_read(const Runner *runner, Arena *arena, Source source);

/* The first line of a lesson's text, without its `#`. */
const char *lesson_title(Arena *arena, const char *text);
