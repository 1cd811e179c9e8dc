/* The credentials that must not reach the ledger, a log or an answer, even if a service echoes
 * them. Filled while the configuration loads; after that any thread may read it. */
#pragma once

#include <jansson.h>

#include "base/text.h"

#define OW_HIDDEN "[hidden]" /* What stands in the place of one. */

/* Starts as {0}. */
struct ow_secrets {
    char **values; /* Longest first. */
    size_t count;
    /* More, which are hidden only in excerpts: they may be ordinary words that a result needs. */
    const struct ow_secrets *also;
};

/* `value` is copied, with its JSON-escaped and percent-encoded spellings. One of under four bytes
 * is ignored: hiding it would garble ordinary words and protect nothing. */
void ow_secrets_add(struct ow_secrets *secrets, const char *value);

void ow_secrets_free(struct ow_secrets *secrets);

/* Whether it is worth parsing: it has a secret, or escapes that could spell one. */
bool ow_secrets_may_be_in(const struct ow_secrets *secrets, const struct ow_text *json);

/* Hides each secret in `text`, which may be any bytes. */
void ow_secrets_hide(const struct ow_secrets *secrets, struct ow_text *text);

/* As ow_excerpt(), with each secret hidden first, so that the cut cannot leave half of one. */
char *ow_secrets_excerpt(const struct ow_secrets *secrets, const char *bytes, size_t length,
                         size_t bytes_max);

/* Hides each secret in the strings of `value`, in place. Returns whether there was one. */
bool ow_secrets_hide_in(const struct ow_secrets *secrets, json_t *value);
