#include "config/callers.h"

#include <string.h>

#include "base/digest.h"
#include "base/json.h"
#include "config/notices.h"
#include "config/servers.h"
#include "core/concern.h"
#include "core/relay.h"

const char *const ow_role_names[] = {"approver", "operator", NULL};

const struct ow_caller *ow_caller_named(const struct ow_config *config, const char *name)
{
    for (size_t i = 0; i < config->caller_count; i++)
        if (ow_same(config->callers[i].name, name))
            return &config->callers[i];
    return NULL;
}

const struct ow_caller *ow_caller_with_token(const struct ow_config *config, const char *token)
{
    for (size_t i = 0; i < config->caller_count; i++)
        for (const char *const *own = config->callers[i].tokens; *own; own++)
            if (ow_same_secret(token, *own))
                return &config->callers[i];
    return NULL;
}

static bool covers(const char *permission, const char *destination, const char *intent)
{
    if (ow_same(permission, "*"))
        return true;
    size_t length = strcspn(permission, ".");
    if (strlen(destination) != length || strncmp(permission, destination, length) != 0)
        return false;
    const char *rest = permission + length;
    return !*rest || !intent || ow_same(rest, ".*") || ow_same(rest + 1, intent);
}

static bool carries_notices(const struct ow_config *config, const char *destination,
                            const char *intent)
{
    for (size_t i = 0; i < config->audience_count; i++)
        if (ow_same(config->audiences[i].intent->destination, destination) &&
            ow_same(config->audiences[i].intent->name, intent))
            return true;
    return false;
}

bool ow_caller_may(const struct ow_config *config, const char *caller, const char *destination,
                   const char *intent)
{
    if (config->caller_count == 0 || ow_same(caller, OW_LOCAL_CALLER))
        return true;
    if (ow_same(caller, OW_NOTICE_CALLER))
        return carries_notices(config, destination, intent);
    const struct ow_caller *known = ow_caller_named(config, caller);
    for (size_t i = 0; known && known->may[i]; i++)
        if (covers(known->may[i], destination, intent))
            return true;
    return false;
}

enum ow_code ow_caller_check_request(const struct ow_config *config, const char *caller,
                                     const json_t *request, struct ow_error *err)
{
    const char *destination = ow_json_text(request, "destination");
    const char *named = ow_json_text(request, "intent");
    const struct ow_destination *found = ow_config_destination(config, destination);
    const char *intent = !named && found && ow_only_intent(found) ? found->intents[0].name : named;
    if (!destination || ow_caller_may(config, caller, destination, intent))
        return OW_OK;

    const struct ow_caller *known = ow_caller_named(config, caller);
    if (!known)
        return ow_fail(err, OW_FORBIDDEN,
                       "nothing was sent: the configuration's `callers` has no \"%.100s\"", caller);
    struct ow_text allowed = {0};
    for (size_t i = 0; known->may[i]; i++)
        ow_text_printf(&allowed, "%s%s", i ? ", " : "", known->may[i]);
    ow_fail(err, OW_FORBIDDEN, "nothing was sent: %s may not use %.100s%s%.100s. It may use: %s",
            caller, destination, named ? "." : "", named ? named : "",
            allowed.length ? allowed.bytes : "nothing");
    ow_text_free(&allowed);
    return OW_FORBIDDEN;
}

bool ow_permission_is_known(const struct ow_config *config, const char *permission)
{
    if (covers(permission, OW_FUNCTIONS, NULL))
        return true;
    for (size_t i = 0; i < config->server_count; i++)
        if (covers(permission, config->servers[i].name, NULL))
            return true;
    for (size_t i = 0; i < config->destination_count; i++) {
        const struct ow_destination *destination = &config->destinations[i];
        for (size_t j = 0; j < destination->intent_count; j++)
            if (covers(permission, destination->name, destination->intents[j].name))
                return true;
    }
    return false;
}
