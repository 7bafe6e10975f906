#include "support.h"

#include "command/embedded.h"

Context test_context(void) {
    static Budget budget = {.limit = (size_t)4 << 30};
    static Monitor monitor;
    return (Context){.budget = &budget, .monitor = &monitor, .threads = 2};
}

void check_close(double got, double want, double tolerance, const char *what, const char *file, int line) {
    if (got == want || (isnan(got) && isnan(want)) ||
        fabs(got - want) <= tolerance * (want == 0 ? 1 : fabs(want)))
        return;
    print_error("%s is %.17g, not %.17g\n", what, got, want);
    _fail(file, line);
}

typedef struct {
    Result *result;
    char *message;
} Last;

static void keep_last(void *data, const Outcome *outcome) {
    Last *last = data;
    result_unref(last->result);
    last->result = result_ref(outcome->result);
    if (outcome->error && !last->message)
        last->message = g_strdup(outcome->error->message);
}

static Last run(Session *session, const char *script) {
    Last last = {0};
    session_run(session, &(Source){.text = script}, &(Sink){.finished = keep_last, .data = &last});
    return last;
}

Result *run_script(Session *session, const char *script) {
    Last last = run(session, script);
    if (last.message)
        fail_msg("%s\nfailed: %s", script, last.message);
    return last.result;
}

double run_for_number(Session *session, const char *script) {
    g_autoptr(Result) result = run_script(session, script);
    const Value *value = result_find_value(result, "value");
    assert_non_null(value);
    return value ? value->number : NAN;
}

char *run_for_error(Session *session, const char *script) {
    Last last = run(session, script);
    result_unref(last.result);
    if (!last.message)
        fail_msg("%s\nshould have failed", script);
    return last.message;
}

GPtrArray *manual_examples(void) {
    GPtrArray *examples = g_ptr_array_new_with_free_func(g_free);
    for (const Embedded *page = embedded_pages; page->name; page++) {
        g_auto(GStrv) fenced = g_strsplit(page->text, "```", -1);
        for (char **part = fenced; *part; part++)
            if (g_str_has_prefix(*part, "quadrat\n"))
                g_ptr_array_add(examples, g_strdup(strchr(*part, '\n') + 1));
    }
    return examples;
}
