#include <string.h>

#include "report/report.h"

enum { NAME_BYTES_MAX = 80, SUMMARY_BYTES_MAX = 1000 };

static const char *const headlines[] = {
    [OW_CONCERN_APPROVAL] = "Waiting for approval",
    [OW_CONCERN_UNKNOWN] = "Outcome unknown",
    [OW_CONCERN_PAUSED] = "Paused",
    [OW_CONCERN_DUPLICATES] = "Duplicates found",
    [OW_CONCERN_FAILED] = "Failed",
    [OW_CONCERN_DENIED] = "Denied",
    [OW_CONCERN_ABANDONED] = "Abandoned",
    [OW_CONCERN_LAPSED] = "No longer passes its check",
    [OW_CONCERN_COMPLETE] = "Complete",
};

static char *link_to(const struct ow_identity *identity, const char *console_url)
{
    struct ow_text link = {0};
    ow_text_printf(&link, "%s%s#/operations/%s?caller=", console_url,
                   ow_ends_with(console_url, "/") ? "" : "/", identity->id);
    ow_text_add_percent_encoded(&link, identity->caller, strlen(identity->caller));
    return ow_text_take(&link);
}

json_t *ow_notice_content(const struct ow_operation *operation, const struct ow_intent *intent,
                          enum ow_concern concern, const char *console_url, const char *postscript)
{
    const struct ow_identity *identity = &operation->identity;
    const char *known_as = *identity->subject ? identity->subject : identity->id;
    char *whole = ow_summary_of(operation, intent);
    /* What a caller or a service chose is kept to one line, so that it cannot pass for ours. */
    char *name = ow_excerpt(known_as, strlen(known_as), NAME_BYTES_MAX);
    char *summary = ow_excerpt(whole, strlen(whole), SUMMARY_BYTES_MAX);
    char *link = link_to(identity, console_url);
    char *headline = ow_format("%s: %s (%s)", headlines[concern], name, identity->destination);
    char *text = ow_format("%s\n%s\n\nOpen it: %s\n%s%s", headline, summary, link,
                           postscript ? "\n" : "", postscript ? postscript : "");
    json_t *content = json_pack(
        "{ss ss ss ss ss ss s{ss ss ss ss ss ss ss}}", "reason", ow_concern_names[concern],
        "subject", headline, "text", text, "title", headline, "body", text, "link", link,
        "operation", "id", identity->id, "caller", identity->caller, "destination",
        identity->destination, "intent", identity->intent, "subject", identity->subject, "state",
        ow_state_names[ow_facts_state(&operation->facts)], "summary", summary);
    free(text);
    free(headline);
    free(link);
    free(summary);
    free(name);
    free(whole);
    return content;
}
