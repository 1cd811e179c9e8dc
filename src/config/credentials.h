/* Telling credentials from the rest of a configuration. They are kept out of the plan, so that a
 * new token does not stop open operations, and are hidden wherever a service echoes them. */
#pragma once

#include "base/secrets.h"

/* Stands for a placeholder in the text that the functions for URLs are given. */
#define OW_VALUE_MARK "\x01"

/* For the name of a header, a query parameter or an environment variable. */
bool ow_names_credential(const char *name);

/* For a field of a body, where `key` and `signature` are ordinary words. */
bool ow_field_names_credential(const char *name);

/* For a result's field, where only the last word counts: a `token_id` is none, nor is a
 * `page_token`. */
bool ow_result_names_credential(const char *name);

/* Whoever knows a webhook's path can post to it. This is that path and what follows it in `url`, if
 * the URL or the name of its `variable`, which may be NULL, shows that it may be one; else NULL.
 * Stored plans and the names of servers leave this out, so the rule cannot change. */
const char *ow_webhook_path(const char *variable, const char *url);

/* Whether that path is only the name of such a thing as a repository or a queue, and no secret. */
bool ow_webhook_path_is_name(const char *variable, const char *url);

/* The scheme, host and port. The caller frees it. */
char *ow_url_origin(const char *url);

/* Returns `text` less the user, the password, a webhook's path and the credential-like parameters
 * of the URL in it, which are added to `secrets` unless that is NULL. The caller frees it. */
char *ow_without_url_credentials(const char *text, struct ow_secrets *secrets);

/* For what a destination shows: a path that is only a name stays, and a webhook's is added to
 * `secrets` even if the URL has placeholders. */
char *ow_public_url(const char *text, struct ow_secrets *secrets);

/* As ow_without_url_credentials(), but the user stays: that of a database is a mere name. */
char *ow_without_url_password(const char *text);

/* Returns `Basic BASE64`, and adds what is secret in it to `secrets`. The caller frees it. */
char *ow_basic_authorization(const char *user, const char *password, struct ow_secrets *secrets);
