#include "doors/mcp/wrap/permission.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/json.h"
#include "config/callers.h"

bool ow_may_call(const struct ow_wrapper *wrapper, const char *tool)
{
    return ow_caller_may(wrapper->config, wrapper->caller, wrapper->server->name,
                         tool ? tool : "*");
}

/* Some servers match keys in any letter case, and could then read another call than we do. */
static bool is_ambiguous(json_t *object)
{
    static const char *const deciding[] = {"method", "params", "name"};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (object, key, value)
        for (size_t i = 0; i < OW_COUNT(deciding); i++)
            if (!ow_is_ascii(key) ||
                (strcasecmp(key, deciding[i]) == 0 && !ow_same(key, deciding[i])))
                return true;
    return false;
}

static bool is_about_own_tools(const struct ow_wrapper *wrapper, json_t *message)
{
    static const char harmless[] = "@(initialize|ping|server/discover|tools/list|tasks/*|"
                                   "logging/setLevel|subscriptions/listen|notifications/*)";
    json_t *params = json_object_get(message, "params");
    const char *method = ow_json_text(message, "method");
    const char *tool = ow_json_text(params, "name");
    if (!message || is_ambiguous(message) || is_ambiguous(params))
        return false;
    if (ow_same(method, "tools/call"))
        return ow_same(tool, OW_STATUS_TOOL) || ow_may_call(wrapper, tool);
    return !method || fnmatch(harmless, method, FNM_EXTMATCH) == 0;
}

bool ow_permission_admits(const struct ow_wrapper *wrapper, const struct ow_rpc_message *message)
{
    if (message->flaw || ow_may_call(wrapper, NULL))
        return true;
    json_t *whole = ow_span_parse(message->whole);
    bool is_admitted = is_about_own_tools(wrapper, whole);
    json_decref(whole);
    if (!is_admitted && message->kind == OW_RPC_REQUEST) {
        char *sentence = ow_format("onceward sent nothing: of %s, %s may use only the listed tools",
                                   wrapper->server->name, wrapper->caller);
        ow_pipe_send(wrapper->client,
                     ow_rpc_error(message->key, OW_RPC_NO_SUCH_METHOD, sentence, NULL));
        free(sentence);
    }
    return is_admitted;
}
