#include "drill/loopback.h"

#include <string.h>

#include "base/limits.h"

enum { BODY_BYTES_MAX = 256 << 20, CONNECTIONS_MAX = 256 };

enum ow_code ow_loopback_start(struct event_base *loop, ow_exchange_handler *handle, void *context,
                               struct ow_http_server **out, struct ow_error *err)
{
    const struct ow_http_options options = {.header_bytes_max = OW_DEFAULT_LIMITS.header_bytes,
                                            .body_bytes_max = BODY_BYTES_MAX,
                                            .connections_max = CONNECTIONS_MAX,
                                            .handle = handle,
                                            .context = context};
    return ow_http_server_start(loop, &(struct ow_authority){"127.0.0.1", 0}, &options, out, err);
}

void ow_loopback_reply(struct ow_exchange *exchange, int status, const char *type, const char *body)
{
    ow_exchange_answer(exchange, status, type, body, strlen(body));
}
