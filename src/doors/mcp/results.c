#include "doors/mcp/results.h"

#include "base/json.h"
#include "base/json_write.h"
#include "doors/ledger_options.h"
#include "doors/problem.h"
#include "report/report.h"
#include "routes/mcp/protocol/mcp.h"

static void add_outcome(struct ow_text *text, const json_t *record)
{
    const json_t *result = json_object_get(record, "result");
    ow_text_printf(text, "%s\nThe state of %s is %s.", ow_json_text(record, "summary"),
                   ow_json_text(record, "id"), ow_json_text(record, "state"));
    if (json_object_size(result) > 0) {
        ow_text_add(text, " Result: ");
        ow_text_add_json(text, result);
    }
}

static void add_next_step(struct ow_text *text, const struct ow_reply *reply,
                          const struct ow_config *local)
{
    const struct ow_operation *operation = reply->operation;
    struct ow_told told = ow_told_of(&operation->facts);
    struct ow_text options = {0};
    if (local)
        ow_text_add_ledger_options(&options, local);
    char *next = ow_advice_words(operation, reply->intent, ow_text_string(&options));
    ow_text_printf(text, "\n%s", next);
    free(next);
    ow_text_free(&options);
    if (!told.complete && !ow_state_is_ended(told.state))
        ow_text_printf(text,
                       "\nThis is not a failure, so do not call again in other words. %s call "
                       "onceward_resume with {\"id\": \"%s\"}.",
                       ow_operation_standing(operation).marks & OW_MARK_NEEDS_OPERATOR
                           ? "It needs a person: tell the user the above. Afterwards,"
                           : "To wait for its outcome,",
                       operation->identity.id);
}

static json_t *of_operation(enum ow_tool_kind kind, const struct ow_reply *reply,
                            const struct ow_config *local)
{
    enum ow_state state = ow_facts_state(&reply->operation->facts);
    bool is_barred = state == OW_STATE_AWAITING_APPROVAL && reply->operation->facts.barred_by;
    json_t *record = ow_reply_to_json(reply);
    struct ow_text text = {0};
    add_outcome(&text, record);
    if (kind == OW_TOOL_OF_INTENT && reply->replayed)
        ow_text_add(&text, "\nThis call repeated an earlier one, and is no second action. For a "
                           "second one, name that in distinct_from.");
    add_next_step(&text, reply, local);
    json_t *result = ow_mcp_tool_result(text.bytes, ow_state_is_ended(state) || is_barred);
    json_object_update_new(result,
                           json_pack("{so s{s{ss ss sb}}}", "structuredContent", record, "_meta",
                                     OW_MCP_OPERATION, "id", reply->operation->identity.id, "state",
                                     ow_state_names[state], "replayed", reply->replayed));
    ow_text_free(&text);
    return result;
}

static json_t *of_page(json_t *page)
{
    const json_t *records = json_object_get(page, "operations");
    struct ow_text text = {0};
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const char *subject = ow_json_text(record, "subject");
        ow_text_printf(&text, "%s (%s_%s%s%s, %s) is %s: %s\n", ow_json_text(record, "id"),
                       ow_json_text(record, "destination"), ow_json_text(record, "intent"),
                       *subject ? " on " : "", subject, ow_json_text(record, "created_at"),
                       ow_json_text(record, "state"), ow_json_text(record, "summary"));
    }
    if (ow_json_text(page, "next"))
        ow_text_printf(&text, "There are more, after \"%s\".", ow_json_text(page, "next"));
    json_t *result = ow_mcp_tool_result(text.bytes ? text.bytes : "There are none.", false);
    json_object_set(result, "structuredContent", page);
    ow_text_free(&text);
    return result;
}

/* Takes `problem`. It is not the structured content: clients hold even that of an error against the
 * output schema. */
static json_t *of_problem(json_t *problem)
{
    const json_t *earlier = json_object_get(problem, "earlier");
    struct ow_text text = {0};
    ow_text_printf(&text, "Refused (%s): %s.", ow_json_text(problem, "code"),
                   ow_json_text(problem, "detail"));
    if (earlier) {
        ow_text_add(&text, "\nThe earlier call: ");
        add_outcome(&text, earlier);
    }
    json_t *result = ow_mcp_tool_result(text.bytes, true);
    const char *holder = ow_json_text(problem, "held_by");
    json_object_set_new(result, "_meta",
                        json_pack("{so so*}", "onceward/problem", problem, OW_MCP_OPERATION,
                                  holder ? json_pack("{ss}", "held_by", holder) : NULL));
    ow_text_free(&text);
    return result;
}

json_t *ow_result_of_reply(enum ow_tool_kind kind, const struct ow_reply *reply,
                           const struct ow_config *local)
{
    if (reply->err->code != OW_OK)
        return of_problem(ow_problem_from_reply(reply));
    return kind == OW_TOOL_LIST ? of_page(reply->document) : of_operation(kind, reply, local);
}

json_t *ow_result_of_error(const struct ow_error *err)
{
    return of_problem(ow_problem_from_error(err));
}

char *ow_progress_words(const struct ow_entry *entry)
{
    if (entry->kind == OW_ENTRY_ATTEMPT)
        return ow_format("%s: sent over %s", entry->step, entry->route);
    if (entry->kind == OW_ENTRY_VERDICT)
        return ow_format("%s: %s", entry->step, ow_verdict_names[entry->verdict]);
    if (entry->kind == OW_ENTRY_LOOKUP)
        return ow_format("%s: lookup: %s", entry->step, ow_finding_names[entry->finding]);
    return entry->kind == OW_ENTRY_CHECKS ? ow_copy("checked the result") : NULL;
}
