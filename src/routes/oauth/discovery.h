/* The grant for an MCP server, of which only the URL is known. The server's metadata (RFC 9728)
 * names its authority, whose own (RFC 8414) names the endpoints, and onceward registers there
 * (RFC 7591). The terms are as ow_grant_of() reads them, and are kept beside the tokens. */
#pragma once

#include "routes/oauth/grant.h"

struct ow_resource {
    const char *url;
    const char *folder;  /* Of the tokens. */
    const char *ca_file; /* May be NULL. */
};

/* Blocks. On success the caller owns `*terms`. */
enum ow_code ow_resource_discover(const struct ow_resource *resource, const char *redirect,
                                  json_t **terms, struct ow_error *err);

/* After the login, which makes the folder. */
enum ow_code ow_resource_keep_terms(const struct ow_resource *resource, const json_t *terms,
                                    struct ow_error *err);

/* A new object; NULL if nobody has logged in. */
json_t *ow_resource_terms(const struct ow_resource *resource);
