#include "command/call.h"
#include "command/manual.h"
#include "frame/builder.h"
#include "io/read.h"

static bool run(Call *call) {
    g_autoptr(Builder) rows = builder_new(call->ctx, "name:text rows columns holds:text");
    for (const Embedded *set = embedded_data_sets; set->name; set++) {
        g_autoptr(Table) table =
            read_text(&(Reading){call->ctx, call->arena, set->name}, set->text, set->length);
        if (!table)
            return false;
        builder_text(rows, set->name);
        builder_numbers(rows, (double)table->rows, (double)table->count);
        g_autofree char *holds = manual_summary(manual_page(set->name));
        builder_text(rows, holds);
    }
    if (!result_show_table(call->result, "datasets", builder_finish(rows),
                           (TableStyle){.most_rows = SIZE_MAX}))
        return false;
    result_note(call->result, "`use NAME` opens one; `help NAME` gives its columns and source.");
    return true;
}

const Command datasets_command = {
    .name = "datasets",
    .summary = "list the built-in data sets",
    .run = run,
};
