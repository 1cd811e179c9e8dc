#include "doors/mcp/wrap/answers.h"

#include "base/json.h"
#include "base/json_write.h"
#include "core/hold.h"
#include "doors/ledger_options.h"
#include "doors/mcp/wrap/catalog.h"
#include "report/report.h"

static json_t *about(const struct ow_addressee *to, const char *id, enum ow_state state)
{
    return json_pack("{ss ss sb}", "id", id, "state", ow_state_names[state], "replayed",
                     !to->is_first);
}

/* Takes `operation`, which may be NULL. */
static struct ow_text respond(const struct ow_addressee *to, struct ow_span result,
                              json_t *operation)
{
    char *meta = operation ? ow_json_write(operation) : NULL;
    struct ow_text marked = {0};
    ow_text_add_edited(&marked, result, OW_PATH("_meta", OW_MCP_OPERATION),
                       meta ? ow_span_of(meta) : (struct ow_span){0});
    if (to->is_modern && !ow_span_member(result, "resultType").bytes)
        ow_text_edit(&marked, OW_PATH("resultType"), ow_span_of("\"complete\""));
    struct ow_text response = ow_rpc_response_with(to->key, "result", ow_span_of_text(&marked));
    ow_text_free(&marked);
    json_decref(operation);
    free(meta);
    return response;
}

/* Takes `result` too. */
static struct ow_text respond_own(const struct ow_addressee *to, json_t *result, json_t *operation)
{
    char *text = ow_json_write(result);
    struct ow_text response = respond(to, ow_span_of(text), operation);
    json_decref(result);
    free(text);
    return response;
}

/* Takes `words` too. */
static struct ow_text say(const struct ow_addressee *to, struct ow_text *words, json_t *operation)
{
    json_t *result = ow_mcp_tool_result(ow_text_string(words), true);
    ow_text_free(words);
    return respond_own(to, result, operation);
}

static void add_said(struct ow_text *words, struct ow_span response)
{
    struct ow_rpc_message message = ow_rpc_read(response);
    size_t length = words->length;
    ow_text_add_tool_text(words, &message);
    if (words->length == length) {
        json_t *structured = ow_span_parse(ow_span_member(message.result, "structuredContent"));
        if (structured)
            ow_text_add_json(words, structured);
        else
            ow_text_add(words, "(no text)");
        json_decref(structured);
    }
    ow_rpc_message_free(&message);
}

static void add_looking(struct ow_text *words, const struct ow_addressee *to)
{
    ow_text_add(words, "Check with a read-only tool");
    ow_catalog_add_readers(to->wrapper->catalog, words);
}

static void add_not_sent(struct ow_text *words, const struct ow_addressee *to, const char *id)
{
    if (to->is_first || ow_same(to->tool, OW_STATUS_TOOL))
        return;
    ow_text_printf(words, "Onceward sent nothing: this is the answer to the identical call %s. ",
                   id);
    if (!to->wrapper->server->rules.is_strict)
        ow_text_printf(
            words,
            "To do it a second time, call again with \"" OW_DISTINCT_ARGUMENT "\": [\"%s\"]. ", id);
}

/* What the server's own answer does not tell. */
static void add_remark(struct ow_text *words, const struct ow_addressee *to,
                       const struct ow_operation *operation)
{
    const struct ow_facts *facts = &operation->facts;
    const struct ow_attempt *doubt = ow_facts_first_doubt(facts);
    const char *id = operation->identity.id;
    add_not_sent(words, to, id);
    if (doubt && doubt->cause == OW_CAUSE_DOUBT) {
        ow_text_printf(words,
                       "The outcome of the call %s is unknown: it may have taken effect. Do "
                       "not repeat it, with this or another tool. ",
                       id);
        add_looking(words, to);
        ow_text_add(words, ", or tell the user.");
    } else if (facts->checks) {
        char *summary = ow_summary_of(operation, ow_intent_of(to->wrapper->config, operation));
        ow_text_printf(words, "Onceward checked the call %s. %s", id, summary);
        free(summary);
    }
}

/* Adds `object`, a result or an error, with the remark after its own text. */
static void add_remarked(struct ow_text *text, struct ow_span object, const char *remark)
{
    struct ow_span content = ow_span_member(object, "content");
    char *message = ow_span_string(ow_span_member(object, "message"));
    struct ow_text value = {0};
    if (message && ow_span_member(object, "code").bytes) {
        char *longer = ow_format("%s\n%s", message, remark);
        ow_text_add_json_string(&value, longer);
        ow_text_add_edited(text, object, OW_PATH("message"), ow_span_of_text(&value));
        free(longer);
    } else {
        ow_text_add(&value, "[");
        for (struct ow_span block = {0}; ow_span_next(content, &block); ow_text_add(&value, ","))
            ow_text_add_bytes(&value, block.bytes, block.length);
        ow_text_add(&value, "{\"type\":\"text\",\"text\":");
        ow_text_add_json_string(&value, remark);
        ow_text_add(&value, "}]");
        ow_text_add_edited(text, object, OW_PATH("content"), ow_span_of_text(&value));
    }
    ow_text_free(&value);
    free(message);
}

struct ow_text ow_tell_relayed(const struct ow_addressee *to, struct ow_span response,
                               const char *id, const struct ow_operation *operation)
{
    /* What the ledger has not taken is not called saved. */
    enum ow_state state = operation ? ow_facts_state(&operation->facts) : OW_STATE_IN_FLIGHT;
    struct ow_span result = ow_span_member(response, "result");
    bool is_result = ow_span_is_object(result);
    struct ow_span said = is_result ? result : ow_span_member(response, "error");
    struct ow_text words = {0};
    if (!is_result && ow_same(to->tool, OW_STATUS_TOOL)) {
        ow_text_printf(&words, "The server answered the call %s with an error: ", id);
        add_said(&words, response);
        return say(to, &words, about(to, id, state));
    }
    struct ow_text remarked = {0};
    if (operation && !ow_span_member(result, "inputRequests").bytes)
        add_remark(&words, to, operation);
    if (words.length > 0) {
        add_remarked(&remarked, said, words.bytes);
        said = ow_span_of_text(&remarked);
    }
    struct ow_text answer = is_result ? respond(to, said, about(to, id, state))
                                      : ow_rpc_response_with(to->key, "error", said);
    ow_text_free(&remarked);
    ow_text_free(&words);
    return answer;
}

struct ow_text ow_tell_foreign(const struct ow_addressee *to, const struct ow_operation *operation)
{
    enum ow_state state = ow_facts_state(&operation->facts);
    struct ow_text words = {0};
    ow_text_printf(&words,
                   "The call %s went to another server or account, so its result is not given "
                   "here. Its state is %s.",
                   operation->identity.id, ow_state_names[state]);
    return say(to, &words, about(to, operation->identity.id, state));
}

static const char *last_detail(const struct ow_facts *facts)
{
    const char *detail = facts->attempt_count > 0 ? facts->attempts[facts->attempt_count - 1].detail
                                                  : facts->end_detail;
    return detail ? detail : "no reason was given";
}

/* What a person's command needs, to find the operation. */
static void add_whereabouts(struct ow_text *words, const struct ow_addressee *to,
                            const struct ow_operation *operation)
{
    if (!ow_same(operation->identity.caller, OW_LOCAL_CALLER))
        ow_text_printf(words, " --caller %s", operation->identity.caller);
    ow_text_add_ledger_options(words, to->wrapper->config);
}

static void add_resolving(struct ow_text *words, const struct ow_addressee *to,
                          const struct ow_operation *operation)
{
    ow_text_printf(words,
                   "A person can settle it: onceward resolve %s applied --attempt %zu --note "
                   "'seen there'",
                   operation->identity.id, operation->facts.attempt_count);
    add_whereabouts(words, to, operation);
    ow_text_add(words, " (or not_applied).");
}

static void add_found(struct ow_text *words, const json_t *result)
{
    ow_text_add(words, "The tool's own answer was lost or misleading, but the effect was found");
    ow_text_add(words, json_object_size(result) > 0 ? ": " : ".");
    if (json_object_size(result) > 0)
        ow_text_add_json(words, result);
}

/* `type` is that keyword of a JSON Schema, or NULL. */
static bool has_type(const json_t *value, const json_t *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null"};
    for (size_t i = 0; i < json_array_size(type); i++)
        if (json_is_string(json_array_get(type, i)) && has_type(value, json_array_get(type, i)))
            return true;
    return !type || ow_same(json_string_value(type), names[json_typeof(value)]) ||
           (ow_same(json_string_value(type), "number") && json_is_integer(value));
}

/* Only the fields' names and types are checked. */
static bool fits(const json_t *result, const json_t *schema)
{
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name || !json_object_get(result, name))
            return false;
    }
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)result, name, value) {
        const json_t *field = json_object_get(json_object_get(schema, "properties"), name);
        if (field ? !has_type(value, json_object_get(field, "type"))
                  : json_is_false(json_object_get(schema, "additionalProperties")))
            return false;
    }
    return true;
}

/* Clients throw away a success that does not fit the tool's output schema, so that goes as an
 * error whose text says otherwise. */
static struct ow_text answer_found(const struct ow_addressee *to,
                                   const struct ow_operation *operation)
{
    const json_t *schema = ow_same(to->tool, OW_STATUS_TOOL)
                               ? NULL
                               : ow_catalog_output_schema(to->wrapper->catalog, to->tool);
    json_t *found = ow_facts_result(&operation->facts);
    bool is_usable = fits(found, schema);
    struct ow_text words = {0};
    add_not_sent(&words, to, operation->identity.id);
    ow_text_printf(&words, "The call %s succeeded. Do not repeat it. ", operation->identity.id);
    add_found(&words, found);
    json_t *result = ow_mcp_tool_result(words.bytes, !is_usable);
    if (is_usable && (schema || json_object_size(found) > 0))
        json_object_set(result, "structuredContent", found);
    json_decref(found);
    ow_text_free(&words);
    return respond_own(to, result,
                       about(to, operation->identity.id, ow_facts_state(&operation->facts)));
}

static void add_unsent(struct ow_text *words, const struct ow_addressee *to,
                       const struct ow_operation *operation)
{
    char *summary = ow_summary_of(operation, ow_intent_of(to->wrapper->config, operation));
    ow_text_printf(words, "The call %s was not sent. %s", operation->identity.id, summary);
    free(summary);
    if (operation->facts.pause != OW_PAUSE_APPROVAL)
        return;
    ow_text_printf(words,
                   " You cannot lift this, and must not try another tool. Tell the user, who can "
                   "allow it: onceward review %s",
                   operation->identity.id);
    add_whereabouts(words, to, operation);
    ow_text_add(words, ". Once it is approved, call again with the same arguments.");
}

struct ow_text ow_tell_settled(const struct ow_addressee *to, const struct ow_operation *operation)
{
    const struct ow_facts *facts = &operation->facts;
    const char *id = operation->identity.id;
    enum ow_state state = ow_facts_state(facts);
    struct ow_text words = {0};
    if (ow_facts_all_applied(facts))
        return answer_found(to, operation);
    if (facts->attempt_count == 0) {
        add_unsent(&words, to, operation);
    } else if (state == OW_STATE_UNKNOWN) {
        ow_text_printf(&words,
                       "The outcome of the call %s is unknown (%s). That is not a failure: it may "
                       "have taken effect. Do not repeat it, in these or other words. ",
                       id, last_detail(facts));
        add_looking(&words, to);
        ow_text_add(&words, " or with " OW_STATUS_TOOL ", or tell the user. ");
        add_resolving(&words, to, operation);
    } else if (state == OW_STATE_ABANDONED) {
        ow_text_printf(&words,
                       "An operator has abandoned the call %s. Whether it took effect is not "
                       "known, so check before you do it again. It still holds its repeats.",
                       id);
    } else {
        ow_text_printf(&words, "The call %s did not take effect (%s). It is safe to call again.",
                       id,
                       facts->attempts[facts->attempt_count - 1].verdict == OW_VERDICT_UNKNOWN
                           ? "it was unknown, and has since been settled"
                           : last_detail(facts));
    }
    return say(to, &words, about(to, id, state));
}

struct ow_text ow_tell_running(const struct ow_addressee *to, const char *id)
{
    struct ow_text words = {0};
    ow_text_printf(&words,
                   "The call %s is still running. It has not failed. Do not start it again in "
                   "other words: call " OW_STATUS_TOOL " with {\"id\": \"%s\"} to wait for its "
                   "result.",
                   id, id);
    return say(to, &words, about(to, id, OW_STATE_IN_FLIGHT));
}

static void add_way_out(struct ow_text *words, const struct ow_addressee *to,
                        const struct ow_reply *reply)
{
    if (!to->wrapper->server->rules.is_strict) {
        ow_text_add(words, "Only if this is another action, or you have seen that the earlier one "
                           "had no effect, call again with \"" OW_DISTINCT_ARGUMENT "\": ");
        ow_text_add_json(words, reply->document);
        ow_text_add(words, ".");
    } else if (ow_facts_first_doubt(&reply->operation->facts)) {
        ow_text_add(words, "You cannot lift this hold, so tell the user. ");
        add_resolving(words, to, reply->operation);
    }
}

static void add_earlier_outcome(struct ow_text *words, const struct ow_reply *reply)
{
    const struct ow_facts *facts = &reply->operation->facts;
    if (reply->is_foreign)
        return;
    if (reply->answer->length > 0) {
        ow_text_add(words,
                    ow_facts_all_applied(facts) ? "\nIts result was:\n" : "\nIts error was:\n");
        add_said(words, ow_span_of_text(reply->answer));
    } else if (ow_facts_all_applied(facts)) {
        json_t *found = ow_facts_result(facts);
        ow_text_add(words, "\n");
        add_found(words, found);
        json_decref(found);
    }
}

static void add_holder(struct ow_text *words, const struct ow_addressee *to,
                       const struct ow_reply *reply, const char *id)
{
    const struct ow_facts *facts = &reply->operation->facts;
    const struct ow_identity *holder = &reply->operation->identity;
    ow_text_printf(words, "Held, and nothing was sent: this could be a retry of the call %s", id);
    if (reply->is_foreign)
        ow_text_printf(words, " (%s of %s, perhaps with another account)", holder->intent,
                       holder->destination);
    if (ow_facts_all_applied(facts)) {
        ow_text_add(words, ", which succeeded, perhaps without your hearing of it. If so, nothing "
                           "is left to do. ");
    } else if (!ow_facts_first_doubt(facts)) {
        ow_text_printf(words,
                       ", which is still running. Call " OW_STATUS_TOOL
                       " with {\"id\": \"%s\"} to wait for its result. ",
                       id);
    } else {
        if (reply->answer->length > 0 || reply->is_foreign)
            ow_text_add(words, ", whose outcome is unknown. It may have taken effect. ");
        else
            ow_text_printf(words, ", whose outcome is unknown (%s). It may have taken effect. ",
                           last_detail(facts));
        add_looking(words, to);
        ow_text_add(words, " or with " OW_STATUS_TOOL ". ");
    }
}

struct ow_text ow_tell_held(const struct ow_addressee *to, const struct ow_reply *reply)
{
    char *id = ow_name_for(to->wrapper->caller, reply->operation);
    json_t *holder = json_pack("{ss}", "held_by", id);
    struct ow_text words = {0};
    add_holder(&words, to, reply, id);
    free(id);
    if (reply->ruling == OW_RULING_HELD_ONCE)
        ow_text_add(&words, "If this is another action, call again: it is held only once.");
    else
        add_way_out(&words, to, reply);
    add_earlier_outcome(&words, reply);
    return say(to, &words, holder);
}

struct ow_text ow_tell_trouble(const struct ow_addressee *to, const char *id, const char *trouble)
{
    struct ow_text words = {0};
    if (id)
        ow_text_printf(&words,
                       "The outcome of the call %s cannot be read now: %s. It may have taken "
                       "effect, so do not repeat it; ask " OW_STATUS_TOOL " again later.",
                       id, trouble);
    else
        ow_text_printf(&words, "Onceward sent nothing for this request: %s.", trouble);
    return say(to, &words, id ? about(to, id, OW_STATE_UNKNOWN) : NULL);
}
