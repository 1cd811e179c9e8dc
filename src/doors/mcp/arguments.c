#include "doors/mcp/arguments.h"

#include "base/json.h"
#include "engine/transactions/input.h"

enum { DEFAULT_LIMIT = 20 };

static enum ow_code read_arguments(enum ow_tool_kind kind, struct ow_span given, json_t **out,
                                   struct ow_error *err)
{
    static const struct ow_member members[][6] = {
        [OW_TOOL_OF_INTENT] = {{"content", JSON_OBJECT, true},
                               {"subject", JSON_STRING, false},
                               {"version", JSON_STRING, false},
                               {"operation_id", JSON_STRING, false},
                               {"distinct_from", JSON_ARRAY, false}},
        [OW_TOOL_STATUS] = {{"id", JSON_STRING, true}},
        [OW_TOOL_RESUME] = {{"id", JSON_STRING, true}},
        [OW_TOOL_LIST] = {{"state", JSON_STRING, false},
                          {"destination", JSON_STRING, false},
                          {"subject", JSON_STRING, false},
                          {"limit", JSON_INTEGER, false},
                          {"after", JSON_STRING, false}},
    };
    if (!given.bytes || ow_span_is(given, "null"))
        given = ow_span_of("{}");
    if (ow_json_parse(given.bytes, given.length, out, err) != OW_OK)
        return ow_fail(err, err->code, "the arguments are %s", err->message);
    return ow_input_check(*out, members[kind], err);
}

/* Models fill an optional argument with "" or null as often as they leave it out. */
static void drop_blanks(json_t *arguments)
{
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (arguments, next, name, value) {
        if (json_is_null(value) || (ow_same(json_string_value(value), "") && !ow_same(name, "id")))
            json_object_del(arguments, name);
    }
}

static void ask(struct ow_engine *engine, const struct ow_actor *actor, const struct ow_tool *tool,
                json_t *arguments, const struct ow_listener *listener)
{
    drop_blanks(arguments);
    const struct ow_reference reference = {.id = ow_json_text(arguments, "id")};
    const json_t *limit = json_object_get(arguments, "limit");
    char *id = ow_copy(ow_json_text(arguments, "operation_id"));
    switch (tool->kind) {
    case OW_TOOL_OF_INTENT:
        json_object_del(arguments, "operation_id");
        ow_json_set_text(arguments, "destination", tool->intent->destination);
        ow_json_set_text(arguments, "intent", tool->intent->name);
        ow_engine_submit(engine, actor, id, arguments, listener);
        break;
    case OW_TOOL_STATUS:
        ow_engine_read(engine, actor, ow_view_record, &reference, NULL, listener);
        break;
    case OW_TOOL_RESUME: ow_engine_act(engine, actor, &reference, "resume", NULL, listener); break;
    case OW_TOOL_LIST:
        json_object_set_new(arguments, "limit",
                            json_sprintf("%" JSON_INTEGER_FORMAT,
                                         limit ? json_integer_value(limit) : DEFAULT_LIMIT));
        ow_engine_read(engine, actor, ow_view_list, NULL, arguments, listener);
        break;
    }
    free(id);
}

enum ow_code ow_tool_ask(struct ow_engine *engine, const struct ow_actor *actor,
                         const struct ow_tool *tool, struct ow_span given,
                         const struct ow_listener *listener, struct ow_error *err)
{
    json_t *arguments = NULL;
    enum ow_code code = read_arguments(tool->kind, given, &arguments, err);
    if (code == OW_OK)
        ask(engine, actor, tool, arguments, listener);
    json_decref(arguments);
    return code;
}
