/* A client's request, made ready for the upstream. */
#pragma once

#include "doors/proxy/internal.h"

enum ow_carriage {
    OW_CARRY_WHOLE,
    OW_CARRY_KEYED,
    OW_CARRY_STREAMED, /* Its body is still arriving. */
    OW_CARRY_UPGRADE,
};

/* As a message, whose target is under the upstream's path. */
struct ow_text ow_request_for_upstream(const struct ow_visit *visit,
                                       const struct ow_message *request, enum ow_carriage carriage);

/* Whether its path has a "..", which could lead out of the upstream's. */
bool ow_request_climbs(const struct ow_message *request);

/* METHOD PATH, as valid text. The caller frees it. */
char *ow_request_line(const struct ow_message *request);
