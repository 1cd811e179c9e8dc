/* Keeps out of the ledger the credentials that a wrapped tool echoes. */
#pragma once

#include "base/secrets.h"
#include "routes/mcp/protocol/span.h"

/* A copy to keep for a replay, with none of `secrets` or their `also`. The caller frees it. */
struct ow_text ow_echoes_hide_in_response(const struct ow_secrets *secrets,
                                          struct ow_span response);
