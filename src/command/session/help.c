#include "command/call.h"
#include "command/manual.h"
#include "frame/builder.h"

static bool show_page(Call *call, const Embedded *page) {
    result_set(call->result, "page", value_text(page->name));
    result_add_block(call->result, (Block){.kind = BLOCK_MARKDOWN, .text = page->text});
    return true;
}

static bool run(Call *call) {
    enum { MOST_LISTED = 8 };
    const char *topic = call->statement->raw;
    const Embedded *page = manual_page(topic);
    if (page)
        return show_page(call, page);
    g_autoptr(GPtrArray) found = manual_search(topic);
    if (found->len == 1)
        return show_page(call, found->pdata[0]);
    if (found->len == 0) {
        Suggestion near = {.typed = topic};
        for (page = embedded_pages; page->name; page++)
            suggestion_offer(&near, page->name);
        return refuse(call->ctx, "no page mentions `%s`%s", topic,
                      suggestion_text(&near, "; `help` lists the commands"));
    }
    g_autoptr(Builder) rows = builder_new(call->ctx, "page:text about:text");
    for (size_t i = 0; i < MIN(found->len, MOST_LISTED); i++) {
        g_autofree char *summary = manual_summary(page = found->pdata[i]);
        builder_text(rows, page->name);
        builder_text(rows, summary);
    }
    result_say(call->result, "These pages mention \"%s\"; `help PAGE` opens one.", topic);
    return result_show_table(call->result, "pages", builder_finish(rows), (TableStyle){0});
}

const Command help_command = {
    .name = "help",
    .usage = "[TOPIC]",
    .summary = "read or search the manual",
    .syntax = SYNTAX_TOPIC,
    .takes = TAKES_TOPICS,
    .run = run,
};
