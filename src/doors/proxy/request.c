#include "doors/proxy/request.h"

#include <event2/http.h>
#include <string.h>

enum { LINE_BYTES_MAX = 500 };

bool ow_request_climbs(const struct ow_message *request)
{
    char *path = ow_format("%.*s/", (int)strcspn(request->second, "?"), request->second);
    size_t length = 0;
    char *decoded = ow_must(evhttp_uridecode(path, false, &length));
    bool found = memmem(decoded, length, "/../", strlen("/../")) != NULL;
    free(decoded);
    free(path);
    return found;
}

char *ow_request_line(const struct ow_message *request)
{
    struct ow_text text = {0};
    ow_text_add(&text, request->first);
    ow_text_add(&text, " ");
    ow_text_add_bytes(&text, request->second, strcspn(request->second, "?"));
    char *line = ow_excerpt(text.bytes, text.length, LINE_BYTES_MAX);
    ow_text_free(&text);
    return line;
}

/* The upstream sees only the proxy, so it is told who asked, and for which host. */
static void add_origin(const struct ow_visit *visit, const struct ow_message *request,
                       struct ow_text *out)
{
    struct ow_text chain = {0};
    for (const char *header = request->headers;
         (header = ow_header_find(header, "X-Forwarded-For")); header = ow_header_next(header))
        ow_text_printf(&chain, "%s, ", ow_header_value(header));
    ow_text_add(&chain, ow_exchange_client_address(visit->exchange));
    ow_message_add(out, "X-Forwarded-For", chain.bytes);
    ow_text_free(&chain);

    const char *host = ow_message_header(request, "Host");
    if (host && !ow_message_header(request, "X-Forwarded-Host"))
        ow_message_add(out, "X-Forwarded-Host", host);
}

struct ow_text ow_request_for_upstream(const struct ow_visit *visit,
                                       const struct ow_message *request, enum ow_carriage carriage)
{
    /* Any repeat must be able to read the answer, so none that is compressed is asked for. */
    bool must_be_plain = carriage == OW_CARRY_KEYED &&
                         !ow_same(ow_message_header(request, "Accept-Encoding"), "identity");
    const char *const unwanted[] = {"Host",
                                    "Content-Length",
                                    "Expect",
                                    "X-Forwarded-For",
                                    must_be_plain ? "Accept-Encoding" : NULL,
                                    NULL};
    const char *length = ow_message_header(request, "Content-Length");
    struct ow_text out = {0};
    ow_text_add_bytes(&out, request->first, strlen(request->first) + 1);
    if (!ow_same(request->second, "*"))
        ow_text_add(&out, ow_upstream_prefix(visit->proxy->upstream));
    ow_text_add_bytes(&out, request->second, strlen(request->second) + 1);
    ow_message_add_end_to_end(&out, request, unwanted);
    add_origin(visit, request, &out);
    if (carriage == OW_CARRY_STREAMED && length)
        ow_message_add(&out, "Content-Length", length);
    if (carriage == OW_CARRY_UPGRADE) {
        ow_message_add(&out, "Connection", "Upgrade");
        ow_message_add(&out, "Upgrade", "websocket");
    }
    ow_message_end_head(&out);
    ow_text_add_bytes(&out, request->body, request->body_length);
    return out;
}
