#include "doors/mcp/wrap/answers.h"

#include "base/json.h"
#include "base/json_write.h"
#include "doors/ledger_options.h"
#include "doors/mcp/wrap/catalog.h"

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

struct ow_text ow_tell_relayed(const struct ow_addressee *to, struct ow_span response,
                               const char *id, enum ow_state state)
{
    struct ow_span result = ow_span_member(response, "result");
    if (ow_span_is_object(result))
        return respond(to, result, about(to, id, state));
    if (!ow_same(to->tool, OW_STATUS_TOOL))
        return ow_rpc_response_with(to->key, "error", ow_span_member(response, "error"));
    struct ow_text words = {0};
    ow_text_printf(&words, "The server answered the call %s with an error: ", id);
    add_said(&words, response);
    return say(to, &words, about(to, id, state));
}

static const char *last_detail(const struct ow_facts *facts)
{
    const char *detail = facts->attempts[facts->attempt_count - 1].detail;
    return detail ? detail : "no reason was given";
}

static void add_resolving(struct ow_text *words, const struct ow_addressee *to,
                          const struct ow_operation *operation)
{
    ow_text_printf(words,
                   "A person can settle it: onceward resolve %s applied --attempt %zu --note "
                   "'seen there'",
                   operation->identity.id, operation->facts.attempt_count);
    ow_text_add_ledger_options(words, to->wrapper->config);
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
    ow_text_printf(&words, "The call %s succeeded. Do not repeat it. ", operation->identity.id);
    add_found(&words, found);
    json_t *result = ow_mcp_tool_result(words.bytes, !is_usable);
    if (is_usable && (schema || json_object_size(found) > 0))
        json_object_set(result, "structuredContent", found);
    json_decref(found);
    ow_text_free(&words);
    return respond_own(to, result, about(to, operation->identity.id, OW_STATE_SAVED));
}

struct ow_text ow_tell_settled(const struct ow_addressee *to, const struct ow_operation *operation)
{
    const struct ow_facts *facts = &operation->facts;
    const char *id = operation->identity.id;
    enum ow_state state = ow_facts_state(facts);
    struct ow_text words = {0};
    if (facts->complete)
        return answer_found(to, operation);
    if (state == OW_STATE_UNKNOWN) {
        ow_text_printf(&words,
                       "The outcome of the call %s is unknown (%s). That is not a failure: it may "
                       "have taken effect. Do not repeat it, in these or other words. Check with a "
                       "read-only tool or with " OW_STATUS_TOOL ", or tell the user. ",
                       id, last_detail(facts));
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
    if (!to->wrapper->options->rules.is_strict) {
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
    if (reply->answer->length > 0) {
        ow_text_add(words, facts->complete ? "\nIts result was:\n" : "\nIts error was:\n");
        add_said(words, ow_span_of_text(reply->answer));
    } else if (facts->complete) {
        json_t *found = ow_facts_result(facts);
        ow_text_add(words, "\n");
        add_found(words, found);
        json_decref(found);
    }
}

struct ow_text ow_tell_held(const struct ow_addressee *to, const struct ow_reply *reply)
{
    const struct ow_facts *facts = &reply->operation->facts;
    const char *id = reply->operation->identity.id;
    struct ow_text words = {0};
    ow_text_printf(&words, "Held, and nothing was sent: this could be a retry of the call %s, ",
                   id);
    if (facts->complete)
        ow_text_add(&words, "which succeeded without your hearing of it. If so, nothing is left "
                            "to do. ");
    else if (ow_facts_attempt_out(facts))
        ow_text_printf(&words,
                       "which is still running. Call " OW_STATUS_TOOL
                       " with {\"id\": \"%s\"} to wait for its result. ",
                       id);
    else if (reply->answer->length > 0)
        ow_text_add(&words, "which answered with an error and may still have taken effect. Check "
                            "with a read-only tool. ");
    else
        ow_text_printf(&words,
                       "whose outcome is unknown (%s). It may have taken effect. Check with a "
                       "read-only tool or with " OW_STATUS_TOOL ". ",
                       last_detail(facts));
    if (reply->ruling == OW_RULING_HELD_ONCE)
        ow_text_add(&words, "If this is another action, call again: it is held only once.");
    else
        add_way_out(&words, to, reply);
    add_earlier_outcome(&words, reply);
    return say(to, &words, json_pack("{ss}", "held_by", id));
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
