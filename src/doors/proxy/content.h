/* What is compared of a guarded request, and what is kept of it. Ledgers hold the digest, so the
 * way of making it must not change. */
#pragma once

#include "config/proxied.h"
#include "http/message.h"

/* Whether, by its type, the body may be JSON or a form. */
bool ow_may_have_fields(const struct ow_message *head);

/* The body as a new value, if it is one of those; else NULL. */
json_t *ow_body_fields(const struct ow_message *request);

/* A new {method, path, digest}. The query and the body may hold secrets, so only the digest has
 * them. With `as_bytes`, the body is not read in any way. */
json_t *ow_content_of(const struct ow_message *request, bool as_bytes);

/* Adds those parts of {key, query, headers, body} that the path's templates read. If the path keeps
 * its requests, it adds the rest too, with credentials hidden. */
void ow_content_add_parts(json_t *content, const struct ow_message *request, const char *key,
                          const struct ow_proxied_path *path, const struct ow_config *config);
