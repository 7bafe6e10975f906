#include "command/call.h"
#include "command/manual.h"
#include "command/signpost.h"
#include "frame/builder.h"

static void show_markdown(Call *call, const char *markdown) {
    result_add_block(call->result, (Block){.kind = BLOCK_MARKDOWN, .text = markdown});
}

static bool show_page(Call *call, const Embedded *page, const char *topic) {
    result_set(call->result, "page", value_text(page->name));
    show_markdown(call, arena_own(call->result->arena, manual_excerpt(page, topic), g_free));
    return true;
}

/* Gives the page to go with them: that of a textbook's name, or the one on which they agree. */
static const Embedded *show_signposts(Call *call, Signposts signposts) {
    const Embedded *page = signposts.count ? signposts.items[0].page : NULL;
    for (size_t i = 0; i < signposts.count; i++) {
        const Signpost *signpost = &signposts.items[i];
        const char *name = signpost->program
                               ? arena_printf(call->arena, "`%s` in %s", signpost->name, signpost->program)
                               : signpost->name;
        show_markdown(call, arena_printf(call->result->arena, "For %s, use %s", name, signpost->advice));
        if (!signpost->program)
            break;
        page = signpost->page == page ? page : NULL;
    }
    return page;
}

static bool search(Call *call, const char *topic) {
    enum { MOST_LISTED = 8 };
    g_autoptr(GPtrArray) found = manual_search(topic);
    if (found->len == 1) {
        const Embedded *page = found->pdata[0];
        result_say(call->result, "No page is called \"%s\", but `%s` mentions it.", topic, page->name);
        return show_page(call, page, "");
    }
    if (found->len == 0) {
        Suggestion near = {.typed = topic};
        for (const Embedded *page = embedded_pages; page->name; page++)
            suggestion_offer(&near, page->name);
        Signposts signposts = signposts_all(call->arena);
        for (size_t i = 0; i < signposts.count; i++)
            suggestion_offer(&near, signposts.items[i].name);
        return refuse(call->ctx, "no page mentions `%s`%s", topic,
                      suggestion_text(&near, "; `help` lists the commands, and `help topics` the methods"));
    }
    g_autoptr(Builder) rows = builder_new(call->ctx, "page:text about:text");
    for (size_t i = 0; i < MIN(found->len, MOST_LISTED); i++) {
        const Embedded *page = found->pdata[i];
        g_autofree char *summary = manual_summary(page);
        builder_text(rows, page->name);
        builder_text(rows, summary);
    }
    result_say(call->result, "These pages mention \"%s\"; `help PAGE` opens one.", topic);
    return result_show_table(call->result, "pages", builder_finish(rows), (TableStyle){0});
}

static bool run(Call *call) {
    const char *topic = call->statement->raw;
    const Embedded *page = manual_page(topic);
    if (page && (text_equal(page->name, topic) || strchr(topic, '(')))
        return show_page(call, page, topic);
    Signposts signposts = signposts_for(call->arena, topic);
    const Embedded *signposted = show_signposts(call, signposts);
    if (page)
        return show_page(call, page, topic);
    if (signposted)
        return show_page(call, signposted, "");
    return signposts.count > 0 || search(call, topic);
}

const Command help_command = {
    .name = "help",
    .usage = "[TOPIC]",
    .summary = "read or search the manual",
    .syntax = SYNTAX_TOPIC,
    .takes = TAKES_TOPICS,
    .run = run,
};
