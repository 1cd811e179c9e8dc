/* Who may ask, and for what. Every door authenticates and asks for permissions here. */
#pragma once

#include "config/config.h"

enum ow_role { OW_ROLE_APPROVER = 1 << 0, OW_ROLE_OPERATOR = 1 << 1 };
extern const char *const ow_role_names[]; /* Indexed by the number of the role's bit. */

struct ow_caller {
    const char *name;
    const char *const *tokens; /* Several while one is rotated; ends with NULL. */
    const char *const *may;    /* `*`, DESTINATION or DESTINATION.INTENT; ends with NULL. */
    unsigned roles;            /* Of enum ow_role. */
};

/* Each is NULL if there is none. */
const struct ow_caller *ow_caller_named(const struct ow_config *config, const char *name);
const struct ow_caller *ow_caller_with_token(const struct ow_config *config, const char *token);

/* `local` may use everything, and so may anyone while there are no `callers`. A NULL `intent`
 * stands for any one of the destination's. */
bool ow_caller_may(const struct ow_config *config, const char *caller, const char *destination,
                   const char *intent);

/* OW_FORBIDDEN if the unchecked `request` names something that the caller may not use. Whether
 * that exists is not given away. */
enum ow_code ow_caller_check_request(const struct ow_config *config, const char *caller,
                                     const json_t *request, struct ow_error *err);

/* Whether an entry of `may` names anything that is configured. */
bool ow_permission_is_known(const struct ow_config *config, const char *permission);
