#include "doors/mcp/wrap/catalog.h"

#include <fnmatch.h>

#include "base/clock.h"
#include "base/json_write.h"
#include "base/log.h"
#include "base/words.h"
#include "config/witness.h"
#include "config/wrapped.h"
#include "doors/mcp/wrap/calls.h"
#include "doors/mcp/wrap/permission.h"

/* Past either limit, a tool that was not seen is guarded. */
enum { READ_WITHIN_MS = 5000, PAGES_MAX = 1000 };

static const char distinct_schema[] =
    "{\"type\":\"array\",\"items\":{\"type\":\"string\"},\"description\":\"Leave this out unless "
    "a call was held and is truly another action, not a retry: then give the ids that the hold "
    "named.\"}";

static const char status_tool[] =
    "{\"name\":\"" OW_STATUS_TOOL "\",\"title\":\"Outcome of an earlier call\",\"description\":"
    "\"Waits for an earlier call of this server's tools, and gives its result. It repeats nothing. "
    "A call that timed out, is still running or has an unknown outcome has not failed, and may "
    "have taken effect: ask here instead of doing it again.\",\"inputSchema\":{\"type\":\"object\","
    "\"properties\":{\"id\":{\"type\":\"string\",\"description\":\"The id that the earlier answer "
    "named, such as call-0123456789ab.\"}},\"required\":[\"id\"]},\"annotations\":{"
    "\"readOnlyHint\":true,\"openWorldHint\":false}}";

struct ow_catalog {
    struct ow_wrapper *wrapper;
    json_t *tools; /* A name to {reads, harmless, output?}. */
    bool is_read;
    struct ow_link_ask *asking; /* May be NULL. */
    size_t pages;
    struct event *deadline;
};

static bool matches(const json_t *globs, const char *tool)
{
    for (size_t i = 0; i < json_array_size(globs); i++)
        if (fnmatch(json_string_value(json_array_get(globs, i)), tool, 0) == 0)
            return true;
    return false;
}

enum ow_treatment ow_catalog_treatment(const struct ow_catalog *catalog, const char *tool)
{
    const struct ow_server *server = catalog->wrapper->server;
    if (matches(server->guarded, tool))
        return OW_TOOL_GUARDED;
    if (matches(server->passed, tool))
        return OW_TOOL_PASSED;
    const json_t *known = json_object_get(catalog->tools, tool);
    if (!known && !catalog->is_read)
        return OW_TOOL_UNLISTED;
    const struct ow_wrapped_tool *entry =
        ow_wrapped_tool(catalog->wrapper->config, server->name, tool);
    /* A glob for all tools does not mean those that only read. */
    bool is_singled_out =
        entry && (!ow_is_glob(entry->intent.name) ||
                  (entry->intent.needs_approval && !json_is_true(json_object_get(known, "reads"))));
    return json_is_true(json_object_get(known, "harmless")) && !is_singled_out ? OW_TOOL_PASSED
                                                                               : OW_TOOL_GUARDED;
}

void ow_catalog_add_readers(const struct ow_catalog *catalog, struct ow_text *text)
{
    enum { NAMED_MAX = 12 };
    size_t count = 0;
    const char *name = NULL;
    const json_t *known = NULL;
    json_object_foreach (catalog->tools, name, known) {
        if (count < NAMED_MAX && ow_may_call(catalog->wrapper, name) &&
            json_is_true(json_object_get(known, "reads")))
            ow_text_printf(text, "%s%s", count++ ? ", " : " (", name);
    }
    ow_text_add(text, count > 0 ? ")" : "");
}

/* `doctor` holds the configuration against this list. */
static void note_tools(const struct ow_catalog *catalog)
{
    const struct ow_wrapper *wrapper = catalog->wrapper;
    json_t *names = json_array();
    for (void *each = json_object_iter(catalog->tools); each;
         each = json_object_iter_next(catalog->tools, each))
        json_array_append_new(names, json_string(json_object_iter_key(each)));
    ow_witness_note_tools(wrapper->server->name, names);
    for (const struct ow_wrapped_tool *tool = wrapper->config->wrapped_tools; tool;
         tool = tool->next) {
        char *fault = ow_same(tool->intent.destination, wrapper->server->name)
                          ? ow_wrapped_tool_misspelling(tool, names)
                          : NULL;
        if (fault)
            OW_WARN("in the configuration's `wrap`: %s", fault);
        free(fault);
    }
    json_decref(names);
}

const json_t *ow_catalog_output_schema(const struct ow_catalog *catalog, const char *tool)
{
    return json_object_get(json_object_get(catalog->tools, tool), "output");
}

/* Returns its name, which the caller frees, or NULL. */
static char *learn(struct ow_catalog *catalog, struct ow_span tool)
{
    char *name = ow_span_string(ow_span_member(tool, "name"));
    struct ow_span hints = ow_span_member(tool, "annotations");
    bool reads = ow_span_is(ow_span_member(hints, "readOnlyHint"), "true");
    bool is_harmless = reads || ow_span_is(ow_span_member(hints, "idempotentHint"), "true");
    if (name)
        json_object_set_new(catalog->tools, name,
                            json_pack("{sb sb so*}", "reads", reads, "harmless", is_harmless,
                                      "output",
                                      ow_span_parse(ow_span_member(tool, "outputSchema"))));
    return name;
}

static void add_tool(struct ow_text *list, struct ow_catalog *catalog, struct ow_span tool)
{
    char *name = learn(catalog, tool);
    if (!ow_same(name, OW_STATUS_TOOL) && ow_may_call(catalog->wrapper, name)) {
        ow_text_add(list, list->length > 1 ? "," : "");
        if (name && ow_catalog_treatment(catalog, name) == OW_TOOL_GUARDED)
            ow_text_add_edited(list, tool,
                               OW_PATH("inputSchema", "properties", OW_DISTINCT_ARGUMENT),
                               ow_span_of(distinct_schema));
        else
            ow_text_add_bytes(list, tool.bytes, tool.length);
    }
    free(name);
}

struct ow_text ow_catalog_extend(struct ow_catalog *catalog, struct ow_span result,
                                 bool is_first_page)
{
    struct ow_span tools = ow_span_member(result, "tools");
    struct ow_text list = {0};
    ow_text_add(&list, "[");
    for (struct ow_span tool = {0}; ow_span_next(tools, &tool);)
        add_tool(&list, catalog, tool);
    if (is_first_page)
        ow_text_printf(&list, "%s%s", list.length > 1 ? "," : "", status_tool);
    ow_text_add(&list, "]");
    if (ow_span_is_list(tools) && !ow_span_member(result, "nextCursor").bytes)
        note_tools(catalog);

    struct ow_text extended = {0};
    ow_text_add_edited(&extended, result, OW_PATH("tools"), ow_span_of_text(&list));
    ow_text_free(&list);
    return extended;
}

static void end_reading(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    struct ow_catalog *catalog = context;
    if (catalog->asking)
        ow_link_forget(catalog->asking);
    catalog->asking = NULL;
    catalog->is_read = true;
    evtimer_del(catalog->deadline);
    ow_calls_sort(catalog->wrapper);
}

static void ask_for_page(struct ow_catalog *catalog, json_t *cursor);

static void take_page(void *context, const struct ow_rpc_message *response, const char *trouble)
{
    (void)trouble;
    struct ow_catalog *catalog = context;
    struct ow_span result = response ? response->result : (struct ow_span){0};
    struct ow_span tools = ow_span_member(result, "tools");
    for (struct ow_span tool = {0}; ow_span_next(tools, &tool);)
        free(learn(catalog, tool));
    catalog->asking = NULL;
    json_t *cursor = ow_span_parse(ow_span_member(result, "nextCursor"));
    if (json_is_string(cursor) && ++catalog->pages < PAGES_MAX) {
        ask_for_page(catalog, cursor);
    } else {
        if (ow_span_is_list(tools))
            note_tools(catalog);
        end_reading(-1, 0, catalog);
        catalog->is_read = response != NULL; /* The server's next life may answer. */
    }
    json_decref(cursor);
}

static void ask_for_page(struct ow_catalog *catalog, json_t *cursor)
{
    json_t *params = json_pack("{sO* so*}", "cursor", cursor, "_meta",
                               catalog->wrapper->is_modern ? ow_mcp_envelope() : NULL);
    char *text = ow_json_write(params);
    catalog->asking =
        ow_link_ask(catalog->wrapper->link, "tools/list", ow_span_of(text), take_page, catalog);
    free(text);
    json_decref(params);
}

void ow_catalog_read(struct ow_catalog *catalog)
{
    if (catalog->asking)
        return;
    struct timeval patience = ow_timeval(READ_WITHIN_MS);
    evtimer_add(catalog->deadline, &patience);
    catalog->pages = 0;
    ask_for_page(catalog, NULL);
}

void ow_catalog_outdate(struct ow_catalog *catalog)
{
    json_object_clear(catalog->tools);
    catalog->is_read = false;
    if (catalog->asking) {
        ow_link_forget(catalog->asking);
        ask_for_page(catalog, NULL);
    }
}

struct ow_catalog *ow_catalog_new(struct ow_wrapper *wrapper)
{
    struct ow_catalog *catalog = ow_alloc(1, sizeof *catalog);
    catalog->wrapper = wrapper;
    catalog->tools = json_object();
    catalog->deadline = ow_must(evtimer_new(wrapper->loop, end_reading, catalog));
    return catalog;
}

void ow_catalog_free(struct ow_catalog *catalog)
{
    event_free(catalog->deadline);
    json_decref(catalog->tools);
    free(catalog);
}
