/* HOST or HOST:PORT, as in an address to listen on, a Host header or an origin. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum { OW_NO_PORT = -1 };

struct ow_authority {
    char host[256]; /* An IPv6 address has no brackets here. `localhost` becomes 127.0.0.1. */
    int port;
};

/* False if `text` is anything more or less than a host with an optional port. */
bool ow_authority_parse(const char *text, struct ow_authority *out);

/* The same for an address that must have its port. */
enum ow_code ow_authority_to_listen_on(const char *text, struct ow_authority *out,
                                       struct ow_error *err);

/* No name is looked up: whoever owns a name can point it at loopback. */
bool ow_authority_is_loopback(const struct ow_authority *authority);
