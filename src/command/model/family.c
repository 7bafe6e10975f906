#include "command/model/family.h"

bool call_family(const Call *call, ModelSettings *settings) {
    const Family *family =
        family_named(option_given(call, "family") ? option_text(call, "family") : "gaussian");
    const Link *link =
        link_named(option_given(call, "link") ? option_text(call, "link") : family->canonical_link);
    if (link->for_proportions && family->support != SUPPORT_PROPORTION)
        return refuse_at(call->ctx, option_span(call, "link"),
                         "link=%s is for proportions, not for family=%s; add family=binomial, or use link=%s",
                         link->name, family->name, family->canonical_link);
    settings->family = family;
    settings->link = link;
    settings->success = option_text(call, "success");
    return true;
}
