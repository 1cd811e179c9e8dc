#include "http/authority.h"

#include <arpa/inet.h>
#include <event2/http.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

bool ow_authority_parse(const char *text, struct ow_authority *out)
{
    if (strlen(text) >= sizeof out->host || strpbrk(text, "@/?#"))
        return false;
    char *reference = ow_format("//%s", text);
    struct evhttp_uri *uri = evhttp_uri_parse(reference);
    free(reference);
    if (!uri)
        return false;

    const char *host = evhttp_uri_get_host(uri);
    if (strcasecmp(host, "localhost") == 0)
        host = "127.0.0.1";
    host += host[0] == '[';
    snprintf(out->host, sizeof out->host, "%.*s", (int)strcspn(host, "]"), host);
    out->port = evhttp_uri_get_port(uri);
    evhttp_uri_free(uri);
    return out->host[0] != '\0';
}

enum ow_code ow_authority_to_listen_on(const char *text, struct ow_authority *out,
                                       struct ow_error *err)
{
    if (ow_authority_parse(text, out) && out->port != OW_NO_PORT)
        return OW_OK;
    return ow_fail(err, OW_INVALID,
                   "cannot listen on \"%s\": expected HOST:PORT, such as 127.0.0.1:7411", text);
}

bool ow_authority_is_loopback(const struct ow_authority *authority)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, authority->host, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, authority->host, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
}
