/* Gets an `http` request its OAuth token, off the loop. Without one, the trip ends with nothing
 * sent. */
#pragma once

#include "routes/transport.h"

struct ow_bearer;

/* Sends the request, whose `auth` is now a header. */
typedef void ow_bearer_send(void *context, const struct ow_request *request);

/* NULL if the request has no `oauth2`. `send` is not called before it returns. */
struct ow_bearer *ow_bearer_start(struct ow_trip *trip, const struct ow_request *request,
                                  ow_bearer_send *send, void *context);

/* Whether the trip's answer only says that a kept token has ended. If so, the answer is forgotten,
 * and `send` will be called again. Accepts NULL. */
bool ow_bearer_starts_over(struct ow_bearer *bearer);

/* Hides the tokens in the trip's answer. `send` is called no more. Accepts NULL. */
void ow_bearer_stop(struct ow_bearer *bearer);
