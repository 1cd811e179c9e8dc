/* An OAuth 2 grant, and the one kind of request that its token endpoint takes. With neither
 * `authorize_url` nor `refresh_token`, it is the client's own credentials. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* It borrows everything. */
struct ow_grant {
    const char *name;   /* As `onceward login` takes it. */
    const char *folder; /* Of the tokens. */
    const char *token_url;
    const char *client_id;
    bool has_secret_in_body;
    bool names_issuer;
    /* Each of these may be NULL. */
    const char *client_secret;
    const char *scope;
    const char *authorize_url;
    const char *redirect;
    const char *issuer; /* A login's `iss` must be this, and with `names_issuer` must be there. */
    const char *refresh_token; /* The first one. */
    const json_t *parameters;  /* Name to text. */
    const char *ca_file;
    const char *client_cert;
    const char *client_key;
};

/* From an object with the same names, where `client_auth` may be "body". */
struct ow_grant ow_grant_of(const json_t *terms);

/* Whether a person gave it, so that it cannot simply be asked for again. */
bool ow_grant_is_personal(const struct ow_grant *grant);

/* What the token endpoint said. Starts as {0}. */
struct ow_issue {
    char *access_token;  /* NULL unless the request succeeded. */
    char *refresh_token; /* May be NULL, and may come even with a failure. */
    int64_t lifetime_ms; /* 0 if it is not known. */
    bool is_lost;        /* The server may have made tokens that did not arrive. */
    bool blames_client;  /* A refusal is of the client, and says nothing of the grant. */
    int64_t retry_after_ms;
};

struct ow_token_request {
    const json_t *form; /* The grant's type, and the secrets that prove it. */
    /* These two may be NULL. */
    bool (*may_leave)(void *context); /* Asked once the connection is ready. */
    bool (*is_called_off)(void *context);
    void *context;
};

/* Blocks for half a minute at most. OW_UNAUTHENTICATED is a definite refusal, and OW_UNAVAILABLE
 * any other trouble. libcurl must be started. Free `out` either way. */
enum ow_code ow_grant_ask(const struct ow_grant *grant, const struct ow_token_request *request,
                          struct ow_issue *out, struct ow_error *err);

void ow_issue_free(struct ow_issue *issue);
