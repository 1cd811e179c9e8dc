/* What a guarded request's operation is: whose, and under which id. Ledgers hold what is made here,
 * so each way of making it must still find its operations. */
#pragma once

#include "core/identity.h"
#include "doors/proxy/proxy.h"
#include "http/message.h"

enum { OW_KEY_BYTES_MAX = 255 };

enum ow_key_source {
    OW_KEY_NONE,
    OW_KEY_USUAL,   /* Idempotency-Key, or its other spelling. */
    OW_KEY_NAMED,   /* A header or a field that the user has named. */
    OW_KEY_CONTENT, /* It has none, and its id is new each time. */
};

struct ow_key {
    enum ow_key_source source;
    char text[OW_KEY_BYTES_MAX + 1];
    char id[OW_ID_BYTES_MAX + 1];
    char caller[OW_ID_BYTES_MAX + 1];
    char former_caller[OW_ID_BYTES_MAX + 1]; /* As a ledger of format 1 has it. */
    bool is_random;                          /* No two clients make it up by chance. */
};

/* By its method, it changes nothing. */
bool ow_is_read(const struct ow_message *request);

/* False if its head alone shows that it is not guarded. */
bool ow_may_be_guarded(const struct ow_message *head, const struct ow_proxy_options *options);

/* Fills in all but the callers. */
enum ow_code ow_key_read(const struct ow_message *request, const struct ow_proxy_options *options,
                         struct ow_key *out, struct ow_error *err);

/* Fills in those, by the request as the upstream gets it. */
enum ow_code ow_key_read_callers(const struct ow_message *request,
                                 const struct ow_proxy_options *options, struct ow_key *out,
                                 struct ow_error *err);
